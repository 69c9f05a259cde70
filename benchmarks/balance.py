#!/usr/bin/env python3
"""The balancing paper's experiment on virtual nodes, and heat on two ranks beside a busy process."""

import argparse
import os
import subprocess
import sys
from statistics import median
from typing import Any

from jobs import BUILD, output_of, run
from turns import show, show_ratio

GIGABIT = BUILD.parents[1] / "examples/machines/gigabit-2010.json"
HEAT = "run balance --pattern heat --size 4096x4096 --chunks 32 --depth 16 --steps 960"


def predict(options: str, nodes: int) -> Any:
    return output_of([BUILD / "bin/halocline", "predict", "balance", *options.split(), "--machine", GIGABIT,
                      "--layout", f"{nodes}x1x1", "--json"])["result"]


def paper() -> None:
    print("| Nodes | Chunks | Sigma, first and last | Edges cut, ordered | unordered | Com1, ms | unordered / ordered |")
    for nodes in 4, 8, 16, 32:
        for chunks in sorted({2 * nodes, 128}):
            edges, times = [], []
            for policy in "ordered", "unordered":
                options = f"--chunks {chunks} --policy {policy} --no-gain-test --loads nominal"
                rounds = run(f"{nodes}x1x1", f"run balance {options}", rate="")["result"]["rounds"]
                played = predict(options, nodes)
                assert [one["edges_cut"] for one in rounds] == [one["edges_cut"] for one in played["rounds"]]
                edges.append(rounds[-1]["edges_cut"]["network"])
                times.append(played["seconds_per_iteration"])
            print(f"| {nodes} | {chunks} | {rounds[0]['sigma']:.2f}, {rounds[-1]['sigma']:.2f} | {edges[0]} | {edges[1]} "
                  f"| {1e3 * times[0]:.1f} | {times[1] / times[0]:.2f} |", flush=True)

    print("\nFour chunks: nodes, edges cut, predicted and measured ms an iteration")
    for nodes in 1, 2, 4:
        options = "--chunks 4 --policy none"
        runs = [run(f"{nodes}x1x1", f"run balance {options}")["result"] for _ in range(3)]
        print(nodes, runs[0]["rounds"][0]["edges_cut"], f"{1e3 * predict(options, nodes)['seconds_per_iteration']:.2f}",
              f"{1e3 * median(one['seconds_per_iteration'] for one in runs):.2f}")


def settled(one: Any) -> float:
    """An iteration after the first two rounds."""
    rounds = one["result"]["rounds"][2:]
    return float(sum(part["seconds_per_iteration"] for part in rounds) / len(rounds))


def race(label: str, count: int) -> None:
    turns = [{policy: run("1x2x1", f"{HEAT} --policy {policy}") for policy in ("none", "ordered")[::(-1) ** turn]}
             for turn in range(count)]
    print(f"\n{label}")
    show(turns, "ms an iteration with 'ordered', once balanced", lambda turn: 1e3 * settled(turn["ordered"]))
    show(turns, "that of 'none' / 'ordered'", lambda turn: settled(turn["none"]) / settled(turn["ordered"]))
    show_ratio(turns, "none", "ordered")
    show(turns, "moves", lambda turn: sum(part["moves"] for part in turn["ordered"]["result"]["rounds"]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=9, help="0 for only the paper's experiment")
    parser.add_argument("--no-paper", action="store_true")
    given = parser.parse_args()
    if not given.no_paper:
        paper()
    if given.turns == 0:
        return
    race("idle cores", 2 * given.turns + 1)
    core = str(min(os.sched_getaffinity(0)))
    with subprocess.Popen(["taskset", "-c", core, sys.executable, "-c", "while True: pass"]) as busy:
        try:
            race("a busy process on one rank's core", given.turns)
        finally:
            busy.kill()


if __name__ == "__main__":
    main()
