#pragma once

// The format halocline-machine/1, which docs/machine-file.md describes.

#include <filesystem>
#include <string>
#include <string_view>

#include <halocline/mpi_models/machine.hpp>

namespace halocline {

/// Throws InputError, with `file_name` and the line.
Machine parse_machine(std::string_view text, std::string_view file_name);
Machine read_machine(const std::filesystem::path& path);

/// A machine file keeps unknown keys as notes. This gives a sentence for each that looks like a slip for a known one.
std::vector<std::string> misspelt_keys(const Machine& machine);

std::string format_machine(const Machine& machine);
/// Writes to a temporary name and renames.
void write_machine(const Machine& machine, const std::filesystem::path& path);

}  // namespace halocline
