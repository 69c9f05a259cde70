#!/usr/bin/env python3
"""Describes real programs from small recordings, and compares with large recordings replayed on ARCHER2."""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import Any

from jobs import BUILD, launcher, output_of
from programs import PROGRAMS

HALOCLINE = str(BUILD / "bin/halocline")
MACHINE = str(Path(__file__).resolve().parents[1] / "examples/machines/archer2.json")
SMALL, LARGE = (8, 16, 27), (64, 128)
NODES = 4


def timed(line: str) -> tuple[Any, float]:
    start = time.perf_counter()
    return output_of([HALOCLINE, *line.split(), "--json"]), time.perf_counter() - start


def record(name: str, ranks: int) -> None:
    if not Path(f"{ranks}/rank-0.trace").exists():
        subprocess.run([*launcher(f"1x{ranks}x1"), HALOCLINE, "record", "-o", str(ranks), "--", *PROGRAMS[name](ranks)],
                       env=dict(os.environ, OMP_NUM_THREADS="1"), capture_output=True, check=True, timeout=900)


def figures(workload: str, ranks: int) -> tuple[list[float], list[float]]:
    """Messages, bytes between nodes and seconds; and the range of those."""
    prediction = timed(f"predict {workload} --machine {MACHINE} --layout {NODES}x{ranks // NODES}x1")[0]
    links = prediction["links"]
    return ([sum(link["messages"] for link in links.values()), links["network"]["bytes"],
             prediction["predicted_seconds"]], prediction["range_seconds"])


def measure(name: str, large: list[int]) -> dict[int, list[float]]:
    """A row's figures for each large count, from one set of recordings."""
    for ranks in *SMALL, *large:
        record(name, ranks)
    Path("app.toml").unlink(missing_ok=True)
    described, describing = timed(f"describe {' '.join(map(str, SMALL))} --strong -o app.toml")
    advising = timed(f"advise app app.toml --machine {MACHINE} --cores 8192")[1]
    rows = {}
    for ranks in large:
        (ours, (low, high)), (truth, _) = figures("app app.toml", ranks), figures(f"recording {ranks}", ranks)
        rows[ranks] = [*(100 * (one / other - 1) for one, other in zip(ours, truth)), low <= truth[2] <= high,
                       high / low, 100 * described["irregular_share"], describing, advising]
    return rows


def show(name: str, ranks: int, turns: list[list[float]]) -> None:
    messages, size, seconds, inside, width, irregular, describing, advising = zip(*turns)
    print(f"| {name} | {ranks} | {median(messages):+.1f} | {median(size):+.1f} | {median(seconds):+.0f} "
          f"({min(seconds):+.0f} to {max(seconds):+.0f}) | {sum(inside)} of {len(turns)} | {median(width):.1f} "
          f"| {median(irregular):.0f} | {median(describing):.1f} | {median(advising):.1f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="*", default=list(PROGRAMS))
    parser.add_argument("--large", type=int, nargs="+", default=LARGE)
    parser.add_argument("--turns", type=int, default=3)
    parser.add_argument("--keep", type=Path, help="a folder for the recordings, which are then made only once")
    arguments = parser.parse_args()
    print("| Program | Ranks | Messages, % | Bytes between nodes, % | Time, % | In range | High / low | Irregular, % "
          "| describe, s | advise, s |")
    with tempfile.TemporaryDirectory() as scratch:
        top = (arguments.keep or Path(scratch)).resolve()
        for name in arguments.programs:
            turns = []
            for turn in range(arguments.turns):
                (folder := top / name / str(turn)).mkdir(parents=True, exist_ok=True)
                os.chdir(folder)
                turns.append(measure(name, arguments.large))
            for ranks in arguments.large:
                show(name, ranks, [turn[ranks] for turn in turns])


if __name__ == "__main__":
    main()
