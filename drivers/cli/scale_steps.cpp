// The two commands that a study's job scripts call.

#include <halocline/comm/hardware.hpp>

#include "cli/commands.hpp"
#include "study/inputs.hpp"
#include "study/runner.hpp"
#include "study/witness.hpp"

namespace halocline::drivers {
namespace {

class ScaleJobCommand final : public Command {
 public:
  void add_options(Options& options) override {
    options.text(required("study", "DIR", "Its folder"), folder_);
    options.value(required("layout", "NODESxRANKSxTHREADS", "One of its"),
                  [this](const std::string& given) { layout_ = parse_layout(given); });
  }

  Report execute(const Context& context) override {
    const study::Study study = study::read_study(folder_);
    const auto point = std::ranges::find(study.points, layout_, &study::Point::layout);
    refuse_if(point == study.points.end(), "{}: the study has no layout {}", folder_, to_string(layout_));
    const study::Claim claim(study.job_file(layout_, "lock"));
    if (!claim.held()) return {.json = {{"runs", 0}}, .text = "Another job is doing these runs.\n"};
    enter_directory(study.directory);
    undo_openmp_pinning();
    const std::vector<int> repeats = missing_repeats(study, *point);
    if (repeats.empty()) return {.json = {{"runs", 0}}};
    check_inputs_unchanged(study, read_runs(study));
    const Invocation invocation = invocation_for(study, *point, job_launcher(study, *point));
    context.note("each run starts as: {}", invocation.str());
    for (const int repeat : repeats)
      context.note(perform(study, *point, repeat, invocation, study.settings.bind != "none"));
    return {.json = {{"runs", repeats.size()}}};
  }

 private:
  std::string folder_;
  Layout layout_;
};

class ScaleRankCommand final : public Command {
 public:
  void add_options(Options&) override {}
  [[nodiscard]] Arguments* wrapped_program() override { return &program_; }
  [[nodiscard]] bool stands_in() const override { return true; }

  /// Ends the process.
  Report execute(const Context&) override {
    refuse_if(program_.empty(), "name the program, after --");
    study::witness({program_});
  }

 private:
  Arguments program_;
};

}  // namespace

std::unique_ptr<Command> make_scale_job() { return std::make_unique<ScaleJobCommand>(); }
std::unique_ptr<Command> make_scale_rank() { return std::make_unique<ScaleRankCommand>(); }

}  // namespace halocline::drivers
