#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <random>
#include <system_error>

#include <fcntl.h>
#include <fmt/format.h>
#include <iconv.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <halocline/mpi_models/detail/files.hpp>
#include <halocline/mpi_models/error.hpp>

namespace halocline::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_text_bytes = std::size_t{1} << 30;
constexpr std::size_t piece_bytes = 1 << 20;

std::string failure(std::string_view verb, const fs::path& path) {
  return fmt::format("{}: cannot {}: {}", path.string(), verb, std::generic_category().message(errno));
}

void unify_line_ends(std::string& text) {
  std::size_t kept = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\r' && text[i + 1] == '\n') continue;
    text[kept++] = text[i] == '\r' ? '\n' : text[i];
  }
  text.resize(kept);
}

/// Renaming would replace a device or a link itself, and would override a read-only file.
fs::path replaceable(const fs::path& target) {
  std::error_code problem;
  if (fs::exists(target, problem)) {
    if (!fs::is_regular_file(target)) throw InputError(target.string() + ": cannot write: it is not a regular file");
    if (access(target.c_str(), W_OK) != 0) throw InputError(failure("write", target));
    return fs::canonical(target);
  }
  if (problem) throw InputError(fmt::format("{}: cannot write: {}", target.string(), problem.message()));
  if (fs::is_symlink(target, problem)) return replaceable(target.parent_path() / fs::read_symlink(target));
  if (!target.has_filename()) throw InputError(fmt::format("cannot write '{}': it names no file", target.string()));
  return target;
}

std::string temporary_for(const fs::path& target, unsigned number) {
  return fmt::format("{}.{:08x}.tmp", target.string(), number);
}

/// iconv's name for the UTF-16 that a file begins with, or null. Without a byte-order mark, two Latin characters tell.
const char* utf16_of(std::string_view start) {
  if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF")) return "UTF-16";
  const auto has_latin_at = [&](std::size_t low, std::size_t high) {
    return start.size() >= 4 && start[low] != 0 && start[high] == 0 && start[low + 2] != 0 && start[high + 2] == 0;
  };
  if (has_latin_at(0, 1)) return "UTF-16LE";
  return has_latin_at(1, 0) ? "UTF-16BE" : nullptr;
}

}  // namespace

InputFile::InputFile(const fs::path& path) : path_(path), file_(std::fopen(path.c_str(), "rb"), std::fclose) {
  if (!file_) throw InputError(failure("read", path));
}

std::string InputFile::read(std::size_t limit) {
  std::string bytes;
  while (bytes.size() < limit && std::feof(file_.get()) == 0) {
    const std::size_t held = bytes.size();
    bytes.resize(held + std::min(std::clamp<std::size_t>(held, 4096, piece_bytes), limit - held));
    bytes.resize(held + std::fread(&bytes[held], 1, bytes.size() - held, file_.get()));
    if (std::ferror(file_.get()) != 0) throw InputError(failure("read", path_));
  }
  return bytes;
}

void InputFile::seek(std::int64_t offset) {
  if (fseeko(file_.get(), offset, SEEK_SET) != 0) throw InputError(failure("read", path_));
}

bool TextReader::append_to(std::string& text) {
  std::string piece = file_.read(piece_bytes);
  const bool first = bytes_read_ == 0;
  const bool more = !piece.empty();
  bytes_read_ += piece.size();
  if (const char* const encoding = first ? utf16_of(piece) : nullptr)
    converter_.reset(iconv_open("UTF-8", encoding), iconv_close);
  if (converter_) piece = from_utf16(piece);
  if (first && piece.starts_with("\xEF\xBB\xBF")) piece.erase(0, 3);
  if (after_return_ && piece.starts_with('\n')) piece.erase(0, 1);
  after_return_ = piece.ends_with('\r');
  if (piece.find('\r') != std::string::npos) unify_line_ends(piece);
  text += piece;
  return more;
}

std::string TextReader::from_utf16(const std::string& bytes) {
  unconverted_ += bytes;
  std::string text(2 * unconverted_.size(), '\0');
  char* in = unconverted_.data();
  char* out = text.data();
  std::size_t in_left = unconverted_.size();
  std::size_t out_left = text.size();
  iconv(converter_.get(), &in, &in_left, &out, &out_left);
  if (in_left > 0 && (errno != EINVAL || bytes.empty()))
    throw InputError(fmt::format("{}: broken UTF-16 at byte {}", file_.path().string(), bytes_read_ - in_left));
  unconverted_.erase(0, unconverted_.size() - in_left);
  text.resize(text.size() - out_left);
  return text;
}

std::string read_bytes(const fs::path& path, std::size_t limit) { return InputFile(path).read(limit); }

std::string read_text(const fs::path& path) {
  const auto check_size = [&](std::uintmax_t bytes) {
    if (bytes >= max_text_bytes) throw InputError(path.string() + ": a text file must be under 1 GiB");
  };
  if (std::error_code ignored; fs::is_regular_file(path, ignored)) check_size(fs::file_size(path));
  std::string text;
  for (TextReader reader(path); reader.append_to(text);) check_size(text.size());  // a pipe has no size
  return text;
}

PendingFile::PendingFile(const fs::path& target)
    : target_(replaceable(target)),
      temporary_(temporary_for(target_, std::random_device{}())),
      descriptor_(open(temporary().c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) throw InputError(failure("write", target));
  if (std::error_code ignored; fs::exists(target_, ignored))
    fs::permissions(temporary(), fs::status(target_).permissions(), ignored);
}

PendingFile::~PendingFile() { close(descriptor_); }

void PendingFile::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) throw Error(failure("write", target_));
    if (written > 0) bytes.remove_prefix(written);
  }
}

void PendingFile::reserve(std::int64_t bytes) const {
  // A claim that fails would first fill the disk, for everyone.
  if (struct statvfs disk = {}; fstatvfs(descriptor_, &disk) == 0 && disk.f_blocks > 0 &&
                                static_cast<std::uint64_t>(bytes) > disk.f_bavail * disk.f_frsize) {
    errno = ENOSPC;
    throw Error(failure("write", target_));
  }
  // Unlike posix_fallocate, this does not write the whole file where the file system cannot reserve.
  if (fallocate(descriptor_, 0, 0, bytes) != 0 && (errno == ENOSPC || errno == EDQUOT || errno == EFBIG)) {
    throw Error(failure("write", target_));
  }
}

void PendingFile::commit() {
  if (fsync(descriptor_) != 0 || std::rename(temporary().c_str(), target_.c_str()) != 0)
    throw Error(failure("write", target_));
}

void PendingFile::remove_leftovers(const fs::path& target) {
  const fs::path whole = fs::absolute(replaceable(target));
  std::error_code ignored;
  for (const fs::path& path : fs::directory_iterator(whole.parent_path(), ignored)) {
    unsigned number = 0;
    if (std::sscanf(path.stem().extension().c_str(), ".%8x", &number) == 1 && path == temporary_for(whole, number))
      fs::remove(path, ignored);
  }
}

void check_writable(const fs::path& path, double bytes) {
  PendingFile(path).reserve(static_cast<std::int64_t>(std::min(bytes, 0x1p62)));
}

void create_folder(const std::filesystem::path& path) {
  std::error_code problem;
  if (std::error_code ignored; std::filesystem::create_directories(path, problem), !is_directory(path, ignored))
    throw InputError(fmt::format("{}: cannot create this folder: {}", path.string(), problem.message()));
}

void write_text(const fs::path& path, std::string_view text) {
  PendingFile file(path);
  file.write(text);
  file.commit();
}

}  // namespace halocline::detail
