#include <algorithm>
#include <array>
#include <cmath>
#include <random>

#include <halocline/base/pages.hpp>
#include <halocline/comm/exchange.hpp>
#include <halocline/comm/link_probe.hpp>

#include "detail/probing.hpp"
#include "exchange/detail/copy_bytes.hpp"

namespace halocline {
namespace {

constexpr std::int64_t largest_sample_bytes = 16 << 20;
constexpr int max_sample_rounds = 25;
constexpr double poll_seconds = 50e-6;
constexpr double max_overhead_seconds = 0.2;  // the overhead of longer exchanges is left to extrapolation
constexpr double max_sample_seconds = 4.0;    // a link too slow for this is not probed at the larger sizes

/// Powers of two, where libraries change protocol, and up to 1 MiB a size drawn log-uniformly between each two.
std::vector<std::int64_t> probe_sizes(std::mt19937& random) {
  std::vector<std::int64_t> sizes{0, 1, 2, 4};
  for (std::int64_t bytes = 8; bytes <= largest_sample_bytes; bytes *= 2) {
    sizes.push_back(bytes);
    const double between = static_cast<double>(bytes) * std::exp2(0.3 + 0.5 * static_cast<double>(random()) * 0x1p-32);
    if (bytes >= 32 && bytes < (1 << 20)) sizes.push_back(static_cast<std::int64_t>(between) / 8 * 8);
  }
  return sizes;
}

/// Stands in for computation, and returns the time that it really had: gaps between readings of the clock went to
/// the kernel's handling of packets.
double spin(double seconds) {
  constexpr double max_gap_seconds = 1e-6;
  const Stopwatch watch;
  double useful = 0;
  for (double before = 0; before < seconds;) {
    const double now = watch.seconds();
    useful += std::min(now - before, max_gap_seconds);
    before = now;
  }
  return useful;
}

/// The two ends of a link. Each sends on what it last received, so the data is as fresh as an application's.
class Pair {
 public:
  Pair(const Communicator& pair, Transport transport)
      : comm_(pair.state().all),
        window_(transport == Transport::window),
        crosses_nodes_(pair.topology().nodes.size() > 1),
        engine_(pair, {}, {.transport = transport, .spare_bytes = largest_sample_bytes}) {
    // As the library's fields and matrices have them. A long message inside a node costs less with fewer pages to pin.
    data_.reserve(largest_sample_bytes);
    prefer_huge_pages(data_.data(), data_.capacity());
    data_.assign(largest_sample_bytes, std::byte{1});
  }

  [[nodiscard]] bool leads() const { return comm_.rank() == 0; }

  bool has_window() {
    connect(largest_sample_bytes);
    return engine_.mechanism_to(peer()) == Mechanism::window;
  }

  /// The leader's seconds for one way.
  double ping_pong(std::int64_t bytes, int repeats) {
    if (!window_) {
      const std::span data = std::span(data_).first(bytes);
      return detail::timed(comm_, repeats,
                           [&] {
                             if (leads()) comm_.send(data, peer());
                             comm_.receive(data, peer());
                             if (!leads()) comm_.send(data, peer());
                           }) /
             2;
    }
    connect(bytes);
    return detail::timed(comm_, repeats,
                         [&] {
                           run(leads(), !leads());
                           run(!leads(), leads());
                         }) /
           2;
  }

  double exchange(std::int64_t bytes, int repeats) {
    connect(bytes);
    return detail::timed(comm_, repeats, [&] { run(true, true); });
  }

  [[nodiscard]] bool crosses_nodes() const { return crosses_nodes_; }

  /// What an exchange takes from a computation that polls now and then. It follows `exchange`, at the same size.
  double overhead(int repeats) {
    std::array seconds{0.0};
    for (int i = 0; i < repeats; ++i) {
      const Stopwatch watch;
      double useful = 0;
      engine_.start();
      do {
        useful += spin(poll_seconds);
      } while (!engine_.progress());
      engine_.finish();
      seconds[0] += (watch.seconds() - useful) / repeats / 2;
    }
    comm_.all_reduce(seconds, Reduction::sum);
    return seconds[0];
  }

 private:
  [[nodiscard]] int peer() const { return 1 - comm_.rank(); }

  void run(bool packs, bool unpacks) {
    packs_ = packs;
    unpacks_ = unpacks;
    engine_.start();
    engine_.finish();
  }

