#include <filesystem>

#include <gtest/gtest.h>

#include <halocline/base/files.hpp>

#include "fuzz/targets.hpp"

namespace halocline::test {
namespace {

// Seeds named bad-* once broke a reader. The others are sound, so that fuzzing starts deep inside the readers.
TEST(FuzzSeeds, AreTakenOrRefusedAsTheirNamesSay) {
  const std::filesystem::path seeds = HALOCLINE_SOURCE_DIR "/tests/fuzz/seeds";
  for (const auto& [name, target] : fuzz_targets()) {
    for (const std::filesystem::path& path : std::filesystem::directory_iterator(seeds / name)) {
      SCOPED_TRACE(path);
      EXPECT_NE(target(read_bytes(path, 1 << 20)), path.filename().string().starts_with("bad-"));
    }
  }
}

}  // namespace
}  // namespace halocline::test
