#include <halocline/solvers/heat/solver.hpp>

#include "run.hpp"
#include "stepper.hpp"
#include "workloads/execution.hpp"

namespace halocline::drivers {
namespace {

class Heat final : public StencilWorkload, public Showcase {
 public:
  Heat()
      : StencilWorkload({"heat", "Heat diffusion on a 2D or 3D grid", "heat --size 1000x1000 --steps 200", {"size"}}) {}

  void add_options(Options& options) override {
    options.extents({"--size", "NxN[xN]", "Generate a field of this shape (default 2048x2048)"}, problem_.extents);
    options.seed("For the generated field", files_.seed);
    add_array_option(options, "--input", "Start from this array", files_.input);
    add_array_option(options, "--output", "Write the final field", files_.output);
    options.non_negative({"--rate", "R", "u += R * (sum of the 2d neighbours - 2d u); at most 1 / (2d) (default 0.1)"},
                         rate_);
    add_stencil_options(options, problem_);
  }

  [[nodiscard]] Files files() const override {
    Files files{{files_.input.path()}, files_.output.field_outputs()};
    files.outputs[0].in_place = true;
    return files;
  }

  void load(const Context& context) override {
    load_stencil(context, problem_, files_.input, {2048, 2048});
    const int dimensions = problem_.dimensions();
    problem_.rate = rate_.value_or(problem_.rate);
    if (problem_.rate > 0.5 / dimensions) {
      reject("--rate {} is unstable: in {}D it must be at most 1/{} = {}", problem_.rate, dimensions, 2 * dimensions,
             0.5 / dimensions);
    }
  }

  [[nodiscard]] Calibration calibration(Backend backend, const std::vector<double>& working_set_bytes) const override {
    return heat::make_calibration(space_of(backend), working_set_bytes);
  }

  [[nodiscard]] Calibration device_calibration(const std::vector<double>& working_set_bytes) const override {
    return calibrate_heat_on_device(working_set_bytes);
  }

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
  [[nodiscard]] const stencil::Problem& problem() const override { return problem_; }
  [[nodiscard]] stencil::Job job() const override { return problem_.job(); }
  [[nodiscard]] Json own_settings() const override { return {{"rate", problem_.rate}}; }
  [[nodiscard]] Outcome run_tuned(const Context& context, const Tuned& tuned) const override {
    return run_heat(context, problem_, files_, tuned);
  }

  heat::Problem problem_;
  FieldFiles files_;
  std::optional<double> rate_;  // as given
};

}  // namespace

std::unique_ptr<Workload> make_heat() { return std::make_unique<Heat>(); }

}  // namespace halocline::drivers
