#pragma once

#include <memory>

#include "workloads/command.hpp"

namespace halocline::drivers::rlnc {

std::unique_ptr<Command> make_apply();

}  // namespace halocline::drivers::rlnc
