#pragma once

#include <string_view>

namespace halocline::detail {

/// Writes the cause, and ends every rank. Any thread may call it.
[[noreturn]] void end_job(std::string_view cause, int status);

/// Notes that ranks may now wait for each other for ever, even if the program catches the error.
void mark_job_broken(std::string_view cause);
/// Calls `end_job` if the job is so marked.
void end_job_if_broken();

/// Makes std::terminate call `end_job`, unless the program has a handler of its own.
void end_job_on_uncaught_exceptions(int rank, int ranks);

/// Ends it for the exception that is being handled, as that handler would.
[[noreturn]] void end_job_for_exception(int rank, int ranks);

/// What a rank that has failed in `Communicator::agree` does until the others arrive. The exchange engine sets it.
inline void (*answer_waiting_peers)() = nullptr;

}  // namespace halocline::detail
