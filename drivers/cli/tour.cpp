#include <algorithm>
#include <cmath>
#include <random>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halocline/base/files.hpp>
#include <halocline/base/statistics.hpp>
#include <halocline/base/tables/text_file.hpp>
#include <halocline/comm/hardware.hpp>
#include <halocline/comm/runtime.hpp>

#include "cli/command_line.hpp"
#include "cli/commands.hpp"
#include "cli/report_inputs.hpp"
#include "formats/described_file.hpp"
#include "formats/outputs.hpp"
#include "launch/search.hpp"
#include "launch/venue.hpp"
#include "report/estimate_text.hpp"
#include "report/machine_text.hpp"

namespace halocline::drivers {
namespace {

constexpr double step_limit_seconds = 100;
constexpr int max_repeats = 5;
constexpr std::string_view virtual_rate = "1gbit";

/// One case of a workload in one venue.
struct Stop {
  Venue venue;
  std::vector<std::string> arguments;
  Json run;
  std::vector<double> seconds;
};

std::string run_step(const Invocation& invocation) { return must_run(invocation, step_limit_seconds); }

Report carry_out(const std::unique_ptr<Command>& command, const Arguments& arguments) {
  parse_options([&](Options& parser) { command->add_options(parser); }, arguments);
  return command->execute({.quiet = true});
}

std::string example_cluster() {
  return (own_program().parent_path() / "../share/halocline/machines/archer2.json").lexically_normal();
}

/// Advice for a cluster that the user is not on. Its file has no compute costs, so its cores are taken to be ours.
Report advice_elsewhere(const Workload& example, const std::string& own_machine, const std::string& kept_as) {
  if (!std::filesystem::exists(example_cluster())) return {};
  const Invocation job = Invocation{example.as<Showcase>()->large_job()}.with(
      {"--machine", example_cluster(), "--cores", "1024", "--max-nodes", "16", "--top", "6", "--compute-from"});
  Report advice = carry_out(make_advise(make_workload(example.name(), {})), job.with({own_machine}).arguments);
  advice.text = fmt::format(
      "\nAdvice for ARCHER2, from its published benchmarks, if its cores were like these:\n  {}\n\n{}",
      Invocation{{own_program(), "advise", example.name()}}.with(job.arguments).with({kept_as}).str(), advice.text);
  return advice;
}

/// Treats the example as a user's program: records it on a few ranks, describes it, and advises on many.
Report record_and_describe(const Workload& example, Launcher launcher, const std::filesystem::path& folder) {
  if (!built_with_mpi() || !package_lacked_by("app").empty() || !std::filesystem::exists(example_cluster()))
    return {Json::object()};
  launcher.binds = false;
  const std::string app = folder / "app.toml";
  Arguments traces;
  for (const int ranks : {4, 6, 9}) {
    traces.push_back(folder / fmt::format("{}-ranks", ranks));
    const Invocation run = launcher.command({1, ranks, 1}).with({"run", example.name(), "--trace", traces.back()});
    if (!run_process(run.with(example.as<Showcase>()->regular_job()), step_limit_seconds).succeeded)
      return {Json::object(),
              "\nNothing is described, since the launcher starts no more ranks than there are cores.\n"};
  }
  const Arguments inputs = Invocation{traces}.with({"--strong", "-o", app}).arguments;
  const Arguments options{app, "--machine", example_cluster(), "--cores", "256", "--top", "3"};
  const Report description = carry_out(make_describe(), inputs);
  const Report advice = carry_out(make_advise(make_workload("app", {app})), options);
  return {.json = {{"description", description.json}, {"described_advice", advice.json}},
          .text = fmt::format("\nThe same as for a program of your own, from recordings alone:\n  {}\n\n{}\n  {}\n\n{}",
                              Invocation{{own_program(), "describe"}}.with(inputs).str(),
                              description.text.substr(0, description.text.rfind("\n\n") + 1),
                              Invocation{{own_program(), "advise", "app"}}.with(options).str(),
                              advice.text.substr(0, advice.text.find("\n\n") + 1))};
}

class TourCommand final : public Command {
 public:
  void add_options(Options& options) override {
    options.text({"-o,--output", "DIR", "Where to keep the machine file and the report (default halocline-tour)"},
                 folder_);
    options.text({"--launcher", "PROGRAM", "The mpirun or srun to use (default: the first that works)"}, launcher_);
    options.non_negative({"--seconds", "S", "About how long to take, at least one run of each case (default 75)"},
                         seconds_);
  }

