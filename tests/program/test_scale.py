"""Studies that run here."""

import fcntl
import json
import math
import shutil
import socket
import statistics
import subprocess
import time
import unittest
from pathlib import Path

from program import BIN, HAS_MPI, MODERN_MACHINE, ROOT, has_workload, launcher
from studies import HEAT, StudyTest, rows_of

TWO = "1x2x1" if HAS_MPI else "1x1x2"


class Workloads(StudyTest):
    def test_a_strong_study_sums_up_the_runs_that_it_stored(self):
        summary = self.json(f"{HEAT} --strong --layouts 1x1x1,{TWO} -o s")
        runs, rows = self.stored(), rows_of(summary)
        self.assertEqual(set(runs), {f"{layout}-{repeat}" for layout in rows for repeat in (1, 2, 3)})
        self.assertEqual(len({run["run"]["checksum"] for run in runs.values()}), 1)
        for layout, row in rows.items():
            times = [runs[f"{layout}-{repeat}"]["run"]["seconds"] for repeat in (1, 2, 3)]
            self.assertEqual((row["all_seconds"], row["seconds"]), (times, statistics.median(times)))
        run = runs[f"{TWO}-1"]
        self.assertEqual([node["host"] for node in run["nodes"]], [socket.gethostname()])
        self.assertEqual(sum(rank["threads"] for rank in run["nodes"][0]["bindings"]), 2)
        self.assertLessEqual({"halocline", "mpi", "kokkos", "compiler", "program"}, set(run["versions"]))
        self.assertEqual(summary, json.loads((self.folder / "s/summary.json").read_text()))
        self.assertIn("Strong scaling of heat", (self.folder / "s/report.html").read_text())
        self.assertEqual(self.json("scale -o s"), summary)
        self.assertEqual(self.stored(), runs)

    def test_a_weak_study_runs_the_larger_job(self):
        summary = self.json(f"{HEAT} --weak --layouts 1x1x1,{TWO} --repeats 1 -o s")
        self.assertEqual(sorted(self.stored()[f"{TWO}-1"]["run"]["size"]), [48, 96])
        self.assertIn("cells grow", summary["growth"])
        small, large = rows_of(summary).values()
        self.assertAlmostEqual(large["efficiency"], small["seconds"] / large["seconds"])

    def test_each_workload_grows_in_proportion(self):
        def product(text):
            return math.prod(map(int, text.split("x")))

        work_of = {
            "heat --size 60x50x40": lambda given: product(given["--size"]),
            "matmul --size 300x200x100": lambda given: product(given["--size"]),
            "matvec --size 300x200": lambda given: product(given["--size"]),
            "mlfit --events 1000": lambda given: int(given["--events"]),
            "rlnc --friedman 100 --learners 6": lambda given: int(given["--learners"]),
            "farm --calibrations 3": lambda given: int(given["--calibrations"]) - 1,
            "balance --pattern heat --size 64x64 --chunks 4": lambda given: product(given["--size"]),
        }
        for index, (job, work) in enumerate(work_of.items()):
            if not has_workload(job.split()[0]):
                continue
            with self.subTest(job):
                summary = self.json(f"scale {job} --weak --layouts 1x2x1,1x6x1,4x6x1 --launcher slurm -o {index}")
                self.assertIn("cores", summary["growth"])
                points = json.loads((self.folder / f"{index}/study.json").read_text())["points"]
                lines = [point["arguments"] for point in points]
                amounts = [work(dict(zip(words[::2], words[1::2]))) for words in lines]
                self.assertEqual([amount / amounts[0] for amount in amounts], [1, 3, 12])

    def test_predictions_are_those_of_predict_and_go_on_past_the_runs(self):
        model = f"--machine {MODERN_MACHINE} --work-seconds 3"
        summary = self.json(f"{HEAT} --strong --layouts 1x1x1 --repeats 1 {model} --extrapolate 8 -o s")
        self.assertEqual(list(rows_of(summary, extrapolated=True)), ["1x2x1", "1x4x1", "1x8x1"])
        self.assertEqual(rows_of(summary)["1x1x1"]["predicted_seconds"],
                         self.json(f"predict heat --size 48x48 --steps 5 {model} --layout 1x1x1")["predicted_seconds"])
        self.assertEqual([row["basis"] for row in self.table("s/proposal.csv")], ["measured"] + ["extrapolated"] * 3)

    def test_emulated_nodes_are_labelled(self):
        if subprocess.run(launcher([1]) + ["true"], capture_output=True, timeout=60).returncode == 77:
            self.skipTest("namespaces are forbidden")
        summary = self.json(f"{HEAT} --strong --layouts 1x1x1,2x1x1 --repeats 1 --launcher virtual -o s")
        self.assertEqual(["emulated" in row for row in rows_of(summary).values()], [False, True])
        self.assertEqual(len({node["host"] for node in self.stored()["2x1x1-1"]["nodes"]}), 2)
        self.assertIn("emulated", self.table("s/proposal.csv")[1]["basis"])

    def test_a_stored_study_of_version_1_opens_whole(self):
        shutil.copytree(ROOT / "tests/fixtures/study-1", self.folder / "s")
        shutil.copy(ROOT / "tests/fixtures/scaling-1.json", self.folder)
        expected = json.loads((self.folder / "scaling-1.json").read_text())
        from_runs, from_summary = self.json("report s"), self.json("report scaling-1.json")
        self.assertEqual(from_runs["sections"], from_summary["sections"])
        for layout, row in rows_of(self.json("scale -o s")).items():
            self.assertEqual(row["all_seconds"], rows_of(expected)[layout]["all_seconds"])


