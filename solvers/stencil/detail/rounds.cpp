#include "rounds.hpp"

namespace halocline::stencil {
namespace {

Round plan_round(const Job& job, const Decomposition& decomposition, int rank, int depth, int steps, Index count) {
  Round round{.count = count, .steps = steps};
  const Box block = decomposition.block_of(rank);
  if (block.empty()) return round;
  const Point& reach = job.form.reach;
  const Box domain = intersect(widen(block, reach, steps), endless_domain(decomposition));

  const bool tiled = uses_tiles(job, depth);
  Index stages = divide_up(steps, tiled ? job.blocking.steps : 1);
  // An even number of passes ends in the caller's fields. Without exchanges, one more costs no more than copying back.
  if (tiled && depth > job.blocking.steps && steps > stages && !exchanges(job.form, decomposition))
    stages += stages % 2;
  for (Index stage = 0; stage < stages; ++stage) {
    const Index done = even_cut(steps, stages, stage + 1);
    round.stages.push_back({.box = intersect(widen(block, reach, steps - done), domain),
                            .domain = domain,
                            .steps = static_cast<int>(done - even_cut(steps, stages, stage))});
  }

  // A sweep writes over the earlier time level, which a deep exchange sends.
  const bool overlaps =
      job.order == HaloOrder::together && (tiled || depth == 1 || job.form.count(Role::previous) == 0);
  const Pass& first = round.stages.front();
  round.interior = first;
  round.interior.box =
      overlaps ? independent_part(decomposition, rank, first.box, halo_shape(job.form, first.steps).width) : Box{};
  for (const Box& box : subtract(first.box, round.interior.box)) round.boundary.push_back({box, domain, first.steps});
  return round;
}

/// Each ghost also passes through a sender's and a receiver's buffer.
double bytes_for(const Job& job, const Decomposition& decomposition, int depth, const Box& owned, double padded_cells) {
  const Form& form = job.form;
  const Storage storage = storage_for(job, decomposition, depth);
  const Index given = std::ssize(form.fields);
  Index own = array_count(form, uses_tiles(job, depth)) - (storage == Storage::apart ? 0 : given);
  if (storage != Storage::apart && depth > 1 && exchanges(form, decomposition)) own += form.count(Role::constant);
  const auto cells = static_cast<double>(owned.cells());
  const double scalars = static_cast<double>(own) * padded_cells +
                         static_cast<double>(given) * (storage == Storage::whole ? padded_cells : cells);
  return scalars * form.scalar_bytes + 2 * static_cast<double>(travelling_bytes(form, depth)) * (padded_cells - cells);
}

}  // namespace

std::vector<Round> plan_rounds(const Job& job, const Decomposition& decomposition, int rank, int depth) {
  std::vector<Round> rounds;
  if (job.steps >= depth) rounds.push_back(plan_round(job, decomposition, rank, depth, depth, job.steps / depth));
  if (const auto left = static_cast<int>(job.steps % depth); left > 0)
    rounds.push_back(plan_round(job, decomposition, rank, depth, left, 1));
  return rounds;
}

bool exchanges(const Form& form, const Decomposition& decomposition) {
  return exchanged_layers(form, decomposition, 1) != Point{};
}

Box endless_domain(const Decomposition& decomposition) {
  constexpr Index far = Index{1} << 60;
  Box domain = decomposition.domain();
  for (int axis = 0; axis < max_dimensions; ++axis) {
    if (!decomposition.periodic(axis)) continue;
    domain.lo[axis] = -far;
    domain.hi[axis] = far;
  }
  return domain;
}

HaloShape halo_shape(const Form& form, int depth) {
  return {.width = {depth * form.reach[0], depth * form.reach[1], depth * form.reach[2]},
          .corners = form.corners || depth > 1,
          .past_edges = false};
}

Point exchanged_layers(const Form& form, const Decomposition& decomposition, int depth) {
  Point layers{};
  for (int axis = 0; axis < form.dimensions; ++axis)
    layers[axis] = exchanges_along(decomposition, axis) ? depth * form.reach[axis] : 0;
  return layers;
}

HaloShape field_shape(const Job& job, int depth) {
  HaloShape shape = halo_shape(job.form, depth);
  shape.past_edges = !uses_tiles(job, depth);  // a tile has the walls' ghosts in its rings
  return shape;
}

StencilOptions options_for(const Job& job, const Tuning& tuning) {
  return {.halo = {.transport = tuning.transport,
                   .order = job.order,
                   .machine = tuning.machine != nullptr ? std::optional(*tuning.machine) : std::nullopt},
          .depth = tuning.depth,
          .pass_steps = job.blocking.steps};
}

// A sweep writes the later time level over the earlier.
Index array_count(const Form& form, bool tiled) {
  return std::ssize(form.fields) + form.count(Role::updated) + (tiled ? 1 : -1) * form.count(Role::previous);
}

Index travelling_bytes(const Form& form, int depth) {
  return form.scalar_bytes *
         std::ranges::count_if(form.fields, [=](const FieldUse& field) { return travels(field, depth); });
}

Storage storage_for(const Job& job, const Decomposition& decomposition, int depth) {
  const int held = job.held_depth.value_or(depth);
  if (held == 0) return Storage::apart;
  if (held >= depth || !exchanges(job.form, decomposition)) return Storage::whole;
  return uses_tiles(job, depth) && depth <= job.blocking.steps ? Storage::borrowed : Storage::apart;
}

double memory_bytes(const Job& job, const Decomposition& decomposition, int rank, int depth) {
  double cells = 1;
  for (const Index extent : padded_block(decomposition, rank, halo_shape(job.form, depth)).extents())
    cells *= static_cast<double>(extent);
  return bytes_for(job, decomposition, depth, decomposition.block_of(rank), cells);
}

double total_memory_bytes(const Job& job, const Decomposition& decomposition, int depth) {
  double cells = 1;
  for (int axis = 0; axis < decomposition.dimensions(); ++axis) {
    const Index cuts = decomposition.filled_blocks(axis) - (decomposition.periodic(axis) ? 0 : 1);
    cells *= static_cast<double>(decomposition.domain().extent(axis) + 2 * cuts * depth * job.form.reach[axis]);
  }
  return bytes_for(job, decomposition, depth, decomposition.domain(), cells);
}

}  // namespace halocline::stencil
