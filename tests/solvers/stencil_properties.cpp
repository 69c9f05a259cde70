// Seeded stencils of any shape, on any grid, with any walls and taken in any way, against the bits of a plain loop.
// It is compiled for the host and for a device.

#include <bit>

#include <halocline/solvers/stencil.hpp>

#include "support/plain_stencil.hpp"
#include "support/random_job.hpp"
#include "support/tested_space.hpp"

namespace halocline::test {
namespace {

/// A weighted sum over some offsets.
template <int Dim>
struct AnyShape {
  static constexpr int most = 14;
  int count = 0;
  PlainArray<PlainArray<int, 3>, most> offsets{};

  /// A star or a box, within the radius.
  static AnyShape any(Dice& dice, const PerAxis<Index>& radius) {
    AnyShape shape{.count = 1 + dice.below(dice.coin() ? 5 : most)};
    const bool star = dice.coin();
    for (int i = 0; i < shape.count; ++i) {
      const int only = dice.below(Dim);
      for (int axis = 0; axis < Dim; ++axis) {
        if (!star || axis == only) shape.offsets[i][axis] = static_cast<int>(dice.between(-radius[axis], radius[axis]));
      }
    }
    return shape;
  }

  void widen(PerAxis<Index>& reach) const {
    for (int i = 0; i < count * Dim; ++i)
      reach[i % Dim] = std::max<Index>(reach[i % Dim], std::abs(offsets[i / Dim][i % Dim]));
  }

  template <class Field>
  KOKKOS_INLINE_FUNCTION auto operator()(const Field& u) const {
    auto sum = at(u, offsets[0]);
    for (int i = 1; i < count; ++i) sum += at(u, offsets[i]) * (1 - 0.0625F * static_cast<float>(i));
    return sum / static_cast<float>(count);
  }

  template <class Field>
  KOKKOS_INLINE_FUNCTION static auto at(const Field& u, const PlainArray<int, 3>& offset) {
    if constexpr (Dim == 1) return u(offset[0]);
    if constexpr (Dim == 2) return u(offset[0], offset[1]);
    if constexpr (Dim == 3) return u(offset[0], offset[1], offset[2]);
  }
};

enum class Kind : std::uint8_t { coefficient, two_levels, coupled };

/// The three fields are: one that changes and two constants; two time levels and a constant; or two that change and
/// one.
template <int Dim, Kind Of>
struct AnyUpdate {
  PlainArray<AnyShape<Dim>, 3> shapes;

  template <class Field, class Cell>
  KOKKOS_INLINE_FUNCTION auto operator()(const Field& a, const Field& b, const Field& c, const Cell& cell) const {
    const auto place = (cell.index[0] + 3 * cell.index[1] + 5 * cell.index[2] + static_cast<int>(cell.step % 7)) % 11;
    const auto first = shapes[0](a) - 0.25F * shapes[1](b) * shapes[2](c) + select(place < 4, 0.125F, -0.0625F);
    if constexpr (Of == Kind::coupled) {
      return std::make_pair(first, 0.5F * (shapes[1](b) + shapes[0](a)));
    } else {
      return first;
    }
  }
};

template <class T>
struct AnyGhost {
  KOKKOS_INLINE_FUNCTION T operator()(const Ghost<T>& ghost) const {
    const Index place = ghost.index[0] + 2 * ghost.index[1] + 3 * ghost.index[2] + 5 * ghost.axis + ghost.layer;
    return ghost.edge / 2 - ghost.mirrored / 4 + static_cast<T>(place % 8) / (ghost.side == Side::lower ? 16 : 32);
  }
};

struct Trial {
  Decomposition decomposition;
  HaloShape shape;
  StencilOptions options;
};

template <int Dim>
Trial any_trial(Dice& dice, const Communicator& ranks, const PerAxis<Index>& reach) {
  std::vector<Index> extents(Dim);
  for (Index& extent : extents) extent = dice.between(1, dice.below(4) == 0 ? 5 : Dim == 3 ? 15 : Dim == 2 ? 40 : 300);
  extents[dice.below(Dim)] *= dice.between(1, Dim == 1 ? 1 : 6);
  PerAxis<Index> blocks = 0;
  BlockSizes sizes;
  if (const int axis = dice.below(Dim); dice.below(3) == 0) {
    blocks[axis] = ranks.size();
    sizes.resize(Dim);
    if (dice.coin()) sizes[axis] = random_sizes(dice, extents[axis], ranks.size());
  }
  const PerAxis<bool> periodic{dice.below(3) == 0, dice.below(3) == 0, dice.below(3) == 0};
  const Index times = dice.below(4) == 0 ? 3 : 1;
  Trial trial{
      Decomposition(extents, ranks.size(), periodic, blocks, sizes).with_owners(permutation(dice, ranks.size())),
      {.width = {times * reach[0] + dice.below(4) / 3, times * reach[1], times * reach[2]},
       .past_edges = dice.below(6) != 0},
      {.halo = any_options(dice)}};
  if (dice.below(8) != 0) trial.options.depth = 1 + dice.below(dice.coin() ? 3 : Dim == 3 ? 6 : 12);
  if (dice.below(5) != 0) trial.options.pass_steps = dice.below(3) == 0 ? 1 : 2 + dice.below(8);
  if (dice.below(3) != 0) trial.options.tile_bytes = 100 << dice.below(14);
  return trial;
}

template <class T, int Dim>
Boundary<AnyGhost<T>> any_walls(Dice& dice, const Trial& trial, const PerAxis<Index>& reach) {
  Boundary walls(AnyGhost<T>{});
  const int all = dice.coin() ? dice.below(6) : -1;
  for (int wall = 0; wall < 2 * Dim; ++wall) {
    const bool thick = trial.decomposition.domain().extent(wall / 2) >= reach[wall / 2];
    const std::array choices{trial.shape.past_edges ? Condition{} : Condition::value(1),
                             Condition::value(dice.unit()),
                             Condition::zero_gradient(),
                             Condition::functor(),
                             thick ? Condition::mirror() : Condition::functor(),
                             thick ? Condition::mirror(-1) : Condition::value(0)};
    walls.set(wall / 2, static_cast<Side>(wall % 2), choices[all < 0 ? dice.below(6) : all]);
  }
  return walls;
}

/// A field of the user's, with its twin in the plain loop.
template <class T, int Dim, class Layout>
class Paired {
  using Host = Kokkos::View<typename Grid<Dim>::template DataType<T>, Layout, Kokkos::HostSpace>;

