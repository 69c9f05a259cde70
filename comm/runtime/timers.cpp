#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include <halocline/base/quantities.hpp>
#include <halocline/base/text.hpp>
#include <halocline/base/text_table.hpp>
#include <halocline/comm/timers.hpp>

namespace halocline {
namespace {

/// Collective. Each rank's names end with a zero byte. Most ranks have rank 0's, so only the others are gathered.
std::vector<std::string> names_on_any_rank(const Communicator& communicator, const std::string& own) {
  std::vector<std::string> lists{communicator.broadcast(own)};
  std::ranges::move(communicator.all_gather(own == lists[0] ? "" : own), std::back_inserter(lists));
  std::vector<std::string> names;
  for (const std::string& list : lists) {
    std::vector<std::string_view> pieces = split_at(list, '\0');
    pieces.pop_back();
    for (const std::string_view name : pieces) {
      if (std::ranges::find(names, name) == names.end()) names.emplace_back(name);
    }
  }
  return names;
}

}  // namespace

void Timers::Scope::stop() {
  if (entry_ == nullptr) return;
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
  const std::scoped_lock lock(timers_.mutex_);
  entry_->seconds += elapsed.count();
  ++std::exchange(entry_, nullptr)->calls;
}

Timers::Scope Timers::time(std::string_view name) {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find(entries_, name, &Entry::name);
  return {*this, found != entries_.end() ? *found : entries_.emplace_back(Entry{.name = std::string(name)})};
}

Timers::Scope Timers::time_synchronised(std::string_view name) {
  communicator_.barrier();
  return time(name);
}

std::vector<TimerSummary> Timers::summary() const {
  std::vector<Entry> ended;
  {
    const std::scoped_lock lock(mutex_);
    std::ranges::copy_if(entries_, std::back_inserter(ended), [](const Entry& entry) { return entry.calls > 0; });
  }
  std::string names;
  for (const Entry& entry : ended) names += entry.name + '\0';

  const Communicator& all = communicator_;
  std::vector<TimerSummary> rows;
  for (const std::string& name : names_on_any_rank(all, names)) {
    const auto found = std::ranges::find(ended, name, &Entry::name);
    const bool timed = found != ended.end();
    const Entry own = timed ? *found : Entry{};
    TimerSummary& row = rows.emplace_back(TimerSummary{.name = name});
    row.ranks = static_cast<int>(all.all_reduce(std::int64_t{timed ? 1 : 0}, Reduction::sum));
    row.calls = all.all_reduce(own.calls, Reduction::max);
    row.min_seconds = all.all_reduce(timed ? own.seconds : HUGE_VAL, Reduction::min);
    row.mean_seconds = all.sum(ExactSum{} += own.seconds) / row.ranks;
    row.max_seconds = all.all_reduce(own.seconds, Reduction::max);
    const std::int64_t slowest = timed && own.seconds == row.max_seconds ? all.rank() : all.size();
    row.slowest_rank = static_cast<int>(all.all_reduce(slowest, Reduction::min));
    for (const std::string& seconds : all.all_gather(fmt::to_string(own.seconds)))
      row.seconds_by_rank.push_back(parse_finite(seconds).value_or(0));
  }
  return rows;
}

std::string Timers::report() const {
  TextTable table("lrrrrrr");
  table.add({"timer", "ranks", "calls", "min", "mean", "max", "slowest rank"});
  for (const TimerSummary& row : summary()) {
    table.add({row.name, std::to_string(row.ranks), std::to_string(row.calls), format_seconds(row.min_seconds),
               format_seconds(row.mean_seconds), format_seconds(row.max_seconds), std::to_string(row.slowest_rank)});
  }
  return table.str();
}

}  // namespace halocline
