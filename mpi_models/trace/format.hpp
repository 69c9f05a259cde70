#pragma once

// One rank's file of a trace: the format's name, and then records of 32 bytes in the writer's byte order.
// docs/trace-format.md describes it. The numbers of the enumerators are part of the format.

#include <cstdint>
#include <string>
#include <string_view>

namespace halocline::trace {

inline constexpr std::size_t record_bytes = 32;
/// The first record, padded with zeros.
inline constexpr std::string_view format_line = "halocline-trace/2\n";
/// It lacks only one-sided transfers, so it is read alike.
inline constexpr std::string_view first_format_line = "halocline-trace/1\n";

inline std::string file_name(int rank) { return "rank-" + std::to_string(rank) + ".trace"; }

/// The first byte of a record.
enum class Kind : std::uint8_t {
  // A Stamp:
  enter = 1,
  leave,
  // A Text:
  name,     ///< The next name; they count from 0.
  group,    ///< The next communicator's ranks in the job, as 32-bit integers.
  summary,  ///< Lines of a key, a space and a value. It ends the file.
  // A Transfer, inside the call that it belongs to:
  send,
  receive,
  probe,  ///< The call found this message, and left it for a receive.
  collective,
  complete,  ///< Of a request. For a receive it gives the actual peer and tag.
  withdraw,  ///< The request was cancelled.
};

/// What a rank does between an `enter` and its `leave`. From `send` on they are calls, which never hold other calls.
enum class Activity : std::uint8_t { run, region, kernel, task, send, receive, wait, collective, other };

constexpr bool is_call(Activity activity) { return activity >= Activity::send; }

enum class Pattern : std::uint8_t {
  barrier,
  broadcast,
  reduce,
  all_reduce,
  scan,
  gather,
  scatter,
  all_gather,
  all_to_all,
  reduce_scatter,
};

/// How a message travels.
enum class Way : std::uint8_t {
  message,
  window,
  in_place,     ///< Through a window, where the peer reads the bytes as they lie.
  synchronous,  ///< As a message that waits for its receive.
  one_sided,    ///< To or from the peer's memory, without a call there.
};

/// Of the messages that stand for a collective.
inline constexpr std::int32_t collective_tag = -100;

/// At `wall` on this rank's clock, rank 0's showed `offset` more, give or take `error`. In nanoseconds.
struct Alignment {
  std::int64_t wall = 0;
  std::int64_t offset = 0;
  std::int64_t error = 0;
};

/// In nanoseconds.
struct Times {
  std::int64_t wall = 0;       ///< The node's monotonic clock.
  std::int64_t processor = 0;  ///< Of the thread.
  std::int64_t stolen = 0;     ///< For which the thread could have run, and something else did.

  friend constexpr Times operator-(const Times& a, const Times& b) {
    return {a.wall - b.wall, a.processor - b.processor, a.stolen - b.stolen};
  }
  constexpr Times& operator+=(const Times& more) { return *this = *this - (Times{} - more); }
};

struct Stamp {
  Kind kind;
  Activity activity{};
  std::uint16_t unused = 0;
  std::uint32_t name = 0;  ///< For a task, its number.
  Times times;
};

/// Followed by its bytes, padded to whole records.
struct Text {
  Kind kind;
  std::uint8_t unused = 0;
  std::uint16_t also_unused = 0;
  std::uint32_t reserved = 0;
  std::uint64_t bytes = 0;
  std::uint64_t instance = 0;  ///< Tells communicators of the same ranks apart.
  std::uint64_t spare = 0;
};

struct Transfer {
  static constexpr std::int32_t any = -1;
  static constexpr std::uint64_t blocking = 0;

  Kind kind{};
  Pattern pattern{};
  Way way{};
  std::uint8_t unused = 0;
  std::uint32_t group = 0;
  std::int32_t peer = any;  ///< Its rank in the job. For a collective, the root.
  std::int32_t tag = 0;
  std::int64_t bytes = 0;  ///< For a collective, this rank's own part.
  std::uint64_t request = blocking;
};

static_assert(sizeof(Stamp) == record_bytes && sizeof(Text) == record_bytes && sizeof(Transfer) == record_bytes);

}  // namespace halocline::trace
