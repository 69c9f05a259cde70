#include "workloads/workload.hpp"

#include <mutex>

#include <fmt/format.h>

#include <halocline/base/tables/text_file.hpp>
#include <halocline/base/text.hpp>
#include <halocline/solvers/likelihood/schedule.hpp>

#include "files.hpp"
#include "run.hpp"
#include "workloads/execution.hpp"

namespace halocline::drivers::mlfit {
namespace {

constexpr Index default_events = 1'000'000;
constexpr Index max_events = 1'000'000'000'000;

class MLfit final : public Workload, public Runnable, public Calibrated, public Growing, public Illustrated {
 public:
  MLfit()
      : Workload({"mlfit",
                  "An extended maximum-likelihood fit, or a study of toys",
                  "mlfit --events 100000",
                  {"events", "data"}}) {}

  void add_options(Options& options) override {
    Source& source = problem_.source;
    options.text({"--model", "FILE.toml", "Observables, parameters and species (default: the benchmark model)"},
                 model_path_);
    options.value({.names = "--data",
                   .placeholder = "[SAMPLE=]FILE",
                   .help = "Fit the events of this table or .npy file; one for each sample of the model",
                   .repeatable = true},
                  [this](const std::string& given) { data_.push_back(given); });
    options.text({"--weight", "COLUMN", "Weigh the events by this column"}, weight_);
    options.text({"--counts", "COLUMN", "The rows are a histogram's bins, with these counts"}, counts_);
    options.decimal_mark(source.decimal_mark);
    options.integer({"--events", "N", "Generate events from the truth values (benchmark model: 1000000)"},
                    source.events, 1, max_events);
    options.flag("--poisson", source.poisson, "Draw the number of generated events, with mean N");
    options.integer({"--toys", "K", "Generate and fit K samples; with --data, at its fitted values"}, problem_.toys, 2,
                    1'000'000);
    options.seed("For generated events", source.seed);
    options.text({"--save-events", "FILE.csv|npy", "Write the generated events"}, problem_.events_path);
    options.value({.names = "--minos",
                   .placeholder = "NAME",
                   .help = "MINOS errors for these parameters, or 'all'",
                   .repeatable = true},
                  [this](const std::string& given) {
                    for (const std::string_view name : split_at(given, ',')) minos_.emplace_back(name);
                  });
    options.choice({"--gradient", "analytic|numeric", "Our derivatives (default), or Minuit2's differences"},
                   gradient_);
    options.integer({"--evaluations", "K", "Time K evaluations of the likelihood, and do not fit"},
                    problem_.evaluations, 1, 1'000'000'000);
    options.integer({"--bins", "N", "Of each projection (default 50)"}, problem_.options.bins, 1, 10'000);
    options.text({"-o,--output", "FILE.json", "Write the result, with projections and pulls"}, problem_.output_path);
  }

  [[nodiscard]] Files files() const override {
    const FileKind fit = json_kind("a fit", "fit");
    const auto is_timing = [fit](const auto& path) {
      return fit.includes(path) && !read_stored_fit(path).has_estimates;
    };
    std::vector<std::string> inputs{model_path_};
    for (const std::string& given : data_) {  // the model, which says whether it has a sample's name, is not read yet
      std::error_code ignored;
      inputs.push_back(std::filesystem::exists(given, ignored) ? given : given.substr(given.find('=') + 1));
    }
    return {inputs,
            {{problem_.output_path, problem_.evaluations > 0 ? FileKind{"a timing of evaluations", is_timing} : fit},
             {problem_.events_path, {"a sample of generated events", holds_generated_events}}}};
  }

  void load(const Context& context) override {
    check_options();
    problem_.options.numeric_gradient = gradient_ == "numeric";
    problem_.weighted = !weight_.empty();
    problem_.toys_follow_fit = !data_.empty();
    using Kind = likelihood::LastColumn::Kind;
    problem_.source.last_column = {problem_.weighted ? Kind::weights
                                   : counts_.empty() ? Kind::none
                                                     : Kind::counts,
                                   weight_ + counts_};
    if (model_path_.empty() && data_.empty() && problem_.source.events == 0) problem_.source.events = default_events;
    problem_.model = model_path_.empty() ? benchmark_model()
                                         : likelihood::parse_model(
                                               context.from_root([&] { return read_text(model_path_); }), model_path_);
    choose_files();
    choose_minos();
    refuse_if(problem_.model.samples.size() > 1 && !problem_.events_path.empty(),
              "--save-events takes a model of one sample");
    for (const Parameter& parameter : problem_.model.parameters) {
      if (!parameter.used && !parameter.fixed)
        context.warn("{}:{}: no species uses '{}', so it is not fitted", model_path_, parameter.line, parameter.name);
    }
  }

  [[nodiscard]] Plan plan(const Machine&, const Placement& placement, const PredictionOptions&) const override {
    if (const std::scoped_lock lock(counting_); sizes_.empty())
      sizes_ = measure_samples(problem_.model, problem_.source);
    const likelihood::Passes passes = expected_passes(problem_);
    Plan plan{
        .settings = settings(),
        .schedule = make_schedule(problem_, sizes_, placement),
        .memory_bytes = memory_of_ranks(problem_, sizes_, static_cast<int>(placement.size()), placement[0].threads)};
    Index events = 0;
    for (const likelihood::SampleSize& size : sizes_) events += size.events;
    plan.settings.update(
        {{"events", events}, {"assumed_passes", passes.values + passes.scores + passes.gradients + passes.hessians}});
    return plan;
  }

  [[nodiscard]] Growth grown(double factor) const override {
    if (problem_.toys > 0)
      return grow_first("--toys", {problem_.toys}, factor, "the toys grow in proportion to the cores");
    refuse_if(!data_.empty(), "--data has one size; a weak study needs --events");
    return grow_first(
        "--events", {problem_.source.events}, factor,
        fmt::format("the events grow in proportion to the cores{}",
                    problem_.evaluations > 0 ? "" : ", and the fits may differ in their number of passes"));
  }

  [[nodiscard]] Outcome run(const Context& context, const Machine*) const override {
    Outcome outcome = run_problem(context, problem_);
    outcome.settings = settings();
    return outcome;
  }

  [[nodiscard]] Calibration calibration(Backend backend, const std::vector<double>& working_set_bytes) const override {
    return make_calibration(space_of(backend), benchmark_model(), working_set_bytes);
  }

  [[nodiscard]] std::vector<Arguments> tour_cases() const override { return {{"--events", "1000000"}}; }

  [[nodiscard]] std::vector<Arguments> validation_cases() const override {
    return {{"--events", "600000"},
            {"--events", "250000", "--evaluations", "100"},
            {"--events", "5000", "--evaluations", "3000"}};
  }

  void draw(const JsonValue& result, report::Section& section) const override { draw_figures(result, section); }
  [[nodiscard]] std::string result_format() const override { return fit_format; }

 private:
  void check_options() const {
    const Source& source = problem_.source;
    const bool from_file = !data_.empty();
    refuse_if(from_file && source.events > 0, "give --data or --events, not both");
    refuse_if(!from_file && source.events == 0 && problem_.toys == 0 && !model_path_.empty(),
              "give the events to fit with --data FILE, or generate some with --events N");
    refuse_if(from_file && (source.poisson || !problem_.events_path.empty()),
              "--poisson and --save-events are for generated events, not for --data");
    refuse_if(!from_file && (!weight_.empty() || !counts_.empty() || source.decimal_mark),
              "--weight, --counts and --decimal need --data");
    refuse_if(!weight_.empty() && !counts_.empty(), "give --weight or --counts, not both");
    refuse_if(problem_.toys > 0 && (problem_.evaluations > 0 || !problem_.events_path.empty()),
              "--toys goes with neither --evaluations nor --save-events");
    refuse_if(problem_.evaluations > 0 && !minos_.empty(), "--evaluations does not fit, so it cannot give --minos");
  }

  void choose_files() {
    const NamedModel& model = problem_.model;
    std::vector<std::string>& paths = problem_.source.paths;
    paths = data_;
    if (data_.empty() || model.samples[0].name.empty()) {
      refuse_if(data_.size() > 1, "--data is given {} times, but {} has no [samples]", data_.size(), model.path);
      return;
    }
    std::vector<std::string> names;
    for (const likelihood::SampleModel& sample : model.samples) names.push_back(sample.name);
    paths.assign(names.size(), "");
    for (const std::string& given : data_) {
      const std::size_t sign = given.find('=');
      refuse_if(sign == std::string::npos, "{} has samples, so write --data {}={}", model.path, names[0], given);
      const int index = Place{"--data", 0}.look_up(given.substr(0, sign), "a sample of " + model.path, names);
      refuse_if(!paths[index].empty(), "--data is given twice for '{}'", names[index]);
      paths[index] = given.substr(sign + 1);
    }
    if (const auto absent = std::ranges::find(paths, ""); absent != paths.end())
      reject("the sample '{0}' of {1} needs --data {0}=FILE", names[absent - paths.begin()], model.path);
  }

  void choose_minos() {
    std::vector<std::string> free;
    for (const Parameter& parameter : problem_.model.free_parameters()) free.push_back(parameter.name);
    const auto asked = [&](const std::string& name) { return std::ranges::count(minos_, name) > 0; };
    for (const std::string& name : minos_) {
      if (name == "all" || std::ranges::count(free, name) > 0) continue;
      reject("--minos: '{}' is not a free parameter of {}{}", name, problem_.model.path,
             free.empty() ? "" : "; the nearest is '" + nearest_word(name, free) + "'");
    }
    std::ranges::copy_if(free, std::back_inserter(problem_.options.minos),
                         [&](const auto& name) { return asked("all") || asked(name); });
  }

  [[nodiscard]] Json settings() const {
    const Source& source = problem_.source;
    Json json{{"model", problem_.model.path}};
    if (!data_.empty()) json["data"] = data_json(problem_);
    if (source.events > 0) json["events"] = source.events;
    if (problem_.toys > 0) json["toys"] = problem_.toys;
    if (data_.empty() || problem_.toys > 0) json["seed"] = source.seed;
    if (source.poisson) json["poisson"] = true;
    if (!weight_.empty()) json["weight"] = weight_;
    if (!counts_.empty()) json["counts"] = counts_;
    json.update(problem_.evaluations > 0 ? Json{{"evaluations", problem_.evaluations}} : Json{{"gradient", gradient_}});
    return json;
  }

  Problem problem_;
  mutable std::vector<likelihood::SampleSize> sizes_;  // that of a file takes a pass over it, which only a plan needs
  mutable std::mutex counting_;
  // As given, until `load` has checked them:
  std::string model_path_;
  std::vector<std::string> data_;
  std::string weight_;
  std::string counts_;
  std::string gradient_ = "analytic";
  std::vector<std::string> minos_;
};

}  // namespace
}  // namespace halocline::drivers::mlfit

namespace halocline::drivers {
std::unique_ptr<Workload> make_mlfit() { return std::make_unique<mlfit::MLfit>(); }
}  // namespace halocline::drivers
