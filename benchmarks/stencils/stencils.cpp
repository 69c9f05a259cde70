// bench-stencils STENCIL SIDE STEPS TURNS [rows]: times a Stencil on one rank, and prints JSON with updates a second.
// With `rows` it takes turns with a vectorised row sweep of the same update, and fails unless both give the same bits.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <string>
#include <vector>

#include <halocline/comm/runtime.hpp>
#include <halocline/solvers/stencil.hpp>

namespace {

using halocline::Index;
using halocline::multiply_add;
using Space = Kokkos::DefaultHostExecutionSpace;

struct Job {
  halocline::Communicator world;
  Index side;
  Index steps;
  int turns;
  bool with_rows;
};

template <class Action>
double seconds_of(const Action& action) {
  const auto start = std::chrono::steady_clock::now();
  action();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values.empty() ? 0 : values[values.size() / 2];
}

/// A field, as the row sweep gives it to an update.
template <class T>
struct Plain {
  const T* cell;
  Index row;

  T operator()(Index i, Index j) const { return cell[i * row + j]; }
  T operator()(Index i, Index j, Index k) const { return cell[(i * row + j) * row + k]; }
};

/// The fields of a stencil: one that changes, perhaps its earlier time level, and perhaps a coefficient.
template <class T, int Dim, bool Levels, bool Coefficient>
class Bench {
  using View =
      Kokkos::View<typename halocline::Grid<Dim>::template DataType<T>, Kokkos::LayoutRight, Kokkos::HostSpace>;

 public:
  Bench(const Job& job, Index reach)
      : job_(job), reach_(reach), grid_(job.world, cube(job.side), {.halo_width = reach}) {}

  template <class Update>
  [[nodiscard]] bool run(const Update& update) const {
    const View k = Coefficient ? noise(0.05, 0.1) : View();
    const View u = noise(0, 1);
    const View before = Levels ? noise(0, 1) : View();
    View plain = job_.with_rows ? noise(0, 1) : View();
    View other = job_.with_rows ? noise(0, 1) : View();

    halocline::Stencil stencil(grid_, update);
    const auto advance = [&] {
      if constexpr (Levels) {
        stencil.advance(job_.steps, halocline::with_previous(u, before), k);
      } else if constexpr (Coefficient) {
        stencil.advance(job_.steps, u, k);
      } else {
        stencil.advance(job_.steps, u);
      }
    };
    const auto sweep = [&] {
      for (Index step = 0; step < job_.steps; ++step, std::swap(plain, other)) sweep_rows(update, plain, other, k);
    };

    const auto updates = static_cast<double>(grid_.block().cells() * job_.steps);
    const double first = updates / seconds_of(advance);
    if (job_.with_rows) sweep();
    std::vector<double> ours;
    std::vector<double> rows;
    std::vector<double> gains;
    for (int turn = 0; turn < job_.turns; ++turn) {
      ours.push_back(updates / seconds_of(advance));
      if (job_.with_rows) gains.push_back(ours.back() / rows.emplace_back(updates / seconds_of(sweep)));
    }
    const halocline::StencilPlan plan = stencil.plan();
    std::printf(
        R"({"rate": %g, "first": %g, "rows": %g, "gain": %g, "limit": %g, "pass_steps": %d, "tile_bytes": %g, "field_bytes": %zu})"
        "\n",
        median(ours), first, median(rows), median(gains), in_cache_rate(update) * Space().concurrency(),
        plan.pass_steps, plan.tile_bytes, (u.size() + before.size() + k.size()) * sizeof(T));
    return !job_.with_rows || std::memcmp(u.data(), plain.data(), u.size() * sizeof(T)) == 0;
  }

 private:
  static std::array<Index, Dim> cube(Index side) {
    std::array<Index, Dim> extents{};
    extents.fill(side);
    return extents;
  }

