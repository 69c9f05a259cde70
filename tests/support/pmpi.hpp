#pragma once

#include <halocline/mpi_models/mechanism.hpp>

namespace halocline::test {

/// What MPI's profiling interface has seen this rank send with MPI_Isend. Nothing, in a build without MPI.
inline Transfers seen_by_pmpi;

}  // namespace halocline::test
