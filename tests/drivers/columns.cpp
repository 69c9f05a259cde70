#include "formats/columns.hpp"

#include <filesystem>
#include <fstream>

#include <fmt/format.h>

#include "support/helpers.hpp"

namespace halocline::test {
namespace {

using drivers::Batch;
using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;
using Names = std::vector<std::string>;

Batch read(const std::string& text, const Names& names = {"x", "Mass"}, std::optional<char> mark = {}) {
  std::ofstream("in.csv", std::ios::binary) << text;
  const std::shared_ptr<void> remover(nullptr, [](void*) { std::filesystem::remove("in.csv"); });
  const auto reader = drivers::open_columns("in.csv", names, {mark, "--decimal"});
  Batch all(names.size());
  for (Batch batch = reader->next(); !batch.empty(); batch = reader->next()) {
    for (std::size_t i = 0; i < all.size(); ++i) all[i].insert(all[i].end(), batch[i].begin(), batch[i].end());
  }
  return all;
}

std::string refusal_of(const std::string& text, const Names& names = {"x", "Mass"}) {
  return message_of([&] { read(text, names); });
}

/// Of ASCII, in which ~ stands for a character beyond the basic plane.
std::string utf16(const std::string& text, bool big_endian) {
  std::u16string units = u"\uFEFF";
  for (const char c : text) units += c == '~' ? u"\U0001F600" : std::u16string(1, c);
  std::string bytes;
  for (const char16_t unit : units) {
    for (const bool high : {big_endian, !big_endian}) bytes += static_cast<char>(high ? unit >> 8 : unit);
  }
  return bytes;
}

TEST(Columns, ReadsTablesAsPeopleSaveThem) {
  const std::string clean = "x,Mass\n-0.5,3\n2e-3,1200.25\n";
  for (const std::string& text : Names{
           clean, "\xEF\xBB\xBF" + clean, utf16(clean, false), utf16(clean, true), utf16(clean, false).substr(2),
           utf16(clean, true).substr(2), "x,Mass\r\n-0.5,3\r\n2e-3,1200.25", "x,Mass\r-0.5,3\r2e-3,1200.25\r",
           "x;Mass\n-0,5;3\n0,002;1.200,25\n", "sep=;\nMASS;X;\n3;-0,5;\n;;\n1200,25;2,0E-03;\n",
           "x\tnote\tmass\n-0,5\t\t3\n0,002\tsome words\t1 200,25\n", "  x     Mass\n -0.5   3\n\n +2e-3\t1200.25  \n",
           "# x Mass\n-0.5 3\n2e-3 1200.25\n", "# x,Mass\n# made by hand\n-0.5,3\n# a gap\n2e-3,1200.25\n",
           "Fit of x and Mass, run 7\n# columns: run, x, Mass\n\nrun,x,Mass\nA,-0.5,3\nB,2e-3,1200.25\n",
           "\"x\",\"label\",\"Mass\"\n\"-0,5\",\"a, \"\"b\"\"\nc\",3\n\"0,002\",5\" disk,\"1200,25\"\n",
           ",x [cm],Mass (GeV)\n0,\u22120.5,3\n1,0.002,\"1,200.25\"\n", "X,x,mass,Mass\n9,-0.5,9,3\n9,2e-3,9,1200.25\n",
           "x,Mass\n-0.5,3\nx,Mass\n2e-3,1200.25\n"}) {
    EXPECT_EQ(read(text), (Batch{{-0.5, 2e-3}, {3, 1200.25}})) << text;
  }
  EXPECT_EQ(read("M\n3.686\n3.097\n", {"m"}), (Batch{{3.686, 3.097}}));
  EXPECT_EQ(read("The mass M in GeV\nM\n3,69\n", {"M"}), (Batch{{3.69}}));
}

TEST(Columns, AStrayQuoteSwallowsNoCellAndNoRow) {
  EXPECT_EQ(read("name,x,note,Mass\n\"Big\" Ben,1,\"a\",2\n\"5 inch,3,b,4\n5\" pipe,5,\"c,\n\"\"d\"\"\",6\n"),
            read("x,Mass\n1,2\n3,4\n5,6\n"));
}

TEST(Columns, SettlesTheDecimalMarkOrSaysThatItCannot) {
  const std::string both_ways = "x;Mass\n1;3,686\n2;3,097\n";
  EXPECT_THAT(refusal_of(both_ways), AllOf(StartsWith("in.csv:2: column 2 (Mass)"), HasSubstr("--decimal comma")));
  EXPECT_EQ(read(both_ways, {"Mass"}, ',')[0][0], 3.686);
  EXPECT_EQ(read(both_ways, {"Mass"}, '.')[0][0], 3686);
  EXPECT_EQ(read("x;Mass\n1,5;3,686\n", {"Mass"})[0][0], 3.686);
  EXPECT_THAT(refusal_of("x\tMass\n1,5\t3.686\n", {"Mass"}), HasSubstr("could mean 3.686 or 3686"));
  EXPECT_THAT(refusal_of("x;Mass\n1,5;3\n2.5;3\n"), StartsWith("in.csv:3: column 1"));
}

TEST(Columns, AStrayMarkMakesNoThousands) {
  for (const char* text : {"x\tMass\n1\t5.279\n2\t5,28\n", "x;Mass\n1;5.279\n2;5,28\n",
                           "x\tMass\n1\t5.279\n2,5\t5.281\n", "x,Mass\n1,\"5,279\"\n2,5.28\n"})
    EXPECT_THAT(refusal_of(text), AllOf(StartsWith("in.csv:2: column 2"), HasSubstr("mixed decimal marks")));
  std::string late = "x;Mass\n1;5,28\n";
  for (std::size_t row = 0; row < 2 * batch_rows; ++row) late += "1;5,3\n";
  EXPECT_THAT(refusal_of(late + "1;5.279\n"), HasSubstr("mixed decimal marks"));
  EXPECT_EQ(read("x;Mass\n1,5;5.279\n2;850\n")[1][0], 5279);
  EXPECT_EQ(read("x\tMass\n1\t5.279\n2\t1.000,5\n")[1][0], 5279);
}

TEST(Columns, NamesTheLineAndColumnOfWhatIsWrong) {
  EXPECT_EQ(refusal_of("x,Mass\n1,2\n\n3,\n"), "in.csv:4: column 2 (Mass): the value is missing");
  for (const std::string cell : {"nan", "inf", "1e999", "#N/A", "#DIV/0!", "1.2.3", "NA", "1 GeV"})
    EXPECT_THAT(refusal_of("x,Mass\n1,2\n" + cell + ",2\n"), StartsWith("in.csv:3: column 1 (x): '" + cell));
  EXPECT_THAT(refusal_of("x,Mass\n,2\nx,Mass\n1,2\n"), StartsWith("in.csv:2: column 1"));
  EXPECT_THAT(refusal_of("x,Mass\n1,5,2,5\n"), StartsWith("in.csv:2: this row has 4 cells"));
  EXPECT_THAT(refusal_of("x Mass run\n1 2 7\n2 7\n"), AllOf(StartsWith("in.csv:3:"), HasSubstr("missing")));
  EXPECT_EQ(refusal_of("title\nx;Mas\n1;2\n"), "in.csv:2: there is no column 'Mass'; the nearest is 'Mas'");
  EXPECT_THAT(refusal_of("title\nrun,Mas\n1,2\n", {"Mass"}), AllOf(StartsWith("in.csv:2:"), HasSubstr("'Mas'")));
  EXPECT_THAT(refusal_of("x,mass,MASS\n1,2,3\n"), HasSubstr("column 2 (mass) and column 3 (MASS)"));
  EXPECT_THAT(refusal_of("x,y\n1,2\n", {"x", "X"}), HasSubstr("cannot be both"));
  EXPECT_THAT(refusal_of("1,2\n3,4\n"), HasSubstr("no header"));
  EXPECT_THAT(refusal_of("\n\n"), HasSubstr("empty"));
  EXPECT_THAT(refusal_of(std::string("\x1f\x8b\x08\0\0", 5)), HasSubstr("not a text table"));
  EXPECT_THAT(refusal_of("x,Mass\n1,2\n" + std::string(9 << 20, '1')), StartsWith("in.csv:3: a row"));
}

TEST(Columns, ALongFileIsReadWholeWhereverItsPiecesEnd) {
  constexpr int rows = 250'000;
  Dice dice(1);
  std::string text = "x;note;Mass\r\n";
  Batch expected(2);
  for (int row = 0; row < rows; ++row) {
    const bool late = row > rows / 2;  // only then do the numbers show their mark
    text += fmt::format("{};\"{}\r\n\";{}{}\r\n", row, std::string(dice.below(12), '~'), -row, late ? ",5" : "");
    expected[0].push_back(row);
    expected[1].push_back(-row - (late ? 0.5 : 0));
  }
  EXPECT_TRUE(read(text) == expected);
  EXPECT_TRUE(read(utf16(text, true)) == expected);
  EXPECT_THAT(refusal_of(text + "1;;1.5\r\n"), StartsWith(fmt::format("in.csv:{}: column 3", 2 * rows + 2)));
  EXPECT_THAT(refusal_of(utf16(text, false) + 'x'), HasSubstr("is not a number"));
}

}  // namespace
}  // namespace halocline::test
