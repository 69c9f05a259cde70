#include <halocline/mpi_models/device_work.hpp>

namespace halocline::device {
namespace {

void append_bytes(const char* kind, std::int64_t bytes, Program& program) {
  append_queued({kind, static_cast<double>(bytes), 2 * static_cast<double>(bytes)}, program);
}

/// Between `rank` and the others.
std::int64_t cells_traded(const HaloPhase& phase, int rank, std::vector<Box> Neighbour::* way) {
  std::int64_t cells = 0;
  for (const Neighbour& neighbour : phase) cells += neighbour.rank == rank ? 0 : cells_in(neighbour.*way);
  return cells;
}

}  // namespace

void append_queued(op::Compute compute, Program& program) {
  if (compute.units == 0) return;
  compute.dispatches = 0;
  program.emplace_back(std::move(compute));
  program.emplace_back(op::Compute{.kind = launch_kind, .units = 1, .dispatches = 0});
}

void append_fence(Program& program) {
  program.emplace_back(op::Compute{.kind = wait_kind, .units = 1, .dispatches = 0});
}

void append_halo_start(const HaloPhase& phase, int rank, std::int64_t cell_bytes, Transport transport,
                       Program& program) {
  constexpr int nobody = -1;
  append_bytes(copy_kind, cells_traded(phase, nobody, &Neighbour::sends) * cell_bytes, program);
  append_bytes(to_host_kind, cells_traded(phase, rank, &Neighbour::sends) * cell_bytes, program);
  HaloPhase others = phase;
  std::erase_if(others, [&](const Neighbour& neighbour) { return neighbour.rank == rank; });
  if (!others.empty()) append_fence(program);
  halocline::append_halo_start(others, rank, cell_bytes, transport, 0, program);
}

void append_halo_finish(const HaloPhase& phase, int rank, std::int64_t cell_bytes, Program& program) {
  program.emplace_back(op::Wait{});
  for (const char* kind : {from_host_kind, copy_kind})
    append_bytes(kind, cells_traded(phase, rank, &Neighbour::receives) * cell_bytes, program);
}

}  // namespace halocline::device
