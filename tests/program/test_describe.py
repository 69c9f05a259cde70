"""`describe` on invented programs, whose large runs are invented too, and on a real one through `scale --record`."""

import itertools
import math
import random
import unittest

from program import BIN, HAS_MPI, MODERN_MACHINE, ProgramTest, has_workload, skip_all
from traces import Rank

TICK = 1e-6


class Job:
    """Its ranks keep in step, and take the blocks of a grid in C order."""

    def __init__(self, blocks):
        self.blocks, self.size = blocks, math.prod(blocks)
        self.places = list(itertools.product(*map(range, blocks)))
        self.ranks = [Rank(rank, self.size) for rank in range(self.size)]

    def work(self, seconds, first_takes=1):
        for rank in self.ranks:
            rank.work(seconds * (first_takes if rank.rank == 0 else 1))

    def meet(self):
        return max(rank.now for rank in self.ranks) + TICK

    def exchange(self, messages, tag=0):
        requests = [(self.ranks[to], self.ranks[to].post("receive", source, tag=tag, blocks=False))
                    for source, to, _ in messages]
        requests += [(self.ranks[source], self.ranks[source].post("send", to, round(size), tag, blocks=False))
                     for source, to, size in messages]
        end = self.meet()
        for rank, request in requests:
            rank.wait(request, end)

    def faces(self, size_across, periodic):
        messages = []
        for (rank, place), axis, side in itertools.product(enumerate(self.places), range(len(self.blocks)), (-1, 1)):
            if periodic or 0 <= place[axis] + side < self.blocks[axis]:
                other = (*place[:axis], (place[axis] + side) % self.blocks[axis], *place[axis + 1:])
                messages.append((rank, self.places.index(other), size_across(axis)))
        return messages

    def collective(self, pattern, size, along=None):
        end = self.meet()
        for rank, place in zip(self.ranks, self.places):
            members = [other for other, there in enumerate(self.places)
                       if along is None or all(there[a] == place[a] for a in range(len(place)) if a != along)]
            with rank.span("collective", f"collective {pattern}", end):
                rank.transfer(9, size=round(size), pattern=pattern, group=rank.group_of(members))

    def save(self, folder):
        for rank in self.ranks:
            rank.save(folder / str(self.size))
        return str(self.size)


def multigrid(job, periodic=False, weak=False):
    for _ in range(50):  # as many calls as three steps
        job.collective(1, 5000)
    job.work(0.01)
    job.collective(0, 0)
    for _ in range(12):
        for level in range(3):
            share = 1 if weak else job.size
            job.exchange(job.faces(lambda axis: 4e5 / 4 ** level * (1 if weak else job.blocks[axis]) / share, periodic),
                         level)
            job.work(0.02 / 8 ** level / share, first_takes=1.5)
        job.collective(3, 8)
    return job


def pencils(job):
    for _ in range(8):
        for axis in 0, 1:
            job.work(0.03 / job.size)
            job.collective(8, 6e7 / job.size / job.blocks[axis], along=axis)
    return job


def relay(job):
    way = [*range(job.size), *range(job.size - 2, -1, -1)]
    for _ in range(10):
        job.work(1e-5)
        for source, to in zip(way, way[1:]):
            job.exchange([(source, to, 50000)])
    return job


def gossip(job):
    dice = random.Random(job.size)
    for _ in range(10):
        job.work(1e-4)
        job.exchange([(rank, (rank + dice.randrange(1, job.size)) % job.size, dice.randrange(10 ** 5))
                      for rank in range(job.size)], tag=dice.randrange(1000))
    return job


