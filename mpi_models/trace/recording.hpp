#pragma once

// A trace in memory, with its clocks aligned and each message joined to both of its ends.

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <map>
#include <span>
#include <string>
#include <vector>

#include <halocline/mpi_models/placement.hpp>
#include <halocline/mpi_models/trace/format.hpp>

namespace halocline::trace {

/// A place in one of the lists below.
using Id = std::uint32_t;
inline constexpr Id none = std::numeric_limits<Id>::max();

constexpr double to_seconds(std::int64_t nanoseconds) { return 1e-9 * static_cast<double>(nanoseconds); }
std::string_view name_of(Activity activity);

/// Either end of a span. Wall time counts from the first rank's start, and the others from this rank's.
struct Mark {
  Times times;
  Id span = 0;
  bool enters = false;
};

struct Span {
  Activity activity{};
  bool in_task = false;
  Id name = 0;  ///< For a task, its number.
  Id enter = 0;
  Id leave = 0;
  Id first_action = 0;
  Id actions = 0;
};

/// What a call does for a message or a meeting. A blocking call both starts and finishes it.
struct Action {
  enum class Role : std::uint8_t { send, receive, join, probe, sent, received, joined };

  Role role{};
  Id subject = 0;

  [[nodiscard]] bool is_meeting() const { return role == Role::join || role == Role::joined; }
  [[nodiscard]] bool is_sender() const { return role == Role::send || role == Role::sent; }
  /// Whether it may have to wait for another rank.
  [[nodiscard]] bool waits() const { return role >= Role::probe; }
};

/// One rank's part in a message or a meeting, by the spans of its calls.
struct Side {
  int rank = 0;
  Id posted = none;
  Id completed = none;
};

struct Message {
  Side from;
  Side to;           ///< Without calls, if the transfer is one-sided.
  Id probed = none;  ///< The receiver's call that first found it.
  Id group = 0;
  int tag = 0;
  int lane = 0;  ///< The messages of a lane are received in the order in which they were sent.
  std::int64_t bytes = 0;
  Mechanism mechanism = Mechanism::shared;
  Way way{};
};

/// A collective operation.
struct Meeting {
  Pattern pattern{};
  Mechanism mechanism = Mechanism::shared;  ///< The slowest between its ranks.
  Id group = 0;
  int root = -1;
  std::int64_t bytes = 0;             ///< The mean of the ranks' own parts.
  std::int64_t full = 0;              ///< When the last rank joined.
  std::vector<Side> sides{};          ///< By rising rank.
  std::vector<std::int64_t> parts{};  ///< The bytes of each side.

  /// Null for a rank that has no part in it.
  [[nodiscard]] const Side* side_of(int rank) const {
    const auto found = std::ranges::lower_bound(sides, rank, {}, &Side::rank);
    return found != sides.end() && found->rank == rank ? &*found : nullptr;
  }
};

/// One rank's share of a trace. Its first span is the run, which holds all others.
struct Track {
  std::string host;
  double memory_bytes = 0;
  std::int64_t overhead = 0;  ///< The part of its stolen time that the tracing itself took.
  std::vector<Mark> marks;
  std::vector<Span> spans;
  std::vector<Action> actions;

  [[nodiscard]] const Times& begin(Id span) const { return marks[spans[span].enter].times; }
  [[nodiscard]] const Times& end(Id span) const { return marks[spans[span].leave].times; }
  [[nodiscard]] Times length(Id span) const { return end(span) - begin(span); }
  [[nodiscard]] std::span<const Action> actions_of(Id span) const {
    return std::span(actions).subspan(spans[span].first_action, spans[span].actions);
  }
};

struct Recording {
  std::string program;
  std::string emulated;
  Placement placement;
  std::vector<Track> tracks;  ///< By rank.
  std::vector<std::string> names;
  std::vector<std::vector<int>> groups;  ///< The ranks of each communicator.
  std::vector<Message> messages;         ///< Between different ranks.
  std::vector<Meeting> meetings;
  std::map<std::string, std::int64_t> unmodelled;  ///< Calls, by name.
  std::int64_t unmatched = 0;                      ///< Sends, receives and collectives whose other sides are missing.
  std::int64_t clock_error = 0;                    ///< At most, against rank 0's.

  [[nodiscard]] int ranks() const { return static_cast<int>(tracks.size()); }
  [[nodiscard]] std::string label(const Span& span) const;
  /// What a user should know before trusting anything that is made of it.
  [[nodiscard]] std::vector<std::string> gaps() const;
};

/// Throws InputError.
Recording read_recording(const std::filesystem::path& folder);

}  // namespace halocline::trace