  /// Its ghosts are zeros.
  [[nodiscard]] View noise(double least, double most) const {
    const View field = grid_.template make_field<T>("halocline::benchmark::field");
    Kokkos::parallel_for("halocline::benchmark::noise", grid_.owned(), [=](auto... cell) {
      const auto hash = static_cast<std::uint32_t>(&field(cell...) - field.data()) * 2654435761U;
      field(cell...) = static_cast<T>(least + (most - least) * hash * 0x1p-32);
    });
    return field;
  }

  /// Threads share out the rows, and each row is one vectorised loop. With two time levels, `to` has the earlier.
  template <class Update>
  void sweep_rows(const Update& update, const View& from, const View& to, const View& k) const {
    const Index side = job_.side;
    const Index reach = reach_;
    const Index row = side + 2 * reach;
    const Kokkos::RangePolicy<Space, Kokkos::IndexType<Index>> slowest(reach, side + reach);
    Kokkos::parallel_for("halocline::benchmark::rows", slowest,
                         [=, u = from.data(), v = to.data(), c = k.data()](Index i) __attribute__((flatten)) {
                           const Update own = update;
                           for (Index j = reach; j < reach + (Dim == 3 ? side : 1); ++j) {
                             const Index first = (Dim == 3 ? i * row + j : i) * row + reach;
#pragma omp simd
                             for (Index x = first; x < first + side; ++x) {
                               if constexpr (Levels) {
                                 v[x] = own(Plain<T>{u + x, row}, Plain<T>{v + x, row}, Plain<T>{c + x, row});
                               } else if constexpr (Coefficient) {
                                 v[x] = own(Plain<T>{u + x, row}, Plain<T>{c + x, row});
                               } else {
                                 v[x] = own(Plain<T>{u + x, row});
                               }
                             }
                           }
                         });
  }

  /// Of one core that only computes: the library's inner loop, on aligned rows in its first-level cache.
  template <class Update>
  [[nodiscard]] double in_cache_rate(const Update& update) const {
    namespace stencil = halocline::stencil;
    using Rule = std::conditional_t<Levels, stencil::Rule<T, Dim, false, Update, false, true, false>,
                                    std::conditional_t<Coefficient, stencil::Rule<T, Dim, false, Update, false, false>,
                                                       stencil::Rule<T, Dim, false, Update, false>>>;
    const stencil::VectorKernel<Rule> kernel{Rule(update)};
    const auto [lanes, vectors, planes] = kernel.registers();
    const Index count = Dim == 2 ? 48 : 16 / reach_;
    const Index back = (Levels ? 2 : 1) * reach_;  // from a cell to its result
    const Index slots = back + planes + reach_;
    const Index pitch = stencil::ring_pitch_bytes / sizeof(T);
    const Index length = (count + 2 * back + 1) * lanes + (Dim == 3 ? (2 * back + 1) * pitch : 0);
    // Zeros, which stay zeros.
    const Kokkos::View<T*, Kokkos::HostSpace> memory("halocline::benchmark::rows", Rule::fields * slots * length + 64);
    T* next = memory.data() + -reinterpret_cast<std::uintptr_t>(memory.data()) % 64 / sizeof(T);
    std::vector<T*> rows;
    for (Index i = 0; i < Rule::fields * slots; ++i) rows.push_back(std::exchange(next, next + length));
    std::array<stencil::RingCursor<T>, Rule::fields> fields{};
    for (int field = 0; field < Rule::fields; ++field)
      fields[field] = {&rows[field * slots + back], back * (lanes + (Dim == 3 ? pitch : 0))};
    const stencil::Form form = stencil::form_of<Rule>(stencil::reads_of(Rule(update), 0, 1));
    const stencil::TileRows<T> tile{fields.data(), count, form.to_zyx(form.reach), stencil::is_light(form), rows[0]};
    constexpr int calls = 2000;
    double least = HUGE_VAL;
    for (int turn = 0; turn < 20; ++turn) {
      least = std::min(least, seconds_of([&] {
                         for (int call = 0; call < calls; ++call) kernel.update(tile);
                       }));
    }
    return static_cast<double>(calls * count * lanes * planes) / least;
  }

