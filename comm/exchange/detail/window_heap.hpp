#pragma once

#include <map>
#include <optional>
#include <string>

#include "runtime/detail/communicator_state.hpp"

namespace halocline::detail {

/// A node's shared window, in which each rank hands out pieces of its own segment without asking the others.
class WindowHeap {
 public:
  /// Collective over the node. Without `wanted`, or if the node cannot provide the window, the heap has no room.
  WindowHeap(const CommunicatorState& communicator, std::size_t bytes, bool wanted);
  WindowHeap(const WindowHeap&) = delete;
  WindowHeap& operator=(const WindowHeap&) = delete;
  /// Retires the window to the communicator, which must still exist.
  ~WindowHeap();

  /// The offset of a piece of this rank's segment.
  std::optional<std::size_t> allocate(std::size_t bytes);
  void release(std::size_t offset) { used_.erase(offset); }

  [[nodiscard]] std::byte* address(int node_rank, std::size_t offset) const {
    return window_->segment(node_rank) + offset;
  }

  [[nodiscard]] std::span<std::byte> own_segment() const { return own_; }
  /// Why `allocate` may give nothing.
  [[nodiscard]] std::string trouble() const { return trouble_.empty() ? "the window has no room" : trouble_; }

 private:
  const CommunicatorState& communicator_;
  int number_;
  std::unique_ptr<mpi::Window> window_;
  std::string trouble_;
  std::span<std::byte> own_;
  std::map<std::size_t, std::size_t> used_;  // offset -> bytes
};

}  // namespace halocline::detail
