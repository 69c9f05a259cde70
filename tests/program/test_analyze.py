"""Analysis, export and what-if, on invented runs and on a stored one."""

import json
import re
import shutil
import subprocess
import unittest

from program import ROOT, ProgramTest, cached, without_typical
from traces import Rank

FIXTURE = ROOT / "tests/fixtures/trace-1"


class Invented(ProgramTest):
    def save(self, ranks):
        for rank in ranks:
            rank.save(self.folder / "t")

    def losses(self, ranks, **expected):
        """Each in seconds of one rank; the others must be 0."""
        self.save(ranks)
        analysis = self.json("analyze t")
        for loss in analysis["losses"]:
            self.assertAlmostEqual(loss["rank_seconds"], expected.pop(loss["cause"], 0), 6, loss)
        self.assertEqual(expected, {})
        self.assertAlmostEqual(analysis["efficiency"] + sum(loss["share"] for loss in analysis["losses"]), 1)
        return analysis

    def in_step(self, rounds, work, count=4):
        ranks = [Rank(rank, count) for rank in range(count)]
        for step in range(rounds):
            for rank in ranks:
                work(rank, step)
            last = max(rank.now for rank in ranks)
            for rank in ranks:
                rank.barrier(last + 0.01)
        return ranks


class Analysis(Invented):
    def test_an_interrupt_does_not_end_a_wait_but_work_does(self):
        rank = Rank(0, 1)
        for polling, away in [(1e-3, 5e-6)] * 3 + [(1e-7, 2e-5)] * 100:
            with rank.span("wait", "MPI_Test", rank.now + polling):
                pass
            rank.now += away
        self.save([rank])
        times = self.json("analyze t")["by_rank"][0]
        self.assertAlmostEqual(times["compute"]["wall_seconds"], 100 * 2e-5, 7)

    def test_imbalance_names_its_rank_and_kernel(self):
        def work(rank, _):
            rank.work(1, "even")
            rank.work(1.5 if rank.rank == 2 else 0.1, "uneven")
        largest = self.losses(self.in_step(5, work), imbalance=5 * 3 * 1.4, shared=5 * 4 * 0.01)["largest_loss"]
        self.assertEqual((largest["cause"], largest["rank"], largest["kernel"]), ("imbalance", 2, "uneven"))
        self.assertIn("The largest loss is load imbalance: rank 2, in uneven.", self.text("analyze t"))

    def test_a_long_task_is_imbalance_even_alone(self):
        def work(rank, step):
            if step == 0 or rank.rank == 1:
                rank.work(1 + step, 10 * step + rank.rank)
        largest = self.losses(self.in_step(2, work), imbalance=3 * 2, shared=0.08)["largest_loss"]
        self.assertEqual((largest["rank"], largest["task"]), (1, 11))

    def test_serial_time(self):
        def work(rank, step):
            if step > 0 or rank.rank == 3:
                rank.work(2 if step == 0 else 1, "read" if step == 0 else "solve")
        largest = self.losses(self.in_step(3, work), serial=3 * 2, shared=0.12)["largest_loss"]
        self.assertEqual((largest["cause"], largest["rank"], largest["kernel"]), ("serial", 3, "read"))

    def test_stolen_time_is_not_taken_for_imbalance(self):
        ranks = self.in_step(5, lambda rank, _: rank.work(1, stolen=1 if rank.rank == 1 else 0))
        analysis = self.losses(ranks, stolen=5 * 4, shared=0.2)
        self.assertEqual(analysis["largest_loss"]["rank"], 1)
        self.assertAlmostEqual(analysis["wall_seconds"], 10.05)
        self.assertAlmostEqual(analysis["processor_seconds"], 5.05)
        for clock, seconds in ("wall", 2), ("processor", 1):
            self.text(f"export t --perfetto t.json --clock {clock}")
            events = json.loads((self.folder / "t.json").read_text())["traceEvents"]
            self.assertEqual(max(event["dur"] for event in events if event["name"] == "step"), seconds * 1e6)

    def test_an_arrow_ends_inside_a_call_whose_time_was_all_stolen(self):
        sender, receiver = ranks = [Rank(0, 2), Rank(1, 2)]
        sender.work(1)
        sender.post("send", 1, 8, until=1.5)
        with receiver.span("receive", "receive", until=2):
            receiver.transfer(7, 0)
            receiver.stolen += 2
        receiver.work(1)
        self.save(ranks)
        self.text("export t --perfetto t.json --clock processor")
        events = json.loads((self.folder / "t.json").read_text())["traceEvents"]
        start, end = ([round(1e3 * event["ts"]) for event in events if event["ph"] == phase] for phase in "sf")
        call, = (event for event in events if event["name"] == "receive")
        self.assertEqual(len(end), 1)
        self.assertTrue(start[0] < end[0] < round(1e3 * (call["ts"] + call["dur"])), (start, end, call))

    def test_a_slow_link_is_blamed_for_the_waits_behind_it_whatever_the_clocks(self):
        ranks = [Rank(0, 3), Rank(1, 3, node=7, ahead=500, drift=1e-3), Rank(2, 3, node=7, ahead=500, drift=1e-3)]
        for rank in ranks:
            rank.work(1)
        ranks[0].post("send", 1, 1000)
        ranks[1].post("receive", 0, until=4)
        ranks[1].post("send", 2, 10)
        ranks[2].post("receive", 1, until=4.5)
        for rank in ranks:
            rank.work(1)
        self.save(ranks)
        analysis = self.json("analyze t")
        largest, second = analysis["losses"][:2]
        self.assertEqual((largest["cause"], largest["rank"], largest["peer"]), ("network", 0, 1))
        self.assertAlmostEqual(largest["rank_seconds"], 3 * 3, 5)
        self.assertEqual(second["cause"], "shared")
        self.assertAlmostEqual(second["rank_seconds"], 3 * 0.5, 5)
        self.assertEqual(analysis["links"], {"shared": {"messages": 1, "bytes": 10},
                                             "network": {"messages": 1, "bytes": 1000}})


