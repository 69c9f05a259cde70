#include "cli/command_line.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/commands.hpp"
#include "workloads/cli11_options.hpp"

namespace halocline::drivers {
namespace {

/// CLI11 says only that a subcommand is required.
void require_choice(CLI::App& app, std::string_view noun) {
  if (!app.get_subcommands().empty()) return;
  std::vector<std::string> names;
  for (const CLI::App* choice : app.get_subcommands({})) {
    if (!choice->get_group().empty()) names.push_back(choice->get_name());
  }
  const std::vector<std::string> given = app.remaining();
  const bool misspelt = !given.empty() && !given[0].starts_with('-');
  if (const std::string_view package = misspelt ? package_lacked_by(given[0]) : ""; !package.empty())
    reject("this build has no {}, because {} was not found; run ci/setup and build again", given[0], package);
  const auto described = [&](const auto& workload) {
    return workload->name() == given[0] && workload->template as<Foreign>();
  };
  if (misspelt && noun == "workload" && std::ranges::any_of(make_workloads(), described))
    reject("'{}' only describes a program; give it to predict or advise", given[0]);
  reject("{}; the {}s are: {}",
         misspelt ? fmt::format("'{}' is not a {}", given[0], noun) : fmt::format("name a {}", noun), noun,
         fmt::join(names, ", "));
}

/// Empty if the command takes no workload. A description is no program, so a study needs that too.
std::string example_with(const CommandEntry& entry, const Workload& workload) {
  if (entry.launches_it && workload.as<Seatable>() != nullptr) return entry.example;
  const std::string line = fmt::format(fmt::runtime(entry.workload_example), workload.about.example);
  const bool lacks_program = entry.launches_it && workload.as<Foreign>() != nullptr;
  return lacks_program ? line + " --machine machine.json -- ./solver input" : line;
}

void give_examples(CLI::App& app, std::vector<std::string> lines) {
  std::erase(lines, "");
  app.footer(lines.empty() ? "" : fmt::format("For example:\n  {}", fmt::join(lines, "\n  ")));
}

/// The command, or its workload.
const CLI::App* innermost(const CLI::App& app) {
  const CLI::App* const command = app.get_subcommands()[0];
  if (command->get_subcommands().empty()) return command;
  const CLI::App* const workload = command->get_subcommands()[0];
  refuse_if(!command->parse_order().empty(), "the workload goes first, as in: {} {} OPTIONS", command->get_name(),
            workload->get_name());
  return workload;
}

}  // namespace

CommandLine::CommandLine(int argc, char** argv) {
  CLI::App app("Measures a cluster's links, runs workloads on it, and predicts how long they take.", "halocline");
  app.set_version_flag("--version", "halocline " HALOCLINE_VERSION);
  app.add_flag("--json", json_)->group("");
  app.require_subcommand(0, 1);
  give_examples(app, {"halocline tour", "halocline run heat --help"});

  std::vector<std::pair<CLI::App*, Command*>> leaves;
  const auto add_leaf = [&](CLI::App& leaf, std::unique_ptr<Command> command) {
    Cli11Options options(leaf);
    command->add_options(options);
    if (command->parallel()) {
      options.text(
          {"--emulate-nodes", "N|R,R,...", "Pretend that the ranks form N nodes, or nodes of these many ranks"},
          emulated_nodes_);
    }
    options.flag("--json", json_, "Print one JSON object");
    leaves.emplace_back(&leaf, commands_.emplace_back(std::move(command)).get());
  };
  for (const CommandEntry& entry : command_list()) {
    CLI::App& parent = *app.add_subcommand(entry.name, entry.summary);
    if (entry.hidden) parent.group("");
    give_examples(parent, {entry.example, example_with(entry, *make_workloads()[0])});
    if (entry.make != nullptr) add_leaf(parent, entry.make());
    if (entry.make_for == nullptr) continue;
    for (auto& workload : entry.runs_it ? make_workloads_that_are<Runnable>() : make_workloads()) {
      CLI::App& leaf = *parent.add_subcommand(workload->name(), workload->about.summary);
      if (entry.launches_it && workload->as<Seatable>() != nullptr) leaf.group("");  // it is there to say why it cannot
      give_examples(leaf, {example_with(entry, *workload)});
      add_leaf(leaf, entry.make_for(std::move(workload)));
    }
  }

  Arguments words(argv + std::min(argc, 1), argv + argc);
  const auto leaf_of = [&](const CLI::App* wanted) {
    return std::ranges::find(leaves, wanted, [](const auto& leaf) { return leaf.first; });
  };
  const auto name = std::ranges::find_if(words, [](const std::string& word) { return !word.starts_with('-'); });
  const auto wraps = [&](const auto& leaf) {
    return leaf.first->get_name() == *name && leaf.second->wrapped_program() != nullptr;
  };
  Arguments program;
  if (const auto dashes = std::ranges::find(name, words.end(), "--");
      dashes != words.end() && std::ranges::any_of(leaves, wraps)) {
    program.assign(dashes + 1, words.end());
    words.erase(dashes, words.end());
  }
  std::erase_if(words, [](const std::string& word) { return word.starts_with("--kokkos-"); });
  Arguments reversed(words.rbegin(), words.rend());
  const auto check_choices = [&] {
    require_choice(app, "command");
    CLI::App& chosen = *app.get_subcommands()[0];
    const Arguments rest = chosen.remaining();
    if (leaf_of(&chosen) == leaves.end() ||
        (!chosen.get_subcommands({}).empty() && !rest.empty() && !rest[0].starts_with('-')))
      require_choice(chosen, "workload");
  };
  try {
    try {
      app.parse(reversed);
    } catch (const CLI::ParseError& outcome) {
      if (outcome.get_exit_code() != 0) {
        check_choices();
        reject("{}; see --help", outcome.what());
      }
      std::ostringstream text;
      app.exit(outcome, text, text);
      help_ = text.str();
      return;
    }
    check_choices();
    command_ = leaf_of(innermost(app))->second;
    if (Arguments* const wrapped = command_->wrapped_program()) *wrapped = program;
  } catch (const InputError&) {
    error_ = std::current_exception();
  }
}

}  // namespace halocline::drivers
