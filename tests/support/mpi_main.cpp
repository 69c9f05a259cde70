// GoogleTest's main for MPI. Every rank runs every test, rank 0 prints, and a failure on any rank fails the test.
// Use EXPECT rather than ASSERT before a collective call, or the other ranks wait until the time limit.

#include <cstdlib>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <halocline/comm/runtime.hpp>

#include "support/world.hpp"

namespace halocline::test {
namespace {

const Communicator* the_world = nullptr;

class GatherFailures final : public testing::EmptyTestEventListener {
  void OnTestPartResult(const testing::TestPartResult& result) override {
    if (!result.failed() || world().rank() == 0 || failures_.size() > 4000) return;
    const char* const file = result.file_name();
    failures_ += fmt::format("rank {}: {}:{}: {}\n", world().rank(), file != nullptr ? file : "", result.line_number(),
                             result.message());
  }

  void OnTestEnd(const testing::TestInfo& /*test*/) override {
    for (const std::string& failures : world().all_gather(std::exchange(failures_, ""))) {
      if (world().rank() == 0 && !failures.empty()) ADD_FAILURE() << failures;
    }
  }

  std::string failures_;
};

TEST(Launch, GaveTheRanksAndNodesThatCTestAskedFor) {
  const char* const expected = std::getenv("HALOCLINE_EXPECTED_RANKS");
  if (expected == nullptr) GTEST_SKIP() << "not started by CTest";
  std::vector<std::size_t> ranks;
  for (const Node& node : world().topology().nodes) ranks.push_back(node.ranks.size());
  EXPECT_EQ(fmt::format("{}", fmt::join(ranks, "+")), expected);
}

}  // namespace

const Communicator& world() { return *the_world; }

}  // namespace halocline::test

int main(int argc, char** argv) {
  const halocline::Runtime runtime(argc, argv);
  halocline::test::the_world = &runtime.world();
  testing::InitGoogleTest(&argc, argv);
  testing::TestEventListeners& listeners = testing::UnitTest::GetInstance()->listeners();
  if (runtime.world().rank() != 0) delete listeners.Release(listeners.default_result_printer());
  listeners.Append(new halocline::test::GatherFailures);
  return static_cast<int>(runtime.world().all_reduce(std::int64_t{RUN_ALL_TESTS()}, halocline::Reduction::max));
}
