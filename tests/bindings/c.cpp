// halocline.h, in a program that has a Kokkos of its own.

#include <cmath>
#include <limits>

#include <halocline.h>

#include "support/helpers.hpp"
#include "support/world.hpp"

namespace halocline::test {
namespace {

using testing::HasSubstr;

#define ASSERT_OK(call) ASSERT_EQ(call, HALOCLINE_OK) << halocline_error_message()

std::string refusal(int status, int expected = HALOCLINE_BAD_INPUT) {
  EXPECT_EQ(status, expected);
  return status == HALOCLINE_OK ? "" : halocline_error_message();
}

Box box_of(const halocline_box& box) { return {{box.lo[0], box.lo[1], box.lo[2]}, {box.hi[0], box.hi[1], box.hi[2]}}; }

/// A grid with a field of two components, whose owners' values tell their global indices.
struct RandomCase {
  explicit RandomCase(int seed) : dice(seed), dimensions(1 + dice.below(3)) {
    for (int axis = 0; axis < dimensions; ++axis) {
      extents[axis] = dice.between(1, 7);
      options.halo_width[axis] = dice.between(0, 3);
      options.periodic[axis] = dice.coin();
    }
    options.corners = dice.coin();
    options.fortran_order = dice.coin();
    options.ghosts_past_edges = dice.coin();
    halocline_check(halocline_grid_create(MPI_COMM_WORLD, dimensions, extents.data(), &options, &grid));
    halocline_check(halocline_grid_get_info(grid, &info));
    values.assign(2 * box_of(info.padded).cells(), -1);
    field = halocline_grid_field(grid, values.data(), HALOCLINE_SIGNED(std::int32_t), 2);
    const halocline_halo_options how{.transport = dice.below(3), .threads = dice.below(3), .shifts = dice.coin()};
    halocline_check(halocline_halo_create(grid, 1, &field, &how, &halo));
  }
  ~RandomCase() {
    halocline_grid_free(&grid);
    halocline_halo_free(&halo);
  }

  std::int32_t& at(const Point& cell, int component) {
    const Box held = box_of(info.padded);
    const auto [i, j, k] = relative_to({.lo = cell}, held.lo).lo;
    const auto [nx, ny, nz] = held.extents();
    return values[options.fortran_order ? i + nx * (j + ny * (k + nz * component))
                                        : 2 * ((i * ny + j) * nz + k) + component];
  }

  [[nodiscard]] std::optional<Index> source(const Point& cell) const {
    const Decomposition whole(std::span<const Index>(extents).first(dimensions), 1,
                              {options.periodic[0], options.periodic[1], options.periodic[2]});
    return source_of(whole, box_of(info.block), options.corners, cell);
  }

