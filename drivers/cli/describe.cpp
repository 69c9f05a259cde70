#include <fmt/format.h>

#include <halocline/base/files.hpp>
#include <halocline/base/tables/text_file.hpp>

#include "cli/commands.hpp"
#include "formats/described_file.hpp"
#include "launch/process.hpp"
#include "report/description_text.hpp"
#include "study/study.hpp"

namespace halocline::drivers {
namespace {

std::string table_text(const report::Table& content) {
  TextTable table(content.alignments);
  table.add(content.head);
  for (const report::Texts& row : content.rows) table.add(row);
  return table.str();
}

Json check_json(const trace::SelfCheck& check, int ranks) {
  const auto json = [](const trace::SelfCheck::Figure& figure) {
    return Json{{"recorded", figure.recorded}, {"predicted", figure.predicted}};
  };
  return {{"ranks", ranks},
          {"messages", json(check.messages)},
          {"bytes", json(check.bytes)},
          {"collectives", json(check.collectives)},
          {"computation_seconds", json(check.computation)},
          {"seconds", json(check.seconds)}};
}

class DescribeCommand final : public Command {
 public:
  void add_options(Options& options) override {
    Options::Spec traces = required("traces", "DIR", "A study from scale --record, or traces of one program");
    traces.repeatable = true;
    options.value(traces, [this](const std::string& given) { inputs_.push_back(given); });
    options.flag("--strong", strong_, "The traces have the same work");
    options.flag("--weak", weak_, "Their work is in proportion to their ranks");
    options.text(required("-o,--output", "FILE.toml", "The app file to write"), output_);
  }

  [[nodiscard]] Files files() const override {
    return {.outputs = {{output_, {"an app file as describe left it", is_as_described}}}};
  }

  Report execute(const Context& context) override {
    refuse_if(strong_ && weak_, "give either --strong or --weak");
    for (const std::string& input : inputs_) study::is_study(input) ? add_study(context, input) : add_trace(input);
    refuse_if(!strong_ && !weak_, "say whether the traces are a --strong series, with the same work, or a --weak one");
    std::vector<std::shared_ptr<const trace::Recording>> recordings;
    for (const auto& [ranks, input] : by_ranks_) recordings.push_back(input.second);
    const trace::Described described = describe(recordings, weak_);
    write_text(output_, format_described(described));
    return report_on(described);
  }

 private:
  void add_trace(const std::string& folder) {
    refuse_if(std::filesystem::is_directory(folder) && !std::filesystem::exists(trace_file(folder)),
              "{} is neither a study nor a trace; name the study's own folder, or each trace", folder);
    const auto recording = std::make_shared<const trace::Recording>(trace::read_recording(folder));
    const auto [known, fresh] = by_ranks_.try_emplace(recording->ranks(), folder, recording);
    refuse_if(!fresh, "{} and {} both have {} rank(s); give one trace of each count", known->second.first, folder,
              recording->ranks());
    const auto& [other, first] = by_ranks_.begin()->second;
    const auto& [another, last] = by_ranks_.rbegin()->second;
    const auto name = [](const trace::Recording& one) {
      return std::filesystem::path(one.program.substr(0, one.program.find(' '))).filename();
    };
    refuse_if(name(*first) != name(*last) || name(*first) != name(*recording), "{} is of another program than {}",
              folder, other == folder ? another : other);
  }

  /// Of the layouts with as many ranks, the first has the fewest threads.
  void add_study(const Context& context, const std::string& folder) {
    const study::Study study = study::read_study(folder);
    refuse_if(!study.settings.records, "{}: this study has no recordings; make one with 'halocline scale --record'",
              folder);
    (study.settings.weak ? weak_ : strong_) = true;
    refuse_if(strong_ && weak_, "{}: this is a {} study", folder, study.settings.weak ? "weak" : "strong");
    const study::Runs runs = read_runs(study);
    for (std::size_t i = 0; i < runs.size(); ++i) {
      const Layout& layout = study.points[i].layout;
      const auto trace = folder / study.trace_folder(layout).lexically_relative(study.folder);
      if (runs[i].empty() || !runs[i].back().failure.empty() || !std::filesystem::exists(trace_file(trace))) {
        context.warn("{}: {} has no recording, and is left out", folder, to_string(layout));
      } else if (!by_ranks_.contains(layout.ranks())) {
        add_trace(trace);
      }
    }
    refuse_if(by_ranks_.empty(), "{}: none of its runs has left a recording; their output is in {}/runs", folder,
              folder);
  }

  [[nodiscard]] Report report_on(const trace::Described& described) const {
    const app::Description& app = described.app;
    Json json{{"format", "halocline-description/1"},
              {"app", output_},
              {"program", app.command},
              {"scaling", weak_ ? "weak" : "strong"}};
    for (const auto& [ranks, blocks, steps, shared_cores] : described.inputs) {
      json["recordings"].push_back({{"trace", by_ranks_.at(ranks).first},
                                    {"ranks", ranks},
                                    {"grid", grid_text(blocks, app.dimensions())},
                                    {"steps", steps},
                                    {"clock", shared_cores ? "processor" : "wall"}});
    }
    json.update({{"phases", app.phases.size()},
                 {"irregular_share", described.irregular_share},
                 {"doubts", app.evidence.value_or(app::Evidence{}).doubts}});
    if (described.check) json["self_check"] = check_json(*described.check, described.inputs.back().ranks);
    if (described.record_next > 0) json["record_next"] = described.record_next;

    const JsonFile file(to_text(json), output_);
    const JsonValue value(file);
    std::string text = table_text(report::recordings_table(value));
    if (const auto check = value.find("self_check")) text += '\n' + table_text(report::self_check_table(*check));
    text += bullet_list("Take care:", report::doubts_of(value));
    text += fmt::format("\n{} has its {} phases. To use it:\n  {} --machine FILE --cores N\n", output_,
                        app.phases.size(), Invocation{{"halocline", "advise", "app", output_}}.str());
    return {.json = json, .text = text};
  }

  std::vector<std::string> inputs_;
  std::string output_;
  bool strong_ = false;
  bool weak_ = false;
  std::map<int, std::pair<std::string, std::shared_ptr<const trace::Recording>>> by_ranks_;
};

}  // namespace

std::unique_ptr<Command> make_describe() { return std::make_unique<DescribeCommand>(); }

}  // namespace halocline::drivers
