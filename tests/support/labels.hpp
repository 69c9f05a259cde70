#pragma once

#include <set>
#include <string>

#include <Kokkos_Core.hpp>

namespace halocline::test {

/// The labels of the kernels that `action` dispatches, as Kokkos Tools sees them, each as often as it does.
template <class Action>
std::multiset<std::string> labels_during(Action action) {
  static std::multiset<std::string> labels;
  labels.clear();
  Kokkos::Tools::Experimental::set_begin_parallel_for_callback(
      [](const char* label, std::uint32_t, std::uint64_t*) { labels.insert(label); });
  action();
  Kokkos::Tools::Experimental::set_begin_parallel_for_callback(nullptr);
  return labels;
}

}  // namespace halocline::test
