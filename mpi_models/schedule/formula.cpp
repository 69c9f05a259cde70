#include <cctype>
#include <charconv>
#include <cmath>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halocline/base/refusal.hpp>
#include <halocline/base/text.hpp>
#include <halocline/mpi_models/formula.hpp>

namespace halocline::app {
namespace {

constexpr std::array<std::string_view, 9> variables{"ranks", "members", "px", "py", "pz", "cells", "nx", "ny", "nz"};
constexpr int first_of_cells = 5;
constexpr std::size_t longest_formula = 1000;

std::array<double, variables.size()> values_in(const Cut& cut) {
  const auto blocks = [&](int axis) { return static_cast<double>(cut.blocks[axis]); };
  const auto cells = [&](int axis) { return static_cast<double>(cut.extents[axis]) / blocks(axis); };
  return {blocks(0) * blocks(1) * blocks(2),
          static_cast<double>(cut.members),
          blocks(0),
          blocks(1),
          blocks(2),
          cells(0) * cells(1) * cells(2),
          cells(0),
          cells(1),
          cells(2)};
}

double apply(char operation, double a, double b) {
  switch (operation) {
    case '+':
      return a + b;
    case '-':
      return a - b;
    case '*':
      return a * b;
    case '/':
      return a / b;
    default:
      return std::pow(a, b);
  }
}

}  // namespace

class Formula::Parser {
 public:
  explicit Parser(std::string_view text) : text_(text), rest_(text) {}

  std::vector<Term> parse() && {
    if (text_.size() > longest_formula) reject("a formula may have at most {} characters", longest_formula);
    sum();
    if (!trim(rest_).empty()) expected("an operator");
    return std::move(terms_);
  }

 private:
  [[noreturn]] void expected(std::string_view what) const {
    reject("'{}' needs {} {}", text_, what, rest_.empty() ? "at its end" : fmt::format("before '{:.20}'", rest_));
  }

  /// The next character if it is one of these, and else 0.
  char take(std::string_view symbols) {
    rest_ = trim(rest_);
    if (rest_.empty() || symbols.find(rest_[0]) == std::string_view::npos) return 0;
    return std::exchange(rest_, rest_.substr(1))[0];
  }

  void sum() {
    product();
    for (char symbol = 0; (symbol = take("+-")) != 0; terms_.push_back({symbol})) product();
  }

  void product() {
    power();
    for (char symbol = 0; (symbol = take("*/")) != 0; terms_.push_back({symbol})) power();
  }

  void power() {
    const bool negated = take("-") != 0;
    negated ? terms_.push_back({'0'}) : operand();
    if (!negated && take("^") == 0) return;
    power();
    terms_.push_back({negated ? '-' : '^'});
  }

  void bracket() {
    if (take("(") == 0) expected("a number, a variable or a bracket");
    sum();
    if (take(")") == 0) expected("')'");
  }

  void operand() {
    if (rest_.empty() || (std::isalnum(static_cast<unsigned char>(rest_[0])) == 0 && rest_[0] != '.')) return bracket();
    if (std::isalpha(static_cast<unsigned char>(rest_[0])) == 0) {
      Term& term = terms_.emplace_back(Term{'0'});
      const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), term.number);
      if (error != std::errc()) expected("a number");
      return rest_.remove_prefix(end - rest_.data());
    }
    const std::string_view name = rest_.substr(0, rest_.find_first_of(" \t+-*/^()"));
    rest_.remove_prefix(name.size());
    if (name == "log2") {
      bracket();
      return terms_.push_back({'l'});
    }
    const auto* const found = std::ranges::find(variables, name);
    if (found == variables.end())
      reject("'{:.40}' is not a variable; they are {}, and the only function is log2", name,
             fmt::join(variables, ", "));
    terms_.push_back({'v', static_cast<double>(found - variables.begin())});
  }

  std::string_view text_;
  std::string_view rest_;
  std::vector<Term> terms_;
};

Formula::Formula(double number) : text_(fmt::format("{}", number)), terms_{{'0', number}} {}

Formula::Formula(std::string_view text) : text_(text), terms_(Parser(text).parse()) {}

double Formula::operator()(const Cut& cut) const {
  const auto values = values_in(cut);
  std::vector<double> stack;
  for (const auto& [symbol, number] : terms_) {
    if (symbol == '0' || symbol == 'v') {
      stack.push_back(symbol == '0' ? number : values[static_cast<std::size_t>(number)]);
    } else if (symbol == 'l') {
      stack.back() = std::log2(stack.back());
    } else {
      const double right = stack.back();
      stack.pop_back();
      stack.back() = apply(symbol, stack.back(), right);
    }
  }
  if (!(stack[0] >= 0 && stack[0] <= 1e18))
    reject("{}: '{}' comes to {:.3g} on {} rank(s), and must be from 0 to 1e18", place, text_, stack[0], values[0]);
  return stack[0];
}

bool Formula::is_number() const { return terms_.size() == 1 && terms_[0].symbol == '0'; }

bool Formula::counts_cells() const {
  return std::ranges::any_of(terms_,
                             [](const Term& term) { return term.symbol == 'v' && term.number >= first_of_cells; });
}

}  // namespace halocline::app
