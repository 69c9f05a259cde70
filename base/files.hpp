#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include <halocline/base/temporary.hpp>

namespace halocline {

inline constexpr std::size_t max_text_bytes = std::size_t{1} << 30;

/// A file that is read from start to end, or in the order that `seek` gives. Throws InputError.
class InputFile {
 public:
  explicit InputFile(const std::filesystem::path& path);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// The next `limit` bytes, or all that are left.
  std::string read(std::size_t limit);
  void seek(std::int64_t offset);

 private:
  std::filesystem::path path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

/// The first `limit` bytes of a file, or all if it is shorter. Throws InputError.
std::string read_bytes(const std::filesystem::path& path, std::size_t limit = max_text_bytes);

/// A file that is written under a temporary name, so that `target` is either as it was or complete.
class PendingFile {
 public:
  /// Creates the temporary file beside the target. Throws InputError if it cannot.
  explicit PendingFile(const std::filesystem::path& target);
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;
  ~PendingFile();

  [[nodiscard]] const std::string& temporary() const { return temporary_.path(); }
  void write(std::string_view bytes) const;
  /// Claims the space, where the file system can, so that a full disk shows now. Throws Error.
  void reserve(std::int64_t bytes) const;
  /// Flushes to storage and renames. Throws Error.
  void commit();

  /// Removes the temporary files that a killed process has left for this target.
  static void remove_leftovers(const std::filesystem::path& target);

 private:
  std::filesystem::path target_;
  Temporary temporary_;
  int descriptor_ = -1;
};

/// Throws now if `path` could not be written later: InputError, or Error if there is no room for `bytes`.
void check_writable(const std::filesystem::path& path, double bytes = 1);

/// With its parents, unless it exists. Throws InputError.
void create_folder(const std::filesystem::path& path);

void write_text(const std::filesystem::path& path, std::string_view text);

}  // namespace halocline
