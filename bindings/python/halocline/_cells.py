"""Grids and index lists."""

import operator
from collections.abc import Iterable, Sequence
from typing import Any, Literal, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _core
from ._core import InputError
from ._ranks import Comm, communicator

T = TypeVar("T")
PerAxis: TypeAlias = T | Sequence[T]
Slices: TypeAlias = tuple[slice, ...]
MAX_DIMENSIONS = 3


def per_axis(values: Any, dimensions: int, name: str, beyond: Any) -> list[Any]:
    """From one value for all axes or one for each, always three."""
    each = list(values) if isinstance(values, Iterable) else dimensions * [values]
    if len(each) != dimensions:
        raise InputError(f"{name} has {len(each)} values, for a grid of {dimensions} dimension(s)")
    return each + (MAX_DIMENSIONS - dimensions) * [beyond]


def integers(values: Any, name: str) -> list[int]:
    try:
        return [operator.index(value) for value in (values if isinstance(values, Iterable) else [values])]
    except TypeError:
        raise InputError(f"{name} must be integers, not {values!r}") from None


def with_components(shape: Sequence[int], components: PerAxis[int]) -> tuple[int, ...]:
    return (*shape, *integers(components, "components"))


class Grid:
    """A structured grid of 1 to 3 dimensions, cut into a block for each rank. Making one is collective.

    Widths, `periodic` and `blocks` take one value, or one for each axis. `order` is that of the arrays that `zeros`
    makes; a Halo takes arrays of any order.
    """

    def __init__(self, shape: PerAxis[int], comm: Comm = None, *, halo_width: PerAxis[int] = 1,
                 periodic: PerAxis[bool] = False, corners: bool = False, lower_width: PerAxis[int] | None = None,
                 upper_width: PerAxis[int] | None = None, ghosts_past_edges: bool = True, blocks: PerAxis[int] = 0,
                 block_sizes: Sequence[Sequence[int]] = (), node_aware: bool = True,
                 order: Literal["C", "F"] = "C") -> None:
        extents = integers(shape, "shape")
        options = _options(len(extents), halo_width, periodic, corners, lower_width, upper_width, ghosts_past_edges,
                           order, blocks, block_sizes, node_aware)
        self._native, self._order = _core.Grid.cut(communicator(comm), extents, options), order

    @classmethod
    def from_own_block(cls, lo: PerAxis[int], hi: PerAxis[int], comm: Comm = None, *, halo_width: PerAxis[int] = 1,
                       periodic: PerAxis[bool] = False, corners: bool = False, lower_width: PerAxis[int] | None = None,
                       upper_width: PerAxis[int] | None = None, ghosts_past_edges: bool = True,
                       order: Literal["C", "F"] = "C") -> "Grid":
        """For a program that has cut its grid already: this rank has the cells from `lo` up to `hi`."""
        first, last = integers(lo, "lo"), integers(hi, "hi")
        options = _options(len(first), halo_width, periodic, corners, lower_width, upper_width, ghosts_past_edges,
                           order)
        return cls._of(_core.Grid.join(communicator(comm), first, last, options), order)

    def staggered(self, axes: PerAxis[bool]) -> "Grid":
        """The same blocks, for points that lie between the cells along these axes."""
        return self._of(self._native.staggered(list(map(bool, per_axis(axes, self.ndim, "axes", False)))), self._order)

    def zeros(self, dtype: DTypeLike = float, components: PerAxis[int] = ()) -> NDArray[Any]:
        """An array for the block and its ghosts, with last indices for any components."""
        return np.zeros(with_components(self.padded_shape, components), dtype, self._order)

    @property
    def comm(self) -> _core.Communicator:
        return self._native.communicator

    @property
    def ndim(self) -> int:
        return self._native.dimensions

    @property
    def shape(self) -> tuple[int, ...]:
        """Of the whole grid."""
        return tuple(self._native.domain[1][:self.ndim])

    @property
    def blocks(self) -> tuple[int, ...]:
        """How many lie along each axis."""
        return tuple(self._native.blocks[:self.ndim])

    @property
    def padded_shape(self) -> tuple[int, ...]:
        """Of this rank's arrays."""
        return tuple(max(hi - lo, 0) for lo, hi in zip(*self._native.padded_block))[:self.ndim]

    @property
    def origin(self) -> tuple[int, ...]:
        """The global index of an array's first element."""
        return tuple(self._native.padded_block[0][:self.ndim])

    @property
    def block(self) -> Slices:
        """This rank's cells, in the whole grid: u[grid.owned] = whole[grid.block]."""
        return tuple(map(slice, *self._native.block))[:self.ndim]

    @property
    def owned(self) -> Slices:
        """The same cells in the rank's arrays."""
        return self._local(self._native.block)

    @property
    def interior(self) -> Slices:
        """Those of them that may be updated while an exchange is in flight."""
        return self._local(self._native.interior_block)

    @property
    def boundary(self) -> list[Slices]:
        """The others, each once."""
        return [self._local(box) for box in self._native.boundary_blocks]

    def __repr__(self) -> str:
        return f"<halocline.Grid of {self.shape} in {self.blocks} blocks>"

    def _local(self, box: tuple[list[int], list[int]]) -> Slices:
        return tuple(slice(lo - first, max(hi, lo) - first) for lo, hi, first in zip(*box, self.origin))

    @classmethod
    def _of(cls, native: _core.Grid, order: Literal["C", "F"]) -> "Grid":
        grid = cls.__new__(cls)
        grid._native, grid._order = native, order
        return grid


