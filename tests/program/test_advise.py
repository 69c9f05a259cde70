import os
import re
import shlex
import shutil
import subprocess
import unittest

from program import BIN, HAS_MPI, MODERN_MACHINE, PAPER_MACHINE, ROOT, ProgramTest, has_workload

GIGABIT = ROOT / "examples/machines/gigabit-2010.json"
# Fernandez, Saravia, Valle and Allende. Table 1: by cores, the nodes of the coupled, combined and scattered layouts.
NODES = {2: (1, None, 2), 3: (1, None, 3), 4: (1, 2, 4), 6: (2, 3, 6), 8: (2, None, 4), 12: (3, 4, 6)}
# Table 3: their speed-ups, by rows of data.
SPEED_UPS = {
    250: {2: (1.901, None, 1.972), 3: (2.691, None, 2.851), 4: (3.395, 3.627, 3.665), 6: (5.231, 5.187, 5.101),
          8: (6.538, None, 6.513), 12: (9.007, 8.943, 8.833)},
    2500: {2: (1.899, None, 1.998), 3: (2.869, None, 2.945), 4: (3.754, 3.766, 3.838), 6: (5.583, 5.509, 5.552),
           8: (7.194, None, 7.056), 12: (10.443, 10.621, 10.017)}}
CLASSES = "coupled", "combined", "scattered"
HEAT = "heat --size 900x900x900 --steps 200 --work-seconds 100"


def layout_of(entry):
    return f"{entry['nodes']}x{entry['ranks_per_node']}x{entry['threads']}"


