#include <halocline/mpi_models/box.hpp>

namespace halocline {

std::vector<Box> subtract(const Box& outer, const Box& inner) {
  std::vector<Box> pieces;
  for_each_outside(outer, inner, [&](const Box& piece) { pieces.push_back(piece); });
  return pieces;
}

}  // namespace halocline
