#include <fmt/ranges.h>

#include <halocline/base/tables/text_file.hpp>

#include "support/helpers.hpp"
#include "workloads/mlfit/files.hpp"

namespace halocline::test {
namespace {

using namespace drivers::mlfit;  // NOLINT(google-build-using-namespace)
using namespace likelihood;      // NOLINT(google-build-using-namespace)

/// The stored model, with one change.
NamedModel changed(const std::string& from = "", const std::string& to = "") {
  std::string text = read_text(HALOCLINE_SOURCE_DIR "/tests/fixtures/model-1.toml");
  return parse_model(text.replace(text.find(from), from.size(), to), "m.toml");
}

TEST(ModelFile, Version1OpensWhole) {
  const NamedModel file = changed().scaled_to(1000);
  EXPECT_THAT(file.samples[0].observables, testing::ElementsAre("mass", "angle"));
  EXPECT_THAT(file.samples[0].species, testing::ElementsAre("signal", "background", "leak"));
  const std::vector<Parameter> free = file.free_parameters();
  ASSERT_EQ(free.size(), 7U);
  EXPECT_EQ(std::tuple(free[0].name, free[0].start, free[0].truth, free[0].limits.high),
            std::tuple("n_sig", 250, 300, HUGE_VAL));
  EXPECT_EQ(free[3].constraint.value_or(Constraint{}).sigma, 0.002);

  const SampleModel sample = file.free_samples()[0];
  const likelihood::Model& model = sample.indexed;
  EXPECT_EQ(model.parameters, 7);
  EXPECT_EQ(model.species[2].yield.constant, 20);
  const likelihood::Density& mass = model.species[0].densities[0];
  ASSERT_EQ(mass.size(), 3U);
  EXPECT_EQ(mass[0].arguments_at(values_of(sample.quantities, {0, 0, 5.25, 0.5, 0, 0, 0})),
            (Values{5.25, 0.5, 1.5, 4}));
  EXPECT_EQ(mass[2].shares.size(), 2U);
  std::vector<int> used;
  for (const int quantity : parameters_of(mass)) used.push_back(sample.quantities[quantity].leaf.parameter);
  EXPECT_THAT(used, testing::UnorderedElementsAre(2, 3, 4));
  EXPECT_TRUE(std::ranges::is_sorted(parameters_of(mass)));
}

TEST(ModelFile, ArithmeticHasItsUsualOrderAndNamesMayHoldOperators) {
  const Values values{2, 3, 100, 7, 11};
  for (const auto& [text, expected] : std::vector<std::pair<std::string, double>>{{"a+b*2", 8},
                                                                                  {"(a + b) / 2 - 1 - 1", 0.5},
                                                                                  {"-a^2", -4},
                                                                                  {"a**b**a", 512},
                                                                                  {"a^-1", 0.5},
                                                                                  {"12/a/b", 2},
                                                                                  {"sqrt(a*a + 5) * exp(log(b))", 9},
                                                                                  {"1e-1*a", 0.2},
                                                                                  {"a-b", 100},
                                                                                  {"a - b", -1},
                                                                                  {"2*a-b+2s", 207},
                                                                                  {"exp * exp(0)", 11}}) {
    NamedModel model;
    model.add_observable("x", {0, 1});
    for (const char* name : {"a", "b", "a-b", "2s", "exp"}) model.add_parameter({.name = name});
    model.add_species("all", text, {"polynomial()"});
    const SampleModel& sample = model.samples[0];
    EXPECT_DOUBLE_EQ(sample.expression(sample.indexed.species[0].yield).at(values), expected) << text;
  }
}

TEST(ModelFile, NoKeyIsDeepEnoughToOverflowTheStack) {
  for (const auto& [parts, complaint] :
       {std::pair(10'000, "m.toml:2: "), {100'000, "m.toml: a TOML file may have at most"}}) {
    std::string key = "a";
    for (int part = 0; part < parts; ++part) key += part % 2 == 0 ? ".a" : " . '#,'";
    for (const std::string& line : {key + " = 1", '[' + key + ']', R"(b = {c = """\""""", )" + key + " = 1}"})
      EXPECT_THAT([&] { parse_model("# it's\n" + line, "m.toml"); },
                  testing::ThrowsMessage<InputError>(testing::StartsWith(complaint)));
  }
}

TEST(ModelFile, AMistakeGetsItsLineAndTheNearestWord) {
  const std::vector<std::array<std::string, 4>> mistakes{
      {"[observables]", "[observable]", "3", "did you mean 'observables'"},
      {"[species.leak]", "[specis.leak]", "31", "did you mean 'species'"},
      {"limits = [0, 1]", "limtis = [0, 1]", "12", "did you mean 'limits'"},
      {"exponential(", "exponentail(", "28", "did you mean 'exponential'"},
      {"exponential(", "exp(", "28", "did you mean 'exponential'"},
      {"gauss(mu, 0.06)", "Gaussian(mu, 0.06)", "23", "did you mean 'gauss'"},
      {"(mu, sigma,", "(mu, simga,", "22", "did you mean 'sigma'"},
      {"\"n_bkg\"", "\"n_bg\"", "27", "did you mean 'n_bkg'"},
      {"yield = 20", "yeild = 20", "32", "did you mean 'yield'"},
      {"angle = \"cheb", "angel = \"cheb", "29", "did you mean 'angle'"},
      {"yield = 20", "", "31", "no line for 'yield'"},
      {"exponential(slope)", "exponential(slope, 1)", "28", "write exponential(c)"},
      {"exponential(slope)", "exponential(slope", "28", "expected ',' or ')'"},
      {"exponential(slope)", "exponential(slope) + gauss(0, 1)", "28", "mix(f, a, b)"},
      {"exponential(slope)", "slope", "28", "expected a shape"},
      {"exponential(slope)", "mix(gauss(0, 1), polynomial())", "28", "mix takes a fraction"},
      {"exponential(slope)", "exponential(slope *)", "28", "expected a number or a parameter"},
      {"exponential(slope)", "exponential(2 slope)", "28", "expected ',' or ')'"},
      {"exponential(slope)", "exponential(1 + slop)", "28", "did you mean 'slope'"},
      {"exponential(slope)", "exponential(sin(slope))", "28", "sqrt, exp or log"},
      {"exponential(slope)", "exponential(1 / 0)", "28", "not a finite number"},
      {"exponential(slope)", "exponential(" + std::string(100'000, '('), "28", "more than 200 terms"},
      {"[species.leak]", "[samples.a.species.leak]", "31", "each species belongs to one"},
      {"mix(0.7", "mix(7", "23", "from 0 to 1"},
      {"[5.0, 5.6]", "[5.6, 5.0]", "4", "low below high"},
      {"[5.0, 5.6]", "[5.0, inf]", "4", "finite"},
      {"start = 5.27", "start = 6", "10", "outside its limits"},
      {"start = 5.27", "start = \"5.27\"", "10", "without quotes"},
      {"start = 5.27", "start = nan", "10", "finite"},
      {"start = 5.27,", "", "10", "no start"},
      {"start = 5.27", "start = 5,27", "10", "not valid TOML"},
      {"0.002]", "0]", "11", "sigma above 0"},
      {"fixed = true", "fixed = 1", "15", "true or false"},
      {"model/1", "model/2", "1", "halocline-model/1"}};
  for (const auto& mistake : mistakes) {
    EXPECT_THAT(message_of([&] { changed(mistake[0], mistake[1]); }),
                testing::AllOf(testing::StartsWith("m.toml:" + mistake[2] + ": "), testing::HasSubstr(mistake[3])));
  }
  std::string deep;
  for (int depth = 0; depth < 100'000; ++depth) deep += "mix(1,";
  EXPECT_THAT(message_of([&] { changed("exponential(slope)", deep); }), testing::HasSubstr("nested more than"));
  EXPECT_THAT(message_of([] { parse_model("", "m.toml"); }), testing::HasSubstr("no [observables]"));
}

}  // namespace
}  // namespace halocline::test