class Advise(ProgramTest):
    def test_classes_are_the_papers(self):
        for cores, nodes in NODES.items():
            advice = self.json(f"advise {HEAT} --machine {PAPER_MACHINE} --cores {cores} --max-nodes 6 "
                               "--memory-per-node 64")
            self.assertEqual({(entry["class"], entry["nodes"]) for entry in advice["layouts"]},
                             {pair for pair in zip(CLASSES, nodes) if pair[1]})

    @unittest.skipUnless(has_workload("rlnc"), "needs rlnc")
    def test_speed_ups_are_near_the_papers(self):
        for rows, table in SPEED_UPS.items():
            work = rows * 50 * 100 * 2e-6
            for cores, measured in table.items():
                advice = self.json(f"advise rlnc --friedman {rows} --precision double --score-every 100 --decay 0 "
                                   f"--cores {cores} --machine {GIGABIT} --max-nodes 6 --work-seconds {work}")
                ours = {entry["class"]: work / entry["predicted_seconds"]
                        for entry in advice["layouts"] if entry["threads"] == 1}
                pairs = [(ours[name], theirs) for name, theirs in zip(CLASSES, measured) if theirs]
                print(f"m = {rows}, p = {cores}:", ", ".join(f"{a:.2f} against {b:.2f}" for a, b in pairs))
                for predicted, theirs in pairs:
                    self.assertAlmostEqual(predicted / theirs, 1, delta=0.15 if rows == 250 else 0.08)
        self.assertAlmostEqual(advice["layouts"][0]["imbalance"], 5 * 12 / 50 - 1)
        self.assertEqual({entry["limit"] for entry in advice["layouts"]}, {"imbalance"})

    def test_ranks_every_layout_as_predict_does(self):
        advice = self.json(f"advise {HEAT} --machine {MODERN_MACHINE} --cores 112 --max-nodes 7")
        layouts = advice["layouts"]
        self.assertEqual({layout_of(entry) for entry in layouts},
                         {f"{nodes}x{112 // nodes // threads}x{threads}" for nodes in (2, 4, 7)
                          for threads in range(1, 57) if 112 % (nodes * threads) == 0})
        for before, after in zip(layouts, layouts[1:]):
            self.assertLessEqual(before["predicted_seconds"], after["predicted_seconds"] * (1 + 1e-6))
        self.assertIn("2x2x28", [layout_of(entry) for entry in layouts if entry["rank_a_socket"]])
        self.assertNotIn("--machine", layouts[0]["srun"])  # `run` would miss its compute costs
        for entry in layouts[0], layouts[-1]:
            prediction = self.json(f"predict {HEAT} --machine {MODERN_MACHINE} --layout {layout_of(entry)}")
            for key in "predicted_seconds", "range_seconds", "split", "limit":
                self.assertEqual(entry[key], prediction[key])

    def test_says_what_does_not_fit_and_where_cores_stop_paying(self):
        job = f"advise heat --size 3000x3000x3000 --work-seconds 1000 --machine {MODERN_MACHINE} --cores 56"
        self.assertEqual(min(entry["nodes"] for entry in self.json(job)["layouts"]), 4)  # 432 GB, and 192 a node
        self.assertRegex(self.text(job), r"Left out:\n.*memory")
        self.refuses(job + " --max-nodes 2", "memory")
        small = self.json(f"advise heat --size 100x100 --depth 1 --machine {PAPER_MACHINE} --cores 4096")
        self.assertIn(small["stops_paying_after_cores"], (64, 128, 256))  # a step's work is 100 latencies

    def test_names_what_stops_it(self):
        self.refuses(f"advise heat --machine {MODERN_MACHINE} --cores 8", "--work-seconds")
        self.refuses(f"advise heat --machine {PAPER_MACHINE} --cores 7 --max-nodes 6", "7 cores", "6 can")
        self.assertIn("96 cores fit on 2", self.launch(f"advise {HEAT} --machine {MODERN_MACHINE} --cores 97").stderr)
        self.refuses(f"advise heat --machine {PAPER_MACHINE} --cores 0", "--cores")

    def test_its_line_starts_the_layout(self):
        if not HAS_MPI or len(os.sched_getaffinity(0)) != os.cpu_count() or "LD_PRELOAD" in os.environ:
            self.skipTest("needs Open MPI, and all of the node to bind to")
        shutil.copy(PAPER_MACHINE, self.folder / "it's a machine.json")
        cores = min(self.json("topology")["nodes"][0]["cores"], 2)
        advice = self.json(f"advise heat --size 50x60 --periodic --machine \"it's a machine.json\" --cores {cores}")
        entry = next(entry for entry in advice["layouts"] if entry["nodes"] == 1 and entry["threads"] == 1)
        environment = {**os.environ, "PATH": f"{BIN}:{os.environ['PATH']}"}
        output = subprocess.check_output(entry["mpirun"], shell=True, cwd=self.folder, env=environment, text=True,
                                         timeout=60)
        self.assertRegex(output, rf"ranks +{cores}\nthreads +1\nsize +50x60\n(.|\n)*periodic +yes")

    def test_open_mpi_deals_the_ranks_to_sockets_as_the_model_does(self):
        if not HAS_MPI or "LD_PRELOAD" in os.environ or ") 4." not in subprocess.getoutput("mpirun --version"):
            self.skipTest("needs Open MPI 4")
        advice = self.json(f"advise {HEAT} --machine {MODERN_MACHINE} --cores 24 --max-nodes 1")
        words = shlex.split(next(entry for entry in advice["layouts"] if entry["threads"] == 6)["mpirun"])
        flags = words[words.index("mpirun"):words.index("halocline")]
        shown = subprocess.run([*flags, "--display-map", "--do-not-launch", "--host", "localhost:56", "true"],
                               env={**os.environ, "HWLOC_SYNTHETIC": "pack:2 core:28 pu:1"}, text=True,
                               capture_output=True, timeout=60)
        cores = [[int(core) for core in re.findall(r"core (\d+)", line)]
                 for line in shown.stdout.splitlines() if "Process rank" in line]
        self.assertEqual(cores, [list(range(first, first + 6)) for first in (0, 6, 28, 34)], shown.stderr)


if __name__ == "__main__":
    unittest.main()
