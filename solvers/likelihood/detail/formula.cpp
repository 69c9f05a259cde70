#include "formula.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halocline/base/text.hpp>

namespace halocline::likelihood {
namespace {

constexpr int max_depth = 100;
constexpr std::size_t max_arguments = 100;
constexpr int max_operations = 200;
constexpr std::string_view word_ends = "(), \t\r\n";
constexpr std::string_view name_ends = "(), \t\r\n+-*/^";
constexpr std::string_view mix_usage = "mix takes a fraction and two shapes, as in mix(0.8, gauss(0, 1), polynomial())";

class Parser {
 public:
  Parser(std::string_view text, const FormulaReader& reader, Place place)
      : text_(text), parameters_(reader.parameters), quantities_(reader.quantities), place_(std::move(place)) {}

  Density whole_density() {
    Density result = density(1);
    end("add shapes with mix(f, a, b)");
    return result;
  }

  Operand whole_number() {
    const Operand result = operand("");
    end("");
    return result;
  }

 private:
  using Kind = Expression::Kind;

  void end(std::string_view hint) {
    skip_space();
    if (!text_.empty()) expected("the end of the formula", hint);
  }

  Density density(int depth) {
    if (depth > max_depth) place_.fail("mixtures are nested more than {} deep", max_depth);
    std::vector<std::string> names;
    for (const Shape* shape : all_shapes()) names.emplace_back(shape->name);
    names.emplace_back("mix");
    const std::string_view name = word();
    if (name.empty() || parse_finite(name) || std::ranges::count(parameters_, name) > 0)
      if (!text_.starts_with('(')) place_.fail("expected a shape, one of {}", fmt::join(names, ", "));
    const std::size_t index = place_.look_up(name, "a shape", names);
    if (!take('(')) expected(fmt::format("'(' after {}", name));
    return index < all_shapes().size() ? Density{shape(*all_shapes()[index])} : mixture(depth);
  }

  Density mixture(int depth) {
    const Operand fraction = operand(mix_usage);
    if (!fraction.varies() && (fraction.constant < 0 || fraction.constant > 1))
      place_.fail("the fraction of a mix must be from 0 to 1, not {}", fraction.constant);
    Density terms;
    for (const bool second : {false, true}) {
      if (!take(',')) expected("','", mix_usage);
      for (Term& term : density(depth + 1)) {
        term.shares.push_back({fraction, second});
        terms.push_back(std::move(term));
      }
    }
    if (!take(')')) expected("')'", mix_usage);
    return terms;
  }

  Term shape(const Shape& shape) {
    std::vector<std::string_view> names;
    for (const Argument& argument : shape.arguments) names.push_back(argument.name);
    if (shape.series) names = {"c1", "c2", "..."};
    const std::string usage = fmt::format("write {}({})", shape.name, fmt::join(names, ", "));

    Term term{.shape = &shape};
    while (!take(')')) {
      if (!term.arguments.empty() && !take(',')) expected("',' or ')'", usage);
      term.arguments.push_back(operand(usage));
    }
    const std::size_t count = term.arguments.size();
    if (shape.series && count > max_arguments)
      place_.fail("{} takes at most {} coefficients", shape.name, max_arguments);
    if (!shape.series && count != names.size())
      place_.fail("{} takes {} argument(s), not {}; {}", shape.name, names.size(), count, usage);
    return term;
  }

  Operand operand(std::string_view usage) {
    usage_ = usage;
    operations_ = 0;
    const Expression found = sum();
    if (!found.varies() && !std::isfinite(found.leaf.constant))
      place_.fail("the arithmetic gives {}, not a finite number", found.leaf.constant);
    if (!found.varies()) return found.leaf;
    const auto index = std::ranges::find(quantities_, found) - quantities_.begin();
    if (index == std::ssize(quantities_)) quantities_.push_back(found);
    return {.parameter = static_cast<int>(index)};
  }

  Expression sum() {
    Expression left = product();
    for (bool plus = false; (plus = take('+')) || take('-');)
      left = Expression::of(plus ? Kind::sum : Kind::difference, {std::move(left), product()});
    return left;
  }