 public:
  /// Of its ghosts, only those at a wall that lie in line with its own cells are numbers.
  Paired(Dice& dice, const Grid<Dim>& grid, const Grid<Dim>& whole, const Boundary<AnyGhost<T>>& conditions)
      : plain(whole),
        walls(conditions),
        grid_(grid),
        storage_(2 * grid.padded_block().cells() + 1),
        twin_(make_view()) {
    const Decomposition& blocks = grid.decomposition();
    for_each_cell(whole.padded_block(), [&](const Point& cell) { plain[cell] = static_cast<T>(dice.unit()); });
    for_each_cell(whole.padded_block(), [&](Point cell) {
      T& value = plain[cell];
      for (int axis = 0; axis < Dim; ++axis)
        cell[axis] = blocks.periodic(axis) ? stencil::wrap(cell[axis], blocks.domain().hi[axis]) : cell[axis];
      value = plain[cell];
    });
    for_each_cell(intersect(grid.padded_block(), whole.padded_block()), [&](const Point& cell) {
      bool given = true;
      for (int axis = 0; axis < Dim; ++axis) {
        const bool beyond = !blocks.periodic(axis) && (cell[axis] < 0 || cell[axis] >= blocks.domain().hi[axis]);
        given &= beyond || (cell[axis] >= grid.block().lo[axis] && cell[axis] < grid.block().hi[axis]);
      }
      if (given) own(cell) = plain[cell];
      if (given && !contains(grid.block(), cell)) wall_ghosts_.emplace_back(cell, plain[cell]);
    });
    before_ = storage_;
    twin_.upload();
  }

  [[nodiscard]] auto field() const { return with_boundary(twin_.field(), walls); }

  /// The cells that lack the plain loop's bits, and the ghosts beside them at a wall that have changed; of a constant
  /// field, any ghosts.
  [[nodiscard]] Index wrong(bool constant) {
    twin_.download();
    Index count = constant && std::memcmp(storage_.data(), before_.data(), storage_.size() * sizeof(T)) != 0 ? 1 : 0;
    for_each_cell(grid_.block(), [&](const Point& cell) {
      count += std::isfinite(plain[cell]) && std::memcmp(&own(cell), &plain[cell], sizeof(T)) == 0 ? 0 : 1;
    });
    for (const auto& [cell, value] : wall_ghosts_) count += own(cell) == value ? 0 : 1;
    return count;
  }

  PlainField<T, Dim> plain;
  Boundary<AnyGhost<T>> walls;

