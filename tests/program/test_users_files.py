"""Files in the forms that users really have give the numbers of a clean one, or a message with the cause."""

import itertools
import json
import shutil
import unittest

import numpy as np

from program import ROOT, has_workload
from studies import StudyTest, rows_of

CASES = ROOT / "tests/fixtures/cases"
TWO = {"1x8x1": 400, "2x8x1": 210}
SMALL = ["prlimit", "--as=800000000"]
SACCT = "JobID|NNodes|NCPUS|Elapsed|{}\n1|1|8|00:06:40|{}\n2|2|16|00:03:30|{}\n"


class CaseTest(StudyTest):
    numbers = itertools.count()

    def file(self, source):
        """A case by its name, or else this text."""
        if "\n" not in source:
            return shutil.copy(CASES / source, self.folder)
        (self.folder / "t.txt").write_text(source)
        return "t.txt"


class Timings(CaseTest):
    def seconds(self, source, options=""):
        summary = self.json(f"scale --strong --timings {self.file(source)} {options} -o s{next(self.numbers)}")
        return {layout: row["seconds"] for layout, row in rows_of(summary).items()}

    def expect(self, expected, *sources):
        for source in sources:
            with self.subTest(source):
                self.assertEqual(self.seconds(source), expected)

    def test_tables_with_rules(self):
        self.expect(TWO, "times.md", "sacct_plain.txt",
                    "# Runs\n\n| Nodes | Ranks | **Time** |\n|-:|:-:|-|\n"
                    "| 1 | 8 | 400 |\n| 2 | 16 | **210** |\n\nIt scales.\n",
                    "+-------+-------+------+\n| nodes | ranks | time |\n+=======+=======+======+\n"
                    "|1|8|400|\n|2|16|210|\n", "```csv\nnodes,ranks,time\n1,8,400\n2,16,210\n```\n",
                    "job name  nodes  MPI ranks  wall time\n--------  -----  ---------  ---------\n"
                    "\u00e9t\u00e9 run       1          8        400\n              2         16        210\n",
                    "nodes ranks time\n----- ----- ----\n1 8 400\n2 16 210\n")

    def test_a_clock_is_read_as_its_heading_says(self):
        table = "nodes,ranks,{}\n1,8,6:40\n2,16,3:30\n".format
        self.expect({"1x8x1": 24000, "2x8x1": 12600}, "hhmm.csv",
                    *map(table, ["time [h:mm]", "time (hours:minutes)", "Time (h)", "walltime_hhmm", "time (D-HH:MM)"]))
        self.expect(TWO, *map(table, ["time", "time (mm:ss)", "time (min)", "time (h:mm:ss or m:ss)"]),
                    "nodes,ranks,min time (s)\n1,8,400\n2,16,210\n")
        self.assertEqual(self.seconds(table("time"), "--time-unit h")["1x8x1"], 24000)
        self.expect({"1x1x1": 86400 + 24000}, "ranks,time (dd:hh:mm)\n1,01:06:40\n", "ranks,time\n1,1:06:40:00\n",
                    "ranks,time\n1,1 days 06:40:00\n")

    def test_sums_are_no_runs(self):
        three = "name,nodes,ranks,time\na,1,8,400\nb,2,16,210\nc,4,32,120\n"
        self.expect({**TWO, "4x8x1": 120}, "total.csv", three + "Summe,7,56,730\n",
                    three + "Max,4,32,400\nMin,1,8,120\n",
                    "nodes,ranks,time,note\n1,8,400\n2,16,210\n4,32,120\n2,19,243,Mean\n",
                    three + "TOTAL:,,,730\nAverage,2.33,18.7,243\n")
        self.expect(TWO, "phase,nodes,ranks,time\ntotal,1,8,400\ntotal,2,16,210\n")
        self.expect({"1x1x1": 10, "1x2x1": 20}, "ranks,time\n1,10\n1,10\n2,20\n")

    def test_failed_jobs_have_no_time(self):
        self.expect({**TWO, "4x8x1": None}, "exitcode.txt", "sacct_oom.txt",
                    SACCT.format("ExitCode", "0:0", "0:0") + "3|4|32|00:00:03|0:9\n",
                    SACCT.format("State", "COMPLETED", "COMPLETED")
                    + "3|4|32|00:00:03|COMPLETED\n3.0|4|32|00:00:02|FAILED\n",
                    SACCT.format("success", "True", "True") + "3|4|32|00:00:03|False\n",
                    SACCT.format("note", "fast", "") + "3|4|32|00:00:03|crashed\n")

    def test_other_words_for_how_a_run_ended(self):
        for heading, good, bad in [("ST", "CD", "F"), ("STAT", "DONE", "EXIT"), ("status", "no error", "not ok"),
                                   ("result", "PASS", "FAIL"), ("outcome", "3.14", "timed out"), ("ok", "T", "F"),
                                   ("failed", "0.0", "100"), ("Exitval", "0", "1"), ("timeout", "False", "True"),
                                   ("job_state|Exit_status", "F|0", "F|271")]:
            self.expect({**TWO, "4x8x1": None}, SACCT.format(heading, good, good) + f"3|4|32|00:00:03|{bad}\n")

    def test_steps_are_no_runs_whatever_shows_them(self):
        steps = "{}|NNodes|NCPUS|Elapsed\n{}|1|8|06:40\n{}|2|16|03:30\n{}|1|8|03:30\n".format
        self.expect(TWO, steps("JobIDRaw", 1, 2, "2.batch"),
                    steps("JobID", "12345678_99", "12345678_100", "12345678_10+"))
        self.refuses(f"scale --strong --timings {self.file(steps('JobName', 'a', 'b', 'batch'))} -o s",
                     ":4", "sacct -X")

    def test_jobs_that_have_not_ended_are_no_runs(self):
        self.expect(TWO, "sacct_running.txt", "sacct_never_ran.txt",
                    SACCT.format("State", "COMPLETED", "COMPLETED") + "3|4|0|00:00:00|PENDING\n",
                    SACCT.format("End", "2026-03-01T10:00:00", "2026-03-01T11:00:00") + "3|4|32|00:00:09|Unknown\n")

    def test_phases_are_no_repeats(self):
        self.expect({"1x1x1": 400, "1x2x1": 210}, "phases.csv", "ranks,t1,t2,total\n1,300,100,400\n2,160,50,210\n",
                    "ranks,run1,run2,run3,total time\n1,399,400,401,1200\n2,209,210,211,630\n")

    def test_what_reads_two_ways_is_refused(self):
        for source, *causes in [("mixed_marks.tsv", "mixed_marks.tsv:2", "mixed decimal marks", "line 4"),
                                ("cores;time\n1;5,279\n2;2.7\n", "t.txt:2", "mixed decimal marks"),
                                ("cores,time (hh:mm)\n1,6.40\n", "t.txt:2", "form in the heading"),
                                ("nodes,ranks,time\n1,8,400\n2,8,210\n", "t.txt:2", "ranks_per_node"),
                                ("|cores|time|\n|-|-|\n|1|9|\n## GPU\n|cores|time|\n|1|2|\n", ":5", "another table"),
                                ("cores,time,ok\n1,9,FALSCH\n", "t.txt:2", "neither ok nor failed"),
                                ("cores,time\n1,+-5\n", "t.txt:2", "+-5"),
                                ("part,cores,time\nio,1,1\ntotal,1,9\nio,2,1\ntotal,2,5\n", "t.txt:3", "sum up")]:
            with self.subTest(source):
                self.refuses(f"scale --strong --timings {self.file(source)} -o s", *causes)
        self.assertEqual(self.seconds("mixed_marks.tsv", "--decimal comma")["1x1x1"], 5279)
        self.expect({"1x8x1": 400, "2x4x1": 390}, "nodes,total ranks,time\n1,8,400\n2,8,390\n")


