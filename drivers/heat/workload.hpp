#pragma once

#include "../workload.hpp"

namespace halocline::drivers::heat {

std::unique_ptr<Workload> make_workload();

}  // namespace halocline::drivers::heat
