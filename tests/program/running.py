"""For tests that disturb a job while it runs."""

import os
import shlex
import subprocess
import time
from pathlib import Path

from program import BIN, ProgramTest, launcher


class RunningTest(ProgramTest):
    def start(self, line, ranks=None):
        """Each rank leaves its process id in the folder `ids`."""
        (self.folder / "ids").mkdir(exist_ok=True)
        for old in (self.folder / "ids").iterdir():
            old.unlink()
        noting = ["sh", "-c", 'touch ids/$$; exec env --default-signal=INT "$@"', "-"]
        job = subprocess.Popen(["env", "--default-signal=INT", *launcher(ranks), *noting, BIN / "halocline",
                                *shlex.split(line)], cwd=self.folder, env={**os.environ, "OMP_NUM_THREADS": "1"},
                               text=True, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        self.addCleanup(lambda: job.poll() is not None or (job.terminate(), job.communicate(timeout=60)))
        return job

    def ranks(self):
        return sorted(int(path.name) for path in (self.folder / "ids").iterdir())

    def signal_ranks(self, number):
        for process in self.ranks():
            try:
                os.kill(process, number)
            except ProcessLookupError:
                pass  # its launcher was quicker

    def await_files(self, job, pattern, count=1):
        self.wait_until(job, lambda: len(list(self.folder.glob(pattern))) >= count)

    def await_work(self, job):
        """Until each rank has had its core for a few more ticks."""
        def ticks(process):
            return int(status_of(process)[11])

        before = {process: ticks(process) for process in self.ranks()}
        self.wait_until(job, lambda: all(ticks(process) > count + 4 for process, count in before.items()))

    def wait_until(self, job, holds):
        deadline = time.monotonic() + 100
        while not holds():
            self.assertIsNone(job.poll(), job.poll() is not None and job.stderr.read())
            self.assertLess(time.monotonic(), deadline, "the job did not get there")
            time.sleep(0.01)

    def shared_segments(self):
        maps = [line for process in self.ranks() for line in Path(f"/proc/{process}/maps").read_text().splitlines()]
        return {Path(line.split()[5]) for line in maps if " /dev/shm/" in line}

    def end_of(self, job):
        """Its standard error. It must fail, print no result, and leave no rank."""
        output, errors = job.communicate(timeout=60)
        self.assertNotEqual(job.returncode, 0, errors)
        self.assertNotIn("checksum", output)
        deadline = time.monotonic() + 20
        while any(map(is_alive, self.ranks())):
            self.assertLess(time.monotonic(), deadline, "a rank lives on")
            time.sleep(0.05)
        return output + errors


def status_of(process):
    return Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()


def is_alive(process):
    try:
        return status_of(process)[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False
