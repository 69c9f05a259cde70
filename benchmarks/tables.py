#!/usr/bin/env python3
"""Test error and training time of `run rlnc` on tables as they are, beside scikit-learn's bagged networks and its
HistGradientBoostingRegressor: tables.py FILE.csv:TARGET[:IGNORED,...]... Needs pandas and scikit-learn. All three get
one core, their defaults, the same columns and the same test rows."""

import importlib
import os
import sys
import time
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from bagging import bagged_networks
from jobs import run

# These have no type annotations.
pandas: Any = importlib.import_module("pandas")
ensemble: Any = importlib.import_module("sklearn.ensemble")
threadpoolctl: Any = importlib.import_module("threadpoolctl")


def read_table(path: str, target: str, ignored: list[str]) -> tuple[Any, Any, Any]:
    """The inputs, with dates as numbers and text as categories; the target; and which rows are held out."""
    frame = pandas.read_csv(path, na_values="?").dropna(subset=target).drop(columns=ignored)
    frame = frame.drop(columns=[name for name in frame if name.startswith("Unnamed")])
    held = np.arange(len(frame)) % 5 == 4
    for name in frame.select_dtypes(exclude="number"):
        dates = pandas.to_datetime(frame[name].astype(str), format="ISO8601", errors="coerce")
        if dates.notna().all():
            frame[name] = dates.astype("int64").astype(float)
        elif frame[name][~held].nunique() > min(max(sum(~held) // 2, 10), 255):
            del frame[name]
        else:
            frame[name] = frame[name].astype("category")
    return frame.drop(columns=target), frame[target].to_numpy(float), held


def for_networks(x: Any, held: Any) -> Any:
    """Standardised, with gaps filled and marked, and with a column for each category."""
    numbers = x.select_dtypes("number")
    standard = ((numbers - numbers[~held].mean()) / numbers[~held].std()).fillna(0)
    marks = numbers.isna().loc[:, numbers[~held].isna().any()]
    categories = [pandas.get_dummies(x[name], dummy_na=x[name].isna().any()) for name in x.select_dtypes("category")]
    return np.column_stack([standard, marks, *categories]).astype(float)


def try_peer(estimator: Any, x: Any, y: Any, held: Any) -> tuple[float, float]:
    mean, spread = y[~held].mean(), y[~held].std()
    started = time.perf_counter()
    estimator.fit(x[~held], (y[~held] - mean) / spread)
    seconds = time.perf_counter() - started
    return float(np.mean((mean + spread * estimator.predict(x[held]) - y[held])**2)), seconds


def main(*tables: str) -> None:
    warnings.filterwarnings("ignore", "Stochastic Optimizer: Maximum iterations")
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    threadpoolctl.threadpool_limits(1)
    print("| Table | Rows | Halocline: RMSE, s | Bagged networks | Gradient boosting |\n|---|---|---|---|---|")
    for table in tables:
        path, target, *ignored = table.split(":")
        ours = run("1x1x1", f"run rlnc --data {path} --target {target}" + "".join(f" --ignore {a}" for a in ignored))
        x, y, held = read_table(path, target, [name for names in ignored for name in names.split(",")])
        assert (ours["train_rows"], ours["test_rows"]) == (sum(~held), sum(held))
        results = [(ours["result"]["test_mse"], ours["seconds"]),
                   try_peer(bagged_networks(), for_networks(x, held), y, held),
                   try_peer(ensemble.HistGradientBoostingRegressor(random_state=0), x, y, held)]
        print(f"| {Path(path).stem}: {target} | {len(y)} |",
              *(f"{mse**0.5:.4g}, {seconds:.2g} |" for mse, seconds in results), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
