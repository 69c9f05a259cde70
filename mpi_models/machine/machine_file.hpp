#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <string_view>

#include <halocline/mpi_models/machine.hpp>

// The format halocline-machine/1, which docs/machine-file.md describes.

namespace halocline {

/// Throws InputError, with `file_name` and the line.
Machine parse_machine(std::string_view text, std::string_view file_name);
Machine read_machine(const std::filesystem::path& path);

/// A machine file keeps unknown keys as notes. This gives a sentence for each that looks like a slip for a known one.
std::vector<std::string> misspelt_keys(const Machine& machine);

std::string format_machine(const Machine& machine);
/// Writes to a temporary name and renames.
void write_machine(const Machine& machine, const std::filesystem::path& path);

struct LinkCurve {
  const char* key;  ///< In a machine file.
  std::optional<Curve> Link::* member;
};

/// The curves that a link may have beside its ping-pong.
inline constexpr std::array<LinkCurve, 7> link_curves{{{"exchange", &Link::exchange},
                                                       {"overhead", &Link::overhead},
                                                       {"message_stream", &Link::stream},
                                                       {"node_link", &Link::node_link},
                                                       {"mpi_allreduce", &Link::all_reduce},
                                                       {"mpi_bcast", &Link::broadcast},
                                                       {"mpi_gather", &Link::gather}}};

}  // namespace halocline