class WhatIf(Invented):
    def setUp(self):
        super().setUp()
        links = {name: {"segments": [{"from_bytes": 0, "beta": 0, "tau": tau}], "eager_bytes": 100}
                 for name, tau in (("shared", 1e-6), ("network", 1e-4))}
        (self.folder / "m.json").write_text(without_typical({"format": "halocline-machine/1", "links": links}))

    def seconds(self, layout, options=""):
        return self.json(f"predict recording t --machine m.json --layout {layout} {options}")["predicted_seconds"]

    def test_a_request_holds_up_only_the_wait_that_completes_it(self):
        one, other = Rank(0, 2), Rank(1, 2)
        long, short = one.post("receive", 1, tag=1, blocks=False), one.post("receive", 1, tag=2, blocks=False)
        other.post("send", 0, 100, tag=2)
        other.work(2, stolen=5)
        other.post("send", 0, 10_000, tag=1, until=7.01)
        one.wait(short, until=0.001)
        one.work(2.5)
        one.wait(long, until=7.01)
        self.save([one, other])
        self.assertAlmostEqual(self.seconds("2x1x1"), 2 + 1)
        self.assertAlmostEqual(self.seconds("2x1x1", "--work-seconds 45"), 0.01 + 25)

    def test_sends_that_were_buffered_do_not_deadlock(self):
        ranks = [Rank(0, 2), Rank(1, 2)]
        for rank in ranks:
            rank.post("send", 1 - rank.rank, 1000, until=0.1)
            rank.work(1)
            rank.post("receive", 1 - rank.rank)
        self.save(ranks)
        self.assertAlmostEqual(self.seconds("2x1x1"), 1.1)

    def test_a_rank_that_left_a_collective_early_may_send_before_the_root_joins(self):
        root, worker = Rank(0, 2), Rank(1, 2)
        with worker.span("collective", "MPI_Reduce"):
            worker.transfer(9, peer=0, pattern=2)
        worker.work(1)
        worker.post("send", 0, 100)
        root.post("receive", 1, until=1.1)
        with root.span("collective", "MPI_Reduce"):
            root.transfer(9, peer=0, pattern=2)
        self.save([root, worker])
        self.assertAlmostEqual(self.seconds("2x1x1"), 1.01)

    def test_placements(self):
        ranks = [Rank(rank, 4) for rank in range(4)]
        for sender, receiver in (0, 3), (1, 2):
            ranks[sender].post("send", receiver, 10_000, until=1)
            ranks[receiver].post("receive", sender, until=1)
        self.save(ranks)
        self.assertAlmostEqual(self.seconds("2x2x1"), 1)
        self.assertAlmostEqual(self.seconds("2x2x1", "--placement cyclic"), 1)
        self.assertAlmostEqual(self.seconds("2x2x1", "--placement best"), 0.01)
        advice = self.json("advise recording t --machine m.json --cores 4 --cores-per-node 2 -o ranks --hostfile hosts "
                           "--hosts a,b,c")["placement"]
        self.assertEqual((advice["node_of_rank"], advice["bytes_between_nodes"]), ([0, 1, 1, 0], 0))
        self.assertEqual(advice["compared_with"]["bytes_between_nodes"], 20_000)
        self.assertEqual((self.folder / "hosts").read_text(), "a\nb\nb\na\n")
        self.assertEqual((self.folder / "hosts.mpich").read_text().splitlines()[1:],
                         [f"{host}:1 binding=user:{core}" for host, core in zip("abba", "0011")])
        self.assertEqual((self.folder / "ranks").read_text().splitlines()[2:], ["rank 2=b slot=1", "rank 3=a slot=1"])
        (self.folder / "short").write_text("# mine\r\nx\r\ny:2\r\nx\r\n")
        for file in "ranks", "hosts", "short":
            self.assertAlmostEqual(self.seconds("2x2x1", f"--placement {file}"), 0.01)

        predict = "predict recording t --machine m.json --layout"
        self.refuses(f"{predict} 3x1x1", "4 rank(s)", "on 3")
        self.refuses(f"{predict} 4x1x1 --placement hosts", "2+2", "1+1+1+1")
        (self.folder / "bad").write_text("rank 0=a\nrank 0=b\n")
        self.refuses(f"{predict} 2x2x1 --placement bad", "bad:2", "twice")
        self.refuses("advise recording t --machine m.json --cores 6", "multiple", "4 rank(s)")
        self.refuses("advise recording t --machine m.json --cores 4 --hostfile more", "--hosts")
        self.refuses("advise recording t --machine m.json --cores 4 -o m.json", "overwrite an input")


