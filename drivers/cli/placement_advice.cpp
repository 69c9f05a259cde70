#include "cli/placement_advice.hpp"

#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halocline/base/files.hpp>
#include <halocline/base/text.hpp>

#include "launch/launcher.hpp"
#include "launch/rank_files.hpp"

namespace halocline::drivers {

void PlacementAdvice::add_options(Options& options) {
  options.text({"-o,--rankfile", "FILE", "Write the best placement for Open MPI's mpirun"}, rankfile_);
  options.text({"--hostfile", "FILE", "Write it for srun, and FILE.mpich for MPICH; needs --hosts"}, hostfile_);
  const Options::Spec spec{"--hosts", "A,B,...", "The nodes' names, as \"$(scontrol show hostnames)\" gives them"};
  options.value(spec, [this, spec](const std::string& given) {
    for (const std::string_view piece : split_at(given, ',')) {
      for (const std::string_view host : words_of(piece)) hosts_.emplace_back(host);
    }
    const bool repeats = std::set(hosts_.begin(), hosts_.end()).size() < hosts_.size();
    if (repeats || given.find('[') != std::string::npos) Options::refuse(spec, given, "each name once, in full");
  });
}

std::vector<Output> PlacementAdvice::outputs() const {
  const auto names_hosts = [this](const auto& path) { return is_hostfile(path, hosts_); };
  return {{rankfile_, kind_beginning("a rankfile", "rank 0=")},
          {hostfile_, {"a hostfile", names_hosts}},
          {hydra_file(), kind_beginning("a hostfile for MPICH", std::string(hydra_file_head))}};
}

void PlacementAdvice::check() const {
  refuse_if(!hostfile_.empty() && hosts_.empty(), "--hostfile needs the nodes' names, in --hosts");
}

Report PlacementAdvice::write_files(const Placement& seated, const Layout& layout, const std::string& program) const {
  refuse_if(!hosts_.empty() && std::ssize(hosts_) < layout.nodes,
            "the best layout has {} nodes, and --hosts names {}; see --max-nodes", layout.nodes, hosts_.size());
  Json json = Json::object();
  std::string text;
  const std::string threads = fmt::format("OMP_NUM_THREADS={}", layout.threads);
  const std::string ranks = std::to_string(layout.ranks());
  const auto add_line = [&](const char* key, const Invocation& launcher, const std::string& before = "") {
    json[key] = fmt::format("{}{} {}", before, launcher.str(), program);
    text += fmt::format("  {}\n", json[key].get<std::string>());
  };
  if (!rankfile_.empty()) {
    write_text(rankfile_, rankfile_text(seated, hosts_));
    add_line("mpirun", {{"mpirun", "-np", ranks, "--rankfile", rankfile_, "-x", "OMP_NUM_THREADS"}, {threads}});
    if (hosts_.empty()) text += "  (in a scheduler's allocation; elsewhere the file needs the names from --hosts)\n";
  }
  if (!hostfile_.empty()) {
    write_text(hostfile_, hostfile_text(seated, hosts_));
    add_line("srun",
             {{"srun", "--ntasks=" + ranks, fmt::format("--cpus-per-task={}", layout.threads),
               "--distribution=arbitrary", "--cpu-bind=cores"},
              {threads}},
             fmt::format("SLURM_HOSTFILE={} ", Invocation{{hostfile_}}.str()));
    write_text(hydra_file(), hydra_file_text(seated, hosts_));
    add_line("mpiexec", {{"mpiexec", "-np", ranks, "-f", hydra_file()}, {threads}});
    text.insert(text.size() - 1, "    # MPICH");
    if (usual_launcher().kind == Launcher::Kind::hydra) json["mpirun"] = json["mpiexec"];
  }
  return {.json = json,
          .text = text.empty() ? "For a launcher's file of it, give -o FILE, or --hostfile FILE --hosts A,B,...\n"
                               : "To run it so placed:\n" + text};
}

Report PlacementAdvice::report(const Workload& workload, const Machine& machine, const Candidate& best,
                               const PredictionOptions& options) const {
  constexpr int most_shown = 16;
  const Placement seats = place(best.layout, machine.sockets_per_node);
  const Plan plan = workload.as<Seatable>()->best_plan(machine, seats, options);
  const Plan usual = workload.plan(machine, seats, options);
  const double usual_seconds = simulate(usual.schedule, seats, machine, options).seconds;

  Placement seated;
  std::vector<int> nodes;
  std::vector<std::vector<int>> ranks(best.layout.nodes);
  for (const int seat : plan.seat_of_rank) {
    ranks[seats[seat].node].push_back(static_cast<int>(seated.size()));
    nodes.push_back(seated.emplace_back(seats[seat]).node);
  }
  const auto bytes_of = [](const Plan& one) { return one.settings.at("bytes_between_nodes"); };
  Json json{{"layout", to_string(best.layout)},
            {"node_of_rank", nodes},
            {"bytes_between_nodes", bytes_of(plan)},
            {"predicted_seconds", best.prediction.seconds},
            {"compared_with",
             {{"placement", usual.settings.at("placement")},
              {"bytes_between_nodes", bytes_of(usual)},
              {"predicted_seconds", usual_seconds}}}};

  TextTable table("lrr");
  table.add({"placement in " + to_string(best.layout), "between nodes", "simulated"});
  for (const auto& [one, seconds] : {std::pair(&plan, best.prediction.seconds), std::pair(&usual, usual_seconds)})
    table.add({one->settings.at("placement"), format_bytes(bytes_of(*one)), format_seconds(seconds)});
  std::string text = '\n' + table.str();
  if (best.layout.nodes == 1) text += "All ranks fit on one node; --cores-per-node spreads them.\n";
  for (int node = 0; node < std::min(best.layout.nodes, most_shown); ++node)
    text += fmt::format("  node {}: ranks {}\n", node, fmt::join(ranks[node], " "));
  if (best.layout.nodes > most_shown) text += "  ...\n";

  const Report files = write_files(seated, best.layout, workload.as<Seatable>()->program());
  json.update(files.json);
  return {.json = json, .text = text + files.text};
}

}  // namespace halocline::drivers
