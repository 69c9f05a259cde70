#pragma once

#include <array>
#include <cstdint>

// It would make its functions the device's alone, in the pass of a CUDA compiler that only parses this host code.
#define R123_CUDA_DEVICE
#define R123_USE_MULHILO64_CUDA_INTRIN 0
#ifdef __CUDA_ARCH__
#define R123_USE_GNU_UINT128 1
#endif
#include <Random123/philox.h>

#include <halocline/mpi_models/box.hpp>

namespace halocline::detail {

/// The random numbers of one item, such as an event or a learner. They depend on nothing but these arguments.
class RandomStream {
 public:
  enum Purpose : std::uint8_t { event, event_count, weights, bootstrap, table_row, constraint, toy };

  RandomStream(std::uint64_t seed, Purpose purpose, Index item)
      : key_{{seed, purpose}}, counter_{{static_cast<std::uint64_t>(item), 0, 0, 0}} {}

  std::uint64_t bits() {
    if (counter_[1]++ % 4 == 0) bits_ = Philox{}(counter_, key_);
    return bits_[counter_[1] % 4];
  }

  /// Between 0 and 1, and never either.
  double uniform() { return to_uniform(bits()); }

  /// What a new stream's `uniform` gives after `taken` calls, which is a multiple of four.
  [[nodiscard]] std::array<double, 4> four_uniforms(std::uint64_t taken) const {
    const Philox::ctr_type words = Philox{}({{counter_[0], taken + 1, 0, 0}}, key_);
    return {to_uniform(words[1]), to_uniform(words[2]), to_uniform(words[3]), to_uniform(words[0])};
  }

 private:
  using Philox = r123::Philox4x64;

  static double to_uniform(std::uint64_t bits) {
    return (static_cast<double>(static_cast<std::int64_t>(bits >> 12)) + 0.5) * 0x1p-52;
  }

  Philox::key_type key_;
  Philox::ctr_type counter_;
  Philox::ctr_type bits_{};
};

}  // namespace halocline::detail
