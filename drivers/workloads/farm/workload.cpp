#include "workloads/workload.hpp"

#include <halocline/base/text.hpp>
#include <halocline/solvers/drift/training.hpp>

#include "farm.hpp"
#include "workloads/job_clock.hpp"

namespace halocline::drivers::farm {
namespace {

constexpr Index max_epochs = 1'000'000'000'000;
constexpr Index max_hidden = 1000;
constexpr Index max_tasks = 100'000;
constexpr std::array papers_sses{1e-3, 1e-4, 1e-5, 1e-7};

class Farm final : public Workload, public Runnable, public Calibrated, public Growing, public Illustrated {
 public:
  Farm() : Workload({"farm", "Networks that predict sensors' drift, as a task farm", "farm --sse 1e-3", {"tasks"}}) {}

  void add_options(Options& options) override {
    options.text({"--data", "FILE", "A table with a row for each sensor and a column for each calibration"}, path_);
    options.decimal_mark(decimal_mark_);
    options.integer({"--sensors", "N", "Or generate so many (default 10)"}, sensors_, min_sensors, max_sensors);
    options.integer({"--calibrations", "N", "of so many calibrations (default 6)"}, calibrations_, 2, max_calibrations);
    const Options::Spec sse{"--sse", "E,E,...", "Train to each sum of squared errors (default 1e-3,1e-4,1e-5,1e-7)"};
    options.value(sse, [this, sse](const std::string& given) {
      for (const std::string_view piece : split_at(given, ',')) {
        const std::optional<double> value = parse_finite(trim(piece));
        if (!value || *value < 0) Options::refuse(sse, given, "numbers of at least 0, with commas between");
        sses_.push_back(*value);
      }
    });
    options.integer({"--epochs", "N", "Or for so many epochs at most (default 1000000)"}, problem_.epochs, 1,
                    max_epochs);
    options.integer({"--hidden", "N", "Tanh units of each network (default 5)"}, problem_.hidden, 1, max_hidden);
    options.seed("For weights and generated drift", problem_.seed);
    options.choice({"--policy", "static|dynamic|longest-first", "Who takes which task (default dynamic)"}, policy_);
    options.text(
        {"--costs", "FILE", "An earlier run's JSON, or a cost for each task; without it, longest-first runs a pilot"},
        costs_path_);
    options.integer({"--pilot", "N", "The pilot's epochs, which are not lost (default 4096)"}, pilot_epochs_, 1,
                    max_epochs);
    options.flag("--idle-master", problem_.master_idles, "Rank 0 only deals, as in the paper");
  }

  [[nodiscard]] Files files() const override { return {{path_, costs_path_}}; }

  void load(const Context& context) override {
    refuse_if(!path_.empty() && sensors_ + calibrations_ > 0, "--data has its own sensors and calibrations");
    Drift& drift = problem_.drift;
    if (path_.empty()) {
      drift = drift::generate_drift(sensors_ > 0 ? sensors_ : 10, calibrations_ > 0 ? calibrations_ : 6, problem_.seed);
    } else {
      context.do_on_root([&] { drift = read_drift(path_, decimal_mark_); });
      context.share(drift.sensors, drift.times, drift.values);
    }
    refuse_if(drift.tasks() > max_tasks, "{} networks are past the limit of {}", drift.tasks(), max_tasks);
    problem_.policy = parse_farm_policy(policy_);
    if (pilot_epochs_ > 0) {
      problem_.pilot_epochs = pilot_epochs_;
      if (problem_.policy != FarmPolicy::longest_first || !costs_path_.empty())
        context.warn("only --policy longest-first without --costs runs a pilot, so --pilot does nothing");
    }
    problem_.pilot_epochs = perceptron::round_up(problem_.pilot_epochs, perceptron::epochs_between_checks);
    if (sses_.empty()) sses_.assign(papers_sses.begin(), papers_sses.end());
    problem_.levels.clear();
    for (const double sse : sses_) problem_.levels.push_back({sse});
    if (costs_path_.empty()) return;
    context.do_on_root([&] { read_costs(costs_path_, drift.tasks(), problem_.levels); });
    for (Level& level : problem_.levels) context.share(level.costs, level.costs_are_epochs);
  }

  [[nodiscard]] Plan plan(const Machine&, const Placement& placement, const PredictionOptions&) const override {
    const double network_bytes = static_cast<double>(shape_of(problem_).weight_count()) * sizeof(double);
    const auto kept = static_cast<double>(problem_.drift.tasks() * std::ssize(problem_.levels));
    return {settings(), make_schedule(problem_, static_cast<int>(placement.size())),
            [=](int rank) { return network_bytes * (rank == 0 ? 2 * kept : 4); }};
  }

  [[nodiscard]] bool threaded() const override { return false; }

  [[nodiscard]] Growth grown(double factor) const override {
    refuse_if(!path_.empty() || !costs_path_.empty(),
              "--data and --costs have one size; a weak study needs generated drift");
    Growth growth =
        grow_first("--calibrations", {std::ssize(problem_.drift.times) - 1}, factor,
                   "the networks grow in proportion to the cores, by more calibrations of the same sensors");
    growth.options["--calibrations"] = {std::to_string(++growth.size[0])};  // the first has no network
    return growth;
  }

  [[nodiscard]] Outcome run(const Context& context, const Machine*) const override {
    const Communicator& world = *context.world;
    context.check_memory("with every network's weights on rank 0",
                         plan({}, world.topology().placement, {}).memory_bytes);
    if (context.shows_plans)
      context.show_plan(world.rank() == 0 ? "deals the tasks" : "takes tasks from rank 0, by messages");
    TaskFarm farm(world);
    std::vector<drift::Harvest> harvests;
    JobClock clock(context);
    for (const Level& level : problem_.levels) harvests.push_back(train_all(problem_, level, farm));
    Outcome outcome{.settings = settings(), .seconds = clock.stop(), .traffic = farm.traffic()};
    context.do_on_root([&] { describe(problem_, harvests, world.size(), outcome); });
    context.share(outcome.checksum, outcome.failure);
    return outcome;
  }

  [[nodiscard]] Calibration calibration(Backend, const std::vector<double>&) const override {
    return drift::make_calibration();
  }

  /// Every network runs to the limit, since the tour has no earlier run to predict from.
  [[nodiscard]] std::vector<Arguments> tour_cases() const override { return {{"--sse", "0", "--epochs", "20000"}}; }

  void draw(const JsonValue& result, report::Section& section) const override { draw_figures(result, section); }

 private:
  [[nodiscard]] Json settings() const {
    return {{"sensors", problem_.drift.sensors.size()},
            {"calibrations", problem_.drift.times.size()},
            {"tasks", problem_.drift.tasks()},
            {"sse", joined(sses_, ",")},
            {"epochs", problem_.epochs},
            {"hidden", problem_.hidden},
            {"seed", problem_.seed},
            {"policy", policy_},
            {"idle_master", problem_.master_idles}};
  }

  drift::Problem problem_;
  std::string path_;
  std::string costs_path_;
  std::string policy_ = "dynamic";
  std::optional<char> decimal_mark_;
  Index pilot_epochs_ = 0;
  Index sensors_ = 0;
  Index calibrations_ = 0;
  std::vector<double> sses_;
};

}  // namespace
}  // namespace halocline::drivers::farm

namespace halocline::drivers {
std::unique_ptr<Workload> make_farm() { return std::make_unique<farm::Farm>(); }
}  // namespace halocline::drivers
