"""The neural ensemble as an estimator for scikit-learn 1.6 or later."""

import importlib
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._solvers import train

# scikit-learn has no type annotations.
_base: Any = importlib.import_module("sklearn.base")
_utils: Any = importlib.import_module("sklearn.utils")
_validation: Any = importlib.import_module("sklearn.utils.validation")

__all__ = ["EnsembleRegressor"]


def _dense(rows: Any) -> Any:
    return rows.toarray() if hasattr(rows, "toarray") else rows


class EnsembleRegressor(_base.RegressorMixin, _base.BaseEstimator):  # type: ignore[misc]
    """The mean of small networks that are trained to err in opposite directions. docs/rlnc.md has the parameters.

    It standardises the inputs and the target itself, and fills and marks gaps. Each process trains alone, on its own
    threads; `halocline.train` shares the work between ranks.
    """

    def __init__(self, *, learners: int = 50, hidden: int = 10, order: int = 1, eta: float | None = None,
                 epochs: int = 100, batch: int = 32, learning_rate: float | None = None, decay: float | None = None,
                 precision: Literal["single", "double"] = "single", random_state: Any = 0) -> None:
        self.learners = learners
        self.hidden = hidden
        self.order = order
        self.eta = eta
        self.epochs = epochs
        self.batch = batch
        self.learning_rate = learning_rate
        self.decay = decay
        self.precision = precision
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> "EnsembleRegressor":
        X, y = _validation.validate_data(self, X, y, accept_sparse="csr", ensure_all_finite="allow-nan", y_numeric=True)
        settings = self.get_params()
        seed = settings.pop("random_state")
        if not isinstance(seed, int | np.integer):
            seed = _utils.check_random_state(seed).randint(2**31 - 1)
        self.ensemble_ = train(_dense(X), y, _core.alone(), seed=seed, **settings)
        return self

    def predict(self, X: ArrayLike, return_std: bool = False) -> NDArray[np.float64] | tuple[NDArray[np.float64], ...]:
        """With `return_std`, also the standard deviation of the members' predictions."""
        _validation.check_is_fitted(self)
        rows = _dense(_validation.validate_data(self, X, accept_sparse="csr", ensure_all_finite="allow-nan",
                                                reset=False))
        return self.ensemble_.predict_with_spread(rows) if return_std else self.ensemble_.predict(rows)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags
