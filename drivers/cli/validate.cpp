#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halocline/base/text.hpp>
#include <halocline/comm/hardware.hpp>
#include <halocline/comm/runtime.hpp>

#include "cli/commands.hpp"
#include "cli/validation.hpp"
#include "launch/search.hpp"
#include "launch/venue.hpp"
#include "report/prediction_text.hpp"

namespace halocline::drivers {
namespace {

constexpr double round_limit_seconds = 1200;

/// The rate of the virtual cluster on which the machine's network was probed, if it was; empty for an unlimited one.
std::optional<std::string> emulated_rate_of(const Machine& machine) {
  const Link* const network = machine.link_for(Mechanism::network);
  if (network == nullptr || !network->emulated.starts_with("virtual cluster")) return std::nullopt;
  const std::string_view about = split_at(network->emulated, ';').front();
  return std::string(about.find("limited to") == std::string_view::npos ? "" : words_of(about).back());
}

class ValidateCommand final : public Command {
 public:
  void add_options(Options& options) override {
    add_machine_option(options, machine_path_);
    options.integer({"--repeats", "N", "Runs of each case, of which the median counts (default 7)"}, repeats_, 1, 1000);
    const Options::Spec workloads{"--workloads", "NAME,...", "Only their cases (default: all)"};
    options.value(workloads, [this, workloads](const std::string& given) {
      std::vector<std::string> known;
      for (const auto& workload : make_workloads_that_are<Runnable>()) known.push_back(workload->name());
      for (const std::string_view name : split_at(given, ',')) {
        if (std::ranges::count(known, name) == 0)
          Options::refuse(workloads, given, fmt::format("some of {}", fmt::join(known, ",")));
        workloads_.emplace_back(name);
      }
    });
    options.value({"--layouts", "A,B,...", "These nodes x ranks x threads (default: a set that spans the allocation)"},
                  [this](const std::string& given) {
                    for (const std::string_view text : split_at(given, ',')) {
                      if (std::ranges::count(layouts_, parse_layout(text)) == 0) layouts_.push_back(parse_layout(text));
                    }
                  });
    options.text({"--launcher", "PROGRAM", "The mpirun or srun to use (default: the first that works)"}, launcher_);
    options.flag("--here", here_, "Start no jobs, and use only the layout of this one; implied under a launcher");
  }

  [[nodiscard]] bool parallel() const override { return here_ || launched_ranks() > 1; }

  Report execute(const Context& context) override {
    const Machine machine = context.read_machine(machine_path_);
    Validation validation;
    if (parallel()) {
      refuse_if(!layouts_.empty() || !launcher_.empty(),
                "--layouts and --launcher start jobs; give them without mpirun, srun or --here");
      context.warn_if_oversubscribed();
      validation = validate_here(context, machine, workloads_, static_cast<int>(repeats_));
    } else {
      validation = visit(context, find_venues(context, machine));
    }
    // With --here, the job that started this one may have other layouts that can be predicted.
    if (validation.cases.empty() && !here_) throw InputError(validation.skipped.at(0)["reason"].get<std::string>());
    Report report = validation.report();
    if (validation.cases.empty())
      report.text = "No case can be predicted: " + validation.skipped.at(0)["reason"].get<std::string>() + '\n';
    return report;
  }

 private:
  [[nodiscard]] std::vector<Venue> find_venues(const Context& context, const Machine& machine) const {
    undo_openmp_pinning();
    const Allocation allocation = current_allocation();
    const Launcher launcher = find_launcher(launcher_, allocation);
    const auto rate =
        allocation.nodes == 1 && allocation.cores > 1 && built_with_mpi() ? emulated_rate_of(machine) : std::nullopt;
    const auto cluster = rate ? find_virtual_cluster(*rate) : std::nullopt;
    if (rate && !cluster) context.warn("the machine file's network is a virtual cluster, which cannot start here");

    std::vector<Venue> venues;
    if (layouts_.empty()) venues = real_venues(launcher, allocation, context.backend != Backend::serial);
    if (layouts_.empty() && cluster) venues.push_back({*cluster, {2, 1, 1}});
    for (const Layout& layout : layouts_) {
      const bool emulated =
          cluster && layout.nodes > 1 && layout.cores() == layout.nodes && layout.nodes <= allocation.cores;
      refuse_if(!emulated && (layout.nodes > allocation.nodes || layout.cores() / layout.nodes > allocation.cores),
                "layout {} does not fit the {} node(s) of {} core(s) here", to_string(layout), allocation.nodes,
                allocation.cores);
      refuse_if(layout.ranks() > 1 && !built_with_mpi(), "layout {} needs MPI, which this build lacks",
                to_string(layout));
      refuse_if(layout.threads > 1 && context.backend == Backend::serial,
                "layout {} needs threads, which the serial back end lacks", to_string(layout));
      venues.push_back({emulated ? *cluster : launcher, layout});
    }
    return venues;
  }

  /// Layouts take turns too, so that their times can be compared.
  [[nodiscard]] Validation visit(const Context& context, const std::vector<Venue>& venues) const {
    Arguments arguments{"validate", "--here", "--machine", machine_path_, "--repeats", "1", "--json"};
    if (!workloads_.empty()) arguments.insert(arguments.end(), {"--workloads", joined(workloads_, ",")});
    Validation validation;
    for (int round = 1; round <= repeats_ && (round == 1 || !validation.cases.empty()); ++round) {
      context.note("running the cases in {} layout(s), round {} of {}", venues.size(), round, repeats_);
      for (const Venue& venue : venues)
        validation.merge(Json::parse(must_run(venue.command(arguments), round_limit_seconds)));
    }
    return validation;
  }

  std::string machine_path_;
  std::int64_t repeats_ = 7;
  std::vector<std::string> workloads_;
  std::vector<Layout> layouts_;
  std::string launcher_;
  bool here_ = false;
};

}  // namespace

std::unique_ptr<Command> make_validate() { return std::make_unique<ValidateCommand>(); }

}  // namespace halocline::drivers
