#include <set>

#include <fmt/format.h>

#include <halocline/base/statistics.hpp>

#include "formats/csv.hpp"
#include "study/summary.hpp"

namespace halocline::drivers::study {
namespace {

using Cell = CsvCell;

/// The forecast's time or an end of its range, times `factor`.
std::optional<double> predicted(const Row& row, double Forecast::* which = &Forecast::seconds, double factor = 1) {
  const std::optional<Forecast>& forecast = row.point.forecast;
  return forecast ? std::optional(forecast->estimate().rounded(*forecast.*which * factor)) : std::nullopt;
}

std::optional<double> spread(const Row& row) {
  return row.times.size() > 1 ? std::optional(relative_noise(row.times)) : std::nullopt;
}

/// A row that begins with the layout's columns.
std::string layout_row(const Layout& layout, std::vector<Cell> rest) {
  rest.insert(rest.begin(), {layout.nodes, layout.ranks_per_node, layout.threads, layout.cores()});
  return csv_row(rest);
}

constexpr std::string_view layout_heads = "nodes,ranks_per_node,threads,cores";

std::string scaling_csv(const Summary& summary) {
  std::string text = fmt::format(
      "{},size,work,status,runs,failed,flagged,median_seconds,min_seconds,max_seconds,spread,speed_up,efficiency,"
      "serial_fraction,predicted_seconds,emulated,low_seconds,high_seconds\n",
      layout_heads);
  for (const Row& row : summary.rows) {
    const auto if_run = [&](auto pick) { return row.times.empty() ? Cell("") : Cell(pick(row.times)); };
    text +=
        layout_row(row.point.layout,
                   {row.point.size, row.point.work, std::string(row.status()), std::ssize(row.runs), row.failed(),
                    row.flagged(), if_run(median), if_run(std::ranges::min), if_run(std::ranges::max), spread(row),
                    row.shown(row.speed_up), row.shown(row.efficiency), row.shown(row.serial_fraction), predicted(row),
                    row.emulated(), predicted(row, &Forecast::low_seconds), predicted(row, &Forecast::high_seconds)});
  }
  return text;
}

std::string runs_csv(const Summary& summary) {
  std::string text = fmt::format("{},repeat,status,seconds,started,hosts,remark\n", layout_heads);
  for (const Row& row : summary.rows) {
    for (const Run& run : row.runs) {
      const bool failed = !run.failure.empty();
      text += layout_row(row.point.layout, {run.repeat,
                                            failed              ? "failed"
                                            : run.flags.empty() ? "ok"
                                                                : "flagged",
                                            failed ? Cell("") : Cell(run.seconds), run.started, joined(run.hosts, " "),
                                            failed ? run.failure : joined(run.flags, "; ")});
    }
  }
  return text;
}

/// Whether a row's time was measured, and with what reservation.
std::string basis_of(const Row& row) {
  return fmt::format("{}{}", row.status(), row.emulated().empty() ? "" : ", emulated");
}

std::string proposal_csv(const Summary& summary) {
  std::string text = fmt::format(
      "{},seconds,speed_up,efficiency,node_hours,core_hours,basis,"
      "low_seconds,high_seconds,low_node_hours,high_node_hours\n",
      layout_heads);
  for (const Row& row : summary.rows) {
    if (!row.best && row.status() != "failed") continue;
    const auto if_timed = [&](double figure) { return row.seconds ? row.shown(figure) : std::nullopt; };
    std::vector<Cell> cells{row.shown(row.seconds),     row.shown(row.speed_up),    row.shown(row.efficiency),
                            if_timed(row.node_hours()), if_timed(row.core_hours()), basis_of(row)};
    for (const double factor : {1.0, row.point.layout.nodes / 3600.0}) {
      for (const auto end : {&Forecast::low_seconds, &Forecast::high_seconds})
        cells.emplace_back(row.extrapolated ? predicted(row, end, factor) : std::nullopt);
    }
    text += layout_row(row.point.layout, cells);
  }
  return text;
}

/// Extra-P fits a term for each parameter, so they are only as many as it takes to tell the layouts apart.
std::string extra_p(const Summary& summary) {
  std::vector<const Row*> rows;
  std::set<std::int64_t> cores;
  for (const Row& row : summary.rows) {
    if (row.status() != "measured") continue;
    rows.push_back(&row);
    cores.insert(row.point.layout.cores());
  }
  std::string text;
  for (const Row* row : rows) {
    Json parameters;
    if (cores.size() == rows.size()) parameters["cores"] = row->point.layout.cores();
    for (const auto& [name, member] : {std::pair("nodes", &Layout::nodes),
                                       {"ranks_per_node", &Layout::ranks_per_node},
                                       {"threads", &Layout::threads}}) {
      const auto differs = [&, part = member](const Row* other) {
        return other->point.layout.*part != row->point.layout.*part;
      };
      if (cores.size() < rows.size() && std::ranges::any_of(rows, differs))
        parameters[name] = row->point.layout.*member;
    }
    for (const double seconds : row->times) text += to_text({{"params", parameters}, {"value", seconds}}) + '\n';
  }
  return text;
}

std::string remark_on(const Row& row) {
  std::vector<std::string> parts;
  if (row.extrapolated) parts.emplace_back("extrapolated");
  if (!row.emulated().empty()) parts.emplace_back("emulated");
  for (const auto& [count, what] :
       {std::pair(row.failed(), "failed"), {row.flagged(), "flagged"}, {row.pending, "to run"}}) {
    if (count > 0) parts.push_back(fmt::format("{} {}", count, what));
  }
  return joined(parts, ", ");
}

std::vector<std::string> cells_of(const Row& row) {
  const bool measured = !row.times.empty();
  const Estimate estimate = row.point.forecast && row.foreseen ? row.point.forecast->estimate() : Estimate{};
  const bool has_estimate = estimate.seconds > 0;
  const auto percentage = [&](const std::optional<double>& share) {
    return !share ? "" : row.extrapolated ? estimate.percentage(*share) : format_percentage(*share);
  };
  const auto figure = [&](const std::optional<double>& value, std::string_view format) {
    return row.seconds && value ? fmt::format(fmt::runtime(row.extrapolated ? "{}" : format), *row.shown(value)) : "";
  };
  return {to_string(row.point.layout),
          std::to_string(row.point.layout.cores()),
          row.point.size,
          measured ? format_seconds(*row.seconds) : "",
          percentage(spread(row)),
          figure(row.speed_up, "{:.2f}"),
          percentage(row.efficiency),
          row.extrapolated ? "" : percentage(row.serial_fraction),
          figure(row.node_hours(), "{:.3g}"),
          has_estimate ? estimate.time_text() : "",
          estimate.range_text(),
          measured && has_estimate ? format_error(estimate.seconds, *row.seconds) : "",
          remark_on(row)};
}

std::string noise_warning(const Summary& summary) {
  constexpr double wide = 0.1;
  std::vector<std::string> noisy;
  for (const Row& row : summary.rows) {
    if (spread(row).value_or(0) > wide) noisy.push_back(to_string(row.point.layout));
  }
  if (noisy.empty()) return "";
  return fmt::format("\nThe spread is over {} in {}. More repeats or longer runs would steady the median.\n",
                     format_percentage(wide), joined(noisy, ", "));
}

}  // namespace

std::vector<Export> exports() {
  return {
      {"scaling.csv", scaling_csv}, {"runs.csv", runs_csv}, {"proposal.csv", proposal_csv}, {"extra-p.jsonl", extra_p}};
}

std::string summary_text(const Study& study, const Summary& summary) {
  const bool weak = study.settings.weak;
  const bool sized = weak && !study.points[0].size.empty();
  const bool modelled = !summary.model.description.empty();
  TextTable table(fmt::format("lr{}rrrrrr{}l", sized ? "r" : "", modelled ? "rlr" : ""));
  const auto add = [&](std::vector<std::string> cells) {
    if (!modelled) cells.erase(cells.end() - 4, cells.end() - 1);
    if (!sized) cells.erase(cells.begin() + 2);
    table.add(cells);
  };
  add({"layout", "cores", "size", "median", "spread", "speed-up", "efficiency", "serial", "node-hours", "predicted",
       "range", "error", ""});
  for (const Row& row : summary.rows) add(cells_of(row));
  std::string text = fmt::format("{} scaling of {}", weak ? "Weak" : "Strong", study.name());
  if (summary.baseline) text += ", against " + to_string(*summary.baseline);
  text += fmt::format("{}{}.\n\n{}", weak ? ": " : "", study.growth, table.str());
  if (modelled) text += fmt::format("\nThe model is {}.\n", summary.model.description);
  if (!summary.doubt.empty()) text += fmt::format("Take care: {}.\n", summary.doubt);
  return text + noise_warning(summary) + bullet_list("Assumed:", summary.model.assumptions) +
         bullet_list("Take care:", summary.problems);
}

}  // namespace halocline::drivers::study
