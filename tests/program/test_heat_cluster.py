import unittest

import numpy as np

from program import PAPER_MACHINE, VCLUSTER, ProgramTest, need_virtual_cluster
from references import plain_heat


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

    def test_four_nodes_of_four_ranks_cut_a_square_twice(self):
        job = "heat --size 96x96 --steps 10 --depth 1"
        cut = 96 * 8 * 2 * 10
        self.assertEqual(self.json("run " + job, ranks=[4] * 4)["links"]["network"]["bytes"], 2 * cut)
        prediction = self.json(f"predict {job} --machine {PAPER_MACHINE} --layout 4x4x1 --work-seconds 1")
        self.assertEqual(prediction["links"]["network"]["bytes"], 2 * cut)

    @unittest.skipUnless("openmpi" in VCLUSTER, "sets Open MPI's mapping")
    def test_the_cut_is_the_same_when_the_launcher_deals_ranks_round_robin(self):
        mapping = "--map-by node"
        nodes = self.json("topology", ranks=[4] * 4, VCLUSTER_MPIARGS=mapping)["nodes"]
        self.assertEqual(nodes[1]["ranks"], [1, 5, 9, 13])
        run = self.json("run heat --size 96x96 --steps 1 --depth 1", ranks=[4] * 4, VCLUSTER_MPIARGS=mapping)
        self.assertEqual(run["links"]["network"]["bytes"], 2 * 96 * 8 * 2)

    def test_a_small_dev_shm_means_messages_and_one_warning(self):
        self.falls_back(wrapper=["sh", "-c", 'mount -o remount,size=32m /dev/shm; exec "$@"', "-"])

    @unittest.skipUnless("openmpi" in VCLUSTER, "sets Open MPI's parameters")
    def test_so_does_a_missing_one(self):
        hide = 'mount -t tmpfs tmpfs /dev; mknod /dev/null c 1 3 2>&- || touch /dev/null; exec "$@"'
        self.falls_back(wrapper=["unshare", "--mount", "sh", "-c", hide, "-"], PMIX_MCA_gds="hash",
                        OMPI_MCA_btl_vader_backing_directory=self.folder, OMPI_MCA_orte_tmpdir_base=self.folder)

    @unittest.skipUnless("openmpi" in VCLUSTER, "sets Open MPI's parameters")
    def test_so_does_an_mpi_without_shared_windows(self):
        self.falls_back(OMPI_MCA_osc="^sm,ucx")

    def falls_back(self, **how):
        line = "run heat --size 4x3000000 --grid 2x1 --steps 2 --depth 2 --exchange phased"
        done = self.launch(line + " --json", ranks=[2], **how)
        self.assertIn(self.json(line.replace("2x1", "1x1"))["checksum"], done.stdout, done.stderr)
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
