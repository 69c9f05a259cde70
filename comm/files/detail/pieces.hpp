#pragma once

#include <functional>
#include <span>
#include <vector>

#include <halocline/comm/communicator.hpp>
#include <halocline/comm/stored_arrays.hpp>

namespace halocline::detail {

/// A Box with any number of axes.
struct Slab {
  std::vector<Index> start;
  std::vector<Index> counts;

  [[nodiscard]] Index elements() const;
};

Slab slab_of(const ArrayShare& share);
/// A piece of that, in memory.
AnyArray part_of(const ArrayShare& share, const Slab& piece);
/// With the axis that is fastest in the file last.
ArrayShare in_file_order(ArrayShare share, AxisOrder order);

/// Is given a piece, and room for its values in C order.
using MovePiece = std::function<void(const Slab& piece, std::span<std::byte> bytes)>;

/// Collective. Cuts each rank's `own` into pieces of a few megabytes, and calls `move` inside Communicator::agree, as
/// often on every rank: one that has run out gets empty pieces. Given a file's `chunk`, no cut goes through one.
void move_pieces(const Communicator& communicator, const Slab& own, int element_bytes, const MovePiece& move,
                 std::span<const Index> chunk = {});

/// Collective. Some MPI libraries do not report a failed open to all ranks, so the usual cause is ruled out first.
void check_visible(const Communicator& communicator, const std::filesystem::path& path,
                   const std::filesystem::path& name);

}  // namespace halocline::detail
