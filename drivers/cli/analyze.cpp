#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "cli/commands.hpp"
#include "report/account_text.hpp"

namespace halocline::drivers {
namespace {

using trace::Activity;
using trace::Id;
using trace::Recording;
using trace::Times;
using trace::to_seconds;
using trace::Track;

Json times_json(const Times& times) {
  return {{"wall_seconds", to_seconds(times.wall)}, {"processor_seconds", to_seconds(times.processor)}};
}

std::string time_text(std::int64_t nanoseconds) { return format_seconds(to_seconds(nanoseconds)); }

/// The table has the ranks that compute longest.
Report ranks_report(const Recording& recording, std::size_t shown) {
  constexpr std::array calls{Activity::send, Activity::receive, Activity::wait, Activity::collective, Activity::other};
  Json json = Json::array();
  std::vector<std::pair<std::int64_t, std::vector<std::string>>> rows;
  for (int rank = 0; const Track& track : recording.tracks) {
    std::map<Activity, Times> spent;
    Times compute = track.length(0);
    for (Id span = 0; span < track.spans.size(); ++span) {
      if (!is_call(track.spans[span].activity)) continue;
      spent[track.spans[span].activity] += track.length(span);
      compute = compute - track.length(span);
    }
    Json own{{"rank", rank},
             {"node", recording.placement[rank].node},
             {"host", track.host},
             {"stolen_seconds", to_seconds(track.length(0).stolen - track.overhead)},
             {"compute", times_json(compute)}};
    std::vector row{std::to_string(rank++), track.host, time_text(compute.wall), time_text(compute.processor)};
    for (const Activity activity : calls) {
      own[std::string(trace::name_of(activity))] = times_json(spent[activity]);
      row.push_back(time_text(spent[activity].wall));
    }
    row.push_back(time_text(track.length(0).stolen - track.overhead));
    json.push_back(std::move(own));
    rows.emplace_back(-compute.wall, std::move(row));
  }
  if (rows.size() > shown) std::ranges::sort(rows);
  TextTable table("rlrrrrrrrr");
  table.add({"rank", "host", "compute", "on processor", "send", "receive", "wait", "collective", "other", "stolen"});
  for (std::size_t i = 0; i < std::min(shown, rows.size()); ++i) table.add(rows[i].second);
  const std::string rest =
      rows.size() > shown ? fmt::format("... and {} that compute less\n", rows.size() - shown) : "";
  return {.json = json, .text = '\n' + table.str() + rest};
}

/// Summed over the ranks, and longest first.
Report labels_report(const Recording& recording, std::size_t shown) {
  struct Sum {
    Activity activity{};
    Id name = 0;
    std::int64_t count = 0;
    Times times{};
  };
  std::map<std::pair<Activity, Id>, Sum> by_label;
  Json tasks = Json::array();
  for (int rank = 0; rank < recording.ranks(); ++rank) {
    const Track& track = recording.tracks[rank];
    for (Id index = 1; index < track.spans.size(); ++index) {
      const trace::Span& span = track.spans[index];
      if (span.activity == Activity::task) {
        tasks.push_back({{"task", span.name}, {"rank", rank}});
        tasks.back().update(times_json(track.length(index)));
        continue;
      }
      Sum& sum = by_label.try_emplace({span.activity, span.name}, Sum{span.activity, span.name}).first->second;
      ++sum.count;
      sum.times += track.length(index);
    }
  }
  std::vector<Sum> sums;
  for (const auto& entry : by_label) sums.push_back(entry.second);
  std::ranges::sort(sums, {}, [](const Sum& sum) { return -sum.times.wall; });

  Json labels = Json::array();
  TextTable table("llrrr");
  table.add({"on all ranks", "kind", "count", "wall", "on processor"});
  for (const auto& [activity, name, count, times] : sums) {
    const std::string kind(trace::name_of(activity));
    labels.push_back({{"name", recording.names[name]}, {"kind", kind}, {"count", count}});
    labels.back().update(times_json(times));
    if (labels.size() <= shown)
      table.add(
          {recording.names[name], kind, std::to_string(count), time_text(times.wall), time_text(times.processor)});
  }
  return {.json = {{"labels", labels}, {"tasks", tasks}}, .text = sums.empty() ? "" : '\n' + table.str()};
}

class AnalyzeCommand final : public Command {
 public:
  void add_options(Options& options) override {
    options.text(required("trace", "DIR", "From run --trace or record"), folder_);
    options.integer({"--top", "K", "Show so many ranks and labels (default 8)"}, top_, 1, 1 << 30);
  }

  Report execute(const Context&) override {
    const Recording recording = trace::read_recording(folder_);
    Traffic traffic;
    for (const trace::Message& message : recording.messages)
      traffic[message.mechanism] += {1, static_cast<std::uint64_t>(message.bytes)};

    const Report account = trace::account_report(recording);
    const Report ranks = ranks_report(recording, top_);
    const Report labels = labels_report(recording, top_);
    Json json{{"format", "halocline-analysis/1"}};
    json.update(account.json);
    json["by_rank"] = ranks.json;
    json.update(labels.json);
    json.update({{"links", links_json(traffic)},
                 {"collectives", recording.meetings.size()},
                 {"unmodelled", recording.unmodelled},
                 {"unmatched", recording.unmatched}});
    return {.json = json,
            .text = account.text + ranks.text + labels.text + links_text(traffic) +
                    bullet_list("The trace has:", recording.gaps())};
  }

 private:
  std::string folder_;
  std::int64_t top_ = 8;
};

}  // namespace

std::unique_ptr<Command> make_analyze() { return std::make_unique<AnalyzeCommand>(); }

}  // namespace halocline::drivers
