#include <algorithm>
#include <map>
#include <optional>

#include <fmt/format.h>

#include <halocline/mpi_models/bindings.hpp>

namespace halocline {
namespace {

std::string binding_flags(int threads) {
  return fmt::format(
      "Open MPI: --map-by slot:PE={0} --bind-to core; MPICH: -bind-to core:{0}; srun: --cpus-per-task={0} "
      "--cpu-bind=cores",
      threads);
}

std::string remedy(const Node& node) {
  const int ranks = static_cast<int>(node.ranks.size());
  if (ranks > node.cores) {
    return fmt::format(
        "Start at most {0} ranks a node (Open MPI: --map-by ppr:{0}:node --bind-to core; MPICH: -ppn {0} -bind-to "
        "core; "
        "srun: --ntasks-per-node={0} --cpu-bind=cores) with OMP_NUM_THREADS=1",
        node.cores);
  }
  const int wanted = std::ranges::max(node.ranks, {}, &Binding::threads).threads;
  const int threads = std::min(wanted, node.cores / ranks);
  return fmt::format("Give each rank cores of its own ({}) with OMP_NUM_THREADS={}", binding_flags(threads), threads);
}

std::optional<BindingWarning> too_many_threads(const Node& node) {
  const auto warn = [&](const std::string& fault) {
    return BindingWarning{true, fmt::format("more threads than cores on {}: {}. {}", node.host, fault, remedy(node))};
  };
  std::map<std::vector<int>, int> threads_on;
  int total = 0;
  for (const Binding& binding : node.ranks) {
    if (binding.threads > std::ssize(binding.cores)) {
      return warn(fmt::format("rank {} runs {} threads on core(s) {}", binding.rank, binding.threads,
                              format_ranges(binding.cores)));
    }
    threads_on[binding.cores] += binding.threads;
    total += binding.threads;
  }
  if (total > node.cores) return warn(fmt::format("its ranks run {} threads on {} core(s)", total, node.cores));
  for (const auto& [cores, threads] : threads_on) {
    if (threads > std::ssize(cores))
      return warn(fmt::format("{} threads share core(s) {}", threads, format_ranges(cores)));
  }
  return std::nullopt;
}

std::optional<BindingWarning> overlap(const Node& node) {
  std::map<int, const Binding*> owner;
  for (const Binding& binding : node.ranks) {
    for (const int core : binding.cores) {
      const auto [first, fresh] = owner.try_emplace(core, &binding);
      if (fresh) continue;
      return BindingWarning{
          false, fmt::format("overlapping bindings on {}: rank {} may run on core(s) {} and rank {} on {}. {}",
                             node.host, first->second->rank, format_ranges(first->second->cores), binding.rank,
                             format_ranges(binding.cores), remedy(node))};
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<BindingWarning> check_bindings(const std::vector<Node>& nodes) {
  std::vector<BindingWarning> warnings;
  for (const auto check : {too_many_threads, overlap}) {
    for (const Node& node : nodes) {
      if (const auto warning = check(node)) {
        warnings.push_back(*warning);
        break;
      }
    }
  }
  return warnings;
}

int fair_threads(const Binding& own, const std::vector<Binding>& ranks, double quota) {
  double cores = 0;
  for (const int core : own.cores) {
    const auto may_use = [&](const Binding& rank) { return std::ranges::binary_search(rank.cores, core); };
    cores += 1 / static_cast<double>(std::ranges::count_if(ranks, may_use));
  }
  constexpr double rounding = 1e-9;
  return std::max(static_cast<int>(std::min(cores, quota / static_cast<double>(ranks.size())) + rounding), 1);
}

std::string format_ranges(const std::vector<int>& numbers) {
  std::string text;
  for (auto first = numbers.begin(); first != numbers.end();) {
    auto last = std::adjacent_find(first, numbers.end(), [](int a, int b) { return b != a + 1; });
    if (last == numbers.end()) --last;
    text += fmt::format("{}{}", text.empty() ? "" : ",", *first);
    if (last != first) text += fmt::format("-{}", *last);
    first = last + 1;
  }
  return text;
}

}  // namespace halocline
