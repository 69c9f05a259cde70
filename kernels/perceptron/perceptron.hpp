#pragma once

// One network with a layer of tanh units and a linear output, on the calling thread.

#include <cstdint>
#include <span>
#include <vector>

#include <halocline/kernels/perceptron/inputs.hpp>

namespace halocline::perceptron {

struct Shape {
  int inputs = 1;
  int hidden = 1;

  [[nodiscard]] constexpr Index weight_count() const { return Index{hidden} * (inputs + 1) + hidden + 1; }
};

/// For each hidden unit its inputs' weights and its bias; then the output's, in the same way.
using Weights = std::vector<double>;

/// Learning rates, for each layer's weights.
struct Rates {
  double hidden = 0;
  double output = 0;
};

/// Refers to weights that lie as the kernels want them: each unit's are padded to whole vectors.
template <class Real>
class Perceptron {
 public:
  /// `storage` has `storage_size` values, and is aligned for vectors.
  Perceptron(Shape shape, Real* storage) : shape_(shape), storage_(storage) {}

  static Index storage_size(Shape shape);
  /// How many values `descend` needs as scratch.
  static Index scratch_size(Shape shape, Index batch);

  [[nodiscard]] Weights weights() const;
  void assign(std::span<const double> weights) const;

  /// Multiplies the weights of the inputs, which draws the network towards a linear function of them.
  void shrink(double factor) const;

  /// Writes a value to `outputs` for each row of the tiles from `first` up to `end`. `outputs` is aligned.
  void predict(const Inputs<Real>& inputs, Index first, Index end, Real* outputs, Real* scratch) const;

  /// One pass of gradient descent on the squared error. For each `batch` of the rows in `order`, it subtracts
  /// rate / batch times the sum of their gradients, also if the last batch is short. `targets` are by row.
  void descend(const Inputs<Real>& inputs, const Real* targets, std::span<const std::uint32_t> order, Index batch,
               Rates rates, Real* scratch) const;

 private:
  Shape shape_;
  Real* storage_;
};

}  // namespace halocline::perceptron
