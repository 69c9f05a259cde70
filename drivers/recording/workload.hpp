#pragma once

#include "../workload.hpp"

namespace halocline::drivers::recording {

std::unique_ptr<Workload> make_workload();

}  // namespace halocline::drivers::recording
