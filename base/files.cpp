#include <algorithm>
#include <cerrno>
#include <random>
#include <system_error>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <halocline/base/files.hpp>
#include <halocline/base/refusal.hpp>

namespace halocline {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t piece_bytes = 1 << 20;

std::string failure(std::string_view verb, const fs::path& path) {
  return fmt::format("{}: cannot {}: {}", path.string(), verb, std::generic_category().message(errno));
}

/// Renaming would replace a device or a link itself, and would override a read-only file.
fs::path replaceable(const fs::path& target) {
  std::error_code problem;
  if (fs::exists(target, problem)) {
    if (!fs::is_regular_file(target)) throw InputError(target.string() + ": cannot write: it is not a regular file");
    if (access(target.c_str(), W_OK) != 0) throw InputError(failure("write", target));
    return fs::canonical(target);
  }
  if (problem) reject("{}: cannot write: {}", target.string(), problem.message());
  if (fs::is_symlink(target, problem)) return replaceable(target.parent_path() / fs::read_symlink(target));
  if (!target.has_filename()) reject("cannot write '{}': it names no file", target.string());
  return target;
}

std::string temporary_for(const fs::path& target, unsigned number) {
  return fmt::format("{}.{:08x}.tmp", target.string(), number);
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

std::string read_bytes(const fs::path& path, std::size_t limit) { return InputFile(path).read(limit); }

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
  if (fallocate(descriptor_, 0, 0, bytes) != 0 && (errno == ENOSPC || errno == EDQUOT || errno == EFBIG))
    throw Error(failure("write", target_));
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
    reject("{}: cannot create this folder: {}", path.string(), problem.message());
}

void write_text(const fs::path& path, std::string_view text) {
  PendingFile file(path);
  file.write(text);
  file.commit();
}

}  // namespace halocline
