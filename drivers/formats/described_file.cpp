#include "formats/described_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halocline/base/files.hpp>
#include <halocline/base/json_output.hpp>

#include "formats/app_keys.hpp"
#include "formats/outputs.hpp"

namespace halocline::drivers {
namespace {

constexpr std::string_view described_heading = "# Described from recordings";

std::string sealed(const std::string& text) { return fmt::format("{}# as described: {:016x}\n", text, hash_of(text)); }

class TomlText {
 public:
  void line(std::string_view text) { (text_ += text) += '\n'; }

  void value(std::string_view key, std::string_view value, std::string_view remark = "") {
    const std::string pair = fmt::format("{} = {}", key, value);
    line(remark.empty() ? pair : fmt::format("{:56} # {}", pair, remark));
  }

  /// JSON's strings are TOML's too, but for one character.
  static std::string quoted(std::string text) {
    std::erase(text, '\x7f');
    return to_text(Json(text));
  }

  void formula(std::string_view key, const app::Formula& formula) {
    value(key, formula.is_number() ? formula.text() : quoted(formula.text()), formula.origin);
  }

  std::string take() && { return std::move(text_); }

 private:
  std::string text_;
};

void write_phase(const app::Phase& phase, TomlText& toml) {
  toml.line("\n[[phase]]");
  toml.value("name", TomlText::quoted(phase.name));
  if (phase.once) toml.value("once", "true", "before or after the loop");
  if (!phase.repeat.origin.empty()) toml.formula("repeat", phase.repeat);
  if (phase.order == HaloOrder::shifts) toml.value("exchange", R"("shifts")", "a rank receives after each send");
  for (const auto& [axes, bytes] : phase.neighbours) toml.formula("neighbours." + name_of_axes(axes), bytes);
  if (phase.scattered) {
    toml.formula("scattered.peers", phase.scattered->peers);
    toml.formula("scattered.distance", phase.scattered->distance);
    toml.formula("scattered.bytes", phase.scattered->bytes);
  }
  if (phase.overlaps) toml.value("overlap", "true", "a rank computes between its sends and its receives");
  if (!phase.seconds.origin.empty()) toml.formula("seconds", phase.seconds);
  if (!phase.imbalance.origin.empty()) toml.formula("imbalance", phase.imbalance);
  for (const app::Collective& collective : phase.collectives) {
    if (collective.kind == op::Collective::Kind::barrier) toml.value("barrier", "true");
    for (const auto& [key, kind, of_messages] : collective_keys) {
      if (kind == collective.kind && of_messages == collective.of_messages) toml.formula(key, collective.bytes);
    }
  }
  if (phase.along != 0)
    toml.value("along", TomlText::quoted(name_of_axes(phase.along)), "its groups lie along these axes");
  if (phase.members) toml.formula("members", *phase.members);
}

}  // namespace

std::string grid_text(const Point& blocks, int dimensions) {
  return fmt::format("{}", fmt::join(std::span(blocks).first(dimensions), "x"));
}

std::string format_described(const trace::Described& described) {
  const app::Description& app = described.app;
  std::vector<std::string> grids;
  std::vector<std::string> steps;
  for (const trace::Described::Input& input : described.inputs) {
    grids.push_back(grid_text(input.blocks, app.dimensions()));
    steps.push_back(fmt::format("{} on {}", input.steps, input.ranks));
  }
  std::vector<std::string_view> periodic;
  for (int axis = 0; axis < app.dimensions(); ++axis) periodic.emplace_back(app.periodic[axis] ? "true" : "false");

  TomlText toml;
  toml.line(fmt::format("{}. A comment gives what was recorded, on so many ranks.", described_heading));
  toml.line("# In formulas, px, py and pz are the blocks along the axes, and ranks is their product.");
  toml.value("format", TomlText::quoted(std::string(app_format)));
  toml.value("command", TomlText::quoted(app.command));
  toml.value("steps", std::to_string(app.steps),
             described.inputs.back().steps > 0 ? fmt::format("{}", fmt::join(steps, ", "))
                                               : "no one loop has most of the run");
  toml.value("threaded", app.threaded ? "true" : "false", "as recorded");
  toml.formula("memory_bytes", app.memory);
  if (!app.waiting.is_zero()) toml.formula("waiting", app.waiting);

  toml.line("\n[grid]");
  toml.value("shape", fmt::format("[{}]", fmt::join(app.shape, ", ")),
             fmt::format("proportions; the traffic fits grids of {}", fmt::join(grids, ", ")));
  toml.value("most_blocks", app.first_has_most ? R"("first")" : R"("last")", "likewise");
  toml.value("periodic", fmt::format("[{}]", fmt::join(periodic, ", ")), "whether the ends exchange");

  if (const auto& evidence = app.evidence) {
    toml.line("\n[recorded]");
    toml.value("ranks", std::to_string(evidence->ranks));
    toml.value("computation_error", fmt::format("{:.2g}", evidence->computation_error),
               "for each doubling beyond those, from the self-check");
    toml.value("communication_error", fmt::format("{:.2g}", evidence->communication_error),
               "likewise, and from the doubts");
    toml.line("doubts = [");
    for (const std::string& doubt : evidence->doubts) toml.line(fmt::format("  {},", TomlText::quoted(doubt)));
    toml.line("]");
  }
  for (const app::Phase& phase : app.phases) write_phase(phase, toml);
  return sealed(std::move(toml).take() + '\n');
}

bool is_as_described(const std::filesystem::path& path) {
  if (read_bytes(path, described_heading.size()) != described_heading) return false;
  const std::string text = read_bytes(path);
  return text == sealed(text.substr(0, text.rfind('#')));
}

}  // namespace halocline::drivers
