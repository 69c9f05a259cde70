#include <halocline/mpi_models/schedule.hpp>

namespace halocline {

void append_halo_start(const HaloPhase& phase, int rank, std::int64_t cell_bytes, Transport transport,
                       double working_set_bytes, Program& program) {
  std::int64_t own_bytes = 0;
  for (const Neighbour& neighbour : phase) {
    const std::int64_t bytes = cells_in(neighbour.sends) * cell_bytes;
    if (neighbour.rank == rank) {
      own_bytes = bytes;
      continue;
    }
    if (!neighbour.receives.empty()) program.emplace_back(op::Receive{neighbour.rank});
    if (bytes == 0) continue;
    program.emplace_back(op::Send{.peer = neighbour.rank,
                                  .bytes = bytes,
                                  .transport = transport,
                                  .reply_bytes = cells_in(neighbour.receives) * cell_bytes});
  }
  if (own_bytes > 0) {
    program.emplace_back(op::Compute{.kind = std::string(copy_kind),
                                     .units = static_cast<double>(own_bytes),
                                     .working_set_bytes = working_set_bytes,
                                     .dispatches = 0});
  }
}

}  // namespace halocline
