"""`record` on a plain MPI program, and `run --trace` on the workloads."""

import json
import os
import shutil
import signal
import subprocess
import sys
import unittest

from program import BIN, HAS_MPI, MODERN_MACHINE, ProgramTest, cached, has_workload, if_mpi, launcher

RECORDED = BIN / "test-recorded"
CLUSTER = HAS_MPI and subprocess.run(launcher([1]) + ["true"], capture_output=True, timeout=60).returncode == 0


def totals(links):
    return tuple(sum(link[key] for link in links.values()) for key in ("messages", "bytes"))


@unittest.skipUnless(HAS_MPI, "needs the recorder")
class Record(ProgramTest):
    def record(self, what, ranks=2, **how):
        return self.launch(f"record -o t -- {RECORDED} {what}", ranks=ranks, **how)

    def counts(self):
        return {label["name"]: label["count"] for label in self.json("analyze t")["labels"]}

    def test_every_kind_of_call_is_matched_and_no_result_changes(self):
        for ranks in [5, 2] + ([[1, 3]] if CLUSTER else []):
            with self.subTest(ranks=ranks):
                plain, recorded = self.launch("calls", ranks=ranks, program=RECORDED), self.record("calls", ranks)
                self.assertEqual(recorded.returncode, 0, recorded.stderr)
                self.assertEqual(sorted(recorded.stdout.splitlines()), sorted(plain.stdout.splitlines()))
                analysis = self.json("analyze t")
                count = analysis["ranks"]
                in_halves = count if count > 2 else 0
                self.assertEqual(totals(analysis["links"]), (8 * count + in_halves, 4 * 127 * count + 512 * in_halves))
                self.assertEqual((analysis["unmatched"], analysis["unmodelled"]), (0, {}))
                self.assertEqual(analysis["collectives"], 9 + 1 + (12 if in_halves else 0))
                self.assertEqual(len(list((self.folder / "t").iterdir())), count)
                prediction = self.json(f"predict recording t --machine {MODERN_MACHINE} --layout {count}x1x1")
                self.assertEqual(totals(prediction["links"]), totals(analysis["links"]))

    def test_uneven_collectives_are_messages_and_twin_communicators_are_told_apart(self):
        self.record("odd", 3)
        self.assertEqual(totals(self.json("analyze t")["links"]), (4 + 6, 4 * 12 + 3 * 12))
        self.text("export t --perfetto t.json")
        events = json.loads((self.folder / "t.json").read_text())["traceEvents"]
        self.assertEqual([event["args"]["transfers"][0]["bytes"] for event in events if event["name"] == "MPI_Recv"],
                         [8, 4] * 3)

    def test_a_signal_arrives_once_whether_it_goes_to_the_process_or_its_group(self):
        program = ("import signal; signal.pthread_sigmask(signal.SIG_BLOCK, [10]); print(flush=True); "
                   "signal.sigwait([10]); print(signal.sigtimedwait([10], 0.3))")
        for send in os.kill, os.killpg:
            with subprocess.Popen([BIN / "halocline", "record", "-o", self.folder, "--", sys.executable, "-c", program],
                                  stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, start_new_session=True) as job:
                job.stdout.readline()
                send(job.pid, signal.SIGUSR1)
                self.assertEqual(job.communicate(timeout=60)[0], b"None\n")

    def test_it_lists_what_it_does_not_model(self):
        self.assertRegex(self.record("one-sided", OMPI_MCA_osc="sm").stderr, "not modelled: MPI_Put, MPI_Win_allocate")
        self.assertEqual(self.json("analyze t")["unmodelled"]["MPI_Win_fence"], 4)

    def test_kokkos_kernels_appear_by_name_with_or_without_mpi(self):
        for what, ranks in ("kokkos", 2), ("only-kokkos", None):
            done = self.record(what, ranks)
            self.assertEqual(sorted(done.stdout.splitlines()),
                             sorted(self.text(what, ranks=ranks, program=RECORDED).splitlines()))
            self.assertEqual(self.counts(), {'triangle "sum"': 3 * (ranks or 1), "solver": ranks or 1})
            self.text("export t --perfetto t.json")
            self.assertIn('triangle "sum"', [event["name"] for event in
                                             json.loads((self.folder / "t.json").read_text())["traceEvents"]])

    @unittest.skipIf("sanitize" in cached("CMAKE_CXX_FLAGS_DEBUG"), "the sanitizers outweigh such short steps")
    def test_work_between_polls_is_work_and_bare_polls_are_a_wait(self):
        def seconds(what):
            self.record(what)
            return [{key: rank[key]["processor_seconds"] for key in ("compute", "wait")}
                    for rank in self.json("analyze t")["by_rank"]]

        (worker, waiter), (same_work, _) = seconds("polls"), seconds("one-polls")
        self.assertGreater(worker["compute"], 0.7 * same_work["compute"])
        # MPICH's polls themselves take a quarter of such a step.
        self.assertGreater(worker["compute"], (4 if cached("halocline_open_mpi") == "1" else 1) * worker["wait"])
        self.assertGreater(waiter["wait"], waiter["compute"])

    def test_no_event_is_dropped(self):
        self.record("many", None)
        self.assertEqual(self.counts(), {"MPI_Barrier": 100_000})

    def test_the_exit_status_and_the_arguments_are_the_programs(self):
        self.assertEqual(self.record("fail", None).returncode, 7)
        before = (self.folder / "t/rank-0.trace").read_bytes()
        done = self.record("signal", None)
        self.assertEqual(done.returncode, -9)
        self.assertIn("without MPI_Finalize", done.stderr)
        done = self.launch("record -o t -- printf '<%s>' '[a,b]' -- --kokkos-threads=2 --json ''", ranks=2)
        self.assertEqual((done.returncode, done.stdout), (0, "<[a,b]><--><--kokkos-threads=2><--json><>" * 2))
        self.assertEqual(done.stderr.count("nothing was intercepted"), 1)
        self.assertEqual([path.read_bytes() for path in (self.folder / "t").iterdir()], [before])

    def test_refusals(self):
        self.refuses("record -o t -- no-such-program", "no-such-program")
        self.refuses("record -o t", "-- PROGRAM")
        self.refuses(f"record -o t -- {launcher(2)[0]} -n 2 {RECORDED}", "the launcher goes first")
        self.refuses(f"record -o /dev/null/t -- {RECORDED}", "/dev/null/t")

    @unittest.skipUnless(CLUSTER and cached("halocline_open_mpi") == "1", "needs Open MPI and the virtual cluster")
    def test_mpirun_takes_the_advised_rankfile(self):
        self.record("far", 4)
        self.text(f"advise recording t --machine {MODERN_MACHINE} --cores 4 --cores-per-node 2 --max-nodes 2 -o ranks "
                  "--hosts node0,node1")
        file = self.folder / "ranks"  # it may name sockets and cores that this host lacks
        file.write_text("".join(line.split("slot=")[0] + "slot=0\n" for line in file.read_text().splitlines()))
        lines = sorted(self.text("far", ranks=[2, 2], program=RECORDED,
                                 VCLUSTER_MPIARGS="--rankfile ranks").splitlines())
        self.assertEqual([line.split()[3] for line in lines], ["node0", "node1", "node0", "node1"])


