#pragma once

#include "../workload.hpp"

namespace halocline::drivers::balance {

std::unique_ptr<Workload> make_workload();

}  // namespace halocline::drivers::balance