  Job job_;
  Index reach_;
  halocline::Grid<Dim> grid_;
};

template <class T>
bool seven_point(const Job& job) {
  return Bench<T, 3, false, false>(job, 1).run([](auto u) {
    return static_cast<T>(0.4) * u(0, 0, 0) +
           static_cast<T>(0.1) * (u(-1, 0, 0) + u(1, 0, 0) + u(0, -1, 0) + u(0, 1, 0) + u(0, 0, -1) + u(0, 0, 1));
  });
}

bool run(const std::string& name, const Job& job) {
  if (name == "5-point") {  // as `heat` has it
    return Bench<double, 2, false, false>(job, 1).run(
        [](auto u) { return multiply_add(0.1, (u(1, 0) + u(0, -1)) + (u(-1, 0) + u(0, 1)), 0.6 * u(0, 0)); });
  }
  if (name == "9-point") {
    return Bench<double, 2, false, false>(job, 1).run([](auto u) {
      return 0.5 * u(0, 0) + 0.1 * (u(-1, 0) + u(1, 0) + u(0, -1) + u(0, 1)) +
             0.025 * (u(-1, -1) + u(-1, 1) + u(1, -1) + u(1, 1));
    });
  }
  if (name == "coefficient") {
    return Bench<double, 2, false, true>(job, 1).run(
        [](auto u, auto k) { return u(0, 0) + k(0, 0) * (u(-1, 0) + u(1, 0) + u(0, -1) + u(0, 1) - 4 * u(0, 0)); });
  }
  if (name == "wave-2d") {
    return Bench<float, 2, true, true>(job, 2).run([](auto u, auto before, auto c) {
      const auto ring = [&](int r) { return (u(-r, 0) + u(r, 0)) + (u(0, -r) + u(0, r)); };
      return 2 * u(0, 0) - before(0, 0) + c(0, 0) * (-5 * u(0, 0) + 4.F / 3 * ring(1) - 1.F / 12 * ring(2));
    });
  }
  if (name == "7-point") return seven_point<double>(job);
  if (name == "7-point-float") return seven_point<float>(job);
  if (name == "27-point") {  // with a weight each for the faces, the edges and the corners
    return Bench<double, 3, false, false>(job, 1).run([](auto u) {
      const auto sides = [&](int i) { return (u(i, -1, 0) + u(i, 1, 0)) + (u(i, 0, -1) + u(i, 0, 1)); };
      const auto corners = [&](int i) { return (u(i, -1, -1) + u(i, 1, -1)) + (u(i, -1, 1) + u(i, 1, 1)); };
      return 0.38 * u(0, 0, 0) + 0.05 * (sides(0) + u(-1, 0, 0) + u(1, 0, 0)) +
             0.02 * (corners(0) + sides(-1) + sides(1)) + 0.01 * (corners(-1) + corners(1));
    });
  }
  if (name == "wave") {
    return Bench<float, 3, true, true>(job, 4).run([](auto u, auto before, auto c) {
      const auto ring = [&](int r) {
        return (u(-r, 0, 0) + u(r, 0, 0)) + (u(0, -r, 0) + u(0, r, 0)) + (u(0, 0, -r) + u(0, 0, r));
      };
      const auto laplacian =
          -205.F / 24 * u(0, 0, 0) + 8.F / 5 * ring(1) - 1.F / 5 * ring(2) + 8.F / 315 * ring(3) - 1.F / 560 * ring(4);
      return 2 * u(0, 0, 0) - before(0, 0, 0) + c(0, 0, 0) * laplacian;
    });
  }
  throw halocline::InputError("there is no stencil '" + name + "'");
}

}  // namespace

int main(int argc, char** argv) {
  const halocline::Runtime runtime(argc, argv);
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  if (arguments.size() < 4 || runtime.world().size() != 1) {
    std::fputs("usage, on one rank: bench-stencils STENCIL SIDE STEPS TURNS [rows]\n", stderr);
    return 2;
  }
  const Job job{runtime.world(), std::stol(arguments[1]), std::stol(arguments[2]), std::stoi(arguments[3]),
                arguments.size() > 4};
  return run(arguments[0], job) ? 0 : 1;
}
