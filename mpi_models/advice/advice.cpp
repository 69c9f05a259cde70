#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <future>
#include <map>
#include <ranges>
#include <tuple>

#include <halocline/base/quantities.hpp>
#include <halocline/base/refusal.hpp>
#include <halocline/mpi_models/advice.hpp>

namespace halocline {
namespace {

constexpr double least_noise = 0.02;        // of any real run, whatever the machine file knows
constexpr int max_scaling_ranks = 1 << 17;  // beyond the cores that were asked for

std::vector<int> divisors_of(int number) {
  std::vector<int> divisors;
  for (int divisor = 1; divisor <= number / divisor; ++divisor) {
    if (number % divisor != 0) continue;
    divisors.push_back(divisor);
    if (divisor != number / divisor) divisors.push_back(number / divisor);
  }
  std::ranges::sort(divisors);
  return divisors;
}

/// Times that differ only by rounding count as equal.
auto merit(const Candidate& candidate) {
  const Layout& layout = candidate.layout;
  return std::tuple(static_cast<float>(candidate.prediction.seconds), layout.nodes, layout.threads);
}

class Adviser {
 public:
  using JobIn = std::function<Job(const Layout&, const Placement&)>;

  Adviser(const JobIn& job_in, const Machine& machine, const Allowance& allowance, const PredictionOptions& options,
          int workers)
      : job_in_(job_in), machine_(machine), allowance_(allowance), options_(options), workers_(workers) {}

  /// Those of the layouts that can be predicted, best first.
  std::vector<Candidate> rank(std::span<const Layout> layouts, std::vector<Advice::LeftOut>& left_out) const {
    std::vector<Candidate> judged(layouts.size());
    std::vector<std::string> reasons(layouts.size());
    std::atomic<std::size_t> next = 0;
    const auto work = [&] {
      for (std::size_t i = next++; i < layouts.size(); i = next++) {
        try {
          judged[i] = judge(layouts[i]);
        } catch (const InputError& error) {
          reasons[i] = error.what();
        }
      }
    };
    std::vector<std::future<void>> helpers;
    for (int helper = 1; helper < workers_; ++helper) helpers.push_back(std::async(work));
    work();
    for (auto& helper : helpers) helper.get();

    std::vector<Candidate> candidates;
    for (std::size_t i = 0; i < layouts.size(); ++i) {
      if (reasons[i].empty()) {
        candidates.push_back(std::move(judged[i]));
      } else {
        left_out.push_back({layouts[i], reasons[i]});
      }
    }
    std::ranges::sort(candidates, {}, merit);
    return candidates;
  }

  [[nodiscard]] std::vector<Candidate> scale(const Candidate& best) const {
    std::vector<Layout> layouts;
    const auto add = [&](int cores) {
      std::ranges::copy(layouts_like(best.layout, cores), std::back_inserter(layouts));
    };
    for (const int factor : {4, 2}) {
      if (best.layout.ranks() <= max_scaling_ranks / factor && allowance_.cores <= Allowance::any / factor)
        add(factor * allowance_.cores);
    }
    for (int cores = allowance_.cores; cores > 1;) add(cores = (cores + 1) / 2);

    std::vector<Advice::LeftOut> ignored;
    std::map<std::int64_t, Candidate> by_cores{{best.layout.cores(), best}};
    for (const Candidate& candidate : rank(layouts, ignored)) by_cores.try_emplace(candidate.layout.cores(), candidate);
    std::vector<Candidate> steps;
    for (const auto& entry : by_cores) steps.push_back(entry.second);
    return steps;
  }

 private:
  [[nodiscard]] Candidate judge(const Layout& layout) const {
    const Placement placement = place(layout, machine_.sockets_per_node);
    const Job job = job_in_(layout, placement);
    const double bytes = memory_per_node(job, placement);
    if (const double present = allowance_.memory_bytes_per_node; present > 0 && bytes > present)
      reject("it needs {} of memory on a node, which has {}", format_bytes(bytes), format_bytes(present));
    Prediction prediction = simulate(job.schedule, placement, machine_, options_);
    // One may be a master. A program whose ranks are given has its reasons for any.
    if (prediction.idle_ranks > 1 && allowance_.ranks == Allowance::any)
      reject("only {} of its ranks would have any work", layout.ranks() - prediction.idle_ranks);
    return {layout, std::move(prediction), bytes};
  }

  [[nodiscard]] std::vector<Layout> layouts_like(const Layout& model, int cores) const {
    Allowance allowance = allowance_;
    allowance.cores = cores;
    const std::vector<Layout> all = layouts_for(allowance);
    if (all.empty()) return {};
    const auto apart = [](int a, int b) { return std::abs(std::log(static_cast<double>(a) / b)); };
    const auto threads_apart = [&](const Layout& layout) { return apart(layout.threads, model.threads); };
    const Layout fullest =
        std::ranges::min(all, {}, [&](const Layout& layout) { return std::pair(layout.nodes, threads_apart(layout)); });
    const Layout nearest = std::ranges::min(all, {}, [&](const Layout& layout) {
      return threads_apart(layout) +
             apart(layout.ranks_per_node * layout.threads, model.ranks_per_node * model.threads);
    });
    std::vector<Layout> layouts{fullest};
    if (nearest != fullest) layouts.push_back(nearest);
    if (cores < allowance_.cores && all.front() != fullest && all.front() != nearest) layouts.push_back(all.front());
    return layouts;
  }

