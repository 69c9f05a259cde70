#pragma once

// The innermost loop of a copy on the host.

#include <cstddef>
#include <cstring>

#include "reductions.hpp"

namespace halocline::detail {

/// Equally long runs of bytes, and where they go.
struct Runs {
  template <class Byte>
  struct End {
    Byte* base = nullptr;
    Index stride = 0;
    const Index* list = nullptr;  ///< If not null, run i lies list[i] strides from `base`.
  };

  End<std::byte> to;
  End<const std::byte> from;
  Index count = 0;
  Index bytes = 0;

  /// Calls visit(to, from) for each.
  template <class Visit>
  [[gnu::always_inline]] void for_each(Visit visit) const {
    // Copies, since as far as the compiler knows, stores might change *this.
    const auto loop = [&visit, a = to, b = from, n = count](auto at_target, auto at_source) {
      for (Index i = 0; i < n; ++i) visit(a.base + at_target(a, i) * a.stride, b.base + at_source(b, i) * b.stride);
    };
    const auto counted = [](const auto& /*end*/, Index i) { return i; };
    const auto listed = [](const auto& end, Index i) { return end.list[i]; };
    if (to.list == nullptr) return from.list == nullptr ? loop(counted, counted) : loop(counted, listed);
    return from.list == nullptr ? loop(listed, counted) : loop(listed, listed);
  }
};

using MoveRuns = void (*)(const Runs& runs);

template <class T, Reduction reduction>
void combine_runs(const Runs& runs) {
  runs.for_each([count = runs.bytes / sizeof(T)](std::byte* to, const std::byte* from) {
    for (std::size_t i = 0; i < count; ++i) {
      T other;  // a message does not align the widest types
      std::memcpy(static_cast<void*>(&other), from + i * sizeof(T), sizeof(T));
      combine(reduction, reinterpret_cast<T*>(to)[i], other);
    }
  });
}

/// Null if T lacks the operator.
template <class T>
MoveRuns combiner(Reduction reduction) {
  if constexpr (Summable<T>) {
    if (reduction == Reduction::sum) return combine_runs<T, Reduction::sum>;
  }
  if constexpr (Ordered<T>) {
    if (reduction == Reduction::min) return combine_runs<T, Reduction::min>;
    if (reduction == Reduction::max) return combine_runs<T, Reduction::max>;
  }
  return nullptr;
}

}  // namespace halocline::detail
