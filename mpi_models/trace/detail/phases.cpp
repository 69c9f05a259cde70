#include "phases.hpp"

#include <cmath>
#include <numeric>

#include <fmt/format.h>

namespace halocline::trace {
namespace {

using Sizes = std::span<const std::int64_t>;

double log_of(std::int64_t bytes) { return std::log(static_cast<double>(bytes) + 8); }

double bytes_in(Sizes sizes) { return static_cast<double>(std::reduce(sizes.begin(), sizes.end())); }

/// Where to cut rising sizes into classes that are each about alike, as shares of their number from 0 to 1. The levels
/// of a multigrid come apart so.
std::vector<double> size_classes(Sizes sizes) {
  constexpr std::size_t most_classes = 6;
  constexpr double alike_variance = 0.15;
  std::vector<double> sums{0};
  std::vector<double> squares{0};
  for (const std::int64_t bytes : sizes) {
    sums.push_back(sums.back() + log_of(bytes));
    squares.push_back(squares.back() + log_of(bytes) * log_of(bytes));
  }
  const auto scatter = [&](std::size_t from, std::size_t to) {
    return squares[to] - squares[from] - std::pow(sums[to] - sums[from], 2) / static_cast<double>(to - from);
  };
  std::vector<std::size_t> cuts{0, sizes.size()};
  while (cuts.size() <= most_classes) {
    std::pair<double, std::size_t> best{0, 0};
    for (std::size_t i = 1; i < cuts.size(); ++i) {
      const double whole = scatter(cuts[i - 1], cuts[i]);
      if (whole <= alike_variance * static_cast<double>(cuts[i] - cuts[i - 1])) continue;
      for (std::size_t at = cuts[i - 1] + 1; at < cuts[i]; ++at) {
        if (sizes[at] != sizes[at - 1])
          best = std::max(best, {whole - scatter(cuts[i - 1], at) - scatter(at, cuts[i]), at});
      }
    }
    if (best.second == 0) break;
    cuts.insert(std::ranges::upper_bound(cuts, best.second), best.second);
  }
  std::vector<double> shares;
  for (const std::size_t cut : cuts) shares.push_back(static_cast<double>(cut) / static_cast<double>(sizes.size()));
  return shares;
}

/// The same cut in other sizes: at the widest gap near that share.
std::size_t cut_near(Sizes sizes, double share) {
  const auto count = static_cast<double>(sizes.size());
  const double reach = count * std::min({0.05, share / 2, (1 - share) / 2});
  const auto place = [&](double at) { return static_cast<std::size_t>(std::llround(at)); };
  std::pair<double, std::size_t> best{0.2, place(share * count)};
  for (std::size_t at = std::max<std::size_t>(place(share * count - reach), 1);
       at <= place(share * count + reach) && at < sizes.size(); ++at) {
    const double off = std::abs(static_cast<double>(at) - share * count) / (reach + 1);
    best = std::max(best, {(log_of(sizes[at]) - log_of(sizes[at - 1])) / (1 + 3 * off), at});
  }
  return best.second;
}

/// One class of sizes of some patterns that happen together.
struct Slice {
  std::vector<PatternKey> keys;
  double from = 0;
  double to = 1;

  [[nodiscard]] Sizes of(const Census& census, const PatternKey& key) const {
    const auto found = census.tallies.find(key);
    if (found == census.tallies.end()) return {};
    const Sizes all = found->second.sizes;
    const std::size_t first = cut_near(all, from);
    return all.subspan(first, std::max(cut_near(all, to), first) - first);
  }
};

double times_of(const Tally& tally) { return static_cast<double>(tally.sizes.size()) / tally.each_time; }

class PhaseWriter {
 public:
  using Form = PatternKey::Form;

  PhaseWriter(std::span<const Census> censuses, const LawBook& laws)
      : censuses_(censuses), last_(censuses.back()), laws_(laws) {}

