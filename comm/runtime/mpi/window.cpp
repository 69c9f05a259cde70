#include <array>

#include <fmt/format.h>
#include <sys/statvfs.h>

#include <halocline/mpi_models/error.hpp>

#include "handle.hpp"

namespace halocline::detail::mpi {
namespace {

constexpr std::size_t page_bytes = 4096;

/// A full /dev/shm gives no error when a window is made, only SIGBUS when it is touched. So look first.
void check_room(const Comm& node, std::size_t bytes) {
  constexpr std::int64_t kept_for_mpi = 4 << 20;  // by each rank, for segments that it has yet to touch
  struct statvfs shm = {};
  std::array free{statvfs("/dev/shm", &shm) == 0 ? static_cast<std::int64_t>(shm.f_bavail * shm.f_frsize) : 0};
  std::array needed{static_cast<std::int64_t>(bytes) + kept_for_mpi};
  node.all_reduce(free, Reduction::min);
  node.all_reduce(needed, Reduction::sum);
  if (needed[0] > free[0])
    throw Error(fmt::format("/dev/shm has {} bytes free, and a shared window needs {}", free[0], needed[0]));
}

}  // namespace

struct Window::Handle {
  Handle() = default;
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() {
    if (!locked || !release.allowed()) return;
    MPI_Win_unlock_all(window);
    MPI_Win_free(&window);
  }

  MPI_Win window = MPI_WIN_NULL;
  bool locked = false;
  Release release;
};

Window::Window(const Comm& node, std::size_t bytes) : handle_(std::make_unique<Handle>()) {
  bytes += page_bytes;  // MPI promises no alignment
  check_room(node, bytes);

  // Segments that need not touch each other can each lie in their own rank's memory.
  MPI_Info info = MPI_INFO_NULL;
  check(MPI_Info_create(&info), "MPI_Info_create");
  check(MPI_Info_set(info, "alloc_shared_noncontig", "true"), "MPI_Info_set");
  void* base = nullptr;
  const int code = MPI_Win_allocate_shared(static_cast<MPI_Aint>(bytes), 1, info, node.handle().comm,
                                           static_cast<void*>(&base), &handle_->window);
  check(MPI_Info_free(&info), "MPI_Info_free");

  int* model = nullptr;
  int known = 0;
  if (code == MPI_SUCCESS) {
    check(MPI_Win_set_errhandler(handle_->window, MPI_ERRORS_RETURN), "MPI_Win_set_errhandler");
    check(MPI_Win_get_attr(handle_->window, MPI_WIN_MODEL, static_cast<void*>(&model), &known), "MPI_Win_get_attr");
  }
  std::array<std::int64_t, 1> usable{known != 0 && *model == MPI_WIN_UNIFIED ? 1 : 0};
  node.all_reduce(usable, Reduction::min);
  if (usable[0] == 0) throw Error("this MPI gives no shared window with the unified memory model");

  check(MPI_Win_lock_all(MPI_MODE_NOCHECK, handle_->window), "MPI_Win_lock_all");
  handle_->locked = true;
}

Window::~Window() = default;

std::byte* Window::segment(int node_rank) const {
  MPI_Aint bytes = 0;
  int unit = 0;
  void* base = nullptr;
  check(MPI_Win_shared_query(handle_->window, node_rank, &bytes, &unit, static_cast<void*>(&base)),
        "MPI_Win_shared_query");
  // Mappings start on a page, so every rank rounds up to the same byte.
  auto room = static_cast<std::size_t>(bytes);
  return static_cast<std::byte*>(std::align(page_bytes, 0, base, room));
}

}  // namespace halocline::detail::mpi
