#pragma once

// A perceptron as a textbook has it.

#include <cmath>
#include <span>
#include <vector>

#include <halocline/kernels/perceptron/perceptron.hpp>

namespace halocline::test {

/// The output. If `gradient` is given, the output's derivative by each weight is put there.
inline double plain_output(perceptron::Shape shape, const perceptron::Weights& weights, const double* x,
                           perceptron::Weights* gradient = nullptr) {
  const int first_output = shape.hidden * (shape.inputs + 1);
  double output = weights.back();
  if (gradient != nullptr) gradient->assign(weights.size(), 1);
  for (int unit = 0; unit < shape.hidden; ++unit) {
    const int first = unit * (shape.inputs + 1);
    double sum = weights[first + shape.inputs];
    for (int i = 0; i < shape.inputs; ++i) sum += weights[first + i] * x[i];
    const double activation = std::tanh(sum);
    output += weights[first_output + unit] * activation;
    if (gradient == nullptr) continue;
    (*gradient)[first_output + unit] = activation;
    for (int i = 0; i <= shape.inputs; ++i)
      (*gradient)[first + i] =
          weights[first_output + unit] * (1 - activation * activation) * (i < shape.inputs ? x[i] : 1);
  }
  return output;
}

}  // namespace halocline::test
