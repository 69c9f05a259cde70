#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include <halocline/mpi_models/detail/temporary.hpp>

namespace halocline::detail {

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

/// Gives a text file in pieces, as UTF-8 with \n line ends. The file may be in UTF-16. Throws InputError.
class TextReader {
 public:
  explicit TextReader(const std::filesystem::path& path) : file_(path) {}

  /// Appends about a megabyte. False if nothing was left.
  bool append_to(std::string& text);

 private:
  std::string from_utf16(const std::string& bytes);

  InputFile file_;
  std::size_t bytes_read_ = 0;
  std::shared_ptr<void> converter_;
  std::string unconverted_;  // the start of a character whose end is in the next piece
  bool after_return_ = false;
};

/// The first `limit` bytes of a file, or all if it is shorter. Throws InputError.
std::string read_bytes(const std::filesystem::path& path, std::size_t limit);

/// All that a TextReader gives.
std::string read_text(const std::filesystem::path& path);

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

}  // namespace halocline::detail
