#pragma once

#include "../workload.hpp"

namespace halocline::drivers::farm {

std::unique_ptr<Workload> make_workload();

}  // namespace halocline::drivers::farm
