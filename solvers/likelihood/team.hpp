#pragma once

#include <optional>
#include <string_view>

#include <halocline/comm/timers.hpp>
#include <halocline/kernels/likelihood/events.hpp>
#include <halocline/kernels/spaces.hpp>

namespace halocline::likelihood {

/// The name under which the time in each evaluation's reduction is kept. It includes waiting for the slowest rank.
inline constexpr std::string_view mpi_timer = "mpi";

/// Who shares a sample and its fit. Whatever takes a team is collective over it.
class Team {
 public:
  /// The calling thread alone. It uses neither MPI nor Kokkos, so each thread of a dispatch may have a fit of its own.
  Team() = default;
  /// These ranks, with the threads of `space`. Any timers must outlive it.
  Team(const AnySpace& space, Communicator world, Timers* timers = nullptr)
      : ranks_(Ranks{space, std::move(world)}), timers_(timers) {}

  [[nodiscard]] Deal deal() const { return ranks_ ? Deal{ranks_->world.rank(), ranks_->world.size()} : Deal{}; }

  /// Calls `body` with an execution space, or with ThisThread.
  template <class Body>
  auto on_threads(const Body& body) const {  // NOLINT(modernize-use-nodiscard): it may be void
    return ranks_ ? with_space(ranks_->space, body) : body(ThisThread{});
  }

  template <class Work>
  auto timed(std::string_view name, const Work& work) const {  // NOLINT(modernize-use-nodiscard): likewise
    if (timers_ == nullptr) return work();
    const auto scope = timers_->time(name);
    return work();
  }

  void add_up(std::span<ExactSum> sums) const {
    if (ranks_) ranks_->world.add_up(sums);
  }
  [[nodiscard]] Index least(Index own) const { return ranks_ ? ranks_->world.all_reduce(own, Reduction::min) : own; }
  [[nodiscard]] std::string broadcast(const std::string& bytes, int root) const {
    return ranks_ ? ranks_->world.broadcast(bytes, root) : bytes;
  }

 private:
  struct Ranks {
    AnySpace space;
    Communicator world;
  };

  std::optional<Ranks> ranks_;
  Timers* timers_ = nullptr;
};

}  // namespace halocline::likelihood
