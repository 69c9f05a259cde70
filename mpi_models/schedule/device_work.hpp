#pragma once

// What a rank has its GPU do. These kinds of computation take the same time whatever the rank's threads and the node's
// busy cores are, but ranks that share a GPU take turns on it.

#include <string>
#include <string_view>

#include <halocline/mpi_models/schedule.hpp>

namespace halocline::device {

/// The parent of all those kinds in a machine file.
inline constexpr std::string_view kinds = "device";

constexpr bool has_kind(std::string_view kind) { return kind.substr(0, kind.find('/')) == kinds; }

// By the call:
inline constexpr const char* launch_kind = "device/launch";  ///< One more kernel or copy in a queue.
inline constexpr const char* wait_kind = "device/wait";      ///< An empty kernel, and the fence after it.
// By the byte:
inline constexpr const char* copy_kind = "device/copy";
inline constexpr const char* to_host_kind = "device/to_host";  ///< Into pinned memory.
inline constexpr const char* from_host_kind = "device/from_host";
inline constexpr const char* pageable_kind = "device/pageable";  ///< To or from ordinary memory of the host.

/// Appends one kernel or copy, with its launch; nothing if it has no units.
void append_queued(op::Compute compute, Program& program);
/// After some of those.
void append_fence(Program& program);

/// What a Halo does with a phase, through pinned memory, until it returns from its start.
void append_halo_start(const HaloPhase& phase, int rank, std::int64_t cell_bytes, Transport transport,
                       Program& program);
/// And in its finish.
void append_halo_finish(const HaloPhase& phase, int rank, std::int64_t cell_bytes, Program& program);

}  // namespace halocline::device
