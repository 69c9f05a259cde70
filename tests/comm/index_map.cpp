#include "support/allocations.hpp"
#include "support/random_job.hpp"

namespace halocline::test {
namespace {

using testing::HasSubstr;

TEST(IndexMap, FindsLocalIndices) {
  const int base = 10 * world().rank();
  const IndexMap map(world(), std::vector{base + 7, base + 2}, std::vector{2, 7, 2});
  EXPECT_THAT(std::vector(map.ids().begin(), map.ids().end()), testing::ElementsAre(base + 7, base + 2, 2, 7, 2));
  EXPECT_EQ(map.find(base + 7), 0);
  EXPECT_EQ(map.find(2), base == 0 ? 1 : 2);
  EXPECT_EQ(map.find(3), std::nullopt);
}

TEST(IndexMap, NobodyHasAnything) {
  const IndexMap map(world(), {}, {});
  const auto u = map.make_field<double>("u");
  Halo halo(map, u);
  halo.exchange(u);
  EXPECT_EQ(halo.traffic(), Traffic{});
}

TEST(IndexMap, NoRankHoldsAllIds) {
  if (world().size() < 4) GTEST_SKIP() << "a share would be too like the whole";
  // These ids would all meet on one rank if they were dealt by remainder or by range.
  const auto bytes_for = [](const Communicator& ranks) {
    std::vector<Index> owned(20'000);
    for (Index i = 0; i < std::ssize(owned); ++i) owned[i] = (i * ranks.size() + ranks.rank()) * ranks.size() * 1024;
    const long before = allocated_bytes();
    const IndexMap map(ranks, owned, std::vector<Index>{0});
    return static_cast<double>(allocated_bytes() - before);
  };
  const double alone = bytes_for(world().split(world().rank()));
  EXPECT_LT(bytes_for(world()), 1.25 * alone);
}

TEST(IndexMap, BadListsFailOnEveryRank) {
  const auto complaint = [](const std::vector<Index>& owned, const std::vector<Index>& needed) {
    return message_of([&] { IndexMap(world(), owned, needed); });
  };
  const Index own = world().rank();
  const bool root = own == 0;
  EXPECT_THAT(complaint({own}, {root ? 99 : own}), HasSubstr("rank 0 needs id 99, which no rank owns"));
  EXPECT_THAT(complaint({own, root ? own : own + 100}, {}), HasSubstr("rank 0 lists id 0 twice"));
  if (world().size() > 1) {
    EXPECT_THAT(complaint({own == 1 ? 0 : own}, {}), HasSubstr("ranks 0 and 1 both own id 0"));
  }
  const IndexMap map(world(), std::vector{own}, std::vector<Index>{0});
  EXPECT_THAT(message_of([&] { Halo(map, Kokkos::View<int*, Kokkos::HostSpace>("short", 1)); }),
              HasSubstr("a field of 1 cells, but with its ghosts it should have 2"));
}

}  // namespace
}  // namespace halocline::test
