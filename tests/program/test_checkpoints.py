"""A run that is stopped and goes on in another layout ends with the bits of one that was left alone."""

import json
import shutil
import signal
import unittest

import numpy as np

from program import ROOT, has_workload, if_mpi
from references import plain_heat
from running import RunningTest

FIXTURES = ROOT / "tests/fixtures"
needs_rlnc = unittest.skipUnless(has_workload("rlnc"), "this build lacks rlnc")


class Checkpoints(RunningTest):
    def done(self):
        with (self.folder / "state").open("rb") as file:
            return json.loads(file.readline())["done"]

    def stop_with(self, number, line, ranks, every="1h"):
        """A trace's files show that the job has begun; a short interval's first checkpoint, that its steps have."""
        shutil.rmtree(self.folder / "trace", ignore_errors=True)
        job = self.start(f"{line} --checkpoint state --checkpoint-every {every} --trace trace", ranks)
        self.await_files(job, "trace/.*.part", ranks or 1)
        self.await_files(job, "state") if every != "1h" else self.await_work(job)
        self.signal_ranks(number)
        return self.end_of(job)

    def test_heat_goes_on_after_each_signal_in_any_layout(self):
        line = "run heat --size 61x47 --periodic --steps 1000000000"
        reached = [0]
        for number, ranks in (signal.SIGTERM, if_mpi(3)), (signal.SIGUSR1, None):
            said = self.stop_with(number, line, ranks)
            self.assertEqual(said.count(f"halocline: stopped by {number.name} after step {self.done()} of"), 1, said)
            self.assertGreater(self.done(), reached[-1])
            reached.append(self.done())
        line = f"run heat --size 61x47 --periodic --steps {self.done() + 13}"
        resumed = self.json(f"{line} --checkpoint state --depth 3", ranks=if_mpi(2), OMP_NUM_THREADS=2)
        self.assertEqual((resumed["resumed_from"], resumed["checksum"]), (reached[-1], self.json(line)["checksum"]))

    def test_a_killed_job_goes_on_from_its_last_interval(self):
        self.stop_with(signal.SIGKILL, "run heat --size 20x21x22 --steps 1000000000", if_mpi(2), every="1us")
        (self.folder / "state.0123abcd.tmp").touch()
        (self.folder / "state.mine.tmp").touch()
        line = f"run heat --size 20x21x22 --steps {self.done() + 5}"
        self.assertEqual(self.json(f"{line} --checkpoint state")["checksum"], self.json(line)["checksum"])
        self.assertEqual([path.name for path in self.folder.glob("*.tmp")], ["state.mine.tmp"])

    @needs_rlnc
    def test_rlnc_keeps_its_weights_and_its_curve(self):
        job = "run rlnc --friedman 10000 --learners 5 --learning-rate 0.02"
        epochs = 20 + round(10 / self.json(f"{job} --epochs 10")["seconds"])  # long enough to be interrupted
        for options in "--score-every 7", "--precision double --order 2":
            with self.subTest(options):
                (self.folder / "state").unlink(missing_ok=True)
                line = f"{job} --epochs {epochs} {options}"
                self.assertIn("after epoch", self.stop_with(signal.SIGTERM, line, if_mpi(2), every="1us"))
                resumed = self.json(f"{line} --checkpoint state --save resumed.json", ranks=if_mpi(6))
                whole = self.json(f"{line} --save whole.json")
                self.assertTrue(0 < resumed["resumed_from"] < epochs)
                self.assertEqual((resumed["checksum"], resumed["result"]), (whole["checksum"], whole["result"]))
                self.assertEqual((self.folder / "resumed.json").read_text(), (self.folder / "whole.json").read_text())
                self.assertEqual(self.json(f"{line} --checkpoint state")["checksum"], whole["checksum"])

    def test_files_of_the_first_version_go_on(self):
        shutil.copy(FIXTURES / "heat-1.checkpoint", self.folder / "state")
        self.text("run heat --size 6x5 --steps 0 --output start.npy")
        resumed = self.json("run heat --size 6x5 --steps 9 --checkpoint state --output u.npy")
        self.assertEqual(resumed["resumed_from"], 4)
        np.testing.assert_allclose(np.load(self.folder / "u.npy"), plain_heat(np.load(self.folder / "start.npy"), 9))
        if has_workload("rlnc"):
            shutil.copy(FIXTURES / "rlnc-1.checkpoint", self.folder / "state")
            (self.folder / "t.csv").write_text("x,y\n" + "".join(f"{x},{y}\n" for x, y in 5 * [(-1, -1), (1, 1)]))
            line = "run rlnc --data t.csv --target y --holdout 0 --learners 3 --hidden 2 --epochs 4"
            resumed = self.json(f"{line} --checkpoint state")
            self.assertEqual(resumed["resumed_from"], 4)
            np.testing.assert_allclose(resumed["result"]["curve"]["train_mse"],
                                       self.json(line)["result"]["curve"]["train_mse"], rtol=1e-3)

    def test_another_job_or_a_damaged_file_is_refused_and_left_alone(self):
        np.save(self.folder / "u.npy", np.ones((6, 5)))
        self.text("run heat --size 6x5 --steps 4 --checkpoint state")
        sound = (self.folder / "state").read_bytes()
        for options, content, cause in [
                ("--size 5x6", sound, "its size is 6x5, not 5x6"), ("--size 6x5 --rate 0.2", sound, "its rate"),
                ("--size 6x5 --seed 1", sound, "seed 0"), ("--input u.npy", sound, "a field of checksum"),
                ("--size 6x5 --steps 3", sound, "at step 4, past the last, 3"), ("--size 6x5", sound[:-1], "cut short"),
                ("--size 6x5", sound[:-9] + bytes([sound[-9] ^ 1]) + sound[-8:], "damaged"),
                ("--size 6x5", sound.replace(b'"done":4', b'"done":5'), "damaged"),
                ("--size 6x5", sound.replace(b"point/1", b"point/2"), "halocline-checkpoint/2"),
                ("--size 6x5", b"my notes\n", "not a checkpoint")]:
            with self.subTest(cause):
                (self.folder / "state").write_bytes(content)
                self.refuses(f"run heat {options} --checkpoint state", "state", cause)
                self.assertEqual((self.folder / "state").read_bytes(), content)
        self.refuses("run heat --checkpoint state", "not a checkpoint", ranks=if_mpi(3))
        self.refuses("run heat --checkpoint new --output ./new", "the checkpoint would overwrite each other")
        self.refuses("run heat --checkpoint new --input u.npy --output u.npy", "overwrite an input")
        self.refuses("run heat --checkpoint-every 5min", "needs --checkpoint")


if __name__ == "__main__":
    unittest.main()
