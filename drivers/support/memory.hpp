#pragma once

#include <functional>
#include <string_view>

#include <halocline/comm/communicator.hpp>

namespace halocline::drivers {

/// Throws InputError if the ranks of some node need more memory than it has; the kernel would grant it, and kill the
/// job when it is touched. `setting` begins the message, as in "at depth 4". Collective.
void check_memory(const Communicator& world, std::string_view setting, const std::function<double(int rank)>& bytes_of);

}  // namespace halocline::drivers
