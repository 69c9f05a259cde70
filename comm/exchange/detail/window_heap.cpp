#include "window_heap.hpp"

#include <array>
#include <cstdio>
#include <utility>

#include <fmt/format.h>

namespace halocline::detail {
namespace {

/// Collective over the node. Ranks that have not yet retired the same windows leave them for the next time.
void free_retired_windows(const CommunicatorState& communicator) {
  std::string numbers;
  for (const auto& entry : communicator.retired_windows.windows) numbers += fmt::format("{} ", entry.first);
  const auto hash = static_cast<std::int64_t>(std::hash<std::string>{}(numbers) / 2);
  std::array extremes{hash, -hash};
  communicator.node.all_reduce(extremes, Reduction::max);
  if (extremes[0] == -extremes[1]) communicator.retired_windows.free();
}

}  // namespace

WindowHeap::WindowHeap(const CommunicatorState& communicator, std::size_t bytes, bool wanted)
    : communicator_(communicator), number_(communicator.windows_made++) {
  free_retired_windows(communicator);
  std::array<std::int64_t, 1> anyone{wanted && bytes > 0 ? 1 : 0};
  communicator.node.all_reduce(anyone, Reduction::max);
  if (anyone[0] != 0 && communicator.node.size() > 1) {
    try {
      window_ = std::make_unique<mpi::Window>(communicator.node, bytes);
      own_ = {window_->segment(communicator.node.rank()), wanted ? bytes : 0};
    } catch (const Error& error) {
      trouble_ = error.what();
    }
  }

  const mpi::Comm& all = communicator.all;
  std::array<std::int64_t, 1> first{trouble_.empty() ? all.size() : all.rank()};
  all.all_reduce(first, Reduction::min);
  static bool warned = false;
  if (first[0] < all.size() && !std::exchange(warned, true) && first[0] == all.rank())
    fmt::print(stderr, "halocline: warning: {}; using messages instead\n", trouble_);
}

WindowHeap::~WindowHeap() {
  if (window_) communicator_.retired_windows.windows.emplace(number_, std::move(window_));
}

std::optional<std::size_t> WindowHeap::allocate(std::size_t bytes) {
  std::size_t offset = 0;
  for (const auto& [start, length] : used_) {
    if (offset + bytes <= start) break;
    offset = start + length;
  }
  if (offset + bytes > own_.size()) return std::nullopt;
  used_.emplace(offset, bytes);
  return offset;
}

}  // namespace halocline::detail
