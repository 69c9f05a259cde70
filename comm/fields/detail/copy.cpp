#include "copy.hpp"

namespace halocline::detail {

Copy Copy::merged() const {
  Copy result = *this;
  result.loops = 0;
  result.listed = -1;
  for (int loop = 0; loop < loops; ++loop) {
    const bool by_list = loop == listed && (owned.list != no_list || ghost.list != no_list);
    if (counts[loop] == 1 && !by_list) continue;
    const int last = result.loops - 1;
    const auto continues = [&](const End& end, const End& so_far) {
      return end.strides[loop] == (last < 0 ? result.run_bytes : so_far.strides[last] * result.counts[last]);
    };
    if (!by_list && (last < 0 || last != result.listed) && continues(owned, result.owned) &&
        continues(ghost, result.ghost)) {
      (last < 0 ? result.run_bytes : result.counts[last]) *= counts[loop];
      continue;
    }
    const int next = result.loops++;
    if (by_list) result.listed = next;
    result.counts[next] = counts[loop];
    result.owned.strides[next] = owned.strides[loop];
    result.ghost.strides[next] = ghost.strides[loop];
  }
  if (result.loops == 0) result.counts[result.loops++] = 1;
  return result;
}

}  // namespace halocline::detail
