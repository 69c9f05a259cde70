#pragma once

#include <mpi.h>

#if defined(OPEN_MPI) && __has_include(<mpi-ext.h>)
extern "C" {
#include <mpi-ext.h>  // Open MPI 4 has its persistent collectives here
}
#endif
