#pragma once

#include <string>
#include <vector>

#include <halocline/mpi_models/box.hpp>

#include "workloads/options.hpp"

namespace halocline::drivers {

/// A job of another size.
struct Growth {
  Given options{};  ///< In place of the same ones as given.
  std::vector<Index> size{};
  double work = 1;    ///< Against the job as given; whole numbers may keep it from what was asked for.
  std::string how{};  ///< As in "the events grow in proportion to the cores".
};

/// For work that goes as the product of the extents. A whole `factor` is dealt to the axes in whole factors, so that
/// each core can keep its block.
Growth grow_extents(const std::string& option, const std::vector<Index>& extents, double factor, std::string how);

/// For work that goes as the first extent, and would be of another kind if the others grew.
Growth grow_first(const std::string& option, const std::vector<Index>& extents, double factor, std::string how);

}  // namespace halocline::drivers
