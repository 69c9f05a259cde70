#include "main_loop.hpp"

#include <bit>
#include <cmath>
#include <set>
#include <unordered_map>
#include <utility>

#include <halocline/base/statistics.hpp>

namespace halocline::trace {
namespace {

using Token = std::uint64_t;

constexpr Token mixed(Token token, std::uint64_t more) {
  return (std::rotl(token, 23) + more + 1) * 0x9e3779b97f4a7c15;
}

struct Calls {
  std::vector<Token> tokens;
  std::vector<Id> spans;
};

/// What the rank sends and joins, with whom, and how much to a factor of four. When things complete is left out, since
/// it may differ from step to step.
Calls calls_of(const Recording& recording, const Track& track) {
  const auto magnitude = [](std::int64_t bytes) { return std::bit_width(static_cast<std::uint64_t>(bytes)) / 2; };
  Calls calls;
  for (Id span = 0; span < track.spans.size(); ++span) {
    for (const auto& [role, subject] : track.actions_of(span)) {
      if (role != Action::Role::send && role != Action::Role::join) continue;
      const bool sends = role == Action::Role::send;
      const std::uint64_t whom = sends ? recording.messages[subject].to.rank : recording.meetings[subject].sides.size();
      const std::int64_t bytes = sends ? recording.messages[subject].bytes : recording.meetings[subject].bytes;
      calls.tokens.push_back(mixed(mixed(mixed(0, track.spans[span].name), whom), magnitude(bytes)));
      calls.spans.push_back(span);
    }
  }
  return calls;
}

/// The most common distances from a run of tokens to the same run before it.
std::set<std::size_t> likely_periods(std::span<const Token> tokens) {
  constexpr std::size_t from_each_length = 4;
  std::set<std::size_t> periods;
  std::vector<Token> runs(tokens.begin(), tokens.end());
  for (std::size_t length = 1; 2 * length < tokens.size() && length <= 4096; length *= 2) {
    std::unordered_map<Token, std::size_t> last;
    std::unordered_map<std::size_t, std::size_t> counts;
    for (std::size_t at = 0; at < runs.size(); ++at) {
      if (const auto [entry, fresh] = last.try_emplace(runs[at], at); !fresh)
        ++counts[at - std::exchange(entry->second, at)];
    }
    std::vector<std::pair<std::size_t, std::size_t>> ranked;
    for (const auto& [distance, count] : counts) ranked.emplace_back(count, distance);
    std::ranges::sort(ranked, std::greater());
    for (std::size_t i = 0; i < std::min(ranked.size(), from_each_length); ++i) periods.insert(ranked[i].second);
    for (std::size_t at = 0; at + length < runs.size(); ++at) runs[at] = mixed(runs[at] >> 7, runs[at + length]);
    runs.resize(runs.size() - length);
  }
  return periods;
}

struct Repetition {
  std::size_t period = 0;
  std::size_t covered = 0;  // tokens in runs of at least a period that repeat what came a period before
  std::size_t begin = 0;
  std::size_t end = 0;
  std::size_t sample = 0;  // where the longest such run begins
};

Repetition repetition_of(std::span<const Token> tokens, std::size_t period) {
  const std::size_t least = std::max<std::size_t>(period, 3);
  std::vector<std::span<const Token>> runs;
  for (std::size_t at = period, run = 0; at <= tokens.size(); ++at) {
    if (at < tokens.size() && tokens[at] == tokens[at - period]) {
      ++run;
      continue;
    }
    if (run >= least) runs.push_back(tokens.subspan(at - run, run));
    run = 0;
  }
  Repetition found{.period = period};
  if (runs.empty()) return found;
  const auto place_of = [&](std::span<const Token> run) {
    return static_cast<std::size_t>(run.data() - tokens.data());
  };
  const auto step_of = [&](std::span<const Token> run) { return std::set(run.data(), run.data() + period); };
  const auto longest = std::ranges::max(runs, {}, &std::span<const Token>::size);
  const std::set<Token> step = step_of(longest);
  found.sample = place_of(longest);
  for (const std::span<const Token> run : runs) {
    // A row of broadcasts in the set-up repeats too, but with other calls.
    const auto known = std::ranges::count_if(step_of(run), [&](Token token) { return step.contains(token); });
    if (2 * known < std::ssize(step)) continue;
    if (found.covered == 0) found.begin = place_of(run) - period;
    found.covered += run.size();
    found.end = place_of(run) + run.size();
  }
  return found;
}

/// Some steps have more calls than others, so they are counted by the calls that all have.
Index steps_in(std::span<const Token> tokens, const Repetition& loop) {
  std::unordered_map<Token, std::pair<double, double>> counts;  // in one period, and in the loop
  for (const Token token : tokens.subspan(loop.sample, loop.period)) ++counts[token].first;
  for (const Token token : tokens.subspan(loop.begin, loop.end - loop.begin)) {
    if (const auto found = counts.find(token); found != counts.end()) ++found->second.second;
  }
  std::vector<double> steps;
  for (const auto& [token, count] : counts) steps.push_back(count.second / count.first);
  return std::llround(median(steps));
}

}  // namespace

std::optional<MainLoop> find_main_loop(const Recording& recording) {
  const auto busiest =
      std::ranges::max_element(recording.tracks, {}, [](const Track& track) { return track.actions.size(); });
  const auto [tokens, spans] = calls_of(recording, *busiest);
  std::vector<Repetition> repetitions;
  for (const std::size_t period : likely_periods(tokens)) repetitions.push_back(repetition_of(tokens, period));
  if (repetitions.empty()) return std::nullopt;
  // Any multiple of a step repeats too, and better if every so many steps do more.
  const std::size_t most = std::ranges::max(repetitions, {}, &Repetition::covered).covered;
  if (3 * most < tokens.size()) return std::nullopt;
  const Repetition& loop =
      *std::ranges::find_if(repetitions, [&](const Repetition& one) { return 4 * one.covered >= 3 * most; });
  return MainLoop{static_cast<int>(busiest - recording.tracks.begin()), spans[loop.begin], spans[loop.end - 1],
                  steps_in(tokens, loop),
                  static_cast<double>(loop.end - loop.begin) / static_cast<double>(tokens.size())};
}

}  // namespace halocline::trace
