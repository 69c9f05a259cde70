#pragma once

// All that a stencil does to memory, without the types of the execution space and the update. Boxes are in the order
// of memory. Work is only queued, unless a call says otherwise.

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include <halocline/comm/exchange.hpp>
#include <halocline/comm/halo_options.hpp>
#include <halocline/kernels/stencil/host_passes.hpp>

namespace halocline::stencil {

/// A Halo, for arrays that are alike.
template <class T>
class Exchanger {
 public:
  virtual ~Exchanger() = default;

  /// Calls `meanwhile` with a poll, between the start and the finish.
  virtual void exchange(std::span<const Array<T>> arrays, const Point& layers,
                        const std::function<void(const Poll&)>& meanwhile) = 0;
  [[nodiscard]] virtual Traffic traffic() const = 0;
  [[nodiscard]] virtual std::vector<Connection> connections() const = 0;
};

template <class T>
class Backend {
 public:
  virtual ~Backend() = default;

  /// The host's space; nothing for a device.
  [[nodiscard]] virtual std::optional<AnySpace> host() const = 0;
  virtual void fence() const = 0;

  /// Zeros, first touched by the space's threads.
  [[nodiscard]] virtual std::shared_ptr<void> allocate(std::size_t bytes) const = 0;
  // These two wait:
  virtual void upload(void* to, const void* from, std::size_t bytes) const = 0;
  virtual void download(void* to, const void* from, std::size_t bytes) const = 0;

  virtual void copy(const Box& box, const Array<T>& from, const Array<T>& to) const = 0;
  virtual void swap(const Box& box, const Array<T>& first, const Array<T>& second) const = 0;
  /// Adds the sources of one field to it, or reads its receivers. The taps and their table lie in the space's memory.
  virtual void tap(const Array<T>& cells, int field, const Taps<T>& taps, bool sources) const = 0;
  /// Collective, and waits. The values may be lost.
  [[nodiscard]] virtual double reduce(const Communicator& world, Reduction reduction, const Box& box,
                                      const Array<T>& values) const = 0;

  /// Collective.
  [[nodiscard]] virtual std::unique_ptr<Exchanger<T>> make_exchanger(const Communicator& world,
                                                                     const Decomposition& decomposition,
                                                                     const HaloShape& shape,
                                                                     std::span<const Array<T>> like,
                                                                     const HaloOptions& options) const = 0;
};

/// The update.
template <class T>
struct Kernel {
  const HostKernel<T>* on_host = nullptr;
  /// Otherwise: one step, as HostPasses::sweep takes it.
  std::function<void(const Box& box, const Operands<T>& operands)> sweep{};
};

/// One of the caller's fields.
template <class T>
struct Argument {
  Array<T> array;
  Point extents{};  ///< Of its View, along the grid's axes.
  bool writable = true;
  Walls<T> walls{};
  /// Fills some ghosts of an array as `walls` says.
  std::function<void(const Array<T>& array, int axis, const WallLine& line, const Box& ghosts)> fill_wall{};
};

/// Of a host's cells. Collective.
template <class T>
double reduce_on_host(const AnySpace& space, const Communicator& world, Reduction reduction, const Box& box,
                      const Array<T>& values);

}  // namespace halocline::stencil
