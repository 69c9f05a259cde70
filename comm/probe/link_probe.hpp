#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include <halocline/comm/communicator.hpp>
#include <halocline/mpi_models/link_fit.hpp>

namespace halocline {

struct LinkSamples {
  std::vector<Sample> ping_pong;  ///< Half a round trip.
  std::vector<Sample> exchange;   ///< Both ranks pack, send, receive and unpack at once.
  std::vector<Sample>
      overhead;  ///< The processor time that such an exchange takes from a computation. Between nodes only.
};

/// Times the link between two ranks, at sizes from 0 to 16 MiB, for about `seconds` and at least once a size.
/// Collective: the other ranks sleep. Every rank gets the samples, or none if a window was asked for and not to be had.
std::optional<LinkSamples> probe_link(const Communicator& communicator, std::pair<int, int> ranks, Transport transport,
                                      double seconds);

/// What a ping-pong does not show of a link's messages. The members are those of Link.
struct ProtocolSamples {
  std::int64_t eager_bytes = 0;
  double unattended_overlap = 0;
  std::vector<Sample> all_reduce;
  std::vector<Sample> broadcast;
  std::vector<Sample> gather;
};

/// Collective, like `probe_link`.
ProtocolSamples probe_protocol(const Communicator& communicator, std::pair<int, int> ranks, double seconds);

/// The time from one message to the next, of all pairs together, while so many ranks of the first node each stream to
/// one of the second. Collective. Throws InputError if those nodes have fewer ranks.
std::vector<Sample> probe_streams(const Communicator& communicator, int pairs, double seconds);

/// A rough cost of exchanging messages with `peers`, from a trial of a few latencies' length. Each peer must name this
/// rank too. Collective; every rank gets the slowest rank's line.
Segment try_links(const Communicator& communicator, const std::vector<int>& peers);

}  // namespace halocline
