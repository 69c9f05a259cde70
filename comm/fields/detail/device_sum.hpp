#pragma once

// An exact sum on a device. It is too wide for a thread to keep, but integers add up alike in any order, so the threads
// share some through atomics.

#include <cstring>
#include <string>
#include <utility>
#include <vector>

#include <Kokkos_Core.hpp>

#include <halocline/mpi_models/box.hpp>
#include <halocline/mpi_models/exact_sum.hpp>

#include "kokkos_versions.hpp"

namespace halocline::detail {

/// Enough that threads seldom meet. Each takes 2^31 terms.
inline constexpr Index shared_sums = 256;

template <std::size_t Axis>
using IndexAlong = Index;

template <class Term, class Axes>
struct AddTermAtomically;

template <class Term, std::size_t... Axes>
struct AddTermAtomically<Term, std::index_sequence<Axes...>> {
  Term term;
  unsigned long long* words;  // by word and then by sum, so that neighbouring threads touch neighbouring integers

  KOKKOS_INLINE_FUNCTION void operator()(IndexAlong<Axes>... index) const {
    const auto value = static_cast<double>(term(index...));
    std::uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    const ExactSum::Parts parts = ExactSum::split(bits);
    const Index first = Index{parts.word} * shared_sums + ((index + ...) & (shared_sums - 1));
    constexpr std::int64_t base = std::int64_t{1}
                                  << ExactSum::digit_bits;  // no thread can carry, so all parts are below it
    add(first, parts.low);
    add(first + shared_sums, parts.high % base);
    add(first + 2 * shared_sums, parts.high / base);
  }

  KOKKOS_INLINE_FUNCTION void add(Index where, std::int64_t part) const {
    if (part != 0) Kokkos::atomic_add(words + where, static_cast<unsigned long long>(part));
  }
};

template <class Axes, class Policy, class Term>
ExactSum sum_on_device(const std::string& label, const Policy& policy, const Term& term) {
  using Space = typename Policy::execution_space;
  constexpr Index count = ExactSum::word_count * shared_sums;
  const Space& space = policy.space();
  std::vector<unsigned long long> parts(count);
  const Kokkos::View<unsigned long long*, Kokkos::LayoutRight, Kokkos::HostSpace> host(parts.data(), count);
  const Kokkos::View<unsigned long long*, Kokkos::LayoutRight, typename Space::memory_space> words(
      Kokkos::view_alloc(Kokkos::WithoutInitializing, "halocline::sum::words"), count);
  Kokkos::deep_copy(space, words, host);
  Kokkos::parallel_for(label, policy, AddTermAtomically<Term, Axes>{term, words.data()});
  Kokkos::deep_copy(space, host, words);
  fence(space, label);

  ExactSum sum;
  for (Index part = 0; part < shared_sums; ++part) {
    sum.combine([&](std::span<std::int64_t> own) {
      for (Index word = 0; word < ExactSum::word_count; ++word)
        own[word] += static_cast<std::int64_t>(host(word * shared_sums + part));
    });
  }
  return sum;
}

}  // namespace halocline::detail
