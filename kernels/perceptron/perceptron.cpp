// Forward, a vector's lanes hold rows, so no lane is wasted on a small layer. For the gradient they hold a row's
// inputs, so the sum over a batch needs no sums across lanes.

#include <algorithm>
#include <cstring>

#include <halocline/kernels/pack_square.hpp>
#include <halocline/kernels/perceptron/perceptron.hpp>

#include "common/detail/in_groups.hpp"
#include "common/detail/pack_math.hpp"
#include "detail/tiles.hpp"

namespace halocline::perceptron {
namespace {

using detail::broadcast;
using detail::in_groups;
using detail::multiply_add;

/// Ten sums at a time hide the latency of multiply-adds, and fit in sixteen registers.
constexpr int forward_units = 5;
constexpr int backward_units = 10;
/// Rows of a table larger than this are worth fetching ahead.
constexpr std::size_t cache_bytes = 256 << 10;

template <class Real>
class Kernel {
 public:
  using Pack = detail::PackOf<Real>;
  /// A value for each row of a tile.
  using Tile = std::array<Pack, 2>;
  static constexpr int width = lanes<Real>;

  Kernel(Shape shape, Real* storage, Real* scratch)
      : inputs_(shape.inputs),
        hidden_(shape.hidden),
        length_(row_length<Real>(inputs_)),
        whole_(length_ - (length_ - inputs_ > width / 2 ? width : 0)),
        units_(storage),
        output_(storage + hidden_ * length_),
        activations_(reinterpret_cast<Tile*>(scratch)),
        columns_(activations_ + hidden_),
        output_step_(reinterpret_cast<Pack*>(columns_ + length_)),
        deltas_(reinterpret_cast<Tile*>(output_step_ + row_length<Real>(hidden_))) {}

  static Index scratch_size(Shape shape, Index batch) {
    const Index tiles = shape.hidden * (1 + divide_up(batch, tile_rows<Real>)) + row_length<Real>(shape.inputs);
    return tiles * tile_rows<Real> + row_length<Real>(shape.hidden) * width;
  }

  Tile forward(const Tile* columns) const {
    Tile output{broadcast(output_[hidden_]), broadcast(output_[hidden_])};
    in_groups<forward_units>(hidden_, [&](auto count, Index first) {
      const Real* const weights = units_ + first * length_;
      std::array<Tile, count> sums;
      for (int k = 0; k < count.value; ++k) sums[k].fill(broadcast(weights[k * length_ + inputs_]));
      for (Index input = 0; input < inputs_; ++input) {
        for (int k = 0; k < count.value; ++k) add_scaled(weights[k * length_ + input], columns[input], sums[k]);
      }
#pragma GCC unroll 16
      for (int k = 0; k < count.value; ++k) {
        const Tile activation{detail::tanh(sums[k][0]), detail::tanh(sums[k][1])};
        store(activation, activations_[first + k]);
        add_scaled(output_[first + k], activation, output);
      }
    });
    return output;
  }

  /// Adds `scale` times the sum over the rows of (output - target) times the output's gradient; in the hidden layer,
  /// `hidden_share` of that.
  void step(const Real* table, const Real* targets, std::span<const std::uint32_t> rows, Real scale,
            Real hidden_share) const {
    std::fill_n(output_step_, row_length<Real>(hidden_), Pack{});
    for (Index first = 0; first < std::ssize(rows); first += tile_rows<Real>) {
      // A short tile repeats its last row, with no weight.
      std::array<std::uint32_t, tile_rows<Real>> padded;
      const std::uint32_t* own = &rows[first];
      Tile scales{broadcast(scale), broadcast(scale)};
      if (const Index left = std::ssize(rows) - first; left < tile_rows<Real>) {
        std::fill(std::copy_n(own, left, padded.begin()), padded.end(), rows.back());
        own = padded.data();
        for (int half = 0; half < 2; ++half) {
          const auto places =
              detail::make_pack<Pack>([half](int lane) { return static_cast<Real>(half * width + lane); });
          scales[half] = places < static_cast<Real>(left) ? scales[half] : Pack{};
        }
      }
      const Tile wanted = gather(table, targets, own);
      const Tile output = forward(columns_);
      backward({scales[0] * (output[0] - wanted[0]), scales[1] * (output[1] - wanted[1])},
               deltas_ + first / tile_rows<Real> * hidden_);
    }
    update_units(table, rows, hidden_share);
    update_output();
  }

