#include <halocline/mpi_models/bindings.hpp>
#include <halocline/mpi_models/placement.hpp>

#include "support/helpers.hpp"

namespace halocline::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

std::vector<BindingWarning> check(int threads, const std::vector<std::vector<int>>& cores) {
  Node node{.host = "n0", .cores = 4, .sockets = 1};
  for (const auto& own : cores) node.ranks.push_back({static_cast<int>(node.ranks.size()), threads, own, {0}});
  return check_bindings({node, node});
}

TEST(Bindings, CoresOfOnesOwnAreFine) { EXPECT_TRUE(check(2, {{0, 1}, {2, 3}}).empty()); }

TEST(Bindings, OverlapIsNamedOnceWithItsRemedy) {
  const auto warnings = check(2, {{0, 1, 2, 3}, {0, 1, 2, 3}});
  ASSERT_EQ(warnings.size(), 1);
  EXPECT_FALSE(warnings[0].oversubscribed);
  EXPECT_THAT(warnings[0].message,
              AllOf(HasSubstr("overlapping"), HasSubstr("--map-by slot:PE=2"), HasSubstr("--cpus-per-task=2")));
}

TEST(Bindings, ThreadsOnOneCoreAreNamed) {
  const auto warnings = check(2, {{0}, {1}});
  ASSERT_EQ(warnings.size(), 1);
  EXPECT_THAT(warnings[0].message, AllOf(HasSubstr("rank 0 runs 2 threads on core(s) 0"), HasSubstr("PE=2")));
  EXPECT_THAT(check(1, {{0}, {0}}).at(0).message, HasSubstr("2 threads share core(s) 0"));
  EXPECT_THAT(check(1, {{0}, {1}, {2}, {3}, {0}}).at(0).message, HasSubstr("at most 4 ranks"));
}

TEST(Bindings, RangesAreCompact) { EXPECT_EQ(format_ranges({0, 1, 2, 5, 7, 8}), "0-2,5,7-8"); }

TEST(Placement, SocketsSplitTheRanksOfANode) {
  const Placement placement = place(parse_layout("2x4x1"), 2);
  const auto between = [&](int a, int b, Transport transport) {
    return mechanism_between(placement[a], placement[b], transport);
  };
  EXPECT_EQ(between(0, 1, Transport::message), Mechanism::shared);
  EXPECT_EQ(between(1, 2, Transport::message), Mechanism::cross_socket);
  EXPECT_EQ(between(1, 2, Transport::window), Mechanism::window);
  EXPECT_EQ(between(3, 4, Transport::window), Mechanism::network);
}

TEST(Placement, FindsAPairForEachLinkThatItSpans) {
  const Placement round_robin{{0, 0}, {1, 0}, {0, 1}, {1, 1}, {1, 1}};
  EXPECT_EQ(find_pair(round_robin, Mechanism::network), std::pair(0, 1));
  EXPECT_EQ(find_pair(round_robin, Mechanism::cross_socket), std::pair(0, 2));
  EXPECT_EQ(find_pair(round_robin, Mechanism::shared), std::pair(3, 4));
  EXPECT_EQ(find_pair(round_robin, Mechanism::window), std::pair(3, 4));

  const Placement one_a_socket{{0, 0}, {0, 1}};
  EXPECT_EQ(find_pair(one_a_socket, Mechanism::shared), std::nullopt);
  EXPECT_EQ(find_pair(one_a_socket, Mechanism::window), std::pair(0, 1));
  EXPECT_EQ(find_pair({{0, Seat::no_socket}, {0, 1}}, Mechanism::cross_socket), std::nullopt);
}

TEST(Placement, RefusesMalformedLayouts) {
  for (const char* text : {"", "2x4", "2x0x1", "2x4x1x1", "ax1x1", "-1x1x1", "99999x99999x1"}) {
    EXPECT_THAT(message_of([&] { parse_layout(text); }), HasSubstr(text));
  }
}

TEST(Bindings, ThreadsFollowTheCoresThatARankSharesAndTheQuota) {
  const auto threads = [](const std::vector<std::vector<int>>& cores, double quota = HUGE_VAL) {
    std::vector<Binding> ranks;
    for (const std::vector<int>& own : cores) ranks.push_back({.cores = own});
    return fair_threads(ranks[0], ranks, quota);
  };
  const std::vector six{0, 1, 2, 3, 4, 5};
  EXPECT_EQ(threads({six}), 6);
  EXPECT_EQ(threads({six, six, six}), 2);
  EXPECT_EQ(threads({six, {6}, {7}}), 6);
  EXPECT_EQ(threads({six, {4, 5}}), 5);
  EXPECT_EQ(threads({{0}, {0}}), 1);
  EXPECT_EQ(threads({six}, 2.5), 2);
  EXPECT_EQ(threads({six, {6, 7, 8}}, 4), 2);
  EXPECT_EQ(threads({six}, 0.5), 1);
}

}  // namespace
}  // namespace halocline::test
