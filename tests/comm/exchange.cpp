#include <thread>

#include <halocline/comm/exchange.hpp>

#include "support/helpers.hpp"
#include "support/world.hpp"

namespace halocline::test {
namespace {

using testing::HasSubstr;

/// A transfer that all ranks know of. Its bytes depend on its number and on the step.
struct Flow {
  int from;
  int to;
  std::size_t bytes;
};

/// Makes the channels of some flows, and checks every byte that arrives.
class Checker {
 public:
  std::vector<Channel> channels(const std::vector<Flow>& flows) {
    std::vector<Channel> list;
    expected_bytes_ = 0;
    for (std::size_t id = 0; id < flows.size(); ++id) {
      const auto [from, to, bytes] = flows[id];
      if (from == world().rank()) {
        list.push_back({.peer = to, .send_bytes = bytes, .pack = [this, id](std::span<std::byte> out) {
                          for (std::size_t i = 0; i < out.size(); ++i) out[i] = value(id, i);
                        }});
      }
      if (to != world().rank()) continue;
      expected_bytes_ += bytes;
      list.push_back({.peer = from, .receive_bytes = bytes, .unpack = [this, id](std::span<const std::byte> in) {
                        for (std::size_t i = 0; i < in.size(); ++i) right_bytes_ += in[i] == value(id, i) ? 1 : 0;
                      }});
    }
    return list;
  }

  template <class Between>
  void step(Exchange& exchange, Between between) {
    ++step_;
    right_bytes_ = 0;
    exchange.start();
    between();
    exchange.finish();
    EXPECT_EQ(right_bytes_, expected_bytes_) << "step " << step_;
  }

  void steps(Exchange& exchange, int count) {
    for (int i = 0; i < count; ++i) step(exchange, [] {});
  }

 private:
  [[nodiscard]] std::byte value(std::size_t id, std::size_t i) const {
    return static_cast<std::byte>((31 * id + 7 * i + step_) % 251);
  }