  std::vector<app::Phase> write() && {
    for (const std::vector<PatternKey>& family : families()) {
      const std::vector<double> shares = size_classes(last_.tallies.at(family[0]).sizes);
      for (std::size_t i = shares.size() - 1; i > 0; --i) add({family, shares[i - 1], shares[i]});
    }
    add_work();
    std::vector<app::Phase> ordered;
    for (const bool once : {true, false})
      std::ranges::copy_if(phases_, std::back_inserter(ordered), [&](const auto& phase) { return phase.once == once; });
    return ordered;
  }

 private:
  /// Neighbours across different axes are one exchange if they get equally many messages.
  [[nodiscard]] std::vector<std::vector<PatternKey>> families() const {
    std::vector<std::vector<PatternKey>> all;
    for (const auto& entry : last_.tallies) {
      const PatternKey& key = entry.first;
      const auto kin = std::ranges::find_if(all, [&](const std::vector<PatternKey>& family) {
        return key.form == Form::neighbours && family[0].form == key.form && family[0].once == key.once &&
               std::abs(std::log(times_of(entry.second) / times_of(last_.tallies.at(family[0])))) < 0.1;
      });
      (kin != all.end() ? *kin : all.emplace_back()).push_back(key);
    }
    return all;
  }

  /// Of a value that `measure` gives for each census, or does not.
  template <class Measure>
  [[nodiscard]] app::Formula law_of(const Laws& laws, const Measure& measure, const PatternKey& key = {}) const {
    std::vector<Observation> observations;
    for (const Census& census : censuses_) {
      const auto tally = census.tallies.find(key);
      const Index members = tally != census.tallies.end() ? std::llround(tally->second.members) : census.grid.ranks();
      if (const std::optional<double> value = measure(census))
        observations.push_back({{.blocks = census.grid.blocks(), .members = members}, *value});
    }
    return observations.empty() ? app::Formula() : fit_law(observations, laws);
  }

  /// Of a figure of the pattern's tally, where it has one.
  template <class Figure>
  [[nodiscard]] app::Formula law_of_tally(const Laws& laws, const PatternKey& key, const Figure& figure) const {
    return law_of(laws, [&](const Census& census) {
      const auto found = census.tallies.find(key);
      return found != census.tallies.end() ? std::optional(figure(found->second)) : std::nullopt;
    });
  }

  static double per_round(const Tally& tally) {
    return tally.rounds > 0 ? static_cast<double>(tally.sizes.size()) / tally.rounds : 1;
  }

  /// A grid that is too narrow for a pattern says nothing of it.
  [[nodiscard]] static std::optional<double> times_in(const Census& census, const Slice& slice) {
    double count = 0;
    double each_time = 0;
    for (const PatternKey& key : slice.keys) {
      count += static_cast<double>(slice.of(census, key).size());
      const auto found = census.tallies.find(key);
      if (key.form == Form::neighbours)
        each_time += links_across(key.axes, census.grid);
      else if (found != census.tallies.end())
        each_time += found->second.each_time * (key.form == Form::scattered ? per_round(found->second) : 1);
    }
    return each_time > 0 ? std::optional(count / each_time) : std::nullopt;
  }

  [[nodiscard]] app::Formula bytes_of(const Slice& slice, const PatternKey& key) const {
    const auto mean = [&](const Census& census) -> std::optional<double> {
      const Sizes sizes = slice.of(census, key);
      if (sizes.empty()) return std::nullopt;
      return bytes_in(sizes) / static_cast<double>(sizes.size());
    };
    return law_of(key.form == Form::neighbours ? laws_.faces(key.axes, mean(last_) <= 16) : laws_.parts(key.axes != 0),
                  mean, key);
  }

