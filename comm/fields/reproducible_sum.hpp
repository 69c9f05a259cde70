#pragma once

#include <string>
#include <utility>

#include <Kokkos_Core.hpp>

#include <halocline/comm/communicator.hpp>
#include <halocline/mpi_models/box.hpp>
#include <halocline/mpi_models/exact_sum.hpp>

#include "detail/device_sum.hpp"
#include "detail/executor_of.hpp"

namespace halocline {

namespace detail {

template <class Policy>
inline constexpr std::size_t rank_of_policy = 1;
template <class... Traits>
inline constexpr std::size_t rank_of_policy<Kokkos::MDRangePolicy<Traits...>> = Kokkos::MDRangePolicy<Traits...>::rank;

template <class Term, class Axes>
struct AddTerm;

template <class Term, std::size_t... Axes>
struct AddTerm<Term, std::index_sequence<Axes...>> {
  Term term;
  void operator()(IndexAlong<Axes>... index, ExactSum& sum) const { sum += static_cast<double>(term(index...)); }
};

}  // namespace detail

/// The sum of term(indices...) over every rank's `policy`, a RangePolicy or MDRangePolicy in any space. It is exact
/// until one final rounding, so ranks, threads and tiles cannot change a bit. Collective.
template <class Policy, class Term>
[[nodiscard]] double reproducible_sum(const Communicator& communicator, const std::string& label, const Policy& policy,
                                      const Term& term) {
  using Axes = std::make_index_sequence<detail::rank_of_policy<Policy>>;
  ExactSum sum;
  if constexpr (detail::HostExecution<typename Policy::execution_space>) {
    Kokkos::parallel_reduce(label, policy, detail::AddTerm<Term, Axes>{term}, sum);
  } else {
    sum = detail::sum_on_device<Axes>(label, policy, term);
  }
  return communicator.sum(sum);
}

}  // namespace halocline
