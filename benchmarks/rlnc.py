#!/usr/bin/env python3
"""Times `run rlnc` on Friedman's problem: beside scikit-learn, on two cores, at ten times the rows, and against its
prediction."""

import argparse
import math
import random
import shlex
import tempfile
from pathlib import Path

from jobs import output_of, run
from turns import Turn, show, show_prediction, show_ratio

PEER = Path(__file__).with_name("bagging.py")
ROWS = 2500
LAYOUTS = ["1x1x1", "1x2x1", "1x1x2"]
ONE_CORE = "1x1x1, 50 learners"


def write_friedman(path: Path, rows: int, dice: random.Random) -> Path:
    lines = [",".join([*(f"x{i}" for i in range(1, 11)), "y"])]
    for _ in range(rows):
        x = [dice.random() for _ in range(10)]
        y = 10 * math.sin(math.pi * x[0] * x[1]) + 20 * (x[2] - 0.5)**2 + 10 * x[3] + 5 * x[4] + dice.gauss(0, 1)
        lines.append(",".join(map(str, [*x, y])))
    path.write_text("\n".join([*lines, ""]))
    return path


def beside_bagging(python: str, folder: Path, repeats: int) -> list[Turn]:
    """Each turn has new rows, the same for both."""
    turns = []
    for seed in range(repeats):
        dice = random.Random(seed)
        train, test = write_friedman(folder / "a.csv", ROWS, dice), write_friedman(folder / "b.csv", 2 * ROWS, dice)
        peer = output_of(["taskset", "-c", "0", *shlex.split(python), PEER, train, test])
        line = f"run rlnc --data {train} --test {test} --target y"
        turns.append({"scikit-learn": peer, "single": run("1x1x1", line),
                      "double": run("1x1x1", f"{line} --precision double")})
    show(turns, "scikit-learn, s", lambda turn: turn["scikit-learn"]["seconds"])
    show_ratio(turns, "scikit-learn", "single")
    show_ratio(turns, "scikit-learn", "double")
    show(turns, "test MSE", lambda turn: turn["single"]["result"]["test_mse"])
    show(turns, "test MSE / scikit-learn's",
         lambda turn: turn["single"]["result"]["test_mse"] / turn["scikit-learn"]["test_mse"])
    return turns


def scaling(folder: Path, repeats: int) -> list[Turn]:
    machine = folder / "machine.json"
    run("1x2x1", f"probe -o {machine}")
    cases = {f"{layout}, {learners} learners": (layout, f"--friedman {ROWS} --learners {learners}")
             for learners in (50, 64) for layout in LAYOUTS}
    cases = {"10x the rows": ("1x1x1", f"--friedman {10 * ROWS}"), **cases}
    turns = [{name: run(layout, f"run rlnc {options} --machine {machine}") for name, (layout, options) in cases.items()}
             for _ in range(repeats)]
    show(turns, "one core, s", lambda turn: turn[ONE_CORE]["seconds"])
    show_ratio(turns, "10x the rows", ONE_CORE)
    for learners in 50, 64:
        for layout in LAYOUTS[1:]:
            show_ratio(turns, f"1x1x1, {learners} learners", f"{layout}, {learners} learners")
    for name in cases:
        show_prediction(turns, name)
    return turns


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sklearn-python", metavar="COMMAND", help="a Python that has scikit-learn")
    parser.add_argument("--repeats", type=int, default=25, help="scikit-learn gets a fifth as many")
    parser.add_argument("--only-peer", action="store_true", help="leave out the scaling")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=".") as folder:
        if not options.only_peer:
            scaling(Path(folder), options.repeats)
        if options.sklearn_python:
            beside_bagging(options.sklearn_python, Path(folder), max(options.repeats // 5, 1))


if __name__ == "__main__":
    main()
