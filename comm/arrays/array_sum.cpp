#include <cstring>

#include <halocline/base/refusal.hpp>
#include <halocline/comm/array_sum.hpp>

#include "detail/typed.hpp"

namespace halocline {

ExactSum exact_sum_of(const AnyArray& array) {
  refuse_if(!array.type.is_number() || array.type.kind == ScalarType::Kind::complex,
            "an exact sum takes integers or real numbers of up to 64 bits, not {}", array.type.name());
  const AnyArray terms = detail::refer_to_array(array).layout.first_axis_fastest ? array.transposed() : array;
  return detail::with_number(array.type, [&]<class T>(T) {
    ExactSum sum;
    if constexpr (std::is_arithmetic_v<T>) {
      terms.for_each_row([&](const std::byte* first, Index count, Index stride) {
        for (Index i = 0; i < count; ++i) {
          T term;
          std::memcpy(&term, first + i * stride, sizeof term);
          if constexpr (std::is_integral_v<T> && sizeof(T) == 8) {  // which has more digits than a double
            const T low = term % (T{1} << 32);
            sum += static_cast<double>(low);
            term -= low;
          }
          sum += static_cast<double>(term);
        }
      });
    }
    return sum;
  });
}

}  // namespace halocline
