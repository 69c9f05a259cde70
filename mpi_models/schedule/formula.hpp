#pragma once

// An amount that depends on how a job is cut up, such as "4e6 / (py * pz)". docs/app.md lists the variables.

#include <string>
#include <string_view>
#include <vector>

#include <halocline/mpi_models/box.hpp>

namespace halocline::app {

/// What a formula's variables stand for.
struct Cut {
  Point blocks{1, 1, 1};
  Point extents{1, 1, 1};  ///< Of the whole grid.
  Index members = 1;       ///< Of the group that takes part.
};

class Formula {
 public:
  Formula(double number = 0);  // NOLINT(google-explicit-constructor)
  /// Numbers, variables, + - * / ^, brackets and log2(). Throws InputError.
  explicit Formula(std::string_view text);

  /// Throws InputError unless it comes to a number from 0 to 10^18.
  [[nodiscard]] double operator()(const Cut& cut) const;
  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] bool is_number() const;
  [[nodiscard]] bool is_zero() const { return is_number() && terms_[0].number == 0; }
  [[nodiscard]] bool counts_cells() const;

  std::string origin;               ///< For a reader of the file.
  std::string place = "a formula";  ///< Its file and line, for a message.

 private:
  class Parser;
  /// A number, a variable by its place in the list, or an operation on the terms before it.
  struct Term {
    char symbol = 0;
    double number = 0;
  };

  std::string text_;
  std::vector<Term> terms_;
};

}  // namespace halocline::app
