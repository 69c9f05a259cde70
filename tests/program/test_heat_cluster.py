import unittest

import numpy as np

from program import ProgramTest, need_virtual_cluster, plain_heat


class HeatOnVirtualNodes(ProgramTest):
    def test_one_result_on_1x4_2x2_and_3_plus_1_nodes(self):
        start = np.random.default_rng(2).random((30, 22, 17))
        np.save(self.folder / "u.npy", start)
        line = "run heat --input u.npy --steps 19 --periodic --output v.npy"
        checksum = self.json(line)["checksum"]
        for nodes, links in [([4], {"window"}), ([2, 2], {"window", "network"}), ([3, 1], {"window", "network"}),
                             ([1, 1, 1, 1], {"network"})]:
            with self.subTest(nodes):
                (self.folder / "v.npy").unlink()
                run = self.json(line, ranks=nodes)
                self.assertEqual((run["checksum"], run["nodes"], set(run["links"])), (checksum, len(nodes), links))
                self.assertIn("virtual cluster", run["emulated"])
                np.testing.assert_allclose(np.load(self.folder / "v.npy"), plain_heat(start, 19, periodic=True),
                                           rtol=0, atol=1e-12)

    def test_a_small_dev_shm_means_messages_and_one_warning(self):
        line = "run heat --size 4x1500000 --grid 2x1 --steps 2 --depth 2 --json"
        done = self.launch(line, ranks=[2], wrapper=["sh", "-c", 'mount -o remount,size=32m /dev/shm; exec "$@"', "-"])
        self.assertEqual((done.returncode, done.stderr.count("using messages instead")), (0, 1), done.stderr)
        self.assertIn('"links":{"shared"', done.stdout)
        self.assertIn('"transport":"message"', done.stdout)

    def test_a_full_disk_is_a_failure_that_leaves_nothing(self):
        script = 'mount -t tmpfs -o size=64k tmpfs small; "$@"; status=$?; ls -A small; exit $status'
        (self.folder / "small").mkdir()
        self.refuses("run heat --size 200x200 --output small/u.npy", "small/u.npy", "No space", status=1, ranks=[1],
                     wrapper=["sh", "-c", script, "-"])


if __name__ == "__main__":
    need_virtual_cluster()
    unittest.main()