 private:
  static void add_scaled(Real scale, const Tile& tile, Tile& sum) {
    for (int half = 0; half < 2; ++half) sum[half] = multiply_add(broadcast(scale), tile[half], sum[half]);
  }

  static void store(const Tile& from, Tile& to) {
    for (int half = 0; half < 2; ++half) to[half] = from[half];
  }

  static Pack load(const Real* at) { return *reinterpret_cast<const Pack*>(at); }

  /// Turns a tile's rows into `columns_`, and returns their targets.
  Tile gather(const Real* table, const Real* targets, const std::uint32_t* rows) const {
    Tile wanted;
    for (int half = 0; half < 2; ++half, rows += width) {
      for (int lane = 0; lane < width; ++lane) reinterpret_cast<Real*>(&wanted[half])[lane] = targets[rows[lane]];
      const auto turn = [&](Index first, auto columns) {
        detail::Square<Pack> square;
        for (int i = 0; i < width; ++i) square[i] = load(table + rows[i] * length_ + first);
        detail::transpose<Pack>(square);
#pragma GCC unroll 16
        for (int i = 0; i < columns.value; ++i) columns_[first + i][half] = square[i];
      };
      for (Index first = 0; first < whole_; first += width) turn(first, std::integral_constant<int, width>{});
      if (whole_ < inputs_) turn(whole_, std::integral_constant<int, width / 2>{});
    }
    return wanted;
  }

  /// The deltas still lack their unit's output weight, which is the same for all rows.
  void backward(const Tile& errors, Tile* deltas) const {
    for (Index unit = 0; unit < hidden_; ++unit) {
      Pack sum = output_step_[unit];
      for (int half = 0; half < 2; ++half) {
        const Pack activation = activations_[unit][half];
        const Pack weighted = errors[half] * activation;
        sum += weighted;
        deltas[unit][half] = multiply_add(-weighted, activation, errors[half]);
      }
      output_step_[unit] = sum;
    }
    output_step_[hidden_] += errors[0] + errors[1];
  }

  void update_output() const {
    for (Index first = 0; first <= hidden_; first += width) {
      detail::Square<Pack> square;
#pragma GCC unroll 16
      for (int i = 0; i < width; ++i) square[i] = output_step_[first + i];
      *reinterpret_cast<Pack*>(output_ + first) += detail::sum_each<Pack>(square);
    }
  }

  void update_units(const Real* table, std::span<const std::uint32_t> rows, Real share) const {
    in_groups<backward_units>(hidden_, [&](auto count, Index unit) {
      for (Index column = 0; column < whole_; column += width)
        update_vector<count, 1>(table, rows, share, unit, column);
      if (whole_ < length_) update_vector<count, 2>(table, rows, share, unit, whole_);
    });
  }

  /// One vector of the weights of `Count` units. If it is half empty, two rows share it, in alternate lanes.
  template <int Count, int Rows>
  void update_vector(const Real* table, std::span<const std::uint32_t> rows, Real share, Index unit,
                     Index column) const {
    const auto values_of = [&](Index i) { return load(table + rows[i] * length_ + column); };
    std::array<Pack, Count> sums{};
    for (Index first = 0; first < std::ssize(rows); first += tile_rows<Real>) {
      const auto* const deltas = reinterpret_cast<const Real*>(deltas_ + first / tile_rows<Real> * hidden_ + unit);
      for (Index i = 0, end = std::min<Index>(std::ssize(rows) - first, tile_rows<Real>); i < end; i += Rows) {
        Pack values = values_of(first + i);
        if constexpr (Rows == 2) {  // beyond the last row, the deltas are 0
          values = detail::shuffle<[](int lane) { return lane / 2 + lane % 2 * width; }>(
              values, values_of(first + std::min(i + 1, end - 1)));
        }
        for (int k = 0; k < Count; ++k)
          sums[k] = multiply_add(repeated<Rows>(deltas + k * tile_rows<Real> + i), values, sums[k]);
      }
    }
#pragma GCC unroll 16
    for (int k = 0; k < Count; ++k) {
      if constexpr (Rows == 2) {
        sums[k] = detail::shuffle<[](int lane) { return 2 * lane; }>(sums[k], Pack{}) +
                  detail::shuffle<[](int lane) { return 2 * lane + 1; }>(sums[k], Pack{});
      }
      Pack& weights = *reinterpret_cast<Pack*>(units_ + (unit + k) * length_ + column);
      weights = multiply_add(broadcast(share * output_[unit + k]), sums[k], weights);
    }
  }

