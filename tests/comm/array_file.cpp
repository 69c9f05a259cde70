#include <cstring>

#include <unistd.h>

#include <halocline/base/files.hpp>
#include <halocline/comm/array_file.hpp>

#include "support/helpers.hpp"
#include "support/world.hpp"

namespace halocline::test {
namespace {

namespace fs = std::filesystem;

/// In the working directory, which all virtual nodes share.
class ArrayFile : public testing::Test {
 protected:
  void TearDown() override {
    world().barrier();
    if (world().rank() == 0) fs::remove_all(folder);
  }

  void write(const Point& extents, Index failing_rank = -1) const {
    const Box own = Decomposition(extents, world().size()).block_of(world().rank());
    write_array(world(), path, "abc", {3, 4, extents}, own, [&](const Box& piece, std::span<std::byte> bytes) {
      if (world().rank() == failing_rank) throw Error("planted");
      const auto values = indices(piece, extents);
      std::memcpy(bytes.data(), values.data(), bytes.size());
    });
  }

  static std::vector<std::int32_t> indices(const Box& box, const Point& extents) {
    std::vector<std::int32_t> values;
    for_each_cell(box, [&](const Point& cell) { values.push_back(static_cast<std::int32_t>(ravel(cell, extents))); });
    return values;
  }

  [[nodiscard]] bool holds(const Point& extents) const {
    const auto values = indices({.hi = extents}, extents);
    return read_bytes(path, 1 << 30) ==
           "abc" + std::string(reinterpret_cast<const char*>(values.data()), 4 * values.size());
  }

  fs::path folder = world().on_root([] {
    std::string name = "array-file-XXXXXX";
    return std::string(mkdtemp(name.data()));
  });
  fs::path path = folder / "array";
};

TEST_F(ArrayFile, WritesWhatOneRankWouldAndReadsItInOtherBlocks) {
  for (const Point& extents : {Point{1, 1, 2}, Point{7, 9, 11}, Point{3, 700, 900}, Point{1, 2, 1'200'000}}) {
    write(extents);
    EXPECT_TRUE(holds(extents));
    const Box own = Decomposition(extents, world().size(), false, {1, world().size(), 1}).block_of(world().rank());
    Index cells = 0;
    read_array(world(), path, {3, 4, extents}, own, [&](const Box& piece, std::span<const std::byte> bytes) {
      EXPECT_EQ(std::memcmp(bytes.data(), indices(piece, extents).data(), bytes.size()), 0);
      cells += piece.cells();
    });
    EXPECT_EQ(cells, own.cells());
  }
}

TEST_F(ArrayFile, AFailureOnOneRankLeavesTheEarlierFileAndNothingElse) {
  write({6, 2, 2});
  EXPECT_THAT(message_of<AgreedError>([&] { write({12, 3, 3}, world().size() - 1); }), testing::HasSubstr("planted"));
  world().barrier();
  EXPECT_TRUE(holds({6, 2, 2}));
  EXPECT_EQ(std::distance(fs::directory_iterator(folder), {}), 1);
}

}  // namespace
}  // namespace halocline::test
