#pragma once

#include <filesystem>
#include <string>

#include <halocline/mpi_models/trace/describe.hpp>

namespace halocline::drivers {

/// An app file, with a comment on where each number came from.
std::string format_described(const trace::Described& described);
/// Such a file ends with a hash of the rest, so that a user's corrections need never be written over.
bool is_as_described(const std::filesystem::path& path);

/// As in "2x2x4".
std::string grid_text(const Point& blocks, int dimensions);

}  // namespace halocline::drivers
