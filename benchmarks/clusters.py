#!/usr/bin/python3
"""The model against real clusters' measurements, through the program: Amdahl's law and Extra-P beside `scale`, and
OpenSBLI on ARCHER2. `bench-clusters` has the operations. With --machines, it fits the shipped machine files instead."""

import argparse
import csv
import json
import shutil
import statistics
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from jobs import BUILD

ROOT = Path(__file__).resolve().parents[1]
CREDIT = "Intel MPI Benchmarks on full nodes, published by HPC-UK (hpc-uk/archer-benchmarks, commit f644ea4b, GPL-3.0)"
# By folder: the name, and what the site says of a node beside its two sockets.
SYSTEMS: dict[str, tuple[str, dict[str, float]]] = {
    "archer2": ("ARCHER2: EPYC 7742, Slingshot, Cray MPICH 8.0",
                {"memory_bytes_per_node": 256e9, "numa_regions_per_node": 8, "cache_bytes_per_node": 32 * 2 ** 24}),
    "archer": ("ARCHER: Ivy Bridge, Aries, Cray MPICH 7.7; timed beside other jobs", {"memory_bytes_per_node": 64e9}),
    "cirrus-mpt": ("Cirrus: Broadwell, FDR InfiniBand, HPE MPT 2.18", {"memory_bytes_per_node": 256e9}),
    "fulhame-ompi": ("Fulhame: ThunderX2, InfiniBand, Open MPI 4", {}),
    "peta4": ("Peta4: Skylake, Omni-Path, Intel MPI 2019", {"memory_bytes_per_node": 192e9}),
    "tesseract": ("Tesseract: Skylake, Omni-Path, Intel MPI 2018", {"memory_bytes_per_node": 96e9}),
}


class Series(NamedTuple):
    ranks_per_node: int
    threads: int
    seconds: dict[int, list[float]]  # by nodes


Law = Callable[[int], float]


def halocline(*arguments: str | Path, folder: Path) -> Any:
    command = [str(word) for word in (BUILD / "bin/halocline", *arguments, "--json")]
    return json.loads(subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout)


def fitted(data: Path, system: str, most_nodes: int) -> dict[str, Any]:
    options = []
    for log in sorted((data / system).glob("imb-*.out"), key=lambda path: (len(path.name), path.name)):
        layout = log.stem.removeprefix("imb-")
        if int(layout.split("x")[0]) <= most_nodes:
            options += ["--log", f"{layout}={log.name}"]
    for link in "network", "cross-socket":
        if (data / system / f"pingpong-{link}.out").exists():
            options += ["--link", f"{link}=pingpong-{link}.out"]
    name, node = SYSTEMS[system]
    machine: dict[str, Any] = halocline("fit", *options, folder=data / system)
    return machine | {"name": name, "source": CREDIT, "sockets_per_node": 2} | node


def write_machines(data: Path) -> None:
    for system in SYSTEMS:
        path = ROOT / "examples/machines" / f"{system.split('-')[0]}.json"
        path.write_text(json.dumps(fitted(data, system, 1 << 20)))
        link = f"shared={path}"  # fitting a link to itself lays the file out
        sources = json.loads(path.read_text())["links"]["shared"]["source"]
        halocline("fit", "--link", link, "--append", "-o", path, folder=ROOT)
        path.write_text(path.read_text().replace(json.dumps(str(path)), json.dumps(sources)))


def read_series(path: Path) -> dict[str, Series]:
    series: dict[str, Series] = {}
    with open(path, newline="") as file:
        for row in csv.DictReader(file):
            fresh = Series(int(row["ranks_per_node"]), int(row["threads"]), defaultdict(list))
            series.setdefault(row["series"], fresh).seconds[int(row["nodes"])].append(float(row["seconds"]))
    return series


def study(series: Series, counts: list[int], *options: str | Path) -> dict[int, Any]:
    """The extrapolated rows, by nodes."""
    with tempfile.TemporaryDirectory() as name:
        rows = [f"{nodes}x{series.ranks_per_node}x{series.threads},{seconds}"
                for nodes in counts for seconds in series.seconds[nodes]]
        Path(name, "times.csv").write_text("\n".join(["layout,seconds", *rows, ""]))
        summary = halocline("scale", *options, "--strong", "--timings", "times.csv", "-o", "s", folder=Path(name))
    return {row["nodes"]: row for row in summary["layouts"] if row["extrapolated"] or row["nodes"] == counts[-1]}


