"""Likelihood fits."""

import math
import os
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._commands import Logs, fit_machine
from ._core import InputError
from ._machine import AnyMachine, Machine
from ._program import AnyPath
from ._ranks import Comm, agreed, communicator
from ._samples import sample_of
from ._solvers import need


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

    def add_sample(self, name: str) -> None:
        """For a simultaneous fit. The observables and species that follow are this sample's."""
        self._native.add_sample(name)

    def add_species(self, name: str, events: str | float, *densities: str) -> None:
        """With its yield, and a density for each observable."""
        self._native.add_species(name, str(events), densities)


def read_model(path: AnyPath) -> Model:
    """Of a model file, as the program's --model takes it."""
    model = Model()
    need("parse_model", "toml++")
    try:
        model._native = _core.parse_model(Path(path).read_text("utf-8-sig"), os.fspath(path))
    except (OSError, UnicodeError) as error:
        raise InputError(f"{os.fspath(path)}: cannot read this as UTF-8 text: {error}") from None
    return model


@dataclass(frozen=True)
class Projection:
    """An observable's histogram beside the model, in events a bin. `species` has each one's part of `model`."""

    edges: NDArray[np.float64]
    data: NDArray[np.float64]
    data_errors: NDArray[np.float64]
    model: NDArray[np.float64]
    species: dict[str, NDArray[np.float64]]
    pulls: NDArray[np.float64]
    chi2: float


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
    projections: dict[str, Projection]

    @property
    def valid(self) -> bool:
        return not self.failure


@overload
def fit(model: Model | AnyPath, data: Any, /, comm: Comm = None, *, weights: Any = None, minos: Sequence[str] = (),
        bins: int = 50) -> Fit: ...


@overload
def fit(*, link: Logs | None = None, log: Logs | None = None, machine: AnyMachine | None = None,
        **options: Any) -> Machine: ...


def fit(*arguments: Any, **options: Any) -> Fit | Machine:
    """fit(model, data) fits a likelihood; fit(link=..., log=...) fits a machine to logs, as `fit_machine` does.

    The model may be a file's path. The data is anything with a column named for each observable, such as a DataFrame,
    a dict or a ROOT tree; an array with a row for each event; or a histogram. `weights` is a column's name or an array.
    For a model with samples, the data is a dict by sample, and `weights` may be one. Each rank gives its own part.
    """
    return _fit_data(*arguments, **options) if arguments else fit_machine(**options)


def _by_sample(given: Any, names: Sequence[str], what: str) -> Mapping[str, Any]:
    if names == [""]:
        return {"": given}
    if not isinstance(given, Mapping) or not set(given) <= set(names):
        raise InputError(f"{what} must be a dict by the model's samples, which are {', '.join(names)}")
    return given


def _fit_data(model: Model | AnyPath, data: Any, comm: Comm = None, *, weights: Any = None, minos: Sequence[str] = (),
              bins: int = 50) -> Fit:
    ranks = communicator(comm)
    with agreed(ranks):
        native = (model if isinstance(model, Model) else read_model(model))._native
        names = list(native.observables)
        parts = _by_sample(data, names, "the data")
        if absent := [name for name in names if name not in parts]:
            raise InputError(f"there is no data for the sample '{absent[0]}'")
        weights = (dict.fromkeys(names, weights) if weights is None or isinstance(weights, str)
                   else _by_sample(weights, names, "the weights"))
        samples = [sample_of(parts[name], columns, weights.get(name)) for name, columns in native.observables.items()]
        if not 0 <= bins <= 10_000:
            raise InputError(f"a projection has up to 10000 bins, not {bins}")
    result = _core.fit(ranks, native, samples, [minos] if isinstance(minos, str) else minos, bins)
    remarks = result["warnings"] + ([f"the fit is not valid: {result['failure']}"] if result["failure"] else [])
    for remark in remarks if ranks.rank == 0 else []:
        warnings.warn(remark, stacklevel=3)
    count = math.isqrt(len(result["covariance"]))
    return Fit(**result | {"covariance": result["covariance"].reshape(count, count),
                           "projections": {name: Projection(**one) for name, one in result["projections"].items()}})
