"""judge.py BUILD [RANKS...]: the library's patterns under SimGrid, against `halocline predict` for the same cluster."""

import json
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

TOLERANCE = 0.05
RANKS_A_NODE = 4
NETWORK = {"beta": 20e-6, "tau": 8e-9}
SHARED = {"beta": 0.5e-6, "tau": 0.1e-9}
NOTHING_TYPICAL = json.loads((Path(__file__).resolve().parents[1] / "support/nothing_typical.json").read_text())

PLATFORM = f"""<?xml version='1.0'?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <cluster id="c" prefix="node" suffix="" radical="0-255" speed="1Gf" core="{RANKS_A_NODE}"
           bw="{1 / NETWORK['tau']}Bps" lat="{NETWORK['beta'] / 2}s" sharing_policy="SPLITDUPLEX"
           loopback_bw="{1 / SHARED['tau']}Bps" loopback_lat="{SHARED['beta']}s"/>
</platform>
"""
SETTINGS = [
    "smpi/simulate-computation:no",
    # Plain latency + size / bandwidth, with links shared fairly.
    "smpi/bw-factor:0:1", "smpi/lat-factor:0:1", "network/crosstraffic:0", "network/weight-S:0", "network/TCP-gamma:0",
    "smpi/allgather:bruck", "smpi/allgatherv:ring", "smpi/barrier:ompi_bruck",  # of the set-up; the defaults are slow
]


@dataclass
class Case:
    name: str
    pattern: str  # the arguments of patterns.cpp, but for the work
    job: str  # the same, as `predict` takes it
    seconds_a_rank: float
    all_reduce: str = "smp_rdb"  # SimGrid's algorithm, which goes node by node
    eager_bytes: int = 4095
    poll_seconds: float = 1e-8  # a poll must take some time, or none would pass
    expected_to_fail: bool = False

    def machine(self):
        def curve(line):
            return {"segments": [{"from_bytes": 0, **line}]}
        eager = {"eager_bytes": self.eager_bytes}
        return {"format": "halocline-machine/1", "typical_values": NOTHING_TYPICAL, "links": {
            "shared": curve(SHARED) | eager,
            "network": curve(NETWORK) | eager | {"node_link": curve({**NETWORK, "beta": 0})}}}

    def settings(self):
        limits = [f"smpi/{name}-thresh:{self.eager_bytes + 1}" for name in ("async-small", "send-is-detached")]
        polls = [f"smpi/{call}:{self.poll_seconds}" for call in ("test", "iprobe")]
        polls.append(f"surf/precision:{min(self.poll_seconds, 1e-9)}")
        return [f"--cfg={setting}" for setting in [*SETTINGS, *limits, *polls, f"smpi/allreduce:{self.all_reduce}"]]


