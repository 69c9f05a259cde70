#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include <halocline/base/tables/frame.hpp>
#include <halocline/mpi_models/box.hpp>
#include <halocline/solvers/ensemble/ensemble.hpp>
#include <halocline/solvers/ensemble/problem.hpp>

#include "report/text.hpp"
#include "workloads/context.hpp"

// The user's tables, how their columns become a network's inputs, and stored ensembles.

namespace halocline::drivers::rlnc {

using ensemble::Encoding;
using ensemble::Ensemble;
using ensemble::Examples;
using ensemble::Feature;

/// Turns the frame's dates into days. Where a column's own do not show whether the day or the month is first, those of
/// its `known` feature do. Gives each column's order by its name. `path` begins messages.
using DateOrders = std::map<std::string, std::string>;
DateOrders count_days(Frame& frame, const Encoding& known, const std::string& path);

/// From the training rows, whose last column is the target. Columns that cannot help are left out.
Encoding fit_encoding(const Context& context, const Frame& frame, const DateOrders& dates, const std::string& path);

/// The features' columns and then the target's. Unless it is needed, that may be absent or have any text.
Frame read_features(const Encoding& encoding, const std::string& path, const DecimalMark& mark, bool needs_target);

/// `frame` has a column named as each feature, and maybe the target's. It warns of unknown categories, and of gaps
/// where the training rows had none.
Examples encode(const Context& context, const Encoding& encoding, const Frame& frame, const std::string& path);

/// The user's tables.
struct Source {
  std::string path;
  std::string target;
  std::string test_path;
  double holdout = 0.2;  ///< Without a test file.
  // Each is a column's name, or several with commas between:
  std::vector<std::string> ignored;
  std::vector<std::string> text;  ///< To take as categories, whatever they hold.
  std::optional<char> decimal_mark;
};

struct Dataset {
  Encoding encoding;
  Examples train;
  Examples test;
  Json gaps = {{"rows_without_target", 0},
               {"filled", Json::object()}};  ///< In the training and the test rows together.
};

/// By this process alone. Throws InputError.
Dataset read_dataset(const Context& context, const Source& source);

/// The test rows follow the training rows in one sequence.
Dataset make_friedman(Index train_rows, Index test_rows, Index seed);

/// Throws InputError if a name or a category of the table at `path` could not be stored as it is.
void check_storable(const Encoding& encoding, const std::string& path);

/// `training` is kept for the reader's information.
void write_ensemble(const std::string& path, const Ensemble& ensemble, const Json& training);

/// Throws InputError.
Ensemble read_ensemble(const std::string& path);

}  // namespace halocline::drivers::rlnc