class Trace(ProgramTest):
    def test_each_workload_gives_the_same_bits_and_all_its_messages(self):
        ranks = [2, 1] if CLUSTER else if_mpi(3)
        for job in ["heat --size 90x70 --steps 20 --depth 1 --transport window", "matmul --size 70 --panel 16",
                    "matvec --size 70", "mlfit --events 2000 --evaluations 3", "rlnc --friedman 60 --epochs 3",
                    "farm --sse 0.1 --policy static", "balance --chunks 9 --iterations 6"]:
            if not has_workload(job.split()[0]):
                continue
            with self.subTest(job=job):
                run = self.json(f"run {job} --trace t", ranks=ranks)
                self.assertEqual(run["checksum"], self.json(f"run {job}")["checksum"])
                analysis = self.json("analyze t")
                self.assertEqual((analysis["links"], analysis["unmatched"]), (run["links"], 0))
                names = [label["name"] for label in analysis["labels"] if label["kind"] in ("kernel", "region")]
                self.assertTrue(any(name.startswith(("halocline::", "KokkosBlas::")) for name in names), names)
                self.assertEqual(len(analysis["tasks"]), 50 if job.startswith("farm") else 0)

    def test_a_folder_that_cannot_be_written_is_refused(self):
        self.refuses("run heat --size 50x50 --trace /dev/null/t", "/dev/null/t", ranks=if_mpi(2))

    def test_a_process_on_the_same_core_steals_time(self):
        pin = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
        with subprocess.Popen(pin + [sys.executable, "-c", "while True: pass"]) as busy:
            try:
                self.text("run heat --size 500x500 --steps 2000 --depth 1 --trace t", wrapper=pin)
            finally:
                busy.kill()
        analysis = self.json("analyze t")
        self.assertEqual(analysis["largest_loss"]["cause"], "stolen")
        self.assertLess(analysis["processor_seconds"], 0.8 * analysis["wall_seconds"])

    @unittest.skipUnless(HAS_MPI and shutil.which("unshare"), "needs MPI")
    def test_clocks_are_aligned(self):
        shift = "unshare --time --monotonic $((${OMPI_COMM_WORLD_RANK:-$PMI_RANK} * 5000))"
        if subprocess.run("unshare --time --monotonic 5 true".split(), capture_output=True).returncode != 0:
            self.skipTest("needs time namespaces")
        self.text("run heat --size 90x70 --steps 20 --trace t", ranks=4, wrapper=["sh", "-c", f'{shift} "$@"', "sh"])
        self.assertIn(b" -1499999", (self.folder / "t/rank-3.trace").read_bytes().replace(b" -1500000", b" -1499999"))
        self.assertLess(self.json("analyze t")["wall_seconds"], 100)


if __name__ == "__main__":
    unittest.main()
