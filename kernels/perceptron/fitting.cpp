#include <algorithm>
#include <cmath>
#include <numeric>

#include <halocline/kernels/perceptron/fitting.hpp>
#include <halocline/kernels/spaces.hpp>

namespace halocline::perceptron {

namespace {

using Space = LightestSpace;
using Vector = std::vector<double>;
using Symmetric = std::vector<Vector>;

double dot(const Vector& a, const Vector& b) { return std::inner_product(a.begin(), a.end(), b.begin(), 0.0); }

Vector times(const std::vector<Vector>& rows, const Vector& vector) {
  Vector product;
  for (const Vector& row : rows) product.push_back(dot(row, vector));
  return product;
}

/// Each row with each; for a symmetric matrix, its square.
Symmetric gram(const std::vector<Vector>& rows) {
  Symmetric product;
  for (const Vector& row : rows) product.push_back(times(rows, row));
  return product;
}

}  // namespace

Fitting::Fitting(Shape shape, std::span<const double> table, std::span<const double> targets,
                 std::span<const double> weights)
    : shape_(shape),
      inputs_(Space(), table, shape.inputs, true),
      targets_(targets.begin(), targets.end()),
      order_(targets.size()),
      storage_(allocate<double>("weights", 2, Perceptron<double>::storage_size(shape))),
      scratch_(allocate<double>("scratch", 1, Perceptron<double>::scratch_size(shape, inputs_.rows))),
      outputs_(allocate<double>("outputs", 1, inputs_.padded_rows())) {
  std::iota(order_.begin(), order_.end(), 0);
  std::fill_n(storage_.data(), storage_.size(), 0.0);
  std::fill_n(scratch_.data(), scratch_.size(), 0.0);
  network().assign(weights);
}

double Fitting::squared_error() const {
  network().predict(inputs_, 0, inputs_.tiles(), outputs_.data(), scratch_.data());
  double sum = 0;
  for (Index row = 0; row < inputs_.rows; ++row) {
    const double error = outputs_(0, row) - targets_[row];
    sum += error * error;
  }
  return sum;
}

void Fitting::try_epochs(Index count, Progress& progress) const {
  std::copy_n(&storage_(0, 0), storage_.extent(1), &storage_(1, 0));
  for (Index epoch = 0; epoch < count; ++epoch)
    network().descend(inputs_, targets_.data(), order_, inputs_.rows, {progress.rate, progress.rate}, scratch_.data());
  progress.epochs += count;
  if (const double sse = squared_error(); sse <= progress.sse) {
    progress.sse = sse;
  } else {
    std::copy_n(&storage_(1, 0), storage_.extent(1), &storage_(0, 0));
    progress.rate /= 2;
  }
}

void Fitting::train(double sse, Index epochs, Progress& progress, const std::function<void()>& pause) {
  constexpr Index work_between_pauses = 1 << 18;  // weights times rows
  const Index checks = divide_up(work_between_pauses, epochs_between_checks * shape_.weight_count() * inputs_.rows);
  progress.sse = squared_error();
  const auto goes_on = [&] { return progress.sse > sse && progress.epochs < epochs; };
  while (goes_on()) {
    Kokkos::parallel_for("halocline::perceptron::fit", Kokkos::RangePolicy<Space>(0, 1), [&](int) {
      for (Index check = 0; check < checks && goes_on(); ++check)
        try_epochs(std::min(epochs_between_checks, epochs - progress.epochs), progress);
    });
    pause();
  }
}

/// Of the row's output, by weight.
std::vector<double> Fitting::gradient(Index row) const {
  const Weights all = weights();
  const Index length = shape_.inputs + 1;
  const double* const values = &inputs_.by_row(row, 0);
  Vector gradient(all.size(), 1.0);
  for (Index unit = 0; unit < shape_.hidden; ++unit) {
    const Index output = shape_.hidden * length + unit;
    const double activation = std::tanh(std::inner_product(values, values + length, &all[unit * length], 0.0));
    gradient[output] = activation;
    for (Index i = 0; i < length; ++i)
      gradient[unit * length + i] = all[output] * (1 - activation * activation) * values[i];
  }
  return gradient;
}

/// An epoch then multiplies the errors by a matrix, whose powers come from squaring it.
double Fitting::epochs_to(double sse, double rate, double limit) const {
  if (squared_error() <= sse) return 0;
  std::vector<Vector> gradients;
  Vector errors;
  for (Index row = 0; row < inputs_.rows; ++row) {
    gradients.push_back(gradient(row));
    errors.push_back(outputs_(0, row) - targets_[row]);
  }
  Symmetric power = gram(gradients);
  for (Index row = 0; row < inputs_.rows; ++row) {
    for (double& entry : power[row]) entry *= -2 * rate / static_cast<double>(inputs_.rows);
    power[row][row] += 1;
  }
  double epochs = 0;
  for (double stride = 1; epochs < limit; epochs += stride, stride *= 2, power = gram(power)) {
    const double before = dot(errors, errors);
    errors = times(power, errors);
    const double after = dot(errors, errors);
    if (after > before * (1 + 1e-6) && rate > 1e-9) return epochs_to(sse, rate / 2, limit);
    if (after <= sse) return std::min(epochs + stride * std::log(before / sse) / std::log(before / after), limit);
  }
  return limit;
}

double Fitting::predict(std::span<const double> row) const {
  network().predict(Inputs<double>(Space(), row, shape_.inputs, false), 0, 1, outputs_.data(), scratch_.data());
  return outputs_(0, 0);
}

}  // namespace halocline::perceptron
