"""Heat, waves, matrix products and neural ensembles. All ranks make each call together."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _core
from ._cells import Grid, integers, per_axis
from ._core import InputError
from ._ranks import Comm, agreed, communicator


def need(solver: str, package: str) -> None:
    if not hasattr(_core, solver):
        raise _core.Error(f"this build has no {solver}, because {package} was not found; install that, and build again")


def readable(values: ArrayLike, name: str, indices: Sequence[int], dtype: DTypeLike = np.float64) -> NDArray[Any]:
    """As a solver takes its input. It is copied only if its type is another, or it is reversed. Masked is NaN."""
    try:
        if isinstance(values, np.ma.MaskedArray):
            values = np.where(values.mask, np.nan, values.data)
        array: NDArray[Any] = np.require(np.asarray(values).astype(dtype, casting="same_kind", copy=False), None, "A")
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be real numbers: {error}") from None
    if array.ndim not in indices:
        raise InputError(f"{name} must have {' or '.join(map(str, indices))} indices, not the shape {array.shape}")
    return array if all(stride >= 0 and stride % array.itemsize == 0 for stride in array.strides) else array.copy()


def diffuse(grid: Grid, u: NDArray[np.float64], steps: int, rate: float = 0.1) -> None:
    """Takes the own cells of `u` through the steps of docs/heat.md, in place."""
    with agreed(grid.comm):
        if not isinstance(u, np.ndarray) or u.dtype != np.float64 or not u.flags.writeable:
            raise InputError("u must be an array of float64 that can be written")
    _core.diffuse(grid._native, u, steps, rate)


class Seismogram(NamedTuple):
    field: NDArray[np.float32]
    traces: NDArray[np.float64]
    time_step: float
    frequency: float


def propagate(grid: Grid, speeds: ArrayLike, steps: int, *, sources: Sequence[Sequence[int]],
              receivers: Sequence[Sequence[int]] = (), order: int = 8, spacing: float = 10,
              time_step: float | None = None, frequency: float | None = None) -> Seismogram:
    """Sends the pulse of docs/wave.md through a medium at rest, whose `speeds` are a field of the grid.

    Sources and receivers are cells' global indices. The traces have a row a step, and a column a receiver.
    """
    def cells(points: Sequence[Sequence[int]], name: str) -> list[list[int]]:
        return [per_axis(integers(point, name), grid.ndim, name, 0) for point in points]

    with agreed(grid.comm):
        medium, field = readable(speeds, "speeds", [grid.ndim], np.float32), grid.zeros(np.float32)
        if medium.shape != field.shape:
            raise InputError(f"the speeds have the shape {medium.shape}, but a field of this grid has {field.shape}")
    traces, step, peak = _core.propagate(grid._native, medium[grid.owned], field[grid.owned], steps, order, spacing,
                                         time_step, frequency, cells(sources, "a source"),
                                         cells(receivers, "a receiver"))
    return Seismogram(field, traces.reshape(steps, len(receivers)), step, peak)


def multiply(a: ArrayLike | None, b: ArrayLike | None, comm: Comm = None) -> NDArray[np.float64] | None:
    """a @ b, with the work shared by all ranks. Only rank 0 gives the operands, and gets the product."""
    need("multiply", "Kokkos Kernels")
    ranks = communicator(comm)
    left = right = np.empty((0, 0))
    with agreed(ranks):
        if ranks.rank == 0:
            left, right = readable(np.asanyarray(a), "a", [2]), readable(np.asanyarray(b), "b", [1, 2])
    product = np.empty((len(left), *right.shape[1:]))
    _core.multiply(ranks, left, right, product)
    return product if ranks.rank == 0 else None


class Ensemble:
    """As `train` gives it. It can be pickled."""

    def __init__(self, native: "_core.Ensemble") -> None:
        self._native = native

    def predict(self, x: ArrayLike) -> NDArray[np.float64]:
        """The mean of the members' predictions. It does not communicate."""
        return self.predict_with_spread(x)[0]

    def predict_with_spread(self, x: ArrayLike) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Their mean and their standard deviation."""
        rows = readable(x, "x", [2])
        y, spread = np.empty(len(rows)), np.empty(len(rows))
        self._native.predict(rows, y, spread)
        return y, spread


def train(x: ArrayLike | None, y: ArrayLike | None, comm: Comm = None, *, learners: int = 50, hidden: int = 10,
          order: int = 1, eta: float | None = None, epochs: int = 100, batch: int = 32,
          learning_rate: float | None = None,
          decay: float | Literal["auto"] | None = None, precision: Literal["single", "double"] = "single",
          seed: int = 0) -> Ensemble:
    """The networks of docs/rlnc.md learn y from the rows of x. Only rank 0 gives those, and all get the ensemble.

    NaN is a gap, and a row without a target is left out.
    """
    need("train", "Random123")
    if precision not in ("single", "double"):
        raise InputError(f"precision is 'single' or 'double', not {precision!r}")
    ranks = communicator(comm)
    with agreed(ranks):
        rows = readable(np.asanyarray(x), "x", [2]) if ranks.rank == 0 else np.empty((0, 0))
        targets = readable(np.asanyarray(y), "y", [1]) if ranks.rank == 0 else np.empty(0)
    learners, hidden, order, epochs, batch, seed = integers([learners, hidden, order, epochs, batch, seed],
                                                            "learners, hidden, order, epochs, batch and seed")
    decay = None if decay == "auto" else decay
    coupling = 0.95 / max(order, 1) if eta is None else eta
    settings = _core.Training(learners, hidden, order, coupling, epochs, batch, learning_rate, decay,
                              precision == "double",
                              seed)
    return Ensemble(_core.train(ranks, rows, targets, settings))
