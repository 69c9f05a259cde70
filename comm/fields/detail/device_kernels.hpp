#pragma once

// A phase's copies, for all fields and neighbours, as one kernel with a thread for each small piece.

#include <cstdint>

#include "copy.hpp"

namespace halocline::detail {

/// A Copy, with its places in a device's memory.
struct PlacedCopy {
  Copy copy;  ///< Its runs are what one thread takes.
  std::byte* owned = nullptr;
  std::byte* ghost = nullptr;
  Index first_thread = 0;
  // In an accumulation:
  int argument = 0;
  int first_of_field = 0;  ///< A field's copies lie together in the table, in the order in which they count.
  int end_of_field = 0;
  Counters corner{};  ///< By loop: its first indices in the field, or its first position in the chains.
};

/// All pointers are to the device's memory.
struct CopyTable {
  /// An entry of `chains` is twice the position of the next entry for the same item, or zero; plus this if there was an
  /// earlier one.
  static constexpr Index follows = 1;

  const PlacedCopy* copies = nullptr;
  int count = 0;
  Index threads = 0;
  const Index* lists = nullptr;
  const Index* chains = nullptr;  ///< Null on a grid.

  /// Returns which copy the thread works for, and sets its loops' counters.
  HALOCLINE_ON_ANY_DEVICE int locate(Index thread, Counters& position) const {
    int first = 0;
    for (int left = count; left > 1; left -= left / 2) {
      if (copies[first + left / 2].first_thread <= thread) first += left / 2;
    }
    const Copy& copy = copies[first].copy;
    auto rest = static_cast<std::uint64_t>(thread - copies[first].first_thread);
    for (int loop = 0; loop < max_loops; ++loop) {  // a fixed length, which keeps the counters in registers
      const bool last = loop + 1 >= copy.loops;
      position[loop] = static_cast<Index>(last ? rest : rest % copy.counts[loop]);
      rest = last ? 0 : rest / copy.counts[loop];
    }
    return first;
  }

  [[nodiscard]] HALOCLINE_ON_ANY_DEVICE Index offset(const Copy& copy, const Copy::End& end,
                                                     const Counters& position) const {
    Index bytes = end.offset;
    for (int loop = 0; loop < max_loops; ++loop) {
      if (loop >= copy.loops) continue;
      const bool listed = loop == copy.listed && end.list != Copy::no_list;
      bytes += (listed ? lists[end.list + position[loop]] : position[loop]) * end.strides[loop];
    }
    return bytes;
  }
};

/// Takes runs of 1, 2, 4 or 8 bytes that are aligned so.
struct CopyKernel {
  CopyTable table;
  bool reverse = false;

  HALOCLINE_ON_ANY_DEVICE void operator()(Index thread) const {
    Counters position;
    const PlacedCopy& placed = table.copies[table.locate(thread, position)];
    const Copy& copy = placed.copy;
    std::byte* const owned = placed.owned + table.offset(copy, copy.owned, position);
    std::byte* const ghost = placed.ghost + table.offset(copy, copy.ghost, position);
    std::byte* const to = reverse ? owned : ghost;
    const std::byte* const from = reverse ? ghost : owned;
    if (copy.run_bytes == 8) return move<std::uint64_t>(to, from);
    if (copy.run_bytes == 4) return move<std::uint32_t>(to, from);
    if (copy.run_bytes == 2) return move<std::uint16_t>(to, from);
    *to = *from;
  }

  template <class Word>
  HALOCLINE_ON_ANY_DEVICE static void move(std::byte* to, const std::byte* from) {
    *reinterpret_cast<Word*>(to) = *reinterpret_cast<const Word*>(from);
  }
};

/// Several ghosts may stand for one element. The thread of the first takes them all, in the table's order, and the
/// others rest. So there are no atomics, and the bits are the host's. `Scalars` are those of the call's arguments.
template <class... Scalars>
struct AccumulateKernel {
  CopyTable table;
  Reduction reduction = Reduction::sum;

  HALOCLINE_ON_ANY_DEVICE void operator()(Index thread) const {
    Counters position;
    const int own = table.locate(thread, position);
    const PlacedCopy& placed = table.copies[own];
    std::byte* const element = placed.owned + table.offset(placed.copy, placed.copy.owned, position);
    table.chains == nullptr ? take_from_boxes(own, position, element) : take_from_chain(own, position, element);
  }

  HALOCLINE_ON_ANY_DEVICE void take_from_boxes(int own, const Counters& position, std::byte* element) const {
    const PlacedCopy& first = table.copies[own];
    for (int i = first.first_of_field; i < first.end_of_field; ++i) {
      const PlacedCopy& other = table.copies[i];
      Counters there{};
      bool inside = true;
      for (int loop = 0; loop < max_loops; ++loop) {
        if (loop >= other.copy.loops) continue;
        there[loop] = first.corner[loop] + position[loop] - other.corner[loop];
        inside = inside && there[loop] >= 0 && there[loop] < other.copy.counts[loop];
      }
      if (inside && i < own) return;
      if (inside) take(other, there, element);
    }
  }

  HALOCLINE_ON_ANY_DEVICE void take_from_chain(int own, Counters position, std::byte* element) const {
    const PlacedCopy* placed = table.copies + own;
    const int loop = placed->copy.listed;
    Index link = table.chains[placed->corner[loop] + position[loop]];
    if ((link & CopyTable::follows) != 0) return;
    take(*placed, position, element);
    for (Index next = link / 2; next != 0; next = table.chains[next] / 2) {
      while (next >= placed->corner[loop] + placed->copy.counts[loop]) ++placed;
      position[loop] = next - placed->corner[loop];
      take(*placed, position, element);
    }
  }

  HALOCLINE_ON_ANY_DEVICE void take(const PlacedCopy& placed, const Counters& position, std::byte* element) const {
    const std::byte* const ghost = placed.ghost + table.offset(placed.copy, placed.copy.ghost, position);
    int argument = 0;
    ((argument++ == placed.argument
          ? combine(reduction, *reinterpret_cast<Scalars*>(element), *reinterpret_cast<const Scalars*>(ghost))
          : void()),
     ...);
  }
};

}  // namespace halocline::detail
