import json
import os
import unittest

from program import BUILD, HAS_MPI, ProgramTest, cached, has_workload


class Tour(ProgramTest):
    def test_the_installed_program_probes_runs_and_predicts(self):
        self.call(cached("CMAKE_COMMAND"), "--install", BUILD, "--prefix", "prefix")
        tour = self.json("tour -o out --seconds 0", program=self.folder / "prefix/bin/halocline", timeout=360,
                         OMP_PROC_BIND="spread", OMP_PLACES="threads")
        self.assertEqual(tour, json.loads((self.folder / "out/tour.json").read_text()))
        machine = self.json("show out/machine.json")
        for run in tour["runs"]:
            nodes, ranks, threads = map(int, run["layout"].split("x"))
            self.assertEqual((run["nodes"], run["ranks"], run["threads"]), (nodes, nodes * ranks, threads))
            self.assertEqual("emulated" in run, nodes > 1 and "SLURM_JOB_ID" not in os.environ)
            self.assertGreater(run["predicted_seconds"], 0)
        self.assertEqual(tour["advice"]["cores"], 1024)
        low, high = tour["advice"]["layouts"][0]["range_seconds"]
        self.assertGreater(high / low, 1.5)  # its cores are not ours
        self.assertEqual("dispatch" in machine["compute"], any(run["threads"] > 1 for run in tour["runs"]))
        if HAS_MPI and has_workload("app"):
            self.assertEqual(*tour["description"]["self_check"]["messages"].values())
            self.assertEqual(tour["described_advice"]["cores"], 256)
        page = (self.folder / "out/report.html").read_text()
        for title in "Timeline", "Layouts, ranked", "Predicted against measured":
            self.assertIn(f"<h3>{title}<", page)
        layouts = {run["layout"] for run in tour["runs"]}
        self.assertIn("1x1x1", layouts)
        if HAS_MPI and len(self.json("topology")["nodes"][0]["bindings"][0]["cores"]) > 1:
            self.assertLessEqual({"window", "loopback"}, set(machine["links"]))

        self.assertNotIn("overwrite", self.launch("tour -o out --launcher false").stderr)  # its own files are no bar
        (self.folder / "t.csv").write_text("size,time_us\n8,1.5\n1024,2.25\n65536,20\n")
        self.text("fit --link network=t.csv --append -o out/machine.json")
        self.refuses("tour -o out", "out/machine.json")

    def test_names_what_stops_it(self):
        self.refuses("tour", "without mpirun", ranks=2)
        self.refuses("tour -o . --launcher no-such-launcher", "no-such-launcher")
        self.refuses("tour -o . --launcher false", "no launcher works", status=1)


if __name__ == "__main__":
    unittest.main()
