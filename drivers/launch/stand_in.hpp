#pragma once

// Running a program in this process's stead, so that a launcher or a shell cannot tell the difference.

#include "launch/process.hpp"

namespace halocline::drivers {

/// Runs it with this process's streams, passes signals on, and returns its wait status. It dies with this process.
int stand_in_for(const Invocation& invocation);

/// With the same exit status, or by the same signal.
[[noreturn]] void end_as(int wait_status);

}  // namespace halocline::drivers
