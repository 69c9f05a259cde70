#pragma once

#include "../workload.hpp"

namespace halocline::drivers::app {

std::unique_ptr<Workload> make_workload();

}  // namespace halocline::drivers::app
