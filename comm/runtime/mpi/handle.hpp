#pragma once

#include <algorithm>
#include <exception>
#include <string_view>

#include <mpi.h>

#include "runtime/detail/mpi.hpp"
#include "runtime/detail/mpi_identity.hpp"

namespace halocline::detail::mpi {

[[noreturn]] void fail(int code, std::string_view call);

inline void check(int code, std::string_view call) {
  if (code != MPI_SUCCESS) fail(code, call);
}

template <class Span, class Transfer>
void in_pieces(Span data, Transfer transfer) {
  do {
    const std::size_t bytes = std::min(data.size(), max_piece_bytes);
    transfer(data.data(), static_cast<int>(bytes));
    data = data.subspan(bytes);
  } while (!data.empty());
}

/// Tells a destructor whether it may make a collective call. While an exception unwinds, the other ranks may be
/// anywhere, and waiting for them would turn an error into a hang.
class Release {
 public:
  [[nodiscard]] bool allowed() const { return running() && std::uncaught_exceptions() <= exceptions_; }

 private:
  int exceptions_ = std::uncaught_exceptions();
};

struct Comm::Handle {
  Handle() = default;
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() {
    if (comm != MPI_COMM_NULL && release.allowed()) MPI_Comm_free(&comm);
  }

  /// For the next communicator that is made from it.
  [[nodiscard]] std::uint64_t next_instance() const { return child_instance(instance, ++births); }

  MPI_Comm comm = MPI_COMM_NULL;
  std::uint64_t instance = 0;
  mutable std::uint64_t births = 0;
  Release release;
};

template <class Create>
std::shared_ptr<const Comm::Handle> make_handle(std::string_view call, std::uint64_t instance, Create create) {
  auto handle = std::make_shared<Comm::Handle>();
  handle->instance = instance;
  check(create(&handle->comm), call);
  check(MPI_Comm_set_errhandler(handle->comm, MPI_ERRORS_RETURN), "MPI_Comm_set_errhandler");
  return handle;
}

}  // namespace halocline::detail::mpi
