#pragma once

#include "../workload.hpp"

namespace halocline::drivers::matvec {

std::unique_ptr<Workload> make_workload();

}  // namespace halocline::drivers::matvec
