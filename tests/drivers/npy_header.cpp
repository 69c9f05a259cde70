#include <halocline/base/npy.hpp>

#include "support/helpers.hpp"

namespace halocline::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

NpyHeader parse(const std::string& dictionary) {
  return parse_npy_header("\x93NUMPY" + std::string{1, 0, static_cast<char>(dictionary.size()), 0} + dictionary,
                          "u.npy");
}

TEST(NpyHeader, ReadsOtherWritersSpellings) {
  const NpyHeader header = parse(R"({"shape":(3L,4L,), "fortran_order" : True, "descr": ">f4"})");
  EXPECT_THAT(header.shape, ElementsAre(3, 4));
  EXPECT_TRUE(header.fortran_order && header.scalar.big_endian && header.element_bytes == 4);
}

TEST(NpyHeader, NamesWhatIsWrong) {
  const auto complaint = [](const std::string& dictionary) { return message_of([&] { parse(dictionary); }); };
  EXPECT_THAT(complaint("{'descr': '<i8', 'fortran_order': False, 'shape': (3, 4)}"), HasSubstr("'<i8'"));
  EXPECT_THAT(complaint("{'descr': [('a', '<f8')], 'fortran_order': False, 'shape': (3, 4)}"), HasSubstr("records"));
  EXPECT_THAT(complaint("{'descr': '<f8', 'fortran_order': False, 'shape': (3, -4)}"), HasSubstr("'shape'"));
  EXPECT_THAT(complaint("{'descr': '<f8', 'fortran_order': False, 'shape': (3, 0)}"), HasSubstr("empty"));
  EXPECT_THAT(complaint("{'descr': '<f8', 'shape': (3, 4)}"), HasSubstr("'fortran_order'"));
}

TEST(NpyHeader, EveryTruncationIsRefused) {
  const std::string whole = format_npy_header({480, 7});
  EXPECT_EQ(parse_npy_header(whole, "u.npy").data_offset, 128);
  for (std::size_t length = 0; length < whole.size(); ++length) {
    EXPECT_THAT(message_of([&] { parse_npy_header(whole.substr(0, length), "u.npy"); }), HasSubstr("u.npy: "));
  }
}

}  // namespace
}  // namespace halocline::test
