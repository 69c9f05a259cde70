#pragma once

#include <cmath>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <halocline/base/statistics.hpp>
#include <halocline/comm/communicator.hpp>

namespace halocline::benchmarks {

const Communicator& world();

/// Whether the last argument was --smoke: only show that everything runs, at small sizes.
bool smoke();

/// Each benchmark program defines this.
void register_benchmarks();

/// Has `action` run after the last benchmark, while MPI still does.
void at_end(std::function<void()> action);

/// The gains in a series of sizes.
class Gains {
 public:
  /// Returns `gain`.
  double add(double gain) { return gains_.emplace_back(gain); }

  [[nodiscard]] std::string str() const {
    double log_sum = 0;
    for (const double gain : gains_) log_sum += std::log(gain);
    return fmt::format("geometric mean {:.2f}, least {:.2f}, most {:.2f}",
                       std::exp(log_sum / static_cast<double>(gains_.size())), std::ranges::min(gains_),
                       std::ranges::max(gains_));
  }

 private:
  std::vector<double> gains_;
};

/// Each contender runs once and returns its seconds.
using Contenders = std::map<std::string, std::function<double()>>;

/// The times of contenders that took turns, so that a slow spell of the machine falls on all alike.
class Race {
 public:
  /// One turn each an iteration. The benchmark's own time is that of `ours`.
  Race(benchmark::State& state, const Contenders& contenders, std::string ours) : ours_(std::move(ours)) {
    for ([[maybe_unused]] auto iteration : state) {
      for (const auto& [name, run] : contenders) seconds_[name].push_back(world().all_reduce(run(), Reduction::max));
      state.SetIterationTime(seconds_.at(ours_).back());
    }
  }

  [[nodiscard]] double seconds(const std::string& name) const { return median(seconds_.at(name)); }

  /// How many times as fast ours is: the median, over the turns, of the ratio within a turn.
  [[nodiscard]] double gain_over(const std::string& name) const {
    std::vector<double> ratios = seconds_.at(name);
    for (std::size_t turn = 0; turn < ratios.size(); ++turn) ratios[turn] /= seconds_.at(ours_)[turn];
    return median(ratios);
  }

 private:
  std::string ours_;
  std::map<std::string, std::vector<double>> seconds_;
};

}  // namespace halocline::benchmarks