 private:
  Host make_view() {
    std::ranges::fill(storage_, NAN);
    Layout layout;
    std::size_t stride = 2;
    for (int axis = Dim - 1; axis >= 0; stride *= layout.dimension[axis--]) {
      layout.dimension[axis] = grid_.padded_block().extent(axis);
      if constexpr (std::is_same_v<Layout, Kokkos::LayoutStride>) layout.stride[axis] = stride;
    }
    return Host(storage_.data(), layout);
  }

  [[nodiscard]] T& own(const Point& cell) const {
    const Point at = relative_to({.lo = cell}, grid_.padded_block().lo).lo;
    return twin_.host().access(at[0], at[1], at[2]);
  }

  Grid<Dim> grid_;
  std::vector<T> storage_;
  std::vector<T> before_;
  std::vector<std::pair<Point, T>> wall_ghosts_;
  Twin<Host> twin_;
};

template <int Dim>
std::vector<std::array<Index, Dim>> any_cells(Dice& dice, const Box& domain) {
  std::vector<std::array<Index, Dim>> cells(dice.coin() ? 0 : dice.below(6));
  for (auto& cell : cells) {
    for (int axis = 0; axis < Dim; ++axis) cell[axis] = dice.below(3) == 0 ? 0 : dice.between(0, domain.hi[axis] - 1);
  }
  return cells;
}

template <std::size_t Dim>
Point point_of(const std::array<Index, Dim>& cell) {
  Point point{};
  std::ranges::copy(cell, point.begin());
  return point;
}

template <class T, int Dim, Kind Of, class Layout>
class Case {
 public:
  explicit Case(int seed) : dice_(seed) {}

  void check() {
    using testing::PrintToString;
    const Decomposition& blocks = grid_.decomposition();
    SCOPED_TRACE(PrintToString(blocks.domain().hi) + " cells in " + PrintToString(blocks.blocks()) +
                 " blocks, periodic " +
                 PrintToString(std::array{blocks.periodic(0), blocks.periodic(1), blocks.periodic(2)}) + ", reach " +
                 PrintToString(Point{reach_[0], reach_[1], reach_[2]}));
    stencil_.add_sources(sources_, amplitude, tapped_);
    stencil_.add_receivers(receivers_, tapped_);
    for (int call = 0; call < 2; ++call) {
      const Index steps = dice_.between(0, Dim == 3 ? 7 : 20);
      std::vector<double> expected;
      for (Index step = stencil_.step(); step < stencil_.step() + steps; ++step) plain_step(step, expected);
      if constexpr (Of == Kind::two_levels) {
        stencil_.advance(steps, with_previous(a_.field(), b_.field()), c_.field());
      } else {
        stencil_.advance(steps, a_.field(), b_.field(), c_.field());
      }
      EXPECT_EQ(a_.wrong(false) + b_.wrong(Of == Kind::coefficient) + c_.wrong(true), 0)
          << "call " << call << " of " << steps << " steps at depth " << stencil_.plan().depth << ", "
          << stencil_.plan().pass_steps << " a pass";
      const auto samples = stencil_.take_samples();
      EXPECT_EQ(std::vector(samples.data(), samples.data() + samples.size()), expected);
    }
    if constexpr (Of == Kind::coefficient) check_reductions();
  }

 private:
  static double amplitude(Index source, Index step) { return 0.1 * static_cast<double>((source + step) % 5); }

  AnyUpdate<Dim, Of> any_update() {
    const Index most = dice_.coin() ? 1 : 4;
    const PerAxis<Index> radius{dice_.between(dice_.below(8) == 0 ? 0 : 1, most), dice_.between(1, most),
                                dice_.between(1, most)};
    AnyUpdate<Dim, Of> update{{{AnyShape<Dim>::any(dice_, radius),
                                AnyShape<Dim>::any(dice_, Of == Kind::two_levels || dice_.coin() ? 0 : radius),
                                AnyShape<Dim>::any(dice_, dice_.coin() ? 0 : radius)}}};
    for (int field = 0; field < 3; ++field) update.shapes[field].widen(reach_);
    return update;
  }

  /// Of each cell, in C order.
  auto plain_values(Index step) {
    halo_.exchange(with_boundary(a_.plain.view(), a_.walls), with_boundary(b_.plain.view(), b_.walls),
                   with_boundary(c_.plain.view(), c_.walls));
    std::vector<decltype(update_(a_.plain.around({}), b_.plain.around({}), c_.plain.around({}), PlainCell{}))> values;
    for_each_cell(whole_.block(), [&](const Point& cell) {
      const PlainCell plain{{static_cast<int>(cell[0]), static_cast<int>(cell[1]), static_cast<int>(cell[2])}, step};
      values.push_back(update_(a_.plain.around(cell), b_.plain.around(cell), c_.plain.around(cell), plain));
    });
    return values;
  }

