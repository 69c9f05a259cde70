#include "failure.hpp"

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <mutex>
#include <string>
#include <thread>

#include <fmt/format.h>

#include <halocline/base/temporary.hpp>

#include "mpi.hpp"

namespace halocline::detail {
namespace {

const std::terminate_handler default_handler = std::get_terminate();
const std::thread::id main_thread = std::this_thread::get_id();
int own_rank = 0;
int all_ranks = 1;
std::string why_broken;

/// All ranks usually throw this kind together. The others give rank 0 the time to end the job, so that there is one
/// message, and speak only if it does not.
[[noreturn]] void end_job_together(std::string_view cause, int status) {
  if (own_rank != 0) std::this_thread::sleep_for(std::chrono::seconds(3));
  end_job(cause, status);
}

[[noreturn]] void on_terminate() {
  try {
    if (const std::exception_ptr error = std::current_exception()) std::rethrow_exception(error);
  } catch (const InputError& error) {
    end_job_together(error.what(), 2);
  } catch (const AgreedError& error) {
    end_job_together(error.what(), 1);
  } catch (const std::exception& error) {
    end_job(error.what(), 1);
  } catch (...) {
    end_job("an exception that is no std::exception", 1);
  }
  default_handler();
  std::abort();
}

}  // namespace

void end_job(std::string_view cause, int status) {
  static std::mutex first_thread;
  first_thread.lock();
  Temporary::remove_all();
  std::cout.flush();
  std::fflush(nullptr);
  const std::string who = all_ranks > 1 ? fmt::format("rank {}: ", own_rank) : "";
  std::fputs(fmt::format("halocline: {}{}\n", who, cause).c_str(), stderr);
  // Other threads may not call MPI. Launchers also end a job when a rank exits with a failure.
  if (all_ranks == 1 || std::this_thread::get_id() != main_thread) std::_Exit(status);
  std::this_thread::sleep_for(std::chrono::milliseconds(100));  // or the launcher may drop the message
  mpi::abort_job(status);
}

void mark_job_broken(std::string_view cause) { why_broken = cause; }

void end_job_if_broken() {
  if (!why_broken.empty()) end_job(why_broken, 1);
}

void end_job_for_exception(int rank, int ranks) {
  own_rank = rank;
  all_ranks = ranks;
  on_terminate();
}

void end_job_on_uncaught_exceptions(int rank, int ranks) {
  own_rank = rank;
  all_ranks = ranks;
  if (std::get_terminate() == default_handler) std::set_terminate(on_terminate);
}

}  // namespace halocline::detail
