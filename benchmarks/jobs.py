"""Starts a build, by default release or else HALOCLINE_BUILD, in the benchmark scripts' layouts, with Open MPI."""

import json
import os
import shlex
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

BUILD = Path(__file__).resolve().parents[1] / "build" / os.environ.get("HALOCLINE_BUILD", "release")


def launcher(layout: str, rate: str = "1gbit") -> list[str]:
    """Several nodes are virtual ones, each pinned to a core. Without a rate, their links are unlimited."""
    nodes, ranks, threads = layout.split("x")
    if nodes != "1":
        return [str(BUILD / "libexec/halocline/vcluster"), "--rate", rate, "--pin", nodes, ranks, "--"]
    fits = int(ranks) * int(threads) <= len(os.sched_getaffinity(0))
    binding = f"--map-by slot:PE={threads} --bind-to core" if fits else "--oversubscribe --bind-to none"
    return ["mpirun", "-np", ranks, *binding.split(), *(["--allow-run-as-root"] if os.geteuid() == 0 else [])]


def output_of(command: Sequence[str | Path], threads: str = "1") -> Any:
    """The JSON with which the command's output ends."""
    environment = dict(os.environ, OMP_NUM_THREADS=threads)
    if threads != "1":
        environment.update(OMP_PROC_BIND="close", OMP_PLACES="cores")
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=600)
    if done.returncode != 0:
        raise SystemExit(f"{shlex.join(map(str, command))} failed:\n{done.stderr}")
    return json.loads(done.stdout[done.stdout.rfind("\n{") + 1:])


def run(layout: str, line: str, wrapper: str = "", rate: str = "1gbit") -> Any:
    """The JSON that `halocline LINE` prints."""
    program = [*shlex.split(wrapper), str(BUILD / "bin/halocline"), *shlex.split(line), "--json"]
    return output_of(launcher(layout, rate) + program, threads=layout.split("x")[2])
