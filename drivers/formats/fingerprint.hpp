#pragma once

#include <filesystem>
#include <string>

namespace halocline::drivers {

/// Tells a file's contents from others, on any host: its size, and a hash of all of it or of 64 MiB from all over it.
/// Throws InputError.
std::string fingerprint_of(const std::filesystem::path& path);

}  // namespace halocline::drivers
