import json
import unittest

import numpy as np

from program import MODERN_MACHINE, ProgramTest, has_workload, if_mpi, skip_all

TIMES = [0, 1, 3, 4, 8]
RANDOM = np.random.default_rng(5)
DRIFT = (RANDOM.uniform(1, 2, (6, 1)) * (1 - np.exp(-np.array(TIMES) / 3)) + RANDOM.normal(0, 0.01, (6, 5))).round(4)


class Farm(ProgramTest):
    def write(self, drift=DRIFT, header="sensor,0,1,3,4,8\n", name="s{}", separator=",", mark="."):
        rows = [([name.format(sensor + 1)] if name else []) + [str(value).replace(".", mark) for value in row]
                for sensor, row in enumerate(drift)]
        (self.folder / "d.csv").write_text(header + "".join(separator.join(row) + "\n" for row in rows))

    def tasks(self, **table):
        self.write(**table)
        return self.json("run farm --data d.csv --sse 1e-2")["result"]["levels"][0]["tasks"]

    def test_the_result_is_the_same_in_any_layout_and_by_any_policy(self):
        job = "run farm --sse 1e-1,1e-2 --epochs 20001"
        alone = self.json(job)
        (self.folder / "run.json").write_text(json.dumps(alone))
        (self.folder / "costs.txt").write_text("task,cost\n" + "".join(f"{i},{i}\n" for i in reversed(range(50))))
        for options, ranks in [("--policy static", 3), ("--idle-master --emulate-nodes 1", 4),
                               ("--policy longest-first --pilot 100", 2),
                               ("--policy longest-first --costs run.json", 3),
                               ("--policy longest-first --costs costs.txt --idle-master", None)]:
            run = self.json(f"{job} {options}", ranks=if_mpi(ranks), OMP_NUM_THREADS=2)
            self.assertEqual((run["checksum"], run["result"]), (alone["checksum"], alone["result"]), options)
        self.assertEqual([task["estimate"] for task in run["timing"]["levels"][0]["tasks"]], list(range(50)))
        for level in alone["result"]["levels"]:
            self.assertEqual(len(level["tasks"]), 50)
            for task in level["tasks"]:
                self.assertTrue(task["sse"] <= level["sse"] or task["epochs"] == 20001)
            errors = [task["prediction"] - task["drift"] for task in level["tasks"]]
            self.assertAlmostEqual(level["rms_error"], np.sqrt(np.mean(np.square(errors))))
            self.assertLess(level["rms_error"], level["polynomial_rms_error"])

    def test_the_pilot_sees_which_networks_will_take_long(self):
        run = self.json("run farm --sse 1e-3 --policy longest-first")
        epochs = [task["epochs"] for task in run["result"]["levels"][0]["tasks"]]
        estimates = [task["estimate"] + 4096 for task in run["timing"]["levels"][0]["tasks"]]
        self.assertGreater(np.corrcoef(np.log(epochs), np.log(estimates))[0, 1], 0.7)

    def test_the_polynomial_is_numpys(self):
        for task in self.tasks():
            row, known = DRIFT[int(task["sensor"][1:]) - 1], task["calibration"]
            self.assertEqual(task["drift"], row[known])
            fit = np.polyfit(TIMES[:known], row[:known], min(known - 1, 2)) if known > 1 else row[:1]
            self.assertAlmostEqual(task["polynomial"], np.polyval(fit, TIMES[known]))

    def test_a_prediction_does_not_see_its_answer(self):
        changed = DRIFT.copy()
        changed[2, 3:] += 5
        before, after = ({(task["sensor"], task["calibration"]): task["prediction"] for task in self.tasks(drift=drift)}
                         for drift in (DRIFT, changed))
        self.assertEqual(before["s3", 3], after["s3", 3])
        self.assertNotEqual(before["s3", 4], after["s3", 4])

    def test_tables_as_people_save_them(self):
        expected = [task["prediction"] for task in self.tasks()]
        for table in [dict(header="", name=""), dict(header="", name="probe {}"), dict(header="", name="{}"),
                      dict(header="c0,c1,c2,c3,c4\n", name=""), dict(header="0,1,2,3,4\n", name=""),
                      dict(header="Drift of 2024, in K\n\nid;a;b;c;d;e\n", name="10{}7", separator=";", mark=","),
                      dict(header="# sensor c0 c1 c2 c3 c4\n", name="{}", separator=" "),
                      dict(header=",Jan,Feb,Mar,Apr,May\n", name="{}0")]:
            self.assertEqual([task["prediction"] for task in self.tasks(**table)], expected, table)

    def test_a_failed_task_is_reported_and_the_others_are_kept(self):
        drift = DRIFT.copy()
        drift[0, 3:] = 1.7e308, -1.7e308
        self.write(drift)
        done = self.launch("run farm --data d.csv --sse 0.1 --epochs 100 --json", ranks=if_mpi(2))
        self.assertEqual((done.returncode, done.stderr.count("failed:")), (1, 1), done.stderr)
        tasks = json.loads(done.stdout)["result"]["levels"][0]["tasks"]
        self.assertTrue(all("prediction" in task for task in tasks if task["calibration"] < 3))
        self.assertIn("too large", tasks[-1]["failure"])

    def test_refusals(self):
        self.write()
        text = (self.folder / "d.csv").read_text()
        for content, causes in [(text.replace(str(DRIFT[1, 2]), "n/a"), ["d.csv:3", "column 4", "n/a"]),
                                (text.replace("3,4,8", "3,x,8"), ["d.csv:1", "times"]),
                                (text.replace("sensor,0,1,3", "device,0,1,30"), ["d.csv:1", "times"]),
                                (text.replace("s6", "Total"), ["d.csv:7", "no sensor"]),
                                (text.replace("s4", "s1"), ["d.csv:5", "has a row already"]),
                                ("\n".join(text.splitlines()[:3]), ["2 sensor(s)"]), ("", ["no table"])]:
            (self.folder / "d.csv").write_text(content)
            self.refuses("run farm --data d.csv", *causes, ranks=if_mpi(2))
        (self.folder / "costs.csv").write_text("task,cost\n0,1.5\n1,2\n")
        self.refuses("run farm --costs costs.csv", "2 cost(s)", "50 tasks")
        self.refuses("run farm --sse 1e-3,x", "--sse")

    def test_the_schedule_follows_an_earlier_run(self):
        run = self.json("run farm --sse 1e-2 --policy static", ranks=if_mpi(3))
        (self.folder / "run.json").write_text(json.dumps(run))
        ranks = run["ranks"]
        prediction = self.json(f"predict farm --sse 1e-2 --policy static --costs run.json --machine {MODERN_MACHINE} "
                               f"--layout {ranks}x1x1 --work-seconds 100")
        self.assertEqual(list(prediction["links"].values()), list(run["links"].values()))
        epochs = np.bincount([task["rank"] for task in run["timing"]["levels"][0]["tasks"]],
                             [task["epochs"] for task in run["result"]["levels"][0]["tasks"]])
        self.assertAlmostEqual(prediction["predicted_seconds"], 100 * epochs.max() / epochs.sum(), 2)


if __name__ == "__main__":
    if not has_workload("farm"):
        skip_all("this build has no farm")
    unittest.main()
