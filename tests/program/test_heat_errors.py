import unittest

import numpy as np

from program import PAPER_MACHINE, ProgramTest, if_mpi


class HeatErrors(ProgramTest):
    def test_bad_options(self):
        for options, cause in [("--rate 0.2501", "unstable"), ("--size 8x8x8 --rate 0.17", "1/6"),
                               ("--rate nan", "--rate"), ("--rate -0.1", "--rate"), ("--size 480", "2 or 3"),
                               ("--size 4x0", "4x0"), ("--steps -1", "--steps"), ("--depth 0", "--depth"),
                               ("--grid 2x2", "2x2"), ("--grid 1x1x1", "3 axes"), ("--transport pigeon", "pigeon"),
                               ("--size 9000000x9000000", "memory"), ("--emulate-nodes 2", "1 rank"),
                               ("--sise 4x4", "--sise")]:
            with self.subTest(options):
                self.refuses("run heat " + options, cause)
        self.refuses("run haet", "'haet'", "heat")
        self.refuses("rnu", "'rnu'", "run")

    def test_the_largest_stable_rate_is_allowed(self):
        self.assertEqual(self.json("run heat --size 8x8 --rate 0.25")["rate"], 0.25)

    def test_one_message_on_many_ranks(self):
        self.refuses("run heat --rate 1", "unstable", ranks=4)
        self.refuses("run heat --nonsense", "--nonsense", ranks=3)
        self.refuses("run heat --input absent.npy", "absent.npy", "No such file", ranks=3)
        self.refuses("run heat --machine absent.json", "absent.json", ranks=3)
        self.refuses(f"run heat --machine {PAPER_MACHINE} --transport window", "no 'window' link", ranks=2)
        self.refuses("show absent.json", "absent.json", ranks=3)

    def test_an_unwritable_output_is_found_before_the_run(self):
        self.refuses("run heat --steps 1000000000 --output no/such/u.npy", "no/such/u.npy", ranks=if_mpi(2))
        self.refuses("run heat --steps 1000000000 --output .", "not a regular file")

    def test_bad_arrays(self):
        path = self.folder / "u.npy"
        holed = np.ones((6, 5))
        holed[4, 2] = np.nan
        for array, cause in [(np.ones((3, 3), dtype="<i4"), "<i4"), (np.ones(9), "has 1"), (np.ones((0, 3)), "empty"),
                             (np.ones((2, 2, 2, 2)), "has 4"), (holed, "[4, 2]")]:
            np.save(path, array)
            self.refuses("run heat --input u.npy --output v.npy", "u.npy", cause, ranks=if_mpi(2))
        self.refuses("run heat --input u.npy --size 5x6", "6x5")
        path.write_bytes(path.read_bytes()[:-1])
        self.refuses("run heat --input u.npy", "cut short", ranks=if_mpi(2))
        path.write_text("1,2\n3,4\n")
        self.refuses("run heat --input u.npy", "not a .npy file")

    def test_overflow_is_a_failure(self):
        np.save(self.folder / "u.npy", np.full((4, 4), 1e308))
        self.refuses("run heat --input u.npy --output v.npy", "overflowed", status=1, ranks=if_mpi(2))


if __name__ == "__main__":
    unittest.main()
