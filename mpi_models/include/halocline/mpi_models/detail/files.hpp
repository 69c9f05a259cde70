#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace halocline::detail {

/// The first `limit` bytes of a file, or all if it is shorter. Throws InputError.
std::string read_bytes(const std::filesystem::path& path, std::size_t limit);

/// A text file as UTF-8 with \n line ends. A byte-order mark selects UTF-16. Throws InputError.
std::string read_text(const std::filesystem::path& path);

/// A file that is written under a temporary name, so that `target` is either as it was or complete.
class PendingFile {
 public:
  /// Creates the temporary file beside the target. Throws InputError if it cannot.
  explicit PendingFile(const std::filesystem::path& target);
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;
  /// Removes the temporary file unless it was committed.
  ~PendingFile();

  [[nodiscard]] const std::filesystem::path& temporary() const { return temporary_; }
  void write(std::string_view bytes) const;
  /// Claims the space, where the file system can, so that a full disk shows now. Throws Error.
  void reserve(std::int64_t bytes) const;
  /// Flushes to storage and renames. Throws Error.
  void commit();

 private:
  std::filesystem::path target_;
  std::filesystem::path temporary_;
  int descriptor_ = -1;
};

/// Throws InputError now if `path` could not be written later.
void check_writable(const std::filesystem::path& path);

void write_text(const std::filesystem::path& path, std::string_view text);

}  // namespace halocline::detail
