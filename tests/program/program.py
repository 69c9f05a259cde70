"""Runs the built program as a user would. CTest sets the variables read here."""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ["HALOCLINE_BIN"])
BUILD = BIN.parent
VCLUSTER = shlex.split(os.environ["HALOCLINE_VCLUSTER"])
EMULATOR = shlex.split(os.environ.get("HALOCLINE_EMULATOR", ""))
HAS_MPI = os.environ["HALOCLINE_MPI"] == "1"
PAPER_MACHINE = ROOT / "examples/machines/cat-2007.json"
MODERN_MACHINE = ROOT / "examples/machines/csd3-2020.json"
OWN_MOUNTS = ["unshare", *(["--map-root-user"] if os.geteuid() else []), "--mount"]


def cached(name):
    """A variable of the build's CMake cache."""
    found = re.search(rf"^{name}:\w+=(.*)$", (BUILD / "CMakeCache.txt").read_text(), re.MULTILINE)
    return found[1] if found else ""


def launcher(ranks):
    """None is no launcher, a number is ranks on this node, and a list is ranks on each virtual node."""
    if ranks is None:
        return []
    if not HAS_MPI:
        raise unittest.SkipTest("needs MPI")
    if isinstance(ranks, list):
        return VCLUSTER + [str(len(ranks)), ",".join(map(str, ranks)), "--"]
    return [os.environ["HALOCLINE_MPIEXEC"], "-n", str(ranks)]


def if_mpi(ranks):
    """For a test that means as much on one rank."""
    return ranks if HAS_MPI else None


def skip_all(reason):
    print("skipped:", reason)
    sys.exit(77)


def has_workload(name):
    listing = subprocess.check_output([*EMULATOR, BIN / "halocline", "predict", "--help"], text=True)
    return re.search(rf"^ +{name} ", listing, re.MULTILINE) is not None


def need_virtual_cluster():
    if not HAS_MPI:
        skip_all("needs MPI")
    trial = subprocess.run(launcher([1]) + ["true"], capture_output=True, text=True, timeout=60)
    if trial.returncode == 77:
        skip_all(trial.stderr)


def write_script(path, text, shell="sh"):
    path.write_text(f"#!/bin/{shell}\n{text}\n")
    path.chmod(0o755)


def without_typical(machine, **typical):
    """The text of a machine file whose times are sums by hand."""
    nothing = json.loads((ROOT / "tests/support/nothing_typical.json").read_text())
    return json.dumps(machine | {"typical_values": nothing | typical})


def imb_log(ranks, microseconds, wild=None):
    rows = "".join(f"{2 ** k} 1000 0.10 {microseconds(2 ** k) * (100 if 2 ** k == wild else 1):.2f} 0.50\n"
                   for k in range(2, 21))
    return (f"# Benchmarking Allreduce\n# #processes = {ranks}\n"
            f" #bytes #repetitions t_min[usec] t_max[usec] t_avg[usec]\n{rows}")


class ProgramTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(dir=".")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name).resolve()

    def call(self, *command):
        done = subprocess.run(list(map(str, command)), cwd=self.folder, capture_output=True, text=True, timeout=380)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def launch(self, line, ranks=None, program="halocline", wrapper=(), outside=(), timeout=120, **environment):
        """`wrapper` goes before each rank, and `outside` before the launcher."""
        command = list(outside) + launcher(ranks) + list(wrapper) + EMULATOR + [str(BIN / program)] + shlex.split(line)
        variables = {**os.environ, "OMP_NUM_THREADS": "1", **environment}
        variables = {name: str(value) for name, value in variables.items() if value is not None}
        return subprocess.run(command, cwd=self.folder, env=variables, capture_output=True, text=True,
                              stdin=subprocess.DEVNULL, timeout=timeout)

    def text(self, line, **how):
        done = self.launch(line, **how)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def json(self, line, **how):
        ours, dashes, theirs = line.partition(" -- ")
        return json.loads(self.text(f"{ours} --json{dashes}{theirs}", **how))

    def refuses(self, line, *causes, status=2, **how):
        """One message that names the causes, no output, and no file added or removed."""
        before = sorted(self.folder.rglob("*"))
        done = self.launch(line, **how)
        messages = [row for row in done.stderr.splitlines() if row.startswith("halocline:") and "warning" not in row]
        self.assertEqual((done.returncode, len(messages), done.stdout), (status, 1, ""), done.stderr)
        for cause in causes:
            self.assertIn(cause, messages[0])
        self.assertEqual(sorted(self.folder.rglob("*")), before)
