#pragma once

#include "../workload.hpp"

namespace halocline::drivers::matmul {

std::unique_ptr<Workload> make_workload();

}  // namespace halocline::drivers::matmul
