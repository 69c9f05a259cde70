import unittest

import numpy as np

from program import BIN, MODERN_MACHINE, ProgramTest, if_mpi
from references import plain_wave, ricker


def cells(option, listed):
    return " ".join(f"--{option} {','.join(map(str, cell))}" for cell in listed)


class Wave(ProgramTest):
    def load(self, name):
        return np.load(self.folder / name)

    def test_equals_numpy_at_every_order_in_a_varying_medium(self):
        dice = np.random.default_rng(2)
        for order, shape, ranks, more in [(2, (60, 290), 3, "--periodic"), (4, (70, 45), None, "--depth 5"),
                                          (6, (3, 80), 2, ""), (8, (50, 61), 4, "--depth 3 --exchange phased"),
                                          (2, (21, 30, 25), 2, "--depth 4"), (4, (12, 9, 40), 3, "--periodic"),
                                          (6, (20, 20, 20), None, ""), (8, (17, 22, 19), 4, "--periodic --depth 2")]:
            with self.subTest(order=order, shape=shape):
                speeds = np.asfortranarray(dice.uniform(1500, 4000, shape).astype(">f4"))
                np.save(self.folder / "v.npy", speeds)
                sources, receivers = ([tuple(dice.integers(shape)) for _ in range(count)] for count in (2, 5))
                run = self.json(f"run wave --speeds v.npy --order {order} --steps 70 --frequency 30 {more} "
                                f"{cells('source', sources)} {cells('receiver', receivers)} "
                                "--output u.npy --traces t.npy", ranks=if_mpi(ranks))
                field, traces = plain_wave(speeds.astype(float), run, sources, receivers)
                np.testing.assert_allclose(self.load("u.npy"), field, rtol=0, atol=1e-4 * abs(field).max())
                np.testing.assert_allclose(self.load("t.npy"), traces, rtol=0, atol=1e-4 * abs(field).max())

    def test_a_pulse_arrives_as_greens_function_says(self):
        run = self.json("run wave --size 81x81x81 --speed 2000 --time-step 5e-4 --steps 360 --receiver 40,52,49 "
                        "--traces t.npy")
        step, distance = run["time_step"], 150
        times = step * np.arange(1, 361) - distance / 2000
        expected = 10 ** 3 / step ** 2 * ricker(times, run["frequency"]) / (4 * np.pi * 2000 ** 2 * distance)
        np.testing.assert_allclose(self.load("t.npy")[:, 0], expected, rtol=0, atol=0.01 * expected.max())

    def test_the_longest_step_is_stable_and_a_longer_one_refused(self):
        for order, courant in (2, 0.5 ** 0.5), (8, 0.5546):
            line = f"run wave --size 24x24 --periodic --speed 10 --order {order} --steps 3000 --time-step"
            self.assertLess(self.json(f"{line} {0.999 * courant}")["result"]["max"], 100)
            self.refuses(f"{line} {1.002 * courant}", "unstable", f"{courant:.2f}"[:3], ranks=if_mpi(2))

    def test_one_checksum_in_any_layout_and_after_a_checkpoint(self):
        for job in "--size 90x131 --order 4", "--size 30x21x40 --order 8", "--size 30x21x40 --order 2":
            line = f"run wave {job} --steps 47"
            runs = [self.json(line, program=path.name, OMP_NUM_THREADS=3) for path in BIN.glob("halocline-*")]
            runs += [self.json(f"{line} {more}", ranks=if_mpi(ranks))
                     for ranks, more in [(2, "--depth 1"), (3, "--depth 20"), (4, "--transport message")]]
            (self.folder / "state").unlink(missing_ok=True)
            self.json(f"run wave {job} --steps 30 --checkpoint state", ranks=if_mpi(4))
            runs.append(self.json(f"{line} --checkpoint state", ranks=if_mpi(3)))
            self.assertEqual((len({run["checksum"] for run in runs}), runs[-1]["resumed_from"]), (1, 30))
        self.refuses(f"{line} --checkpoint state --source 1,1,1", "another job", "sources")

    def test_its_schedule_has_the_runs_traffic(self):
        for job in "--size 60x50 --order 6 --depth 4", "--size 20x30x25 --periodic --depth 1":
            line = f"wave {job} --steps 22 --transport message"
            run = self.json(f"run {line} --emulate-nodes 2", ranks=4)
            predicted = self.json(f"predict {line} --machine {MODERN_MACHINE} --work-seconds 1 --layout 2x2x1")
            predicted["links"]["shared"] = predicted["links"].pop("cross-socket")  # where that machine puts two ranks
            self.assertEqual(predicted["links"], run["links"])

    def test_bad_input_gets_one_message(self):
        speeds = np.full((5, 6), 1500.0)
        speeds[3, 4] = 0
        np.save(self.folder / "v.npy", speeds)
        for options, *causes in [("--speeds v.npy --traces t.npy", "v.npy", "[3, 4]"),
                                 ("--speeds v.npy --speed 3", "not both"), ("--speeds v.npy --size 6x5", "5x6"),
                                 ("--size 9x9 --source 9,0", "9,0", "9x9"), ("--size 9x9 --receiver 1,2,3", "1,2,3"),
                                 ("--source a,b", "I,J"), ("--order 3", "2|4|6|8"), ("--size 100", "2 or 3"),
                                 ("--spacing 0", "above 0"), ("--size 9x9 --speed 1e60", "single precision")]:
            self.refuses(f"run wave {options}", *causes, ranks=if_mpi(2))


class Description(ProgramTest):
    def test_a_stencils_own_description_predicts_it(self):
        self.text("app.toml", program="13_own_stencil", ranks=if_mpi(2))
        line = f"predict app app.toml --machine {MODERN_MACHINE} --size 3200x2000 --layout"
        one, many = (self.json(f"{line} {layout}")["predicted_seconds"] for layout in ("1x1x1", "4x4x1"))
        self.assertTrue(1e-11 < one / (3200 * 2000 * 2000) < 1e-5, one)
        self.assertTrue(8 < one / many < 16, (one, many))


if __name__ == "__main__":
    unittest.main()
