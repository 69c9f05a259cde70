#!/usr/bin/env python3
"""The balancing paper's experiment on virtual nodes, and heat on two ranks beside a busy process."""

import argparse
import os
import subprocess
import sys
import tempfile
from statistics import median
from typing import Any

from jobs import BUILD, output_of, run
from turns import show, show_ratio

HEAT = "run balance --pattern heat --size 4096x4096 --chunks 32 --depth 16 --steps 960"


def predict(options: str, nodes: int, machine: str) -> Any:
    return output_of([BUILD / "bin/halocline", "predict", "balance", *options.split(), "--machine", machine,
                      "--layout", f"{nodes}x1x1", "--json"])["result"]


def paper(machine: str) -> None:
    run("2x1x1", f"probe -o {machine}")
    print("Four chunks: nodes, predicted ms an iteration, and measured where each node has a core")
    options = "--chunks 4 --policy none"
    for nodes in 1, 2, 4:
        runs = [run(f"{nodes}x1x1", f"run balance {options}") for _ in range(5 if nodes <= 2 else 0)]
        measured = [1e3 * one["result"]["seconds_per_iteration"] for one in runs]
        print(nodes, f"{1e3 * predict(options, nodes, machine)['seconds_per_iteration']:.2f}",
              f"{median(measured):.2f}" if measured else "")

    print("\n| Nodes | Chunks | Sigma | Edges: ordered | unordered | Com1, ms | ratio | Com2, ms | ratio |")
    for nodes in 4, 8, 16, 32:
        for chunks in sorted({2 * nodes, 128}):
            jobs = [f"--chunks {chunks} --no-gain-test --loads nominal --policy {policy}"
                    for policy in ("ordered", "unordered")]
            ran = [run(f"{nodes}x1x1", f"run balance {job}", rate="")["result"]["rounds"] for job in jobs]
            cells = [str(nodes), str(chunks), f"{ran[0][0]['sigma']:.2f}, {ran[0][-1]['sigma']:.2f}"]
            cells += [str(rounds[-1]["edges_cut"]["network"]) for rounds in ran]
            for pattern in "com1", "com2":
                played = [predict(f"{job} --pattern {pattern}", nodes, machine) for job in jobs]
                assert [one["rounds"][-1]["edges_cut"] for one in played] == [rounds[-1]["edges_cut"] for rounds in ran]
                ordered, unordered = (one["seconds_per_iteration"] for one in played)
                cells += [f"{1e3 * ordered:.1f}", f"{unordered / ordered:.1f}"]
            print("| " + " | ".join(cells) + " |", flush=True)


def settled(one: Any) -> float:
    """An iteration after the first two rounds."""
    rounds = one["result"]["rounds"][2:]
    return float(sum(part["seconds_per_iteration"] for part in rounds) / len(rounds))


def total(one: Any, key: str) -> float:
    return float(sum(part[key] for part in one["result"]["rounds"]))


def race(label: str, count: int) -> None:
    turns = [{policy: run("1x2x1", f"{HEAT} --policy {policy}") for policy in ("none", "ordered")[::(-1) ** turn]}
             for turn in range(count)]
    print(f"\n{label}")
    show(turns, "ms an iteration with 'ordered', once balanced", lambda turn: 1e3 * settled(turn["ordered"]))
    show(turns, "that of 'none' / 'ordered'", lambda turn: settled(turn["none"]) / settled(turn["ordered"]))
    show_ratio(turns, "none", "ordered")
    show(turns, "share of 'ordered' that is its rounds and moves",
         lambda turn: total(turn["ordered"], "round_seconds") / turn["ordered"]["seconds"])
    show(turns, "moves", lambda turn: total(turn["ordered"], "moves"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=9, help="0 for only the paper's experiment")
    parser.add_argument("--no-paper", action="store_true")
    given = parser.parse_args()
    if not given.no_paper:
        with tempfile.TemporaryDirectory() as folder:
            paper(f"{folder}/gigabit.json")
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