class Describe(ProgramTest):
    def describe(self, program, grids, how="--strong"):
        traces = " ".join(program(Job(blocks)).save(self.folder) for blocks in grids)
        return self.json(f"describe {traces} {how} -o app.toml")

    def both(self, job, nodes):
        return (self.json(f"predict {workload} --machine {MODERN_MACHINE} --layout {nodes}x{job.size // nodes}x1")
                for workload in ("app app.toml", f"recording {job.save(self.folder)}"))

    def assert_foresees(self, job, nodes):
        ours, truth = self.both(job, nodes)
        self.assertEqual(ours["grid"], list(job.blocks))
        for key in ("messages", "bytes") if truth["links"] else ():
            self.assertAlmostEqual(ours["links"]["network"][key] / truth["links"]["network"][key], 1, delta=0.01)
        self.assertAlmostEqual(ours["predicted_seconds"] / truth["predicted_seconds"], 1, delta=0.1)
        self.assertTrue(ours["range_seconds"][0] < truth["predicted_seconds"] < ours["range_seconds"][1])

    def test_a_multigrid_with_set_up_and_a_slow_rank(self):
        described = self.describe(multigrid, [(2, 2, 2), (2, 2, 4), (3, 3, 3)])
        self.assertEqual([(one["grid"], one["steps"]) for one in described["recordings"]],
                         [("2x2x2", 12), ("2x2x4", 12), ("3x3x3", 12)])
        self.assertEqual((described["doubts"], described["irregular_share"]), ([], 0))
        self.assertEqual(*described["self_check"]["messages"].values())
        self.assert_foresees(multigrid(Job((4, 4, 8))), 8)
        twice, once = (self.json(f"predict app app.toml --machine {MODERN_MACHINE} --layout 1x8x1 --steps {steps}")
                       ["predicted_seconds"] for steps in (24, 12))
        self.assertAlmostEqual(2 * once - twice, 0.01, delta=0.004)  # the set-up

    def test_a_weak_series_on_a_torus(self):
        def program(job):
            return multigrid(job, periodic=True, weak=True)
        self.describe(program, [(2, 2), (3, 2), (3, 3)], "--weak")
        self.assert_foresees(program(Job((8, 6))), 4)

    def test_transposes_within_rows_and_columns(self):
        self.describe(pencils, [(2, 4), (3, 4), (4, 4)])
        self.assert_foresees(pencils(Job((6, 8))), 6)

    def test_transposes_made_of_messages_on_counts_that_are_cubes(self):
        def program(job):
            for _, axis in itertools.product(range(6), (0, 1)):
                job.work(0.03 / job.size)
                job.exchange([(a, b, 6e7 / job.size / job.blocks[axis])
                              for a, b in itertools.permutations(range(job.size), 2)
                              if job.places[a][1 - axis] == job.places[b][1 - axis]], axis)
            return job
        described = self.describe(program, [(4, 2), (4, 4), (9, 3)])
        self.assertEqual([one["grid"] for one in described["recordings"]], ["4x2", "4x4", "9x3"])
        ours, truth = self.both(program(Job((8, 8))), 8)
        self.assertAlmostEqual(ours["links"]["network"]["bytes"] / truth["links"]["network"]["bytes"], 1, delta=0.01)

    def test_ranks_that_take_turns(self):
        self.assertIn("take turns", " ".join(self.describe(relay, [(6,), (9,), (14,)], "--weak")["doubts"]))
        ours, truth = self.both(relay(Job((60,))), 60)
        self.assertAlmostEqual(ours["predicted_seconds"] / truth["predicted_seconds"], 1, delta=0.25)
        self.assertTrue(ours["range_seconds"][0] < truth["predicted_seconds"] < ours["range_seconds"][1])

    def test_a_program_that_chooses_other_grids(self):
        described = self.describe(lambda job: multigrid(job, periodic=True), [(4, 2, 1), (2, 2, 4), (3, 3, 3)])
        self.assertEqual([sorted(one["grid"].split("x")) for one in described["recordings"]],
                         [list("124"), list("224"), list("333")])
        self.assertIn("least surface", " ".join(described["doubts"]))

    def test_a_serial_part_stays_as_long_on_many_ranks(self):
        def program(job):
            for _ in range(20):
                job.work(0.016 / job.size + 2e-5)
                job.ranks[0].work(1e-3)
                job.collective(3, 8)
            return job
        self.describe(program, [(8,), (16,), (27,)])
        split = self.json(f"predict app app.toml --machine {MODERN_MACHINE} --layout 128x32x1")["split"]
        self.assertAlmostEqual(split["compute"] / (20 * 1.024e-3), 1, delta=0.15)
        self.assertIn("--strong", " ".join(self.json("describe 8 16 27 --weak -o app.toml")["doubts"]))

    def test_a_solver_that_iterates_longer_on_more_ranks(self):
        def program(job):
            for _ in range(10 + 2 * job.size):
                job.work(1e-3)
                job.collective(3, 8)
            return job
        self.assertEqual(self.describe(program, [(4,), (6,), (9,)], "--weak")["recordings"][2]["steps"], 28)
        ours, truth = self.both(program(Job((40,))), 4)
        self.assertAlmostEqual(ours["predicted_seconds"] / truth["predicted_seconds"], 1, delta=0.1)

    def test_an_all_to_all_in_rounds_with_a_tag_each(self):
        def program(job):
            for _, shift in itertools.product(range(4), range(1, job.size)):
                size = 4e7 / job.size ** 2
                job.exchange([(rank, (rank + shift) % job.size, size) for rank in range(job.size)], shift)
            return job
        self.assertEqual(self.describe(program, [(5,), (8,), (10,)])["irregular_share"], 0)
        ours, truth = self.both(program(Job((20,))), 4)
        self.assertEqual(ours["links"]["network"]["messages"], truth["links"]["network"]["messages"])

    def test_narrow_grids_ask_for_a_wider_one(self):
        described = self.describe(multigrid, [(2, 2, 2)])
        self.assertIn("left and right are one rank", described["doubts"][0])
        self.assertEqual(described["record_next"], 36)

    def test_an_irregular_program_says_so_and_has_a_wide_range(self):
        described = self.describe(gossip, [(8,), (16,), (27,)], "--weak")
        self.assertGreater(described["irregular_share"], 0.3)
        ours, truth = self.both(gossip(Job((96,))), 12)
        self.assertTrue(any("follows no pattern" in line for line in ours["assumptions"]))
        self.assertTrue(ours["range_seconds"][0] < truth["predicted_seconds"] < ours["range_seconds"][1])
        self.assertGreater(ours["range_seconds"][1] / ours["range_seconds"][0], 2)

    def test_refusals_and_the_report(self):
        self.describe(pencils, [(2, 2), (2, 3)])
        (self.folder / "d.json").write_text(self.text("describe 4 6 --strong -o app.toml --json"))
        self.assertEqual(self.json("report d.json")["sections"][0]["figures"], ["The recordings", "The self-check"])
        self.refuses("describe 4 6 -o other.toml", "--strong", "--weak")
        self.refuses("describe 4 ./4 --weak -o other.toml", "both have 4")
        self.refuses("describe 4 5 --weak -o other.toml", "5")
        self.refuses(f"advise recording 4 --machine {MODERN_MACHINE} --cores 168", "4 rank", "describe")
        file = self.folder / "app.toml"
        file.write_text(file.read_text().replace("threaded = false", "threaded = true"))
        self.refuses("describe 4 6 --strong -o app.toml", "app.toml")

    @unittest.skipUnless(HAS_MPI, "needs the recorder")
    def test_a_study_records_more_ranks_than_cores(self):
        program = f"{BIN}/test-recorded torus"
        self.text(f"scale --strong --cores 4,6,9 --record -o runs -- {program}")
        self.refuses("describe runs --weak -o app.toml", "strong study")
        self.assertEqual([one["grid"] for one in self.json("describe runs -o app.toml")["recordings"]],
                         ["2x2", "3x2", "3x3"])
        links = self.json(f"predict app app.toml --machine {MODERN_MACHINE} --layout 48x1x1")["links"]
        self.assertEqual(links["network"], {"messages": 10 * 4 * 48, "bytes": 10 * 2 * 7200 * (8 + 6)})


if __name__ == "__main__":
    if not has_workload("app"):
        skip_all("needs toml++")
    unittest.main()
