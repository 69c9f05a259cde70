#pragma once

// A schedule with its prices and its pairs of ranks looked up once, in the flat form that the simulator steps through.

#include <variant>
#include <vector>

#include "pricer.hpp"

namespace halocline::detail {

namespace step {

struct Compute {
  double seconds;
};
struct Send {
  int pipe;  // one for each sender, receiver and tag
  int price;
};
struct Receive {
  int pipe;
};
struct Wait {};
struct Outlast {
  int waits;  // for the next send, receive or join
};
struct Collective {
  int group;
  int cost;
};
struct Join {  // a collective that does not block
  int group;
  int cost;
  int awaits;
};
struct Begin {
  std::int64_t count;  // at least 1
};
struct End {
  std::size_t body;  // where the repeat's first step is
};

}  // namespace step

using Step = std::variant<step::Compute, step::Send, step::Receive, step::Wait, step::Outlast, step::Collective,
                          step::Join, step::Begin, step::End>;

struct PricedSchedule {
  struct Pipe {
    int from;
    int to;
    bool one_sided = false;
  };

  [[nodiscard]] std::size_t ranks() const { return first_step.size() - 1; }
  [[nodiscard]] bool shares_links() const { return single_sharing + repeated_sharing > 0; }

  // By its own numbers for the ranks:
  std::vector<int> job_ranks;
  std::vector<int> nodes;  ///< Numbered anew too.

  std::vector<Step> steps;                 ///< One rank's after another's.
  std::vector<std::size_t> first_step{0};  ///< Of each rank, and then the end.
  std::vector<Price> prices;
  std::vector<CollectiveCost> collective_costs;
  std::vector<Pipe> pipes;
  std::vector<op::Group> groups;
  Traffic traffic;
  double link_seconds = 0;  ///< For which all network messages together occupy links.
  double busiest_link_seconds = 0;
  // About how many pairs of messages share a node's link, outside repeats and in one iteration of each:
  double single_sharing = 0;
  double repeated_sharing = 0;
};

/// Of some `ranks`, which rise. Their messages to other ranks count as traffic but are left out, and collectives keep
/// their price.
PricedSchedule price_schedule(const Schedule& schedule, std::vector<int> ranks, Pricer& pricer);

}  // namespace halocline::detail
