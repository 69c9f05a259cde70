#pragma once

#include <optional>
#include <string>
#include <vector>

#include <halocline/mpi_models/box.hpp>

#include "encoding.hpp"

namespace halocline::drivers::rlnc {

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
};

/// By this process alone. Throws InputError.
Dataset read_dataset(const Context& context, const Source& source);

/// The test rows follow the training rows in one sequence.
Dataset make_friedman(Index train_rows, Index test_rows, Index seed);

}  // namespace halocline::drivers::rlnc