  Dice dice;
  int dimensions;
  Point extents{1, 1, 1};
  halocline_grid_options options = halocline_grid_defaults();
  halocline_grid* grid = nullptr;
  halocline_grid_info info{};
  std::vector<std::int32_t> values;
  halocline_array field{};
  halocline_halo* halo = nullptr;
};

TEST(C, ExchangesAndAccumulatesOnAnyGrid) {
  for (int seed = 0; seed < 30; ++seed) {
    SCOPED_TRACE(seed);
    RandomCase one(seed);
    const Box held = box_of(one.info.padded);
    const Box block = box_of(one.info.block);
    for (int step = 0; step < 2; ++step) {  // the second in other memory
      one.values = std::vector<std::int32_t>(one.values.size(), -1);
      one.field.data = one.values.data();
      for_each_cell(block,
                    [&](const Point& cell) { one.at(cell, 1) = static_cast<std::int32_t>(*one.source(cell) + step); });
      ASSERT_OK(halocline_start(one.halo, 1, &one.field));
      ASSERT_OK(halocline_progress(one.halo));
      ASSERT_OK(halocline_finish(one.halo));
      for_each_cell(
          held, [&](const Point& cell) { EXPECT_EQ(one.at(cell, 1), one.source(cell).value_or(-1 - step) + step); });
    }

    std::vector<std::int64_t> copies(Box{.hi = one.extents}.cells());
    for_each_cell(held, [&](const Point& cell) {
      one.at(cell, 0) = one.source(cell) ? 1 : 0;
      if (one.source(cell)) ++copies[*one.source(cell)];
    });
    MPI_Allreduce(MPI_IN_PLACE, copies.data(), static_cast<int>(copies.size()), MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
    ASSERT_OK(halocline_accumulate(one.halo, HALOCLINE_REDUCE_SUM, 1, &one.field));
    for_each_cell(block, [&](const Point& cell) { EXPECT_EQ(one.at(cell, 0), copies[*one.source(cell)]); });
  }
}

TEST(C, ThreadsPackLargeFaces) {
  constexpr Index length = 50'000;
  halocline_grid_options options = halocline_grid_defaults();
  options.periodic[0] = true;
  const Index rank = world().rank();
  halocline_grid* grid = nullptr;
  ASSERT_OK(halocline_grid_from_own_block(MPI_COMM_WORLD, 1, &rank, std::array{rank + 1}.data(), &options, &grid));
  std::vector<double> u(3 * length, static_cast<double>(rank));
  const halocline_array field = halocline_grid_field(grid, u.data(), HALOCLINE_DOUBLE, length);
  const halocline_halo_options threads{.threads = 2};
  halocline_halo* halo = nullptr;
  ASSERT_OK(halocline_halo_create(grid, 1, &field, &threads, &halo));
  ASSERT_OK(halocline_exchange(halo, 1, &field));
  EXPECT_EQ(std::count(u.begin() + 2 * length, u.end(), (rank + 1) % world().size()), length);
  halocline_halo_free(&halo);
  halocline_grid_free(&grid);
  EXPECT_EQ(grid, nullptr);
}

TEST(C, IndexListsOnTheCallersCommunicatorWhichItMayFree) {
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, world().rank() % 2, -world().rank(), &half);
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(half, &rank);
  MPI_Comm_size(half, &size);
  struct Particle {
    double x;
    char tag;
  };
  const Index own = (Index{1} << 40) + rank;
  const Index next = (Index{1} << 40) + (rank + 1) % size;
  halocline_index_map* map = nullptr;
  ASSERT_OK(halocline_index_map_create(half, 1, &own, 1, &next, &map));
  MPI_Comm_free(&half);
  EXPECT_EQ(halocline_index_map_find(map, next), size > 1 ? 1 : 0);
  EXPECT_EQ(halocline_index_map_find(map, 7), -1);
  std::array<Particle, 2> particles{{{rank + 0.5, 'a'}, {}}};
  const halocline_array field = halocline_index_map_field(map, particles.data(), HALOCLINE_BYTES_OF(Particle), 1);
  halocline_halo* halo = nullptr;
  ASSERT_OK(halocline_halo_create_indexed(map, 1, &field, nullptr, &halo));
  ASSERT_OK(halocline_exchange(halo, 1, &field));
  EXPECT_EQ(particles[1].x, (rank + 1) % size + 0.5);
  EXPECT_THAT(refusal(halocline_accumulate(halo, HALOCLINE_REDUCE_SUM, 1, &field)), HasSubstr("items of 16 bytes"));
  EXPECT_THAT(halocline_halo_describe(halo), HasSubstr(size > 1 ? "16 B" : "no transfers"));
  halocline_halo_free(&halo);
  halocline_index_map_free(&map);
}

TEST(C, WallsAndDepths) {
  halocline_grid_options options = halocline_grid_defaults();
  options.halo_width[0] = 2;
  const Index rank = world().rank();
  const bool last = rank == world().size() - 1;
  halocline_grid* grid = nullptr;
  ASSERT_OK(halocline_grid_from_own_block(MPI_COMM_WORLD, 1, std::array{2 * rank}.data(),
                                          std::array{2 * rank + 2}.data(), &options, &grid));
  const auto x = static_cast<float>(2 * rank + 1);
  std::array u{0.F, 0.F, x, x + 1, 0.F, 0.F};
  halocline_array field = halocline_grid_field(grid, u.data(), HALOCLINE_FLOAT, 1);
  halocline_halo* halo = nullptr;
  ASSERT_OK(halocline_halo_create(grid, 1, &field, nullptr, &halo));
  halocline_boundary* walls = nullptr;
  ASSERT_OK(halocline_boundary_create(&walls));
  ASSERT_OK(halocline_boundary_set(walls, HALOCLINE_ALL, HALOCLINE_ALL, HALOCLINE_MIRROR, 1, std::array{-1.0}.data()));
  ASSERT_OK(halocline_boundary_set(walls, 0, HALOCLINE_UPPER, HALOCLINE_VALUE, 1, std::array{9.0}.data()));
  ASSERT_OK(halocline_halo_set_depth(halo, std::array<Index, 1>{1}.data()));
  ASSERT_OK(halocline_exchange(halo, 1, &field));
  EXPECT_THAT(u, testing::ElementsAre(0, x - 1, x, x + 1, last ? 0 : x + 2, 0));
  ASSERT_OK(halocline_halo_set_depth(halo, nullptr));
  ASSERT_OK(halocline_exchange(halo, 1, &field));
  field.boundary = walls;
  ASSERT_OK(halocline_exchange(halo, 1, &field));
  EXPECT_THAT(u, testing::ElementsAre(rank == 0 ? -2 : x - 2, rank == 0 ? -1 : x - 1, x, x + 1, last ? 9 : x + 2,
                                      last ? 9 : x + 3));
  halocline_boundary_free(&walls);
  halocline_halo_free(&halo);
  halocline_grid_free(&grid);
}

TEST(C, SumsAreExact) {
  std::array terms{1e300, 1.0, -1e300, 0x1p-40};
  halocline_array array = halocline_array_of(terms.data(), HALOCLINE_DOUBLE, 1, std::array<Index, 1>{4}.data());
  double total = 0;
  ASSERT_OK(halocline_sum(MPI_COMM_WORLD, &array, &total));
  EXPECT_EQ(total, world().size() * (1 + 0x1p-40));
  std::array wholes{std::numeric_limits<Index>::max(), std::numeric_limits<Index>::min()};
  array = halocline_array_of(wholes.data(), HALOCLINE_SIGNED(Index), 2, std::array<Index, 2>{1, 2}.data());
  ASSERT_OK(halocline_sum(MPI_COMM_WORLD, &array, &total));
  EXPECT_EQ(total, -world().size());
}

TEST(C, WhatOneRankGetsWrongIsACodeOnAll) {
  const bool culprit = world().rank() == world().size() - 1;
  const Index cells = 64;
  halocline_grid* grid = nullptr;
  EXPECT_THAT(refusal(halocline_grid_create(MPI_COMM_NULL, 1, &cells, nullptr, &grid)), HasSubstr("MPI_COMM_NULL"));
  EXPECT_THAT(refusal(halocline_grid_create(MPI_COMM_WORLD, culprit ? 4 : 1, &cells, nullptr, &grid)),
              HasSubstr("not 4"));
  if (world().size() > 1) {
    EXPECT_THAT(
        refusal(halocline_grid_create(MPI_COMM_WORLD, 1, std::array{cells + (culprit ? 1 : 0)}.data(), nullptr, &grid)),
        HasSubstr("65 cells"));
  }
  EXPECT_EQ(grid, nullptr);
  ASSERT_OK(halocline_grid_create(MPI_COMM_WORLD, 1, &cells, nullptr, &grid));
  std::vector<double> u(cells + 2);
  halocline_array field = halocline_grid_field(grid, culprit ? nullptr : u.data(), HALOCLINE_DOUBLE, 1);
  halocline_halo* halo = nullptr;
  EXPECT_THAT(refusal(halocline_halo_create(grid, 1, &field, nullptr, &halo)), HasSubstr("not been allocated"));
  EXPECT_THAT(refusal(halocline_exchange(halo, 1, &field)), HasSubstr("'halo' is null"));
  field.data = u.data();
  const halocline_halo_options options{.machine = "absent.json"};
  EXPECT_THAT(refusal(halocline_halo_create(grid, 1, &field, &options, &halo)), HasSubstr("absent.json"));
  EXPECT_THAT(refusal(halocline_read_fields(grid, "absent.npy", 1, nullptr, &field, nullptr)), HasSubstr("absent.npy"));

  ASSERT_OK(halocline_halo_create(grid, 1, &field, nullptr, &halo));
  ASSERT_OK(halocline_exchange(halo, 1, &field));
  EXPECT_THAT(refusal(halocline_finish(halo), HALOCLINE_FAILED), HasSubstr("without a start"));
  EXPECT_THAT(refusal(halocline_accumulate(halo, 3, 1, &field)), HasSubstr("3 is not a reduction"));
  field.type = HALOCLINE_FLOAT;
  EXPECT_THAT(refusal(halocline_exchange(halo, 1, &field)), HasSubstr("was planned for"));
  field.type = HALOCLINE_DOUBLE;
  ASSERT_OK(halocline_start(halo, 1, &field));
  EXPECT_THAT(refusal(halocline_start(halo, 1, &field), HALOCLINE_FAILED), HasSubstr("twice"));
  ASSERT_OK(halocline_finish(halo));
  halocline_halo_free(&halo);
  halocline_grid_free(&grid);
}

}  // namespace
}  // namespace halocline::test
