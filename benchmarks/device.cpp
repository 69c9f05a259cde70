// On Kokkos's default execution space, which is the GPU if there is one. On one rank: heat, beside what the bandwidth
// of a copy allows. On two: a halo step, beside a hand-written pack, copy and send.

#include <array>

#include <mpi.h>

#include <halocline/solvers/heat/portable_solver.hpp>

#include "harness.hpp"

namespace halocline::benchmarks {
namespace {

using Space = Kokkos::DefaultExecutionSpace;
using Range = Kokkos::RangePolicy<Space, Kokkos::IndexType<Index>>;
template <class Memory = Space::memory_space>
using Numbers = Kokkos::View<double*, Kokkos::LayoutRight, Memory>;

/// Takes the i-th number of a square, whose rows and columns have strides at both ends.
struct CopySquare {
  const double* from;
  double* to;
  Index side;
  Kokkos::Array<Index, 2> from_strides;
  Kokkos::Array<Index, 2> to_strides;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    to[i / side * to_strides[0] + i % side * to_strides[1]] =
        from[i / side * from_strides[0] + i % side * from_strides[1]];
  }
};

struct CopyNumber {
  const double* from;
  double* to;
  KOKKOS_INLINE_FUNCTION void operator()(Index i) const { to[i] = from[i]; }
};

/// The result calls `work` so many times, and returns the seconds for one.
template <class Work>
std::function<double()> timed(int times, Work work) {
  return [=] {
    work();
    Space().fence();
    const Stopwatch watch;
    for (int i = 0; i < times; ++i) work();
    Space().fence();
    return watch.seconds() / times;
  };
}

template <int Dim>
void heat_steps(benchmark::State& state) {
  const int steps = smoke() ? 2 : 32;
  const heat::Problem problem{{.extents = std::vector<Index>(Dim, state.range(0)), .steps = steps, .on_device = true}};
  const Decomposition decomposition = problem.decompose(world().topology().placement);
  heat::PortableSolver<Dim, Space> solver({}, world(), problem, decomposition,
                                          try_tuning(problem.job(), decomposition, world()));
  Kokkos::deep_copy(solver.field(), 1.0);
  const Index cells = decomposition.domain().cells();
  const Numbers<> from("halocline::benchmark::from", cells);
  const Numbers<> to("halocline::benchmark::to", cells);
  Kokkos::deep_copy(from, 1.0);

  const auto by_kernel = [&] { Kokkos::parallel_for("copy", Range(0, cells), CopyNumber{from.data(), to.data()}); };
  const Race race(state,
                  {{"heat", [&, all = timed(1, [&] { solver.take_steps(steps); })] { return all() / steps; }},
                   {"kernel", timed(steps, by_kernel)},
                   {"deep_copy", timed(steps, [&] { Kokkos::deep_copy(Space(), to, from); })}},
                  "heat");
  const double copy_seconds = std::min(race.seconds("kernel"), race.seconds("deep_copy"));
  state.counters["updates/s"] = static_cast<double>(cells) / race.seconds("heat");
  state.counters["copy_bytes/s"] = 16 * static_cast<double>(cells) / copy_seconds;
  state.counters["of_copy"] = std::min(race.gain_over("kernel"), race.gain_over("deep_copy"));
}

/// The face between two cubes, in the shortest way through the host. One across the slowest axis needs no packing.
class ByHand {
 public:
  ByHand(const Kokkos::View<double***, Kokkos::LayoutRight, Space::memory_space>& field, int axis)
      : packs_(axis != 0),
        side_(field.extent_int(0) - 2),
        count_(packs_ ? side_ * side_ : static_cast<Index>(field.stride(0))),
        strides_{{static_cast<Index>(field.stride(0)), static_cast<Index>(field.stride(1))}},
        packed_("halocline::benchmark::packed", count_),
        out_("halocline::benchmark::out", count_),
        in_("halocline::benchmark::in", count_) {
    const auto layer = [&](Index at) {
      return field.data() + (packs_ ? strides_[0] + strides_[1] + at : at * strides_[0]);
    };
    own_ = layer(world().rank() == 0 ? side_ : 1);
    ghost_ = layer(world().rank() == 0 ? side_ + 1 : 0);
  }

  void exchange() const {
    const Space space;
    const int peer = 1 - world().rank();
    std::array<MPI_Request, 2> requests{};
    MPI_Irecv(in_.data(), static_cast<int>(count_), MPI_DOUBLE, peer, 0, MPI_COMM_WORLD, requests.data());
    if (packs_)
      Kokkos::parallel_for("pack", Range(0, count_), CopySquare{own_, packed_.data(), side_, strides_, {{side_, 1}}});
    Kokkos::deep_copy(space, out_, packs_ ? packed_ : Numbers<>(own_, count_));
    space.fence();
    MPI_Isend(out_.data(), static_cast<int>(count_), MPI_DOUBLE, peer, 0, MPI_COMM_WORLD, &requests[1]);
    MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
    Kokkos::deep_copy(space, packs_ ? packed_ : Numbers<>(ghost_, count_), in_);
    if (packs_)
      Kokkos::parallel_for("unpack", Range(0, count_),
                           CopySquare{packed_.data(), ghost_, side_, {{side_, 1}}, strides_});
    space.fence();
  }

 private:
  bool packs_;
  Index side_;
  Index count_;
  Kokkos::Array<Index, 2> strides_;
  Numbers<> packed_;
  Numbers<detail::PinnedSpace> out_;
  Numbers<detail::PinnedSpace> in_;
  double* own_ = nullptr;
  double* ghost_ = nullptr;
};

void halo_step(benchmark::State& state, int axis) {
  const Index side = state.range(0);
  std::array extents{side, side, side};
  extents[axis] *= 2;
  const Grid<3> grid(world(), extents, {.blocks = {axis == 0 ? 2 : 1, 1, axis == 0 ? 1 : 2}, .node_aware = false});
  const auto field = grid.make_field<double>("halocline::benchmark::field", Space());
  Halo halo(grid, field);
  const ByHand by_hand(field, axis);
  const int steps = smoke() ? 2 : 50;
  const Race race(state,
                  {{"halocline", timed(steps, [&] { halo.exchange(field); })},
                   {"by_hand", timed(steps, [&] { by_hand.exchange(); })}},
                  "halocline");
  state.counters["by_hand"] = race.seconds("by_hand");
  state.counters["gain"] = race.gain_over("by_hand");
}

}  // namespace

void register_benchmarks() {
  if (world().size() > 2) throw InputError("this benchmark takes one rank or two");
  const auto settle = [](benchmark::internal::Benchmark* one) {
    one->Iterations(smoke() ? 1 : 11)->UseManualTime()->Unit(benchmark::kMicrosecond);
  };
  if (world().size() == 1) {
    settle(benchmark::RegisterBenchmark("device/heat/2d", heat_steps<2>)->Arg(smoke() ? 100 : 8192));
    settle(benchmark::RegisterBenchmark("device/heat/3d", heat_steps<3>)->Arg(smoke() ? 20 : 512));
    return;
  }
  for (const int axis : {0, 2}) {
    const char* const name = axis == 0 ? "device/halo/rows" : "device/halo/strided";
    settle(benchmark::RegisterBenchmark(name, halo_step, axis)->RangeMultiplier(2)->Range(32, smoke() ? 32 : 512));
  }
}

}  // namespace halocline::benchmarks
