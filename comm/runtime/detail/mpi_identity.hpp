#pragma once

// How a trace tells communicators apart: by their ranks, and by a number on which those agree without a message.

#include <cstdint>
#include <numeric>
#include <vector>

#include <mpi.h>

namespace halocline::detail::mpi {

/// The number of a communicator that was the `birth`-th to be made from one numbered `parent`.
constexpr std::uint64_t child_instance(std::uint64_t parent, std::uint64_t birth) {
  const std::uint64_t mixed = (parent + birth) * 0x9e3779b97f4a7c15;
  return mixed ^ (mixed >> 29);
}

/// Where the members of `comm`, or of its remote group, are in `job`; negative for those outside it.
inline std::vector<std::int32_t> ranks_in(MPI_Comm job, MPI_Comm comm, bool remote = false) {
  MPI_Group all = MPI_GROUP_NULL;
  MPI_Group own = MPI_GROUP_NULL;
  PMPI_Comm_group(job, &all);
  remote ? PMPI_Comm_remote_group(comm, &own) : PMPI_Comm_group(comm, &own);
  int size = 0;
  PMPI_Group_size(own, &size);
  std::vector<std::int32_t> members(size);
  std::vector<std::int32_t> ranks(size);
  std::iota(members.begin(), members.end(), 0);
  PMPI_Group_translate_ranks(own, size, members.data(), all, ranks.data());
  PMPI_Group_free(&own);
  PMPI_Group_free(&all);
  return ranks;
}

}  // namespace halocline::detail::mpi
