"""A job that was started wrongly says so, and one that was not gets the threads that are its due."""

import os
import platform
import shutil
import unittest

from program import BUILD, HAS_MPI, ProgramTest, cached, if_mpi

HEAT = "run heat --size 8x8 --steps 1"
needs_mpi = unittest.skipUnless(HAS_MPI, "needs MPI")
needs_two_cores = unittest.skipUnless({0, 1} <= os.sched_getaffinity(0), "needs processors 0 and 1")


class Start(ProgramTest):
    def threads(self, **how):
        if "openmp" not in self.json(HEAT)["backend"].lower():
            self.skipTest("needs OpenMP")
        return self.json(HEAT, OMP_NUM_THREADS=None, **how)["threads"]

    @needs_mpi
    def test_the_launcher_of_another_mpi_is_refused_once(self):
        ours_is_open_mpi = cached("halocline_open_mpi") == "1"
        other = shutil.which("mpiexec.hydra" if ours_is_open_mpi else "mpiexec.openmpi")
        if other is None:
            self.skipTest("needs the launcher of a second MPI")
        self.refuses(f"{HEAT} --output u.npy", "started 3 processes", "hydra" if ours_is_open_mpi else "Open MPI's",
                     cached("MPIEXEC_EXECUTABLE"), outside=[other, "-n", "3"])

    @unittest.skipUnless(cached("halocline_open_mpi") == "1", "needs Open MPI")
    def test_hydras_variables_are_enough_to_tell(self):
        self.refuses(f"{HEAT} --output u.npy", "mpiexec.hydra", "PMI_SIZE", PMI_SIZE=2, PMI_RANK=0)

    @needs_mpi
    def test_srun_without_a_plugin_for_this_mpi_is_refused(self):
        self.refuses(HEAT, "srun started 4 processes", SLURM_STEP_NUM_TASKS=4)
        self.text(HEAT, ranks=1, SLURM_STEP_NUM_TASKS=4)  # each task of the step may launch a job of its own

    @needs_two_cores
    def test_a_rank_has_a_thread_for_each_core_whatever_it_has_of_their_hardware_threads(self):
        for order, cores in ("0,2,1,3", 2), ("0,1,2,3", 1):
            for pinned in "false", "spread":
                self.assertEqual(self.threads(wrapper=["taskset", "-c", "0,1"], OMP_PROC_BIND=pinned,
                                              HWLOC_THISSYSTEM=1, HWLOC_SYNTHETIC=f"core:2 pu:2(indexes={order})"),
                                 cores)

    @needs_two_cores
    def test_ranks_share_out_the_cores_that_they_may_use(self):
        self.assertEqual(self.threads(ranks=if_mpi(2), wrapper=["taskset", "-c", "0,1"], HWLOC_THISSYSTEM=1,
                                      HWLOC_SYNTHETIC="core:8 pu:1"), 1 if HAS_MPI else 2)

    @needs_mpi
    def test_an_mpi_without_threads_gets_one_and_more_are_refused(self):
        preload = f"LD_PRELOAD={os.environ.get('LD_PRELOAD', '')} {BUILD}/tests/libone_thread_mpi.so"
        how = {"wrapper": ["env", preload], "ASAN_OPTIONS": "verify_asan_link_order=0:detect_leaks=0"}
        self.assertEqual(self.threads(**how), 1)
        self.refuses(HEAT, "MPI_THREAD_FUNNELED", "2 threads", ranks=2, OMP_NUM_THREADS=2, **how)

    @unittest.skipUnless(platform.machine() == "x86_64" and shutil.which("qemu-x86_64"), "needs QEMU on x86-64")
    def test_an_older_processor_is_told_what_it_lacks(self):
        if cached("HALOCLINE_ARCH") in ("", "x86-64") or "sanitize" in cached("CMAKE_CXX_FLAGS"):
            self.skipTest("needs a build for a later processor, which QEMU can map")
        for program in "halocline", "test-failing":  # the second stands for a user's own
            self.refuses("--version", "lacks:", "sse4.2", "-DHALOCLINE_ARCH=", status=1, program=program,
                         wrapper=["qemu-x86_64", "-cpu", "core2duo"])


if __name__ == "__main__":
    unittest.main()