class Logs(CaseTest):
    def test_each_gives_the_samples_of_the_plain_log(self):
        def samples(name):
            return self.json(f"fit --link network={self.file(name)}")["links"]["network"]["samples"]

        for name in "managed.log", "stamped.log", "netpipe_tagged.log", "ib_send_lat.txt", "latency.md":
            with self.subTest(name):
                self.assertEqual(samples(name), samples("plain.log"))

    def test_a_zero_byte_does_not_end_the_message(self):
        self.refuses("fit --link network=" + self.file("# OSU MPI Latency Test\n# Size Latency (us)\n1 1.5\n2 1\0x\n"),
                     "t.txt:4", "x' is not a time")

    def test_a_huge_file_is_refused_unread(self):
        with open(self.folder / "m.json", "wb") as file:
            file.truncate(3 << 30)
        self.refuses("show m.json", "under 1 GiB", wrapper=SMALL if self.can_limit() else [])

    def can_limit(self):
        """A sanitizer needs terabytes of addresses."""
        return shutil.which("prlimit") and self.launch("--version", wrapper=SMALL).returncode == 0


@unittest.skipUnless(has_workload("rlnc"), "this build lacks rlnc")
class Tables(CaseTest):
    def train(self, source, target, options=""):
        return self.json(f"run rlnc --data {self.file(source)} --target {target} --holdout 0 --epochs 3 {options}")

    def test_a_table_without_a_header_has_numbered_columns(self):
        rows = (CASES / "no_header.csv").read_text()
        named = self.train("a,b,c\n" + rows, "c")
        self.assertEqual(named["train_rows"], 24)
        for source, target in [("no_header.csv", 3), ("a,b,c\n" + rows, 3), ("0,1,2\n" + rows, 2),
                               ("2019,2020,2021\n" + rows, 2021), ("# of May\n" + rows.replace(",", " "), 3),
                               (rows.replace(",", ";").replace(".", ","), 3)]:
            with self.subTest(source[:20]):
                self.assertEqual(self.train(source, target)["checksum"], named["checksum"])
        self.train("no_header.csv", 3, "--save e.json")
        self.assertEqual(self.json("apply e.json --data no_header.csv")["rows_with_target"], 24)
        self.refuses("run rlnc --data no_header.csv --target 4", "no column '4'")

    def test_a_last_row_of_totals_is_not_learnt(self):
        rows = "shop,x,y\n" + "".join(f"{'ab'[i % 2]},{i},{i * i}\n" for i in range(20))
        self.assertEqual(self.train(rows + "Total,190,2470\n", "y")["checksum"], self.train(rows, "y")["checksum"])
        self.assertEqual(self.train(rows + "Total,190,2470\nCount,20,20\n", "y")["train_rows"], 20)
        self.assertEqual(self.train(rows + "average,3,9\n", "y")["train_rows"], 21)

    def test_thirty_thousand_columns(self):
        """Within the time limit only if the time is not quadratic in them, even on a slow machine."""
        values = np.random.default_rng(1).integers(0, 9, (6, 30_000))
        header = ",".join(f"c{i}" for i in range(30_000))
        np.savetxt(self.folder / "wide.csv", values, "%d", ",", header=header, comments="")
        self.json("run rlnc --data wide.csv --test wide.csv --target c0 --epochs 1 --learners 1 --order 0 --hidden 1 "
                  "--learning-rate 0.001 --save e.json")
        self.assertEqual(self.json("apply e.json --data wide.csv")["rows"], 6)


