#include <halocline/comm/guest.hpp>

#include "runtime/detail/communicator_state.hpp"

namespace halocline {

Communicator guest::of_fortran(int handle) {
  if (handle != detail::mpi::world_handle()) throw InputError("this build has no MPI, and so takes no communicator");
  static const Communicator all = detail::survey(detail::mpi::Comm::duplicate_world(), 1);
  return all;
}

}  // namespace halocline
