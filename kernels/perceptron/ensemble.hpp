#pragma once

// Some consecutive learners of a ring of perceptrons. Each is the work of one thread, so no split can change a bit.

#include <cstdint>
#include <span>
#include <vector>

#include <halocline/kernels/perceptron/perceptron.hpp>

namespace halocline::perceptron {

/// The learners' outputs on some rows, as integers that add up to the same however the learners are split.
class Tally {
 public:
  /// Beyond this size of an output, `mean` means nothing.
  static constexpr double most_output = 0x1p18;

  Tally(Index rows, Index learners) : rows_(rows), words_(rows + learners) {}

  /// By row, the sum of the outputs in units of 2^-32; then by learner, the bits of the sum of its outputs' squares.
  [[nodiscard]] std::span<std::uint64_t> words() { return words_; }

  // Once the words of all learners are added:
  [[nodiscard]] double mean(Index row) const {
    return static_cast<double>(static_cast<std::int64_t>(words_[row])) * (0x1p-32 / static_cast<double>(learners()));
  }
  /// Over rows and learners.
  [[nodiscard]] double mean_square() const;

 private:
  [[nodiscard]] Index learners() const { return std::ssize(words_) - rows_; }

  Index rows_;
  std::vector<std::uint64_t> words_;
};

/// One epoch's settings.
struct Descent {
  int order = 0;  ///< Neighbours on each side.
  double eta = 0;
  Rates rates;
  double decay = 0;  ///< The loss of all rows together gains this times the squares of the inputs' weights.
};

template <class Space, class Real>
class Learners {
 public:
  /// Those from `first` up to `end`, with no weights yet. Training takes `batch` rows at a time.
  Learners(const Space& space, Shape shape, Index first, Index end, Index batch = 0);

  [[nodiscard]] Index size() const { return static_cast<Index>(weights_.extent(0)); }
  [[nodiscard]] Perceptron<Real> operator[](Index own) const { return {shape_, &weights_(own, 0)}; }

  /// Gives each its first weights, and its bootstrap of `rows` rows.
  void draw(std::uint64_t seed, Index rows);

  /// Predicts on all rows. If `outputs` has rows, own learner i's go to its row `ghosts` + i, which is
  /// inputs.padded_rows() long. If there is a tally, its words are set to these learners' part.
  void predict(const Inputs<Real>& inputs, const Matrix<Real>& outputs, Index ghosts, Tally* tally);

  /// A pass over each bootstrap, down (y - f)^2 + eta (f - y) times the neighbours' sum of (f_j - y). Their outputs f_j
  /// lie as `predict` leaves them, with `descent.order` ghosts at each end.
  void adjust(const Inputs<Real>& inputs, const Matrix<Real>& targets, const Matrix<Real>& outputs,
              const Descent& descent);

 private:
  /// Calls visit(worker, first, end) with each worker's own learners, which are always the same.
  template <class Visit>
  void for_each_worker(const char* label, const Visit& visit) const;

  Space space_;
  Shape shape_;
  Index first_;
  Index batch_;
  int workers_;
  Matrix<Real> weights_;
  Matrix<std::uint32_t> bootstraps_;
  // By worker:
  Matrix<Real> scratch_;
  Matrix<Real> aims_;
  Matrix<std::uint64_t> sums_;
};

}  // namespace halocline::perceptron
