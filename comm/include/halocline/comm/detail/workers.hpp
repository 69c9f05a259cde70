#pragma once

#include <string>

#include <Kokkos_Core.hpp>

namespace halocline::detail {

/// The threads of an execution space, without its type.
struct Workers {
  using Work = void (*)(const void* context, int worker);

  int count = 1;
  void (*dispatch)(const std::string& label, int count, Work work, const void* context) = nullptr;

  template <class ExecutionSpace>
  static Workers of(const ExecutionSpace& space) {
    return {space.concurrency(), [](const std::string& label, int count, Work work, const void* context) {
              Kokkos::parallel_for(label, Kokkos::RangePolicy<ExecutionSpace>(0, count),
                                   [=](int worker) { work(context, worker); });
            }};
  }

  /// Calls body(worker) on each.
  template <class Body>
  void run(const std::string& label, const Body& body) const {
    dispatch(
        label, count, [](const void* context, int worker) { (*static_cast<const Body*>(context))(worker); }, &body);
  }
};

}  // namespace halocline::detail
