#!/usr/bin/env python3
"""Stencils through the public call, from a project of their own, beside a row sweep, Devito and Halide. Each peer's
tiling is the best of several. Then the contenders take turns, on one core and on two. Needs GNU time."""

import argparse
import shlex
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

from jobs import BUILD, output_of

HERE = Path(__file__).resolve().parent
TURNS = 3
STEPS = 96
PEER_STEPS = {"devito": 8, "halide": 24}  # their rates do not depend on the steps
# A stencil, its side, and its peers:
LARGE = [("5-point", 8192, ["devito", "heat"]), ("9-point", 6000, ["rows"]), ("coefficient", 6000, ["rows"]),
         ("7-point", 384, ["devito", "halide"]), ("7-point", 512, ["devito", "halide"]), ("27-point", 384, ["devito"]),
         ("7-point-float", 200, ["rows"]), ("wave-2d", 6000, ["rows"]), ("wave", 256, ["devito"]),
         ("wave", 512, ["devito"])]
FLAT = ["5-point", "9-point", "coefficient", "wave-2d"]
SOLID = ["7-point", "7-point-float", "27-point", "wave"]
SMALL = ([(stencil, side) for stencil in FLAT for side in (16, 64, 128, 256, 512, 1024)]
         + [(stencil, side) for stencil in SOLID for side in (8, 16, 32, 64, 100, 128)])


def settings_of(peer: str, stencil: str, side: int) -> list[str]:
    if peer == "halide":
        return [f"{side // 2}x{rows}x{columns}/{steps}" for rows, columns, steps in
                [(32, side, 4), (64, side, 4), (32, side, 6), (64, side, 6), (64, side, 8), (64, side // 2, 6),
                 (128, side // 2, 8)]]
    return ["0", "16x512", "64x2048"] if stencil == "5-point" else ["0", "8x8", "16x16", "32x32", "64x16", "128x32"]


def build(folder: Path) -> Path:
    for command in (["--install", BUILD, "--prefix", folder / "prefix"],
                    ["-S", HERE / "stencils", "-B", folder, f"-DCMAKE_PREFIX_PATH={folder}/prefix",
                     "-DCMAKE_BUILD_TYPE=Release"]):
        subprocess.run(["cmake", *map(str, command)], stdout=subprocess.DEVNULL, check=True)
    start = time.perf_counter()
    subprocess.run(["cmake", "--build", folder], stdout=subprocess.DEVNULL, check=True)
    print(f"the stencils and their row sweeps compiled in {time.perf_counter() - start:.0f} s", flush=True)
    return folder / "bench-stencils"


def peer_rate(options: argparse.Namespace, peer: str, stencil: str, side: int, threads: str) -> Callable[[], float]:
    if peer == "heat":
        line = [options.heat, "run", "heat", "--size", f"{side}x{side}", "--steps", str(STEPS), "--json"]
        return lambda: float(output_of(line, threads)["result"]["updates_per_second"])
    command = [*shlex.split(options.peer_python), str(HERE / "stencil_peers.py"), peer, stencil, str(side),
               str(PEER_STEPS[peer])]
    rates = output_of(command + settings_of(peer, stencil, side), threads)
    best = max(rates, key=rates.get)
    print(f"  {peer}'s best tiling is {best}", flush=True)
    return lambda: float(output_of([*command, best], threads)[best])


def race(program: Path, options: argparse.Namespace, stencil: str, side: int, peers: list[str], threads: str) -> None:
    print(f"{stencil}, side {side}, {threads} core(s):", flush=True)
    rates = {peer: peer_rate(options, peer, stencil, side, threads) for peer in peers
             if (options.heat if peer == "heat" else peer != "rows" and options.peer_python)}
    steps = STEPS // 4 if stencil == "wave" else STEPS
    turns: list[dict[str, Any]] = []
    for _ in range(TURNS):
        turns.append(output_of([program, stencil, str(side), str(steps), "1", *["rows"] * ("rows" in peers)], threads))
        turns[-1].update({peer: rate() for peer, rate in rates.items()})
    ours = median(turn["rate"] for turn in turns)
    print(f"  {ours / 1e9:.2f} G updates/s in passes of {turns[-1]['pass_steps']}, "
          f"{100 * ours / median(turn['limit'] for turn in turns):.0f} % of the in-cache limit")
    for peer in filter(turns[0].get, peers):
        print(f"  {median(turn['rate'] / turn[peer] for turn in turns):.2f}x {peer}, "
              f"at {median(turn[peer] for turn in turns) / 1e9:.2f}", flush=True)


def show_small(program: Path, threads: str) -> None:
    gains: dict[str, float] = {}
    for stencil, side in SMALL:
        steps = max(20, 2 * (2_000_000 // side ** (2 if stencil in FLAT else 3)))
        gains[f"{stencil} {side}"] = output_of([program, stencil, str(side), str(steps), "15", "rows"], threads)["gain"]
    listed = ", ".join(f"{name}: {gain:.2f}" for name, gain in sorted(gains.items(), key=lambda item: item[1]))
    print(f"small grids on {threads} core(s), against the row sweep: {listed}", flush=True)


def show_memory(program: Path, log: Path) -> None:
    for stencil, side, _ in LARGE:
        run = output_of(["time", "-o", log, "-f", "%M", program, stencil, str(side), "48", "0"], "2")
        times = 1024 * int(log.read_text()) / run["field_bytes"]
        print(f"{stencil}, side {side}: a peak of {times:.2f} times the fields")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer-python", metavar="COMMAND", help="a Python that has Devito and Halide")
    parser.add_argument("--heat", metavar="PROGRAM", help="another version's halocline, whose heat to compare with")
    parser.add_argument("--only", nargs="+", choices=["large", "small", "memory"], default=["large", "small", "memory"])
    parser.add_argument("--cores", nargs="+", default=["1", "2"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=".") as name:
        program = build(Path(name).resolve())
        for threads in options.cores:
            for case in LARGE if "large" in options.only else []:
                race(program, options, *case, threads)
            if "small" in options.only:
                show_small(program, threads)
        if "memory" in options.only:
            show_memory(program, Path(name) / "memory")


if __name__ == "__main__":
    main()
