"""Likelihood fits."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._commands import Logs, fit_machine
from ._machine import AnyMachine, Machine
from ._ranks import Comm, communicator
from ._solvers import need, readable


class Model:
    """Observables, parameters and then species, with the formulas of docs/mlfit.md."""

    def __init__(self) -> None:
        need("fit", "Minuit2 or Random123")
        self._native = _core.Model()

    def add_observable(self, name: str, low: float, high: float) -> None:
        self._native.add_observable(name, (low, high))

    def add_parameter(self, name: str, start: float, *, limits: tuple[float, float] = (-math.inf, math.inf),
                      constraint: tuple[float, float] | None = None, per_event: bool = False,
                      fixed: bool = False) -> None:
        """A constraint is a mean and a sigma. With `per_event`, all numbers are multiplied by the number of events."""
        self._native.add_parameter(name, start, limits, constraint, per_event, fixed)

    def add_species(self, name: str, events: str | float, *densities: str) -> None:
        """With its yield, and a density for each observable."""
        self._native.add_species(name, str(events), densities)


@dataclass(frozen=True)
class Fit:
    """Of the free parameters. Unless it is valid, `failure` says why, and there are no errors."""

    failure: str
    nll: float
    values: dict[str, float]
    errors: dict[str, float]
    minos: dict[str, tuple[float | None, float | None]]
    covariance: NDArray[np.float64]
    warnings: list[str]

    @property
    def valid(self) -> bool:
        return not self.failure


@overload
def fit(model: Model, data: ArrayLike, /, comm: Comm = None, *, minos: Sequence[str] = ()) -> Fit: ...


@overload
def fit(*, link: Logs | None = None, log: Logs | None = None, machine: AnyMachine | None = None,
        **options: Any) -> Machine: ...


def fit(*arguments: Any, **options: Any) -> Fit | Machine:
    """fit(model, data) fits a likelihood; fit(link=..., log=...) fits a machine to logs, as `fit_machine` does.

    Each rank gives its own events: a row for each, with a column for each observable and then any weights.
    """
    return _fit_events(*arguments, **options) if arguments else fit_machine(**options)


def _fit_events(model: Model, data: ArrayLike, comm: Comm = None, *, minos: Sequence[str] = ()) -> Fit:
    result = _core.fit(communicator(comm), model._native, readable(data, "data", [1, 2]), minos)
    count = math.isqrt(len(result["covariance"]))
    return Fit(**result | {"covariance": result["covariance"].reshape(count, count)})
