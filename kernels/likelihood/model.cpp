#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/format.h>

#include <halocline/kernels/likelihood/model.hpp>

namespace halocline::likelihood {
namespace {

std::vector<double> integrate(const Shape& shape, const Values& arguments, Range range, Range part) {
  std::vector<double> outputs(shape.outputs(static_cast<int>(arguments.size()), 2));
  shape.integrate(arguments, range, part, outputs.data());
  return outputs;
}

template <class AnyDensity, class Visit>
void for_each_operand(AnyDensity& density, Visit visit) {
  for (auto& term : density) {
    for (auto& argument : term.arguments) visit(argument);
    for (auto& share : term.shares) visit(share.f);
  }
}

/// Calls find(density, range), which gives a cause or nothing, for each density.
template <class Find>
std::vector<Flaw> find_flaws(const Model& model, Find find) {
  std::vector<Flaw> flaws;
  for (int species = 0; species < std::ssize(model.species); ++species) {
    for (int observable = 0; observable < std::ssize(model.ranges); ++observable) {
      std::string cause = find(model.species[species].densities[observable], model.ranges[observable]);
      if (!cause.empty()) flaws.push_back({species, observable, std::move(cause)});
    }
  }
  return flaws;
}

std::string why_undefined(const Term& term, Range range, const Values& values) {
  const Shape& shape = *term.shape;
  const Values arguments = term.arguments_at(values);
  for (std::size_t i = 0; i < shape.arguments.size(); ++i) {
    if (shape.arguments[i].positive && !(arguments[i] > 0))
      return fmt::format("has {} = {} in {}, which must be above 0", shape.arguments[i].name, arguments[i], shape.name);
  }
  const double integral = integrate(shape, arguments, range, range)[0];
  // A shape that is negative from end to end is a good density once normalised.
  const auto negative_at = [&](double from, double to) {
    const Range end{std::lerp(range.low, range.high, from), std::lerp(range.low, range.high, to)};
    return integrate(shape, arguments, range, end)[0] < 0;
  };
  if (std::isnormal(integral) && (integral > 0 || (negative_at(0, 0.001) && negative_at(0.999, 1)))) return "";
  return fmt::format("cannot be normalised: the integral of {} over the range is {}", shape.name, integral);
}

}  // namespace

Taylor Operand::at(const Values& values, int order) const {
  Taylor taylor(at(values), static_cast<int>(values.size()), order);
  if (order > 0 && varies()) taylor.gradient[parameter] = 1;
  return taylor;
}

Values Term::arguments_at(const Values& values) const {
  Values numbers;
  for (const Operand& argument : arguments) numbers.push_back(argument.at(values));
  return numbers;
}

Taylor Term::lift(std::span<const double> outputs, int parameters, int order) const {
  Taylor lifted(outputs[0], parameters, order);
  const auto count = static_cast<int>(arguments.size());
  for (int i = 0; i < count && order > 0; ++i) {
    if (!arguments[i].varies()) continue;
    const int p = arguments[i].parameter;
    lifted.gradient[p] += outputs[1 + i];
    if (order < 2 || shape->series) continue;
    const auto second = outputs.subspan(1 + count + pair_index(i, 0));
    lifted.hessian[pair_index(p, p)] += second[i];
    for (int j = 0; j < i; ++j) {
      if (arguments[j].varies()) lifted.add_mixed(p, arguments[j].parameter, second[j]);
    }
  }
  return lifted;
}

Taylor Term::integral(Range range, Range part, const Values& values, int order) const {
  return lift(integrate(*shape, arguments_at(values), range, part), static_cast<int>(values.size()), order);
}

Taylor Term::coefficient(Range range, const Values& values, int order) const {
  Taylor product =
      shape == nullptr ? Operand{.constant = 1}.at(values, order) : reciprocal(integral(range, range, values, order));
  for (const auto& [f, complement] : shares) {
    Taylor share = (complement ? -1 : 1) * f.at(values, order);
    if (complement) share.value += 1;
    product = product * share;
  }
  return product;
}

Model Model::substituted(const std::vector<Operand>& operands) const {
  Model model = *this;
  model.parameters = 0;
  for (const Operand& operand : operands) model.parameters = std::max(model.parameters, operand.parameter + 1);
  const auto replace = [&](Operand& operand) {
    if (operand.varies()) operand = operands[operand.parameter];
  };
  for (Species& one : model.species) {
    replace(one.yield);
    for (Density& density : one.densities) for_each_operand(density, replace);
  }
  return model;
}

std::vector<int> parameters_of(const Density& density) {
  std::set<int> parameters;
  for_each_operand(density, [&](const Operand& operand) {
    if (operand.varies()) parameters.insert(operand.parameter);
  });
  return {parameters.begin(), parameters.end()};
}

Curve::Curve(const Density& density, Range range, const Values& values) : range_(range) {
  for (const Term& term : density)
    parts_.push_back({term.shape, term.arguments_at(values), term.coefficient(range, values, 0).value});
}

void Curve::evaluate(const Row& x, Row& out) const {
  out.fill(0);
  for (const auto& [shape, arguments, coefficient] : parts_) {
    Row bare;
    shape->evaluate[0](arguments, range_, x, &bare);
    for (int i = 0; i < tile_events; ++i) out[i] += coefficient * bare[i];
  }
}

double Curve::at(double x) const {
  Row in;
  Row out;
  in.fill(x);
  evaluate(in, out);
  return out[0];
}

double Curve::integral(Range part) const {
  double sum = 0;
  for (const auto& [shape, arguments, coefficient] : parts_)
    sum += coefficient * integrate(*shape, arguments, range_, part)[0];
  return sum;
}

std::optional<Flaw> find_undefined(const Model& model, const Values& values) {
  const auto flaws = find_flaws(model, [&](const Density& density, Range range) {
    std::string cause;
    for (std::size_t i = 0; i < density.size() && cause.empty(); ++i) cause = why_undefined(density[i], range, values);
    return cause;
  });
  return flaws.empty() ? std::nullopt : std::optional(flaws.front());
}

std::vector<bool> integral_signs(const Model& model, const Values& values) {
  std::vector<bool> signs;
  for (const Species& species : model.species) {
    for (auto range = model.ranges.begin(); const Density& density : species.densities) {
      for (const Term& term : density)
        signs.push_back(integrate(*term.shape, term.arguments_at(values), *range, *range)[0] < 0);
      ++range;
    }
  }
  return signs;
}

std::vector<Flaw> find_negative(const Model& model, const Values& values) {
  return find_flaws(model, [&](const Density& density, Range range) {
    constexpr int points = 8 * tile_events;
    const auto may_be_negative = [&](const Term& term) {
      return term.shape->series || term.coefficient(range, values, 0).value < 0;
    };
    if (std::ranges::none_of(density, may_be_negative)) return std::string();
    const Curve curve(density, range, values);
    for (int first = 0; first < points; first += tile_events) {
      Row x;
      Row y;
      for (int i = 0; i < tile_events; ++i) x[i] = std::lerp(range.low, range.high, (first + i) / (points - 1.0));
      curve.evaluate(x, y);
      const auto lowest = std::ranges::min_element(y) - y.begin();
      if (y[lowest] * (range.high - range.low) < -1e-12) return fmt::format("is negative at {:.6g}", x[lowest]);
    }
    return std::string();
  });
}

}  // namespace halocline::likelihood
