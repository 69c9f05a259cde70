#!/usr/bin/env python3
"""The farm's policies on the real networks, and what the analysis says of busy cores, imbalance and a slow link."""

import argparse
import os
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from statistics import median
from typing import Any

from jobs import BUILD, output_of, run
from turns import show

POLICIES = ["static", "dynamic", "longest-first"]


def analysis_of(layout: str, job: str, rate: str = "1gbit") -> Any:
    with tempfile.TemporaryDirectory() as folder:
        run(layout, f"run {job} --trace {folder}", rate=rate)
        return output_of([BUILD / "bin/halocline", "analyze", folder, "--json"])


@contextmanager
def busy_cores() -> Iterator[None]:
    processes = [subprocess.Popen(["taskset", "-c", str(core), sys.executable, "-c", "while True: pass"])
                 for core in os.sched_getaffinity(0)]
    try:
        yield
    finally:
        for process in processes:
            process.kill()
            process.wait()


def show_verdicts(label: str, analyses: list[Any]) -> None:
    losses = [analysis["largest_loss"] for analysis in analyses]
    verdicts = Counter(", ".join(f"{key} {loss[key]}" for key in ("cause", "rank", "peer", "kernel") if key in loss)
                       for loss in losses)
    print(f"{label}: {dict(verdicts)}; median share {median(loss['share'] for loss in losses):.1%}")


def policies(seeds: int) -> None:
    runs = [run("1x2x1", f"run farm --policy longest-first --seed {seed}") for seed in range(seeds)]
    print("| SSE | RMS error | Polynomial | Speed-up on 2 | " + " | ".join(POLICIES) + " | Pilot's share |")
    for level in range(4):
        results, timings = ([one[part]["levels"][level] for one in runs] for part in ("result", "timing"))
        at_eight = [timing["simulated_seconds"][-1] for timing in timings]
        cells = [f"{results[0]['sse']:g}"]
        cells += [f"{median(result[key] for result in results):.3f}" for key in ("rms_error", "polynomial_rms_error")]
        cells.append(f"{median(timing['speed_up'] for timing in timings):.2f}")
        cells += [f"{median(row[policy] / row['bound'] for row in at_eight):.2f}" for policy in POLICIES]
        cells.append(f"{median(timing['pilot_seconds'] / timing['seconds'] for timing in timings):.0%}")
        print("| " + " | ".join(cells) + " |")


def contention(count: int) -> None:
    turns = []
    for _ in range(count):
        idle = analysis_of("1x2x1", "farm")
        with busy_cores():
            turns.append({"idle": idle, "busy": analysis_of("1x2x1", "farm")})
    for key in "wall_seconds", "processor_seconds":
        show(turns, f"busy {key} / idle wall_seconds", lambda turn: turn["busy"][key] / turn["idle"]["wall_seconds"])
    show_verdicts("busy cores", [turn["busy"] for turn in turns])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=9)
    count = parser.parse_args().turns
    policies(2 * count + 1)
    contention(count)
    # Of three learners, one rank has two.
    uneven = "rlnc --learners 3 --friedman 5000 --hidden 100"
    show_verdicts("planted imbalance", [analysis_of("1x2x1", uneven) for _ in range(count)])
    heat = "heat --size 200x3000 --grid 2x1 --steps 200 --depth 1"
    for rate in "", "100mbit":
        show_verdicts(f"a link of {rate or 'any rate'}", [analysis_of("2x1x1", heat, rate) for _ in range(count)])


if __name__ == "__main__":
    main()
