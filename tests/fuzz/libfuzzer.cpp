// libFuzzer's entry, for the target that HALOCLINE_FUZZ_TARGET names. `ci/fuzz` runs it.

#include <cstdint>

#include "fuzz/targets.hpp"
#include "launch/process.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const auto target =
      halocline::test::fuzz_targets().at(halocline::drivers::environment_variable("HALOCLINE_FUZZ_TARGET"));
  target({reinterpret_cast<const char*>(data), size});
  return 0;
}
