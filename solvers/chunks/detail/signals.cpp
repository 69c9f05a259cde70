// The paper's Com1 and Com2, which only communicate. Each chunk here also averages what it gets into its own values,
// so that a message that went astray would show in the checksum.

#include <bit>
#include <map>

#include <halocline/kernels/block.hpp>
#include <halocline/kernels/spaces.hpp>

#include "pieces.hpp"

namespace halocline::chunks {
namespace {

class Signals final : public Pieces {
 public:
  explicit Signals(const Problem& problem) : seed_(scramble(problem.seed)) {}

  void add(Index id, bool fresh) override {
    const Rows rows = chunks_[id] = Rows("halocline::balance::signals", 3, signal_floats);
    for (Index i = 0; fresh && i < signal_floats; ++i)
      rows(own, i) = static_cast<float>(scramble(seed_ + id * signal_floats + i) >> 40) * 0x1p-24F;
  }
  void remove(Index id) override { chunks_.erase(id); }

  std::span<std::byte> state(Index id) override { return row(id, own); }
  std::span<std::byte> edge(Index id, Index) override { return row(id, own); }
  std::span<std::byte> ghosts(Index id, Index peer) override { return row(id, own + peer - id); }

  void advance(Index id, Index) override {
    const Rows& rows = chunks_.at(id);
    const float* const before = &rows(own - 1, 0);
    const float* const after = &rows(own + 1, 0);
    float* const values = &rows(own, 0);
    Kokkos::parallel_for("halocline::balance::average", Kokkos::RangePolicy<LightestSpace>(0, signal_floats),
                         [=](Index i) { values[i] = 0.25F * (before[i] + after[i]) + 0.5F * values[i]; });
  }

  std::uint64_t checksum(Index id) override {
    const Rows& rows = chunks_.at(id);
    std::uint64_t sum = 0;
    for (Index i = 0; i < signal_floats; ++i)
      sum += scramble(scramble(id * signal_floats + i) ^ std::bit_cast<std::uint32_t>(rows(own, i)));
    return sum;
  }

 private:
  using Rows = Kokkos::View<float**, Kokkos::LayoutRight, Kokkos::HostSpace>;
  static constexpr Index own = 1;  // between its peers' rows

  std::span<std::byte> row(Index id, Index which) {
    return std::as_writable_bytes(std::span(&chunks_.at(id)(which, 0), signal_floats));
  }

  std::uint64_t seed_;
  std::map<Index, Rows> chunks_;
};

}  // namespace

std::unique_ptr<Pieces> make_signals(const Problem& problem) { return std::make_unique<Signals>(problem); }

}  // namespace halocline::chunks
