#pragma once

#include <array>

namespace halocline {

/// What stands in for all that a machine file does not say. docs/model.md has each one's source; `bench-clusters`
/// chooses those that real systems' logs can tell.
struct Typical {
  double core_seconds_per_byte = 1e-10;  ///< That one core reads or writes, alone on its node.
  double memory_growth = 0.7;            ///< A node's memory is as fast as one core's x its cores to this power.
  double cache_bytes_per_core = 2.5e6;
  double numa_loss = 0.25;         ///< By what fraction threads are slower for each hop to their memory.
  double dispatch_seconds = 1e-6;  ///< To start and join threads, for each doubling of them.
  double call_seconds = 1e-6;      ///< A unit of any overhead that has no cost of its own.

  double shared_seconds = 0.4e-6;  ///< The latency of a message inside a node.
  double crowding = 0.25;          ///< Such a message's time grows as the ranks that send, to this power.
  double message_traffic = 3;      ///< Bytes through memory for a byte of a message that misses the cache.
  double sum_seconds_per_byte = 3.2e-10;
  // For each rank's part, however short:
  double allgather_part_seconds = 26e-9;
  double alltoall_part_seconds = 160e-9;

  double network_seconds = 2e-6;  ///< The latency between nodes.
  double network_seconds_per_byte = 1e-10;
  double eager_bytes = 8192;
  double overhead = 0.049;     ///< The processor time of a network message, as a share of one inside a node.
  double link_load = 1;        ///< The share of its node's link that one long message takes.
  double gap_seconds = 80e-9;  ///< For which the shortest message occupies that link.
  double nodes_per_switch = 6;
  double switch_taper = 2;
  double jitter = 0.03;  ///< An operation waits for the slowest of its nodes, and grows as their number to this power.
  // Beyond the measured nodes, a range reaches so many times as far as the measurements alone suggest:
  double reach_below = 1.6;
  double reach_above = 1.7;  ///< Further, because other jobs share the network.
};

struct TypicalKey {
  const char* key;  ///< In a machine file's `typical_values`.
  double Typical::* member;
};

inline constexpr std::array<TypicalKey, 23> typical_keys{
    {{"core_seconds_per_byte", &Typical::core_seconds_per_byte},
     {"memory_growth", &Typical::memory_growth},
     {"cache_bytes_per_core", &Typical::cache_bytes_per_core},
     {"numa_loss", &Typical::numa_loss},
     {"dispatch_seconds", &Typical::dispatch_seconds},
     {"call_seconds", &Typical::call_seconds},
     {"shared_seconds", &Typical::shared_seconds},
     {"crowding", &Typical::crowding},
     {"message_traffic", &Typical::message_traffic},
     {"sum_seconds_per_byte", &Typical::sum_seconds_per_byte},
     {"allgather_part_seconds", &Typical::allgather_part_seconds},
     {"alltoall_part_seconds", &Typical::alltoall_part_seconds},
     {"network_seconds", &Typical::network_seconds},
     {"network_seconds_per_byte", &Typical::network_seconds_per_byte},
     {"eager_bytes", &Typical::eager_bytes},
     {"overhead", &Typical::overhead},
     {"link_load", &Typical::link_load},
     {"gap_seconds", &Typical::gap_seconds},
     {"nodes_per_switch", &Typical::nodes_per_switch},
     {"switch_taper", &Typical::switch_taper},
     {"jitter", &Typical::jitter},
     {"reach_below", &Typical::reach_below},
     {"reach_above", &Typical::reach_above}}};

}  // namespace halocline
