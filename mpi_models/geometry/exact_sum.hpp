#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>

#include <halocline/mpi_models/any_device.hpp>

namespace halocline {

/// A sum of doubles without any rounding, so that neither their order nor their split over threads and ranks can change
/// a bit. It is a fixed-point number as wide as the whole range of double.
class ExactSum {
 public:
  static constexpr int word_count = 71;
  static constexpr unsigned digit_bits = 32;

  /// What a term adds to a word, and to the next.
  struct Parts {
    unsigned word;
    std::int64_t low;   ///< Less than 2^32 in size.
    std::int64_t high;  ///< Less than 2^52.
  };

  /// Of the double with these bits.
  HALOCLINE_ON_ANY_DEVICE static Parts split(std::uint64_t bits) {
    const auto exponent = static_cast<unsigned>(bits >> fraction_bits & special_exponent);
    const bool negative = bits >> 63 != 0;
    std::uint64_t significand = bits & (hidden_bit - 1);
    if (exponent == special_exponent) [[unlikely]] {
      const int count = significand != 0 ? nans : negative ? negative_infinities : positive_infinities;
      return {static_cast<unsigned>(count - 1), 0, 1};
    }
    if (exponent != 0) significand |= hidden_bit;
    const unsigned position = exponent != 0 ? exponent - 1 : 0;
    const unsigned shift = position % digit_bits;
    const std::int64_t sign = negative ? -1 : 1;
    return {position / digit_bits, sign * static_cast<std::int64_t>(significand << shift & digit_mask),
            sign * static_cast<std::int64_t>(significand >> (digit_bits - shift))};
  }

  ExactSum& operator+=(double term) {
    const Parts parts = split(std::bit_cast<std::uint64_t>(term));
    words_[parts.word] += parts.low;
    words_[parts.word + 1] += parts.high;
    if (--room_ == 0) [[unlikely]]
      carry();
    return *this;
  }

  ExactSum& operator+=(ExactSum other);

  /// The double nearest to the sum, ties to even; +0 for zero. Infinities and NaNs among the terms act as in IEEE 754.
  [[nodiscard]] double value() const;

  /// Calls add(words) with integers that it may add, element by element, to those of up to 2^31 other sums.
  template <class Add>
  void combine(const Add& add) {
    carry();
    add(std::span<std::int64_t>(words_));
    carry();
  }

 private:
  static constexpr unsigned fraction_bits = 52;
  static constexpr std::uint64_t hidden_bit = std::uint64_t{1} << fraction_bits;
  static constexpr unsigned special_exponent = 0x7ff;
  static constexpr std::uint64_t digit_mask = (std::uint64_t{1} << digit_bits) - 1;
  /// A term adds less than 2^52 to a word.
  static constexpr int terms_between_carries = 2000;

  /// The words: digits from the least subnormal up, with room for 2^63 of the largest terms, and then three counts.
  static constexpr int digits = word_count - 3;
  static constexpr int nans = digits;
  static constexpr int positive_infinities = digits + 1;
  static constexpr int negative_infinities = digits + 2;

  /// Leaves every digit but the last, which has the sign, between 0 and 2^32.
  void carry();

  std::array<std::int64_t, word_count> words_{};
  int room_ = terms_between_carries;
};

}  // namespace halocline
