#include "workloads/workload.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halocline/base/statistics.hpp>
#include <halocline/solvers/heat/costs.hpp>

#include "run.hpp"
#include "stepper.hpp"
#include "workloads/execution.hpp"

namespace halocline::drivers {
namespace {

constexpr Index max_steps = 1'000'000'000'000;
constexpr int max_depth = 1024;

class Heat final : public Workload,
                   public Resumable,
                   public Calibrated,
                   public Accelerated,
                   public Growing,
                   public Showcase {
 public:
  Heat() : Workload({"heat", "Heat diffusion on a 2D or 3D grid", "heat --size 1000x1000 --steps 200", {"size"}}) {}

  void add_options(Options& options) override {
    options.extents({"--size", "NxN[xN]", "Generate a field of this shape (default 2048x2048)"}, problem_.extents);
    options.seed("For the generated field", files_.seed);
    options.text({"--input", "FILE.npy", "Start from this array of float32 or float64"}, files_.input_path);
    options.text({"--output", "FILE.npy", "Write the final field"}, files_.output_path);
    options.integer({"--steps", "N", "Time steps (default 100)"}, problem_.steps, 0, max_steps);
    options.non_negative({"--rate", "R", "u += R * (sum of the 2d neighbours - 2d u); at most 1 / (2d) (default 0.1)"},
                         rate_);
    options.flag("--periodic", problem_.periodic, "Wrap round at the edges; otherwise cells outside are 0");
    options.extents({"--grid", "PxQ[xR]", "Blocks along each axis, one a rank (default: the least surface)"}, blocks_);
    options.transport(problem_.transport);
    options.choice(
        {"--exchange", "overlap|phased", "All at once, during computation (default); or one shift after another"},
        exchange_);
    options.integer_or_auto({"--depth", "auto|K", "Steps between exchanges, and so the width of the halo"}, depth_, 1,
                            max_depth);
    add_gpu_option(options);
  }

  [[nodiscard]] Files files() const override {
    Output field = npy_output(files_.output_path);
    field.in_place = true;
    return {{files_.input_path}, {field}};
  }

  void load(const Context& context) override {
    find_extents(context);
    const int dimensions = problem_.dimensions();
    problem_.rate = rate_.value_or(problem_.rate);
    if (problem_.rate > 0.5 / dimensions) {
      reject("--rate {} is unstable: in {}D it must be at most 1/{} = {}", problem_.rate, dimensions, 2 * dimensions,
             0.5 / dimensions);
    }
    if (!blocks_.empty() && std::ssize(blocks_) != dimensions)
      reject("--grid {} has {} axes, and the field has {}", fmt::join(blocks_, "x"), blocks_.size(), dimensions);
    for (int axis = 0; axis < std::ssize(blocks_); ++axis) problem_.blocks[axis] = blocks_[axis];
    problem_.on_device = on_device(context);
    problem_.phased = exchange_ == "phased";
    if (depth_) problem_.depth = static_cast<int>(*depth_);
  }

  [[nodiscard]] Plan plan(const Machine& machine, const Placement& placement,
                          const PredictionOptions& options) const override {
    const Decomposition decomposition = problem_.decompose(placement);
    const heat::Tuning tuning = choose_tuning(problem_, decomposition, machine, placement, options);
    Plan plan{.settings = settings(decomposition, tuning),
              .schedule = make_schedule(problem_, decomposition, tuning, placement[0].threads),
              .memory_bytes = [=](int rank) { return heat::memory_bytes(decomposition, rank, tuning.depth); }};
    plan.settings["transport"] = name_of(predict_transport(problem_, decomposition, tuning, placement));
    return plan;
  }

  [[nodiscard]] Growth grown(double factor) const override {
    refuse_if(!files_.input_path.empty(), "--input has one size; a weak study needs --size");
    return grow_extents("--size", problem_.extents, factor,
                        "the cells grow in proportion to the cores, over the same steps");
  }

  [[nodiscard]] Outcome run(const Context& context, const Machine* machine) const override {
    const Placement& placement = context.world->topology().placement;
    const Decomposition decomposition = problem_.decompose(placement);
    context.world->barrier();
    const Stopwatch watch;
    const heat::Tuning tuning = machine != nullptr ? choose_tuning(problem_, decomposition, *machine, placement, {})
                                                   : try_tuning(problem_, decomposition, *context.world);
    Outcome outcome = run_heat(context, problem_, files_, decomposition, tuning, watch.seconds());
    Json all = settings(decomposition, tuning);
    all.update(outcome.settings);
    outcome.settings = all;
    return outcome;
  }

  [[nodiscard]] Calibration calibration(Backend backend, const std::vector<double>& working_set_bytes) const override {
    return heat::make_calibration(space_of(backend), working_set_bytes);
  }

  [[nodiscard]] Calibration device_calibration(const std::vector<double>& working_set_bytes) const override {
    return calibrate_heat_on_device(working_set_bytes);
  }

  [[nodiscard]] bool uses_gpu() const override { return problem_.on_device; }

  [[nodiscard]] std::vector<Arguments> tour_cases() const override {
    return {{"--size", "2048x2048", "--steps", "400"}, {"--size", "160x160x160", "--steps", "160"}};
  }

  [[nodiscard]] std::vector<Arguments> validation_cases() const override {
    return {{"--size", "800x800", "--steps", "900"},
            {"--size", "2200x2200", "--steps", "160"},
            {"--size", "86x86x86", "--steps", "200"},
            {"--size", "280x280", "--steps", "1500", "--depth", "1"},
            {"--size", "40x40x40", "--steps", "400", "--depth", "1", "--exchange", "phased", "--transport", "message"}};
  }

  [[nodiscard]] Arguments small_job() const override { return {"--size", "512x512", "--steps", "400", "--depth", "4"}; }
  [[nodiscard]] Arguments large_job() const override { return {"--size", "1000x1000x1000", "--steps", "1000"}; }
  [[nodiscard]] Arguments regular_job() const override {
    return {"--size", "1800x1800", "--steps", "100", "--depth", "1", "--transport", "message"};
  }

 private:
  void find_extents(const Context& context) {
    const std::string& path = files_.input_path;
    if (!path.empty()) {
      files_.input = context.read_npy_header(path);
      if (!problem_.extents.empty() && problem_.extents != files_.input.shape) {
        reject("{}: its shape is {}, but --size says {}", path, fmt::join(files_.input.shape, "x"),
               fmt::join(problem_.extents, "x"));
      }
      problem_.extents = files_.input.shape;
    } else if (problem_.extents.empty()) {
      problem_.extents = {2048, 2048};
    }
    if (problem_.dimensions() != 2 && problem_.dimensions() != 3) {
      reject("{}: heat takes a field of 2 or 3 dimensions, such as 480x480, and this has {}",
             path.empty() ? "--size" : path, problem_.dimensions());
    }
  }

  [[nodiscard]] Json settings(const Decomposition& decomposition, const heat::Tuning& tuning) const {
    const Point& blocks = decomposition.blocks();
    Json json{{"size", problem_.extents},
              {"steps", problem_.steps},
              {"rate", problem_.rate},
              {"periodic", problem_.periodic},
              {"grid", std::vector(blocks.begin(), blocks.begin() + problem_.dimensions())},
              {"exchange", exchange_},
              {"transport", name_of(tuning.transport)},
              {"depth", tuning.depth}};
    if (problem_.on_device) json["gpu"] = true;
    return json;
  }

  heat::Problem problem_;
  FieldFiles files_;
  // As given, until `load` has checked them:
  std::optional<double> rate_;
  std::vector<Index> blocks_;
  std::optional<Index> depth_;
  std::string exchange_ = "overlap";
};

}  // namespace

std::unique_ptr<Workload> make_heat() { return std::make_unique<Heat>(); }

}  // namespace halocline::drivers
