#!/usr/bin/env python3
"""Probes this machine, then compares `run heat` with its prediction, on shared memory and on a virtual network."""

import argparse
import math
import statistics
import tempfile
from dataclasses import dataclass, field
from typing import Any

from jobs import run

SIZES = ["280x280", "800x800", "2200x2200", "5600x5600", "86x86x86", "170x170x170"]
UPDATES = 4e8  # of a run with deep halos; a run that exchanges at every step does a quarter as many
SETTINGS = {
    "shared memory": [("1x1x1", ""), ("1x1x2", ""), ("1x2x1", ""), ("1x2x1", "--depth 1 --transport message")],
    "1 Gbit virtual network": [("2x1x1", ""), ("2x1x1", "--depth 1"), ("2x1x1", "--depth 1 --exchange phased")],
}


@dataclass
class Case:
    group: str
    layout: str
    options: str
    predicted: float = 0
    times: list[float] = field(default_factory=list)

    def error(self) -> float:
        return self.predicted / statistics.median(self.times) - 1

    def spread(self) -> float:
        return statistics.median(abs(time / statistics.median(self.times) - 1) for time in self.times)


def cells_of(size: str) -> int:
    return math.prod(map(int, size.split("x")))


def check_distance(machine: Any) -> None:
    """No size, whole or halved between two cores, may be within 1.5x of one that the probe timed."""
    for sample in machine["compute"]["heat/2d/1"]:
        for size in SIZES:
            for cells in cells_of(size), cells_of(size) / 2:
                if abs(math.log(16 * cells / sample["working_set_bytes"])) < math.log(1.5):
                    raise SystemExit(f"{size} is too close to a size that the probe timed")


def make_cases() -> list[Case]:
    cases = []
    for group, settings in SETTINGS.items():
        for size in SIZES:
            for layout, options in settings:
                steps = max(round(UPDATES / cells_of(size) / (4 if options else 1)), 8)
                cases.append(Case(group, layout, f"--size {size} --steps {steps} {options}".strip()))
    return cases


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    repeats = parser.parse_args().repeats
    cases = make_cases()
    with tempfile.TemporaryDirectory(dir=".") as folder:
        run("1x2x1", f"probe -o {folder}/m.json")
        check_distance(run("2x1x1", f"probe -o {folder}/m.json --append"))
        for _ in range(repeats):
            for case in cases:
                result = run(case.layout, f"run heat {case.options} --machine {folder}/m.json")
                case.predicted = result["predicted_seconds"]
                case.times.append(result["seconds"])

    for group in SETTINGS:
        own = [case for case in cases if case.group == group]
        print(f"\n{group:72} measured predicted   error  spread")
        for case in own:
            print(f"{case.layout} {case.options:66} {statistics.median(case.times):8.4f} {case.predicted:9.4f} "
                  f"{case.error():+7.1%} {case.spread():7.1%}")
        print(f"median error {statistics.median(abs(case.error()) for case in own):.1%}, "
              f"worst {max(abs(case.error()) for case in own):.1%}; "
              f"median spread of the repeats {statistics.median(case.spread() for case in own):.1%}")


if __name__ == "__main__":
    main()
