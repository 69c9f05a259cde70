#include <halocline/base/tables/text_file.hpp>
#include <halocline/mpi_models/machine_file.hpp>

#include "support/helpers.hpp"

namespace halocline::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

constexpr std::string_view typed = R"({ "format": "halocline-machine/1",
  "links": { "network": { "segments": [ { "from_bytes": 0,    "beta": 8.3714e-6, "tau": 4.9e-9 },
                                        { "from_bytes": 1024, "beta": 35.363e-6, "tau": 1.7e-9 } ] } } })";

std::string complaint(std::string_view old_text, std::string_view new_text) {
  std::string text(typed);
  text.replace(text.find(old_text), old_text.size(), new_text);
  return message_of([&] { parse_machine(text, "m.json"); });
}

TEST(MachineFile, ReadsTheLeastThatCanBeTyped) {
  const Machine machine = parse_machine(typed, "m.json");
  ASSERT_EQ(machine.links.size(), 1);
  EXPECT_DOUBLE_EQ(machine.links.at(Mechanism::network).one_way.seconds(2000), 35.363e-6 + 2000 * 1.7e-9);
}

TEST(MachineFile, Version1OpensWhole) {
  const std::string path = HALOCLINE_SOURCE_DIR "/tests/fixtures/machine-1.json";
  const Machine machine = read_machine(path);
  EXPECT_EQ(machine.links.size(), 4);
  EXPECT_TRUE(machine.links.at(Mechanism::window).exchange);
  EXPECT_TRUE(machine.links.at(Mechanism::network).overhead);
  EXPECT_THAT(machine.links.at(Mechanism::network).emulated, HasSubstr("1gbit"));
  EXPECT_FALSE(machine.compute_samples("heat/3d/8").empty());

  // Only the errors are derived, and their last digits depend on the compiler.
  const auto without_errors = [](std::string text) {
    for (auto at = text.find("\"error\":"); at != std::string::npos; at = text.find("\"error\":"))
      text.erase(at, text.find('\n', at) - at);
    return text;
  };
  EXPECT_EQ(without_errors(format_machine(machine)), without_errors(read_text(path)));
}

TEST(MachineFile, KeepsTheUsersOwnKeys) {
  std::string text(typed);
  text.insert(1, R"("owner": {"room": 12}, // a comment)"
                 "\n");
  EXPECT_THAT(format_machine(parse_machine(text, "m.json")), HasSubstr(R"("owner": {"room":12})"));
}

TEST(MachineFile, NamesTheLineAndTheCause) {
  EXPECT_THAT(complaint("1.7e-9", "-1"),
              AllOf(StartsWith("m.json:3: /links/network/segments/1/tau"), HasSubstr("not -1")));
  EXPECT_THAT(complaint("4.9e-9", "\"fast\""), StartsWith("m.json:2: /links/network/segments/0/tau"));
  EXPECT_THAT(complaint("1024", "0"), AllOf(StartsWith("m.json:3:"), HasSubstr("above the previous")));
  EXPECT_THAT(complaint("1024", "10.5"), HasSubstr("whole number"));
  EXPECT_THAT(complaint(": 0,", ": 8,"), HasSubstr("must be 0"));
  EXPECT_THAT(complaint("\"beta\": 35", "\"bet\": 35"), AllOf(StartsWith("m.json:3:"), HasSubstr("lacks \"beta\"")));
  EXPECT_THAT(complaint("\"beta\": 35", "\"tau\": 35"), AllOf(StartsWith("m.json:3:"), HasSubstr("given twice")));
  EXPECT_THAT(complaint("network", "netwrok"), AllOf(StartsWith("m.json:2:"), HasSubstr("cross-socket")));
  EXPECT_THAT(complaint("machine/1", "machine/9"), AllOf(StartsWith("m.json:1:"), HasSubstr("machine/9")));
  EXPECT_THAT(complaint("1024,", "1024"), StartsWith("m.json:3: not valid JSON"));
  EXPECT_THAT(complaint("1.7e-9", "1e999"), StartsWith("m.json:3:"));
  EXPECT_THAT(complaint("1024", std::string(100000, '[')), HasSubstr("nested"));
  EXPECT_THAT(complaint(typed, ""), StartsWith("m.json:1:"));
  EXPECT_THAT(complaint(typed, "[1]"), HasSubstr("must be an object"));
}

TEST(ComputeCost, InterpolatesInBusyCoresAndLogWorkingSet) {
  const std::vector<ComputeSample> samples{{1, 1e6, 1}, {5, 1e6, 3}, {1, 1e8, 2}, {5, 1e8, 8}};
  EXPECT_NEAR(seconds_per_unit(samples, 1, 1e7), 1.5, 1e-5);
  EXPECT_NEAR(seconds_per_unit(samples, 3, 1e7), 3.5, 1e-5);
  EXPECT_EQ(seconds_per_unit(samples, 9, 1e12), 8);
  EXPECT_EQ(seconds_per_unit(samples, 1, 0), 1);
}

TEST(ComputeCost, FallsBackToTheParentKind) {
  const Machine machine{.compute = {{"heat", {{.seconds_per_unit = 1}}}, {"heat/2d", {{.seconds_per_unit = 2}}}}};
  EXPECT_EQ(machine.compute_samples("heat/2d/8")[0].seconds_per_unit, 2);
  EXPECT_EQ(machine.compute_samples("heat/3d/8")[0].seconds_per_unit, 1);
  EXPECT_TRUE(machine.compute_samples("heater").empty());
}

}  // namespace
}  // namespace halocline::test
