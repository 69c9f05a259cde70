#include <algorithm>
#include <bit>

#include <halocline/kernels/perceptron/ensemble.hpp>
#include <halocline/kernels/perceptron/random.hpp>
#include <halocline/kernels/spaces.hpp>

#include "common/detail/pack_math.hpp"
#include "common/detail/share_out.hpp"
#include "detail/tiles.hpp"

namespace halocline::perceptron {
namespace {

using detail::Pack;
using detail::PackBits;

/// All of a worker's learners predict on so many rows in turn, while these are in the first-level cache.
constexpr Index chunk_rows = 256;

/// Adds whole vectors of outputs to their rows' `sums`, and returns the sum of their squares.
template <class Real>
double add_outputs(const Real* outputs, Index count, std::uint64_t* sums) {
  using Narrow [[gnu::vector_size(detail::lanes * sizeof(Real))]] = Real;
  constexpr double round_to_unit = detail::round_to_whole * 0x1p-32;
  std::array<Pack, 2> squares{};
  for (Index i = 0; i < count; i += 2 * detail::lanes) {
    for (int k = 0; k < 2; ++k) {
      const Index at = i + k * detail::lanes;
      const Pack values = __builtin_convertvector(*reinterpret_cast<const Narrow*>(outputs + at), Pack);
      *reinterpret_cast<PackBits*>(sums + at) +=
          std::bit_cast<PackBits>(values + round_to_unit) - std::bit_cast<std::uint64_t>(round_to_unit);
      squares[k] = detail::multiply_add(values, values, squares[k]);
    }
  }
  double total = 0;
  for (int lane = 0; lane < detail::lanes; ++lane) total += squares[0][lane] + squares[1][lane];
  return total;
}

}  // namespace

double Tally::mean_square() const {
  double sum = 0;
  for (const std::uint64_t bits : std::span(words_).subspan(rows_)) sum += std::bit_cast<double>(bits);
  return sum / static_cast<double>(rows_) / static_cast<double>(learners());
}

template <class Space, class Real>
Learners<Space, Real>::Learners(const Space& space, Shape shape, Index first, Index end, Index batch)
    : space_(space),
      shape_(shape),
      first_(first),
      batch_(batch),
      workers_(static_cast<int>(std::min<Index>(space.concurrency(), end - first))),
      weights_(allocate<Real>("weights", end - first, Perceptron<Real>::storage_size(shape))),
      scratch_(allocate<Real>("scratch", workers_, chunk_rows + Perceptron<Real>::scratch_size(shape, batch))) {}

template <class Space, class Real>
template <class Visit>
void Learners<Space, Real>::for_each_worker(const char* label, const Visit& visit) const {
  Kokkos::parallel_for(label, Kokkos::RangePolicy<Space>(space_, 0, workers_), [&](int worker) {
    visit(worker, even_cut(size(), workers_, worker), even_cut(size(), workers_, worker + 1));
  });
}

template <class Space, class Real>
void Learners<Space, Real>::draw(std::uint64_t seed, Index rows) {
  bootstraps_ = allocate<std::uint32_t>("bootstraps", size(), rows);
  aims_ = allocate<Real>("aims", workers_, round_up(rows, chunk_rows));
  for_each_worker("halocline::perceptron::draw", [&](int, Index first, Index end) {
    for (Index own = first; own < end; ++own) {
      (*this)[own].assign(initial_weights(shape_, seed, first_ + own));
      draw_bootstrap(seed, first_ + own, std::span(&bootstraps_(own, 0), rows));
    }
  });
}

template <class Space, class Real>
void Learners<Space, Real>::predict(const Inputs<Real>& inputs, const Matrix<Real>& outputs, Index ghosts,
                                    Tally* tally) {
  const std::span<std::uint64_t> words = tally != nullptr ? tally->words() : std::span<std::uint64_t>();
  std::ranges::fill(words, 0);
  if (tally != nullptr && static_cast<Index>(sums_.extent(1)) < inputs.padded_rows())
    sums_ = allocate<std::uint64_t>("sums", workers_, round_up(inputs.rows, chunk_rows));

  for_each_worker("halocline::perceptron::predict", [&](int worker, Index first, Index end) {
    Real* const room = &scratch_(worker, 0);
    std::vector<double> squares(end - first);
    for (Index row = 0; row < inputs.rows; row += chunk_rows) {
      const Index count = std::min(chunk_rows, inputs.padded_rows() - row);
      if (tally != nullptr) std::fill_n(&sums_(worker, row), count, 0);
      for (Index own = first; own < end; ++own) {
        Real* const chunk = outputs.extent(0) > 0 ? &outputs(ghosts + own, row) : room;
        (*this)[own].predict(inputs, row / tile_rows<Real>, (row + count) / tile_rows<Real>, chunk, room + chunk_rows);
        std::fill(chunk + std::min(count, inputs.rows - row), chunk + count, 0);
        if (tally != nullptr) squares[own - first] += add_outputs(chunk, count, &sums_(worker, row));
      }
    }
    for (Index own = first; own < end && tally != nullptr; ++own)
      words[inputs.rows + first_ + own] = std::bit_cast<std::uint64_t>(squares[own - first]);
  });
  for (int worker = 0; worker < workers_ && tally != nullptr; ++worker)
    std::transform(words.begin(), words.begin() + inputs.rows, &sums_(worker, 0), words.begin(), std::plus{});
}

template <class Space, class Real>
void Learners<Space, Real>::adjust(const Inputs<Real>& inputs, const Matrix<Real>& targets, const Matrix<Real>& outputs,
                                   const Descent& descent) {
  detail::share_out("halocline::perceptron::adjust", space_, workers_, size(), [&](int worker, Index own) {
    const Index rows = inputs.rows;
    const auto pull = static_cast<Real>(descent.eta / 2);
    const Real* const y = targets.data();
    Real* const aims = &aims_(worker, 0);
    // The loss has the gradient of a plain squared error, towards a target that the neighbours' errors displace.
    const Real* so_far = y;
    for (int distance = 1; distance <= descent.order; ++distance, so_far = aims) {
      const Real* const left = &outputs(descent.order + own - distance, 0);
      const Real* const right = &outputs(descent.order + own + distance, 0);
#pragma omp simd
      for (Index row = 0; row < rows; ++row)
        aims[row] = so_far[row] - pull * ((left[row] - y[row]) + (right[row] - y[row]));
    }
    // The steps of a whole pass down the penalty, taken at once and implicitly, so that no decay overshoots.
    if (descent.decay > 0)
      (*this)[own].shrink(1 / (1 + 2 * descent.rates.hidden * descent.decay / static_cast<double>(batch_)));
    (*this)[own].descend(inputs, so_far, std::span(&bootstraps_(own, 0), rows), batch_, descent.rates,
                         &scratch_(worker, 0));
  });
}

#define HALOCLINE_INSTANTIATE(Space)     \
  template class Learners<Space, float>; \
  template class Learners<Space, double>;
HALOCLINE_FOR_EACH_SPACE(HALOCLINE_INSTANTIATE)
#undef HALOCLINE_INSTANTIATE

}  // namespace halocline::perceptron