class Programs(StudyTest):
    def test_placeholders_are_filled_and_the_pattern_gives_the_time(self):
        self.script("p", '[ $rank = 0 ] || exit 0; echo "$@" $OMP_NUM_THREADS >>seen; echo "Loop time of $3 ms"')
        summary = self.json(f"scale --weak --layouts 1x1x1,{TWO} --repeats 1 --size 100 --size-power 2 -o s "
                            "--time-pattern 'Loop time of (\\S+)' --time-unit ms -- ./p {ranks} {threads} {size}")
        second = "2 1 141 1" if HAS_MPI else "1 2 141 2"
        self.assertEqual((self.folder / "seen").read_text().splitlines(), ["1 1 100 1", second])
        small, large = rows_of(summary).values()
        self.assertEqual([small["seconds"], round(large["seconds"], 9)], [0.1, 0.141])
        self.assertAlmostEqual(large["efficiency"], 0.1 / 0.141 * 1.41**2 / 2)

    def test_the_clock_times_the_program(self):
        self.text("scale --strong --layouts 1x1x1 --repeats 1 -o s -- sleep 0.3")
        run = self.stored()["1x1x1-1"]
        self.assertTrue(0.3 <= run["seconds"] <= run["launcher_seconds"])

    def test_a_failed_run_is_shown_and_can_be_done_again(self):
        self.script("p", "echo x >>calls; [ $(wc -l <calls) != 2 ] || { echo '=error: no <input>' >&2; exit 3; }")
        done = self.launch("scale --strong --layouts 1x1x1 -o s -- ./p")
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stdout, "run 2 failed.*no <input>")
        self.assertEqual([row["status"] for row in self.table("s/runs.csv")], ["ok", "failed", "ok"])
        self.assertEqual(len((self.folder / "s/extra-p.jsonl").read_text().splitlines()), 2)
        self.assertIn("no &lt;input&gt;", (self.folder / "s/report.html").read_text())
        self.assertEqual(self.launch("scale -o s").returncode, 1)
        self.assertEqual(self.json("scale -o s --retry")["failed"], 0)
        self.assertEqual((self.folder / "calls").read_text().count("x"), 4)

    def test_no_match_and_too_long_a_run_are_failures(self):
        for line, cause in [("--time-pattern 't=(.*)' -o a -- true", "no line of its output matches"),
                            ("--time-limit 1s -o b -- sleep 100", "ended after 1 s")]:
            done = self.launch(f"scale --strong --layouts 1x1x1 --repeats 1 {line}", timeout=60)
            self.assertEqual(done.returncode, 1)
            self.assertIn(cause, done.stdout)

    def test_a_killed_study_goes_on_with_no_run_lost_or_repeated(self):
        self.script("p", "echo x >>calls\n"
                         "[ $(wc -l <calls) != 3 ] || { echo $$ >p.id; mv p.id third; exec sleep 100; }")
        command = [BIN / "halocline", *"scale --strong --layouts 1x1x1 --repeats 5 -o s -- ./p".split()]
        with subprocess.Popen(command, cwd=self.folder, stderr=subprocess.DEVNULL) as study:
            self.await_file("third")
            study.kill()
        left_over = Path("/proc", (self.folder / "third").read_text().strip(), "cwd")
        deadline = time.monotonic() + 30
        while left_over.exists():
            self.assertLess(time.monotonic(), deadline, "the run outlived its study")
            time.sleep(0.05)
        before = self.stored()
        self.assertEqual(len(before), 2)
        self.assertEqual(len(rows_of(self.json("scale -o s"))["1x1x1"]["all_seconds"]), 5)
        self.assertEqual({name: self.stored()[name] for name in before}, before)
        self.assertEqual((self.folder / "calls").read_text().count("x"), 6)

    def test_a_run_in_another_layout_is_flagged(self):
        self.script("mpirun", 'while [[ $# != 0 && $1 != */halocline ]]; do shift; done; exec "$@"')
        summary = self.json("scale --strong --layouts 1x2x1 --repeats 1 --mpirun ./mpirun --bind none -o s -- true")
        self.assertEqual(rows_of(summary)["1x2x1"]["status"], "flagged")
        self.assertIn("1 node(s) of 1 rank(s)", summary["problems"][0])

    def test_more_layouts_and_repeats_keep_the_runs_but_another_job_is_refused(self):
        self.text("scale --strong --layouts 1x1x1 --repeats 1 -o s -- true a")
        first = self.stored()["1x1x1-1"]
        self.text(f"scale -o s --layouts {TWO} --repeats 2")
        self.assertEqual((len(self.stored()), self.stored()["1x1x1-1"]), (4, first))
        self.refuses("scale --strong --layouts 1x1x1 -o s -- true b", "another study", "true a")
        with open(self.folder / "s/.lock") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            self.refuses("scale -o s", "another scale")

    def test_bad_requests_change_nothing(self):
        (self.folder / "mine").mkdir()
        (self.folder / "mine/runs.csv").write_text("mine")
        self.refuses(f"{HEAT} --strong --layouts 1x1x1 -o mine", "would overwrite")
        self.refuses(f"{HEAT} --layouts 1x1x1 -o s", "--strong or --weak")
        self.refuses(f"{HEAT} --strong -o s", "--layouts")
        self.refuses(f"{HEAT} --strong --layouts 64x64x1 -o s", "--launcher slurm")
        self.refuses(f"{HEAT} --strong --layouts 1x1x1 --submit -o s", "--submit")
        self.refuses("scale -o s", "no study")
        self.refuses("scale --strong --layouts 1x1x1 -o s -- ./absent", "./absent")
        self.refuses("scale --strong --layouts 1x1x1 -o s -- true {size}", "--size")
        self.refuses("scale --strong --layouts 1x1x1 -o s --time-pattern 'time' -- true", "brackets")
        self.refuses(f"{HEAT} --strong --layouts 1x1x1 -o s", "without mpirun", ranks=2)


if __name__ == "__main__":
    unittest.main()
