#include <cstring>
#include <map>
#include <numeric>
#include <thread>

#include <halocline/comm/balancer.hpp>

#include "support/pmpi.hpp"
#include "support/random_job.hpp"

namespace halocline::test {
namespace {

using testing::HasSubstr;

/// Chunks of uneven sizes on a random graph. A halo's bytes tell who sent it to whom, and when.
class Web {
 public:
  Web(Dice& dice, const Communicator& ranks) : links_(dice.between(0, 30)) {
    const Index count = std::ssize(links_);
    for (Index a = 0; a < count; ++a) {
      for (Index b = a + 1; b < count; ++b) {
        if (dice.below(b == a + 1 ? 1 : 12) > 0) continue;
        const auto there = static_cast<std::size_t>(dice.coin() ? dice.between(0, 6000) : 0);
        const auto back = static_cast<std::size_t>(dice.below(20));
        links_[a].push_back({b, there, back});
        links_[b].push_back({a, back, there});
      }
    }
    for (auto [id, end] = first_chunks(count, ranks); id < end; ++id) held[id] = content_of(id);
  }

  static std::string content_of(Index id) {
    return std::string(id % 4 == 0 ? 0 : id * 1001, static_cast<char>('a' + id));
  }

  Chunks chunks(bool copies) {
    Chunks all{
        .count = std::ssize(links_),
        .bytes = [this](Index id) { return held.at(id).size(); },
        .pack =
            [this](Index id, std::span<std::byte> to) {
              std::ranges::copy(std::as_bytes(std::span(held.extract(id).mapped())), to.begin());
            },
        .unpack =
            [this](Index id, std::span<const std::byte> from) {
              EXPECT_TRUE(held.try_emplace(id, reinterpret_cast<const char*>(from.data()), from.size()).second);
            },
        .links = [this](Index id) { return links_[id]; },
        .pack_halo = [this](Index id, Index peer, std::span<std::byte> to) { std::ranges::fill(to, mark(id, peer)); },
        .unpack_halo =
            [this](Index id, Index peer, std::span<const std::byte> from) {
              heard_[{id, peer}] += std::ranges::count(from, mark(peer, id));
            }};
    if (copies) {
      all.copy_halo = [this](Index from, Index to) {
        EXPECT_TRUE(held.contains(from));
        heard_[{to, from}] += std::ranges::find(links_[from], to, &ChunkLink::peer)->send_bytes;
      };
    }
    return all;
  }

  void exchange_and_check(Balancer& balancer) {
    ++turn_;
    heard_.clear();
    balancer.exchange();
    std::map<std::pair<Index, Index>, std::size_t> expected;
    for (const auto& [id, content] : held) {
      EXPECT_EQ(content, content_of(id));
      for (const ChunkLink& link : links_[id]) {
        if (link.receive_bytes > 0) expected[{id, link.peer}] = link.receive_bytes;
      }
    }
    EXPECT_EQ(heard_, expected);
  }

  std::map<Index, std::string> held;

 private:
  [[nodiscard]] std::byte mark(Index from, Index to) const {
    return static_cast<std::byte>(31 * from + to + 7 * turn_);
  }

  std::vector<std::vector<ChunkLink>> links_;
  std::map<std::pair<Index, Index>, std::size_t> heard_;
  Index turn_ = 0;
};

TEST(Balancer, ChunksMoveAsThePolicySaysAndStillFindEachOther) {
  for (int seed = 0; seed < 16; ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    Dice dice(seed);
    const Communicator ranks = any_nodes(dice);
    Web web(dice, ranks);
    const BalancePolicy policy = seed % 2 == 0 ? BalancePolicy::ordered : BalancePolicy::unordered;
    const Chunks chunks = web.chunks(dice.coin());
    Balancer balancer(ranks, chunks, {policy, static_cast<Transport>(dice.below(3))});

    std::vector<RankLoad> all(ranks.size());
    for (int rank = 0; rank < ranks.size(); ++rank) {
      for (Index id = even_cut(chunks.count, ranks.size(), rank); id < even_cut(chunks.count, ranks.size(), rank + 1);
           ++id)
        all[rank].chunks.push_back({id, dice.unit()});
    }
    for (Index round = 0; round < 5; ++round) {
      web.exchange_and_check(balancer);
      for (RankLoad& load : all) load.speed = 0.05 + dice.unit();
      const Transfers given = balancer.rebalance(all[ranks.rank()]);
      const std::vector<ChunkMove> moves = play_round(policy, all, round, ranks.topology().placement);
      EXPECT_EQ(given.messages, std::ranges::count(moves, ranks.rank(), &ChunkMove::from));
      EXPECT_TRUE(std::ranges::equal(balancer.chunks(), all[ranks.rank()].chunks, {}, {}, &ChunkLoad::id));
      EXPECT_TRUE(
          std::ranges::equal(balancer.chunks(), web.held, {}, {}, [](const auto& entry) { return entry.first; }));
    }
    web.exchange_and_check(balancer);
  }
}

Chunks empty_chunks(Index count) {
  return {count, [](Index) { return 0; }, [](Index, auto) {}, [](Index, auto) {}};
}

TEST(Balancer, MeasuresEachChunkAndCountsWhatMpiSees) {
  Balancer balancer(world(), empty_chunks(Index{2} * world().size()));
  balancer.for_each([](Index id) { std::this_thread::sleep_for(std::chrono::milliseconds(id % 2 * 20)); });
  const RankLoad load = balancer.load();
  EXPECT_GE(load.chunks[1].seconds, 0.019);
  EXPECT_LT(load.chunks[0].seconds, load.chunks[1].seconds);
  seen_by_pmpi = {};
  balancer.rebalance();
  EXPECT_EQ(balancer.load().seconds(), 0);
  Transfers counted;
  for (const Mechanism mechanism : all_mechanisms) counted += balancer.traffic()[mechanism];
  EXPECT_EQ(counted, seen_by_pmpi);
}

TEST(Balancer, LearnsHowFarItsTimesStray) {
  Balancer balancer(world(), empty_chunks(world().size()));
  for (const int milliseconds : {1, 40}) {
    EXPECT_EQ(balancer.load().noise, 0);
    balancer.for_each([=](Index) { std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds)); });
    balancer.rebalance();
  }
  EXPECT_THAT(balancer.load().noise, testing::AllOf(testing::Gt(0), testing::Lt(0.2)));
}

TEST(Balancer, EveryRankHearsOfLinksThatDoNotFit) {
  const auto complaint = [](const std::vector<ChunkLink>& of_the_first) {
    Chunks chunks = empty_chunks(3);
    chunks.links = [&](Index id) { return id == 0 ? of_the_first : std::vector<ChunkLink>{}; };
    chunks.pack_halo = chunks.unpack_halo = [](Index, Index, std::span<const std::byte>) {};
    return message_of([&] { Balancer(world(), chunks); });
  };
  EXPECT_THAT(complaint({{2, 8, 8}}), HasSubstr("do not pair up"));
  EXPECT_THAT(complaint({{3, 8, 8}}), HasSubstr("a link to 3"));
}

}  // namespace
}  // namespace halocline::test
