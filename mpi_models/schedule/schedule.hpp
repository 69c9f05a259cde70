#pragma once

// What a job does, without the doing. It names peers and amounts; a placement and a machine supply the seconds.

#include <compare>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

#include <halocline/mpi_models/halo_geometry.hpp>
#include <halocline/mpi_models/mechanism.hpp>

namespace halocline {

namespace op {

struct Compute {
  std::string kind;              ///< The name of its cost in a machine file.
  double units = 0;              ///< Of the rank's busiest thread.
  double working_set_bytes = 0;  ///< Of the whole rank.
  double work = 0;        ///< The rank's share of `Schedule::total_work`. Overheads have none, and may lack a cost.
  double dispatches = 1;  ///< How often it sets the rank's threads to work.
  double thread_imbalance = 1;  ///< The busiest thread's share of `work`, over an even share.
};

/// Does not block. Messages between two ranks that have the same tag are received in the order in which they were sent.
struct Send {
  int peer = 0;
  std::int64_t bytes = 0;
  Transport transport = Transport::message;
  std::int64_t reply_bytes = 0;  ///< What the peer sends meanwhile, which Transport::automatic also weighs.
  bool in_place = false;  ///< Through the window, where the peer reads the bytes as they lie. Only a flag travels.
  bool polled = true;     ///< The computation before the next wait calls MPI now and then.
  int tag = 0;
  int outlasts = 0;          ///< So many waits pass it over, and the next completes it.
  bool synchronous = false;  ///< It waits for its receive, however short it is.
  bool one_sided = false;    ///< The peer lists no receive for it, nor for any other message with its tag.
};

/// Does not block.
struct Receive {
  int peer = 0;
  int tag = 0;
  int outlasts = 0;  ///< As for a Send.
};

/// Waits for every receive so far, and for every send that is past its link's eager limit.
struct Wait {};

/// The ranks first, first + stride, ...
struct Group {
  int first = 0;
  int count = 1;
  int stride = 1;
  /// If not null, the `count` ranks are these. All of them must name the same list.
  std::shared_ptr<const std::vector<int>> listed{};

  [[nodiscard]] int rank_of(int member) const { return listed ? (*listed)[member] : first + member * stride; }
  // Spelt out, since nvcc takes defaulted ones for constexpr.
  friend std::strong_ordering operator<=>(const Group& a, const Group& b) {
    return std::tie(a.first, a.count, a.stride, a.listed) <=> std::tie(b.first, b.count, b.stride, b.listed);
  }
  friend bool operator==(const Group& a, const Group& b) { return (a <=> b) == 0; }
};

/// Every rank of the group lists its collectives in the same order, and agrees on which of them block.
struct Collective {
  enum class Kind : std::uint8_t { barrier, broadcast, all_reduce, gather, all_gather, all_to_all };
  static constexpr int everyone = -1;
  static constexpr int no_one = -2;

  Kind kind = Kind::barrier;
  Group group;
  std::int64_t bytes = 0;  ///< Of one rank; in an all-to-all, for each other rank.
  bool blocks = true;
  // If it does not, a wait completes it:
  int outlasts = 0;       ///< As for a Send.
  int awaits = everyone;  ///< Or the one rank whose part this rank needs.

  /// A gather or an all-to-all that the program makes of messages, which then count as traffic.
  bool of_messages = false;
};

struct Repeat;

}  // namespace op

using Operation = std::variant<op::Compute, op::Send, op::Receive, op::Wait, op::Collective, op::Repeat>;
using Program = std::vector<Operation>;

struct op::Repeat {
  std::int64_t count = 0;
  Program body;
};

/// An assumption, and how far the real time may lie below and above a prediction because of it. Each is a standard
/// deviation of the time's natural logarithm, so 0.1 is about 10 %.
struct Doubt {
  enum class Of : std::uint8_t { all, computation, communication };

  std::string assumption;
  double below = 0;
  double above = 0;
  Of of = Of::all;  ///< The part of the time that a schedule's doubt concerns. A prediction's are of all.
};

/// A range is meant to hold the real time 8 times in 10, so it reaches this many standard deviations to each side.
inline constexpr double range_deviations = 1.28;

struct Schedule {
  int ranks = 1;
  double total_work = 0;  ///< The whole computation on one core, in any unit.
  std::function<Program(int rank)> program_of;
  std::vector<std::string> assumptions{};  ///< What it takes for granted; a prediction lists them.
  std::vector<Doubt> doubts{};             ///< More of them, which also widen the range.
  std::int64_t repetitions = 1;            ///< The programs do the job so many times over; a prediction is for one.
  double waiting = 0;  ///< For each second of communication, so many more that the programs do not show.
  /// Each rank keeps pace with its neighbours, and none has a part of its own. So regions can stand for a huge job.
  bool uniform = false;
  std::size_t most_followed_operations = 1 << 22;  ///< In all ranks' programs. With more, a job counts as huge.
};

/// The kind of computation that moves one byte within a rank.
inline constexpr std::string_view copy_kind = "copy";
/// The kind whose unit is to start and join a rank's threads. Its samples' busy cores are those threads.
inline constexpr std::string_view dispatch_kind = "dispatch";
/// The kind whose unit is a second, on any machine.
inline constexpr std::string_view seconds_kind = "seconds";

/// Appends what starting `phase` does on `rank`: its receives, its sends and its copies to itself.
void append_halo_start(const HaloPhase& phase, int rank, std::int64_t cell_bytes, Transport transport,
                       double working_set_bytes, Program& program);

}  // namespace halocline
