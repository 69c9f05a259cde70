#include "arguments.hpp"

#include <halocline/base/refusal.hpp>

namespace halocline::stencil {

WallRule rule_of(const Condition& condition, bool has_functor) {
  refuse_if(condition.count > 1, "a boundary condition has {} numbers, for a field of 1 component", condition.count);
  switch (condition.kind) {
    case Condition::Kind::none:
      return {WallRule::Kind::kept};
    case Condition::Kind::value:
      return {WallRule::Kind::value, condition.numbers[0]};
    case Condition::Kind::mirror:
      return {WallRule::Kind::mirror, condition.numbers[0]};
    case Condition::Kind::zero_gradient:
      return {WallRule::Kind::zero_gradient};
    case Condition::Kind::functor:
      break;
  }
  refuse_if(!has_functor, "a boundary condition calls for a functor, but its Boundary was made without one");
  return {WallRule::Kind::functor};
}

}  // namespace halocline::stencil
