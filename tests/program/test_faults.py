"""What the machine can do to a run: signals, a full disk, a cap on memory."""

import json
import os
import re
import signal
import subprocess
import unittest

import numpy as np

from program import OWN_MOUNTS, ProgramTest, cached, has_workload, if_mpi, launcher
from running import RunningTest

ENDLESS = "run heat --size 600x600 --steps 1000000000"
SANITIZED = "sanitize" in cached("CMAKE_CXX_FLAGS_DEBUG")


def launcher_kills_at_once():
    """From Open MPI 6, the launcher answers SIGINT with SIGKILL, so no rank can tidy up."""
    version = subprocess.check_output([launcher(1)[0], "--version"], text=True)
    found = re.search(r"\(Open MPI\) (\d+)", version)
    return found is not None and int(found[1]) >= 6


class Signals(RunningTest):
    def disturb(self, ranks, act, parts_left=0):
        self.text("run heat --size 8x8 --output u.npy --trace trace")
        earlier = {path: path.read_bytes() for path in [self.folder / "u.npy", *self.folder.glob("trace/*")]}
        job = self.start(f"{ENDLESS} --output u.npy --trace trace", ranks)
        self.await_files(job, "trace/.*.part", ranks or 1)
        segments = self.shared_segments()
        act(job)
        said = self.end_of(job)
        self.assertEqual([path for path in segments if path.exists()], [])
        self.assertEqual({path: path.read_bytes() for path in earlier}, earlier)
        self.assertEqual(list(self.folder.glob("*.tmp")), [])
        self.assertLessEqual(len(list(self.folder.glob("trace/.*"))), parts_left)
        return said

    def test_ctrl_c_without_a_launcher(self):
        said = self.disturb(None, lambda job: job.send_signal(signal.SIGINT))
        self.assertIn("halocline: stopped by SIGINT\n", said)

    def test_ctrl_c_reaches_the_launcher(self):
        self.disturb(3, lambda job: job.send_signal(signal.SIGINT), parts_left=3 if launcher_kills_at_once() else 2)

    def test_a_signal_reaches_the_ranks(self):
        # Once the first has ended, the launcher may kill the others before they have had their turn on a core.
        self.disturb(3, lambda job: self.signal_ranks(signal.SIGTERM), parts_left=2)

    def test_a_killed_rank(self):
        said = self.disturb(3, lambda job: os.kill(self.ranks()[1], signal.SIGKILL), parts_left=3)
        self.assertRegex(said, r"signal 9|Killed")


class Disks(ProgramTest):
    def on_small_disk(self, line, ranks=None):
        """The folder `disk` has room for 1 MiB. Afterwards its files are copied to `left`."""
        (self.folder / "disk").mkdir()
        apart = [*OWN_MOUNTS, "sh", "-c"]
        if subprocess.run([*apart, "mount -t tmpfs none disk"], cwd=self.folder, capture_output=True).returncode:
            self.skipTest("needs a mount namespace")
        np.save(self.folder / "old.npy", np.ones((2, 2)))
        script = ('mount -t tmpfs -o size=1m none disk; cp old.npy disk/old; "$@"; status=$?; cp -r disk left; '
                  'exit $status')
        done = self.launch(line, ranks, outside=[*apart, script, "-"])
        self.assertEqual((done.returncode, done.stdout, done.stderr.count("halocline:")), (1, "", 1), done.stderr)
        self.assertRegex(done.stderr, "halocline: .*disk.*No space left on device")
        self.assertEqual({path.name: path.read_bytes() for path in self.folder.glob("left/**/*") if path.is_file()},
                         {"old": (self.folder / "old.npy").read_bytes()})

    def test_an_output_that_cannot_fit_is_found_before_the_run(self):
        self.on_small_disk(f"{ENDLESS} --output disk/old", if_mpi(2))

    def test_so_is_a_checkpoint(self):
        self.on_small_disk(f"{ENDLESS} --checkpoint disk/state")

    def test_a_trace_that_fills_the_disk(self):
        self.on_small_disk("run heat --size 16x16 --depth 1 --steps 20000 --trace disk/trace", if_mpi(2))

    def test_a_limit_on_the_size_of_files(self):
        self.refuses("run heat --size 6000x6000 --steps 1000000000 --output u.npy", "u.npy", "File too large", status=1,
                     wrapper=["prlimit", "--fsize=200000000"])

    def test_a_link_is_followed_though_its_file_is_yet_to_come(self):
        (self.folder / "scratch").mkdir()
        (self.folder / "u.npy").symlink_to("scratch/u.npy")
        self.text("run heat --size 8x8 --output u.npy")
        self.assertTrue((self.folder / "u.npy").is_symlink() and (self.folder / "scratch/u.npy").is_file())
        (self.folder / "loop").symlink_to("loop")
        self.refuses("run heat --size 8x8 --output loop", "loop", "symbolic links")

    def test_no_output_replaces_the_machine_file(self):
        for line in [f"{ENDLESS} --output", "run matmul --output", "run mlfit --output", "run rlnc --save"]:
            name = line.split()[1]
            if has_workload(name):
                with self.subTest(line):
                    (self.folder / "m.json").write_text(json.dumps({"format": "halocline-machine/1",
                                                                    "compute": {name: 1e-9}}))
                    self.refuses(f"{line} m.json --machine ./m.json", "m.json", "overwrite an input")

    def test_each_unwritable_output_is_found_before_the_run(self):
        for line in [f"{ENDLESS} --output", f"{ENDLESS} --checkpoint", "run matmul --size 9000 --output",
                     "run matvec --size 9000 --output", "run mlfit --events 1000 --evaluations 1000000000 --output",
                     "run mlfit --events 1000 --evaluations 1000000000 --save-events",
                     "run rlnc --epochs 1000000000 --score-every 1000000 --save"]:
            if has_workload(line.split()[1]):
                with self.subTest(line):
                    self.refuses(f"{line} absent/out.npy", "absent/out.npy", "No such file")


@unittest.skipIf(SANITIZED, "the sanitizer reserves terabytes of addresses")
class Memory(ProgramTest):
    def test_a_job_past_the_cap_is_refused(self):
        for line in ["heat --size 16000x16000", "matmul --size 16000", "matvec --size 24000",
                     "mlfit --events 100000000", "rlnc --friedman 8000000", "rlnc --epochs 5000000 --score-every 1",
                     "rlnc --friedman 40 --learners 200 --hidden 10000 --save e.json",
                     "balance --pattern heat --size 16000x16000"]:
            if has_workload(line.split()[0]):
                with self.subTest(line):
                    self.refuses(f"run {line}", "of memory on rank 0", "ulimit", ranks=if_mpi(2),
                                 wrapper=["prlimit", "--data=1500000000"])

    def test_a_file_that_outgrows_the_cap_is_named_as_such(self):
        self.refuses("show /dev/zero", "out of memory", status=1, wrapper=["prlimit", "--data=500000000"])


if __name__ == "__main__":
    unittest.main()
