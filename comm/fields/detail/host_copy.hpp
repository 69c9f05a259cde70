#pragma once

#include <span>

#include "copy.hpp"
#include "exchange/detail/copy_bytes.hpp"
#include "executor.hpp"

namespace halocline::detail {

/// A Copy between two places in the host's memory.
struct HostCopy {
  const Copy& copy;
  bool reverse = false;  ///< From its ghost end to its owned one.
  std::byte* to = nullptr;
  const std::byte* from = nullptr;
  const Index* lists = nullptr;

  /// Threads share it, if it is large.
  void run(const Workers& workers, const std::string& label) const;
  /// The same through `move`. Unless it is `shared`, one thread takes the runs in their order.
  void run(const Workers& workers, const std::string& label, MoveRuns move, bool shared) const;
};

/// So many runs of `bytes`, on the calling thread.
void copy_row(std::byte* to, Index to_stride, const std::byte* from, Index from_stride, Index count, Index bytes);

inline bool worth_threads(const Copy& copy) {
  return copy.runs() * divide_up(copy.run_bytes, line_bytes) >= Workers::min_threaded_lines;
}

/// Zeroes a buffer with the threads that will pack it.
void touch(const Workers& workers, std::span<std::byte> buffer);

}  // namespace halocline::detail
