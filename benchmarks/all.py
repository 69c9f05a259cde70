#!/usr/bin/env python3
"""Runs the benchmarks of docs/performance.md beside their peers, but for the two that take your own data: tables.py and
fit_agreement.py. Each prints its figures to standard error, and a table at the end sums up five of them. Needs a build
by ci/test, the programs of programs.py, and two idle cores."""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import redirect_stdout
from pathlib import Path
from statistics import geometric_mean, median
from typing import Any, NamedTuple

import matmul
import mlfit
import prediction
import rlnc
from jobs import BUILD, launcher, output_of
from turns import Turn

HERE = Path(__file__).resolve().parent
CLUSTERS = HERE.parents[1] / "shared/data/clusters"


class Row(NamedTuple):
    what: str
    ours: str
    gain: str
    limit: str


class Limits(NamedTuple):
    """Of one core."""
    flops: float
    bytes_per_second: float

    def share(self, flops: float, cores: int = 1) -> str:
        return f"{100 * flops / cores / self.flops:.0f} % of peak flops"

    def share_of_operations(self, rate: float) -> str:
        """A multiply-add is one operation, and two flops. A processor with separate adders may pass 100 %."""
        return f"{200 * rate / self.flops:.0f} % of the rate of multiply-adds"


def google(program: str, layout: str, pattern: str = ".") -> dict[str, Any]:
    """Each benchmark's record, by its name and arguments."""
    with tempfile.NamedTemporaryFile("r") as results:
        environment = dict(os.environ, OMP_NUM_THREADS=layout[-1], OMP_PROC_BIND="close", OMP_PLACES="cores")
        subprocess.run([*launcher(layout), BUILD / f"bin/bench-{program}", f"--benchmark_filter={pattern}",
                        f"--benchmark_out={results.name}"], env=environment, stdout=sys.stderr, check=True)
        records = json.load(results)["benchmarks"]
    return {record["name"].partition("/iterations")[0].removesuffix("/real_time"): record for record in records}


def measure_limits() -> Limits:
    turns = [google("kernels", "1x1x1", "peak|scaled_copy/4096") for _ in range(5)]
    return Limits(max(turn["peak"]["items_per_second"] for turn in turns),
                  max(turn["scaled_copy/4096"]["bytes_per_second"] for turn in turns))


def ratio(turns: list[Turn], top: str, bottom: str) -> float:
    return float(median(turn[top]["seconds"] / turn[bottom]["seconds"] for turn in turns))


def operations(job: str, folder: Path) -> float:
    """As the workload's schedule counts them: its time on a machine where each takes a second."""
    machine = folder / "unit.json"
    machine.write_text(json.dumps({"format": "halocline-machine/1", "compute": {job.split()[0]: 1}}))
    return float(output_of([BUILD / "bin/halocline", "predict", *job.split(), "--machine", machine, "--layout", "1x1x1",
                            "--json"])["predicted_seconds"])


def halo_rows() -> Iterator[Row]:
    def mean(runs: list[dict[str, Any]], series: str, key: str) -> float:
        return median(geometric_mean(record[key] for name, record in one.items() if series in name) for one in runs)

    runs = [google("halo", "1x2x1") for _ in range(3)]
    for faces in "contiguous", "strided":
        yield Row(f"halo on a node, {faces} faces", f"{1e6 * mean(runs, faces, 'window'):.2g} us",
                  f"{mean(runs, faces, 'gain'):.1f}x the best plain MPI",
                  f"{100 * mean(runs, faces, 'of_limit'):.0f} % of the speed of the bare cache lines")
    for library in "PETSc", "GHEX":
        if not (BUILD / f"bin/bench-{library.lower()}").exists():
            continue
        runs = [google(library.lower(), "1x2x1", "plain") for _ in range(3)]
        for axes in "2d", "3d":
            yield Row(f"halo on a node, {axes.upper()}", f"{mean(runs, axes, 'real_time'):.2g} us",
                      f"{mean(runs, axes, f'over_{library.lower()}'):.1f}x {library}", "")


def mlfit_rows(limits: Limits, python: str | None, folder: Path) -> Iterator[Row]:
    table = mlfit.write_events(folder)
    turns = mlfit.scaling(folder, table, 7)
    gain = f"{ratio(mlfit.beside_roofit(python, table, 3), 'RooFit', '1x1x1'):.0f}x RooFit" if python else "not run"
    rate = operations(f"mlfit --data {table} --evaluations 100", folder) / min(t["value"]["seconds"] for t in turns)
    yield Row("likelihood fit, 10^6 events", f"{median(turn['1x1x1']['seconds'] for turn in turns):.2f} s", gain,
              f"{limits.share_of_operations(rate)}, in a pass for values")


