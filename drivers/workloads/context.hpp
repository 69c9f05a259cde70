#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <halocline/base/refusal.hpp>
#include <halocline/comm/codec.hpp>
#include <halocline/comm/communicator.hpp>
#include <halocline/mpi_models/machine.hpp>

#include "formats/array_part.hpp"

namespace halocline::drivers {

enum class Backend : std::uint8_t { serial, openmp, cuda };

constexpr std::string_view name_of(Backend backend) {
  return backend == Backend::serial ? "serial" : backend == Backend::openmp ? "openmp" : "cuda";
}

/// For the work that has no kernels for a GPU.
constexpr Backend on_host(Backend backend) { return backend == Backend::cuda ? Backend::openmp : backend; }

/// Where a command runs.
struct Context {
  Backend backend = Backend::serial;
  const Communicator* world = nullptr;  ///< Null in a command that is not parallel.
  bool shows_plans = false;
  bool quiet = false;             ///< It makes no notes and gives no warnings.
  std::string trace_folder{};     ///< For a JobClock; empty for no trace.
  std::string job_name{};         ///< In the trace.
  std::string checkpoint_path{};  ///< For Checkpoints; empty for none.
  double checkpoint_seconds = 0;  ///< Of work, from one to the next.

  [[nodiscard]] bool speaks() const { return world == nullptr || world->rank() == 0; }

  // To standard error, from one rank.
  void note(std::string_view text) const;
  void warn(std::string_view text) const;
  template <class First, class... Rest>
  void note(fmt::format_string<First, Rest...> text, First&& first, Rest&&... rest) const {
    note(fmt::format(text, std::forward<First>(first), std::forward<Rest>(rest)...));
  }
  template <class First, class... Rest>
  void warn(fmt::format_string<First, Rest...> text, First&& first, Rest&&... rest) const {
    warn(fmt::format(text, std::forward<First>(first), std::forward<Rest>(rest)...));
  }
  /// Times mean little when threads take turns on a core.
  void warn_if_oversubscribed() const;

  // Collective: rank 0 does the work, and every rank gets its result or its error.
  template <class Work>
  [[nodiscard]] auto from_root(const Work& work) const {
    return world == nullptr ? work() : halocline::from_root(*world, work);
  }
  void do_on_root(const std::function<void()>& work) const;
  /// Gives every rank rank 0's values.
  template <class... Values>
  void share(Values&... values) const {
    ((values = from_root([&] { return std::move(values); })), ...);
  }
  [[nodiscard]] Machine read_machine(const std::string& path) const;
  [[nodiscard]] NpyHeader read_npy_header(const std::string& path, NpyTypes types = NpyTypes::floats) const;
  /// Throws now if there is no room for a large output. An empty path stands for no file.
  void check_room(const std::string& path, double bytes) const;
  /// The same for an array of doubles, which all ranks must be able to write together.
  void check_room_for_array(const std::string& path, const std::vector<std::int64_t>& shape) const;

  /// Throws InputError if the ranks of some node need more memory than it has or the job may use; the kernel would
  /// grant it, and kill the job when it is touched. `setting` begins the message, as in "at depth 4".
  void check_memory(std::string_view setting, const std::function<double(int rank)>& bytes_of) const;

  /// Collective. Notes every rank's description of an exchange.
  void show_plan(const std::string& description) const;
};

/// `request` is a number of nodes, or the ranks of each with commas between.
Communicator emulate_nodes(const Communicator& world, std::string_view request);

/// From now on, std::bad_alloc has words for a user.
void explain_failed_allocations();

}  // namespace halocline::drivers
