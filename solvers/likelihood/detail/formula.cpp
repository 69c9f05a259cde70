#include "formula.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halocline/base/text.hpp>

namespace halocline::likelihood {
namespace {

constexpr int max_depth = 100;
constexpr std::size_t max_arguments = 100;
constexpr std::string_view mix_usage = "mix takes a fraction and two shapes, as in mix(0.8, gauss(0, 1), polynomial())";

class Parser {
 public:
  Parser(std::string_view text, const std::vector<std::string>& parameters, Place place)
      : text_(text), parameters_(parameters), place_(std::move(place)) {}

  Density whole() {
    Density result = density(1);
    skip_space();
    if (!text_.empty()) expected("the end of the formula", "add shapes with mix(f, a, b)");
    return result;
  }

 private:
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
    const std::string_view name = word();
    if (name.empty()) expected("a number or a parameter", usage);
    if (text_.starts_with('(')) place_.fail("expected a number or a parameter at '{}('; {}", name, usage);
    if (const auto number = parse_finite(name)) return {.constant = *number};
    return {.parameter = place_.look_up(name, "a number or a parameter", parameters_)};
  }

  std::string_view word() {
    skip_space();
    const std::string_view found = text_.substr(0, text_.find_first_of("(), \t\r\n"));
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
  Place place_;
};

}  // namespace

Density parse_density(std::string_view text, const std::vector<std::string>& parameters, const Place& place) {
  return Parser(text, parameters, place).whole();
}

}  // namespace halocline::likelihood
