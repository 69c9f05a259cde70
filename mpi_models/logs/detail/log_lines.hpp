#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <halocline/mpi_models/link_fit.hpp>

namespace halocline::logs {

/// The sample in a row of NetPIPE's output file or of its screen output, if `words` are such a row.
/// The file has no header; a row is known by its rate agreeing with its size and time.
std::optional<Sample> netpipe_row(std::span<const std::string_view> words);

/// A number in a benchmark's output, which some locales print with a decimal comma.
std::optional<double> log_number(std::string_view word);

/// The characters from a number's decimal mark on.
inline std::size_t decimals(std::string_view number) {
  return number.size() - std::min(number.find_first_of(".,"), number.size());
}

/// Removes what launchers and loggers put before a line: "0: ", "[0] ", "2024-05-01T12:00:00Z ", all up to "<stdout>:".
/// Some put it before each piece of a line.
std::string without_label(std::string_view line);

/// Whether a title or a label names a benchmark whose table looks like a ping-pong's, and does not name ping-pong too.
bool names_look_alike(std::string_view text);

}  // namespace halocline::logs
