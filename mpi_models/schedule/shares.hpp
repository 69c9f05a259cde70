#pragma once

// What a master, rank 0, trades with each worker. The real messages and their schedule both follow it.

#include <halocline/mpi_models/schedule.hpp>

namespace halocline {

/// Items of one size, dealt to the ranks in consecutive runs that differ by at most one item, the longer first.
struct Shares {
  Index items = 0;
  Index item_bytes = 1;
  int ranks = 1;

  [[nodiscard]] Index first(int rank) const { return even_cut(items, ranks, rank); }
  [[nodiscard]] Index count(int rank) const { return first(rank + 1) - first(rank); }
  [[nodiscard]] Index bytes(int rank) const { return count(rank) * item_bytes; }
};

// Each appends what starting that operation of a MasterWorker does on `rank`. A wait completes it.
void append_broadcast(Index bytes, int ranks, int rank, Program& program);
void append_scatter(const Shares& shares, int rank, Program& program);
void append_gather(const Shares& shares, int rank, Program& program);

}  // namespace halocline
