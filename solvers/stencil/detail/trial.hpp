#pragma once

#include <halocline/kernels/stencil/tiling.hpp>

#include "engine.hpp"

namespace halocline::stencil {

struct TrialResult {
  Blocking blocking;
  double slowness = 1;  ///< How much longer than `rough_seconds` it takes.
};

/// Decides what the options leave open of the blocking. The rule of thumb names a few candidates. If it cannot tell
/// them apart, and the job is long enough to pay for it, each is timed on a part of the caller's fields, which it only
/// reads. Collective. `packed` says that those have contiguous rows and the same strides, on every rank.
template <class T>
TrialResult choose_blocking(const Setting& setting, const Backend<T>& backend, HostPasses<T>& passes,
                            const typename Engine<T>::Call& call, bool packed);

}  // namespace halocline::stencil
