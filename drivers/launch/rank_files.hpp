#pragma once

// The files that tell a launcher where each rank is to run. A Placement here may have its nodes in any order.

#include <filesystem>
#include <string>
#include <vector>

#include <halocline/mpi_models/placement.hpp>

namespace halocline::drivers {

/// Open MPI's, which gives cores too. Without `hosts` it counts the allocation's nodes.
std::string rankfile_text(const Placement& placement, const std::vector<std::string>& hosts);

/// Each rank's host on a line, as srun and MPICH take it.
std::string hostfile_text(const Placement& placement, const std::vector<std::string>& hosts);
/// The same with each rank's processors. Hydra takes each return to a host for another node, and would bind from 0
/// again.
std::string hydra_file_text(const Placement& placement, const std::vector<std::string>& hosts);
inline constexpr std::string_view hydra_file_head = "# For MPICH's mpiexec -f\n";
/// Whether it holds a host on each line, and nothing else: one that is `known`, or a name with a number in it.
bool is_hostfile(const std::filesystem::path& path, const std::vector<std::string>& known);

/// From either kind. Nodes are numbered as the ranks first name them. Throws InputError.
std::vector<int> read_nodes_of_ranks(const std::string& path, int ranks);

}  // namespace halocline::drivers
