#include <complex>

#include <unistd.h>

#include <halocline/base/files.hpp>
#include <halocline/comm/field_file.hpp>
#include <halocline/comm/grid.hpp>

#include "support/helpers.hpp"
#include "support/world.hpp"

namespace halocline::test {
namespace {

using testing::HasSubstr;

class FieldFile : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    if (has_hdf5_name(path) && !HALOCLINE_HAS_HDF5) GTEST_SKIP() << "needs HDF5";
  }
  void TearDown() override {
    world().barrier();
    if (world().rank() == 0) std::filesystem::remove_all(folder);
  }

  /// Calls visit(element, what its place in the whole grid gives it, whether it is the rank's own).
  template <class Layout, class View, class Visit>
  static void for_each_element(const Grid<2, Layout>& grid, const View& view, bool components_lead,
                               const Visit& visit) {
    const Box held = grid.padded_block();
    for_each_cell(held, [&](const Point& cell) {
      const Index i = cell[0] - held.lo[0];
      const Index j = cell[1] - held.lo[1];
      for (int c = 0; c < 3; ++c) {
        visit(components_lead ? view(c, i, j) : view(i, j, c), static_cast<float>(1000 * cell[0] + 10 * cell[1] + c),
              contains(grid.block(), cell));
      }
    });
  }

  /// With a colon, which ROMIO misreads.
  std::filesystem::path folder = world().on_root([] {
    std::string name = "field:file-XXXXXX";
    return std::string(mkdtemp(name.data()));
  });
  std::filesystem::path path = folder / GetParam();
};

TEST_P(FieldFile, AnyLayoutReadsWhatAnotherHasWritten) {
  for (int seed = 0; seed < 6; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    const std::array extents{dice.between(1, 9), dice.between(1, 9)};
    const PerAxis<bool> periodic{dice.coin(), dice.coin()};
    const PerAxis<bool> staggered{dice.coin(), dice.coin()};
    const bool lead = seed % 2 == 1;
    const auto field_on = [&]<class Layout>(const Grid<2, Layout>& grid) {
      const Point held = grid.padded_block().extents();
      using View = Kokkos::View<float***, Layout, Kokkos::HostSpace>;
      return lead ? View("q", 3, held[0], held[1]) : View("q", held[0], held[1], 3);
    };
    const auto named = [&](const auto& view) { return lead ? NamedField(components_first(view)) : NamedField(view); };

    const Grid<2> first(world(), extents, {.halo_width = dice.between(0, 2), .periodic = periodic});
    const auto written = field_on(first.staggered(staggered));
    for_each_element(first.staggered(staggered), written, lead,
                     [](float& element, float value, bool own) { element = own ? value : NAN; });
    write_fields(first, path, {named(written)});

    const Grid<2, Kokkos::LayoutLeft> second(
        world(), extents,
        {.periodic = periodic, .block_sizes = {{extents[0]}, random_sizes(dice, extents[1], world().size())}});
    const auto read = field_on(second.staggered(staggered));
    Kokkos::deep_copy(read, -1);
    read_fields(second, path, {named(read)});
    for_each_element(second.staggered(staggered), read, lead,
                     [](float element, float value, bool own) { EXPECT_EQ(element, own ? value : -1); });
  }
}

TEST_P(FieldFile, RefusesOnAllRanksWhatOneGetsWrongAndKeepsTheOldFile) {
  const Grid<1> grid(world(), {40});
  const auto u = grid.make_field<std::complex<double>>("u");
  write_fields(grid, path, {u});
  const std::string before = read_bytes(path);
  const Kokkos::View<std::complex<double>*, Kokkos::HostSpace> longer("u", u.size() + (world().rank() == 0 ? 2 : 0));
  EXPECT_THAT(message_of([&] { write_fields(grid, path, {longer}); }), HasSubstr("rank 0 has a field of"));
  EXPECT_THAT(message_of([&] { write_fields(grid, path, {u, u}); }), HasSubstr(path.string()));
  EXPECT_THAT(message_of([&] { write_fields(grid, path, {grid.make_field<long double>("u")}); }),
              HasSubstr("be stored"));
  EXPECT_THAT(message_of([&] { read_fields(grid, path, {grid.make_field<double>("u")}); }), HasSubstr("complex128"));
  const Grid<1> other(world(), {41});
  EXPECT_THAT(message_of([&] { read_fields(other, path, {other.make_field<std::complex<double>>("u")}); }),
              HasSubstr("its shape is 40, but that of the whole field is 41"));
  EXPECT_EQ(read_bytes(path), before);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder), {}), has_hdf5_name(path) ? 2 : 1);
}

TEST_P(FieldFile, AValueThatFailsHalfwayLeavesTheOldFile) {
  const Grid<1> grid(world(), {600'000}, {.halo_width = 0});
  const auto n = grid.make_field<std::int64_t>("n");
  write_fields(grid, path, {n});
  const std::string before = read_bytes(path);
  if (grid.block().hi[0] == 600'000) n(n.size() - 1) = -1;
  std::vector<NamedArray> narrowed = NamedField::on_host({n});
  narrowed[0].stored_as = ScalarType::of<std::uint64_t>();
  EXPECT_THAT(message_of([&] { write_grid_arrays(grid, path, narrowed); }), HasSubstr("-1 cannot be converted"));
  world().barrier();
  EXPECT_EQ(read_bytes(path), before);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder), {}), has_hdf5_name(path) ? 2 : 1);
}

INSTANTIATE_TEST_SUITE_P(Formats, FieldFile, testing::Values("u.npy", "u.h5"));

}  // namespace
}  // namespace halocline::test
