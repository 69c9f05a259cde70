#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include <halocline/base/refusal.hpp>
#include <halocline/mpi_models/simulator.hpp>
#include <halocline/mpi_models/trace/describe.hpp>
#include <halocline/mpi_models/trace/schedule.hpp>

#include "detail/phases.hpp"

namespace halocline::trace {
namespace {

// Standard deviations for each doubling of the ranks:
constexpr double least_computation_error = 0.04;
constexpr double least_communication_error = 0.06;
constexpr double unchecked_error = 0.2;
constexpr double irregular_error = 0.4;  // if all is irregular
constexpr double open_question_error = 0.1;

constexpr double notable_miss = 0.3;  // of a logarithm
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

double irregular_share_of(const Census& census) {
  std::array<double, 2> counts{};
  std::array<double, 2> bytes{};
  for (const auto& [key, tally] : census.tallies) {
    if (key.form == PatternKey::Form::collective) continue;
    const std::size_t irregular = key.form == PatternKey::Form::scattered ? 1 : 0;
    counts[irregular] += static_cast<double>(tally.sizes.size());
    bytes[irregular] += static_cast<double>(std::reduce(tally.sizes.begin(), tally.sizes.end()));
  }
  return std::max(counts[1] / std::max(counts[0] + counts[1], 1.0), bytes[1] / std::max(bytes[0] + bytes[1], 1.0));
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

double miss_of(const SelfCheck::Figure& figure, double negligible) {
  return std::abs(std::log((figure.predicted + negligible) / (figure.recorded + negligible)));
}

/// What the traffic and the work leave open.
void add_cautions(std::span<const Census> censuses, bool weak, std::vector<std::string>& doubts) {
  const Census& last = censuses.back();
  double messages = 0;
  std::map<PatternKey::Form, double> by_form;
  for (const auto& [key, tally] : last.tallies) {
    if (key.once || key.form == PatternKey::Form::collective) continue;
    messages += static_cast<double>(tally.sizes.size());
    by_form[key.form] += static_cast<double>(tally.sizes.size());
  }
  if (2 * by_form[PatternKey::Form::star] > messages)
    doubts.emplace_back(
        "one rank trades with all the others; if it deals out tasks, more ranks than tasks gain nothing");
  if (2 * by_form[PatternKey::Form::neighbours] > messages && last.grid.dimensions() == 1)
    doubts.emplace_back("the recorded ranks lie in one row; a long domain may be cut along more axes on more ranks");
  if (censuses.size() < 2 || last.loop.mean <= 0) return;
  const double power = power_between(censuses[0], last, [](const Census& census) { return census.loop.mean; });
  if (weak && power < -0.6) doubts.emplace_back("a rank's work shrinks with more ranks, as in a --strong series");
  if (!weak && power > -0.2) doubts.emplace_back("a rank's work hardly shrinks with more ranks, as in a --weak series");
}

app::Evidence evidence_of(const Described& described, const GridRule& rule, const Recording& largest) {
  app::Evidence evidence{largest.ranks(), unchecked_error, unchecked_error, rule.doubts};
  if (const auto& check = described.check) {
    const double doublings =
        std::max(std::log2(static_cast<double>(largest.ranks()) / described.inputs.end()[-2].ranks), 0.5);
    const double calls = (check->messages.recorded / largest.ranks() + check->collectives.recorded) / 10 + 1;
    const SelfCheck::Figure communication{std::max(check->seconds.recorded - check->computation.recorded, 0.0),
                                          check->seconds.predicted - check->computation.predicted};
    evidence.computation_error = std::hypot(least_computation_error, miss_of(check->computation, 1e-6) / doublings);
    evidence.communication_error = std::hypot(
        least_communication_error,
        std::max({miss_of(check->messages, calls), miss_of(check->bytes, 1e3), miss_of(check->collectives, calls),
                  miss_of(communication, check->seconds.recorded / 20)}) /
            doublings);
  }
  evidence.computation_error = std::hypot(evidence.computation_error, irregular_error / 2 * described.irregular_share);
  const double questions = static_cast<double>(rule.doubts.size()) + (rule.holds ? 0 : 1);
  evidence.communication_error = std::hypot(evidence.communication_error, irregular_error * described.irregular_share,
                                            open_question_error * questions);
  std::vector<std::string>& doubts = evidence.doubts;
  if (described.inputs.size() < 3)
    doubts.emplace_back("it takes three recordings to tell how an amount changes with the ranks");
  if (const auto& check = described.check; check && miss_of(check->seconds, 1e-6) > notable_miss) {
    doubts.push_back(fmt::format("from the smaller recordings, the time of the largest is missed by a factor of {:.1f}",
                                 std::exp(miss_of(check->seconds, 1e-6))));
  }
  if (!rule.holds)
    doubts.emplace_back("the program does not choose its grids by least surface, so it may take others than predicted");
  if (described.irregular_share > 0.05) {
    doubts.push_back(fmt::format("{:.0f} % of the traffic follows no pattern, and only its statistics are described",
                                 100 * described.irregular_share));
  }
  if (!described.app.waiting.is_zero())
    doubts.emplace_back("the ranks take turns to communicate, and only what that costs them is described");
  if (std::ranges::any_of(described.inputs, &Described::Input::shared_cores))
    doubts.emplace_back(
        "recorded ranks shared cores, so the times show neither input and output nor shared memory bandwidth");
  for (const std::string& gap : largest.gaps()) doubts.push_back("no change for " + gap);
  return evidence;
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
  add_cautions(whole.censuses, weak,
               described.app.evidence.emplace(evidence_of(described, whole.rule, *all.back())).doubts);
  if (described.record_next == 0 && all.size() < 3) described.record_next = 2 * all.back()->ranks();
  return described;
}

}  // namespace halocline::trace
