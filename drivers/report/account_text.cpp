#include "report/account_text.hpp"

#include <fmt/format.h>

#include <halocline/mpi_models/trace/losses.hpp>

namespace halocline::trace {
namespace {

using drivers::Report;

Json loss_json(const Recording& recording, const Loss& loss, double share) {
  Json json{{"cause", loss.name()}, {"share", share}, {"rank_seconds", loss.seconds}};
  if (loss.rank < 0) return json;
  json["rank"] = loss.rank;
  if (loss.peer >= 0) json["peer"] = loss.peer;
  if (loss.span == none) return json;
  const Span& span = recording.tracks[loss.rank].spans[loss.span];
  if (span.activity == Activity::task) {
    json["task"] = span.name;
  } else {
    json[is_call(span.activity) ? "call" : "kernel"] = recording.label(span);
  }
  return json;
}

Report losses_report(const Recording& recording, const Account& account) {
  const double all = account.wall_seconds * recording.ranks();
  const auto share = [&](double seconds) { return all > 0 ? seconds / all : 0; };
  Json losses = Json::array();
  TextTable table("lrl");
  table.add({"the ranks' time", "share", "most of all"});
  table.add({"work", format_percentage(share(account.work_seconds)), ""});
  for (const Loss& loss : account.losses) {
    losses.push_back(loss_json(recording, loss, share(loss.seconds)));
    table.add({cause_text(loss.name()), format_percentage(share(loss.seconds)),
               share(loss.seconds) < 5e-4 ? "" : culprit_text(losses.back())});
  }
  const Loss& largest = account.losses.front();
  std::string verdict = "Less than 1 % is lost to any one cause.";
  if (share(largest.seconds) >= 0.01) {
    const std::string culprit = culprit_text(losses[0]);
    verdict =
        fmt::format("The largest loss is {}{}{}.", cause_text(largest.name()), culprit.empty() ? "" : ": ", culprit);
    if (largest.cause == Loss::Cause::stolen) {
      verdict += fmt::format(" With the cores to itself the run would take {}, not {}.",
                             format_seconds(account.unstolen_seconds), format_seconds(account.wall_seconds));
    }
  }
  return {.json = {{"efficiency", share(account.work_seconds)}, {"largest_loss", losses[0]}, {"losses", losses}},
          .text = fmt::format("\n{}{}\n", table.str(), verdict)};
}

}  // namespace

std::string cause_text(std::string_view cause) {
  for (const auto& [name, text] : {std::pair("imbalance", "load imbalance"),
                                   {"serial", "serial time"},
                                   {"stolen", "time stolen by other processes"},
                                   {"recorder", "the tracing itself"},
                                   {"other", "other calls"}}) {
    if (cause == name) return text;
  }
  return fmt::format("communication ({})", cause);
}

std::string culprit_text(const Json& loss) {
  if (!loss.contains("rank")) return "";
  const auto text = [&](const char* key) { return plain_text(loss[key]); };
  const std::string who =
      loss.contains("peer") ? fmt::format("ranks {} and {}", text("rank"), text("peer")) : "rank " + text("rank");
  if (loss.contains("task")) return fmt::format("{}, in task {}", who, text("task"));
  for (const char* key : {"call", "kernel"}) {
    if (loss.contains(key)) return fmt::format("{}, in {}", who, text(key));
  }
  return who;
}

Report account_report(const Recording& recording) {
  const Account account = account_for(recording);
  std::size_t events = 0;
  for (const Track& track : recording.tracks) events += track.spans.size();
  Json json{{"program", recording.program},
            {"nodes", node_count(recording.placement)},
            {"ranks", recording.ranks()},
            {"events", events}};
  if (!recording.emulated.empty()) json["emulated"] = recording.emulated;
  TextTable table("ll");
  add_members(json, table);
  table.add({"wall time", format_seconds(account.wall_seconds)});
  table.add(
      {"processor time", format_seconds(account.processor_seconds) + " (replayed without sleep and stolen time)"});
  if (account.overhead_seconds > 0)
    table.add({"tracing took", format_seconds(account.overhead_seconds / recording.ranks()) + " a rank (taken out)"});
  if (node_count(recording.placement) > 1)
    table.add({"clocks agree", "within " + format_seconds(to_seconds(recording.clock_error))});

  const Report losses = losses_report(recording, account);
  json.update({{"wall_seconds", account.wall_seconds},
               {"processor_seconds", account.processor_seconds},
               {"unstolen_seconds", account.unstolen_seconds},
               {"recorder_seconds", account.overhead_seconds / recording.ranks()},
               {"clock_error_seconds", to_seconds(recording.clock_error)}});
  json.update(losses.json);
  return {.json = json, .text = table.str() + losses.text};
}

}  // namespace halocline::trace
