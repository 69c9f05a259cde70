import os
import unittest

from program import ProgramTest

CPUS = sorted(os.sched_getaffinity(0))
RANK = "${OMPI_COMM_WORLD_RANK:-$PMI_RANK}"


def pinned(first, second):
    return ["sh", "-c", f'[ {RANK} = 0 ] && cpu={first} || cpu={second}; exec taskset -c $cpu "$@"', "-"]


class Topology(ProgramTest):
    def test_lists_nodes_and_ranks(self):
        nodes = self.json("topology --emulate-nodes 3,1", ranks=4)["nodes"]
        self.assertEqual([(node["host"], node["ranks"]) for node in nodes],
                         [(os.uname().nodename, [0, 1, 2]), (os.uname().nodename, [3])])

    def test_warns_of_ranks_on_one_core(self):
        done = self.launch("topology", ranks=2, wrapper=pinned(CPUS[0], CPUS[0]))
        self.assertEqual(done.stderr.count("overlapping bindings"), 1)
        self.assertIn("--bind-to core", done.stderr)

    def test_warns_of_more_threads_than_cores(self):
        report = self.json("topology", wrapper=["taskset", "-c", str(CPUS[0])], OMP_NUM_THREADS=3)
        if report["backend"] == "serial":
            self.skipTest("no threads in this build")
        self.assertIn("runs 3 threads", report["warnings"][0])

    def test_threads_default_to_a_share_of_the_cores(self):
        node = self.json("topology", ranks=2, OMP_NUM_THREADS=None)["nodes"][0]
        self.assertLessEqual(sum(binding["threads"] for binding in node["bindings"]), max(node["cores"], 2))

    @unittest.skipUnless(CPUS[:2] == [0, 1], "needs processors 0 and 1")
    def test_two_synthetic_sockets(self):
        how = dict(ranks=2, wrapper=pinned(0, 1), HWLOC_SYNTHETIC="package:2 core:1 pu:1", HWLOC_THISSYSTEM=1)
        report = self.json("topology", **how)
        self.assertEqual([binding["sockets"] for binding in report["nodes"][0]["bindings"]], [[0], [1]])
        self.assertEqual(report["warnings"], [])
        self.assertEqual(set(self.json("run heat --size 64x64 --transport message", **how)["links"]), {"cross-socket"})
        links = self.json("probe -o m.json --seconds 0", **how)["links"]
        self.assertEqual(set(links), {"window", "cross-socket"})
        self.assertIn("synthetic", links["cross-socket"]["emulated"])


if __name__ == "__main__":
    unittest.main()
