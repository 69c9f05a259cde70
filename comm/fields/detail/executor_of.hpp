#pragma once

// The Executor for each of Kokkos's execution spaces.

#include <memory>
#include <string>
#include <type_traits>

#include <Kokkos_Core.hpp>

#include "executor.hpp"
#include "kokkos_versions.hpp"

namespace halocline::detail {

template <class Space>
concept ExecutionSpace = Kokkos::is_execution_space<Space>::value;

template <class Space>
concept HostExecution = std::is_same_v<typename Space::memory_space, Kokkos::HostSpace>;

template <class Space>
class WorkersOf final : public Workers {
 public:
  explicit WorkersOf(const Space& space) : space_(space) {}

  void fence() const override { detail::fence(space_, fence_label()); }
  [[nodiscard]] int count() const override { return space_.concurrency(); }

 private:
  void dispatch(const std::string& label, Work work, const void* context) const override {
    Kokkos::parallel_for(label, Kokkos::RangePolicy<typename Space::execution_space>(space_, 0, count()),
                         [=](int worker) { work(context, worker); });
  }

  Space space_;
};

template <class Space>
class DeviceOf final : public Device {
 public:
  explicit DeviceOf(const Space& space) : space_(space) {}

  void fence() const override { detail::fence(space_, fence_label()); }
  [[nodiscard]] std::string name() const override { return Space::name(); }

  [[nodiscard]] std::shared_ptr<std::byte> allocate(Memory memory, std::size_t bytes) const override {
    return memory == Memory::device ? allocate_in<Own>(bytes) : allocate_in<PinnedSpace>(bytes);
  }

  void copy(Memory target, std::byte* to, const std::byte* from, std::size_t bytes) const override {
    if (bytes == 0) return;
    target == Memory::device ? copy_as<Own, PinnedSpace>(to, from, bytes) : copy_as<PinnedSpace, Own>(to, from, bytes);
  }

  void run(const std::string& label, const CopyKernel& kernel) const override {
    launch(label, kernel.table.threads, kernel);
  }

  template <class Kernel>
  void launch(const std::string& label, Index threads, const Kernel& kernel) const {
    if (threads == 0) return;
    // Without the hint, a large functor would go through memory that all instances share, and wait for them.
    using Light = Kokkos::Experimental::WorkItemProperty::HintLightWeight_t;
    Kokkos::parallel_for(label, Kokkos::RangePolicy<Space, Kokkos::IndexType<Index>, Light>(space_, 0, threads),
                         kernel);
  }

 private:
  using Own = typename Space::memory_space;

  template <class In>
  static std::shared_ptr<std::byte> allocate_in(std::size_t bytes) {
    const auto view = std::make_shared<Kokkos::View<char*, In>>(
        Kokkos::view_alloc(Kokkos::WithoutInitializing, "halocline::halo::buffer"), bytes);
    return {view, reinterpret_cast<std::byte*>(view->data())};
  }

  template <class To, class From>
  void copy_as(std::byte* to, const std::byte* from, std::size_t bytes) const {
    using Kokkos::LayoutRight, Kokkos::MemoryUnmanaged;
    Kokkos::deep_copy(
        space_, Kokkos::View<char*, LayoutRight, To, MemoryUnmanaged>(reinterpret_cast<char*>(to), bytes),
        Kokkos::View<const char*, LayoutRight, From, MemoryUnmanaged>(reinterpret_cast<const char*>(from), bytes));
  }

  Space space_;
};

template <class Space>
using ExecutorOf = std::conditional_t<HostExecution<Space>, WorkersOf<Space>, DeviceOf<Space>>;

template <class Space, class... Scalars>
void accumulate_on(const Device& device, const CopyTable& table, Reduction reduction) {
  static const std::string label = "halocline::halo::accumulate";
  static_cast<const DeviceOf<Space>&>(device).launch(label, table.threads,
                                                     AccumulateKernel<Scalars...>{table, reduction});
}

}  // namespace halocline::detail
