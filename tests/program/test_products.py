import json
import unittest

import numpy as np

from program import HAS_MPI, ProgramTest, has_workload, if_mpi, skip_all


class Products(ProgramTest):
    def save(self, **arrays):
        for name, array in arrays.items():
            np.save(self.folder / f"{name}.npy", array)

    def check(self, workload, a, b, more="", **how):
        self.save(a=a, b=b)
        run = self.json(f"run {workload} --a a.npy --b b.npy --output c.npy {more}", **how)
        found, expected = np.load(self.folder / "c.npy"), np.atleast_1d(a.astype(float) @ b.astype(float))
        self.assertEqual(found.shape, expected.shape)
        np.testing.assert_allclose(found, expected, rtol=0, atol=1e-11 * max(1, np.abs(expected).max()))
        self.assertIs(run["result"]["verified"], True)

    def test_any_shape_gives_numpys_product(self):
        random = np.random.default_rng(1)
        for rows, depth, columns, ranks, more in [
                (1, 1, 1, 2, ""), (2, 5, 3, 5, "--panel 2"), (37, 300, 41, 3, "--panel 1"), (401, 7, 1, 2, ""),
                (1, 90, 53, 3, "--emulate-nodes 3"), (203, 611, 97, 5, "--panel 10 --emulate-nodes 2,3"),
                (50, 40, 30, 4, "--panel 1000 --transport message")]:
            with self.subTest(rows=rows, depth=depth, columns=columns):
                a, b = random.normal(size=(rows, depth)), random.normal(size=(depth, columns))
                self.check("matmul", a, b, more if HAS_MPI else "", ranks=if_mpi(ranks))
                self.check("matvec", a, b[:, 0], ranks=if_mpi(ranks), OMP_NUM_THREADS=2)

    def test_arrays_as_people_save_them(self):
        a, b = np.arange(35).reshape(7, 5), np.linspace(-1, 1, 20).reshape(5, 4)
        for left, right in [(a, np.asfortranarray(b)), (np.asfortranarray(a).astype(">f4"), b.astype(np.float32)),
                            (a[0], b), (a > 9, b[:, 0]), (a[0], b[:, 0])]:
            self.check("matmul", left, right, ranks=if_mpi(2))
        self.check("matvec", a, b[:, :1], ranks=if_mpi(2))
        self.check("matmul", a * 1e-160, b * 1e-160, ranks=if_mpi(2))

    def test_generated_input_gives_the_same_bits_and_the_predicted_traffic(self):
        curve = {"segments": [{"from_bytes": 0, "beta": 1e-6, "tau": 1e-9}]}
        (self.folder / "m.json").write_text(json.dumps({
            "format": "halocline-machine/1", "links": dict.fromkeys(["window", "shared", "network"], curve),
            "compute": {"matmul": 1e-10, "matvec": 1e-9}}))
        for job in ("matmul --size 301x200x150", "matmul --size 3x50x9 --panel 2 --transport message",
                    "matvec --size 5x70"):
            alone = self.json("run " + job, OMP_NUM_THREADS=2)
            self.assertNotEqual(alone["checksum"], self.json(f"run {job} --seed 1")["checksum"])
            run = self.json(f"run {job} --machine m.json --emulate-nodes 3", ranks=6)
            prediction = self.json(f"predict {job} --machine m.json --layout 3x2x1")
            self.assertEqual(run["checksum"], alone["checksum"])
            for key in "links", "panel", "transport":
                self.assertEqual(run.get(key), prediction.get(key))

    def test_panels_narrow_as_the_chain_grows(self):
        machine = json.dumps({"format": "halocline-machine/1", "links": {
            "network": {"segments": [{"from_bytes": 0, "beta": 1e-5, "tau": 1e-9}]}},
            "compute": {"matmul/8": 3e-10, "matmul/64": 1.25e-10, "matmul/512": 1e-10}})
        (self.folder / "m.json").write_text(machine)

        def predict(nodes, panel="auto"):
            return self.json(f"predict matmul --size 8000 --machine m.json --layout {nodes}x1x1 --panel {panel}")
        self.assertEqual(predict(1)["panel"], 8000)
        self.assertGreater(predict(2)["panel"], predict(32)["panel"])
        best = min(predict(32, panel)["predicted_seconds"] for panel in (8, 32, 128, 512, 2048))
        self.assertLess(predict(32)["predicted_seconds"], 1.01 * best)

    def test_names_what_is_wrong(self):
        bad = np.ones((5, 4))
        bad[3, 1] = np.nan
        self.save(a=np.ones((3, 5)), b=np.ones((4, 2)), bad=bad, cube=np.ones((2, 2, 2)), huge=np.full((5, 5), 1e200),
                  complex=np.ones((5, 5), complex))
        for line, *causes in [("matmul --a a.npy --b b.npy", "b.npy", "4x2", "5 rows"),
                              ("matmul --a a.npy --b bad.npy -o c.npy", "bad.npy", "[3, 1]"),
                              ("matmul --a bad.npy --b b.npy", "bad.npy", "[3, 1]"),
                              ("matmul --a cube.npy --b b.npy", "3 dimensions"), ("matmul --a a.npy", "--b"),
                              ("matmul --a a.npy --b complex.npy", "complex.npy"), ("matmul --size 3x4", "1 or 3"),
                              ("matvec --a a.npy --b huge.npy", "takes a vector"), ("matmul --panel 0", "--panel"),
                              ("matmul --a a.npy --b huge.npy -o a.npy", "overwrite"),
                              ("matmul --size 3000000", "memory"), ("matvec -o no/y.npy", "no/y.npy")]:
            self.refuses("run " + line, *causes, ranks=if_mpi(3))
        self.refuses("run matmul --a huge.npy --b huge.npy -o c.npy", "overflowed", status=1, ranks=if_mpi(2))


if __name__ == "__main__":
    if not has_workload("matmul"):
        skip_all("this build has no matmul")
    unittest.main()
