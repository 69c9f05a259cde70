"""Studies through a real sbatch. Run it under ./two-nodes."""

import shutil
import subprocess
import time
import unittest

from studies import StudyTest, rows_of

LAYOUTS = ["1x1x1", "1x2x1", "2x1x1", "2x2x1"]
# The nodes' CPUs are pretended, so nothing can be bound to them.
STUDY = f"--layouts {','.join(LAYOUTS)} --launcher slurm --partition test --bind none -o s"
COUNT = """#include <mpi.h>
#include <stdio.h>
int main(void) {
  int rank, one = 1, ranks;
  MPI_Init(NULL, NULL);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Allreduce(&one, &ranks, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0) {
    printf("ranks %d\\n", ranks);
    fprintf(fopen("count", "w"), "%d", ranks);
  }
  return MPI_Finalize();
}
"""


class Slurm(StudyTest):
    def check_runs(self, summary, repeats):
        self.assertEqual((summary["failed"], summary["pending"]), (0, 0), summary["problems"])
        self.assertEqual({layout: len(row["all_seconds"]) for layout, row in rows_of(summary).items()},
                         dict.fromkeys(LAYOUTS, repeats))
        for run in self.stored().values():
            nodes, ranks, _ = map(int, run["layout"].split("x"))
            self.assertEqual([len(node["bindings"]) for node in run["nodes"]], [ranks] * nodes)
            self.assertLessEqual({node["host"] for node in run["nodes"]}, {"n0", "n1"})
            self.assertTrue(run["job"].isdigit())

    def test_a_weak_study_of_heat(self):
        summary = self.json(f"scale heat --size 256x256 --weak --repeats 2 {STUDY} --submit --wait", timeout=300)
        self.check_runs(summary, 2)
        run = self.stored()["2x2x1-1"]["run"]
        self.assertEqual((run["size"], run["nodes"], run["ranks"]), ([512, 512], 2, 4))

    def test_srun_starts_a_program(self):
        summary = self.json(f"scale --strong --repeats 1 --mpirun srun {STUDY} --submit --wait -- true", timeout=300)
        self.check_runs(summary, 1)

    def test_an_mpi_program_is_one_job_of_its_ranks_whichever_mpi_it_has(self):
        (self.folder / "count.c").write_text(COUNT)
        for mpi in "mpich", "openmpi":
            with self.subTest(mpi):
                self.call(f"mpicc.{mpi}", "count.c", "-o", mpi)
                shutil.rmtree(self.folder / "s", ignore_errors=True)
                (self.folder / f"{mpi}-module").mkdir()
                self.script(f"{mpi}-module/mpiexec", f'exec mpiexec.{mpi} "$@"')
                setup = f"--setup 'PATH={self.folder}/{mpi}-module:$PATH'"
                summary = self.json(f"scale --strong --repeats 2 {STUDY} {setup} "
                                    f"--time-pattern 'ranks (.*)' --submit --wait -- ./{mpi}", timeout=300)
                self.check_runs(summary, 2)
                self.assertEqual([row["seconds"] for row in rows_of(summary).values()], [1, 2, 2, 4])
                self.assertEqual((self.folder / "s/runs/2x2x1-2/count").read_text(), "4")
                run = self.stored()["2x2x1-1"]
                if mpi == "mpich":
                    self.assertIn("srun --mpi=pmi2", run["command"])

    def test_another_mpis_launcher_is_not_taken_for_want_of_a_module(self):
        (self.folder / "count.c").write_text(COUNT)
        self.call("mpicc.mpich", "count.c", "-o", "p")  # the mpiexec on PATH is Open MPI's
        summary = self.json("scale --strong --layouts 1x2x1 --repeats 1 --launcher slurm --bind none -o s "
                            "--time-pattern 'ranks (.*)' --submit --wait -- ./p", timeout=300)
        self.assertEqual(rows_of(summary)["1x2x1"]["seconds"], 2)
        self.assertIn("srun --mpi=pmi2", self.stored()["1x2x1-1"]["command"])

    def test_settings_for_squeue_cause_no_second_submission(self):
        self.text("scale --strong --layouts 1x1x1 --launcher slurm --directive=--hold --submit -o s -- true")
        self.addCleanup(self.call, "scancel", "--partition=test")
        self.text("scale -o s --submit", SQUEUE_STATES="RUNNING", SQUEUE_PARTITION="other", SQUEUE_ACCOUNT="other")
        self.assertEqual(len(subprocess.check_output(["squeue", "--noheader"]).splitlines()), 1)

    def test_a_strong_study_is_killed_half_way_and_goes_on(self):
        self.script("p", '[ $rank = 0 ] || exit 0\n'
                         'if [ $(cat ended | wc -l) -ge 6 ] && [ ! -e resumed ]\n'
                         'then touch half-way; exec sleep 100; fi\n'
                         'echo $1 >>ended')
        self.text(f"scale --strong --repeats 3 {STUDY} --directive=--dependency=singleton --directive=--job-name=one "
                  "--run-in here "
                  "--submit -- ./p {layout}")
        self.await_file("half-way")
        self.call("scancel", "--partition=test")
        while subprocess.check_output(["squeue", "--noheader"]):
            time.sleep(0.2)
        before = self.stored()
        self.assertEqual(len(before), 6)
        self.assertEqual(self.json("scale -o s")["pending"], 6)

        (self.folder / "resumed").touch()
        self.check_runs(self.json("scale -o s --submit --wait", timeout=300), 3)
        self.assertEqual({name: self.stored()[name] for name in before}, before)
        self.assertEqual(sorted((self.folder / "ended").read_text().split()), sorted(3 * LAYOUTS))


if __name__ == "__main__":
    unittest.main()
