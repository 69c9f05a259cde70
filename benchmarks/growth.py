#!/usr/bin/env python3
"""Processor time and peak memory of each command at its usual size and at ten times that. Neither should grow more."""

import os
import random
import shlex
import subprocess
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

from jobs import BUILD

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
MODEL = f"--machine {EXAMPLES}/machines/csd3-2020.json --work-seconds 1000"


def usage_of(line: str) -> tuple[float, float]:
    """Seconds and MB, on one thread."""
    with subprocess.Popen([BUILD / "bin/halocline", *shlex.split(line)], env=dict(os.environ, OMP_NUM_THREADS="1"),
                          stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"halocline {line} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000


def made(name: str, line: str) -> str:
    """The file or folder that the line, which ends in an option, writes."""
    if not Path(name).exists():
        usage_of(f"{line} {name}")
    return name


def table(name: str, header: str, rows: Iterable[Iterable[float]]) -> str:
    with open(name, "w") as file:
        print(header, file=file)
        file.writelines(",".join(f"{cell:.8g}" for cell in row) + "\n" for row in rows)
    return name


def training_rows(count: int) -> str:
    points = ((random.random(), random.random()) for _ in range(count))
    return table("rows.csv", "a,b,y", ((a, b, a * b) for a, b in points))


def ping_pongs(count: int) -> str:
    sizes = (round(2 ** random.uniform(0, 24)) for _ in range(count))
    return table("times.csv", "bytes,time_us", ((n, (2 + n / 5000) * random.uniform(1, 1.1)) for n in sizes))


def events(count: int) -> str:
    return made(f"{count}.csv", f"run mlfit --events {count} --evaluations 1 --save-events")


def ensemble(learners: int) -> str:
    return made(f"{learners}.json", f"run rlnc --data {training_rows(500)} --target y --epochs 5 --hidden 100 "
                                    f"--learners {learners} --save")


def trace(steps: int) -> str:
    return made(f"{steps}.trace", f"run heat --size 16x16 --periodic --depth 1 --steps {steps} --trace")


# What grows, and the command at a multiple of the usual size.
JOBS: dict[str, Callable[[int], str]] = {
    "`run heat`: 4 million cells": lambda k: f"run heat --size {2048 * k}x2048",
    "the same, with a checkpoint": lambda k: f"run heat --size {2048 * k}x2048 --checkpoint {k}.state",
    "`run matmul`: 1280 rows": lambda k: f"run matmul --size {1280 * k}x1280x1280",
    "`run matvec`: 3000 rows": lambda k: f"run matvec --size {3000 * k}x3000",
    "`run mlfit`: a table of 500,000 events": lambda k: f"run mlfit --data {events(500_000 * k)}",
    "`run rlnc`: a table of 5000 rows": lambda k: f"run rlnc --data {training_rows(5000 * k)} --target y",
    "`apply`: 100 learners": lambda k: f"apply {ensemble(100 * k)} --data {training_rows(500)}",
    "`run farm`: 50 networks": lambda k: f"run farm --calibrations {5 * k + 1} --sse 0 --epochs 10000",
    "`run balance`: 64 chunks": lambda k: f"run balance --chunks {64 * k}",
    "`fit`: 10,000 samples": lambda k: f"fit --link network={ping_pongs(10_000 * k)}",
    "`predict heat`: 10,000 ranks": lambda k: f"predict heat --size 100000x100000 --layout {200 * k}x50x1 {MODEL}",
    "`predict balance`: 20 rounds": lambda k: f"predict balance --chunks 512 --rounds {20 * k} --iterations {200 * k} "
                                              f"--layout 8x8x1 {MODEL}",
    "`advise heat`: 1120 cores": lambda k: f"advise heat --size 2000x2000x2000 --cores {1120 * k} {MODEL}",
    "`analyze`: 100,000 steps": lambda k: f"analyze {trace(100_000 * k)}",
    "`report`: the same": lambda k: f"report {trace(100_000 * k)}",
}


def main() -> None:
    random.seed(0)
    print("| Usual size | Seconds | MB | Time at ten times that | Memory |\n|---|---|---|---|---|")
    start = Path.cwd()
    with tempfile.TemporaryDirectory(dir=start) as folder:
        os.chdir(folder)
        for name, line_for in JOBS.items():
            (seconds, memory), (more_seconds, more_memory) = (usage_of(line_for(factor)) for factor in (1, 10))
            print(f"| {name} | {seconds:.2f} | {memory:.0f} | {more_seconds / seconds:.1f}x "
                  f"| {more_memory / memory:.1f}x |", flush=True)
        os.chdir(start)


if __name__ == "__main__":
    main()
