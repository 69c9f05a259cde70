"""Fields on disk."""

from collections.abc import Mapping
from typing import NamedTuple

from . import _core
from ._boundary import AnyField
from ._cells import Grid, PerAxis, integers, per_axis
from ._program import AnyPath


class Stamp(NamedTuple):
    """When and where the fields of an HDF5 file are."""

    step: int
    time: float
    origin: tuple[float, ...]
    spacing: tuple[float, ...]


def write_fields(grid: Grid, path: AnyPath, fields: Mapping[str, AnyField] | AnyField, *, step: int = 0,
                 time: float = 0, origin: PerAxis[float] = 0, spacing: PerAxis[float] = 1) -> None:
    """Writes the fields' own points, and replaces the file whole or not at all. Collective.

    NAME.h5 gets a dataset for each, and NAME.xmf for ParaView. Any other name is a .npy file of one field.
    """
    named = fields if isinstance(fields, Mapping) else {"u": fields}
    _core.write_fields(grid._native, path, list(named), tuple(named.values()),
                       (integers(step, "step")[0], time, per_axis(origin, grid.ndim, "origin", 0),
                        per_axis(spacing, grid.ndim, "spacing", 1)))


def read_fields(grid: Grid, path: AnyPath, fields: Mapping[str, AnyField] | AnyField) -> Stamp:
    """Fills their own points from a file of any layout. A field without a name gets its only array. Collective."""
    named = fields if isinstance(fields, Mapping) else {"": fields}
    step, time, origin, spacing = _core.read_fields(grid._native, path, list(named), tuple(named.values()))
    return Stamp(step, time, tuple(origin[:grid.ndim]), tuple(spacing[:grid.ndim]))


def list_fields(path: AnyPath) -> dict[str, tuple[tuple[int, ...], str]]:
    """The shape and the type of each array in a file. The array of a .npy file has no name."""
    return {name: (tuple(shape), kind) for name, shape, kind in _core.list_arrays(path)}