def rlnc_rows(limits: Limits, python: str | None, folder: Path) -> Iterator[Row]:
    seconds = median(turn[rlnc.ONE_CORE]["seconds"] for turn in rlnc.scaling(folder, 9))
    turns = rlnc.beside_bagging(python, folder, 3) if python else []
    gain = f"{ratio(turns, 'scikit-learn', 'single'):.0f}x scikit-learn" if turns else "not run"
    yield Row("50 networks, single precision", f"{seconds:.2f} s", gain,
              limits.share_of_operations(operations("rlnc", folder) / seconds / 2))  # floats have twice the lanes


def matmul_rows(limits: Limits) -> Iterator[Row]:
    for size, count in (1280, 15), (4096, 3):
        turns = matmul.race(size, count, 1)
        flops = median(turn["ranks"]["result"]["flops_per_second"] for turn in turns)
        yield Row(f"matrix product, n = {size}, 2 ranks", f"{flops / 1e9:.0f} GFLOP/s",
                  f"{ratio(turns, 'dgemm', 'ranks'):.2f}x OpenBLAS, {ratio(turns, 'pdgemm', 'ranks'):.2f}x ScaLAPACK",
                  limits.share(flops, 2))


def prediction_rows(folder: Path) -> Iterator[Row]:
    cases = prediction.measure(folder, 7)
    prediction.report(cases)
    error, homogeneous, spread = (100 * median(abs(case[key]) for case in cases)
                                  for key in ("error", "homogeneous_error", "spread"))
    yield Row(f"predictions of {len(cases)} runs", f"median error {error:.1f} %",
              f"{homogeneous:.1f} % with one kind of link", f"the runs' own spread is {spread:.1f} %")


def interpreter() -> str:
    """The Python for which the package was built."""
    found = re.search(r"^halocline_interpreter:\w+=(.+)", (BUILD / "CMakeCache.txt").read_text(), re.MULTILINE)
    return found[1] if found else sys.executable


def others(peer_python: str | None, stencil_python: str | None) -> dict[str, list[str | Path]]:
    """The commands that have no row in the table."""
    def option(name: str, value: str | None) -> list[str]:
        return [name, value] if value else []

    python = ["env", f"PYTHONPATH={BUILD / 'python'}", interpreter()]
    return {"stencils": [HERE / "stencils.py", *option("--peer-python", stencil_python)],
            "languages": [*launcher("1x2x1"), BUILD / "bin/bench-languages"],
            "python": [*launcher("1x2x1"), *python, HERE / "python_halo.py"],
            "toys": [HERE / "mlfit.py", "--only", "toys", *option("--root-python", peer_python)],
            "operations": [BUILD / "bin/bench-clusters", CLUSTERS],
            "series": [HERE / "clusters.py", CLUSTERS],
            **{name: [HERE / f"{name}.py"]
               for name in ("memory", "growth", "farm", "recording", "describe", "balance", "report")}}


def succeeds(name: str, command: list[str | Path]) -> bool:
    print(f"\n{name}:", flush=True)
    return subprocess.run(command, stdout=sys.stderr).returncode == 0


def main() -> None:
    names = ["halo", "mlfit", "rlnc", "matmul", "prediction", *others(None, None)]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer-python", metavar="COMMAND", help="a Python that has ROOT and scikit-learn")
    parser.add_argument("--stencil-python", metavar="COMMAND", help="one that has Devito and Halide")
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=".") as name, redirect_stdout(sys.stderr):
        folder, limits = Path(name), measure_limits()
        parts = {"halo": halo_rows(), "mlfit": mlfit_rows(limits, options.peer_python, folder),
                 "rlnc": rlnc_rows(limits, options.peer_python, folder), "matmul": matmul_rows(limits),
                 "prediction": prediction_rows(folder)}
        rows = [row for part in options.only for row in parts.get(part, [])]
        failed = [part for part, command in others(options.peer_python, options.stencil_python).items()
                  if part in options.only and not succeeds(part, command)]
    print(f"One core reaches {limits.flops / 1e9:.0f} GFLOP/s in double precision, and copies "
          f"{limits.bytes_per_second / 1e9:.0f} GB/s through memory.\n")
    for row in ["", "Halocline", "Against its peer", "Against the hardware's limit"], 4 * ["---"], *rows:
        print("| " + " | ".join(row) + " |")
    if failed:
        raise SystemExit(f"these failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