  [[nodiscard]] Files files() const override {
    const FileKind tour = json_kind("a tour's", "tour");
    const auto after_tour = [=, this](const auto&) {
      return std::filesystem::is_regular_file(path("tour.json")) && tour.includes(path("tour.json"));
    };
    const auto untouched = [=, this](const auto& file) { return after_tour(file) && machine_is_as_left(); };
    Files files{.outputs = {{path("tour.json"), tour},
                            {path("machine.json"), {"as a tour left it", untouched}},
                            {path("field.npy"), {tour.name, after_tour}},
                            {trace_file(path("trace")), {tour.name, after_tour}},
                            {path("described/app.toml"),
                             {tour.name, [=](const auto& file) { return after_tour(file) && is_as_described(file); }}},
                            {path("report.html"), {tour.name, after_tour}}}};
    for (Output& output : files.outputs) output.makes_folder = true;
    return files;
  }

  Report execute(const Context& context) override {
    if (launched_ranks() > 1) throw InputError("tour starts its own jobs; run it without mpirun or srun");
    const Stopwatch watch;
    create_folder(folder_);
    measured_.emplace(path("machine.json") + fmt::format(".{:08x}.tmp", std::random_device{}()));

    undo_openmp_pinning();
    const Allocation allocation = current_allocation();
    const Launcher launcher = find_launcher(launcher_, allocation);
    context.note("{} node(s) of {} core(s), started with {}", allocation.nodes, allocation.cores,
                 built_with_mpi() ? launcher.program.str() : "no MPI");
    std::vector<Venue> venues = real_venues(launcher, allocation, context.backend != Backend::serial);
    if (allocation.nodes == 1 && allocation.cores > 1 && built_with_mpi()) {
      if (const auto cluster = find_virtual_cluster(std::string(virtual_rate))) {
        venues.push_back({*cluster, {2, 1, 1}});
      } else {
        context.note(
            "no emulated nodes: the virtual cluster cannot start here, most often because namespaces are forbidden");
      }
    }
    probe(context, venues, allocation);

    std::vector<Stop> stops;
    for (const auto& workload : make_workloads_that_are<Runnable>()) {
      for (std::vector<std::string> arguments : workload->as<Runnable>()->tour_cases()) {
        arguments.insert(arguments.begin(), workload->name());
        for (const Venue& venue : venues) stops.push_back({.venue = venue, .arguments = arguments});
      }
    }
    visit(context, stops, seconds() - watch.seconds());
    run_step(venues.back()
                 .command({"run", example_->name()})
                 .with(example_->as<Showcase>()->small_job())
                 .with({"--output", path("field.npy"), "--trace", path("trace")}));  // for the report
    context.note("recording {} on a few ranks", example_->name());
    Report tour = summarize(context.read_machine(measured_->path()), stops,
                            record_and_describe(*example_, launcher, path("described")));
    tour.text += "\nIn short:\n" +
                 report::write_report(context, {path("tour.json")}, path("report.html"), "Halocline tour").text;
    return tour;
  }

 private:
  [[nodiscard]] double seconds() const { return seconds_.value_or(75); }
  [[nodiscard]] std::string path(const char* name) const { return std::filesystem::path(folder_) / name; }

  /// The user may have added to it, or put a file of their own in its place.
  [[nodiscard]] bool machine_is_as_left() const {
    const Json tour = Json::parse(read_text(path("tour.json")), nullptr, false);
    return tour.contains("machine_fingerprint") && tour["machine_fingerprint"] == fingerprint_of(path("machine.json"));
  }

  void probe(const Context& context, const std::vector<Venue>& venues, const Allocation& allocation) const {
    const std::vector<std::string> arguments{"probe", "-o", measured_->path(), "--seconds",
                                             std::to_string(seconds() / 5)};
    const Launcher& launcher = venues.front().launcher;
    context.note("measuring links and compute costs");
    if (!built_with_mpi()) {
      run_step(venues.back().command(arguments));
      return;
    }
    run_step(Venue{launcher, {std::min(allocation.nodes, 2), allocation.cores, 1}}.command(arguments));
    if (allocation.cores > 1 && context.backend != Backend::serial)
      run_step(
          Venue{launcher, {1, 1, allocation.cores}}.command(arguments).with({"--append"}));  // for the threads' cost
    if (allocation.cores > 1) {
      context.note("measuring loopback");
      const Invocation loopback = Venue{launcher, {1, 2, 1}}.command(arguments).with({"--append", "--loopback"});
      if (!run_process(loopback, step_limit_seconds).succeeded)
        context.warn("'{}' failed, so that link is left out", loopback.str());
    }
    if (venues.back().emulated()) {
      context.note("measuring the network between two emulated nodes, at {}", virtual_rate);
      run_step(venues.back().command(arguments).with({"--append"}));
    }
  }