def cases(ranks, folder):
    def heat(n, more):
        return f"heat --size {n}x{n}x{n} --steps 20 --depth 1 --transport message {more}"

    def app(n, width, summed):
        path = folder / f"{n}-{summed}.toml"
        path.write_text(f"steps = 10\n[grid]\nsize = [{n}, {n}, {n}]\nperiodic = true\n[[phase]]\n"
                        f"halo_width = {width}\nseconds_per_cell = 1\nallreduce = {summed}\n")
        return f"app {path}"

    tiny, small, large = (round(block * ranks ** (1 / 3)) for block in (6, 40, 56))
    overlapped = Case("heat, overlapped", f"halo {small} 20 1 0 1 0 1 0", heat(small, ""), 3e-3)
    sums = Case("short sums", f"halo {tiny} 10 0 1 0 0 0 1024", app(tiny, 0, 1024), 3e-4)
    columns = Case("matmul, columns", "matmul 600 1", "matmul --size 600 --panel 1 --transport message", 8e-3)
    return [
        overlapped,
        Case("heat, phased", f"halo {small} 20 1 1 1 1 0 0", heat(small, "--exchange phased --periodic"), 6e-3),
        # SimGrid charges more for each poll that fails, by one count for all ranks. So that this noise stays small
        # beside short messages, more ranks need shorter polls.
        Case("heat, short messages", f"halo {tiny} 20 1 1 1 0 1 0", heat(tiny, "--periodic"), 2e-4,
             poll_seconds=max(8e-9 / ranks, 1e-10)),
        Case("wide halos and a sum", f"halo {large} 10 4 1 0 0 0 8", app(large, 4, 8), 2e-2),
        Case("eager sums", f"halo {tiny} 10 0 1 0 0 0 128", app(tiny, 0, 128), 2e-4),
        # SimGrid lets messages of different rounds share a link and end together. Each is one packet, so on a real
        # link, as in the model, the first does not wait for the others. Rounds meet where a rank is late, and where
        # the nodes are not a power of two.
        Case("short sums, even load", "halo 24 10 0 1 0 0 0 1024", app(24, 0, 1024), 3e-4,
             expected_to_fail=ranks == 24),
        replace(sums, expected_to_fail=ranks == 256),
        replace(sums, name="sums by rendezvous", eager_bytes=511),
        Case("long sums", f"halo {tiny} 10 0 1 0 0 0 1048576", app(tiny, 0, 1048576), 5e-2,
             all_reduce="smp_rsag_lr" if ranks & (ranks - 1) else "rab_rdb"),  # the latter needs a power of two
        Case("matvec", "matvec 2000", "matvec --size 2000", 5e-2),
        Case("matmul, panels", "matmul 1000 24", "matmul --size 1000 --panel 24 --transport message", 3e-2),
        columns,
        replace(overlapped, name="heat, long eager", eager_bytes=65535),
        replace(columns, name="matmul, eager columns", eager_bytes=65535),
    ]


def output_of(command, folder):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=900)
    if done.returncode != 0 or not done.stdout:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stderr[-3000:]}")
    return done.stdout


def passes(case, build, ranks, folder):
    (folder / "hosts").write_text("".join(f"node{rank // RANKS_A_NODE}\n" for rank in range(ranks)))
    (folder / "machine.json").write_text(json.dumps(case.machine()))
    work = str(case.seconds_a_rank * ranks)
    kind, *numbers = case.pattern.split()
    log = output_of(["smpirun", "-np", str(ranks), "-platform", "platform.xml", "-hostfile", "hosts", *case.settings(),
                     build / "tests/simgrid/libsimgrid-patterns.so", kind, work, *numbers], folder)
    simulated = float(re.search(r"^seconds (.*)", log, re.MULTILINE)[1])
    prediction = json.loads(output_of(
        [build / "bin/halocline", "predict", *case.job.split(), "--machine", "machine.json", "--work-seconds", work,
         "--layout", f"{ranks // RANKS_A_NODE}x{RANKS_A_NODE}x1", "--json"], folder))
    error, homogeneous = (prediction[key] / simulated - 1 for key in ("predicted_seconds", "homogeneous_seconds"))
    communication = 1 - case.seconds_a_rank / simulated
    passed = communication >= 0.5 and abs(error) <= TOLERANCE
    remark = "" if passed else "FAILED"
    if case.expected_to_fail:
        remark = "FAILED: it was expected to fail" if passed else "fails, as expected"
    print(f"{case.name:24} {ranks:5} {simulated:10.5f} {error:+8.1%} {homogeneous:+11.0%} {communication:13.0%}",
          remark, flush=True)
    return passed != case.expected_to_fail


def main():
    build = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory(dir=build) as name:
        folder = Path(name)
        (folder / "platform.xml").write_text(PLATFORM)
        print(f"{'pattern':24} ranks SimGrid, s    error homogeneous communication")
        verdicts = [passes(case, build, ranks, folder)
                    for ranks in map(int, sys.argv[2:] or [8, 24, 64, 256]) for case in cases(ranks, folder)]
    sys.exit(0 if all(verdicts) else 1)


if __name__ == "__main__":
    main()
