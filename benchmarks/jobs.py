"""Starts the release build in the layouts that the benchmark scripts use, with Open MPI."""

import json
import os
import shlex
import subprocess
from pathlib import Path
from typing import Any

BUILD = Path(__file__).resolve().parents[1] / "build/release"


def launcher(layout: str) -> list[str]:
    """Several nodes are virtual ones at 1 Gbit/s, each pinned to a core."""
    nodes, ranks, threads = layout.split("x")
    if nodes != "1":
        return [str(BUILD / "libexec/halocline/vcluster"), "--rate", "1gbit", "--pin", nodes, ranks, "--"]
    fits = int(ranks) * int(threads) <= len(os.sched_getaffinity(0))
    binding = f"--map-by slot:PE={threads} --bind-to core" if fits else "--oversubscribe --bind-to none"
    return ["mpirun", "-np", ranks, *binding.split(), *(["--allow-run-as-root"] if os.geteuid() == 0 else [])]


def run(layout: str, line: str, wrapper: str = "") -> Any:
    """The JSON that `halocline LINE` prints."""
    command = [*launcher(layout), *shlex.split(wrapper), str(BUILD / "bin/halocline"), *shlex.split(line), "--json"]
    environment = dict(os.environ, OMP_NUM_THREADS=layout.split("x")[2])
    if not layout.endswith("x1"):
        environment.update(OMP_PROC_BIND="close", OMP_PLACES="cores")
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=600)
    if done.returncode != 0:
        raise SystemExit(f"{shlex.join(command)} failed:\n{done.stderr}")
    return json.loads(done.stdout)
