"""Job scripts, with a stand-in for the scheduler. `ci/matrix slurm` has a real one."""

import json
import os
import re
import shlex
import shutil
import subprocess
import unittest

from program import BIN, BUILD, HAS_MPI, MODERN_MACHINE, ProgramTest
from studies import HEAT, StudyTest, rows_of

SLURM = f"{HEAT} --strong --launcher slurm"
PASS_ON = 'while [[ $# != 0 && $1 != */halocline ]]; do shift; done; exec "$@"'
ANOTHER_MPI = """#include <stdlib.h>
int MPI_Init(int* argc, char*** argv) { return 0; }
int MPI_Comm_size(int world, int* ranks) { *ranks = getenv("JOINED") ? 2 : 1; return world != 0x44000000; }
int MPI_Finalize(void) { return 0; }
"""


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
                  "account": "a-1", "partition": "p", "qos": "short", "exclusive": "", "mem": "0"}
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
        self.script("run", PASS_ON)
        self.call(self.folder / folder / "jobs/1x1x1.sh")
        self.assertEqual((self.folder / "seen").read_text().split("\0")[:-1], words)
        self.assertEqual(list(self.folder.rglob("made")), [])
        self.refuses(f"{SLURM} --layouts 1x1x1 --account 'a\ntouch made' -o t", "--account")
        self.refuses(f"{SLURM} --layouts 1x1x1 --module 'a\ntouch made' -o t", "--module")

    def run_job(self, layout, status=0, **environment):
        done = subprocess.run([self.folder / f"s/jobs/{layout}.sh"], capture_output=True, text=True, timeout=100,
                              env={**os.environ, "PATH": f"{self.folder}/bin:{os.environ['PATH']}", **environment})
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stderr

    def launcher(self, name, version, body=PASS_ON):
        """It starts one rank."""
        (self.folder / "bin").mkdir(exist_ok=True)
        self.script(f"bin/{name}", f'[ "$1" != --version ] || exec echo "{version}"\n{body}')

    @unittest.skipUnless(HAS_MPI, "needs MPI")
    def test_the_launcher_is_chosen_in_the_job(self):
        self.launcher("mpiexec", "mpiexec (OpenRTE) 4.1")
        for srun, variables, expected in ((PASS_ON, {"SLURM_JOB_ID": "1"}, "srun --nodes=1"),
                                          (f'[ "$1" = --mpi=pmi2 ] || exit 1; {PASS_ON}', {"SLURM_JOB_ID": "1"},
                                           "srun --mpi=pmi2 --nodes=1"),
                                          ("exit 1", {"SLURM_JOB_ID": "1"}, " mpiexec -np 1"),
                                          (PASS_ON, {}, " mpiexec -np 1")):
            self.launcher("srun", "slurm 23.02", srun)
            shutil.rmtree(self.folder / "s", ignore_errors=True)
            self.text("scale --strong --launcher slurm --layouts 1x1x1 --repeats 1 -o s -- true")
            self.assertNotRegex(self.job("1x1x1").replace(str(BUILD), ""), "/mpi|oversubscribe|as-root")
            self.run_job("1x1x1", **variables)
            command = self.stored()["1x1x1-1"]["command"]
            self.assertIn(expected, command)
            self.assertNotIn("oversubscribe", command)

    def test_a_launcher_that_leaves_another_mpis_ranks_apart_is_not_taken(self):
        (self.folder / "mpi.c").write_text(ANOTHER_MPI)
        (self.folder / "p.c").write_text("int MPI_Finalize(void); int main(void) { return MPI_Finalize(); }")
        self.call("cc", "-shared", "-fPIC", "mpi.c", "-Wl,-soname,libmpi.so.12", "-o", "libmpi.so.12")
        self.call("cc", "p.c", "libmpi.so.12", f"-Wl,-rpath,{self.folder}", "-o", "p")
        for name in "mpiexec", "mpirun":
            self.launcher(name, "HYDRA")
        self.launcher("srun", "slurm 23.02")
        self.text("scale --strong --launcher slurm --layouts 1x2x1 --repeats 1 -o s -- ./p")
        errors = self.run_job("1x2x1", status=1, SLURM_JOB_ID="1")
        self.assertRegex(errors, "no launcher works(.|\n)*did not start one job of 2 ranks.*libmpi.so.12")
        self.assertEqual(self.stored(), {})

        self.launcher("srun", "slurm 23.02", f'[ "$1" != --mpi=pmi2 ] || export JOINED=1; {PASS_ON}')
        self.run_job("1x2x1", SLURM_JOB_ID="1")
        self.assertIn("srun --mpi=pmi2", self.stored()["1x2x1-1"]["command"])

    def test_intels_and_crays_launchers_get_their_own_flags(self):
        for version, present, absent in (
                ("Intel(R) MPI Library for Linux* OS", "I_MPI_PIN_CELL=core I_MPI_PIN_DOMAIN=omp.*-np 1 -ppn 1 ",
                 "-bind-to"),
                ("mpiexec version 1.2.12 revision 1", "-n 1 --ppn 1 --depth 2 --cpu-bind depth", "-bind-to|I_MPI")):
            self.launcher("mpiexec", version)
            shutil.rmtree(self.folder / "s", ignore_errors=True)
            self.text("scale --strong --launcher slurm --layouts 1x1x2 --repeats 1 -o s -- true")
            self.run_job("1x1x2")
            self.assertRegex(self.stored()["1x1x2-1"]["command"], present)
            self.assertNotRegex(self.stored()["1x1x2-1"]["command"], absent)

    def test_each_run_has_its_own_folder_with_what_is_here(self):
        self.launcher("mpiexec", "HYDRA")
        for name in "tables", "results":
            (self.folder / name).mkdir()
        for name, text in {"tables/a": "A", "found-by-itself": "B", "log": "old",
                           "deck": "{size} {threads} {repeat}"}.items():
            (self.folder / name).write_text(text)
        self.script("p", 'echo "$(cat tables/a found-by-itself in) $1" >log; echo done >results/out')
        self.text("scale --weak --launcher slurm --layouts 1x1x1,1x1x2 --repeats 2 --size 10 --input-template deck=in "
                  "--setup 'echo {layout} {size} >&2' -o s -- ./p {repeat}")
        self.assertIn("1x1x2 20\n", self.run_job("1x1x2"))
        for repeat in 1, 2:
            own = self.folder / f"s/runs/1x1x2-{repeat}"
            self.assertEqual((own / "log").read_text(), f"AB20 2 {repeat} {repeat}\n")
            self.assertEqual(sorted(str(path.relative_to(own)) for path in own.rglob("*")),
                             ["in", "log", "results", "results/out"])
        self.assertEqual(((self.folder / "log").read_text(), list((self.folder / "results").iterdir())), ("old", []))
        (self.folder / "deck").write_text("{size} more")
        self.refuses("scale -o s", "deck has changed")

    def test_named_inputs_are_all_that_a_run_gets_and_a_write_to_them_is_told(self):
        for name in "wanted", "other":
            (self.folder / name).write_text(name)
        (self.folder / "sub").mkdir()
        self.script("sub/p", 'cat "$1" >seen; ls >list; echo more >>mesh')
        (self.folder / "sub/mesh").touch()
        os.utime(self.folder / "sub/mesh", (0, 0))
        words = "scale --strong --layouts 1x1x1 --repeats 1 --bring mesh -o s -- ./p ../wanted".split()
        done = subprocess.run([BIN / "halocline", *words], cwd=self.folder / "sub", capture_output=True, text=True,
                              timeout=100)
        self.assertIn("it wrote to mesh, which all runs share", done.stderr)
        own = self.folder / "sub/s/runs/1x1x1-1"
        self.assertEqual([(own / name).read_text().split() for name in ("seen", "list")],
                         [["wanted"], ["list", "mesh", "p", "seen"]])
        for options, cause in (("--bring absent", "no such file"), ("--input-template wanted=../x", "within"),
                               ("--bring wanted --run-in here", "own folders")):
            self.refuses(f"scale --strong --layouts 1x1x1 {options} -o t -- true", cause)
        self.refuses(f"{SLURM} --layouts 1x1x1 --setup 'echo {{repeat}}' -o t", "once")

    def test_more_nodes_get_less_time_and_a_budget_caps_all(self):
        def limits(options):
            plan = self.json(f"scale --launcher slurm --layouts 1x8x1,4x8x1,64x8x1 --dry-run -o s {options} -- solver")
            minutes = [job["limit_seconds"] / 60 for job in plan["jobs"]]
            self.assertAlmostEqual(plan["limit_node_hours"], (minutes[0] + 4 * minutes[1] + 64 * minutes[2]) / 60)
            return minutes, plan["limit_node_hours"]

        self.assertEqual(limits("--strong")[0], [92, 47, 17])
        self.assertEqual(limits("--weak")[0], [92, 92, 92])
        usual = limits("--strong --work-seconds 36000")[1]
        self.assertEqual(limits(f"--strong --work-seconds 36000 --budget {usual + 1}")[1], usual)
        self.assertTrue(0.45 < limits(f"--strong --work-seconds 36000 --budget {usual / 2}")[1] / usual <= 0.5)
        self.refuses(f"{SLURM} --layouts 64x8x1 --budget 1 -o s", "98.1 node-hours", "--budget is 1")
        self.assertFalse((self.folder / "s").exists())

    def test_memory_that_the_user_asks_for_is_kept(self):
        for index, option in enumerate(["--directive=--mem-per-cpu=2G", "--share-nodes"]):
            self.text(f"{SLURM} --layouts 1x1x1 {option} -o {index}")
            self.assertNotIn("--mem=0", self.job("1x1x1", str(index)))

    def test_no_setting_and_no_other_cluster_hides_a_queued_job(self):
        self.script("sbatch", 'echo "$1" >>"${0%/*}/submitted"; echo "Submitted batch job 7 on cluster far"')
        self.script("squeue", 'env | grep -q ^SQUEUE_ || [[ $* != *--clusters=far* ]] || printf "CLUSTER: far\\n7\\n"')
        self.text(f"{SLURM} --layouts 1x1x1 --directive=--clusters=far --submit -o s")
        done = self.launch("scale -o s --submit", SQUEUE_STATES="PD", SQUEUE_PARTITION="other", SQUEUE_ACCOUNT="a")
        self.assertIn("in the queue already", done.stderr)
        self.assertEqual(len((self.folder / "submitted").read_text().splitlines()), 1)

    def test_slurms_cpus_may_be_cores_or_hardware_threads(self):
        for granted in 8, 16:
            plan = self.json("scale --strong --cores 8 --max-threads 1 --dry-run -o s -- solver",
                             SLURM_CPUS_ON_NODE=granted,
                             HWLOC_SYNTHETIC="package:2 core:4 pu:2")
            self.assertEqual([job["layout"] for job in plan["jobs"]], ["1x8x1"])

    def test_a_template_serves_another_scheduler(self):
        (self.folder / "pbs").write_text("#!/bin/bash\n#PBS -l select={nodes}:ncpus={cores} -l walltime={time}\n"
                                         "echo ${nodes} >/dev/null\n{command}\n")
        self.script("qsub", '"$1" >&2; echo 17.head')
        self.script("run", PASS_ON)
        summary = self.json(f"{HEAT} --strong --layouts 1x1x1 --template pbs --submit-with qsub --time-limit 10min "
                            "--mpirun ./run --bind none --submit --wait -o s")
        self.assertIn("select=1:ncpus=1 -l walltime=00:32:00\necho ${nodes}", self.job("1x1x1"))
        self.assertEqual(len(rows_of(summary)["1x1x1"]["all_seconds"]), 3)
        self.assertEqual(json.loads((self.folder / "s/summary.json").read_text())["pending"], 0)
        (self.folder / "pbs").write_text("#!/bin/bash\n\necho '{command}'\n")
        self.refuses(f"{HEAT} --strong --layouts 1x1x1 --template pbs -o t", "pbs:3", "quotes")


if __name__ == "__main__":
    unittest.main()
