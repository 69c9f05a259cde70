// The functions that take the place of MPI's. Each has a twin that begins with PMPI_, which is what Open MPI's Fortran
// bindings call. The real one is the next of the same name, so a profiling library of the program's own still sees it.

#include "collectives.hpp"
#include "completions.hpp"
#include "messages.hpp"
#include "windows.hpp"

using halocline::recorder::intercept;
using halocline::recorder::Parameter;
namespace handlers = halocline::recorder::handlers;

extern "C" {
#include "wrappers.inc"  // written by Wrappers.cmake
}
