#pragma once

#include <memory>
#include <string>

#include <Kokkos_Core.hpp>

#include "kokkos_versions.hpp"

namespace halocline::detail {

/// The threads of an execution space, without its type.
struct Workers {
  using Work = void (*)(const void* context, int worker);

  int count = 1;
  std::shared_ptr<const void> space;
  void (*dispatch)(const Workers& workers, const std::string& label, Work work, const void* context) = nullptr;
  void (*wait)(const Workers& workers, const std::string& label) = nullptr;

  template <class Space>
  static Workers of(const Space& instance) {
    return {instance.concurrency(), std::make_shared<const Space>(instance),
            [](const Workers& workers, const std::string& label, Work work, const void* context) {
              const Kokkos::RangePolicy<typename Space::execution_space> each(
                  *static_cast<const Space*>(workers.space.get()), 0, workers.count);
              Kokkos::parallel_for(label, each, [=](int worker) { work(context, worker); });
            },
            [](const Workers& workers, const std::string& label) {
              detail::fence(*static_cast<const Space*>(workers.space.get()), label);
            }};
  }

  /// Waits for all that is queued on this instance, and for no other.
  void fence(const std::string& label) const { wait(*this, label); }

  /// Calls body(worker) on each, and waits for them.
  template <class Body>
  void run(const std::string& label, const Body& body) const {
    dispatch(
        *this, label, [](const void* context, int worker) { (*static_cast<const Body*>(context))(worker); }, &body);
    fence(label);
  }
};

}  // namespace halocline::detail