  /// Goes round all stops, as often as there is time for.
  void visit(const Context& context, std::vector<Stop>& stops, double seconds) const {
    const Stopwatch watch;
    for (int round = 1; round <= max_repeats; ++round) {
      context.note("running {} cases, round {}", stops.size(), round);
      for (Stop& stop : stops) {
        stop.run = Json::parse(run_step(
            stop.venue.command({"run"}).with(stop.arguments).with({"--machine", measured_->path(), "--json"})));
        stop.seconds.push_back(stop.run.at("seconds"));
      }
      if (watch.seconds() * (round + 1) / round > seconds) break;
    }
  }

  [[nodiscard]] Report summarize(const Machine& machine, const std::vector<Stop>& stops,
                                 const Report& described) const {
    Json runs = Json::array();
    TextTable table("llrrlrr");
    table.add({"run", "nodes x ranks x threads", "measured", "predicted", "range", "error", "checksum"});
    std::vector<double> errors;
    for (std::size_t i = 0; i < stops.size(); ++i) {
      const Stop& stop = stops[i];
      const bool first = i == 0 || stops[i - 1].arguments != stop.arguments;
      const std::string name = joined(stop.arguments, " ");
      if (!first && stops[i - 1].run.at("checksum") != stop.run.at("checksum")) {
        throw Error(fmt::format("'{}' gave different results in layouts {} and {}", name,
                                to_string(stops[i - 1].venue.layout), to_string(stop.venue.layout)));
      }
      const double measured = median(stop.seconds);
      const double predicted = stop.run.at("predicted_seconds");
      const Estimate estimate{predicted, stop.run.at("range_seconds")[0], stop.run.at("range_seconds")[1]};
      errors.push_back(std::abs(predicted - measured) / measured);
      table.add({first ? name : "", to_string(stop.venue.layout) + (stop.venue.emulated() ? " (emulated)" : ""),
                 format_seconds(measured), estimate.time_text(), estimate.range_text(),
                 format_error(predicted, measured), stop.run.at("checksum")});
      runs.push_back(stop.run);
      runs.back().update(
          {{"layout", to_string(stop.venue.layout)}, {"seconds", measured}, {"all_seconds", stop.seconds}});
    }

    const Report advice = advice_elsewhere(*example_, measured_->path(), path("machine.json"));
    Json json{{"format", "halocline-tour/1"},
              {"machine_file", path("machine.json")},
              {"machine_fingerprint", fingerprint_of(measured_->path())},
              {"trace", path("trace")},
              {"field", path("field.npy")},
              {"report", path("report.html")},
              {"median_error", median(errors)},
              {"runs", runs},
              {"advice", advice.json}};
    json.update(described.json);
    write_text(path("machine.json"), read_text(measured_->path()));
    write_json(path("tour.json"), json);
    const int cores = current_allocation().cores;
    const std::string text = fmt::format(
        "\n{}\n{}\nMeasured times are medians of {} run(s). The median error is {:.1f} %.\n\n"
        "The machine file is {}. To predict another job:\n  {} predict {} --machine {} --layout {}\n",
        link_overview(machine), table.str(), stops[0].seconds.size(), 100 * median(errors), path("machine.json"),
        own_program().string(), fmt::join(stops[0].arguments, " "), path("machine.json"),
        to_string(built_with_mpi() ? Layout{1, cores, 1} : Layout{1, 1, cores}));
    return {.json = json, .text = text + advice.text + described.text};
  }

  std::string folder_ = "halocline-tour";
  std::unique_ptr<Workload> example_ = std::move(make_workloads_that_are<Showcase>().at(0));
  std::string launcher_;
  std::optional<double> seconds_;
  std::optional<Temporary> measured_;  // the machine file, until the tour is whole
};

}  // namespace

std::unique_ptr<Command> make_tour() { return std::make_unique<TourCommand>(); }

}  // namespace halocline::drivers