@unittest.skipUnless(has_workload("mlfit"), "this build lacks mlfit")
class Events(CaseTest):
    def fit(self, data):
        return self.json(f"run mlfit --model {self.file('m.toml')} --data {data}")

    def test_other_fields_and_row_names_are_passed_over(self):
        x = [0.5, -0.5, 1.5, 0.1]
        clean = self.fit(self.file("x\n" + "\n".join(map(str, x))))
        nested = np.zeros(4, [("shape", [("a", "<i2"), ("b", "<f4", (2, 3))]), ("x", "<f8"), ("p", "U3", (2,))])
        nested["x"] = x
        np.save(self.folder / "nested.npy", nested)
        for data in self.file("r_table.txt"), "nested.npy":
            self.assertEqual(self.fit(data)["checksum"], clean["checksum"])
        self.assertEqual(self.fit(self.file("vector_field.npy"))["result"]["events"], 4)

    def test_arrays_that_were_appended_to_a_file_are_not_left_out(self):
        with open(self.folder / "parts.npy", "wb") as file:
            np.save(file, [0.5, -0.5])
            np.save(file, [1.5, 0.1])
        self.refuses(f"run mlfit --model {self.file('m.toml')} --data parts.npy", "parts.npy", "as one array")

    def test_a_name_is_saved_as_text_and_read_back(self):
        model = (CASES / "m.toml").read_text().replace("x =", json.dumps("=1+1") + " =")
        (self.folder / "f.toml").write_text(model.replace("start = 4", "start = 4, truth = 4"))
        saved = self.json("run mlfit --model f.toml --events 50 --save-events e.csv")["result"]
        self.assertEqual(list(self.table("e.csv")[0]), ["'=1+1"])
        self.assertEqual(self.json("run mlfit --model f.toml --data e.csv")["result"]["nll"], saved["nll"])


if __name__ == "__main__":
    unittest.main()
