"""What can be said of a field: where its components are, and what lies beyond its walls."""

from typing import Any, Literal, NamedTuple, TypeAlias

from numpy.typing import NDArray

from ._cells import MAX_DIMENSIONS
from ._core import Field, InputError

AnyField: TypeAlias = NDArray[Any] | Field
SIDES = ("lower", "upper")


class Condition(NamedTuple):
    """For one wall. By default there is none, and the ghosts stay as they are."""

    kind: str = "none"
    numbers: tuple[float, ...] = ()


def value(*values: float) -> Condition:
    """Each ghost has this value, or each of its components has one of these."""
    return Condition("value", values)


def mirror(*signs: float) -> Condition:
    """Each ghost is its mirror image in the wall, times any sign, or one for each component."""
    return Condition("mirror", signs or (1,))


def zero_gradient() -> Condition:
    """Each ghost is the outermost point in its line."""
    return Condition("zero_gradient")


class Boundary:
    """A field's condition at each edge that does not wrap."""

    def __init__(self, everywhere: Condition = Condition()) -> None:
        self._walls = {(axis, side): everywhere for axis in range(MAX_DIMENSIONS) for side in SIDES}

    def set(self, axis: int, condition: Condition, side: Literal["lower", "upper"] | None = None) -> "Boundary":
        """By default on both sides."""
        for one in SIDES if side is None else [side]:
            if (axis, one) not in self._walls:
                raise InputError(f"a boundary has the axes 0 to 2 and the sides {SIDES}, not {axis!r} and {one!r}")
            self._walls[axis, one] = condition
        return self


def _marked(field: AnyField) -> Field:
    return field if isinstance(field, Field) else Field(field)


def with_boundary(field: AnyField, boundary: Boundary | Condition) -> Field:
    """To give to a step of a Halo, which then also fills the ghosts beyond walls."""
    if not isinstance(boundary, Boundary | Condition):
        raise InputError(f"a boundary is a Boundary, or a condition such as value(0), not {boundary!r}")
    walls = (boundary if isinstance(boundary, Boundary) else Boundary(boundary))._walls
    return _marked(field).with_walls([(axis, SIDES.index(side), kind, list(map(float, numbers)))
                                      for (axis, side), (kind, numbers) in walls.items()])


def components_first(field: AnyField) -> Field:
    """For an array whose leading indices are a cell's components, as in u[c, i, j]."""
    return _marked(field).with_components_first()
