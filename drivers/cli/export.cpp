#include <halocline/base/files.hpp>

#include "cli/commands.hpp"
#include "formats/trace_export.hpp"

namespace halocline::drivers {
namespace {

class ExportCommand final : public Command {
 public:
  void add_options(Options& options) override {
    options.text(required("trace", "DIR", "From run --trace or record"), folder_);
    options.text({"--perfetto", "FILE.json", "For ui.perfetto.dev"}, perfetto_);
    options.text({"--otf2", "DIR", "For Vampir, Scalasca or otf2-print"}, otf2_);
    options.choice({"--clock", "wall|processor", "processor: as if each rank had had its core alone (default wall)"},
                   clock_);
  }

  [[nodiscard]] Files files() const override {
    Files files{{trace_file(folder_)},
                {{perfetto_, kind_beginning("an export for Perfetto", R"({"displayTimeUnit":)")}}};
    if (otf2_.empty()) return files;
    // Its other parts are replaced only beside such an anchor file.
    const auto is_anchor = [](const auto& path) { return read_bytes(path, 16).find("OTF2") != std::string::npos; };
    return files.with({.outputs = {{.path = archive(), .kind = {"an OTF2 archive", is_anchor}, .makes_folder = true}}});
  }

  Report execute(const Context&) override {
    refuse_if(perfetto_.empty() && otf2_.empty(), "name what to write, with --perfetto FILE.json or --otf2 DIR");
    const trace::Recording recording = trace::read_recording(folder_);
    const trace::Timeline timeline =
        trace::Replay(recording).play(clock_ == "wall" ? trace::Clock::wall : trace::Clock::processor);
    Json json{{"clock", clock_}, {"seconds", trace::to_seconds(trace::end_of(timeline))}};
    if (!perfetto_.empty()) {
      trace::write_perfetto(recording, timeline, perfetto_);
      json["perfetto"] = perfetto_;
    }
    if (!otf2_.empty()) {
      trace::write_otf2(recording, timeline, otf2_);
      json["otf2"] = archive();
    }
    TextTable table("ll");
    add_members(json, table);
    return {.json = json, .text = table.str()};
  }

 private:
  [[nodiscard]] std::string archive() const { return std::filesystem::path(otf2_) / "traces.otf2"; }

  std::string folder_;
  std::string perfetto_;
  std::string otf2_;
  std::string clock_ = "wall";
};

}  // namespace

std::unique_ptr<Command> make_export() { return std::make_unique<ExportCommand>(); }

}  // namespace halocline::drivers
