#pragma once

#include <optional>

#include "priced_schedule.hpp"

namespace halocline::detail {

/// How many times more effort the first iterations of a schedule take to follow than there is for them.
double excess_effort(const PricedSchedule& schedule);

/// A schedule's prices take ranks to be in step. Those that are not leave links idle at times, and at others get in
/// each other's way. That builds up, so this follows ever more iterations flow by flow, until the answer settles or the
/// effort is spent. The rest differ from their prices as much as the last that it added.
///
/// Returns the fraction by which the job is slower than `priced_seconds`, or nothing if it cannot be followed.
std::optional<double> loss_out_of_step(const PricedSchedule& schedule, double priced_seconds);

}  // namespace halocline::detail
