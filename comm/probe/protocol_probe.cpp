#include <functional>

#include <halocline/base/refusal.hpp>
#include <halocline/comm/link_probe.hpp>

#include "detail/probing.hpp"

namespace halocline {
namespace {

using detail::timed;
using detail::mpi::Comm;
using detail::mpi::Requests;

constexpr std::int64_t largest_trial_bytes = 4 << 20;
constexpr int data_tag = 4;

std::vector<Sample> sample_sizes(const Comm& comm, double seconds, const std::function<void(std::int64_t)>& step) {
  return detail::sample_sizes(comm, seconds, {largest_trial_bytes, 0.15},
                              [&](std::int64_t bytes) { return [&step, bytes] { step(bytes); }; });
}

std::vector<Sample> divided(std::vector<Sample> samples, double divisor) {
  for (Sample& sample : samples) sample.seconds /= divisor;
  return samples;
}

/// How many messages a rank sends at once, so that latency is a small part of their time.
std::int64_t burst(std::int64_t bytes) { return std::clamp<std::int64_t>((256 << 10) / bytes, 1, 64); }

class ProtocolProbe {
 public:
  explicit ProtocolProbe(const Communicator& pair)
      : comm_(pair.state().all), words_(3 * largest_trial_bytes / sizeof(std::int64_t)) {}

  ProtocolSamples run(double seconds) {
    ProtocolSamples samples{.eager_bytes = eager_limit()};
    samples.unattended_overlap =
        unattended_overlap(std::clamp<std::int64_t>(8 * samples.eager_bytes, 1 << 18, largest_trial_bytes));
    samples.all_reduce = sample_sizes(comm_, seconds / 3, [&](std::int64_t bytes) {
      comm_.all_reduce(std::span(words_).first(bytes / sizeof(std::int64_t)), Reduction::sum);
    });
    // With one root, calls would overlap: it need not wait for the other rank.
    const auto from_each_root = [&](const auto& call) {
      const auto both = [&](std::int64_t bytes) {
        for (const int root : {0, 1}) call(bytes, root);
      };
      return divided(sample_sizes(comm_, seconds / 3, both), 2);
    };
    samples.broadcast = from_each_root([&](std::int64_t bytes, int root) { comm_.broadcast(outgoing(bytes), root); });
    samples.gather =
        from_each_root([&](std::int64_t bytes, int root) { comm_.gather(outgoing(bytes), incoming(2 * bytes), root); });
    return samples;
  }

 private:
  [[nodiscard]] int peer() const { return 1 - comm_.rank(); }
  std::span<std::byte> outgoing(std::int64_t bytes) { return std::as_writable_bytes(std::span(words_)).first(bytes); }
  std::span<std::byte> incoming(std::int64_t bytes) { return std::as_writable_bytes(std::span(words_)).last(bytes); }

  /// Whether a send completes before its receive is posted. The receiver is in MPI meanwhile, waiting for a signal.
  bool is_eager(std::int64_t bytes) {
    const double patience_seconds = 1e-3 + 2 * timed(comm_, 1, [&] { exchange(bytes, 0); });
    std::array<std::int64_t, 1> done{0};
    for (int attempt = 0; attempt < 3 && done[0] == 0; ++attempt) {
      if (comm_.rank() == 0) {
        requests_.send(comm_, outgoing(bytes), peer(), data_tag);
        for (const Stopwatch watch; done[0] == 0 && watch.seconds() < patience_seconds;)
          done[0] = requests_.test() ? 1 : 0;
      }
      comm_.all_reduce(done, Reduction::max);
      if (comm_.rank() == 1) requests_.receive(comm_, incoming(bytes), peer(), data_tag);
      requests_.wait();
    }
    return done[0] != 0;
  }

  std::int64_t eager_limit() {
    std::int64_t eager = 0;
    std::int64_t waits = 64;
    for (; is_eager(waits); waits *= 2) {
      eager = waits;
      if (eager == largest_trial_bytes) return eager;
    }
    while (waits - eager > 1) {
      const std::int64_t middle = (eager + waits) / 2;
      (is_eager(middle) ? eager : waits) = middle;
    }
    return eager;
  }

  void exchange(std::int64_t bytes, double unattended_seconds) {
    requests_.send(comm_, outgoing(bytes), peer(), data_tag);
    requests_.receive(comm_, incoming(bytes), peer(), data_tag);
    for (const Stopwatch watch; watch.seconds() < unattended_seconds;) {
    }
    requests_.wait();
  }

  double unattended_overlap(std::int64_t bytes) {
    std::vector<double> shares;
    for (int round = 0; round < 3; ++round) {
      const double alone = timed(comm_, 2, [&] { exchange(bytes, 0); });
      shares.push_back(2 - timed(comm_, 1, [&] { exchange(bytes, alone); }) / alone);
    }
    return std::clamp(median(shares), 0.0, 1.0);
  }

  Comm comm_;
  std::vector<std::int64_t> words_;
  Requests requests_;
};

}  // namespace

ProtocolSamples probe_protocol(const Communicator& communicator, std::pair<int, int> ranks, double seconds) {
  ProtocolSamples samples;
  const bool involved = communicator.rank() == ranks.first || communicator.rank() == ranks.second;
  detail::among(communicator, involved, [&](const Communicator& pair) { samples = ProtocolProbe(pair).run(seconds); });
  samples.eager_bytes = communicator.all_reduce(samples.eager_bytes, Reduction::max);
  samples.unattended_overlap = communicator.all_reduce(samples.unattended_overlap, Reduction::max);
  for (auto* series : {&samples.all_reduce, &samples.broadcast, &samples.gather})
    detail::share(communicator, *series, ranks.first);
  return samples;
}

std::vector<Sample> probe_streams(const Communicator& communicator, int pairs, double seconds) {
  const std::vector<Node>& nodes = communicator.topology().nodes;
  if (nodes.size() < 2 || pairs < 1 || pairs > std::min(std::ssize(nodes[0].ranks), std::ssize(nodes[1].ranks)))
    reject("the job's first two nodes do not hold {} pair(s) of ranks", pairs);
  const int node = communicator.topology().placement[communicator.rank()].node;
  const auto position =
      std::ranges::find(nodes[node].ranks, communicator.rank(), &Binding::rank) - nodes[node].ranks.begin();

  std::vector<Sample> samples;
  detail::among(communicator, node < 2 && position < pairs, [&](const Communicator& group) {
    const Comm& comm = group.state().all;
    const int peer = group.topology().nodes[1 - node].ranks[position].rank;
    std::vector<std::byte> data(largest_trial_bytes);
    Requests requests;
    samples = sample_sizes(comm, seconds, [&](std::int64_t bytes) {
      for (std::int64_t i = 0; i < burst(bytes); ++i) {
        const std::span piece = std::span(data).subspan(i * bytes, bytes);
        node == 0 ? requests.send(comm, piece, peer, data_tag) : requests.receive(comm, piece, peer, data_tag);
      }
      requests.wait();
      node == 0 ? comm.receive({}, peer) : comm.send({}, peer);
    });
  });
  for (Sample& sample : samples) sample.seconds /= static_cast<double>(burst(sample.bytes) * pairs);
  detail::share(communicator, samples, 0);
  return samples;
}

}  // namespace halocline
