#include "cli/commands.hpp"
#include "cli/report_inputs.hpp"

namespace halocline::drivers {
namespace {

class ReportCommand final : public Command {
 public:
  void add_options(Options& options) override {
    options.value(
        {.names = "inputs",
         .placeholder = "INPUT",
         .help = "Machine files, any command's JSON, .npy fields, and the folders of studies, tours and traces",
         .required = true,
         .repeatable = true},
        [this](const std::string& given) { inputs_.emplace_back(given); });
    options.text({"-o,--output", "FILE.html", "Where to write it (default report.html)"}, output_);
    options.text({"--title", "TEXT", "Of the page"}, title_);
  }

  [[nodiscard]] Files files() const override {
    return {{inputs_.begin(), inputs_.end()}, {report::page_output(output_)}};
  }

  Report execute(const Context& context) override { return report::write_report(context, inputs_, output_, title_); }

 private:
  std::vector<std::filesystem::path> inputs_;
  std::string output_ = "report.html";
  std::string title_;
};

}  // namespace

std::unique_ptr<Command> make_report() { return std::make_unique<ReportCommand>(); }

}  // namespace halocline::drivers
