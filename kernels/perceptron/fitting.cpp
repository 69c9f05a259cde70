#include "perceptron/fitting.hpp"

#include <algorithm>
#include <numeric>

#include <halocline/kernels/detail/spaces.hpp>

namespace halocline::perceptron {

using Space = detail::LightestSpace;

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
  constexpr Index work_between_pauses = 1 << 19;  // weights times rows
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

double Fitting::predict(std::span<const double> row) const {
  network().predict(Inputs<double>(Space(), row, shape_.inputs, false), 0, 1, outputs_.data(), scratch_.data());
  return outputs_(0, 0);
}

}  // namespace halocline::perceptron
