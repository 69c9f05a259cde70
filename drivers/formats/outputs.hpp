#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

// The one rule for what a command may write. An output replaces none of the command's inputs, no other output, and no
// file of another kind; and it is known to be writable before the work starts.

namespace halocline::drivers {

struct FileKind {
  std::string name;  ///< As in "a machine file".
  /// Whether a file that exists, and is not empty, may give way to a new one of this kind.
  std::function<bool(const std::filesystem::path&)> includes;
};

/// Of the JSON files whose format is halocline-FAMILY, in any version.
FileKind json_kind(std::string name, std::string_view family);
/// Of the files that begin so.
FileKind kind_beginning(std::string name, std::string start);

struct Output {
  std::string path;
  FileKind kind;
  bool in_place = false;      ///< It may be the next state of an input of its kind.
  bool makes_folder = false;  ///< Its folder need not exist yet.
};

/// A trace folder counts as one file, under the name of its first.
std::string trace_file(const std::string& folder);
Output trace_output(const std::string& folder);
Output npy_output(const std::string& path);

/// What a command reads and writes. An empty path stands for no file.
struct Files {
  std::vector<std::string> inputs{};
  std::vector<Output> outputs{};

  [[nodiscard]] Files with(const Files& more) const;
};

/// By this process alone. Throws InputError.
void check_outputs(const Files& files);

std::uint64_t hash_of(std::string bytes);
/// Tells a file's contents from others, on any host: its size, and a hash of all of it or of 64 MiB from all over it.
/// Throws InputError.
std::string fingerprint_of(const std::filesystem::path& path);

}  // namespace halocline::drivers
