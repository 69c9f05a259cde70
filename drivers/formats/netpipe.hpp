#pragma once

#include <optional>
#include <span>
#include <string_view>

#include <halocline/mpi_models/link_fit.hpp>

namespace halocline::drivers {

/// The sample in a row of NetPIPE's output file or of its screen output, if `words` are such a row.
/// The file has no header; a row is known by its rate agreeing with its size and time.
std::optional<Sample> netpipe_row(std::span<const std::string_view> words);

/// A number in a benchmark's output, which some locales print with a decimal comma.
std::optional<double> log_number(std::string_view word);

}  // namespace halocline::drivers
