#include <halocline/mpi_models/box.hpp>

namespace halocline {

std::vector<Box> subtract(const Box& outer, const Box& inner) {
  if (outer.empty()) return {};
  const Box hole = intersect(inner, outer);
  if (hole.empty()) return {outer};

  // Peeling the slowest axis first leaves the pieces with the longest rows.
  std::vector<Box> pieces;
  Box rest = outer;
  for (int axis = 0; axis < max_dimensions; ++axis) {
    Box below = rest;
    Box above = rest;
    rest.lo[axis] = below.hi[axis] = hole.lo[axis];
    rest.hi[axis] = above.lo[axis] = hole.hi[axis];
    if (!below.empty()) pieces.push_back(below);
    if (!above.empty()) pieces.push_back(above);
  }
  return pieces;
}

}  // namespace halocline
