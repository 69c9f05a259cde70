#!/usr/bin/env python3
"""`run matmul` on two cores, beside the BLAS's own threads, ScaLAPACK at its best setting, and the column pipeline.
Our time includes dealing A out; the peers are timed on their second product, with the matrices in place. An old
OpenBLAS may not know a new processor: set OPENBLAS_CORETYPE, which holds for all."""

import argparse
import statistics
from collections.abc import Callable
from functools import partial
from typing import Any

from jobs import BUILD, launcher, output_of, run
from turns import Turn, show, show_ratio

SETTINGS = [(block, grid_rows) for block in (128, 256, 384, 640) for grid_rows in (1, 2)]


def peer(layout: str, *numbers: int) -> Any:
    return output_of([*launcher(layout), BUILD / "bin/bench-dgemm", *map(str, numbers)], threads=layout[-1])


def race(size: int, count: int, column_count: int) -> list[Turn]:
    trials = {setting: statistics.median(peer("1x2x1", size, *setting)["seconds"] for _ in range(max(count // 5, 1)))
              for setting in SETTINGS}
    block, grid_rows = min(trials, key=lambda setting: float(trials[setting]))
    contenders: dict[str, Callable[[], Any]] = {
        "ranks": partial(run, "1x2x1", f"run matmul --size {size}"),
        "dgemm": partial(peer, "1x1x2", size),
        "threads": partial(run, "1x1x2", f"run matmul --size {size}"),
        "pdgemm": partial(peer, "1x2x1", size, block, grid_rows),
    }
    turns = []
    for turn in range(count):
        columns = {"columns": run("1x2x1", f"run matmul --size {size} --panel 1")} if turn < column_count else {}
        turns.append(columns | {name: contender() for name, contender in contenders.items()})

    print(f"\nn = {size}; {turns[0]['ranks']['result']['blas']}; pdgemm in blocks of {block} on {grid_rows} row(s)")
    show(turns, "GFLOP/s of 'ranks'", lambda turn: turn["ranks"]["result"]["flops_per_second"] / 1e9)
    for ours in "ranks", "threads":
        show_ratio(turns, "dgemm", ours)
        show_ratio(turns, "pdgemm", ours)
    show_ratio(turns[:column_count], "columns", "ranks")
    return turns


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=15, help="at n = 1280; n = 4096 takes a third as many")
    count = parser.parse_args().turns
    race(1280, count, count)
    race(4096, max(count // 3, 1), max(count // 5, 1))


if __name__ == "__main__":
    main()
