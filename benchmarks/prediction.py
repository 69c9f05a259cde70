#!/usr/bin/env python3
"""Probes this machine and virtual networks of three rates, runs `halocline validate` on each, and pools the cases."""

import argparse
import shutil
import statistics
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

from jobs import BUILD, output_of, run

RATES = {"unlimited": "", "1 Gbit": "1gbit", "100 Mbit": "100mbit"}
Case = dict[str, Any]


def measure(folder: Path, repeats: int) -> list[Case]:
    """The layouts of one node run once, beside the only network that can compete with them."""
    node = folder / "node.json"
    run("1x2x1", f"probe -o {node} --seconds 90")  # long enough to outlast a shared host's slow spells
    run("1x1x2", f"probe -o {node} --append")
    cases = []
    for name, rate in RATES.items():
        machine = shutil.copy(node, folder / f"{rate or name}.json")
        run("2x1x1", f"probe -o {machine} --append --seconds 60", rate=rate)
        layouts = "2x1x1" if rate else "1x1x1,1x1x2,1x2x1,2x1x1"
        report = output_of([BUILD / "bin/halocline", "validate", "--machine", machine, "--layouts", layouts,
                            "--repeats", str(repeats), "--json"])
        for skipped in report["skipped"]:
            print("not run:", skipped)
        cases += [case | {"where": case["layout"] + (f" {name}" if "emulated" in case else "")}
                  for case in report["cases"]]
    return cases


def summarize(name: str, cases: list[Case]) -> None:
    errors = [abs(case["error"]) for case in cases]
    inside = sum(case["range_seconds"][0] <= case["seconds"] <= case["range_seconds"][1] for case in cases)
    print(f"| {name} | {len(cases)} | {statistics.median(errors):.1%} | {sum(error <= 0.2 for error in errors)} "
          f"| {max(errors):.0%} | {inside} | {statistics.median(case['spread'] for case in cases):.1%} "
          f"| {statistics.median(abs(case['homogeneous_error']) for case in cases):.1%} |".replace("%", " %"))


def report(cases: list[Case]) -> None:
    by_name, by_place = defaultdict(list), defaultdict(list)
    for case in cases:
        by_name[case["case"]].append(case)
        by_place[case["where"]].append(case)

    print("| Case | Layout | Measured, ms | Spread, % | Error, % | Homogeneous, % | Communication, % |")
    for name, runs in by_name.items():
        for case in runs:
            print(f"| {f'`{name}`' if case is runs[0] else ''} | {case['where']} | {1e3 * case['seconds']:.4g} "
                  f"| {100 * case['spread']:.1f} | {100 * case['error']:+.1f} | {100 * case['homogeneous_error']:+.1f} "
                  f"| {100 * case['communication_share']:.0f} |")

    print("\n| | Cases | Median error | Within 20 % | Worst | Within their range | Median spread | Homogeneous |")
    for place, runs in by_place.items():
        summarize(place, runs)
    summarize("mostly communication", [case for case in cases if case["communication_share"] > 0.5])
    summarize("all", cases)

    print("\nOf the layouts of two cores:")
    for name, runs in by_name.items():
        choices = [case for case in runs if case["layout"] != "1x1x1"]
        advised = min(choices, key=lambda case: float(case["predicted_seconds"]))
        best = min(choices, key=lambda case: float(case["seconds"]))
        print(f"{advised['seconds'] / best['seconds'] - 1:6.1%} lost by {advised['where']} "
              f"against {best['where']} in {name}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=7)
    parser.add_argument("--keep", type=Path, help="a folder for the machine files")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=".") as folder:
        report(measure(arguments.keep or Path(folder), arguments.repeats))


if __name__ == "__main__":
    main()
