// The pipeline and the master's messages: what arrives, and that the counts equal the schedule's and MPI's own.

#include <thread>

#include <halocline/comm/master_worker.hpp>
#include <halocline/comm/pipeline.hpp>
#include <halocline/mpi_models/simulator.hpp>

#include "support/pmpi.hpp"
#include "support/random_job.hpp"

namespace halocline::test {
namespace {

using testing::HasSubstr;

std::vector<std::byte> pattern(Index first, Index count, int salt) {
  std::vector<std::byte> bytes(count);
  for (Index i = 0; i < count; ++i) bytes[i] = static_cast<std::byte>((first + i + salt) % 251);
  return bytes;
}

void expect_counts(const Communicator& ranks, const Traffic& counted, const std::function<Program(int)>& program_of) {
  Transfers by_message;
  for (const Mechanism mechanism : {Mechanism::shared, Mechanism::cross_socket, Mechanism::network})
    by_message += counted[mechanism];
  EXPECT_EQ(by_message, seen_by_pmpi);
  Machine machine;
  for (const Mechanism mechanism : all_mechanisms)
    machine.links[mechanism] = {.one_way = {.segments = {{0, 1, 1}}}, .eager_bytes = 0};
  EXPECT_EQ(ranks.total(counted), simulate({ranks.size(), 1, program_of}, ranks.topology().placement, machine).traffic);
}

TEST(Pipeline, EveryRankSeesTheWholeStreamInOrder) {
  constexpr int runs = 2;
  for (int seed = 0; seed < 24; ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    Dice dice(seed);
    Dice own_dice(100 * seed + world().rank());
    const Communicator ranks = any_nodes(dice);
    const Index panel_bytes = dice.between(1, dice.coin() ? 100 : 150'000);
    const PanelStream stream{seed == 0 ? 0 : dice.between(1, 12 * panel_bytes), panel_bytes};
    const auto transport = static_cast<Transport>(dice.below(3));
    Pipeline pipeline(ranks, stream, transport);
    EXPECT_EQ(std::ssize(pipeline.source()), ranks.rank() == 0 ? stream.bytes : 0);
    seen_by_pmpi = {};
    for (int run = 0; run < runs; ++run) {
      std::ranges::copy(pattern(0, std::ssize(pipeline.source()), run), pipeline.source().begin());
      std::vector<std::byte> seen;
      pipeline.run([&](const Panel& panel) {
        // A slot that is refilled too early shows on a slow rank.
        if (own_dice.below(6) == 0) std::this_thread::sleep_for(std::chrono::milliseconds(2));
        if (own_dice.coin()) pipeline.progress();
        EXPECT_EQ(panel.offset, std::ssize(seen));
        seen.insert(seen.end(), panel.bytes.begin(), panel.bytes.end());
      });
      EXPECT_TRUE(seen == pattern(0, stream.bytes, run));
    }
    const Chain chain(ranks.topology().placement, [&](int) { return transport != Transport::message; });
    expect_counts(ranks, pipeline.traffic(), [&](int rank) {
      Program program;
      for (int run = 0; run < runs; ++run)
        append_pipeline(chain, rank, stream, [](Index) { return Program{}; }, program);
      return program;
    });
    EXPECT_EQ(ranks.total(pipeline.traffic())[Mechanism::network].bytes,
              runs * stream.bytes * (ranks.topology().nodes.size() - 1));
  }
}

TEST(Pipeline, RefusesABadStreamOnEveryRank) {
  EXPECT_THAT(message_of([] { const Pipeline pipeline(world(), {10, 0}); }), HasSubstr("panels of 0"));
  if (world().size() == 1) return;
  EXPECT_THAT(message_of([] { const Pipeline pipeline(world(), {10 + world().rank(), 4}); }), HasSubstr("disagree"));
}

TEST(MasterWorker, DealsAndCollectsAnyShares) {
  for (int seed = 0; seed < 24; ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    Dice dice(seed);
    const Communicator ranks = any_nodes(dice);
    const int rank = ranks.rank();
    const Shares shares{dice.between(0, Index{3} * ranks.size()), dice.between(1, dice.coin() ? 9 : 90'000),
                        ranks.size()};
    const Index common_bytes = dice.between(0, 1) * dice.between(1, 100'000);
    const Index first = shares.first(rank) * shares.item_bytes;
    const Index held = rank == 0 ? shares.items * shares.item_bytes : shares.bytes(rank);
    std::vector<std::byte> common = pattern(0, common_bytes, rank);
    std::vector<std::byte> data = pattern(0, held, rank == 0 ? 1 : 0);

    MasterWorker team(ranks);
    seen_by_pmpi = {};
    team.start_broadcast(common);
    team.start_scatter(shares, data);
    team.finish();
    EXPECT_TRUE(common == pattern(0, common_bytes, 0));
    EXPECT_TRUE(data == pattern(first, held, 1));
    std::ranges::copy(pattern(first, shares.bytes(rank), 2), data.begin());
    team.start_gather(shares, data);
    team.finish();
    EXPECT_TRUE(data == pattern(first, held, 2));

    expect_counts(ranks, team.traffic(), [&](int of) {
      Program program;
      append_broadcast(common_bytes, ranks.size(), of, program);
      append_scatter(shares, of, program);
      append_gather(shares, of, program);
      program.emplace_back(op::Wait{});
      return program;
    });
  }
}

TEST(MasterWorker, RefusesDataOfAnotherSize) {
  MasterWorker team(world());
  EXPECT_THAT(message_of<Error>([&] { team.start_scatter({100, 8, world().size()}, {}); }), HasSubstr("has 0 bytes"));
}

}  // namespace
}  // namespace halocline::test
