"""halocline-cuda's code as test-pretend has it, and the mistakes that the pretend device must catch."""

import json
import signal
import unittest

import numpy as np

from program import BIN, HAS_MPI, MODERN_MACHINE, ProgramTest, has_workload, if_mpi, skip_all
from program import without_typical
from references import plain_heat

PRETEND = {"program": "test-pretend"}


class Planted(ProgramTest):
    def status(self, mistake, ranks=None):
        return self.launch(mistake, ranks=ranks, program="test-planted", ASAN_OPTIONS="handle_segv=0:detect_leaks=0",
                           UBSAN_OPTIONS="handle_segv=0").returncode

    def test_the_program_is_right_without_them(self):
        self.assertEqual((self.status("none"), self.status("none", if_mpi(2))), (0, 0))

    def test_a_read_by_the_host_faults(self):
        self.assertEqual(self.status("host-reads"), -signal.SIGSEGV)

    def test_a_read_by_mpi_faults(self):
        self.assertIn(self.status("mpi-reads", 2), (signal.SIGSEGV, 128 + signal.SIGSEGV))

    def test_a_missing_fence_gives_a_wrong_value(self):
        self.assertEqual((self.status("no-fence"), self.status("other-instance")), (1, 1))


class Runs(ProgramTest):
    def test_heat_equals_numpy_in_any_layout_and_after_a_checkpoint(self):
        for shape, edge in [((37, 52), ""), ((9, 14, 11), "--periodic")]:
            start = np.random.default_rng(0).random(shape)
            np.save(self.folder / "u.npy", start)
            line = f"run heat --input u.npy --output v.npy {edge}"
            checksums = set()
            for ranks, more in [(None, ""), (3, "--depth 3 --show-plan"), (4, "--emulate-nodes 2 --exchange phased")]:
                run = self.json(f"{line} --steps 11 {more if HAS_MPI else ''}", ranks=if_mpi(ranks), **PRETEND)
                np.testing.assert_allclose(np.load(self.folder / "v.npy"), plain_heat(start, 11, periodic=bool(edge)),
                                           rtol=0, atol=1e-14)
                self.assertEqual((run["backend"], run["gpu"]), ("cuda", True))
                checksums.add(run["checksum"])
            self.json(f"{line} --steps 4 --checkpoint {len(shape)}.state", **PRETEND)
            resumed = self.json(f"{line} --steps 11 --checkpoint {len(shape)}.state", ranks=if_mpi(2), **PRETEND)
            self.assertEqual((resumed["resumed_from"], checksums), (4, {resumed["checksum"]}))

    def test_wave_equals_the_hosts_in_any_layout_and_after_a_checkpoint(self):
        for job in "--size 40x33 --order 4 --periodic", "--size 14x20x17 --order 8":
            line = f"run wave {job} --traces t.npy"
            self.json(f"{line} --steps 50")
            traces = np.load(self.folder / "t.npy")
            alone = self.json(f"{line} --steps 50", **PRETEND)
            np.testing.assert_allclose(np.load(self.folder / "t.npy"), traces, rtol=0, atol=1e-4 * abs(traces).max())
            (self.folder / "state").unlink(missing_ok=True)
            self.json(f"{line} --steps 21 --checkpoint state", **PRETEND)
            resumed = self.json(f"{line} --steps 50 --checkpoint state --depth 2", ranks=if_mpi(3), **PRETEND)
            self.assertEqual((resumed["backend"], resumed["checksum"]), ("cuda", alone["checksum"]))

    def test_products_equal_the_hosts(self):
        if not has_workload("matmul"):
            self.skipTest("needs Kokkos Kernels")
        for line in ["run matmul --size 70x33x45 --panel 16", "run matvec --size 2x301"]:
            run = self.json(line, ranks=if_mpi(3), **PRETEND)
            self.assertEqual((run["checksum"], run["result"]["verified"]), (self.json(line)["checksum"], True))
            self.assertIn("on Pretend", run["result"]["blas"])

    def test_other_workloads_say_that_they_stay_on_the_host(self):
        done = self.launch("run pattern --op allreduce --bytes 8 --json", **PRETEND)
        self.assertIn("pattern has no kernels for a GPU, so it runs on the host", done.stderr)
        self.assertNotEqual(json.loads(done.stdout)["backend"], "cuda")

    def test_a_hosts_program_will_not_run_a_gpus_job(self):
        self.refuses("run heat --gpu", "halocline-cuda")


class Predictions(ProgramTest):
    def test_a_step_is_the_sum_by_hand(self):
        costs = {"launch": 3e-6, "wait": 7e-6, "copy": 1e-12, "to_host": 4e-11, "from_host": 5e-11, "heat": 1e-11}
        free = {"segments": [{"from_bytes": 0, "beta": 0, "tau": 0}]}
        machine = {"format": "halocline-machine/1", "gpus_per_node": 1,
                   "links": {"network": free, "shared": free},
                   "compute": {f"device/{kind}": seconds for kind, seconds in costs.items()}}
        (self.folder / "m.json").write_text(without_typical(machine))
        line = "predict heat --gpu --size 2000x1000 --steps 10 --depth 1 --machine m.json --layout"
        # Pack, copy, interior, copy, unpack and boundary; a fence in start, and one in finish.
        step = 6 * 3e-6 + 2 * 7e-6 + 8000 * (2e-12 + 4e-11 + 5e-11) + 1e6 * 1e-11
        for layout, turns in [("2x1x1", 1), ("2x1x8", 1), ("1x2x1", 2)]:
            self.assertAlmostEqual(self.json(f"{line} {layout}")["predicted_seconds"] / (10 * step * turns), 1, 3)
        advice = self.json("advise heat --gpu --machine m.json --cores 4")["layouts"]
        self.assertEqual([(one["nodes"], one["threads"]) for one in advice], [(4, 1)])
        self.assertIn("halocline-cuda run heat", str(advice))

    def test_a_file_without_a_gpus_costs_is_refused(self):
        self.refuses(f"predict heat --gpu --machine {MODERN_MACHINE} --layout 1x1x1", "device/", "halocline-cuda probe")

    def test_a_probe_measures_all_that_a_prediction_needs(self):
        self.text("probe --seconds 0.5 -o m.json", timeout=300, **PRETEND)
        costs = json.loads((self.folder / "m.json").read_text())["compute"]
        self.assertLessEqual({"device/launch", "device/to_host", "device/from_host", "heat/2d/1"}, set(costs))
        for job in ["heat --size 64x64x64", "heat --periodic"] + ["matmul", "matvec"] * has_workload("matmul"):
            line = f"predict {job} --machine m.json --layout 1x1x1"
            self.assertEqual(self.json(line, **PRETEND), self.json(f"{line} --gpu"))
            self.assertNotEqual(self.json(line)["predicted_seconds"], self.json(f"{line} --gpu")["predicted_seconds"])
        self.refuses("probe --seconds 0.5 -o m.json", "compute cost(s)")


if __name__ == "__main__":
    if not (BIN / "test-pretend").exists():
        skip_all("this build has a real device")
    unittest.main()
