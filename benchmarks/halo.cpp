// A halo step between two ranks, by each transport, beside hand-written MPI that sends from the field in place.
// Every step first rewrites the face, as an application would; that time is included for all.

#include <array>
#include <cmath>

#include <fmt/format.h>
#include <mpi.h>

#include <halocline/comm/halo.hpp>

#include "harness.hpp"

namespace halocline::benchmarks {
namespace {

constexpr Index block_depth = 16;
constexpr std::int64_t max_face_bytes = 256 << 10;

using Field = Kokkos::View<double**, Kokkos::LayoutRight, Kokkos::HostSpace>;

/// The row or column of a rank's field that its neighbour needs, and the one that the neighbour fills.
struct Face {
  double* own;
  double* ghost;
  int cells;
  int stride;

  Face(const Field& field, int axis)
      : cells(field.extent_int(1 - axis) - 2), stride(static_cast<int>(field.stride(1 - axis))) {
    const auto line = [&](Index index) { return axis == 0 ? &field(index, 1) : &field(1, index); };
    own = line(world().rank() == 0 ? block_depth : 1);
    ghost = line(world().rank() == 0 ? block_depth + 1 : 0);
  }

  void rewrite(double value) const {
    if (stride == 1) return std::fill(own, own + cells, value);
    for (Index i = 0; i < cells; ++i) own[i * stride] = value;
  }

  [[nodiscard]] bool received(double value) const {
    return ghost[0] == value && ghost[Index{cells - 1} * stride] == value;
  }
};

class PlainMpi {
 public:
  explicit PlainMpi(const Face& face) : face_(face), count_(face.stride == 1 ? face.cells : 1) {
    if (face.stride != 1) {
      MPI_Type_vector(face.cells, 1, face.stride, MPI_DOUBLE, &type_);
      MPI_Type_commit(&type_);
    }
    MPI_Recv_init(face.ghost, count_, type_, peer_, 0, MPI_COMM_WORLD, persistent_.data());
    MPI_Send_init(face.own, count_, type_, peer_, 0, MPI_COMM_WORLD, &persistent_[1]);
  }
  PlainMpi(const PlainMpi&) = delete;
  PlainMpi& operator=(const PlainMpi&) = delete;
  ~PlainMpi() {
    for (MPI_Request& request : persistent_) MPI_Request_free(&request);
    if (face_.stride != 1) MPI_Type_free(&type_);
  }

  void isend() const {
    std::array<MPI_Request, 2> requests{};
    MPI_Irecv(face_.ghost, count_, type_, peer_, 0, MPI_COMM_WORLD, requests.data());
    MPI_Isend(face_.own, count_, type_, peer_, 0, MPI_COMM_WORLD, &requests[1]);
    MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
  }

  void persistent() {
    MPI_Startall(2, persistent_.data());
    MPI_Waitall(2, persistent_.data(), MPI_STATUSES_IGNORE);
  }

 private:
  Face face_;
  int count_;
  int peer_ = 1 - world().rank();
  MPI_Datatype type_ = MPI_DOUBLE;
  std::array<MPI_Request, 2> persistent_{};
};

/// `gains` collects a series' results, for the geometric mean and the least so far.
void halo_step(benchmark::State& state, int axis, std::vector<double>& gains) {
  const std::int64_t bytes = state.range(0);
  std::array<Index, 2> extents{bytes / 8, bytes / 8};
  extents[axis] = 2 * block_depth;
  const Grid<2> grid(world(), extents, {.blocks = {axis == 0 ? 2 : 1, axis == 0 ? 1 : 2}});
  const Field field = grid.make_field<double>("halocline::benchmark::field");
  Halo window(grid, field);
  Halo message(grid, field, {.transport = Transport::message});
  const Face face(field, axis);
  PlainMpi plain(face);

  const auto steps = static_cast<int>(smoke() ? 2 : 10 + 1'000'000 / (bytes + 1000));
  double value = 0;
  const auto timed = [&](auto exchange) {
    return [&, exchange] {
      const auto take = [&](int count) {
        for (int step = 0; step < count; ++step) {
          face.rewrite(++value);
          exchange();
        }
      };
      take(4);
      const detail::Stopwatch watch;
      take(steps);
      if (!face.received(value)) throw Error("a ghost has the wrong value");
      return watch.seconds() / steps;
    };
  };
  const Race race(state,
                  {{"window", timed([&] { window.start(field).finish(); })},
                   {"message", timed([&] { message.start(field).finish(); })},
                   {"isend", timed([&] { plain.isend(); })},
                   {"persistent", timed([&] { plain.persistent(); })}},
                  "window");

  gains.push_back(std::min(race.gain_over("isend"), race.gain_over("persistent")));
  for (const char* name : {"window", "message", "isend", "persistent"}) state.counters[name] = race.seconds(name);
  state.counters["gain"] = gains.back();
  if (bytes < max_face_bytes) return;
  double log_sum = 0;
  for (const double gain : gains) log_sum += std::log(gain);
  state.SetLabel(fmt::format("gain over all sizes: geometric mean {:.2f}, least {:.2f}",
                             std::exp(log_sum / static_cast<double>(gains.size())), std::ranges::min(gains)));
}

}  // namespace

void register_benchmarks() {
  if (world().size() != 2) throw InputError("this benchmark takes two ranks");
  static std::array<std::vector<double>, 2> gains;
  for (const int axis : {0, 1}) {
    benchmark::RegisterBenchmark(axis == 0 ? "halo/contiguous" : "halo/strided", halo_step, axis, std::ref(gains[axis]))
        ->RangeMultiplier(2)
        ->Range(8, max_face_bytes)
        ->Iterations(smoke() ? 1 : 41)
        ->UseManualTime()
        ->Unit(benchmark::kMicrosecond);
  }
}

}  // namespace halocline::benchmarks
