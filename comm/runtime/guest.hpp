#pragma once

// For programs in other languages, which have no Runtime and know nothing of Kokkos.

#include <halocline/comm/communicator.hpp>

namespace halocline::guest {

/// The ranks of the MPI communicator that Fortran knows by this number; from_mpi.hpp has the same for C's. The first
/// call for a communicator is collective, and its result is kept until the program frees that. It needs no Kokkos.
Communicator of_fortran(int handle);

/// The same for all ranks. It starts MPI, unless the program has.
Communicator world();
/// And for this rank alone.
Communicator alone();
/// Ends MPI, if one of those started it.
void leave();

/// The same ranks, with Kokkos running until the process ends. If this starts it, `threads` is as for a Runtime.
/// The first call for a communicator is collective. Throws Error on any thread but the first that called it.
Communicator with_kokkos(const Communicator& communicator, int threads = 0);

/// In a catch block: ends the job with the exception's message, as under a Runtime if nothing had caught it.
[[noreturn]] void fail();

}  // namespace halocline::guest
