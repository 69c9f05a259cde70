from collections.abc import Sequence
from typing import Literal, NamedTuple

from . import _core
from ._boundary import AnyField
from ._cells import Grid, IndexMap
from ._machine import AnyMachine, machine_text


class Connection(NamedTuple):
    peer: int
    mechanism: str
    send_bytes: int
    receive_bytes: int
    reason: str


class Transfers(NamedTuple):
    messages: int
    bytes: int


class Halo(_core.Halo):
    """A plan, built once and run many times, that fills the ghosts of arrays in place. Making one is collective.

    A step takes any of the arrays that it was made `like`, or others with their shapes, strides and item sizes. All
    ranks name the same ones in the same order. With `threads` other than 1, Kokkos's threads pack large faces.
    """

    def __init__(self, cells: Grid | IndexMap, *like: AnyField | Sequence[AnyField],
                 transport: Literal["auto", "window", "message"] = "auto", machine: AnyMachine | None = None,
                 shifts: bool = False, threads: int = 1) -> None:
        if not isinstance(cells, Grid | IndexMap):
            raise _core.InputError(f"a halo is made for a Grid or an IndexMap, not for a {type(cells).__name__}")
        super().__init__(cells._native, like, transport, shifts, None if machine is None else machine_text(machine),
                         threads)

    @property
    def connections(self) -> list[Connection]:
        """How this rank reaches each neighbour."""
        return [Connection(*one) for one in self._connections()]

    @property
    def traffic(self) -> dict[str, Transfers]:
        """What this rank has sent so far, by mechanism."""
        return {mechanism: Transfers(*sent) for mechanism, sent in self._traffic().items()}
