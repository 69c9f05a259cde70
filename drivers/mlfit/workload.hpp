#pragma once

#include "../workload.hpp"

namespace halocline::drivers::mlfit {

std::unique_ptr<Workload> make_workload();

}  // namespace halocline::drivers::mlfit
