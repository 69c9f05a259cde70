#pragma once

#include <exception>
#include <string_view>

#include <mpi.h>

#include "mpi.hpp"

namespace halocline::detail::mpi {

[[noreturn]] void fail(int code, std::string_view call);

inline void check(int code, std::string_view call) {
  if (code != MPI_SUCCESS) fail(code, call);
}

/// Tells a destructor whether it may make a collective call. While an exception unwinds, the other ranks may be
/// anywhere, and waiting for them would turn an error into a hang.
class Release {
 public:
  [[nodiscard]] bool allowed() const {
    int finalized = 0;
    MPI_Finalized(&finalized);
    return finalized == 0 && std::uncaught_exceptions() <= exceptions_;
  }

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

  MPI_Comm comm = MPI_COMM_NULL;
  Release release;
};

}  // namespace halocline::detail::mpi
