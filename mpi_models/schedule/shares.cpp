#include <halocline/mpi_models/shares.hpp>

namespace halocline {

void append_broadcast(Index bytes, int ranks, int rank, Program& program) {
  append_scatter({.items = ranks, .item_bytes = bytes, .ranks = ranks}, rank, program);
}

void append_scatter(const Shares& shares, int rank, Program& program) {
  if (rank != 0 && shares.bytes(rank) > 0) program.emplace_back(op::Receive{0});
  for (int worker = 1; rank == 0 && worker < shares.ranks; ++worker) {
    if (shares.bytes(worker) > 0) program.emplace_back(op::Send{worker, shares.bytes(worker)});
  }
}

void append_gather(const Shares& shares, int rank, Program& program) {
  if (rank != 0 && shares.bytes(rank) > 0) program.emplace_back(op::Send{0, shares.bytes(rank)});
  for (int worker = 1; rank == 0 && worker < shares.ranks; ++worker) {
    if (shares.bytes(worker) > 0) program.emplace_back(op::Receive{worker});
  }
}

}  // namespace halocline
