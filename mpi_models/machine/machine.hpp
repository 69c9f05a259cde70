#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <halocline/mpi_models/link_fit.hpp>
#include <halocline/mpi_models/mechanism.hpp>
#include <halocline/mpi_models/operations.hpp>
#include <halocline/mpi_models/typical.hpp>

namespace halocline {

/// Keys of a machine file that carry no cost (source, date, the user's remarks), each with its value as JSON text.
using Notes = std::map<std::string, std::string>;

struct Link {
  Curve one_way;                  ///< Half a ping-pong.
  std::optional<Curve> exchange;  ///< Both ranks pack, send, receive and unpack this many bytes at once.
  std::optional<Curve>
      overhead;          ///< The part of an exchange that occupies the core, and so cannot hide behind computation.
  std::string emulated;  ///< How the link was emulated; empty for a real one.
  Notes notes;

  /// A longer message waits for its receive to be posted, and holds up its sender until it has gone.
  std::optional<std::int64_t> eager_bytes{};
  /// The share of such a message that travels while neither rank calls MPI.
  std::optional<double> unattended_overlap{};
  /// From one message to the next, when a rank sends many to one peer.
  std::optional<Curve> stream{};
  /// How long a message occupies its node's link, when many ranks of the node send at once.
  std::optional<Curve> node_link{};
  // MPI's collectives between two ranks, by the bytes of one:
  std::optional<Curve> all_reduce{};
  std::optional<Curve> broadcast{};
  std::optional<Curve> gather{};
};

/// What one unit of some computation took on one core.
struct ComputeSample {
  int busy_cores = 1;            ///< The node's cores that were doing the same.
  double working_set_bytes = 0;  ///< Of each core.
  double seconds_per_unit = 0;
  double noise = 0;  ///< How far repeats strayed from it, as a fraction.
};

/// What a cluster's links and cores cost.
struct Machine {
  std::string name;
  int cores_per_node = 0;  ///< 0 if unknown.
  int sockets_per_node = 1;
  std::map<Mechanism, Link> links;
  std::map<std::string, std::vector<ComputeSample>, std::less<>> compute;  ///< By kind, such as heat/2d/16.
  Notes notes;
  // Each is 0 if unknown:
  double memory_bytes_per_node = 0;
  double memory_bandwidth_per_node = 0;  ///< Bytes read and written in a second, by all cores together.
  double cache_bytes_per_node = 0;       ///< Of the last level.
  int numa_regions_per_node = 0;         ///< Each has an even share of those three, and of the cores.
  int nodes_per_switch = 0;
  double switch_taper = 0;  ///< The bandwidth from a switch to its nodes, over that to other switches.

  std::vector<OperationTimes> operations{};
  Typical typical{};
  int gpus_per_node = 0;  ///< 0 if unknown.

  /// Null if there is none. `shared` and `cross-socket` stand in for each other.
  [[nodiscard]] const Link* link_for(Mechanism mechanism) const;
  /// Whether anything in it was measured between nodes.
  [[nodiscard]] bool has_network() const;
  /// The samples of `kind` or else of its nearest parent (heat/2d, then heat); empty if there are none.
  [[nodiscard]] std::span<const ComputeSample> compute_samples(std::string_view kind) const;
};

/// Interpolates linearly in busy cores and in the logarithm of the working set, and stays level beyond the samples.
/// `samples` is not empty.
double seconds_per_unit(std::span<const ComputeSample> samples, int busy_cores, double working_set_bytes);

}  // namespace halocline