  /// So many values, over and over.
  template <int Period>
  static Pack repeated(const Real* values) {
    if constexpr (Period * sizeof(Real) == sizeof(double)) {  // in one load
      double bits = 0;
      std::memcpy(&bits, values, sizeof bits);
      return std::bit_cast<Pack>(broadcast(bits));
    } else {
      return detail::make_pack<Pack>([values](int lane) { return values[lane % Period]; });
    }
  }

  Index inputs_;
  Index hidden_;
  Index length_;  // of a row, and of a hidden unit's weights
  Index whole_;   // the same, without a last vector that is at most half full
  Real* units_;
  Real* output_;
  // Scratch:
  Tile* activations_;  // by unit
  Tile* columns_;      // by input
  Pack* output_step_;  // by weight, with its lanes still to be summed
  Tile* deltas_;       // by tile of the batch, and unit
};

/// Calls visit(place in Weights, place in the storage).
template <class Real, class Visit>
void for_each_weight(Shape shape, const Visit& visit) {
  Index plain = 0;
  for (Index unit = 0; unit <= shape.hidden; ++unit) {
    for (int i = 0; i <= (unit < shape.hidden ? shape.inputs : shape.hidden); ++i)
      visit(plain++, unit * row_length<Real>(shape.inputs) + i);
  }
}

}  // namespace

template <class Real>
Index Perceptron<Real>::storage_size(Shape shape) {
  return round_up(shape.hidden * row_length<Real>(shape.inputs) + row_length<Real>(shape.hidden), 128 / sizeof(Real));
}

template <class Real>
Index Perceptron<Real>::scratch_size(Shape shape, Index batch) {
  return round_up(Kernel<Real>::scratch_size(shape, batch), 128 / sizeof(Real));
}

template <class Real>
Weights Perceptron<Real>::weights() const {
  Weights weights(shape_.weight_count());
  for_each_weight<Real>(shape_, [&](Index plain, Index stored) { weights[plain] = storage_[stored]; });
  return weights;
}

template <class Real>
void Perceptron<Real>::shrink(double factor) const {
  for (Index unit = 0; unit < shape_.hidden; ++unit) {
    for (Real& weight : std::span(storage_ + unit * row_length<Real>(shape_.inputs), shape_.inputs))
      weight *= static_cast<Real>(factor);
  }
}

template <class Real>
void Perceptron<Real>::assign(std::span<const double> weights) const {
  std::fill_n(storage_, storage_size(shape_), 0);
  for_each_weight<Real>(shape_,
                        [&](Index plain, Index stored) { storage_[stored] = static_cast<Real>(weights[plain]); });
}

template <class Real>
[[gnu::flatten]] void Perceptron<Real>::predict(const Inputs<Real>& inputs, Index first, Index end, Real* outputs,
                                                Real* scratch) const {
  using Tile = typename Kernel<Real>::Tile;
  const Kernel<Real> kernel(shape_, storage_, scratch);
  for (Index tile = first; tile < end; ++tile)
    reinterpret_cast<Tile*>(outputs)[tile - first] = kernel.forward(reinterpret_cast<Tile*>(&inputs.by_tile(tile, 0)));
}

template <class Real>
[[gnu::flatten]] void Perceptron<Real>::descend(const Inputs<Real>& inputs, const Real* targets,
                                                std::span<const std::uint32_t> order, Index batch, Rates rates,
                                                Real* scratch) const {
  const Kernel<Real> kernel(shape_, storage_, scratch);
  const auto scale = static_cast<Real>(-2 * rates.output / static_cast<double>(batch));
  const Real* const table = inputs.by_row.data();
  const bool beyond_cache = inputs.by_row.span() * sizeof(Real) > cache_bytes;
  while (!order.empty()) {
    const std::span<const std::uint32_t> rows = order.first(std::min(batch, std::ssize(order)));
    order = order.subspan(rows.size());
    for (const std::uint32_t row :
         order.first(beyond_cache ? std::min<std::size_t>(order.size(), tile_rows<Real>) : 0)) {
      __builtin_prefetch(&inputs.by_row(row, 0));
      __builtin_prefetch(targets + row);
    }
    kernel.step(table, targets, rows, scale, static_cast<Real>(rates.hidden / rates.output));
  }
}

template class Perceptron<float>;
template class Perceptron<double>;

}  // namespace halocline::perceptron
