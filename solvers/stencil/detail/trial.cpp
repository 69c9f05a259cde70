#include "trial.hpp"

#include <halocline/base/statistics.hpp>
#include <halocline/solvers/stencil_costs.hpp>

namespace halocline::stencil {
namespace {

/// The rule of thumb is not wrong by more than this, between two candidates.
constexpr double doubt = 1.5;
/// A trial is short, so a candidate must beat those that the rule prefers by this much.
constexpr double winning_margin = 1.05;
/// Of a job's time, a trial may take this share.
constexpr double affordable_share = 0.04;
/// For each thread. It is enough to leave a core's own caches.
constexpr Index trial_cells = 1'000'000;

struct Candidate {
  Blocking blocking;
  double rough_seconds = 0;  // of a step
};

/// The same on every rank, the best first.
std::vector<Candidate> list_candidates(const Setting& setting, const Form& form, Index steps, const Box& block,
                                       int threads) {
  const StencilOptions& options = setting.options;
  const double cache_bytes = setting.world.all_reduce(
      cache_bytes_per_core(options.halo.machine ? &*options.halo.machine : nullptr), Reduction::min);
  const double tile_bytes = options.tile_bytes.value_or(safe_tile_bytes(cache_bytes));
  if (options.pass_steps) return {{{std::min(*options.pass_steps, most_tiled_steps(form)), tile_bytes}}};

  std::vector<Candidate> candidates;
  const auto add = [&](int pass_steps, double bytes) {
    const double seconds = rough_seconds(form, {block, block, pass_steps}, bytes, threads) / pass_steps;
    if (std::ranges::count(candidates, seconds, &Candidate::rough_seconds) == 0)
      candidates.push_back({{pass_steps, bytes}, seconds});
  };
  const Index most = options.depth ? *options.depth : divide_up(steps, 2);
  add(1, tile_bytes);
  add(best_tiled_steps(form, block, most, tile_bytes, threads), tile_bytes);
  std::ranges::sort(candidates, {}, &Candidate::rough_seconds);
  // Larger tiles repeat less, but only a trial shows whether the cache really holds them.
  if (!options.tile_bytes && form.dimensions == 3 && cache_bytes > 2 * tile_bytes && most > 1)
    add(best_tiled_steps(form, block, most, 2 * tile_bytes, threads), 2 * tile_bytes);
  std::erase_if(candidates, [limit = doubt * candidates[0].rough_seconds](const Candidate& one) {
    return one.rough_seconds > limit;
  });
  return candidates;
}

/// A part of `cells`, in the order of memory, that a candidate takes as it would the whole. A sweep's lies at the other
/// end, so that neither finds what the other has left in the cache.
Pass trial_pass(const Form& form, const Blocking& blocking, const Box& cells, int threads) {
  const int axis = form.dimensions == 1 ? x_axis : z_axis;
  const Point reach = form.to_zyx(form.reach);
  Pass pass{cells, cells, blocking.steps};
  if (cells.cells() <= trial_cells * threads) return pass;
  if (blocking.steps > 1 && form.dimensions == 3) {
    const Box tile = Tiling(form, pass, blocking.tile_bytes, 1).tile(0);
    pass.box.hi = {cells.hi[z_axis], tile.hi[y_axis], tile.hi[x_axis]};
  }
  const Index layer = pass.box.cells() / pass.box.extent(axis);
  const Index layers =
      std::min(threads * std::max(trial_cells / layer, 3 * reach[axis] * blocking.steps), cells.extent(axis));
  if (blocking.steps > 1) {
    pass.box.hi[axis] = cells.lo[axis] + layers;
  } else {
    pass.box.lo[axis] = cells.hi[axis] - layers;
  }
  return pass;
}

/// The seconds of one update.
template <class T>
double time_pass(const Backend<T>& backend, HostPasses<T>& passes, const typename Engine<T>::Call& call,
                 const Blocking& blocking, const Pass& pass, Index step, int threads) {
  const Form& form = call.form;
  const AnySpace space = *backend.host();
  Walls<T> walls;
  walls.rules.fill({WallRule{WallRule::Kind::value}, WallRule{WallRule::Kind::value}});
  std::vector<Operand<T>> fields;
  std::vector<std::shared_ptr<void>> memory;
  for (std::size_t field = 0; field < form.fields.size(); ++field) {
    const Array<T>& cells = call.fields[field].array;
    Array<T> result = Array<T>::packed(nullptr, pass.box);
    if (pass.steps == 1) result.strides = cells.strides;
    if (form.fields[field].role != Role::constant) {
      const Index count = result.offset({pass.box.hi[z_axis] - 1, pass.box.hi[y_axis] - 1, pass.box.hi[x_axis]});
      result.data = static_cast<T*>(memory.emplace_back(backend.allocate(count * sizeof(T))).get());
    }
    fields.push_back({cells, cells, result, &walls});
  }
  const Operands<T> operands{.fields = fields, .extents = pass.domain.hi, .first_step = step};
  const auto take = [&](const Pass& part) {
    const Stopwatch watch;
    part.steps == 1 ? passes.sweep(space, form, *call.kernel.on_host, part.box, operands, {})
                    : passes.tiles(space, form, *call.kernel.on_host, part, operands, blocking.tile_bytes, {});
    return watch.seconds();
  };

  // The first also makes the tiles' memory. What fits a cache will be there in the real steps too.
  Pass first = pass;
  if (pass.box != pass.domain && form.dimensions > 1)
    first.box.hi[z_axis] = std::min(first.box.lo[z_axis] + threads, first.box.hi[z_axis]);
  take(first);
  double seconds = take(pass);
  if (pass.box == pass.domain) seconds = std::min(seconds, take(pass));
  const double updates = pass.steps == 1
                             ? static_cast<double>(pass.box.cells()) / useful_threads(pass, threads)
                             : Tiling(form, pass, blocking.tile_bytes, useful_threads(pass, threads)).busiest_updates();
  return seconds / updates;
}

}  // namespace

template <class T>
TrialResult choose_blocking(const Setting& setting, const Backend<T>& backend, HostPasses<T>& passes,
                            const typename Engine<T>::Call& call, bool packed) {
  if (!backend.host() || call.kernel.on_host == nullptr) return {};
  const Communicator& world = setting.world;
  const Form& form = call.form;
  const Box own = setting.decomposition.block_of(world.rank());
  const int own_threads = with_space(*backend.host(), [](const auto& space) { return space.concurrency(); });
  const auto threads = static_cast<int>(world.all_reduce(std::int64_t{own_threads}, Reduction::min));
  Box largest;
  for (int axis = 0; axis < max_dimensions; ++axis)
    largest.hi[axis] = world.all_reduce(own.extent(axis), Reduction::max);

  const std::vector<Candidate> candidates = list_candidates(setting, form, call.steps, largest, threads);
  double trial_seconds = 0;
  for (const auto& [blocking, seconds] : candidates) {
    const Pass pass = trial_pass(form, blocking, form.to_zyx(largest), threads);
    const double share = static_cast<double>(pass.box.cells()) / static_cast<double>(largest.cells());
    trial_seconds += 2e-4 + (share < 1 ? 1.5 : 3) * share * seconds * blocking.steps;
  }
  TrialResult best{candidates[0].blocking};
  if (candidates.size() == 1 || !packed ||
      trial_seconds > affordable_share * candidates[0].rough_seconds * static_cast<double>(call.steps))
    return best;

  const Box cells = intersect(form.to_zyx(own), widen(call.fields[0].array.held, form.to_zyx(form.reach), -1));
  double least = HUGE_VAL;
  for (const auto& [blocking, rough] : candidates) {
    double seconds = 0;
    world.agree([&, &tried = blocking] {  // which also has all ranks strain the caches together
      if (cells.empty()) return;
      seconds = time_pass(backend, passes, call, tried, trial_pass(form, tried, cells, own_threads), setting.step,
                          own_threads) *
                busiest_updates(form, {own, own, tried.steps}, tried.tile_bytes, own_threads) / tried.steps;
    });
    seconds = world.all_reduce(seconds, Reduction::max);
    if (seconds > 0 && winning_margin * seconds < least) {
      least = seconds;
      best = {blocking, seconds / rough};
    }
  }
  return best;
}

template TrialResult choose_blocking(const Setting&, const Backend<float>&, HostPasses<float>&,
                                     const Engine<float>::Call&, bool);
template TrialResult choose_blocking(const Setting&, const Backend<double>&, HostPasses<double>&,
                                     const Engine<double>::Call&, bool);

}  // namespace halocline::stencil