class Stored(ProgramTest):
    """`record` of `test-recorded calls` on two virtual nodes of two ranks."""

    def test_it_opens_whole(self):
        analysis = self.json(f"analyze {FIXTURE}")
        self.assertEqual((analysis["nodes"], analysis["ranks"], analysis["unmatched"]), (2, 4, 0))
        self.assertEqual(analysis["links"], {"shared": {"messages": 16, "bytes": 2 * 4 * 127},
                                             "network": {"messages": 20, "bytes": 2 * 4 * 127 + 4 * 512}})

    def test_perfetto_slices_nest_and_arrows_join_them(self):
        for clock in "wall", "processor":
            self.text(f"export {FIXTURE} --perfetto t.json --clock {clock}")
            events = json.loads((self.folder / "t.json").read_text())["traceEvents"]
            ends = {}
            for event in (event for event in events if event["ph"] == "X"):
                begin, end = round(1e3 * event["ts"]), round(1e3 * event["ts"]) + round(1e3 * event["dur"])
                open_ends = [one for one in ends.get(event["tid"], []) if one > begin]
                self.assertLessEqual(end, min(open_ends, default=end))
                ends[event["tid"]] = open_ends + [end]
            self.assertEqual(len(ends), 4)
            starts, finishes = ({event["id"]: event["ts"] for event in events if event["ph"] == end} for end in "sf")
            self.assertEqual((len(starts), starts.keys()), (36, finishes.keys()))
            self.assertTrue(all(starts[arrow] <= finishes[arrow] for arrow in starts))

    @unittest.skipIf("NOTFOUND" in cached("OTF2_LIBRARY") or not shutil.which("otf2-print"), "needs OTF2")
    def test_otf2_print_has_no_warning(self):
        for clock in "wall", "processor":
            self.text(f"export {FIXTURE} --otf2 out --clock {clock}")
            done = subprocess.run(["otf2-print", "-Werror", "-A", self.folder / "out/traces.otf2"], capture_output=True,
                                  text=True, timeout=60)
            self.assertEqual((done.returncode, done.stderr), (0, ""))
            rows = subprocess.check_output(["otf2-print", self.folder / "out/traces.otf2"], text=True).splitlines()
            kinds = [row.split()[0] for row in rows if row]
            self.assertNotIn("INVALID", done.stdout + "".join(rows))
            self.assertEqual(kinds.count("MPI_SEND") + kinds.count("MPI_ISEND"), 36)
            self.assertEqual(kinds.count("MPI_RECV") + kinds.count("MPI_IRECV"), 36)
        self.assertEqual(sorted(path.name for path in (self.folder / "out").iterdir()),
                         ["traces", "traces.def", "traces.otf2"])

    @unittest.skipIf("NOTFOUND" in cached("OTF2_LIBRARY") or not shutil.which("otf2-print"), "needs OTF2")
    def test_otf2_has_each_ranks_own_bytes_of_a_collective(self):
        for number in range(3):
            rank = Rank(number, 3)
            for pattern, root, size in (5, 0, 10), (7, -1, 10 ** number):
                with rank.span("collective", "a collective", rank.now + 1):
                    rank.transfer(9, root, size, pattern=pattern)
            rank.save(self.folder / "t")
        self.text("export t --otf2 out")
        rows = subprocess.check_output(["otf2-print", self.folder / "out/traces.otf2"], text=True)
        self.assertCountEqual(re.findall(r"Sent: (\d+), Received: (\d+)", rows),
                              [("10", "30"), ("10", "0"), ("10", "0"), ("3", "111"), ("30", "111"), ("300", "111")])

    def test_version_2_opens(self):
        analysis = self.json(f"analyze {FIXTURE.with_name('trace-2')}")
        self.assertEqual((analysis["links"], analysis["unmatched"]), ({"shared": {"messages": 10, "bytes": 120}}, 0))

    def test_damage_is_named(self):
        copy = shutil.copytree(FIXTURE, self.folder / "t")
        file, whole = copy / "rank-2.trace", (FIXTURE / "rank-2.trace").read_bytes()
        for content, cause in [(whole[:1000], "cut short"), (b"", "empty"), (b"rank,time\n", "not a Halocline trace"),
                               (whole.replace(b"trace/1", b"trace/3"), "a later Halocline"),
                               (whole[:32] + b"\x63" + whole[33:], "byte 32"),
                               ((FIXTURE / "rank-1.trace").read_bytes(), "holds rank 1"),
                               (whole.replace(b"run 1", b"run 2"), "another run")]:
            file.write_bytes(content)
            self.refuses("export t --perfetto out.json", "rank-2.trace", cause)
        file.unlink()
        self.refuses("analyze t", "rank-2.trace", "missing")
        self.refuses("analyze .", "rank-0.trace")
        self.refuses("analyze nowhere", "nowhere")
        self.refuses(f"export {FIXTURE}", "--perfetto")


if __name__ == "__main__":
    unittest.main()
