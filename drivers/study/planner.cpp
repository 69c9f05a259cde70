#include "study/planner.hpp"

#include <cmath>
#include <map>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halocline/base/files.hpp>
#include <halocline/base/statistics.hpp>
#include <halocline/comm/runtime.hpp>
#include <halocline/mpi_models/logs/timings.hpp>
#include <halocline/mpi_models/trend.hpp>

#include "study/placeholders.hpp"
#include "study/run_folder.hpp"
#include "study/summary.hpp"

namespace halocline::drivers::study {
namespace {

constexpr std::size_t max_points = 1000;
constexpr int max_extrapolated_ranks = 1 << 17;

/// The user's --size, grown so that the work is about `factor` times as much.
Growth grow_size(const Settings& settings, double factor) {
  const double power = settings.size_power.value_or(1);
  Growth growth = grow_extents("--size", settings.size, std::pow(factor, 1 / power), "");
  growth.work = std::pow(growth.work, power);
  growth.how = settings.size.empty() ? "the program is taken to size its work by its ranks and threads"
               : power == 1          ? "the size grows in proportion to the cores"
                            : fmt::format("the size grows so that size^{} is in proportion to the cores", power);
  if (settings.size.empty()) growth.work = factor;
  return growth;
}

void check_placeholders(const Context& context, const Study& study, const Placeholders& values) {
  std::string line = fmt::format("{} {}", joined(study.program, " "), joined(study.settings.batch.setup, " "));
  for (const InputTemplate& one : templates_of(study.settings)) line += read_bytes(study.directory / one.source);
  const std::vector<std::string> found = placeholders_in(line);
  const std::set names(found.begin(), found.end());
  for (const std::string& name : names) {
    if (values.contains(name) || name == "repeat") continue;
    refuse_if(name.starts_with("size"), "the program's arguments or templates have {{{}}}; give it with --size", name);
    context.warn("{{{}}} is not one of the placeholders, and stays as it is", name);
  }
  const bool sized = std::ranges::any_of(names, [](const std::string& name) { return name.starts_with("size"); });
  refuse_if(!sized && !study.settings.size.empty(),
            "--size needs {size} among the program's arguments, or in an --input-template");
  if (study.settings.weak && !sized)
    context.warn("the program's arguments have no {size}, so it must size its work by its ranks and threads itself");
}

/// Where the launcher's binding puts the ranks.
Placement placement_in(const Layout& layout, const Machine& machine, const Settings& settings) {
  Placement placement = place(layout, machine.sockets_per_node);
  const int on_socket = machine.cores_per_node / machine.sockets_per_node;
  if (settings.bind != "close" || on_socket == 0 || settings.smt) return placement;
  for (int rank = 0; Seat & seat : placement) {
    const Index first = Index{rank++ % layout.ranks_per_node} * layout.threads;
    const bool spans = first / on_socket != (first + layout.threads - 1) / on_socket;
    seat.socket = spans ? Seat::no_socket : static_cast<int>(first / on_socket % machine.sockets_per_node);
  }
  return placement;
}

void sort_by_cores(std::vector<Point>& points) {
  std::ranges::sort(points, {}, [](const Point& point) {
    return std::tuple(point.layout.cores(), point.layout.nodes, point.layout.threads);
  });
}

}  // namespace

std::vector<Layout> layouts_beyond(Layout largest, const Settings& settings, Index cores_per_node) {
  const Index reach = settings.reach_cores.value_or(16 * largest.cores());
  std::vector<Layout> layouts;
  while (2 * largest.cores() <= reach && 2 * largest.ranks() <= max_extrapolated_ranks) {
    (2 * largest.cores() / largest.nodes <= cores_per_node ? largest.ranks_per_node : largest.nodes) *= 2;
    layouts.push_back(largest);
  }
  return layouts;
}

Planner::Planner(const Context& context, Study& study, std::optional<Machine> machine)
    : context_(context), study_(study), settings_(study.settings), machine_(std::move(machine)) {}

Index Planner::cores_per_node() const {
  return settings_.cores_per_node > 0 || !machine_ ? settings_.cores_per_node : machine_->cores_per_node;
}

const Workload& Planner::workload_with(const Given& options) {
  if (const auto known = workloads_.find(options); known != workloads_.end()) return *known->second;
  std::unique_ptr<Workload> made = make_workload(study_.workload, arguments_for(options));
  Workload& workload = *made;
  refuse_if(workload.as<Seatable>() != nullptr,
            "a {} has its ranks, so it cannot scale; give the program itself after --", workload.name());
  refuse_if(workload.as<Foreign>() != nullptr && study_.runs_workload(),
            "{} only describes a program; give that after --, or its times with --timings", workload.name());
  workload.load({.backend = context_.backend, .quiet = context_.quiet || !workloads_.empty()});
  return *(workloads_[options] = std::move(made));
}

Growth Planner::growth_in(const Layout& layout) {
  const double factor =
      settings_.weak ? static_cast<double>(layout.cores()) / static_cast<double>(study_.base_cores) : 1;
  if (study_.workload.empty()) return grow_size(settings_, factor);
  const Workload& workload = workload_with(study_.workload_options);
  if (!settings_.weak && workload.as<Foreign>() == nullptr) return {};
  const auto* const growing = workload.as<Growing>();
  refuse_if(growing == nullptr, workload.name() + " cannot grow");
  return growing->grown(factor);
}

Given Planner::options_in(const Layout& layout) {
  Given options = settings_.weak ? growth_in(layout).options : Given{};
  options.insert(study_.workload_options.begin(), study_.workload_options.end());
  return options;
}

Point Planner::point_in(const Layout& layout) {
  const Growth growth = growth_in(layout);
  Point point{.layout = layout, .size = joined(growth.size, "x"), .work = growth.work};
  if (settings_.weak) study_.growth = growth.how;
  if (!study_.workload.empty()) workload_with(options_in(layout));  // it may be past a limit now
  if (study_.runs_workload()) point.arguments = arguments_for(options_in(layout));
  for (const std::string& word : study_.program)
    point.arguments.push_back(fill(word, placeholders_of(layout, growth.size)));
  return point;
}

std::vector<Layout> Planner::layouts(const Allocation& here) {
  std::vector<Layout> layouts = settings_.layouts;
  const bool local = settings_.launcher == "local" && !settings_.uses_queue();
  const bool own = study_.runs_workload();
  const bool threaded = (study_.workload.empty() || workload_with(study_.workload_options).threaded()) &&
                        (!own || context_.backend != Backend::serial);
  const auto limit = [](Index given, int usual) { return given > 0 ? static_cast<int>(given) : usual; };
  refuse_if(!settings_.core_counts.empty() && settings_.uses_queue() && cores_per_node() == 0,
            "--cores needs to know a node's cores; give --cores-per-node, or a machine file that has them");
  for (const int cores : settings_.core_counts) {
    // A recording shows its pattern on any number of cores.
    const int here_each = settings_.records && local && here.nodes == 1 ? cores : here.cores;
    const Allowance allowance{
        .cores = cores,
        .max_nodes = limit(settings_.max_nodes, local ? here.nodes : Allowance::any),
        .cores_per_node =
            settings_.uses_queue() ? static_cast<int>(cores_per_node()) : limit(settings_.cores_per_node, here_each),
        .max_threads = threaded ? limit(settings_.max_threads, settings_.records ? 1 : Allowance::any) : 1,
        .ranks = own && !built_with_mpi() ? 1 : Allowance::any};
    const std::vector<Layout> found = layouts_for(allowance);
    refuse_if(found.empty(), "no layout of {} cores fits {} node(s) of {} core(s)", cores, allowance.max_nodes,
              allowance.cores_per_node);
    layouts.insert(layouts.end(), found.begin(),
                   settings_.records && settings_.max_threads == 0 ? found.begin() + 1 : found.end());
  }
  refuse_if(layouts.size() > max_points, "{} layouts are past the limit of {}; see --max-nodes", layouts.size(),
            max_points);
  return layouts;
}

void Planner::lay_out(const std::vector<Layout>& layouts) {
  check_run_inputs(study_);
  if (!study_.program.empty()) check_placeholders(context_, study_, placeholders_of({}, growth_in(layouts[0]).size));
  study_.points.clear();
  for (const Layout& layout : layouts) {
    if (std::ranges::count(study_.points, layout, &Point::layout) == 0) study_.points.push_back(point_in(layout));
  }
  sort_by_cores(study_.points);
}

void Planner::import_timings() {
  const std::string& path = settings_.timings_path;
  const auto [timings, columns, guess] = logs::read_timings(
      path, {settings_.time_column, settings_.time_unit, settings_.decimal_mark, cores_per_node(), settings_.strong});
  if (columns > 1)
    context_.note("{}: its {} columns of times are taken as repeats; --time-column picks one", path, columns);
  if (!guess.empty()) context_.warn("{}: {}; see --cores-per-node", path, guess);
  refuse_if(timings.size() > max_points, "{}: {} layouts are past the limit of {}", path, timings.size(), max_points);
  const logs::Timing& base =
      *std::ranges::min_element(timings, {}, [](const logs::Timing& one) { return one.layout.cores(); });
  study_.base_cores = base.layout.cores();
  study_.points.clear();
  for (const logs::Timing& timing : timings) {
    Point& point = study_.points.emplace_back(point_in(timing.layout));
    point.timings = timing.seconds;
    if (!settings_.weak || !study_.workload.empty()) continue;
    study_.growth = "the work is taken to be in proportion to the cores";
    if (!timing.size) continue;
    const double power = settings_.size_power.value_or(1);
    point.size = fmt::format("{}", *timing.size);
    point.work = std::pow(*timing.size / *base.size, power);
    study_.growth =
        fmt::format("the work is taken to go as the table's size{}", power == 1 ? "" : fmt::format("^{}", power));
  }
  sort_by_cores(study_.points);
}

Prediction Planner::prediction_for(const Point& point, const Fits& fits) {
  PredictionOptions options = settings_.prediction;
  if (!fits.empty()) {
    const Fit nearest = std::ranges::min(fits, {}, [&](const Fit& fit) {
      return std::abs(std::log(static_cast<double>(fit.threads) / point.layout.threads));
    });
    options.work_seconds = nearest.work_seconds * point.work;
    options.work_cores = std::min(nearest.most_cores, point.layout.cores());
  }
  const Placement placement = placement_in(point.layout, *machine_, settings_);
  const Plan plan = workload_with(options_in(point.layout)).plan(*machine_, placement, options);
  return simulate(plan.schedule, placement, *machine_, options);
}

/// By least squares of the times' logarithms, in Gauss-Newton steps.
Planner::Fit Planner::fit(const std::vector<std::pair<const Point*, double>>& measured) {
  const auto& [first, first_seconds] = measured.front();
  Fit fit{first->layout.threads, measured.back().first->layout.cores(),
          first_seconds * static_cast<double>(first->layout.cores()) / first->work};
  std::vector<double> misses(measured.size());
  double step = 0;
  for (int round = 0; round < 12; ++round) {
    double gradient = 0;
    double curvature = 0;
    for (std::size_t i = 0; i < measured.size(); ++i) {
      const Prediction prediction = prediction_for(*measured[i].first, {fit});
      const double before = std::exchange(misses[i], std::log(prediction.seconds / measured[i].second));
      const double slope = round == 0 ? prediction.split.compute / prediction.seconds : (misses[i] - before) / step;
      gradient += std::clamp(slope, 0.02, 1.0) * misses[i];
      curvature += std::pow(std::clamp(slope, 0.02, 1.0), 2);
    }
    step = std::clamp(-gradient / curvature, -1.0, 1.0);
    fit.work_seconds *= std::exp(step);
    if (std::abs(step) < 1e-3) break;
  }
  return fit;
}

/// No description says how well threads share the work, so each number of them has a fit of its own.
Planner::Fits Planner::fit_by_threads(const Runs& runs) {
  std::map<int, std::vector<std::pair<const Point*, double>>> measured;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const Point& point = study_.points[i];
    const std::vector<double> times = times_that_count(runs[i]);
    if (!times.empty() && point.layout.cores() <= *settings_.fit_cores)
      measured[point.layout.threads].emplace_back(&point, median(times));
  }
  Fits fits;
  for (const auto& [threads, points] : measured) fits.push_back(fit(points));
  return fits;
}

