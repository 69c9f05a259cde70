#pragma once

#include "field_layout.hpp"

namespace halocline::detail {

/// One for each index of a View, and one over the words of an element.
inline constexpr int max_loops = max_field_rank + 1;
using Counters = PlainArray<Index, max_loops>;

/// Some cells of a field, with all their components, on their way into a message, out of one, or to the same field's
/// ghosts: nested loops, the fastest first, round a run of bytes. The host and the devices both follow this.
struct Copy {
  static constexpr Index no_list = -1;

  /// In bytes, from the start of the field or of its part of the message.
  struct End {
    Index offset = 0;
    Counters strides{};
    Index list = no_list;  ///< Where in the plan's lists the indices begin that stand for the listed loop's counter.
  };

  int loops = 0;
  int listed = -1;  ///< The loop over an IndexMap's items.
  Index element_bytes = 0;
  Index run_bytes = 0;
  Counters counts{};
  End owned;  ///< The end that is nearer to the cells' owner.
  End ghost;

  [[nodiscard]] Index runs() const {
    Index all = 1;
    for (int loop = 0; loop < loops; ++loop) all *= counts[loop];
    return all;
  }
  [[nodiscard]] Index bytes() const { return runs() * run_bytes; }

  /// The same in as few loops as can be, and at least one.
  [[nodiscard]] Copy merged() const;
};

}  // namespace halocline::detail
