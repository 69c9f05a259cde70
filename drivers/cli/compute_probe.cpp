#include "cli/compute_probe.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <halocline/base/statistics.hpp>
#include <halocline/base/text.hpp>
#include <halocline/comm/hardware.hpp>
#include <halocline/comm/runtime.hpp>
#include <halocline/kernels/scaled_copy.hpp>
#include <halocline/mpi_models/device_work.hpp>

#include "cli/copies_on_device.hpp"
#include "workloads/execution.hpp"
#include "workloads/workload.hpp"

namespace halocline::drivers {
namespace {

constexpr double sample_seconds = 2e-3;
constexpr int max_rounds = 99;
/// A last-level cache that has seen other data stream by takes a few passes to keep what fits it.
constexpr int warming_runs = 4;

/// Some of the node's ranks, computing at once.
struct Crew {
  int busy_cores = 0;
  Communicator ranks;
  double overhead_seconds = 0;                                          // of each run, which a prediction adds itself
  std::vector<Calibration> calibrations;                                // none on the ranks that rest
  std::map<std::pair<std::string, double>, std::vector<double>> costs;  // by kind and working set
};

/// From the first-level cache to beyond the last, within a small part of the node's memory.
std::vector<double> working_sets(const Communicator& world) {
  const Hardware hardware = local_hardware();
  const double room =
      hardware.memory_bytes == 0 ? HUGE_VAL : static_cast<double>(hardware.memory_bytes) / hardware.cores / 16;
  const double largest = world.all_reduce(std::min(room, 160e6), Reduction::min);
  return {largest / 4096, largest / 512, largest / 64, largest / 8, largest};
}

Calibration copy_calibration(Backend backend, const std::vector<double>& working_set_bytes) {
  return with_space(space_of(backend), [&](auto space) -> Calibration {
    const auto length = [threads = space.concurrency()](double bytes) {
      return static_cast<std::size_t>(bytes / 2 / sizeof(double)) * threads;
    };
    const Vector storage("halocline::probe::copy", 2 * length(working_set_bytes.back()));
    return [=](const CostTimer& time) {
      for (const double bytes : working_set_bytes) {
        Vector from(storage.data(), length(bytes));
        Vector to(storage.data() + length(bytes), length(bytes));
        time(std::string(copy_kind), bytes, bytes / 2, [&] {
          scaled_copy(space, 0.5, from, to);
          std::swap(from, to);
        });
      }
    };
  });
}

/// Whether the machine has costs for the workload, or for copying, and all of them were measured with so many cores.
bool has_level(const Machine& machine, std::string_view name, int busy_cores) {
  bool found = false;
  for (const auto& [kind, samples] : machine.compute) {
    if (kind.substr(0, kind.find('/')) != name) continue;
    const bool by_the_call = kind == device::launch_kind || kind == device::wait_kind;
    found = std::ranges::any_of(samples, [&](const ComputeSample& sample) {
      return sample.busy_cores == busy_cores && (sample.working_set_bytes > 0 || by_the_call);
    });
    if (!found) break;
  }
  return found;
}

/// Emulated nodes are one host.
std::vector<int> ranks_on_first_host(const Topology& topology) {
  std::vector<int> local;
  for (int rank = 0; rank < std::ssize(topology.placement); ++rank) {
    if (topology.placement[rank].node == 0 || !topology.emulated.empty()) local.push_back(rank);
  }
  return local;
}

/// By busy cores: one; then those of a NUMA region, a quarter, a half and all of the node's ranks with their threads,
/// as far as there are cores.
std::map<int, std::size_t> crew_sizes(const Topology& topology) {
  const int threads = topology.placement[0].threads;
  const auto most = std::min<std::size_t>(ranks_on_first_host(topology).size(), topology.nodes[0].cores / threads);
  std::map<int, std::size_t> ranks_at{{1, 1}};
  for (const std::size_t ranks : {most / topology.nodes[0].numa_regions, most / 4, most / 2, most}) {
    if (ranks > 0) ranks_at.try_emplace(static_cast<int>(ranks) * threads, ranks);
  }
  return ranks_at;
}

std::vector<Crew> form_crews(const Context& context, const Machine& machine, double dispatch_seconds) {
  const Communicator& world = *context.world;
  const std::vector<int> local = ranks_on_first_host(world.topology());
  const std::vector<double> sizes = working_sets(world);
  std::vector<Crew> crews;
  for (const auto& [busy_cores, ranks] : crew_sizes(world.topology())) {
    const bool has_copy = has_level(machine, copy_kind, busy_cores);
    auto lacking = make_workloads_that_are<Calibrated>();
    std::erase_if(lacking, [&, cores = busy_cores](const auto& one) { return has_level(machine, one->name(), cores); });
    if (has_copy && lacking.empty()) continue;
    const bool works = std::ranges::count(std::span(local).first(ranks), world.rank()) > 0;
    Crew& crew =
        crews.emplace_back(Crew{busy_cores, world.split(works ? 0 : 1), busy_cores > 1 ? dispatch_seconds : 0});
    const Backend backend = busy_cores == 1 ? Backend::serial : on_host(context.backend);
    world.agree([&] {
      if (!works) return;
      if (!has_copy) crew.calibrations.push_back(copy_calibration(backend, sizes));
      for (const auto& workload : lacking)
        crew.calibrations.push_back(workload->as<Calibrated>()->calibration(backend, sizes));
    });
  }
  return crews;
}

/// Collective. Of the GPUs that the first node's ranks can see.
int count_gpus(const Communicator& world) {
  std::set<std::string> all;
  const bool first_node = world.topology().placement[world.rank()].node == 0;
  for (const std::string& seen : world.all_gather(first_node ? joined(visible_gpus(), " ") : "")) {
    for (const std::string_view address : split_at(seen, ' ')) all.emplace(address);
  }
  all.erase("");
  return static_cast<int>(all.size());
}

/// Collective. Rank 0 and its GPU, whose launches are timed at once.
Crew form_device_crew(const Context& context, Machine& machine) {
  const Communicator& world = *context.world;
  const std::vector<double> sizes{4e6, 32e6, 256e6};  // in its cache and beyond
  Crew crew{.busy_cores = 1, .ranks = world.split(context.speaks() ? 0 : 1)};
  if (const int gpus = count_gpus(world); machine.gpus_per_node == 0) machine.gpus_per_node = gpus;
  world.agree([&] {
    if (!context.speaks()) return;
    const LaunchCosts costs = time_launches();
    machine.compute[device::launch_kind] = {costs.launch};
    machine.compute[device::wait_kind] = {costs.wait};
    crew.overhead_seconds = costs.wait.seconds_per_unit;
    crew.calibrations.push_back(calibrate_device_copies(sizes));
    for (const auto& workload : make_workloads_that_are<Accelerated>())
      crew.calibrations.push_back(workload->as<Accelerated>()->device_calibration(sizes));
  });
  return crew;
}

/// What it takes to start and join rank 0's threads, if it has several and the cores for them. Collective.
double probe_dispatch(const Context& context, Machine& machine) {
  const Topology& topology = context.world->topology();
  const int threads = topology.placement[0].threads;
  if (threads == 1 || threads > topology.nodes[0].cores || context.backend == Backend::serial) return 0;
  constexpr int dispatches = 200;
  std::vector<double> times(25);
  for (double& seconds : context.speaks() ? std::span(times) : std::span<double>()) {
    with_space(space_of(context.backend), [&](auto space) {
      const Stopwatch watch;
      for (int i = 0; i < dispatches; ++i)
        Kokkos::parallel_for("halocline::probe::dispatch", Kokkos::RangePolicy<decltype(space)>(space, 0, threads),
                             [](int) {});
      seconds = watch.seconds() / dispatches;
    });
  }
  context.world->sleeping_barrier();
  if (!context.speaks()) return 0;
  std::vector<ComputeSample>& samples = machine.compute[std::string(dispatch_kind)];
  std::erase_if(samples, [&](const ComputeSample& old) { return old.busy_cores == threads; });
  return samples.emplace_back(ComputeSample{threads, 0, median(times), relative_noise(times)}).seconds_per_unit;
}

/// The slowest rank sets the pace of a run, so its time is the one that counts.
void take_round(Crew& crew) {
  const auto time = [&](int repeats, const std::function<void()>& run) {
    crew.ranks.barrier();
    const Stopwatch watch;
    for (int i = 0; i < repeats; ++i) run();
    return crew.ranks.all_reduce(watch.seconds() / repeats, Reduction::max);
  };
  for (const Calibration& calibration : crew.calibrations) {
    calibration([&](const std::string& kind, double bytes, double units, const std::function<void()>& run) {
      double seconds = time(1, run);  // which warms the caches, unless the data is too large for them
      const auto repeats = [&] { return 1 + static_cast<int>(sample_seconds / seconds); };
      if (seconds < sample_seconds) seconds = time(std::min(repeats(), warming_runs), run);
      if (seconds < 5 * sample_seconds) seconds = time(repeats(), run);
      crew.costs[{kind, bytes}].push_back(std::max(seconds - crew.overhead_seconds, seconds / 4) / units);
    });
  }
}

}  // namespace

bool is_probed(const Context& context, std::string_view kind, int busy_cores) {
  const Topology& topology = context.world->topology();
  if (device::has_kind(kind)) return context.backend == Backend::cuda;
  if (kind == dispatch_kind) return busy_cores == topology.placement[0].threads;
  const std::string_view family = kind.substr(0, kind.find('/'));
  const auto has_it = [&](const auto& workload) { return workload->name() == family; };
  return crew_sizes(topology).contains(busy_cores) &&
         (family == copy_kind || std::ranges::any_of(make_workloads_that_are<Calibrated>(), has_it));
}

void probe_compute(const Context& context, double seconds, Machine& machine) {
  std::vector<Crew> crews = form_crews(context, machine, probe_dispatch(context, machine));
  if (context.backend == Backend::cuda && !has_level(machine, device::kinds, 1))
    crews.push_back(form_device_crew(context, machine));
  if (crews.empty()) return;
  context.note("measuring compute costs");

  // Rounds take turns, so that a slow spell of the machine touches every cost a little and none a lot.
  const Stopwatch watch;
  for (int round = 1; round <= max_rounds; ++round) {
    for (Crew& crew : crews) {
      take_round(crew);
      context.world->sleeping_barrier();
    }
    if (context.world->all_reduce(watch.seconds(), Reduction::max) * (round + 0.5) / round > seconds) break;
  }

  for (const Crew& crew : crews) {
    for (const auto& entry : crew.costs) {
      std::erase_if(machine.compute[entry.first.first],
                    [&](const ComputeSample& old) { return old.busy_cores == crew.busy_cores; });
    }
    for (const auto& [key, costs] : crew.costs)
      machine.compute[key.first].push_back({crew.busy_cores, key.second, median(costs), relative_noise(costs)});
  }
}

}  // namespace halocline::drivers
