#include <array>

#include <halocline/mpi_models/pattern.hpp>

namespace halocline {

Schedule pattern_schedule(MpiOperation operation, std::int64_t bytes, int ranks) {
  if (operation != MpiOperation::sendrecv) {
    using enum op::Collective::Kind;
    constexpr std::array kinds{barrier, broadcast, all_reduce, gather, all_gather, all_to_all};
    const op::Collective call{kinds[static_cast<std::size_t>(operation) - 1], {.count = ranks}, bytes};
    return {.ranks = ranks, .program_of = [=](int) { return Program{call}; }, .uniform = true};
  }
  constexpr std::int64_t shifts = 1000;  // each overlaps the one before
  const auto program_of = [=](int rank) {
    Program shift{op::Compute{.kind = std::string(copy_kind), .units = static_cast<double>(bytes), .dispatches = 0}};
    if (ranks > 1) shift = {op::Receive{(rank + ranks - 1) % ranks}, op::Send{(rank + 1) % ranks, bytes}, op::Wait{}};
    return Program{op::Repeat{shifts, shift}};
  };
  return {.ranks = ranks, .program_of = program_of, .repetitions = shifts, .uniform = true};
}

}  // namespace halocline
