#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halocline/base/files.hpp>

#include "files.hpp"
#include "run.hpp"
#include "workloads/execution.hpp"

namespace halocline::drivers::rlnc {
namespace {

/// Over the rows that have a target; empty if none has.
Json score_json(const std::vector<double>& predictions, const std::vector<double>& targets) {
  Index rows = 0;
  double squares = 0;
  for (std::size_t row = 0; row < targets.size(); ++row) {
    if (std::isnan(targets[row])) continue;
    ++rows;
    squares += std::pow(predictions[row] - targets[row], 2);
  }
  return rows == 0 ? Json::object() : Json{{"rows_with_target", rows}, {"mse", squares / static_cast<double>(rows)}};
}

class ApplyCommand final : public Command {
 public:
  void add_options(Options& options) override {
    options.text(required("ensemble", "FILE.json", "From 'run rlnc --save'"), ensemble_path_);
    options.text(required("--data", "FILE", "A table with its columns"), data_path_);
    options.decimal_mark(decimal_mark_);
    options.flag("--spread", with_spread_, "Add the standard deviation of the members' predictions");
    options.text({"-o,--output", "FILE.csv", "Write the predictions there, and not to standard output"}, output_path_);
  }

  [[nodiscard]] Files files() const override {
    const auto is_ours = [](const std::filesystem::path& path) {
      const std::string start = read_bytes(path, 32);
      return start.starts_with("prediction\n") || start.starts_with("prediction,spread\n");
    };
    return {{ensemble_path_, data_path_}, {{output_path_, {"a table of predictions", is_ours}}}};
  }

  [[nodiscard]] bool parallel() const override { return true; }

  Report execute(const Context& context) override {
    Report report;
    context.do_on_root([&] { report = apply(context); });
    return report;
  }

 private:
  [[nodiscard]] Report apply(const Context& context) const {
    const Ensemble ensemble = read_ensemble(ensemble_path_);
    const Frame frame = read_features(ensemble.encoding, data_path_, {decimal_mark_, "--decimal"}, false);
    const Examples examples = encode(context, ensemble.encoding, frame, data_path_);
    const auto [predictions, spreads] = ensemble.predict(space_of(context.backend), examples.inputs);

    Json summary{{"target", ensemble.encoding.target.name}, {"rows", predictions.size()}};
    if (!examples.targets.empty()) summary.update(score_json(predictions, frame.back().values));
    TextTable table("ll");
    add_members(summary, table);
    std::string column = with_spread_ ? "prediction,spread\n" : "prediction\n";
    for (std::size_t row = 0; row < predictions.size(); ++row)
      column +=
          with_spread_ ? fmt::format("{},{}\n", predictions[row], spreads[row]) : fmt::format("{}\n", predictions[row]);
    Report report{.json = {{"format", "halocline-apply/1"}}, .text = table.str()};
    report.json.update(summary);
    if (output_path_.empty()) {
      report.json["predictions"] = predictions;
      if (with_spread_) report.json["spreads"] = spreads;
      report.text = column;
    } else {
      write_text(output_path_, column);
    }
    return report;
  }

  std::string ensemble_path_;
  std::string data_path_;
  std::string output_path_;
  std::optional<char> decimal_mark_;
  bool with_spread_ = false;
};

}  // namespace

std::unique_ptr<Command> make_apply() { return std::make_unique<ApplyCommand>(); }

}  // namespace halocline::drivers::rlnc
