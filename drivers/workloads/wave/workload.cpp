#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halocline/base/text.hpp>

#include "run.hpp"
#include "workloads/execution.hpp"

namespace halocline::drivers {
namespace {

constexpr Index most_default_receivers = 16;

class Wave final : public StencilWorkload {
 public:
  Wave()
      : StencilWorkload({"wave",
                         "Acoustic waves in a 2D or 3D medium",
                         "wave --size 100x100x100 --order 8 --steps 100",
                         {"size"}}) {}

  void add_options(Options& options) override {
    options.extents({"--size", "NxN[xN]", "Generate a medium of this shape (default 128x128x128)"}, problem_.extents);
    options.choice({"--order", "2|4|6|8", "Of the differences in space (default 8)"}, order_);
    add_array_option(options, "--speeds", "The speed of sound in each cell", inputs_.speeds);
    add_positive(options, {"--speed", "V", "The same in every cell (default: from 1500 to 3000 along the first axis)"},
                 inputs_.speed);
    add_positive(options, {"--spacing", "H", "From one cell to the next (default: that of the speeds' file, or 10)"},
                 spacing_);
    add_positive(options, {"--time-step", "DT", "In the speeds' unit of time (default: 0.8 of the longest stable one)"},
                 inputs_.time_step);
    add_positive(options,
                 {"--frequency", "F", "The peak of the sources' Ricker wavelet (default: one that the grid resolves)"},
                 inputs_.frequency);
    add_cells(options, "--source", "A source's cell; may be repeated (default: the middle)", sources_);
    add_cells(options, "--receiver", "A receiver's cell; may be repeated (default: a line through the middle)",
              receivers_);
    add_array_option(options, "--traces", "Write the receivers' values, a row a step", inputs_.traces, "traces");
    add_array_option(options, "--output", "Write the final field", inputs_.output);
    add_stencil_options(options, problem_);
  }

  [[nodiscard]] Files files() const override {
    return Files{{inputs_.speeds.path()}, inputs_.output.field_outputs()}.with({.outputs = {inputs_.traces.output()}});
  }

  void load(const Context& context) override {
    refuse_if(inputs_.speed && inputs_.speeds, "give --speed or --speeds, not both");
    load_stencil(context, problem_, inputs_.speeds, {128, 128, 128});
    problem_.order = std::stoi(order_);
    inputs_.spacing = spacing_ ? *spacing_ : stored_spacing(context).value_or(inputs_.spacing);
    inputs_.sources = check_cells("--source", sources_);
    inputs_.receivers = check_cells("--receiver", receivers_);

    Point middle{};
    for (int axis = 0; axis < problem_.dimensions(); ++axis) middle[axis] = problem_.extents[axis] / 2;
    if (sources_.empty()) inputs_.sources = {middle};
    const Index width = problem_.extents.back();
    const Index count = receivers_.empty() ? std::min(width, most_default_receivers) : 0;
    for (Index i = 0; i < count; ++i)
      inputs_.receivers.emplace_back(middle)[problem_.dimensions() - 1] = (2 * i + 1) * width / (2 * count);
  }

  [[nodiscard]] Calibration calibration(Backend backend, const std::vector<double>& working_set_bytes) const override {
    return wave::make_calibration(space_of(backend), working_set_bytes);
  }

  [[nodiscard]] Calibration device_calibration(const std::vector<double>& working_set_bytes) const override {
    return calibrate_wave_on_device(working_set_bytes);
  }

  [[nodiscard]] std::vector<Arguments> tour_cases() const override {
    return {{"--size", "160x160x160", "--steps", "100"}};
  }

  [[nodiscard]] std::vector<Arguments> validation_cases() const override {
    return {{"--size", "90x90x90", "--steps", "120"}, {"--size", "900x900", "--order", "4", "--steps", "400"}};
  }

 private:
  /// A file that was written without one has 1.
  [[nodiscard]] std::optional<double> stored_spacing(const Context& context) const {
    if (!inputs_.speeds) return std::nullopt;
    const std::string& path = inputs_.speeds.path();
    const auto all = context.from_root([&] { return inspect_arrays(path).stamp; }).spacing;
    const std::span spacing = std::span(all).first(problem_.dimensions());
    refuse_if(!(spacing[0] > 0) || std::ranges::count(spacing, spacing[0]) != std::ssize(spacing),
              "{}: its spacing is {}, but wave needs one above 0 for all axes; give --spacing", path,
              fmt::join(spacing, " x "));
    return spacing[0] == 1 ? std::nullopt : std::optional(spacing[0]);
  }

  using Cells = std::vector<std::vector<Index>>;

  static void add_positive(Options& options, const Options::Spec& spec, std::optional<double>& variable) {
    options.value(spec, [spec, &variable](const std::string& given) {
      variable = parse_finite(given);
      if (!variable || *variable <= 0) Options::refuse(spec, given, "a number above 0");
    });
  }

  static void add_cells(Options& options, const std::string& name, const std::string& help, Cells& cells) {
    const Options::Spec spec{name, "I,J[,K]", help, false, true};
    options.value(spec, [spec, &cells](const std::string& given) {
      std::vector<Index>& cell = cells.emplace_back();
      for (const std::string_view part : split_at(given, ',')) {
        const auto index = parse_integer(trim(part));
        if (!index) Options::refuse(spec, given, "a cell's indices, counted from 0, in the form I,J[,K]");
        cell.push_back(*index);
      }
    });
  }

  [[nodiscard]] std::vector<Point> check_cells(std::string_view name, const Cells& cells) const {
    std::vector<Point> points;
    for (const std::vector<Index>& cell : cells) {
      if (!std::ranges::equal(cell, problem_.extents,
                              [](Index index, Index extent) { return index >= 0 && index < extent; }))
        reject("{} {} is not a cell of the {} grid; indices count from 0", name, fmt::join(cell, ","),
               fmt::join(problem_.extents, "x"));
      std::ranges::copy(cell, points.emplace_back().begin());
    }
    return points;
  }

  [[nodiscard]] const stencil::Problem& problem() const override { return problem_; }
  [[nodiscard]] stencil::Job job() const override { return problem_.job(); }
  [[nodiscard]] Json own_settings() const override { return {{"order", problem_.order}}; }
  [[nodiscard]] Outcome run_tuned(const Context& context, const Tuned& tuned) const override {
    return run_wave(context, problem_, inputs_, tuned);
  }

  wave::Problem problem_;
  WaveInputs inputs_;
  // As given, until `load` has checked them:
  std::string order_ = "8";
  std::optional<double> spacing_;
  Cells sources_;
  Cells receivers_;
};

}  // namespace

std::unique_ptr<Workload> make_wave() { return std::make_unique<Wave>(); }

}  // namespace halocline::drivers
