#pragma once

#include <functional>
#include <string_view>

#include <halocline/comm/communicator.hpp>

namespace halocline::drivers {

/// Throws InputError if the ranks of some node need more memory than it has or the job may use; the kernel would grant
/// it, and kill the job when it is touched. `setting` begins the message, as in "at depth 4". Collective.
void check_memory(const Communicator& world, std::string_view setting, const std::function<double(int rank)>& bytes_of);

/// From now on, std::bad_alloc has words for a user.
void explain_failed_allocations();

}  // namespace halocline::drivers
