#pragma once

#include <optional>

#include <halocline/base/statistics.hpp>
#include <halocline/comm/trace.hpp>

#include "workloads/context.hpp"

namespace halocline::drivers {

/// Times the job itself, without its input and output, and traces it if the user has asked for that.
class JobClock {
 public:
  /// Collective; the ranks leave it together.
  explicit JobClock(const Context& context) {
    if (context.trace_folder.empty()) {
      context.world->barrier();
    } else {
      trace_.emplace(*context.world, context.trace_folder, context.job_name);
    }
    watch_ = {};
  }

  /// Collective. Returns this rank's seconds.
  double stop() {
    const double seconds = watch_.seconds();
    if (trace_) trace_->finish();
    return seconds;
  }

 private:
  std::optional<Trace> trace_;
  Stopwatch watch_;
};

}  // namespace halocline::drivers
