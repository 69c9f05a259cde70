#pragma once

#include <optional>

#include <halocline/mpi_models/machine.hpp>

namespace halocline {

/// Where a figure comes from, the surest first.
enum class Source : std::uint8_t {
  given,     ///< By the machine file.
  inferred,  ///< From the times of its operations.
  typical,
};

std::string_view name_of(Source source);

template <class T>
struct Sourced {
  T value{};
  Source source = Source::given;
};

/// A machine with all that it lacks filled in. It refers to the machine.
class Cluster {
 public:
  /// A node is taken to have `busy_cores` if the machine does not say.
  explicit Cluster(const Machine& machine, int busy_cores = 1);

  [[nodiscard]] const Machine& machine() const { return machine_; }
  [[nodiscard]] const Typical& typical() const { return machine_.typical; }

  /// Null for a window, a loopback or a network that nothing tells of.
  [[nodiscard]] const Link* link(Mechanism mechanism) const;
  [[nodiscard]] Source source_of(Mechanism mechanism) const;

  /// How long a message occupies the link that a node's ranks share. The machine must have a network.
  [[nodiscard]] const Sourced<Curve>& node_link() const { return node_link_; }

  struct Switches {
    double nodes = 1;  ///< On each.
    double taper = 1;

    /// How many times longer the nodes' links take, if all are busy and this share of their traffic leaves its switch.
    [[nodiscard]] double slowdown(double leaving) const;
    /// The same, if each of so many nodes sends to all others.
    [[nodiscard]] double slowdown_among(int all_nodes) const;
  };
  [[nodiscard]] const Sourced<Switches>& switches() const { return switches_; }

  /// For a byte that is read or written, when all cores of a node are at it.
  [[nodiscard]] const Sourced<double>& memory_seconds_per_byte() const { return memory_; }
  /// The share of a core's data that is not in the cache, if `busy_cores` each go through so many bytes again and
  /// again.
  [[nodiscard]] double missed_share(double working_set_bytes, int busy_cores) const;
  [[nodiscard]] int numa_regions() const { return regions_; }
  /// How many of them a rank's threads take.
  [[nodiscard]] int regions_spanned(int threads) const;
  /// How many boundaries, of a region and of a socket, lie on average between such a thread and the rank's data.
  [[nodiscard]] double hops_to_memory(int threads) const;

 private:
  const Machine& machine_;
  int cores_;
  int regions_;
  Link typical_shared_;
  std::optional<Sourced<Link>> stand_in_network_;
  Sourced<Curve> node_link_;
  Sourced<Switches> switches_;
  Sourced<double> memory_;
};

}  // namespace halocline