def _options(dimensions: int, halo_width: PerAxis[int], periodic: PerAxis[bool], corners: bool,
             lower_width: PerAxis[int] | None, upper_width: PerAxis[int] | None, ghosts_past_edges: bool, order: str,
             blocks: PerAxis[int] = 0, block_sizes: Sequence[Sequence[int]] = (),
             node_aware: bool = True) -> _core.GridOptions:
    def whole(values: PerAxis[int], name: str) -> list[int]:
        return integers(per_axis(values, dimensions, name, 0), name)

    if not 1 <= dimensions <= MAX_DIMENSIONS:
        raise InputError(f"a grid has 1 to {MAX_DIMENSIONS} dimensions, not {dimensions}")
    if order not in ("C", "F"):
        raise InputError(f"order is 'C' or 'F', not {order!r}")
    both = whole(halo_width, "halo_width")
    return _core.GridOptions(both if lower_width is None else whole(lower_width, "lower_width"),
                             both if upper_width is None else whole(upper_width, "upper_width"), bool(corners),
                             list(map(bool, per_axis(periodic, dimensions, "periodic", False))),
                             whole(blocks, "blocks"),
                             [integers(sizes, "block_sizes") for sizes in block_sizes], bool(ghosts_past_edges),
                             bool(node_aware), order == "F")


def _ids(ids: ArrayLike, name: str) -> NDArray[np.int64]:
    array = np.asarray(ids)
    if array.ndim != 1 or (array.size > 0 and array.dtype.kind not in "iu"):
        raise InputError(f"{name} must be a list of integers, not an array of {array.dtype} and shape {array.shape}")
    return np.ascontiguousarray(array, np.int64)


class IndexMap:
    """Items with global ids, of which each rank owns some and needs copies of others. Making one is collective.

    An array has first the owned items and then the needed ones, each in the order given.
    """

    def __init__(self, owned: ArrayLike, needed: ArrayLike, comm: Comm = None) -> None:
        own, ghosts = _ids(owned, "owned"), _ids(needed, "needed")
        self._native = _core.IndexLists(communicator(comm), own, ghosts)
        self.ids: NDArray[np.int64] = np.concatenate([own, ghosts])
        self.owned = slice(0, len(own))
        self.ghosts = slice(len(own), len(self.ids))

    @property
    def comm(self) -> _core.Communicator:
        return self._native.communicator

    def find(self, id: int) -> int | None:
        """The lowest local index with this id."""
        return self._native.find(id)

    def zeros(self, dtype: DTypeLike = float, components: PerAxis[int] = ()) -> NDArray[Any]:
        return np.zeros(with_components([len(self.ids)], components), dtype)


def exact_sum(terms: ArrayLike, comm: Comm = None) -> float:
    """The sum of all ranks' terms, exact until one final rounding, and so the same in any layout. Collective."""
    given = terms.data[~terms.mask] if isinstance(terms, np.ma.MaskedArray) else np.atleast_1d(terms)
    return _core.exact_sum(communicator(comm), given)
