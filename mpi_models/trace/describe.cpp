#include <cmath>
#include <numeric>

#include <halocline/base/refusal.hpp>
#include <halocline/mpi_models/simulator.hpp>
#include <halocline/mpi_models/trace/describe.hpp>
#include <halocline/mpi_models/trace/schedule.hpp>

#include "detail/evidence.hpp"
#include "detail/phases.hpp"

namespace halocline::trace {
namespace {

/// With more, the program has no such grid.
constexpr double most_irregular_share = 0.3;

struct Sketch {
  GridRule rule;
  std::vector<Census> censuses{};
  app::Description app{};
};

/// A loop is the same one in all recordings if each has about as many steps or nearly all its calls there, and a
/// notable part of its time. On some grids the parts of a step look alike, and so were counted as steps; this sets that
/// right.
bool agree_on_loop(std::span<const Recording* const> recordings, std::span<std::optional<MainLoop>> loops) {
  const auto steps_of = [](const std::optional<MainLoop>& loop) { return loop ? static_cast<double>(loop->steps) : 0; };
  const double fewest = steps_of(std::ranges::min(loops, {}, steps_of));
  const bool in_parts = std::ranges::all_of(loops, [&](const std::optional<MainLoop>& loop) {
    return fewest > 0 && std::abs(std::remainder(steps_of(loop), fewest)) < 0.02 * steps_of(loop);
  });
  for (std::size_t i = 0; i < loops.size(); ++i) {
    std::optional<MainLoop>& loop = loops[i];
    if (!loop || fewest < 2) return false;
    if (!in_parts && steps_of(loop) > 1.5 * fewest && loop->share < 0.8) return false;
    if (in_parts) loop->steps = std::llround(steps_of(loop) / std::round(steps_of(loop) / fewest));
    const Track& track = recordings[i]->tracks[loop->rank];
    if (50 * (track.end(loop->last) - track.begin(loop->first)).processor < track.length(0).processor) return false;
  }
  return true;
}

/// With a rank on each node, and typical links between them.
Prediction on_typical_links(const Schedule& schedule, const Recording& recording) {
  Machine machine;
  machine.links[Mechanism::network].one_way.segments = {
      {0, machine.typical.network_seconds, machine.typical.network_seconds_per_byte}};
  machine.typical.dispatch_seconds = 0;
  return simulate(schedule, place({recording.ranks(), 1, recording.placement[0].threads}), machine);
}

Prediction replay(const std::shared_ptr<const Recording>& recording) {
  std::vector<int> seats(recording->ranks());
  std::iota(seats.begin(), seats.end(), 0);
  return on_typical_links(make_schedule(recording, seats), *recording);
}

double computation_of(const Census& census, const Recording& recording) {
  return (census.loop.slowest + census.once.slowest) / recording.placement[0].threads;
}

/// What the replays spend on communication beyond their descriptions, if that is a notable part of the largest.
app::Formula waiting_of(const Sketch& made, std::span<const Recording* const> recordings,
                        std::span<const Prediction> replays, const LawBook& laws) {
  constexpr double notable_share = 0.1;
  std::vector<Observation> observations;
  double excess = 0;
  for (std::size_t i = 0; i < recordings.size(); ++i) {
    const Census& census = made.censuses[i];
    const Prediction described =
        on_typical_links(make_schedule(made.app, census.grid, recordings[i]->placement[0].threads), *recordings[i]);
    const double communication = described.seconds - described.split.compute;
    excess = communication > 0 ? replays[i].seconds - computation_of(census, *recordings[i]) - communication : 0;
    observations.push_back({{census.grid.blocks()}, excess > 0 ? excess / communication : 0});
  }
  return excess > notable_share * replays.back().seconds ? fit_law(observations, laws.waiting()) : app::Formula();
}

Sketch sketch(std::span<const Recording* const> recordings, std::span<const std::optional<MainLoop>> loops,
              std::span<const Prediction> replays, bool weak) {
  Sketch made{find_grid(recordings)};
  const auto count_all = [&](Neighbours neighbours) {
    made.censuses.clear();
    for (std::size_t i = 0; i < recordings.size(); ++i)
      made.censuses.push_back(take_census(*recordings[i], made.rule.grids[i], loops[i], neighbours));
  };
  count_all(Neighbours::of_the_grid);
  if (irregular_share_of(made.censuses.back()) > most_irregular_share) count_all(Neighbours::by_chance);
  settle_short_lines(made.censuses);
  app::Description& app = made.app;
  app.command = recordings.back()->program;
  app.steps = loops.back().value_or(MainLoop{.steps = 1}).steps;
  app.threaded = recordings.back()->placement[0].threads > 1;
  app.shape = made.rule.shape;
  app.first_has_most = made.rule.first_has_most;
  app.periodic = made.rule.periodic;
  const LawBook laws{app.dimensions(), weak};
  app.phases = phases_of(made.censuses, laws);
  std::vector<Observation> memory;
  for (const Census& census : made.censuses) memory.push_back({{census.grid.blocks()}, census.memory_bytes});
  app.memory = fit_law(memory, {0.02, {{{"1"}}, {{"1", "1 / ranks"}}}});
  app.waiting = waiting_of(made, recordings, replays.first(recordings.size()), laws);
  return made;
}

double collectives_in(const Program& program) {
  double count = 0;
  for (const halocline::Operation& operation : program) {
    if (const auto* const one = std::get_if<op::Collective>(&operation)) count += one->of_messages ? 0 : 1;
    if (const auto* const loop = std::get_if<op::Repeat>(&operation))
      count += static_cast<double>(loop->count) * collectives_in(loop->body);
  }
  return count;
}

SelfCheck check_against(const Recording& recording, const Prediction& replayed, const Census& census,
                        const app::Description& app) {
  const int threads = recording.placement[0].threads;
  const Schedule schedule = make_schedule(app, decompose(app, place({recording.ranks(), 1, threads})), threads);
  const Prediction predicted = on_typical_links(schedule, recording);

  const auto traffic = [&](auto member) {
    return SelfCheck::Figure{static_cast<double>(replayed.traffic[Mechanism::network].*member),
                             static_cast<double>(predicted.traffic[Mechanism::network].*member)};
  };
  double joined = 0;
  for (const Meeting& meeting : recording.meetings) joined += static_cast<double>(meeting.sides.size());
  return {.messages = traffic(&Transfers::messages),
          .bytes = traffic(&Transfers::bytes),
          .collectives = {joined / recording.ranks(), collectives_in(schedule.program_of(0))},
          .computation = {computation_of(census, recording), predicted.split.compute},
          .seconds = {replayed.seconds, predicted.seconds}};
}

}  // namespace

Described describe(std::vector<std::shared_ptr<const Recording>> recordings, bool weak) {
  if (recordings.empty()) reject("there is no recording to describe");
  std::ranges::sort(recordings, {}, &Recording::ranks);
  if (const auto twin = std::ranges::adjacent_find(recordings, {}, &Recording::ranks); twin != recordings.end())
    reject("two of the recordings have {} rank(s); give one of each count", (*twin)->ranks());
  if (recordings.back()->ranks() == 1) reject("one rank shows no messages; record 8 or more");
  std::vector<const Recording*> all;
  std::vector<std::optional<MainLoop>> loops;
  std::vector<Prediction> replays;
  for (const auto& recording : recordings) {
    replays.push_back(replay(recording));
    all.push_back(recording.get());
    loops.push_back(find_main_loop(*recording));
  }
  if (!agree_on_loop(all, loops)) std::ranges::fill(loops, std::nullopt);

  Sketch whole = sketch(all, loops, replays, weak);
  Described described{.app = std::move(whole.app),
                      .inputs = {},
                      .check = {},
                      .irregular_share = irregular_share_of(whole.censuses.back()),
                      .record_next = whole.rule.record_next};
  for (std::size_t i = 0; i < all.size(); ++i)
    described.inputs.push_back(
        {all[i]->ranks(), whole.rule.grids[i].blocks(), loops[i].value_or(MainLoop{}).steps, shares_cores(*all[i])});
  if (const std::size_t others = all.size() - 1; others > 0) {
    const Sketch partial = sketch(std::span(all).first(others), std::span(loops).first(others), replays, weak);
    described.check = check_against(*all.back(), replays.back(), whole.censuses.back(), partial.app);
  }
  described.app.evidence = evidence_of(described, whole.rule, whole.censuses, weak, *all.back());
  if (described.record_next == 0 && all.size() < 3) described.record_next = 2 * all.back()->ranks();
  return described;
}

}  // namespace halocline::trace