  /// The engine skips a channel without bytes, so one byte stands in for none.
  void connect(std::int64_t bytes) {
    const auto pack = [this](std::span<std::byte> to) {
      if (packs_) detail::copy_bytes(to.data(), data_.data(), std::ssize(to));
    };
    const auto unpack = [this](std::span<const std::byte> from) {
      if (unpacks_) detail::copy_bytes(data_.data(), from.data(), std::ssize(from));
    };
    const auto length = static_cast<std::size_t>(std::max<Index>(bytes, 1));
    engine_.set_channels({{peer(), length, length, pack, unpack}});
  }

  detail::mpi::Comm comm_;
  bool window_;
  bool crosses_nodes_;
  std::vector<std::byte> data_;
  Exchange engine_;
  bool packs_ = true;
  bool unpacks_ = true;
};

/// Both ranks see the same times, and so take the same decisions.
LinkSamples sample(Pair& pair, double seconds) {
  struct Size {
    std::int64_t bytes;
    double last_seconds = 0;
    double spent_seconds = 0;
  };
  LinkSamples samples;
  double spent = 0;
  const auto measure = [&](Size& size, double expected_seconds) {
    const int repeats = detail::repeats_for(expected_seconds);
    const double one_way = pair.ping_pong(size.bytes, repeats);
    size.last_seconds = pair.exchange(size.bytes, repeats);
    samples.ping_pong.push_back({size.bytes, one_way});
    samples.exchange.push_back({size.bytes, size.last_seconds});
    double cost = (repeats + std::min(repeats - 1, 2)) * (2 * one_way + size.last_seconds);
    if (pair.crosses_nodes() && size.last_seconds < max_overhead_seconds) {
      const int few = std::min(repeats, 10);
      samples.overhead.push_back({size.bytes, pair.overhead(few)});
      cost += few * (size.last_seconds + poll_seconds);
    }
    size.spent_seconds += cost;
    spent += cost;
  };

  // The first round rises through the sizes to learn how long each takes; the later ones are shuffled.
  std::mt19937 random(1);  // both ranks must draw the same
  std::vector<Size> sizes;
  for (const std::int64_t bytes : probe_sizes(random)) {
    const double expected = sizes.empty() ? detail::sample_seconds : 2 * sizes.back().last_seconds;
    if (expected > max_sample_seconds) break;
    measure(sizes.emplace_back(Size{bytes}), expected);
  }
  const double first_round = spent;
  const double share = 3 * seconds / static_cast<double>(sizes.size());
  for (int round = 1; round < max_sample_rounds && spent - first_round < seconds; ++round) {
    std::ranges::shuffle(sizes, random);
    for (Size& size : sizes) {
      if (size.spent_seconds < share) measure(size, size.last_seconds);
    }
  }
  return samples;
}

}  // namespace

std::optional<LinkSamples> probe_link(const Communicator& communicator, std::pair<int, int> ranks, Transport transport,
                                      double seconds) {
  LinkSamples samples;
  const bool involved = communicator.rank() == ranks.first || communicator.rank() == ranks.second;
  detail::among(communicator, involved, [&](const Communicator& group) {
    Pair pair(group, transport);
    if (transport == Transport::message || pair.has_window()) samples = sample(pair, seconds);
  });
  for (auto* series : {&samples.ping_pong, &samples.exchange, &samples.overhead})
    detail::share(communicator, *series, ranks.first);
  if (samples.exchange.empty()) return std::nullopt;
  return samples;
}

Segment try_links(const Communicator& communicator, const std::vector<int>& peers) {
  constexpr std::array<std::size_t, 2> sizes{8, 32 << 10};
  constexpr int tag = 3;
  const detail::mpi::Comm& comm = communicator.state().all;
  std::vector<std::byte> data((peers.size() + 1) * sizes[1]);
  detail::mpi::Requests requests;

  std::array seconds{HUGE_VAL, HUGE_VAL};
  for (const std::size_t size : {0, 0, 0, 1, 1}) {
    const Stopwatch watch;
    for (std::size_t i = 0; i < peers.size(); ++i) {
      requests.send(comm, std::span(data).first(sizes[size]), peers[i], tag);
      requests.receive(comm, std::span(data).subspan((i + 1) * sizes[1], sizes[size]), peers[i], tag);
    }
    requests.wait();
    seconds[size] =
        std::min(seconds[size], watch.seconds() / static_cast<double>(std::max<std::size_t>(peers.size(), 1)));
  }
  comm.all_reduce(seconds, Reduction::max);
  return {.beta = seconds[0], .tau = std::max(seconds[1] - seconds[0], 0.0) / static_cast<double>(sizes[1])};
}

}  // namespace halocline