  void plain_step(Index step, std::vector<double>& samples) {
    const auto values = plain_values(step);
    for_each_cell(whole_.block(), [&, value = values.begin()](const Point& cell) mutable {
      if constexpr (Of == Kind::two_levels) b_.plain[cell] = a_.plain[cell];
      if constexpr (Of == Kind::coupled) {
        std::tie(a_.plain[cell], b_.plain[cell]) = *value++;
      } else {
        a_.plain[cell] = *value++;
      }
    });
    const auto& tapped = tapped_ == 0 ? a_.plain : b_.plain;
    for (Index i = 0; i < std::ssize(sources_); ++i)
      tapped[point_of(sources_[i])] += static_cast<T>(amplitude(i, step));
    for (const auto& cell : receivers_) samples.push_back(tapped[point_of(cell)]);
  }

  void check_reductions() {
    const std::vector<T> terms = plain_values(stencil_.step());
    ExactSum sum;
    for (const T term : terms) sum += term;
    const auto reduced = [&](Reduction reduction) {
      return stencil_.reduce(reduction, update_, a_.field(), b_.field(), c_.field());
    };
    EXPECT_EQ(reduced(Reduction::sum), sum.value());
    EXPECT_EQ(reduced(Reduction::min), std::ranges::min(terms));
    EXPECT_EQ(reduced(Reduction::max), std::ranges::max(terms));
    EXPECT_EQ(a_.wrong(false), 0);
  }

  Paired<T, Dim, Layout> any_field() { return {dice_, grid_, whole_, any_walls<T, Dim>(dice_, trial_, reach_)}; }

  Dice dice_;
  PerAxis<Index> reach_ = 0;
  AnyUpdate<Dim, Of> update_ = any_update();
  Communicator ranks_ = any_nodes(dice_);
  Trial trial_ = any_trial<Dim>(dice_, ranks_, reach_);
  Grid<Dim> grid_{ranks_, trial_.decomposition, trial_.shape};
  Grid<Dim> whole_ = whole_of(grid_, reach_);
  Paired<T, Dim, Layout> a_ = any_field();
  Paired<T, Dim, Layout> b_ = any_field();
  Paired<T, Dim, Layout> c_ = any_field();
  Halo halo_{whole_, a_.plain.view(), b_.plain.view(), c_.plain.view()};
  std::vector<std::array<Index, Dim>> sources_ = any_cells<Dim>(dice_, whole_.block());
  std::vector<std::array<Index, Dim>> receivers_ = any_cells<Dim>(dice_, whole_.block());
  int tapped_ = Of == Kind::coupled ? dice_.below(2) : 0;
  Stencil<Dim, AnyUpdate<Dim, Of>, TestedSpace> stencil_{instance(), grid_, update_, trial_.options};
};

template <class T, int Dim, Kind Of, class Layout>
void check_seeds() {
  const char* const more = std::getenv("HALOCLINE_TEST_SEEDS");
  const int seeds = more != nullptr ? std::atoi(more) : std::is_same_v<TestedMemory, Kokkos::HostSpace> ? 40 : 10;
  for (int seed = 0; seed < seeds; ++seed) {
    SCOPED_TRACE(testing::Message() << Dim << "D, seed " << seed);
    Case<T, Dim, Of, Layout>(1000 * (3 * seed + static_cast<int>(Of)) + world().size()).check();
  }
}

TEST(StencilProperties, WithCoefficientFields) {
  check_seeds<float, 1, Kind::coefficient, Kokkos::LayoutRight>();
  check_seeds<double, 2, Kind::coefficient, Kokkos::LayoutRight>();
  check_seeds<double, 3, Kind::coefficient, Kokkos::LayoutLeft>();
}

TEST(StencilProperties, WithTwoTimeLevels) {
  check_seeds<double, 2, Kind::two_levels, Kokkos::LayoutStride>();
  check_seeds<float, 3, Kind::two_levels, Kokkos::LayoutRight>();
}

TEST(StencilProperties, WithCoupledFields) {
  check_seeds<float, 2, Kind::coupled, Kokkos::LayoutLeft>();
  check_seeds<double, 3, Kind::coupled, Kokkos::LayoutRight>();
}

}  // namespace
}  // namespace halocline::test
