#pragma once

// From recordings of one program at a few rank counts to a description that holds at others.
// docs/how-traces-are-read.md gives the method.

#include <memory>

#include <halocline/mpi_models/description.hpp>
#include <halocline/mpi_models/trace/recording.hpp>

namespace halocline::trace {

/// The largest recording, and what a description of the others says of it.
struct SelfCheck {
  struct Figure {
    double recorded = 0;
    double predicted = 0;
  };

  Figure messages;
  Figure bytes;
  Figure collectives;  ///< That a rank takes part in.
  Figure computation;  ///< Seconds, with free communication.
  Figure seconds;      ///< On typical links, with a rank on each node.
};

struct Described {
  struct Input {
    int ranks = 0;
    Point blocks{};
    Index steps = 0;            ///< Of its main loop; 0 if it has none.
    bool shared_cores = false;  ///< So its processor time was taken.
  };

  app::Description app;
  std::vector<Input> inputs;       ///< By rising ranks.
  std::optional<SelfCheck> check;  ///< It takes two recordings.
  double irregular_share = 0;      ///< Of the largest recording's messages or bytes, whichever is more.
  int record_next = 0;             ///< The ranks that would settle a doubt; 0 if there is none.
};

/// In a `weak` series the work grows with the ranks. Throws InputError if two recordings have equally many.
Described describe(std::vector<std::shared_ptr<const Recording>> recordings, bool weak);

}  // namespace halocline::trace
