#pragma once

#include <atomic>
#include <memory>
#include <optional>

#include <halocline/mpi_models/chain.hpp>

#include "exchange/detail/window_heap.hpp"

namespace halocline::detail {

/// A station's panels, and for each of its ranks a count of panels: those that the first has made ready, and those that
/// each other has finished reading.
class PanelStore {
 public:
  using Count = std::atomic_ref<Index>;

  /// Collective.
  PanelStore(const Communicator& communicator, const PanelStream& stream, bool wants_window);

  /// With the nodes that did provide a window.
  [[nodiscard]] const Chain& chain() const { return *chain_; }
  [[nodiscard]] std::span<std::byte> all() const { return panels_; }
  [[nodiscard]] std::span<std::byte> panel(Index index) const;
  [[nodiscard]] Count count_of(std::size_t member) const;

 private:
  /// Processors fetch cache lines in pairs.
  static constexpr std::size_t count_bytes = 128;

  [[nodiscard]] std::size_t bytes_for(const Chain& chain, int leader) const;

  PanelStream stream_;
  std::optional<WindowHeap> heap_;
  std::optional<Chain> chain_;
  std::unique_ptr<std::byte[]> own_;  // NOLINT(modernize-avoid-c-arrays): a vector would touch it too early
  std::byte* counts_ = nullptr;
  std::span<std::byte> panels_;
};

}  // namespace halocline::detail
