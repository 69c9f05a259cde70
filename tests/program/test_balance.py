import os
import subprocess
import sys
import unittest

from program import HAS_MPI, MODERN_MACHINE, ROOT, ProgramTest, if_mpi, launcher

GIGABIT = ROOT / "examples/machines/gigabit-2010.json"
CLUSTER = HAS_MPI and subprocess.run(launcher([1]) + ["true"], capture_output=True, timeout=60).returncode == 0
PLAYED = ["moves", "bytes_moved", "edges_cut", "rank_of_chunk", "iterations"]


class Balance(ProgramTest):
    def rounds(self, options, **how):
        return self.json(f"run balance {options}", **how)["result"]["rounds"]

    def test_heat_on_moving_slabs_has_the_bits_of_run_heat(self):
        for field, options, ranks in [("--size 131x50 --steps 47", "--chunks 13 --depth 5 --policy unordered", 4),
                                      ("--size 40x9x11 --steps 22 --seed 3", "--chunks 17 --depth 2", 3),
                                      ("--size 3x70 --steps 5", "", 4), ("--size 20x20 --steps 0", "", None)]:
            run = self.json(f"run balance --pattern heat {field} {options} --background walk", OMP_NUM_THREADS=2,
                            ranks=[2, 2] if CLUSTER and ranks == 4 else if_mpi(ranks))
            self.assertEqual(run["checksum"], self.json(f"run heat {field}")["checksum"], field)
            if options and HAS_MPI:
                self.assertGreater(sum(one["moves"] for one in run["result"]["rounds"]), 0)

    def test_the_papers_patterns_have_the_same_bits_anywhere(self):
        job = "run balance --chunks 10 --iterations 6"
        alone = self.json(job)["checksum"]
        self.assertEqual(self.json(f"{job} --policy unordered", ranks=if_mpi(3))["checksum"], alone)
        self.assertEqual(self.json("run balance --chunks 10 --iterations 2 --pattern com2")["checksum"], alone)

    def test_the_prediction_plays_the_same_rounds_and_sends_the_same_bytes(self):
        for options in ["--iterations 6 --policy unordered --no-gain-test", "--iterations 6 --no-gain-test",
                        "--pattern heat --size 200x30 --steps 17 --depth 2 --policy none --background walk"]:
            job = f"balance --chunks 24 {options} --transport message --loads nominal"
            run = self.json(f"run {job} --emulate-nodes 2", ranks=4)
            prediction = self.json(f"predict {job} --machine {GIGABIT} --layout 2x2x1 --work-seconds 1")
            self.assertEqual(prediction["links"], run["links"])
            for ran, played in zip(run["result"]["rounds"], prediction["result"]["rounds"], strict=True):
                self.assertEqual([ran[key] for key in PLAYED], [played[key] for key in PLAYED])
                self.assertAlmostEqual(ran["sigma"], played["sigma"])

    def test_ordered_cuts_one_edge_between_ranks_and_is_faster(self):
        ordered, unordered = (self.json(f"predict balance --chunks 128 --machine {GIGABIT} --layout 8x1x1 "
                                        f"--no-gain-test --policy {policy}")["result"]
                              for policy in ("ordered", "unordered"))
        self.assertEqual([one["edges_cut"] for one in ordered["rounds"]], [{"network": 7}] * 6)
        self.assertGreater(unordered["rounds"][-1]["edges_cut"]["network"], 14)
        self.assertGreater(unordered["seconds_per_iteration"], 1.5 * ordered["seconds_per_iteration"])

    def test_the_gain_test_stops_moves_that_cost_more_than_they_gain(self):
        def moves(machine):
            played = self.json(f"predict balance --machine {machine} --layout 4x1x1 --work-seconds 0.3")
            return sum(one["moves"] for one in played["result"]["rounds"])
        self.assertEqual(moves(GIGABIT), 0)
        self.assertGreater(moves(MODERN_MACHINE), 0)

    def test_a_rank_drained_by_a_file_of_loads_takes_work_back(self):
        for text in ["0 9\n0 9\n0 0\n", "rank 1;round\r\n9,0;0\r\n9;1\r\n0;2\r\n"]:
            (self.folder / "loads").write_text(text)
            rounds = self.rounds("--chunks 8 --iterations 5 --rounds 4 --background loads --loads nominal", ranks=2)
            self.assertEqual([one["rank_of_chunk"].count(1) for one in rounds], [4, 1, 1, 4, 4])
            self.assertEqual([one["edges_cut"] for one in rounds], [{"window": 1}] * 5)

    @unittest.skipIf(len(os.sched_getaffinity(0)) < 2, "needs two cores")
    def test_work_leaves_a_core_that_is_really_busy(self):
        first, second = sorted(os.sched_getaffinity(0))[:2]
        pin = f'exec taskset -c $((${{OMPI_COMM_WORLD_RANK:-$PMI_RANK}} ? {second} : {first})) "$@"'
        loops = [subprocess.Popen(["taskset", "-c", str(second), sys.executable, "-c", "while True: pass"])
                 for _ in range(3)]
        try:
            rounds = self.rounds("--pattern heat --size 2048x2048 --chunks 16 --depth 32 --steps 256 --rounds 1",
                                 ranks=2, wrapper=["sh", "-c", pin, "sh"])
        finally:
            for loop in loops:
                loop.kill()
                loop.wait()
        self.assertLess(rounds[-1]["rank_of_chunk"].count(1), 8)

    def test_refusals(self):
        (self.folder / "loads").write_text("a,b\n1,2\n1,x\n")
        for options, *causes in [("--background loads", "loads:3", "'x'"), ("--background wlak", "walk, real"),
                                 ("--size 9x9", "--pattern heat"), ("--pattern heat --size 9x9 --chunks 10", "9 rows"),
                                 ("--pattern heat --size 9x9 --chunks 3 --depth 4", "at most 3")]:
            self.refuses(f"run balance {options}", *causes, ranks=if_mpi(2))


if __name__ == "__main__":
    unittest.main()
