import json
import unittest

import numpy as np

from program import BIN, ProgramTest, if_mpi
from references import plain_heat

SQUARE = "run heat --size 131x77 --steps 45"


class Heat(ProgramTest):
    def test_equals_numpy_for_every_kind_of_array(self):
        random = np.random.default_rng(1)
        cases = [((37, 53), "<f8", "C", False, None), ((37, 53), "<f4", "F", True, 2), ((3, 700), ">f8", "F", False, 5),
                 ((9, 14, 11), "<f8", "F", True, 6), ((13, 5, 21), ">f4", "C", False, 4), ((1, 1), "<f8", "C", True, 3)]
        for shape, dtype, order, periodic, ranks in cases:
            with self.subTest(shape=shape, dtype=dtype, order=order):
                start = np.array(random.normal(size=shape), dtype=dtype, order=order)
                np.save(self.folder / "u.npy", start)
                self.json("run heat --input u.npy --output u.npy --steps 33 --rate 0.15" + " --periodic" * periodic,
                          ranks=if_mpi(ranks))
                result = np.load(self.folder / "u.npy")
                self.assertTrue(result.dtype == np.float64 and result.flags.c_contiguous)
                np.testing.assert_allclose(result, plain_heat(start, 33, 0.15, periodic), rtol=0, atol=1e-12)

    def test_reads_later_npy_versions(self):
        start = np.arange(12.0).reshape(3, 4)
        for version in (2, 0), (3, 0):
            with open(self.folder / "u.npy", "wb") as file:
                np.lib.format.write_array(file, start, version=version)
            self.json("run heat --input u.npy --output v.npy --steps 0")
            np.testing.assert_array_equal(np.load(self.folder / "v.npy"), start)

    def test_the_default_path_equals_numpy_over_many_tiles_and_steps(self):
        for size, steps in ("300x1100", 150), ("40x110x270", 20), ("24x24", 20000):
            self.json(f"run heat --size {size} --periodic --steps 0 --output start.npy")
            self.json(f"run heat --size {size} --periodic --steps {steps} --output end.npy", OMP_NUM_THREADS=2)
            expected = plain_heat(np.load(self.folder / "start.npy"), steps, periodic=True)
            np.testing.assert_allclose(np.load(self.folder / "end.npy"), expected, rtol=0, atol=1e-12)

    def test_one_checksum_for_back_ends_threads_depths_transports_and_ranks(self):
        runs = [self.json(SQUARE, program=path.name, OMP_NUM_THREADS=threads)
                for path in BIN.glob("halocline-*") for threads in (1, 3)]
        self.assertEqual({"halocline-" + run["backend"] for run in runs}, {p.name for p in BIN.glob("halocline-*")})
        self.assertEqual(len({run["checksum"] for run in runs}), 1)
        options = ["--depth 1", "--depth 40 --transport message", "--exchange phased --depth 3", "--grid 1x5",
                   "--emulate-nodes 4,2"]
        runs += [self.json(f"{SQUARE} {option}", ranks=ranks) for ranks, option in enumerate(options, start=2)]
        self.assertEqual(len({run["checksum"] for run in runs}), 1)
        self.assertNotEqual(self.json(SQUARE + " --seed 1")["checksum"], runs[0]["checksum"])

    def test_emulated_nodes_mix_the_mechanisms_and_are_labelled(self):
        line = "run heat --size 40x10 --steps 6 --depth 2 --grid 4x1 --emulate-nodes 2"
        run = self.json(line, ranks=4)
        face = 2 * 10 * 8
        self.assertEqual(run["links"], {"window": {"messages": 12, "bytes": 12 * face},
                                        "network": {"messages": 6, "bytes": 6 * face}})
        self.assertEqual((run["nodes"], run["ranks"], run["depth"], run["transport"]), (2, 4, 2, "window"))
        self.assertIn("pretend", run["emulated"])
        self.assertIn("emulated", self.text(line, ranks=4))

    def test_auto_chooses_each_channels_transport_and_says_why(self):
        links = {"window": {"segments": [{"from_bytes": 0, "beta": 1e-7, "tau": 1e-9}]},
                 "shared": {"segments": [{"from_bytes": 0, "beta": 1e-6, "tau": 1e-10}]}}
        machine = {**self.json("probe -o m.json --seconds 0"), "links": links}
        (self.folder / "m.json").write_text(json.dumps(machine))
        job = "heat --size 40x2000 --grid 2x2 --steps 5 --depth 1 --machine m.json"
        done = self.launch(f"run {job} --show-plan --json", ranks=4)
        expected = {"window": {"messages": 20, "bytes": 20 * 160}, "shared": {"messages": 20, "bytes": 20 * 8000}}
        self.assertEqual(json.loads(done.stdout)["links"], expected)
        self.assertEqual(self.json(f"predict {job} --layout 1x4x1")["links"], expected)
        self.assertIn("[3] with rank 1: 7.81 KiB out, 7.81 KiB in, by shared: predicted 8.1 us through the window and "
                      "1.8 us by message\n", done.stderr)


if __name__ == "__main__":
    unittest.main()
