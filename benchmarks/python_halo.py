#!/usr/bin/env python3
"""A halo step between two ranks from Python, beside mpi4py's Sendrecv straight from the array and into it.

    PYTHONPATH=build/release/python mpirun -np 2 --bind-to core PYTHON benchmarks/python_halo.py

Every step first rewrites the face, as an application would. The time of that alone is taken off both.
"""

import argparse
import importlib
from collections.abc import Callable
from statistics import geometric_mean, median
from time import perf_counter

import halocline

MPI = importlib.import_module("mpi4py.MPI")
WORLD = MPI.COMM_WORLD
DEPTH = 16


def race(face_bytes: int, turns: int) -> tuple[float, float, float]:
    """Seconds of ours and of theirs, and the median of their ratios within a turn."""
    grid = halocline.Grid((2 * DEPTH, face_bytes // 8), WORLD, blocks=(2, 1), halo_width=(1, 0))
    u = grid.zeros()
    face, ghosts = (u[-2], u[-1]) if WORLD.rank == 0 else (u[1], u[0])
    peer, steps = 1 - WORLD.rank, range(max(min(4_000_000 // face_bytes, 2000), 100))
    sendrecv, rewrite = WORLD.Sendrecv, face.fill
    sent, received = [face, MPI.DOUBLE], [ghosts, MPI.DOUBLE]
    exchange = halocline.Halo(grid, u).exchange

    def ours() -> None:
        for _ in steps:
            rewrite(1.0)
            exchange(u)

    def theirs() -> None:
        for _ in steps:
            rewrite(1.0)
            sendrecv(face, peer, 0, ghosts, peer)

    def theirs_typed() -> None:
        for _ in steps:
            rewrite(1.0)
            sendrecv(sent, peer, 0, received, peer)

    def nothing() -> None:
        for _ in steps:
            rewrite(1.0)

    def seconds(loop: Callable[[], None]) -> float:
        WORLD.Barrier()
        start = perf_counter()
        loop()
        return float(WORLD.allreduce(perf_counter() - start, MPI.MAX)) / len(steps)

    rounds = [[seconds(loop) for loop in (nothing, ours, theirs, theirs_typed)] for _ in range(turns)]
    best = 2 if median(one[2] for one in rounds) < median(one[3] for one in rounds) else 3
    pairs = [(one[1] - one[0], one[best] - one[0]) for one in rounds]
    return median(a for a, _ in pairs), median(b for _, b in pairs), median(b / a for a, b in pairs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=41)
    turns = parser.parse_args().turns
    gains = []
    for face_bytes in (8 << power for power in range(16)):
        ours, theirs, gain = race(face_bytes, turns)
        gains.append(gain)
        if WORLD.rank == 0:
            print(f"{face_bytes:7} B  halocline {1e6 * ours:7.3f} us  Sendrecv {1e6 * theirs:7.3f} us  {gain:5.2f}x")
    if WORLD.rank == 0:
        print(f"geometric mean {geometric_mean(gains):.2f}x, least {min(gains):.2f}x")


if __name__ == "__main__":
    main()
