#pragma once

#include "workloads/context.hpp"

namespace halocline::drivers {

/// The whole program. Returns the exit status: 0 done, 1 failed, 2 bad usage or input.
int run_app(int argc, char** argv, Backend backend);

}  // namespace halocline::drivers