  const JobIn& job_in_;
  const Machine& machine_;
  Allowance allowance_;
  PredictionOptions options_;
  int workers_;
};

/// What both take for granted moves both, so only the difference in each doubt can change their order.
bool is_tied(const Prediction& other, const Prediction& best) {
  std::map<std::string_view, std::pair<double, double>> reaches;
  for (const Doubt& doubt : other.doubts) reaches[doubt.assumption].first = doubt.below;
  for (const Doubt& doubt : best.doubts) reaches[doubt.assumption].second = doubt.below;
  double deviation = 0;
  for (const auto& [assumption, reach] : reaches) deviation = std::hypot(deviation, reach.first - reach.second);
  return other.seconds <= best.seconds * std::exp(std::hypot(range_deviations * deviation, least_noise));
}

std::size_t last_paying(std::span<const Candidate> steps) {
  std::size_t last = 0;
  for (std::size_t i = 1; i < steps.size(); ++i) {
    const double doublings =
        std::log2(static_cast<double>(steps[i].layout.cores()) / static_cast<double>(steps[last].layout.cores()));
    if (steps[i].prediction.seconds < steps[last].prediction.seconds * std::pow(0.75, doublings)) last = i;
  }
  return last;
}

}  // namespace

std::vector<Layout> layouts_for(const Allowance& allowance) {
  std::vector<Layout> layouts;
  for (const int nodes : divisors_of(allowance.cores)) {
    const int cores = allowance.cores / nodes;
    if (nodes > allowance.max_nodes || cores > allowance.cores_per_node) continue;
    for (const int threads : divisors_of(cores)) {
      const bool fits = allowance.ranks == Allowance::any || allowance.ranks == allowance.cores / threads;
      if (fits && threads <= allowance.max_threads) layouts.push_back({nodes, cores / threads, threads});
    }
  }
  return layouts;
}

int even_cores(const Allowance& allowance) {
  const auto nodes =
      static_cast<int>(std::min<Index>(divide_up(allowance.cores, allowance.cores_per_node), allowance.max_nodes));
  return nodes * std::min(allowance.cores / nodes, allowance.cores_per_node);
}

std::string_view name_of(LayoutClass layout_class) {
  constexpr std::array names{"coupled", "combined", "scattered"};
  return names[static_cast<std::size_t>(layout_class)];
}

LayoutClass classify(const Layout& layout, std::span<const Layout> all) {
  if (std::ranges::none_of(all, [&](const Layout& other) { return other.nodes < layout.nodes; }))
    return LayoutClass::coupled;
  const bool more = std::ranges::any_of(all, [&](const Layout& other) { return other.nodes > layout.nodes; });
  return more ? LayoutClass::combined : LayoutClass::scattered;
}

std::string_view limit_of(const Prediction& prediction) {
  const TimeSplit& split = prediction.split;
  std::vector<std::pair<double, std::string_view>> losses{
      {split.compute * prediction.imbalance / (1 + prediction.imbalance), "imbalance"},
      {prediction.dispatch_seconds + prediction.numa_seconds, "threads"},
      {prediction.crowding_seconds, "crowding"}};
  double waiting = split.waiting;
  for (const Mechanism mechanism : all_mechanisms | std::views::reverse) {
    const double waited_for = std::clamp(prediction.most_transfer[mechanism] - split.transfer[mechanism], 0.0, waiting);
    losses.emplace_back(split.transfer[mechanism] + waited_for, name_of(mechanism));
    waiting -= waited_for;
  }
  losses.emplace_back(waiting, "waiting");
  double lost = 0;
  for (const auto& loss : losses) lost += loss.first;
  if (lost <= prediction.seconds / 20) return "compute";
  return std::ranges::max(losses, {}, [](const auto& loss) { return loss.first; }).second;
}

double memory_per_node(const Job& job, const Placement& placement) {
  if (!job.memory_bytes || placement.empty()) return 0;
  std::vector<double> bytes(node_count(placement));
  for (int rank = 0; rank < std::ssize(placement); ++rank) bytes[placement[rank].node] += job.memory_bytes(rank);
  return std::ranges::max(bytes);
}

Advice advise(const std::function<Job(const Layout&, const Placement&)>& job_in, const Machine& machine,
              const Allowance& allowance, const PredictionOptions& options, int workers) {
  const std::vector<Layout> layouts = layouts_for(allowance);
  if (layouts.empty() && allowance.ranks != Allowance::any) {
    reject(
        "the job has {} rank(s){}, which cannot fill {} cores within the limits; for other numbers of ranks, make an "
        "app of "
        "its recordings with 'halocline describe'",
        allowance.ranks, allowance.max_threads == 1 ? " without threads" : "", allowance.cores);
  }
  if (layouts.empty()) {
    reject("{} cores cannot be dealt evenly to at most {} node(s) of at most {}; {} can", allowance.cores,
           allowance.max_nodes, allowance.cores_per_node, even_cores(allowance));
  }
  const Adviser adviser(job_in, machine, allowance, options, workers);
  Advice advice;
  advice.ranked = adviser.rank(layouts, advice.left_out);
  if (advice.ranked.empty()) {
    const auto& [layout, reason] = advice.left_out.back();
    reject("no layout of {} core(s) will do; for {}, {}", allowance.cores, to_string(layout), reason);
  }

  const Prediction& best = advice.ranked.front().prediction;
  std::vector<Layout> feasible;
  for (const Candidate& candidate : advice.ranked) feasible.push_back(candidate.layout);
  for (Candidate& candidate : advice.ranked) {
    candidate.layout_class = classify(candidate.layout, feasible);
    candidate.tied = is_tied(candidate.prediction, best);
  }
  const bool scales = allowance.ranks == Allowance::any;
  advice.scaling = scales ? adviser.scale(advice.ranked.front()) : std::vector{advice.ranked.front()};
  advice.last_paying = last_paying(advice.scaling);
  return advice;
}

}  // namespace halocline
