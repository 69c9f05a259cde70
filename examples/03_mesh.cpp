// Assembly on a mesh of triangles. Each rank has some triangles and owns some vertices; no rank knows who owns the
// others. The halo brings the ghost vertices' positions, and its reverse adds the triangles' areas up at the owners.

#include <array>
#include <cmath>
#include <cstdio>
#include <set>
#include <vector>

#include <halocline/comm/halo.hpp>
#include <halocline/comm/reproducible_sum.hpp>
#include <halocline/comm/runtime.hpp>

using halocline::Index;

// In place of a mesh file: a disc of rings round a centre, which is vertex 0.
constexpr Index rings = 20;
constexpr Index spokes = 48;
const double sector = 2 * std::acos(-1.0) / spokes;

Index vertex(Index ring, Index spoke) { return ring == 0 ? 0 : 1 + (ring - 1) * spokes + spoke % spokes; }

struct Part {
  std::vector<std::array<Index, 3>> triangles;  // by their vertices' global ids
  std::vector<Index> owned;
};

/// A slice of the disc.
Part read_part(int rank, int ranks) {
  Part part{};
  if (rank == 0) part.owned.push_back(0);
  for (Index spoke = spokes * rank / ranks; spoke < spokes * (rank + 1) / ranks; ++spoke) {
    for (Index ring = 1; ring <= rings; ++ring) {
      part.owned.push_back(vertex(ring, spoke));
      part.triangles.push_back({vertex(ring - 1, spoke), vertex(ring, spoke), vertex(ring, spoke + 1)});
      if (ring > 1)
        part.triangles.push_back({vertex(ring - 1, spoke), vertex(ring, spoke + 1), vertex(ring - 1, spoke + 1)});
    }
  }
  return part;
}

int main(int argc, char** argv) {
  const halocline::Runtime runtime(argc, argv);
  const halocline::Communicator& world = runtime.world();
  const Part part = read_part(world.rank(), world.size());

  std::set<Index> foreign;
  for (const auto& triangle : part.triangles) foreign.insert(triangle.begin(), triangle.end());
  for (const Index id : part.owned) foreign.erase(id);
  const halocline::IndexMap vertices(world, part.owned, std::vector(foreign.begin(), foreign.end()));

  const auto position = vertices.make_field<double>("position", 2);
  Kokkos::parallel_for("place", vertices.owned(), [=, ids = vertices.ids()](Index v) {
    const Index ring = (ids[v] + spokes - 1) / spokes;
    const double angle = sector * static_cast<double>((ids[v] - 1) % spokes);
    position(v, 0) = static_cast<double>(ring) / rings * std::cos(angle);
    position(v, 1) = static_cast<double>(ring) / rings * std::sin(angle);
  });
  halocline::Halo(vertices, position).exchange(position);

  // Each triangle gives a third of its area to each corner, owned or not.
  const auto area = vertices.make_field<double>("area");
  for (const auto& triangle : part.triangles) {
    const Index a = *vertices.find(triangle[0]);
    const Index b = *vertices.find(triangle[1]);
    const Index c = *vertices.find(triangle[2]);
    const double twice = (position(b, 0) - position(a, 0)) * (position(c, 1) - position(a, 1)) -
                         (position(b, 1) - position(a, 1)) * (position(c, 0) - position(a, 0));
    for (const Index corner : {a, b, c}) area(corner) += twice / 6;
  }
  halocline::Halo halo(vertices, area);
  halo.accumulate(halocline::Reduction::sum, area);

  const double total = reproducible_sum(world, "total", vertices.owned(), [=](Index v) { return area(v); });
  const double exact = spokes * std::sin(sector) / 2;
  if (world.rank() == 0) std::printf("the owned vertices hold an area of %.12f; the polygon has %.12f\n", total, exact);
  return std::abs(total - exact) < 1e-12 ? 0 : 1;
}
