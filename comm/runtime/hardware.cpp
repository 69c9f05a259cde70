#include <algorithm>
#include <set>

#include <hwloc.h>

#include <halocline/base/text.hpp>
#include <halocline/comm/hardware.hpp>
#include <halocline/mpi_models/error.hpp>

#include "backend/detail/kokkos.hpp"
#include "detail/hardware_map.hpp"

namespace halocline {
namespace detail {
namespace {

using Bitmap = std::unique_ptr<hwloc_bitmap_s, void (*)(hwloc_bitmap_t)>;

Bitmap make_bitmap() { return {hwloc_bitmap_alloc(), hwloc_bitmap_free}; }

std::vector<int> objects_touching(hwloc_topology_t topology, int depth, hwloc_const_cpuset_t processors) {
  std::vector<int> indices;
  hwloc_obj_t object = nullptr;
  while ((object = hwloc_get_next_obj_covering_cpuset_by_depth(topology, processors, depth, object)) != nullptr) {
    indices.push_back(static_cast<int>(object->logical_index));
  }
  return indices;
}

/// Regions with the same cores, such as a socket's fast and slow memory, count as one.
int numa_regions(hwloc_topology_t topology) {
  std::set<int> first_processors;
  for (hwloc_obj_t region = nullptr;
       (region = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_NUMANODE, region)) != nullptr;)
    first_processors.insert(std::max(hwloc_bitmap_first(region->cpuset), 0));
  return std::max(static_cast<int>(first_processors.size()), 1);
}

std::uint64_t last_cache_bytes(hwloc_topology_t topology) {
  std::uint64_t bytes = 0;
  for (const hwloc_obj_type_t level : {HWLOC_OBJ_L3CACHE, HWLOC_OBJ_L2CACHE}) {
    for (hwloc_obj_t cache = nullptr; (cache = hwloc_get_next_obj_by_type(topology, level, cache)) != nullptr;)
      bytes += cache->attr->cache.size;
    if (bytes > 0) break;
  }
  return bytes;
}

std::string info(hwloc_obj_t object, const char* name) {
  const char* const value = hwloc_obj_get_info_by_name(object, name);
  return value != nullptr ? std::string(trim(value)) : "";
}

const HardwareMap& own_map() {
  static const HardwareMap map;
  return map;
}

}  // namespace

HardwareMap::HardwareMap(const std::string& synthetic) {
  hwloc_topology_t topology = nullptr;
  if (hwloc_topology_init(&topology) != 0) throw Error("hwloc cannot start");
  topology_.reset(topology, hwloc_topology_destroy);
  if (!synthetic.empty() && hwloc_topology_set_synthetic(topology, synthetic.c_str()) != 0)
    throw InputError("hwloc does not understand the topology '" + synthetic + "'");
  if (hwloc_topology_load(topology) != 0) throw Error("hwloc cannot read this machine's topology");
}

std::string HardwareMap::own_processors() const {
  const Bitmap processors = make_bitmap();
  if (hwloc_get_cpubind(topology_.get(), processors.get(), HWLOC_CPUBIND_PROCESS) != 0)
    hwloc_bitmap_copy(processors.get(), hwloc_topology_get_allowed_cpuset(topology_.get()));
  std::string list(hwloc_bitmap_list_snprintf(nullptr, 0, processors.get()), '\0');
  hwloc_bitmap_list_snprintf(list.data(), list.size() + 1, processors.get());
  return list;
}

void HardwareMap::bind_thread(const std::vector<int>& processors) const {
  const Bitmap set = make_bitmap();
  for (const int processor : processors) hwloc_bitmap_set(set.get(), processor);
  hwloc_set_cpubind(topology_.get(), set.get(), HWLOC_CPUBIND_THREAD);  // where it fails, OpenMP could not pin either
}

Hardware HardwareMap::describe(const std::string& processors) const {
  hwloc_topology_t topology = topology_.get();
  const Bitmap bound = make_bitmap();
  hwloc_bitmap_list_sscanf(bound.get(), processors.c_str());

  // Where a level is unknown, the machine serves as the socket and a processor as the core.
  const int socket_depth = hwloc_get_type_or_above_depth(topology, HWLOC_OBJ_PACKAGE);
  const int core_depth = hwloc_get_type_or_below_depth(topology, HWLOC_OBJ_CORE);
  hwloc_const_cpuset_t all = hwloc_topology_get_allowed_cpuset(topology);
  const auto cores = static_cast<int>(objects_touching(topology, core_depth, all).size());
  return {.processor = info(hwloc_get_obj_by_depth(topology, socket_depth, 0), "CPUModel"),
          .sockets = static_cast<int>(objects_touching(topology, socket_depth, all).size()),
          .cores = cores,
          .threads_per_core = std::max(hwloc_bitmap_weight(all) / std::max(cores, 1), 1),
          .memory_bytes = hwloc_get_root_obj(topology)->total_memory,
          .bound_cores = objects_touching(topology, core_depth, bound.get()),
          .bound_sockets = objects_touching(topology, socket_depth, bound.get()),
          .synthetic = info(hwloc_get_root_obj(topology), "Backend") == "Synthetic",
          .numa_regions = numa_regions(topology),
          .cache_bytes = last_cache_bytes(topology)};
}

std::vector<int> usable_cores() {
  const std::vector<int> places = kokkos::pinned_processors();
  if (places.empty()) return local_hardware().bound_cores;
  return own_map().describe(joined(places, ",")).bound_cores;
}

}  // namespace detail

void undo_openmp_pinning() {
  const std::vector<int> processors = detail::kokkos::pinned_processors();
  if (!processors.empty()) detail::HardwareMap().bind_thread(processors);
}

Hardware local_hardware() {
  static const detail::ControlGroupLimits limits = detail::control_group_limits();
  Hardware hardware = detail::own_map().describe(detail::own_map().own_processors());
  hardware.allowed_bytes = limits.memory_bytes;
  hardware.allowed_cores = limits.cores;
  return hardware;
}

}  // namespace halocline
