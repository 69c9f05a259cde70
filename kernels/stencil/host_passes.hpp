#pragma once

#include <functional>
#include <memory>

#include <halocline/kernels/spaces.hpp>
#include <halocline/kernels/stencil/host_kernel.hpp>

namespace halocline::stencil {

/// Called now and then on the calling thread, so that messages can move during a pass. It may be empty.
using Poll = std::function<void()>;

template <class T>
class Wavefront;

/// Takes passes on a host's threads. Boxes are in the order of memory. The bits of a result depend neither on how the
/// steps and cells are divided into passes, nor on the tiles or the threads.
template <class T>
class HostPasses {
 public:
  HostPasses();
  HostPasses(HostPasses&& other) noexcept;
  HostPasses& operator=(HostPasses&& other) noexcept;
  ~HostPasses();

  /// One step, straight from array to array. It reads the walls' ghosts as they are, and ignores the taps.
  static void sweep(const AnySpace& space, const Form& form, const HostKernel<T>& kernel, const Box& box,
                    const Operands<T>& operands, const Poll& poll);

  /// Up to `most_tiled_steps`, with the walls and the taps. The threads keep their tiles' memory for the next pass.
  void tiles(const AnySpace& space, const Form& form, const HostKernel<T>& kernel, const Pass& pass,
             const Operands<T>& operands, double tile_bytes, const Poll& poll);

 private:
  std::vector<Wavefront<T>> wavefronts_;  // one a thread
};

extern template class HostPasses<float>;
extern template class HostPasses<double>;

}  // namespace halocline::stencil
