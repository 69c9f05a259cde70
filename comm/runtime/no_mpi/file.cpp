#include <cerrno>
#include <cstring>
#include <utility>

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include "runtime/detail/mpi.hpp"

namespace halocline::detail::mpi {
namespace {

[[noreturn]] void fail(std::string_view call) { throw Error(fmt::format("{} failed: {}", call, std::strerror(errno))); }

/// Moves the region's bytes with `transfer`, which is pread or pwrite, as many rows at a time as lie end to end.
template <class Span, class Transfer>
void transfer_rows(int descriptor, const FileRegion& region, Span data, std::string_view call, Transfer transfer) {
  Index run = region.counts.back();
  for (Index axis = std::ssize(region.counts) - 1; axis > 0 && region.counts[axis] == region.extents[axis]; --axis)
    run *= region.counts[axis - 1];
  for (Index cell = 0; cell * region.element_bytes < std::ssize(data); cell += run) {
    Index offset = region.offset_of(cell);
    for (Span left = data.subspan(cell * region.element_bytes, run * region.element_bytes); !left.empty();) {
      const ssize_t done = transfer(descriptor, left.data(), left.size(), offset);
      if (done < 0 && errno == EINTR) continue;
      if (done < 0) fail(call);
      if (done == 0)
        throw Error(fmt::format("only part of {} bytes could be moved: the file ends at {}", data.size(), offset));
      left = left.subspan(done);
      offset += done;
    }
  }
}

}  // namespace

struct File::Handle {
  int descriptor = -1;
};

File::File(const Comm& /*comm*/, const std::string& path, Access access) : handle_(std::make_unique<Handle>()) {
  handle_->descriptor = open(path.c_str(), (access == Access::read ? O_RDONLY : O_RDWR) | O_CLOEXEC);
  if (handle_->descriptor < 0) fail("open");
}

File::~File() {
  if (handle_->descriptor >= 0) ::close(handle_->descriptor);
}

void File::read(const FileRegion& region, Bytes data) {
  transfer_rows(handle_->descriptor, region, data, "read", pread);
}

void File::write(const FileRegion& region, ConstBytes data) {
  transfer_rows(handle_->descriptor, region, data, "write", pwrite);
}

void File::close() {
  if (::close(std::exchange(handle_->descriptor, -1)) != 0) fail("close");
}

}  // namespace halocline::detail::mpi
