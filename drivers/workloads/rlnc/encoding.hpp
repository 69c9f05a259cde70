#pragma once

// How a table's columns become a network's inputs.

#include <string>
#include <vector>

#include <halocline/base/tables/frame.hpp>
#include <halocline/solvers/ensemble/ensemble.hpp>

#include "workloads/context.hpp"

namespace halocline::drivers::rlnc {

using ensemble::Encoding;
using ensemble::Ensemble;
using ensemble::Examples;
using ensemble::Feature;

/// From the training rows, whose last column is the target. Constant columns are left out. `path` begins messages.
Encoding fit_encoding(const Context& context, const Frame& frame, const std::string& path);

/// The features' columns and then the target's. Unless it is needed, that may be absent or have gaps.
Frame read_features(const Encoding& encoding, const std::string& path, const DecimalMark& mark, bool needs_target);

/// `frame` has a column named as each feature, and maybe the target's. It warns of unknown categories.
Examples encode(const Context& context, const Encoding& encoding, const Frame& frame, const std::string& path);

}  // namespace halocline::drivers::rlnc
