#pragma once

#include <functional>
#include <memory>

#include <Kokkos_Core.hpp>

#include <halocline/kernels/diffusion_pass.hpp>
#include <halocline/kernels/field.hpp>

namespace halocline {

/// Explicit heat diffusion, u += rate * (sum of the 2 Dim neighbours - 2 Dim u), blocked in time.
///
/// The bits of a result depend neither on how the steps and cells are divided into passes nor on the threads.
/// Built for those of the Serial and OpenMP execution spaces that Kokkos has.
template <class ExecutionSpace, int Dim>
class Diffusion {
 public:
  /// Copies share the threads' scratch rows. A pass allocates only if its tiles are larger than any before.
  Diffusion(const ExecutionSpace& space, double rate);

  /// Sets `pass.box` of `to` to `from` after `pass.steps` steps. The fields have one shape and do not overlap.
  /// `poll`, if given, is called now and then on the calling thread, so that messages can move meanwhile.
  void advance(const ExecutionSpace& space, const DiffusionPass& pass, const Field<Dim>& from, const Field<Dim>& to,
               const std::function<void()>& poll = {}) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace halocline
