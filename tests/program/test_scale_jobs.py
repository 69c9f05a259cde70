"""Job scripts, with a stand-in for the scheduler. `ci/matrix slurm` has a real one."""

import json
import os
import re
import shlex
import unittest

from program import MODERN_MACHINE, ProgramTest
from studies import HEAT, StudyTest, rows_of

SLURM = f"{HEAT} --strong --launcher slurm"


class Scripts(StudyTest):
    def setUp(self):
        super().setUp()
        self.script("sbatch", 'echo "$1" >>"${0%/*}/submitted"\n'
                              'echo "Submitted batch job $(wc -l <"${0%/*}/submitted")"')
        self.script("squeue", 'cat "${0%/*}/queue" 2>/dev/null || true')

    def launch(self, line, **how):
        return ProgramTest.launch(self, line, PATH=f"{self.folder}:{os.environ['PATH']}", **how)

    def job(self, layout, folder="s"):
        return (self.folder / folder / f"jobs/{layout}.sh").read_text()

    def directives(self, layout):
        return dict(line.partition("=")[::2] for line in re.findall(r"^#SBATCH --(.*)", self.job(layout), re.MULTILINE))

    def test_a_script_asks_for_its_layout_and_the_predicted_time(self):
        model = f"--machine {MODERN_MACHINE} --work-seconds 36000"
        plan = self.json(f"{SLURM} --layouts 1x1x1,4x7x8 {model} --account a-1 --partition p --module gcc/13 "
                         "--module 'my mpi' --directive=--qos=short --setup 'ulimit -s unlimited' -o s")
        wanted = {"nodes": "4", "ntasks": "28", "ntasks-per-node": "7", "cpus-per-task": "8", "threads-per-core": "1",
                  "account": "a-1", "partition": "p", "qos": "short", "exclusive": ""}
        self.assertLessEqual(wanted.items(), self.directives("4x7x8").items())
        self.assertIn("module load gcc/13\nmodule load 'my mpi'\nulimit -s unlimited\n", self.job("4x7x8"))
        self.assertIn("OMP_NUM_THREADS=8", self.job("4x7x8"))
        for layout, row in rows_of(plan).items():
            hours, minutes, _ = map(int, self.directives(layout)["time"].split(":"))
            self.assertTrue(1 < (3600 * hours + 60 * minutes) / (3 * row["predicted_seconds"]) < 6)
        self.assertAlmostEqual(plan["predicted_core_hours"],
                               sum(3 * row["cores"] * row["predicted_seconds"] / 3600 for row in plan["layouts"]))
        self.assertFalse((self.folder / "submitted").exists())

    def test_cores_give_every_layout_that_fits(self):
        plan = self.json("scale --strong --launcher slurm --cores 6,8 --cores-per-node 4 --dry-run -o s -- solver")
        expected = {f"{nodes}x{ranks}x{threads}" for nodes in range(1, 9) for ranks in range(1, 5)
                    for threads in range(1, 5) if nodes * ranks * threads in (6, 8) and ranks * threads <= 4}
        self.assertEqual({job["layout"] for job in plan["jobs"]}, expected)
        self.assertFalse((self.folder / "s").exists())

    def test_each_binding_has_its_flags(self):
        for index, (how, present, absent) in enumerate([
                ("", ["OMP_PROC_BIND=close", "OMP_PLACES=cores", "--cpu-bind=cores", "block:block"], "cyclic"),
                ("--bind spread", ["OMP_PROC_BIND=spread", "block:cyclic"], "close"),
                ("--smt", ["OMP_PLACES=threads", "--cpu-bind=threads"], "threads-per-core"),
                ("--bind none", ["--cpu-bind=none"], "OMP_PLACES")]):
            self.text(f"{SLURM} --layouts 2x2x2 --mpirun srun {how} -o {index}")
            for flag in present:
                self.assertIn(flag, self.job("2x2x2", str(index)))
            self.assertNotIn(absent, self.job("2x2x2", str(index)))

    def test_it_submits_when_asked_and_not_what_is_queued(self):
        done = self.launch(f"{SLURM} --layouts 1x1x1,2x1x1 --work-seconds 10 --submit -o s")
        self.assertLess(done.stderr.index("core-hours"), done.stderr.index("submitted"))
        (self.folder / "queue").write_text("1\n")
        self.text("scale -o s --submit")
        self.assertEqual(re.findall(r"(\w+)\.sh", (self.folder / "submitted").read_text()), ["1x1x1", "2x1x1", "2x1x1"])
        self.script("sbatch", "echo 'no such account' >&2; exit 1")
        self.assertRegex(self.launch("scale -o s --submit").stderr, "no such account")

    def test_users_text_stays_text_when_the_script_runs(self):
        words = ["$(touch made)", "`touch made`", "a'b\"c", "; touch made", "two\nlines", "*", "", "{command}", "é\\"]
        folder = "a $(touch made) 'study'"
        self.script("my program", f"printf '%s\\0' \"$@\" >{shlex.quote(str(self.folder / 'seen'))}")
        self.text(f"scale --strong --launcher slurm --layouts 1x1x1 --repeats 1 --mpirun ./run "
                  f"-o {shlex.quote(folder)} "
                  f"-- './my program' {shlex.join(words)}")
        self.script("run", 'while [[ $# != 0 && $1 != */halocline ]]; do shift; done; exec "$@"')
        self.call(self.folder / folder / "jobs/1x1x1.sh")
        self.assertEqual((self.folder / "seen").read_text().split("\0")[:-1], words)
        self.assertEqual(list(self.folder.rglob("made")), [])
        self.refuses(f"{SLURM} --layouts 1x1x1 --account 'a\ntouch made' -o t", "--account")
        self.refuses(f"{SLURM} --layouts 1x1x1 --module 'a\ntouch made' -o t", "--module")

    def test_a_template_serves_another_scheduler(self):
        (self.folder / "pbs").write_text("#!/bin/bash\n#PBS -l select={nodes}:ncpus={cores} -l walltime={time}\n"
                                         "echo ${nodes} >/dev/null\n{command}\n")
        self.script("qsub", '"$1" >&2; echo 17.head')
        self.script("run", 'while [[ $# != 0 && $1 != */halocline ]]; do shift; done; exec "$@"')
        summary = self.json(f"{HEAT} --strong --layouts 1x1x1 --template pbs --submit-with qsub --time-limit 10min "
                            "--mpirun ./run --bind none --submit --wait -o s")
        self.assertIn("select=1:ncpus=1 -l walltime=00:32:00\necho ${nodes}", self.job("1x1x1"))
        self.assertEqual(len(rows_of(summary)["1x1x1"]["all_seconds"]), 3)
        self.assertEqual(json.loads((self.folder / "s/summary.json").read_text())["pending"], 0)
        (self.folder / "pbs").write_text("#!/bin/bash\n\necho '{command}'\n")
        self.refuses(f"{HEAT} --strong --layouts 1x1x1 --template pbs -o t", "pbs:3", "quotes")


if __name__ == "__main__":
    unittest.main()
