#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

#include <halocline/mpi_models/exact_sum.hpp>

namespace halocline {

void ExactSum::carry() {
  for (int digit = 0; digit + 1 < digits; ++digit) {
    words_[digit + 1] += words_[digit] >> digit_bits;
    words_[digit] &= static_cast<std::int64_t>(digit_mask);
  }
  room_ = terms_between_carries;
}

ExactSum& ExactSum::operator+=(ExactSum other) {
  const auto used = [](const ExactSum& sum) { return terms_between_carries - sum.room_ + 1; };  // 1 for its digits
  if (used(other) >= room_) {
    carry();
    other.carry();
  }
  std::ranges::transform(words_, other.words_, words_.begin(), std::plus{});
  room_ -= used(other);
  return *this;
}

double ExactSum::value() const {
  using Limits = std::numeric_limits<double>;
  const bool above = words_[positive_infinities] > 0;
  const bool below = words_[negative_infinities] > 0;
  if (words_[nans] > 0 || (above && below)) return Limits::quiet_NaN();
  if (above || below) return above ? Limits::infinity() : -Limits::infinity();

  ExactSum size = *this;
  size.carry();
  const bool negative = size.words_[digits - 1] < 0;
  if (negative) {
    for (std::int64_t& word : size.words_) word = -word;
    size.carry();
  }

  // The leading bits, the last of which also stands for all that follow, round as the whole number would. A sum with
  // more than 53 bits is not subnormal, so scaling does not round again.
  constexpr int kept_bits = 62;
  std::uint64_t leading = 0;
  int top = digits - 1;
  while (top > 0 && size.words_[top] == 0) --top;
  const int bottom = std::max(top - 2, 0);  // three digits hold them all
  int dropped = bottom * static_cast<int>(digit_bits);
  for (int digit = top; digit >= bottom; --digit) {
    const auto word = static_cast<std::uint64_t>(size.words_[digit]);
    const int taken = std::min<int>(digit_bits, kept_bits - static_cast<int>(std::bit_width(leading)));
    const int lost = static_cast<int>(digit_bits) - taken;
    leading = leading << taken | word >> lost;
    if ((word & ((std::uint64_t{1} << lost) - 1)) != 0) leading |= 1;
    dropped += lost;
  }
  if (std::any_of(size.words_.begin(), size.words_.begin() + bottom, [](std::int64_t word) { return word != 0; }))
    leading |= 1;
  const double magnitude = std::ldexp(static_cast<double>(leading), dropped + Limits::min_exponent - Limits::digits);
  return negative ? -magnitude : magnitude;
}

}  // namespace halocline