def by_scale(series: Series, counts: list[int]) -> Law:
    rows = study(series, counts)
    nodes, seconds = np.log([list(rows), [row["seconds"] for row in rows.values()]])
    return lambda count: float(np.exp(np.interp(np.log(count), nodes, seconds)))


def by_amdahl(series: Series, counts: list[int]) -> Law:
    """By least relative squares, with no serial part below 0."""
    terms = np.array([np.array([1, 1 / nodes]) / np.median(series.seconds[nodes]) for nodes in counts])
    serial, parallel = np.linalg.lstsq(terms, np.ones(len(counts)), rcond=None)[0]
    if serial < 0:
        serial, parallel = 0, terms[:, 1].sum() / (terms[:, 1] ** 2).sum()
    return lambda count: float(serial + parallel / count)


def by_extra_p(series: Series, counts: list[int]) -> Law:
    """It does best on the time of all nodes together, as its manual advises, and without logarithms."""
    with tempfile.NamedTemporaryFile("w", suffix=".jsonl") as file:
        for nodes in counts:
            total = nodes * statistics.median(series.seconds[nodes])
            print(json.dumps({"params": {"p": nodes}, "value": total}), file=file, flush=True)
        command = ["extrap", "--json", file.name, "--print", "functions-python", "--options", "allow_log_terms=False"]
        model = subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip().splitlines()[-1]
    return lambda count: float(eval(model, {"p": count})) / count


def compare_laws(all_series: dict[str, Series]) -> None:
    laws = {"`scale`": by_scale, "Amdahl's law": by_amdahl}
    if shutil.which("extrap"):
        laws["Extra-P"] = by_extra_p
    print("| From three node counts | Cases | Median error | Ninth decile |\n|---|---|---|---|")
    for name, fit in laws.items():
        errors = []
        for series in all_series.values():
            counts = sorted(series.seconds)
            law = fit(series, counts[:3])
            errors += [abs(law(nodes) / statistics.median(series.seconds[nodes]) - 1)
                       for nodes in counts[3:] if nodes <= 16 * counts[2]]
        print(f"| {name} | {len(errors)} | {100 * np.median(errors):.1f} % | {100 * np.quantile(errors, 0.9):.0f} % |")


def judge_opensbli(data: Path, all_series: dict[str, Series]) -> None:
    later = [16, 32, 64, 128]
    print("\n| OpenSBLI on ARCHER2 | " + " | ".join(f"{nodes} nodes" for nodes in later) + " | Median error |")
    print("|---" * (len(later) + 2) + "|")
    with tempfile.NamedTemporaryFile("w", suffix=".json") as machine:
        print(json.dumps(fitted(data, "archer2", 8)), file=machine, flush=True)
        for suffix in "", "/8-threads":
            series = all_series["OpenSBLI/TGV1024ss/ARCHER2" + suffix]
            rows = study(series, [nodes for nodes in sorted(series.seconds) if nodes <= 8], "app",
                         ROOT / "examples/apps/opensbli.toml", "--machine", machine.name, "--fit", "all")
            real = [statistics.median(series.seconds[nodes]) for nodes in later]
            ours = [rows[nodes]["seconds"] for nodes in later]
            cells = [f"{one:.2f} s against {other:.2f}" for one, other in zip(ours, real)]
            error = statistics.median(abs(one / other - 1) for one, other in zip(ours, real))
            print(f"| {series.threads} thread(s) | {' | '.join(cells)} | {100 * error:.1f} % |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the clusters' data")
    parser.add_argument("--machines", action="store_true")
    arguments = parser.parse_args()
    data = arguments.data.resolve()
    if arguments.machines:
        return write_machines(data)
    all_series = read_series(data / "strong-scaling.csv")
    compare_laws(all_series)
    judge_opensbli(data, all_series)


if __name__ == "__main__":
    main()
