#include <algorithm>
#include <span>

#include <halocline/base/refusal.hpp>
#include <halocline/comm/condition.hpp>

namespace halocline {

Condition Condition::with(Kind kind, std::span<const double> numbers) {
  Condition condition{kind, static_cast<int>(numbers.size())};
  refuse_if(condition.count < 1 || condition.count > max_numbers,
            "a boundary condition takes 1 to {} numbers, not {}{}", max_numbers, condition.count,
            numbers.empty() ? "" : "; for more components, C++ has functors");
  std::ranges::copy(numbers, condition.numbers.data());
  return condition;
}

namespace detail {

WallReads reads_of(const Condition& condition, const WallAbilities& abilities) {
  using Kind = Condition::Kind;
  refuse_if(condition.count > 1 && condition.count != abilities.components,
            "a boundary condition has {} numbers, for a field of {} component(s)", condition.count,
            abilities.components);
  const auto not_one = [](double sign) { return sign != 1; };
  const bool scales = std::ranges::any_of(std::span(condition.numbers.data(), condition.count), not_one);
  switch (condition.kind) {
    case Kind::none:
      return WallReads::no_condition;
    case Kind::value:
      refuse_if(!abilities.numbers, "a boundary value needs a scalar type that is a number; use a functor");
      return WallReads::edge;
    case Kind::zero_gradient:
      return WallReads::edge;
    case Kind::mirror:
      refuse_if(scales && !abilities.numbers, "a mirror's sign needs a scalar type that is a number; use a functor");
      return WallReads::mirrored;
    case Kind::functor:
      refuse_if(!abilities.functor, "a boundary condition calls for a functor, but its Boundary was made without one");
      break;
  }
  return WallReads::inside;
}

WallNeeds needs_of(const Conditions& conditions, int dimensions, const WallAbilities& abilities) {
  WallNeeds needs{};
  for (int axis = 0; axis < dimensions; ++axis)
    needs[axis] = {reads_of(conditions[axis][0], abilities), reads_of(conditions[axis][1], abilities)};
  return needs;
}

}  // namespace detail
}  // namespace halocline
