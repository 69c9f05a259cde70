#pragma once

#include <memory>
#include <span>

#include <halocline/kernels/spaces.hpp>
#include <halocline/solvers/chunks/problem.hpp>

namespace halocline::chunks {

/// The chunks of a pattern that are on this rank.
class Pieces {
 public:
  virtual ~Pieces() = default;

  /// Makes room for a chunk. With `fresh`, it has its starting values.
  virtual void add(Index id, bool fresh) = 0;
  virtual void remove(Index id) = 0;
  /// All that must move with it.
  virtual std::span<std::byte> state(Index id) = 0;
  /// What it gives a peer, and where it takes the peer's.
  virtual std::span<std::byte> edge(Index id, Index peer) = 0;
  virtual std::span<std::byte> ghosts(Index id, Index peer) = 0;

  /// After each exchange.
  virtual void advance(Index id, Index iteration) = 0;
  /// The chunks' checksums add up.
  virtual std::uint64_t checksum(Index id) = 0;
};

// The problem must outlive them.
std::unique_ptr<Pieces> make_signals(const Problem& problem);
std::unique_ptr<Pieces> make_slabs(const Problem& problem, const AnySpace& any_space);

}  // namespace halocline::chunks
