#pragma once

// Execution space instances without their types.

#include <memory>
#include <string>

#include "device_kernels.hpp"

namespace halocline::detail {

/// Either Workers or a Device.
class Executor {
 public:
  virtual ~Executor() = default;

  /// Waits for all that is queued on this instance, and for no other.
  virtual void fence() const = 0;

 protected:
  static const std::string& fence_label() {
    static const std::string label = "halocline::halo";  // Kokkos 4 copies it, and a longer one would allocate
    return label;
  }
};

/// The threads of a host's execution space.
class Workers : public Executor {
 public:
  /// Waking the threads takes microseconds, in which one of them moves about this many cache lines.
  static constexpr int min_threaded_lines = 1024;

  [[nodiscard]] virtual int count() const = 0;

  /// Calls body(worker) on each, and waits for them.
  template <class Body>
  void run(const std::string& label, const Body& body) const {
    dispatch(label, [](const void* context, int worker) { (*static_cast<const Body*>(context))(worker); }, &body);
    fence();
  }

 protected:
  using Work = void (*)(const void* context, int worker);
  virtual void dispatch(const std::string& label, Work work, const void* context) const = 0;
};

/// An execution space whose memory the host cannot touch. All but `fence` and `allocate` only queue work.
class Device : public Executor {
 public:
  enum class Memory : std::uint8_t { device, pinned };

  /// As Kokkos has it, such as Cuda.
  [[nodiscard]] virtual std::string name() const = 0;
  [[nodiscard]] virtual std::shared_ptr<std::byte> allocate(Memory memory, std::size_t bytes) const = 0;
  /// From the other memory.
  virtual void copy(Memory target, std::byte* to, const std::byte* from, std::size_t bytes) const = 0;
  virtual void run(const std::string& label, const CopyKernel& kernel) const = 0;
};

/// Queues an AccumulateKernel.
using Accumulate = void (*)(const Device& device, const CopyTable& table, Reduction reduction);

}  // namespace halocline::detail
