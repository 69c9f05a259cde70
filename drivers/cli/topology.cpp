#include <fmt/format.h>

#include "cli/commands.hpp"

namespace halocline::drivers {
namespace {

class TopologyCommand final : public Command {
 public:
  void add_options(Options& /*options*/) override {}
  [[nodiscard]] bool parallel() const override { return true; }

  Report execute(const Context& context) override {
    const Topology& topology = context.world->topology();
    Json json{{"backend", name_of(context.backend)}, {"nodes", Json::array()}, {"warnings", Json::array()}};
    TextTable table("rllrrll");
    table.add({"node", "host", "hardware", "rank", "threads", "on sockets", "on cores"});
    for (const Node& node : topology.nodes) {
      std::vector<std::string> row{std::to_string(json["nodes"].size()), node.host,
                                   fmt::format("{} socket(s), {} core(s)", node.sockets, node.cores)};
      for (const Binding& binding : node.ranks) {
        row.insert(row.end(), {std::to_string(binding.rank), std::to_string(binding.threads),
                               format_ranges(binding.sockets), format_ranges(binding.cores)});
        table.add(std::exchange(row, {"", "", ""}));
      }
      json["nodes"].push_back(node_json(node));
    }
    for (const BindingWarning& warning : check_bindings(topology.nodes)) {
      context.warn(warning.message);
      json["warnings"].push_back(warning.message);
    }
    std::string text = table.str();
    if (!topology.emulated.empty()) {
      json["emulated"] = topology.emulated;
      text += fmt::format("\nEmulated: {}\n", topology.emulated);
    }
    return {.json = json, .text = text};
  }
};

}  // namespace

std::unique_ptr<Command> make_topology() { return std::make_unique<TopologyCommand>(); }

}  // namespace halocline::drivers
