"""`record` on a plain MPI program, and `run --trace` on the workloads."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import unittest

from program import BIN, HAS_MPI, MODERN_MACHINE, ROOT, ProgramTest, cached, has_workload, if_mpi, launcher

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

    def assert_all_seen(self, ranks, messages, size, unmodelled=()):
        analysis = self.json("analyze t")
        self.assertEqual((totals(analysis["links"]), analysis["unmatched"], list(analysis["unmodelled"])),
                         ((ranks * messages, ranks * size), 0, list(unmodelled)))
        prediction = self.json(f"predict recording t --machine {MODERN_MACHINE} --layout {ranks}x1x1")
        self.assertEqual(totals(prediction["links"]), totals(analysis["links"]))
        self.text("export t --perfetto t.json")
        return analysis

    def test_one_sided_transfers_and_neighbourhood_collectives_are_messages(self):
        self.record("one-sided", 3, OMPI_MCA_osc="sm")
        self.assertEqual(self.assert_all_seen(3, 4 + 1, 4 * 15)["collectives"], 5)
        self.record("torus", 6)
        self.assert_all_seen(6, 10 * 4, 10 * 2 * (3600 + 2400))

    def test_a_request_that_changes_its_handle_is_followed_and_other_calls_are_listed(self):
        self.assertIn("not modelled: MPI_Buffer_detach", self.record("buffered").stderr)
        self.assert_all_seen(2, 10, 10 ** 6, ["MPI_Buffer_detach"])

    def test_the_calls_of_mpi_4(self):
        made = [line.split() for line in self.record("newer", 3).stdout.splitlines() if not line.startswith("rank")]
        messages, ints, collectives = map(int, made[0])
        if messages == 0:
            self.skipTest("this MPI has none")
        self.assertEqual(self.assert_all_seen(3, messages, 4 * ints)["collectives"], collectives)

    def test_each_function_that_the_mpi_exports_is_wrapped_or_known_to_be_local(self):
        def functions(path):
            symbols = subprocess.check_output(["nm", "-D", "--defined-only", path], text=True)
            return set(re.findall(r" [TW] P?MPI_([A-Z][a-z_0-9]+)$", symbols, re.MULTILINE))

        recorder = BIN / "../libexec/halocline/recorder.so"
        library = re.search(r"=> (\S*libmpi(ch)?\.so\S*)", subprocess.check_output(["ldd", recorder], text=True))[1]
        table = (ROOT / "comm/recorder/calls.txt").read_text()
        local = "|".join(" ".join(re.findall(r"^none (.*)", table, re.MULTILINE)).split())
        self.assertGreater(len(functions(recorder)), 150)
        self.assertEqual([name for name in functions(library) - functions(recorder)
                          if not re.fullmatch(f"({local})(_c)?", name)], [])

    def test_another_mpi_that_is_loaded_late_gets_a_message(self):
        self.call(cached("CMAKE_CXX_COMPILER"), "-shared", "-x", "c++", "/dev/null", "-o", "libmpi.so.999")
        done = self.record("loads ./libmpi.so.999", None)
        self.assertEqual(done.returncode, 1)
        self.assertIn("uses another MPI", done.stderr)

    def test_the_recorders_own_time_is_taken_out_of_both_accounts(self):
        self.record("many", None)
        analysis = self.json("analyze t")
        self.assertGreater(analysis["recorder_seconds"], 200_000 * 5e-9)
        self.assertLess(analysis["unstolen_seconds"], analysis["wall_seconds"] - 0.9 * analysis["recorder_seconds"])
        self.record("polls")
        analysis = self.json("analyze t")
        work = analysis["efficiency"] * 2 * analysis["wall_seconds"]
        split = self.json(f"predict recording t --machine {MODERN_MACHINE} --layout 2x1x1")["split"]
        self.assertLessEqual(split["compute"], 1.01 * work)
        self.assertGreater(split["compute"] + split["waiting"], 0.6 * work)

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
