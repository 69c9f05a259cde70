"""50 bagged scikit-learn MLPs, 10 tanh units, 100 epochs: bagging.py TRAIN.csv TEST.csv (target last). Prints JSON."""

import importlib
import json
import sys
import time
import warnings
from typing import Any

import numpy as np

# scikit-learn has no type annotations.
ensemble: Any = importlib.import_module("sklearn.ensemble")
neural_network: Any = importlib.import_module("sklearn.neural_network")


class RowResampledMLP(neural_network.MLPRegressor):  # type: ignore[misc]
    """Hides sample_weight, so that bagging resamples rows; with weights, an all-zero last batch crashes."""

    def fit(self, X: Any, y: Any) -> Any:
        return super().fit(X, y)


def bagged_networks() -> Any:
    learner = RowResampledMLP(hidden_layer_sizes=(10,), activation="tanh", max_iter=100, n_iter_no_change=100,
                              learning_rate_init=0.01)
    return ensemble.BaggingRegressor(learner, n_estimators=50, random_state=0)


def main(*paths: str) -> None:
    warnings.filterwarnings("ignore", "Stochastic Optimizer: Maximum iterations")
    train, test = (np.loadtxt(path, delimiter=",", skiprows=1) for path in paths)
    mean, spread = train.mean(0), train.std(0)
    train, test = (train - mean) / spread, (test - mean) / spread
    started = time.perf_counter()
    bag = bagged_networks().fit(train[:, :-1], train[:, -1])
    seconds = time.perf_counter() - started
    mse = float(np.mean((bag.predict(test[:, :-1]) - test[:, -1]) ** 2) * spread[-1] ** 2)
    print(json.dumps({"seconds": seconds, "test_mse": mse}))


if __name__ == "__main__":
    main(*sys.argv[1:])