void Planner::predict_by_machine(const Fits& fits) {
  constexpr std::size_t most_named = 3;
  std::vector<std::string>& assumptions = study_.model.assumptions;
  std::vector<std::string> weightiest;
  const auto assume = [&](const std::string& text) {
    if (std::ranges::count(assumptions, text) == 0) assumptions.push_back(text);
  };
  const auto forecast = [&](Point& point) {
    const Prediction prediction = prediction_for(point, fits);
    point.forecast = {prediction.seconds, prediction.low_seconds, prediction.high_seconds,
                      std::string(limit_of(prediction))};
    weightiest = prediction.assumptions;
    for (const std::string& link : prediction.emulated) assume("an emulated link, " + link);
  };
  std::ranges::for_each(study_.points, forecast);

  // It goes on from the best of the largest layouts, and from the largest with each fitted number of threads.
  const auto last_with = [&](std::optional<int> threads) {
    return std::ranges::min(study_.points, {},
                            [&](const Point& point) {
                              return std::tuple(point.layout.threads != threads.value_or(point.layout.threads),
                                                -point.layout.cores(), point.forecast->seconds);
                            })
        .layout;
  };
  std::vector<Layout> starts;
  for (const Fit& one : fits.size() > 1 ? fits : Fits()) starts.push_back(last_with(one.threads));
  if (starts.empty()) starts.push_back(last_with(std::nullopt));
  for (const Layout& start : starts) {
    for (const Layout& layout : layouts_beyond(start, settings_, cores_per_node())) {
      if (layout.cores() <= study_.points.back().layout.cores()) continue;
      try {
        Point point = point_in(layout);
        forecast(point);
        study_.model.beyond.push_back(std::move(point));
      } catch (const InputError& error) {
        assume(fmt::format("nothing from {} on: {}", to_string(layout), error.what()));
        break;
      }
    }
  }
  sort_by_cores(study_.model.beyond);
  weightiest.resize(std::min(weightiest.size(), most_named));
  assumptions.insert(assumptions.begin(), weightiest.begin(), weightiest.end());
}

void Planner::predict(const Runs& runs) {
  const std::optional<double> given = settings_.prediction.work_seconds;
  const Fits as_given = given ? Fits{{.work_seconds = *given}} : Fits{};
  Model& model = study_.model = {};
  for (Point& point : study_.points) point.forecast.reset();
  if (!machine_) {
    if (!given) return;
    model.description = "perfect scaling from --work-seconds";
    for (Point& point : study_.points) {
      const double seconds = *given * point.work / static_cast<double>(point.layout.cores());
      const TrendRule usual;
      const double reach = range_deviations * std::max(std::log2(static_cast<double>(point.layout.cores())), 0.5);
      point.forecast = {seconds, seconds * std::exp(-reach * usual.below / 2), seconds * std::exp(reach * usual.above)};
    }
    return;
  }
  model.description = fmt::format("a simulation of {} on {}", study_.workload,
                                  machine_->name.empty() ? "the machine file's costs" : machine_->name);
  if (!settings_.fit_cores) return predict_by_machine(as_given);

  if (const Fits fits = fit_by_threads(runs); !fits.empty()) {
    model.fitted_work_seconds = fits[0].work_seconds;
    std::vector<std::string> times;
    for (const Fit& one : fits)
      times.push_back(format_seconds(one.work_seconds) +
                      (fits.size() > 1 ? fmt::format(" with {} thread(s)", one.threads) : ""));
    const bool all = *settings_.fit_cores >= study_.points.back().layout.cores();
    model.description +=
        fmt::format(", with the computation fitted to the runs{} as {} on one core",
                    all ? "" : fmt::format(" of up to {} core(s)", *settings_.fit_cores), joined(times, " and "));
    return predict_by_machine(fits);
  }
  refuse_if(*settings_.fit_cores < study_.points[0].layout.cores(), "--fit {} leaves no run to fit to",
            *settings_.fit_cores);
  for (const Point& point : study_.points) prediction_for(point, {Fit{}});  // a missing link shows before the runs
  try {
    predict_by_machine(as_given);
  } catch (const InputError&) {  // only the compute cost is lacking, which the runs will give
    model = {};
    for (Point& point : study_.points) point.forecast.reset();
  }
}

}  // namespace halocline::drivers::study
