#pragma once

// How a table's columns become a network's inputs.

#include <string>
#include <vector>

#include <halocline/base/tables/frame.hpp>

#include "workloads/context.hpp"

namespace halocline::drivers::rlnc {

/// Numbers become (value - mean) / spread. Text becomes an input for each category, 1 for its own and 0 for the others.
struct Feature {
  std::string name;
  double mean = 0;
  double spread = 1;
  std::vector<std::string> categories{};  ///< None for numbers.

  [[nodiscard]] int inputs() const { return std::max(static_cast<int>(categories.size()), 1); }
};

struct Encoding {
  std::vector<Feature> features;
  Feature target;

  [[nodiscard]] int inputs() const;
};

/// Encoded rows.
struct Examples {
  std::vector<double> inputs;  ///< Row after row.
  std::vector<double> targets;
};

/// From the training rows, whose last column is the target. Constant columns are left out. `path` begins messages.
Encoding fit_encoding(const Context& context, const Frame& frame, const std::string& path);

/// The features' columns and then the target's. Unless it is needed, that may be absent or have gaps.
Frame read_features(const Encoding& encoding, const std::string& path, const DecimalMark& mark, bool needs_target);

/// `frame` has a column named as each feature, and maybe the target's. It warns of unknown categories.
Examples encode(const Context& context, const Encoding& encoding, const Frame& frame, const std::string& path);

}  // namespace halocline::drivers::rlnc
