#pragma once

#include "../workload.hpp"

namespace halocline::drivers::rlnc {

std::unique_ptr<Workload> make_workload();

}  // namespace halocline::drivers::rlnc