  Expression product() {
    Expression left = factor();
    for (bool times = false; (times = take('*')) || take('/');)
      left = Expression::of(times ? Kind::product : Kind::quotient, {std::move(left), factor()});
    return left;
  }

  Expression factor() {
    if (++operations_ > max_operations) place_.fail("an argument or a yield has more than {} terms", max_operations);
    skip_space();
    if (parameter_ahead() < 0) {
      if (take('+')) return factor();
      if (take('-')) return Expression::of(Kind::product, {{.leaf = {.constant = -1}}, factor()});
    }
    Expression base = primary();
    skip_space();
    if (!text_.starts_with('^') && !text_.starts_with("**")) return base;
    text_.remove_prefix(text_[0] == '^' ? 1 : 2);
    return Expression::of(Kind::power, {std::move(base), factor()});
  }

  Expression primary() {
    if (take('(')) return bracketed();
    double number = 0;
    const std::size_t digits = std::from_chars(text_.data(), text_.data() + text_.size(), number).ptr - text_.data();
    if (const int parameter = parameter_ahead(); parameter >= 0 && parameters_[parameter].size() >= digits) {
      text_.remove_prefix(parameters_[parameter].size());
      return {.leaf = {.parameter = parameter}};
    }
    const std::string_view name = text_.substr(0, text_.find_first_of(name_ends, digits));
    if (name.empty()) expected("a number or a parameter", usage_);
    text_.remove_prefix(name.size());
    if (const auto finite = parse_finite(name)) return {.leaf = {.constant = *finite}};
    if (!take('(')) return {.leaf = {.parameter = place_.look_up(name, "a number or a parameter", parameters_)}};
    for (const auto& [known, kind] : {std::pair("sqrt", Kind::sqrt), {"exp", Kind::exp}, {"log", Kind::log}}) {
      if (name == known) return Expression::of(kind, {bracketed()});
    }
    place_.fail("expected a number, a parameter, sqrt, exp or log at '{}('{}{}", name, usage_.empty() ? "" : "; ",
                usage_);
  }

  Expression bracketed() {
    Expression inside = sum();
    if (!take(')')) expected("')'", usage_);
    return inside;
  }

  /// The longest whose name the text begins with, or -1. A name may have operators in it, as n-sig has.
  [[nodiscard]] int parameter_ahead() const {
    int longest = -1;
    for (int i = 0; i < std::ssize(parameters_); ++i) {
      const std::string& name = parameters_[i];
      if (!text_.starts_with(name) || (longest >= 0 && parameters_[longest].size() > name.size())) continue;
      const std::string_view next = text_.substr(name.size(), 1);
      if (next != "(" && name_ends.find(next) != std::string_view::npos) longest = i;
    }
    return longest;
  }

  std::string_view word() {
    skip_space();
    const std::string_view found = text_.substr(0, text_.find_first_of(word_ends));
    text_.remove_prefix(found.size());
    return found;
  }

  bool take(char mark) {
    skip_space();
    const bool found = text_.starts_with(mark);
    if (found) text_.remove_prefix(1);
    return found;
  }

  void skip_space() {
    const std::string_view space = text_.substr(0, text_.find_first_not_of(" \t\r\n"));
    if (space.size() < text_.size() && place_.line > 0) place_.line += std::ranges::count(space, '\n');
    text_.remove_prefix(space.size());
  }

  [[noreturn]] void expected(std::string_view what, std::string_view hint = "") const {
    const std::string where =
        text_.empty() ? "the formula's end" : fmt::format("'{:.20}'", text_.substr(0, text_.find('\n')));
    place_.fail("expected {} at {}{}{}", what, where, hint.empty() ? "" : "; ", hint);
  }

  std::string_view text_;  // what is left
  const std::vector<std::string>& parameters_;
  std::vector<Expression>& quantities_;
  Place place_;
  // Of the present argument:
  std::string_view usage_;
  int operations_ = 0;
};

}  // namespace

Density FormulaReader::density(std::string_view text, const Place& place) const {
  return Parser(text, *this, place).whole_density();
}

Operand FormulaReader::number(std::string_view text, const Place& place) const {
  return Parser(text, *this, place).whole_number();
}

}  // namespace halocline::likelihood
