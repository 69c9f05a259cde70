"""Studies of timings that the user has, whose right figures are known."""

import json
import unittest

from program import MODERN_MACHINE, ROOT, has_workload
from studies import StudyTest, rows_of

OCEAN = ROOT / "tests/fixtures/app-1.toml"


class Timings(StudyTest):
    def study(self, text, how="--strong", encoding="utf-8"):
        (self.folder / "t.csv").write_bytes(text.encode(encoding))
        return self.json(f"scale {how} --timings t.csv -o s")

    def test_only_layouts_with_a_wide_spread_are_named(self):
        (self.folder / "t.csv").write_text("ranks,time\n1,100\n1,101\n1,99\n2,40\n2,50\n2,70\n")
        self.assertIn("The spread is over 10.0 % in 1x2x1. ", self.text("scale --strong --timings t.csv -o s"))

    def test_the_trend_is_carried_on_in_a_range_that_grows(self):
        def seconds(cores):
            return 1000 * (0.05 + 0.95 / cores)

        summary = self.study("nodes,ranks,time\n" + "".join(
            f"{max(cores // 4, 1)},{cores},{seconds(cores) * noise}\n"
            for cores in (1, 4, 8) for noise in (1.1, 1, 0.98)))
        self.assertEqual([row["cores"] for row in summary["layouts"]], [1, 4, 8, 16, 32, 64, 128])
        width = 1
        for row, proposed in zip(summary["layouts"], self.table("s/proposal.csv"), strict=True):
            cores = row["cores"]
            self.assertAlmostEqual(row["efficiency"], seconds(1) / row["seconds"] / cores)
            self.assertEqual(proposed["basis"], "extrapolated" if cores > 8 else "measured")
            node_hours = row["seconds"] * max(cores // 4, 1) / 3600
            if cores <= 8:
                self.assertAlmostEqual(row["seconds"], seconds(cores))
                self.assertAlmostEqual(row["serial_fraction"] or 0.05, 0.05)
                self.assertAlmostEqual(float(proposed["node_hours"]), node_hours, places=5)
                continue
            low, high = row["range_seconds"]
            self.assertTrue(low < seconds(cores) < high and high / low > width, row)
            width = high / low
            self.assertEqual([float(proposed[key]) for key in ("low_seconds", "high_seconds", "node_hours")],
                             [float(f"{figure:.2g}") for figure in (low, high, node_hours)])
        lines = [json.loads(line) for line in (self.folder / "s/extra-p.jsonl").read_text().splitlines()]
        self.assertEqual((len(lines), lines[4]), (9, {"params": {"cores": 4}, "value": seconds(4)}))

    def test_a_weak_study_is_carried_on_too(self):
        beyond = rows_of(self.study("nodes,time\n1,100\n2,110\n", "--weak --extrapolate 8"), extrapolated=True)
        self.assertEqual(list(beyond), ["4x1x1", "8x1x1"])
        self.assertAlmostEqual(beyond["8x1x1"]["seconds"], 110 * 1.1 ** 2, delta=3)
        self.assertAlmostEqual(beyond["8x1x1"]["efficiency"], 100 / beyond["8x1x1"]["seconds"])

    def test_one_run_has_no_trend_and_says_so(self):
        summary = self.study("nodes,time\n1,100\n", "--weak --extrapolate 8")
        self.assertIn("two numbers of cores", summary["problems"][0])

    def test_the_proposal_has_the_layouts_that_failed(self):
        (self.folder / "t.csv").write_text("nodes,time,state\n1,100,COMPLETED\n2,60,COMPLETED\n4,3,FAILED\n")
        self.launch("scale --strong --timings t.csv --extrapolate 8 -o s")
        self.assertEqual([(row["nodes"], row["basis"], row["seconds"] != "") for row in self.table("s/proposal.csv")],
                         [("1", "measured", True), ("2", "measured", True), ("4", "failed", False),
                          ("8", "extrapolated", True)])

    def test_weak_scaling_counts_the_work_and_has_gustafsons_serial_fraction(self):
        rows = rows_of(self.study("cores,size,time\n2,10,8\n16,20,10\n", "--weak --size-power 3"))
        self.assertAlmostEqual(rows["1x16x1"]["efficiency"], 0.8)
        self.assertAlmostEqual(rows["1x16x1"]["serial_fraction"], (8 - 6.4) / 7)

    def test_tables_as_people_keep_them(self):
        for text, encoding in [
                ("layout,seconds\n1x4x2,90\n2x4x2,52.5\n", "utf-8"),
                ("# runs of March\nNodes;MPI ranks;OMP threads;Wall time (min)\r\n1;4;2;1,5\r\n2;8;2;0,875\r\n",
                 "utf-8-sig"),
                ("nodes\tppn\tthreads\ttime [ms]\tnote\n2\t4\t2\t52500\tété\n1\t4\t2\t90000\t\n", "utf-16"),
                ("JobID|NNodes|NTasks|AllocCPUS|Elapsed|State\n7|1|4|8|00:01:30|COMPLETED\n"
                 "8|2|8|16|00:00:52.5|COMPLETED\n"
                 "9|2|8|16|00:00:03|FAILED\n", "utf-8"),
                ("nodes ranks_per_node threads run1 run2 run3\n1 4 2 89 90 95\n2 4 2 52.5 50 60\n", "utf-8")]:
            with self.subTest(text):
                rows = rows_of(self.study(text, encoding=encoding))
                self.assertEqual({layout: row["seconds"] for layout, row in rows.items()}, {"1x4x2": 90, "2x4x2": 52.5})

    def test_its_own_table_of_runs_comes_back_in(self):
        first = self.study("ranks,threads,time\n1,1,9\n1,2,5\n2,1,4.5\n2,1,\n")
        self.assertEqual((first["failed"], [row["best"] for row in rows_of(first).values()]), (1, [True, True, False]))
        self.assertEqual(self.json("scale --strong --timings s/runs.csv -o again")["layouts"], first["layouts"])

    def test_a_spreadsheet_takes_no_cell_for_a_formula(self):
        self.script("p", "exit 0")
        self.text("scale --strong --layouts 1x1x1 --repeats 1 -o s -- ./p")
        path = self.folder / "s/runs/1x1x1-1.json"
        run = json.loads(path.read_text())
        run["nodes"][0]["host"] = '=SUM(A1,"x")'
        path.write_text(json.dumps(run))
        self.text("scale -o s")
        self.assertEqual(self.table("s/runs.csv")[0]["hosts"], "'=SUM(A1,\"x\")")

    @unittest.skipUnless(has_workload("app"), "needs the app workload")
    def test_a_description_fitted_to_small_runs_gives_the_large_ones(self):
        def truth(layout):
            line = f"predict app {OCEAN} --machine {MODERN_MACHINE} --work-seconds 5000 --layout {layout}"
            return self.json(line)["predicted_seconds"]

        (self.folder / "t.csv").write_text(
            f"layout,time\n1x56x1,{truth('1x56x1')}\n2x56x1,{truth('2x56x1')}\n4x56x1,999\n")
        summary = self.json(f"scale app {OCEAN} --strong --timings t.csv --machine {MODERN_MACHINE} --fit 112 -o s")
        self.assertAlmostEqual(summary["fitted_work_seconds"], 5000, delta=1)
        beyond = rows_of(summary, extrapolated=True)["16x56x1"]
        self.assertAlmostEqual(beyond["seconds"] / truth("16x56x1"), 1, places=3)
        self.assertIn("4x56x1", summary["doubt"])

    def test_a_jobs_steps_are_no_runs(self):
        summary = self.study("JobID|NNodes|NTasks|AllocCPUS|Elapsed\n7|1||8|01:00:00\n7.batch|1|1|8|01:00:00\n"
                             "8|2||16|00:31:00\n8.batch|1|1|8|00:31:00\n8.0|2|16|16|00:30:58\n")
        self.assertEqual({layout: row["all_seconds"] for layout, row in rows_of(summary).items()},
                         {"1x8x1": [3600], "2x8x1": [1860]})
        self.refuses("scale -o s --time-unit min", "give --timings")

    def test_bad_tables_name_their_line(self):
        for text, *causes in [("cores,time\n1,9\n2,fast\n", "t.csv:3", "fast"),
                              ("cores,time\n1,9\n0,5\n", "t.csv:3"),
                              ("cores,time\n1,-9\n", "t.csv:2"),
                              ("nodes,ranks,time\n1,4,9\n3,4,5\n", "t.csv:3", "divide"),
                              ("cores,size,time\n1,10,9\n2,20,5\n", "t.csv:3", "one size"),
                              ("cores,time,elapsed\n1,9,9\n", "t.csv:1", "--time-column"),
                              ("cores,speed\n1,9\n", "t.csv", "no header"),
                              ("", "t.csv")]:
            with self.subTest(text):
                (self.folder / "t.csv").write_text(text)
                self.refuses("scale --strong --timings t.csv -o s", *causes)


if __name__ == "__main__":
    unittest.main()
