"""Figures from contenders that take turns. A ratio is taken within each turn, so a slow spell touches both sides."""

import statistics
from collections.abc import Callable
from typing import Any

Turn = dict[str, Any]  # each contender's JSON


def show(turns: list[Turn], label: str, figure: Callable[[Turn], Any]) -> None:
    values = [figure(turn) for turn in turns]
    print(f"{label:50} median {statistics.median(values):<9.4g} from {min(values):.4g} to {max(values):.4g}")


def show_ratio(turns: list[Turn], top: str, bottom: str) -> None:
    show(turns, f"time of '{top}' / '{bottom}'", lambda turn: turn[top]["seconds"] / turn[bottom]["seconds"])


def show_prediction(turns: list[Turn], name: str) -> None:
    show(turns, f"predicted / measured in '{name}'",
         lambda turn: turn[name]["predicted_seconds"] / turn[name]["seconds"])
