#include "workloads/workload.hpp"

#include <fmt/format.h>

#include <halocline/base/text.hpp>
#include <halocline/kernels/perceptron/random.hpp>
#include <halocline/solvers/ensemble/schedule.hpp>

#include "files.hpp"
#include "run.hpp"
#include "workloads/execution.hpp"

namespace halocline::drivers::rlnc {
namespace {

constexpr Index default_rows = 2500;
constexpr Index least_points = 10;  // of the curve, by default
constexpr Index max_rows = 1'000'000'000;
constexpr Index max_learners = 1'000'000;
constexpr Index max_hidden = 10'000;
constexpr Index max_epochs = 1'000'000'000;
constexpr double stored_bytes_per_weight = 16;   // at least, as JSON
constexpr double saving_bytes_per_weight = 100;  // the gathered numbers, their JSON values and that text

void add_names(Options& options, const Options::Spec& spec, std::vector<std::string>& names) {
  options.value(spec, [&names](const std::string& given) { names.push_back(given); });
}

class RLNC final : public Workload,
                   public Resumable,
                   public Calibrated,
                   public Growing,
                   public Illustrated,
                   public Commanding {
 public:
  RLNC()
      : Workload({"rlnc",
                  "Regression by a ring of coupled neural networks",
                  "rlnc --friedman 1000 --learners 20",
                  {"data", "friedman"}}) {}

  void add_options(Options& options) override {
    options.text({"--data", "FILE", "Train on this table"}, source_.path);
    options.text({"--target", "COLUMN", "The column to predict"}, source_.target);
    options.text({"--test", "FILE", "Test on this table"}, source_.test_path);
    options.non_negative({"--holdout", "F", "Or on this fraction of the rows, evenly spaced (default 0.2)"}, holdout_);
    add_names(options, {"--ignore", "COLUMN", "Leave these columns out", false, true}, source_.ignored);
    add_names(options, {"--text", "COLUMN", "Take these as categories, though they hold numbers", false, true},
              source_.text);
    options.decimal_mark(source_.decimal_mark);
    options.integer({"--friedman", "M", "Or generate M training rows of Friedman's problem 1 (default 2500)"},
                    friedman_rows_, 2, max_rows);
    options.integer({"--learners", "N", "Networks on the ring (default 50)"}, problem_.learners, 1, max_learners);
    options.integer({"--order", "N", "Neighbours on each side (default 1)"}, problem_.order, 0, max_learners);
    options.non_negative({"--eta", "X", "Strength of the coupling; below 1 / order (default 0.95 / order)"}, eta_);
    options.integer({"--epochs", "N", "Passes over each bootstrap (default 100)"}, epochs_, 1, max_epochs);
    const Options::Spec decay{"--decay", "auto|D", "Of the weights (default auto, or 0 with --epochs or --eta)"};
    options.value(decay, [this, decay](const std::string& given) {
      problem_.decay = parse_finite(given);
      if (given != "auto" && !(problem_.decay >= 0)) Options::refuse(decay, given, "auto or a number of at least 0");
      decay_given_ = true;
    });
    options.integer({"--hidden", "N", "Tanh units of each network (default 10)"}, hidden_, 1, max_hidden);
    options.integer({"--batch", "N", "Rows in a step (default 32)"}, problem_.batch, 1, max_rows);
    options.non_negative({"--learning-rate", "R", "Of the first half (default 0.1, or less with a small batch)"},
                         learning_rate_);
    options.choice({"--precision", "single|double", "Of the networks' arithmetic (default single)"}, precision_);
    options.seed("For weights, bootstraps and generated rows", problem_.seed);
    options.integer({"--score-every", "K", "Epochs between points of the curve (default 10, or less with few epochs)"},
                    score_every_, 1, max_epochs);
    options.text({"--save", "FILE.json", "Store the ensemble, for 'halocline apply'"}, save_path_);
  }

  [[nodiscard]] Files files() const override {
    return {{source_.path, source_.test_path}, {{save_path_, json_kind("an ensemble", "ensemble")}}};
  }

  void load(const Context& context) override {
    check_source();
    problem_.eta = eta_.value_or(problem_.order == 0 ? 0 : problem_.eta / static_cast<double>(problem_.order));
    check_ring();
    if (epochs_ > 0) problem_.epochs = epochs_;
    problem_.score_every =
        score_every_ > 0 ? score_every_ : std::clamp<Index>(problem_.epochs / least_points, 1, problem_.score_every);
    if (!decay_given_ && (epochs_ > 0 || eta_)) problem_.decay = 0;  // those two hold the fit in check by hand
    source_.holdout = holdout_.value_or(source_.holdout);
    const auto [train_rows, test_rows, inputs] = find_size(context);
    problem_.train_rows = train_rows;
    problem_.test_rows = test_rows;
    problem_.shape = {static_cast<int>(inputs), static_cast<int>(hidden_)};
    problem_.batch = std::min(problem_.batch, train_rows);
    problem_.learning_rate = learning_rate_.value_or(ensemble::usual_learning_rate(problem_.batch));
    problem_.precision = precision_ == "single" ? ensemble::Precision::single : ensemble::Precision::twice;
  }

  [[nodiscard]] Plan plan(const Machine&, const Placement& placement, const PredictionOptions&) const override {
    const Decomposition ring = ensemble::deal_learners(problem_.learners, placement);
    return {.settings = settings(),
            .schedule = make_schedule(problem_, ring, placement),
            .memory_bytes = memory_of_ranks(problem_, ring, placement)};
  }

  [[nodiscard]] Growth grown(double factor) const override {
    return grow_first("--learners", {problem_.learners}, factor,
                      "the learners grow in proportion to the cores, on the same rows");
  }

  [[nodiscard]] Outcome run(const Context& context, const Machine* machine) const override {
    const Communicator& world = *context.world;
    const Placement& placement = world.topology().placement;
    const Decomposition ring = ensemble::deal_learners(problem_.learners, placement);
    const auto saved = static_cast<double>(save_path_.empty() ? 0 : problem_.learners * problem_.shape.weight_count());
    context.check_memory(
        fmt::format("with {} rows, {} scored epochs and {} learners{}", problem_.train_rows, problem_.scored_epochs(),
                    problem_.learners, saved > 0 ? ", all saved by rank 0," : ""),
        [&, training = memory_of_ranks(problem_, ring, placement)](int rank) {
          return std::max(training(rank), rank == 0 ? saved * saving_bytes_per_weight : 0);
        });
    context.check_room(save_path_, saved * stored_bytes_per_weight);
    if (source_.path.empty()) {
      dataset_ = make_friedman(problem_.train_rows, problem_.test_rows, problem_.seed);
    } else {
      auto& [encoding, train, test, gaps] = dataset_;
      context.share(train.inputs, train.targets, test.inputs, test.targets, encoding.target.spread);
    }

    Outcome outcome{.settings = settings()};
    const ensemble::Training training = run_training(context, problem_, score_every_ > 0, dataset_, machine, outcome);
    const Json result = result_json(training, dataset_);
    for (const auto& warning : result["warnings"]) context.warn(warning.get<std::string>());
    if (!save_path_.empty() && training.failure.empty()) save(context, training, result);
    outcome.checksum = checksum_of(world, training);
    outcome.traffic = training.traffic;
    outcome.result = result;
    outcome.result_text = result_text(result);
    outcome.failure = training.failure;
    return outcome;
  }

  [[nodiscard]] Calibration calibration(Backend backend, const std::vector<double>& working_set_bytes) const override {
    return ensemble::make_calibration(space_of(backend), working_set_bytes);
  }

  [[nodiscard]] std::vector<Arguments> tour_cases() const override { return {{"--friedman", "10000"}}; }

  [[nodiscard]] std::vector<Arguments> validation_cases() const override {
    return {{"--friedman", "6000", "--epochs", "30"},
            {"--friedman", "1000", "--hidden", "24", "--precision", "double", "--epochs", "40"},
            {"--friedman", "6000", "--learners", "4", "--hidden", "4", "--epochs", "100"}};
  }

  [[nodiscard]] std::vector<CommandEntry> commands() const override {
    return {{.name = "apply",
             .summary = "Predict for a table's rows with a stored ensemble",
             .make = make_apply,
             .example = "halocline apply prices.json --data new.csv -o predictions.csv"}};
  }

  void draw(const JsonValue& result, report::Section& section) const override { draw_figures(result, section); }

 private:
  void check_source() const {
    const bool table = !source_.path.empty();
    refuse_if(table && friedman_rows_ > 0, "give --data or --friedman, not both");
    refuse_if(table && source_.target.empty(), "name the column to predict with --target COLUMN");
    refuse_if(!table && (!source_.target.empty() || !source_.test_path.empty() || holdout_ ||
                         !source_.ignored.empty() || !source_.text.empty() || source_.decimal_mark),
              "--target, --test, --holdout, --ignore, --text and --decimal need --data");
    refuse_if(holdout_ && !source_.test_path.empty(), "give --test or --holdout, not both");
    refuse_if(holdout_ >= 1, "--holdout is a fraction of the rows, below 1");
    refuse_if(learning_rate_ == 0, "--learning-rate must be above 0");
  }

  void check_ring() const {
    const Index order = problem_.order;
    refuse_if(problem_.learners <= 2 * order,
              "--order {} needs at least {} learners, for {} distinct neighbours each, and there are {}; "
              "--order 0 is plain bagging",
              order, 2 * order + 1, 2 * order, problem_.learners);
    const double gain = problem_.eta * static_cast<double>(order);
    refuse_if(gain >= 1 - 1e-12,
              "--eta {} with --order {} is unstable: each epoch would multiply an error that the learners "
              "share by eta x order = {:.6g}, which must be below 1",
              problem_.eta, order, gain);
  }

  /// Training rows, test rows and inputs. Rank 0 reads a table for that, and keeps it.
  std::array<Index, 3> find_size(const Context& context) {
    const Index rows = friedman_rows_ > 0 ? friedman_rows_ : default_rows;
    if (source_.path.empty()) return {rows, rows / 2, perceptron::friedman_inputs};
    return context.from_root([&] {
      dataset_ = read_dataset(context, source_);
      if (!save_path_.empty()) check_storable(dataset_.encoding, source_.path);
      return std::array<Index, 3>{std::ssize(dataset_.train.targets), std::ssize(dataset_.test.targets),
                                  dataset_.encoding.inputs()};
    });
  }

  void save(const Context& context, const ensemble::Training& training, const Json& result) const {
    const Ensemble trained{dataset_.encoding, problem_.precision, problem_.shape,
                           gather_learners(*context.world, problem_, training, context.speaks())};
    Json record = settings();
    record.update({{"decay", training.decay}, {"train_mse", result["train_mse"]}, {"test_mse", result["test_mse"]}});
    context.do_on_root([&] { write_ensemble(save_path_, trained, record); });
  }

  [[nodiscard]] Json settings() const {
    Json json = source_.path.empty() ? Json{{"friedman", problem_.train_rows}}
                                     : Json{{"data", source_.path}, {"target", source_.target}};
    if (!source_.test_path.empty()) json["test"] = source_.test_path;
    json.update(settings_of(problem_));
    return json;
  }

  ensemble::Problem problem_;
  Source source_;
  std::string save_path_;
  mutable Dataset dataset_;  // only a run needs it on every rank
  // As given, until `load` has checked them:
  Index friedman_rows_ = 0;
  Index epochs_ = 0;
  Index score_every_ = 0;
  Index hidden_ = 10;
  bool decay_given_ = false;
  std::optional<double> holdout_;
  std::optional<double> eta_;
  std::optional<double> learning_rate_;
  std::string precision_ = "single";
};

}  // namespace
}  // namespace halocline::drivers::rlnc

namespace halocline::drivers {
std::unique_ptr<Workload> make_rlnc() { return std::make_unique<rlnc::RLNC>(); }
}  // namespace halocline::drivers
