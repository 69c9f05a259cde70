#pragma once

#include <halocline/comm/communicator.hpp>

namespace halocline::test {

const Communicator& world();

}  // namespace halocline::test