  void add(const Slice& slice) {
    if (times_in(last_, slice) == 0) return;  // the cuts at both its ends fell on one gap
    const PatternKey& key = slice.keys[0];
    app::Phase phase;
    phase.once = key.once;
    phase.repeat = law_of(laws_.counts(), [&](const Census& census) {
      const std::optional<double> times = times_in(census, slice);
      return times ? std::optional(*times / (key.once ? 1 : last_.steps)) : std::nullopt;
    });
    if (key.form == Form::neighbours) return add_exchange(slice, std::move(phase));
    if (key.form == Form::scattered) {
      phase.name = "messages that follow no pattern";
      const Laws growing = laws_.counts();
      phase.scattered = {
          law_of_tally(growing, key, per_round),
          law_of_tally(growing, key,
                       [](const Tally& tally) { return tally.distance / std::max(bytes_in(tally.sizes), 1.0); }),
          bytes_of(slice, key)};
    } else {
      phase.name = key.form == Form::all_pairs ? "messages between all pairs"
                   : key.form == Form::star    ? "messages to or from one rank"
                                               : "a collective";
      phase.collectives = {{key.kind, bytes_of(slice, key), key.form != Form::collective}};
      phase.along = key.axes % PatternKey::other_groups;
      if (key.axes == PatternKey::other_groups)
        phase.members = law_of_tally(laws_.counts(), key, [](const Tally& tally) { return tally.members; });
    }
    phases_.push_back(std::move(phase));
  }

  void add_exchange(const Slice& slice, app::Phase phase) {
    double messages = 0;
    double rounds = 0;
    double links = 0;
    double overlapped = 0;
    for (const PatternKey& key : slice.keys) {
      const Tally& tally = last_.tallies.at(key);
      messages += static_cast<double>(tally.sizes.size());
      rounds += tally.rounds;
      links += tally.each_time / last_.grid.ranks();
      const Sizes own = slice.of(last_, key);  // the larger a block's faces, the more there is to compute
      overlapped += tally.overlapped * bytes_in(own) / std::max(bytes_in(tally.sizes), 1.0);
      if (!own.empty()) phase.neighbours[key.axes] = bytes_of(slice, key);
    }
    phase.name = "an exchange with neighbours";
    const double at_once = rounds > 0 ? messages / rounds : links;
    if (at_once < 1.3 && links > 1.3) phase.order = HaloOrder::shifts;
    const double share = overlapped / last_.grid.ranks() / last_.loop.mean;
    if (!phase.once && phase.order == HaloOrder::together && share > least_overlap && overlapped_ + share <= 1) {
      phase.overlaps = true;
      overlapped_ += share;
      set_work(phase, share * last_.steps / times_in(last_, slice).value_or(1));
    }
    const bool by_axis = phase.order == HaloOrder::together && !phase.overlaps && at_once < 2.3 && links > 3;
    if (!by_axis) return phases_.push_back(std::move(phase));
    for (const auto& neighbour : phase.neighbours) phases_.emplace_back(phase).neighbours = {neighbour};
  }

  /// To this share of a step's work.
  void set_work(app::Phase& phase, double share) const {
    const double growth = power_between(censuses_.front(), last_, [](const Census& census) { return census.steps; });
    phase.seconds = law_of(laws_.work(std::max(growth, 0.0)),
                           [&](const Census& census) { return share * census.loop.mean / census.steps; });
    phase.imbalance = law_of(laws_.imbalance(phase.seconds), [](const Census& census) {
      return census.loop.mean > 0 ? std::max(census.loop.slowest / census.loop.mean - 1, 0.0) : 0;
    });
  }

  void add_work() {
    app::Phase work;
    work.name = "computation";
    set_work(work, 1 - overlapped_);
    // A solver may take more steps on more ranks.
    app::Formula steps = law_of(laws_.counts(), [&](const Census& census) { return census.steps / last_.steps; });
    if (!steps.is_number()) work.repeat = std::move(steps);
    phases_.insert(phases_.begin(), std::move(work));
    if (last_.once.slowest <= 0) return;
    app::Phase set_up;
    set_up.name = "computation before and after the loop, on the slowest rank";
    set_up.once = true;
    set_up.seconds = law_of(laws_.set_up(), [](const Census& census) { return std::max(census.once.slowest, 0.0); });
    phases_.insert(phases_.begin(), std::move(set_up));
  }

  static constexpr double least_overlap = 0.02;

  std::span<const Census> censuses_;
  const Census& last_;
  LawBook laws_;
  double overlapped_ = 0;  // the share of the loop's work that exchanges have taken
  std::vector<app::Phase> phases_;
};

}  // namespace

std::vector<app::Phase> phases_of(std::span<const Census> censuses, const LawBook& laws) {
  return PhaseWriter(censuses, laws).write();
}

}  // namespace halocline::trace
