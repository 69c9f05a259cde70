#pragma once

// The parts of `advise`'s answer that need only the advice.

#include <halocline/mpi_models/advice.hpp>

#include "report/text.hpp"

namespace halocline::drivers {

/// Of the layouts that are tied, the first with the fewest nodes.
const Candidate& choice_of(const Advice& advice);

Json layout_json(const Candidate& candidate);
/// The first `most` layouts, and what is to be said of those that are tied.
std::string ranking_text(const Advice& advice, std::size_t most, int sockets_per_node);
Report scaling_report(const Advice& advice);
Report left_out_report(const Advice& advice);
/// The three that move the answer most, beginning with `limits`. The JSON has the others too.
Report assumptions_report(const Advice& advice, std::vector<std::string> limits);

inline bool has_rank_a_socket(const Layout& layout, int sockets_per_node) {
  return sockets_per_node > 1 && layout.ranks_per_node == sockets_per_node;
}

}  // namespace halocline::drivers
