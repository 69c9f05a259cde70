// What can travel between ranks, and what must not compile.

#include <span>

#include <halocline/comm/codec.hpp>
#include <halocline/mpi_models/box.hpp>

#include "support/helpers.hpp"

namespace halocline::test::codec {

// NOLINTBEGIN(modernize-avoid-c-arrays)
template <class T>
struct Holds {
  int before = 0;
  T member{};
  double after = 0;
};

template <class T>
struct Inherits : T {
  char more[3];
};

struct Numbers {
  enum class Colour : std::uint8_t { red, green } colour;
  unsigned bits : 3;
  double many[3000];
  std::array<Box, 2> boxes;
  std::optional<int> maybe;
  std::complex<float> z;
};

class Hidden {
  [[maybe_unused]] int number_ = 0;
};

class Vouched {
  [[maybe_unused]] int number_ = 0;
};

union Either {
  long number;
  const char* text;
};

}  // namespace halocline::test::codec

template <>
inline constexpr bool halocline::holds_no_address<halocline::test::codec::Vouched> = true;

namespace halocline::test::codec {

/// Wherever it is put.
template <class T>
constexpr std::array travels{
    Sendable<T>,        Sendable<std::vector<T>>, Sendable<std::array<T, 2>>, Sendable<std::optional<T>>,
    Sendable<Holds<T>>, Sendable<Holds<T[2]>>,    Sendable<Holds<Holds<T>>>,  Sendable<Inherits<Holds<T>>>};
// NOLINTEND(modernize-avoid-c-arrays)

template <class... Ts>
constexpr bool always = (std::ranges::all_of(travels<Ts>, std::identity{}) && ...);
template <class... Ts>
constexpr bool never = (std::ranges::none_of(travels<Ts>, std::identity{}) && ...);

static_assert(always<int, double, Numbers::Colour, Box, Vouched, std::chrono::seconds>);
static_assert(never<std::string_view, std::span<const double>, const char*, void (*)(), Hidden, Either>);

TEST(Codec, CarriesAStructOfNumbers) {
  Numbers numbers{.colour = Numbers::Colour::green, .bits = 5, .maybe = 7, .z = {1, 2}};
  numbers.many[2999] = 0.25;
  std::string bytes;
  Codec<Numbers>::write(numbers, bytes);
  std::string_view rest = bytes;
  const Numbers back = Codec<Numbers>::read(rest);
  EXPECT_TRUE(back.colour == numbers.colour && back.bits == 5 && back.many[2999] == 0.25 && back.maybe == 7 &&
              back.z == numbers.z && rest.empty());
}

}  // namespace halocline::test::codec
