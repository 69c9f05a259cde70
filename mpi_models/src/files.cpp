#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <random>
#include <system_error>

#include <fcntl.h>
#include <fmt/format.h>
#include <iconv.h>
#include <unistd.h>

#include <halocline/mpi_models/detail/files.hpp>
#include <halocline/mpi_models/error.hpp>

namespace halocline::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_text_bytes = std::size_t{1} << 30;

std::string failure(std::string_view verb, const fs::path& path) {
  return fmt::format("{}: cannot {}: {}", path.string(), verb, std::generic_category().message(errno));
}

std::string from_utf16(std::string bytes, const fs::path& path) {
  std::string text(2 * bytes.size(), '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  if (in_left > 0) {
    throw InputError(fmt::format("{}: broken UTF-16 at byte {}", path.string(), bytes.size() - in_left));
  }
  text.resize(text.size() - out_left);
  return text;
}

void unify_line_ends(std::string& text) {
  std::size_t kept = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\r' && text[i + 1] == '\n') continue;
    text[kept++] = text[i] == '\r' ? '\n' : text[i];
  }
  text.resize(kept);
}

}  // namespace

std::string read_bytes(const fs::path& path, std::size_t limit) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
  if (!file) throw InputError(failure("read", path));
  std::string bytes;
  std::array<char, 1 << 16> block{};
  while (const std::size_t count =
             std::fread(block.data(), 1, std::min(block.size(), limit - bytes.size()), file.get())) {
    bytes.append(block.data(), count);
  }
  if (std::ferror(file.get()) != 0) throw InputError(failure("read", path));
  return bytes;
}

std::string read_text(const fs::path& path) {
  std::string text = read_bytes(path, max_text_bytes);
  if (text.size() == max_text_bytes) throw InputError(path.string() + ": a text file must be under 1 GiB");
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) text = from_utf16(std::move(text), path);
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  unify_line_ends(text);
  return text;
}

PendingFile::PendingFile(const fs::path& target) : target_(target) {
  std::error_code ignored;
  const fs::file_status status = fs::status(target, ignored);
  if (fs::exists(status)) {
    // Renaming would replace a device or a link itself, and would override a read-only file.
    if (!fs::is_regular_file(status)) throw InputError(target.string() + ": cannot write: it is not a regular file");
    if (access(target.c_str(), W_OK) != 0) throw InputError(failure("write", target));
    target_ = fs::canonical(target);
  }
  if (!target_.has_filename()) throw InputError(fmt::format("cannot write '{}': it names no file", target.string()));
  temporary_ = target_;
  temporary_ += fmt::format(".{:08x}.tmp", std::random_device{}());
  descriptor_ = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor_ < 0) throw InputError(failure("write", target));
  if (fs::exists(status)) fs::permissions(temporary_, status.permissions(), ignored);
}

PendingFile::~PendingFile() {
  close(descriptor_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void PendingFile::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) throw Error(failure("write", target_));
    if (written > 0) bytes.remove_prefix(written);
  }
}

void PendingFile::reserve(std::int64_t bytes) const {
  // Unlike posix_fallocate, this does not write the whole file where the file system cannot reserve.
  if (fallocate(descriptor_, 0, 0, bytes) != 0 && (errno == ENOSPC || errno == EDQUOT || errno == EFBIG)) {
    throw Error(failure("write", target_));
  }
}

void PendingFile::commit() {
  if (fsync(descriptor_) != 0 || std::rename(temporary_.c_str(), target_.c_str()) != 0) {
    throw Error(failure("write", target_));
  }
  temporary_.clear();
}

void check_writable(const fs::path& path) { const PendingFile attempt(path); }

void write_text(const fs::path& path, std::string_view text) {
  PendingFile file(path);
  file.write(text);
  file.commit();
}

}  // namespace halocline::detail