  std::size_t step_ = 0;
  std::size_t expected_bytes_ = 0;
  std::size_t right_bytes_ = 0;
};

std::vector<Flow> random_flows(Dice& dice) {
  std::vector<Flow> flows(dice.below(4 * world().size()));
  for (Flow& flow : flows)
    flow = {dice.below(world().size()), dice.below(world().size()),
            static_cast<std::size_t>(dice.below(dice.below(8) == 0 ? 200'000 : 150))};
  return flows;
}

std::vector<Flow> ring(std::size_t bytes) {
  std::vector<Flow> flows(world().size());
  for (int rank = 0; rank < world().size(); ++rank) flows[rank] = {rank, (rank + 1) % world().size(), bytes};
  return flows;
}

TEST(Exchange, CarriesAnyChannelsAndCountsThem) {
  const Placement& seats = world().topology().placement;
  for (int seed = 0; seed < 30; ++seed) {
    Dice dice(seed);
    const std::vector<Flow> flows = random_flows(dice);
    const Transport transport = dice.coin() ? Transport::window : Transport::message;
    Checker checker;
    Exchange exchange(world(), checker.channels(flows), {.transport = transport});
    checker.steps(exchange, 3);

    std::map<int, std::size_t> bytes_to;
    for (const Flow& flow : flows)
      bytes_to[flow.to] += flow.from == world().rank() && flow.to != flow.from ? flow.bytes : 0;
    Traffic expected;
    for (const auto& [peer, bytes] : bytes_to) {
      if (bytes > 0) expected[mechanism_between(seats[world().rank()], seats[peer], transport)] += {3, 3 * bytes};
    }
    EXPECT_EQ(exchange.traffic(), expected) << "seed " << seed;
  }
}

TEST(Exchange, NoValueIsStaleOrTornWhenRanksDawdle) {
  Checker checker;
  Exchange exchange(world(), checker.channels(ring(200)));
  Dice dice(world().rank());
  const auto dawdle = [&] {
    if (dice.below(200) == 0) std::this_thread::sleep_for(std::chrono::microseconds(dice.below(300)));
  };
  for (int i = 0; i < 5000; ++i) {
    dawdle();
    checker.step(exchange, dawdle);
  }
}

TEST(Exchange, ChannelsCanChangeWithOrWithoutRoomInTheWindow) {
  for (const std::size_t spare_bytes : {0, 100'000, 4'000'000}) {
    Dice dice(5);
    Checker checker;
    Exchange exchange(world(), checker.channels(ring(64)), {.spare_bytes = spare_bytes});
    for (int change = 0; change < 15; ++change) {
      exchange.set_channels(checker.channels(random_flows(dice)));
      checker.steps(exchange, dice.below(4));
    }
  }
}

TEST(Exchange, AChangeInvolvesOnlyThePeersThatItConcerns) {
  if (world().size() < 3) GTEST_SKIP() << "needs a rank that is not concerned";
  Checker checker;
  std::vector<Flow> flows = ring(64);
  Exchange exchange(world(), checker.channels(flows), {.spare_bytes = 10'000});
  checker.steps(exchange, 1);
  flows[0].bytes = 5000;
  if (world().rank() < 2) exchange.set_channels(checker.channels(flows));
  checker.steps(exchange, 3);
  const Placement& seats = world().topology().placement;
  EXPECT_TRUE(world().rank() != 0 ||
              exchange.mechanism_to(1) == mechanism_between(seats[0], seats[1], Transport::window));
}

TEST(Exchange, WaitingAtAWindowKeepsAnotherPlansMessagesMoving) {
  Checker large;
  Checker small;
  Exchange messages(world(), large.channels(ring(1 << 20)), {.transport = Transport::message});
  Exchange window(world(), small.channels(ring(8)));
  if (world().rank() % 2 == 0) {
    large.step(messages, [&] { small.steps(window, 1); });
  } else {
    large.steps(messages, 1);
    small.steps(window, 1);
  }
}

TEST(Exchange, ALoneChannelInPlaceIsNeitherPackedNorUnpacked) {
  if (world().size() < 3) GTEST_SKIP() << "needs two different neighbours";
  const int left = (world().rank() + world().size() - 1) % world().size();
  int own = world().rank();
  int ghost = -1;
  const auto refuse = [](auto /*bytes*/) { ADD_FAILURE() << "copied"; };
  const auto address = [](int& value) { return [&value] { return reinterpret_cast<std::byte*>(&value); }; };
  Exchange exchange(
      world(),
      {{.peer = (own + 1) % world().size(), .send_bytes = sizeof own, .pack = refuse, .in_place = address(own)},
       {.peer = left, .receive_bytes = sizeof ghost, .unpack = refuse, .in_place = address(ghost)}},
      {.transport = Transport::message});
  exchange.start();
  exchange.finish();
  EXPECT_EQ(ghost, left);
}

TEST(Exchange, MisuseIsNamed) {
  Checker checker;
  Exchange exchange(world(), checker.channels(ring(8)));
  EXPECT_THAT(message_of<Error>([&] { exchange.finish(); }), HasSubstr("without a start"));
  checker.step(exchange, [&] {
    EXPECT_THAT(message_of<Error>([&] { exchange.start(); }), HasSubstr("started twice"));
    EXPECT_THAT(message_of<Error>([&] { exchange.set_channels({}); }), HasSubstr("cannot change"));
  });
  EXPECT_THAT(message_of<Error>([&] { exchange.start_reverse(); }), HasSubstr("both pack and unpack"));
  EXPECT_THAT(message_of([&] { exchange.set_channels({{.peer = -1}}); }), HasSubstr("rank -1"));
  checker.steps(exchange, 1);
}

TEST(Exchange, ChannelsThatDoNotMatchFailOnEveryRank) {
  Checker checker;
  const auto complaint = [&](auto spoil) {
    std::vector<Channel> channels = checker.channels(ring(8));
    if (world().rank() == 0) spoil(channels);
    return message_of([&] { Exchange(world(), channels); });
  };
  EXPECT_THAT(complaint([](auto& channels) { channels[0].send_bytes = 9; }), HasSubstr("rank 0 sends 9 bytes"));
  EXPECT_THAT(complaint([](auto& channels) { channels[0].peer = 99; }), HasSubstr("rank 99"));
  EXPECT_THAT(complaint([](auto& channels) { channels[0].pack = nullptr; }), HasSubstr("no function"));
  if (world().size() == 1) return;
  EXPECT_THAT(complaint([](auto& channels) { channels.clear(); }), HasSubstr("do not pair up"));
}

TEST(Exchange, AFailureToChangeChannelsReachesEveryRankAndAllCanTryAgain) {
  using Spoil = std::function<void(std::vector<Channel>&)>;
  const std::vector<std::pair<Spoil, std::string>> faults{
      {[](auto& channels) { channels[0].peer = 99; }, "rank 99"},
      {[](auto& channels) { channels[0].pack = nullptr; }, "no function"},
      {[](auto& /*channels*/) { throw InputError("before the call"); }, "before the call"}};
  for (const std::vector<Flow>& before : {ring(8), std::vector<Flow>{}}) {  // old peers, and new ones
    for (const auto& fault : faults) {
      Checker checker;
      Exchange exchange(world(), checker.channels(before));
      const auto change = [&] {
        std::vector<Channel> channels = checker.channels(ring(16));
        if (world().rank() == 0) fault.first(channels);
        exchange.set_channels(channels);
      };
      EXPECT_THAT(message_of([&] { world().agree(change); }), HasSubstr(fault.second));
      exchange.start();  // whichever channels each pair has now, they match
      exchange.finish();
      exchange.set_channels(checker.channels(ring(16)));
      checker.steps(exchange, 2);
    }
  }
}

}  // namespace
}  // namespace halocline::test
