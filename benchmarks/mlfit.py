#!/usr/bin/env python3
"""Times `run mlfit` on the benchmark model: beside RooFit, on two cores, without MPI, at ten times the events, and
against its prediction; and a study of toys. Needs GNU time."""

import argparse
import json
import shlex
import tempfile
from pathlib import Path
from typing import Any

from jobs import BUILD, output_of, run
from turns import Turn, show, show_prediction, show_ratio

HERE = Path(__file__).resolve().parent
MODEL = HERE.parent / "examples/mlfit/benchmark.toml"
TOY_MODEL = MODEL.with_name("psi2s.toml")
TOYS = 1000
NO_MPI = BUILD.with_name("no-mpi")
EVENTS = 1_000_000


def write_events(folder: Path, events: int = EVENTS) -> Path:
    """With seven digits, as data usually has."""
    exact, table = folder / "exact.csv", folder / "events.csv"
    run("1x1x1", f"run mlfit --events {events} --evaluations 1 --save-events {exact}")
    header, *rows = exact.read_text().splitlines()
    rounded = (",".join(f"{float(cell):.7g}" for cell in row.split(",")) for row in rows)
    table.write_text("\n".join([header, *rounded, ""]))
    return table


def minimising(result: Any) -> Any:
    phases = result["timing"]["phases"]
    return max(migrad + hesse for migrad, hesse in zip(phases["migrad"], phases["hesse"]))


def beside_roofit(python: str, table: Path, repeats: int) -> list[Turn]:
    fit = f"run mlfit --data {table}"
    turns = [{"RooFit": output_of(["taskset", "-c", "0", *shlex.split(python), HERE / "roofit.py", MODEL, table]),
              "1x1x1": run("1x1x1", fit), "numeric": run("1x1x1", f"{fit} --gradient numeric")}
             for _ in range(repeats)]
    show(turns, "RooFit, s", lambda turn: turn["RooFit"]["seconds"])
    show_ratio(turns, "RooFit", "1x1x1")
    show_ratio(turns, "RooFit", "numeric")
    theirs, ours = turns[0]["RooFit"], turns[0]["1x1x1"]["result"]
    pairs = [(theirs["parameters"][name], one) for name, one in ours["parameters"].items()]
    print(f"RooFit made {theirs['calls']} calls, and Halocline the passes {json.dumps(ours['passes'])}.\n"
          f"Values differ by up to {max(abs(a['value'] - b['value']) / b['error'] for a, b in pairs):.2g} errors, "
          f"errors by up to {max(abs(a['error'] / b['error'] - 1) for a, b in pairs):.2%}; "
          f"RooFit's NLL is {theirs['nll'] - ours['nll']:+.2g} from ours.")
    return turns


def toys(python: str, repeats: int) -> list[Turn]:
    turns = [{"RooFit": output_of(["taskset", "-c", "0", *shlex.split(python), HERE / "roofit.py", TOY_MODEL,
                                   str(TOYS)]),
              **{layout: run(layout, f"run mlfit --model {TOY_MODEL} --toys {TOYS}")
                 for layout in ("1x1x1", "1x2x1", "1x1x2")}} for _ in range(repeats)]
    show(turns, f"{TOYS} toys on one core, s", lambda turn: turn["1x1x1"]["seconds"])
    for top, bottom in ("RooFit", "1x1x1"), ("1x1x1", "1x2x1"), ("1x1x1", "1x1x2"):
        show_ratio(turns, top, bottom)
    for name, one in turns[0]["1x1x1"]["result"]["toys"]["parameters"].items():
        print(f"pulls of {name}: mean {one['pull_mean']:+.3f}, width {one['pull_width']:.3f}")
    return turns


def scaling(folder: Path, table: Path, repeats: int) -> list[Turn]:
    no_mpi = NO_MPI if NO_MPI.exists() else None
    machine, peak = folder / "machine.json", folder / "peak"
    run("1x2x1", f"probe -o {machine}")
    layouts = ["1x1x1", "1x2x1", "1x1x2"]
    fit = f"run mlfit --data {table}"
    turns = []
    for _ in range(repeats):
        turn = {layout: run(layout, f"{fit} --machine {machine}") for layout in layouts}
        if no_mpi:
            turn["no MPI"] = output_of(["taskset", "-c", "0", no_mpi / "bin/halocline", *fit.split(), "--json"])
        turn["10^6"] = run("1x1x1", f"run mlfit --events {EVENTS}")
        turn["10^7"] = run("1x1x1", f"run mlfit --events {10 * EVENTS}", f"time -o {peak} -f %M")
        turn["10^7"]["bytes"] = 1024 * int(peak.read_text())
        turn["value"] = run("1x1x1", f"{fit} --evaluations 100")
        turns.append(turn)
    show(turns, "one core, s", lambda turn: turn["1x1x1"]["seconds"])
    show(turns, "one evaluation, ms", lambda turn: 1e3 * turn["value"]["result"]["seconds_per_evaluation"])
    others = [*layouts[1:], *(["no MPI"] if no_mpi else [])]
    for top, bottom in [*(("1x1x1", other) for other in others), ("10^7", "10^6")]:
        show_ratio(turns, top, bottom)
        show(turns, "    of MIGRAD + HESSE alone", lambda turn: minimising(turn[top]) / minimising(turn[bottom]))
    show(turns, "peak memory with 10^7 events, MB", lambda turn: turn["10^7"]["bytes"] / 1e6)
    show(turns, f"reading {table.stat().st_size / 1e6:.1f} MB of CSV, s",
         lambda turn: turn["1x1x1"]["timing"]["phases"]["read"][0])
    for layout in layouts:
        show_prediction(turns, layout)
    return turns


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--root-python", metavar="COMMAND", help="a Python that has ROOT and NumPy")
    parser.add_argument("--repeats", type=int, default=15, help="RooFit gets a fifth as many")
    parser.add_argument("--events", type=int, default=EVENTS, help="of the file that both fit")
    parser.add_argument("--only", choices=["scaling", "roofit", "toys"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=".") as folder:
        table, peer_repeats = write_events(Path(folder), options.events), max(options.repeats // 5, 1)
        if options.only in (None, "scaling"):
            scaling(Path(folder), table, options.repeats)
        if options.root_python and options.only in (None, "roofit"):
            beside_roofit(options.root_python, table, peer_repeats)
        if options.root_python and options.only in (None, "toys"):
            toys(options.root_python, peer_repeats)


if __name__ == "__main__":
    main()
