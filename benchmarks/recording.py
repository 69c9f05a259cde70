#!/usr/bin/env python3
"""Debian's MPI programs under `halocline record`: their results, the recorder's cost, and what-if predictions."""

import argparse
import os
import re
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import Any

from jobs import BUILD, launcher, output_of, run
from programs import PROGRAMS
from turns import show, show_ratio

HALOCLINE = str(BUILD / "bin/halocline")
RATES = ["1gbit", "100mbit"]


def record(folder: str) -> list[str]:
    return [HALOCLINE, "record", "-o", folder, "--"]


def text_of(command: list[str]) -> str:
    return subprocess.run(command, env=dict(os.environ, OMP_NUM_THREADS="1"), capture_output=True, text=True,
                          check=True, timeout=600).stdout


def ask(*arguments: str) -> Any:
    return output_of([HALOCLINE, *arguments, "--json"])


def lammps(prefix: list[str], cells: int, steps: int) -> tuple[list[str], float]:
    """Its thermodynamic output to 17 digits, and its own time for the steps."""
    script = str(Path(__file__).with_name("melt.lammps"))
    text = text_of([*prefix, "lmp", "-in", script, "-log", "none", "-var", "cells", str(cells), "-var", "steps",
                    str(steps)])
    rows = text[text.index("\nStep "):text.index("\nLoop time")].splitlines()
    return rows, float(text.split("Loop time of ")[1].split()[0])


def hpcc(prefix: list[str]) -> list[str]:
    """Its verdicts, residuals and error counts."""
    text_of([*prefix, *PROGRAMS["hpcc"](2)])
    return re.findall(r"^(?:Success|\w*(?:norm|residual|Err)\w*)=.*", Path("hpccoutf.txt").read_text(), re.MULTILINE)


def slowdowns(turns: int) -> None:
    """On two ranks. The programs are timed from launch to exit, with the writing of their traces."""
    def launch(name: str, prefix: list[str]) -> dict[str, float]:
        if name == "polling":
            return dict(output_of([*launcher("1x2x1"), *prefix, BUILD / "bin/bench-polling"]))
        command = [*launcher("1x2x1"), *prefix, *PROGRAMS[name](2)]
        start = time.perf_counter()
        text_of(command)
        return {"seconds": time.perf_counter() - start}

    for name in "polling", *PROGRAMS:
        runs = [{"plain": launch(name, []), "recorded": launch(name, record(name))} for _ in range(turns)]
        print(f"\n{name}, whose recorder puts its own cost at {ask('analyze', name)['recorder_seconds']:.2g} s")
        show(runs, "plain, s", lambda turn: turn["plain"]["seconds"])
        show_ratio(runs, "recorded", "plain")


def cost_of_a_call(turns: int) -> float:
    def seconds(prefix: list[str]) -> float:
        return float(output_of([*launcher("1x1x1"), *prefix, BUILD / "bin/bench-calls"])["seconds"])
    return median(seconds(record("calls")) - seconds([]) for _ in range(turns))


def what_if(cells: int, steps: int, turns: int, call_seconds: float) -> None:
    here = launcher("1x2x1")
    expected = lammps(here, cells, steps)[0]
    measured: dict[str, list[float]] = {rate: [] for rate in RATES}
    predicted: dict[str, list[float]] = {rate: [] for rate in RATES}
    shares, same = [], True
    for _ in range(turns):
        rows, seconds = lammps(here + record("melt"), cells, steps)
        same = same and rows == expected
        analysis = ask("analyze", "melt")
        shares.append(call_seconds * analysis["events"] / analysis["ranks"] / seconds)
        for rate in RATES:
            # The recording spans LAMMPS's set-up too, so the run that it is compared with must.
            lammps(launcher("2x1x1", rate) + record("there"), cells, steps)
            measured[rate].append(ask("analyze", "there")["wall_seconds"])
            prediction = ask("predict", "recording", "melt", "--machine", f"{rate}.json", "--layout", "2x1x1")
            predicted[rate].append(prediction["predicted_seconds"])
    print(f"\nLAMMPS, {4 * cells ** 3} atoms, {steps} steps: output {'unchanged' if same else 'CHANGED'}; "
          f"{analysis['events'] // analysis['ranks']} calls a rank cost {100 * median(shares):.2f} % of its loop")
    for rate in RATES:
        ours, truth = median(predicted[rate]), median(measured[rate])
        print(f"  {rate:8} predicted {ours:.3f} s, measured {truth:.3f} s ({min(measured[rate]):.3f} to "
              f"{max(measured[rate]):.3f}): {100 * (ours / truth - 1):+.1f} %")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=7)
    turns = parser.parse_args().turns
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        plain, recorded = hpcc(launcher("1x2x1")), hpcc(launcher("1x2x1") + record("hpcc"))
        print(f"hpcc: {len(plain)} results, {plain[0]}; changed by recording: {set(recorded) - set(plain) or 'none'}")
        call_seconds = cost_of_a_call(turns)
        print(f"a recorded call costs {1e6 * call_seconds:.2f} us")
        slowdowns(turns)
        for rate in RATES:
            run("2x1x1", f"probe -o {rate}.json", rate=rate)
        what_if(12, 300, turns, call_seconds)
        what_if(20, 60, turns, call_seconds)


if __name__ == "__main__":
    main()
