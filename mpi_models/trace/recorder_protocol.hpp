#pragma once

// What `halocline record` and its library tell each other.

#include <array>
#include <cstdlib>
#include <initializer_list>

#include <halocline/mpi_models/trace/format.hpp>

namespace halocline::trace::protocol {

/// The folder to record into. Empty in the children of a process that is being recorded.
inline constexpr const char* folder_variable = "HALOCLINE_RECORD";
/// A folder of this rank's own. The library keeps its events there until they are whole, and leaves an empty file.
inline constexpr const char* scratch_variable = "HALOCLINE_RECORD_SCRATCH";
inline constexpr const char* seen_mark = "seen";
/// In its place, if the program has another MPI than the library.
inline constexpr const char* foreign_mark = "foreign";

/// Before Kokkos 3.7, and since.
inline constexpr std::array kokkos_tool_variables{"KOKKOS_PROFILE_LIBRARY", "KOKKOS_TOOLS_LIBS"};

/// The first of these variables that is set.
inline int number_from(std::initializer_list<const char*> variables, int otherwise) {
  for (const char* variable : variables) {
    if (const char* const value = std::getenv(variable)) return std::atoi(value);
  }
  return otherwise;
}

/// As the launcher says.
inline int launched_rank() {
  return number_from({"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PALS_RANKID", "SLURM_PROCID"}, 0);
}

}  // namespace halocline::trace::protocol
