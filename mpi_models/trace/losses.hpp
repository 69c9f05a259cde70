#pragma once

// Where the ranks' time went that was not work. docs/how-traces-are-read.md gives the method.

#include <halocline/mpi_models/trace/replay.hpp>

namespace halocline::trace {

struct Loss {
  enum class Cause : std::uint8_t { imbalance, serial, stolen, recorder, communication };

  Cause cause = Cause::imbalance;
  double seconds = 0;  ///< Summed over the ranks.
  Carrier carrier{};   ///< Of communication.
  // What is most behind it, as far as one thing is:
  int rank = -1;
  int peer = -1;
  Id span = none;  ///< Of that rank: a task, or one instance of a kernel or a call.

  /// `imbalance`, `serial`, `stolen`, `recorder`, a mechanism, or `other` for calls without one.
  [[nodiscard]] std::string_view name() const;
};

/// The work and the losses add up to the ranks times the wall time.
struct Account {
  double wall_seconds = 0;
  // The run's length on the other clocks:
  double processor_seconds = 0;
  double unstolen_seconds = 0;
  double work_seconds = 0;
  double overhead_seconds =
      0;  ///< That the tracing took, summed over the ranks. It is in no other figure but the wall time.
  std::vector<Loss> losses{};  ///< The largest first.
};

Account account_for(const Recording& recording);

}  // namespace halocline::trace
