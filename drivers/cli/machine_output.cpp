#include "cli/machine_output.hpp"

#include <algorithm>
#include <filesystem>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halocline/base/tables/text_file.hpp>
#include <halocline/base/text.hpp>
#include <halocline/mpi_models/machine_file.hpp>

#include "report/machine_text.hpp"

namespace halocline::drivers {
namespace {

/// What of a link has no kin in the one that takes its place; empty for nothing.
std::string lost_of(const Link& old, const Link& fresh) {
  if (old.emulated.empty() && !fresh.emulated.empty()) return "the real ";
  std::vector<std::string_view> curves;
  for (const auto& [key, member] : link_curves) {
    if (old.*member && !(fresh.*member)) curves.emplace_back(key);
  }
  return curves.empty() ? "" : fmt::format("the {} of the ", fmt::join(curves, ", "));
}

std::vector<std::string> lost_of(const Machine& old, const Machine& fresh) {
  std::vector<std::string> lost;
  for (const auto& [mechanism, link] : old.links) {
    const auto kin = fresh.links.find(mechanism);
    if (const std::string part = kin == fresh.links.end() ? "the " : lost_of(link, kin->second); !part.empty())
      lost.push_back(fmt::format("{}'{}' link", part, name_of(mechanism)));
  }
  const auto costs = std::ranges::count_if(old.compute, [&](const auto& cost) {
    const auto kin = fresh.compute.find(cost.first);
    return kin == fresh.compute.end() || std::ranges::any_of(cost.second, [&](const ComputeSample& sample) {
             return std::ranges::count(kin->second, sample.busy_cores, &ComputeSample::busy_cores) == 0;
           });
  });
  if (costs > 0) lost.push_back(fmt::format("{} compute cost(s)", costs));
  const auto tables = std::ranges::count_if(old.operations, [&](const OperationTimes& times) {
    return std::ranges::none_of(fresh.operations, [&](const OperationTimes& kin) { return kin.repeats(times); });
  });
  if (tables > 0) lost.push_back(fmt::format("{} table(s) of MPI's operations", tables));
  const auto loses = [&](auto... figures) {
    return ((old.*figures != Machine().*figures && fresh.*figures == Machine().*figures) || ...);
  };
  if (loses(&Machine::cores_per_node, &Machine::sockets_per_node, &Machine::memory_bytes_per_node,
            &Machine::memory_bandwidth_per_node, &Machine::cache_bytes_per_node, &Machine::numa_regions_per_node,
            &Machine::gpus_per_node))
    lost.emplace_back("the description of a node");
  if (loses(&Machine::nodes_per_switch, &Machine::switch_taper)) lost.emplace_back("the description of a switch");
  if (std::ranges::any_of(typical_keys,
                          [&](const TypicalKey& key) { return old.typical.*key.member != fresh.typical.*key.member; }))
    lost.emplace_back("the typical values");
  return lost;
}

/// The file is written anew, so the user's comments in its `text` move to a key of their own.
void keep_comments(std::string_view text, Machine& machine) {
  Json comments = Json::array();
  for (std::size_t at = text.find_first_of("\"/"); at < text.size(); at = text.find_first_of("\"/", at + 1)) {
    if (text[at] == '"') {
      while (++at < text.size() && text[at] != '"') at += text[at] == '\\' ? 1 : 0;
      continue;
    }
    const bool block = text.substr(at).starts_with("/*");
    const std::size_t end = std::min(text.find(block ? "*/" : "\n", at + 2), text.size());
    comments.push_back(trim(text.substr(at + 2, end - at - 2)));
    at = block ? end + 1 : end;
  }
  if (comments.empty()) return;
  if (const auto kept = machine.notes.find("comments"); kept != machine.notes.end()) {
    const Json earlier = Json::parse(kept->second);
    const Json list = earlier.is_array() ? earlier : Json::array({earlier});
    comments.insert(comments.begin(), list.begin(), list.end());
  }
  machine.notes["comments"] = to_text(comments);
}

}  // namespace

void renew_operations(const std::vector<OperationTimes>& fresh, Machine& machine) {
  for (const OperationTimes& times : fresh) {
    std::erase_if(machine.operations, [&](const OperationTimes& old) { return old.repeats(times); });
    machine.operations.push_back(times);
  }
  std::ranges::sort(machine.operations, {}, [](const OperationTimes& times) {
    return std::tie(times.operation, times.nodes, times.ranks_per_node);
  });
}

void drop_emulated_network(Machine& machine) {
  const auto network = machine.links.find(Mechanism::network);
  if (network == machine.links.end() || network->second.emulated.empty()) return;
  machine.links.erase(network);
  std::erase_if(machine.operations, [](const OperationTimes& times) { return times.nodes > 1; });
}

void MachineOutput::add_options(Options& options, bool required) {
  options.text(
      {.names = "-o,--output", .placeholder = "FILE", .help = "The machine file to write", .required = required},
      path_);
  options.flag("--append", append_, "Keep what the file has, but for the links that this run replaces");
  options.flag("--replace", replace_, "Drop what the file has, though this run does not measure it again");
}

Output MachineOutput::output() const {
  FileKind kind = json_kind("a machine file", "machine");
  if (append_) kind.includes = [](const auto&) { return true; };  // it is read first, and any other is refused then
  return {.path = path_, .kind = kind, .in_place = !replace_};
}

Machine MachineOutput::open(const Context& context) {
  refuse_if(append_ && replace_, "give --append or --replace, not both");
  refuse_if((append_ || replace_) && path_.empty(), "--append and --replace need -o FILE");
  const auto if_filled = [&] {
    return std::filesystem::exists(path_) && !std::filesystem::is_empty(path_) ? path_ : "";
  };
  if (replace_ || context.from_root(if_filled).empty()) return {};
  if (append_) {
    Machine machine = context.read_machine(path_);
    keep_comments(context.from_root([&] { return read_text(path_); }), machine);
    return machine;
  }
  try {
    earlier_ = context.read_machine(path_);
  } catch (const InputError& error) {
    reject("{}; --replace drops what the file has", error.what());
  }
  return {};
}

void MachineOutput::check_renewed_by(const Machine& machine) const {
  const std::vector<std::string> lost = lost_of(earlier_, machine);
  refuse_if(!lost.empty(),
            "{}: this would lose {}; give --append to keep the rest of the file, or "
            "--replace to drop it",
            path_, fmt::join(lost, ", "));
}

Report MachineOutput::close(const Context& context, const Machine& machine) const {
  context.do_on_root([&] {
    check_renewed_by(machine);
    if (!path_.empty()) write_machine(machine, path_);
  });
  return describe_machine(machine);
}

}  // namespace halocline::drivers
