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
  int pipe;  // one for each sender and receiver
  Mechanism mechanism;
  Price price;
};
struct Receive {
  int pipe;
};
struct Wait {};
struct Collective {
  int group;
  Mechanism mechanism;
  double seconds;
};
struct Begin {
  std::int64_t count;  // at least 1
};
struct End {
  std::size_t body;  // where the repeat's first step is
};

}  // namespace step

using Step =
    std::variant<step::Compute, step::Send, step::Receive, step::Wait, step::Collective, step::Begin, step::End>;

struct PricedSchedule {
  struct Pipe {
    int from;
    int to;
  };

  std::vector<std::vector<Step>> steps;  ///< By rank.
  std::vector<Pipe> pipes;
  std::vector<op::Group> groups;
  Traffic traffic;
};

PricedSchedule price_schedule(const Schedule& schedule, Pricer& pricer);

}  // namespace halocline::detail
