#include <algorithm>
#include <array>
#include <limits>
#include <memory>
#include <numeric>
#include <queue>
#include <utility>

#include <halocline/base/refusal.hpp>
#include <halocline/mpi_models/dealer.hpp>

namespace halocline {
namespace {

constexpr std::array farm_policy_names{"static", "dynamic", "longest-first"};

/// Plays a farm, with its units for seconds, and writes down what each rank does.
class Rehearsal {
 public:
  Rehearsal(const FarmLoad& load, int ranks, const FarmOptions& options)
      : course{.rank_of = std::vector<int>(load.units.size())},
        programs(std::max(ranks, 0)),
        load_(load),
        dealer_(std::ssize(load.units), ranks, options),
        free_at_(ranks) {
    give(dealer_.open());
    while (const std::optional<Index> task = dealer_.take()) {
      const double end = now_ + load.units[*task];
      while (options.polled && next_result() < end) {
        work_until(next_result());
        collect();
      }
      work_until(end);
      while (next_result() <= now_) collect();
    }
    while (dealer_.awaits_results()) collect();
    course.seconds = now_;
  }

  FarmCourse course;
  std::vector<Program> programs;

 private:
  using Result = std::pair<double, int>;  // when, and from whom

  [[nodiscard]] double next_result() const {
    return results_.empty() ? std::numeric_limits<double>::infinity() : results_.top().first;
  }

  void compute(int rank, double units) {
    programs[rank].emplace_back(op::Compute{load_.kind, units, load_.working_set_bytes, units, 0});
  }

  void work_until(double time) { compute(0, time - std::exchange(now_, time)); }

  /// No rank waits for its sends before the farm ends.
  void send(int from, int to, std::int64_t bytes) {
    constexpr int all_waits = std::numeric_limits<int>::max();
    programs[from].emplace_back(op::Send{.peer = to, .bytes = Dealer::label_bytes + bytes, .outlasts = all_waits});
  }

  void receive(int from, int to) {
    programs[to].emplace_back(op::Receive{from});
    programs[to].emplace_back(op::Wait{});
  }

  void give(const std::vector<Dealer::Order>& orders) {
    for (const auto& [rank, task] : orders) {
      send(0, rank, task == Dealer::Order::dismissal ? 0 : load_.task_bytes);
      receive(0, rank);
      if (task == Dealer::Order::dismissal) continue;
      compute(rank, load_.units[task]);
      send(rank, 0, load_.result_bytes);
      course.rank_of[task] = rank;
      results_.emplace(free_at_[rank] = std::max(free_at_[rank], now_) + load_.units[task], rank);
    }
  }

  void collect() {
    const auto [time, rank] = results_.top();
    results_.pop();
    now_ = std::max(now_, time);
    receive(rank, 0);
    give(dealer_.collect(rank));
  }

  const FarmLoad& load_;
  Dealer dealer_;
  double now_ = 0;  // on the master
  std::vector<double> free_at_;
  std::priority_queue<Result, std::vector<Result>, std::greater<>> results_;
};

}  // namespace

std::string_view name_of(FarmPolicy policy) { return farm_policy_names[static_cast<std::size_t>(policy)]; }

FarmPolicy parse_farm_policy(std::string_view name) {
  const auto found = std::ranges::find(farm_policy_names, name);
  if (found == farm_policy_names.end())
    reject("'{}' is not a policy; they are static, dynamic and longest-first", name);
  return static_cast<FarmPolicy>(found - farm_policy_names.begin());
}

FarmCourse play_farm(std::span<const double> task_seconds, int ranks, const FarmOptions& options) {
  return Rehearsal({.units = {task_seconds.begin(), task_seconds.end()}}, ranks, options).course;
}

Schedule farm_schedule(const FarmLoad& load, int ranks, const FarmOptions& options) {
  const auto programs = std::make_shared<const std::vector<Program>>(Rehearsal(load, ranks, options).programs);
  return {ranks, std::reduce(load.units.begin(), load.units.end()), [programs](int rank) { return (*programs)[rank]; }};
}

}  // namespace halocline
