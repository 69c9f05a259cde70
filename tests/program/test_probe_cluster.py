import shutil
import unittest

from program import OWN_MOUNTS, PAPER_MACHINE, ProgramTest, need_virtual_cluster


class ProbeOnVirtualNodes(ProgramTest):
    def test_measures_every_link_that_the_ranks_span(self):
        links = self.json("probe -o m.json --seconds 0", ranks=[2, 2])["links"]
        self.assertEqual(set(links), {"window", "shared", "network"})
        self.assertEqual([name for name in links if "emulated" in links[name]], ["network"])
        self.assertLessEqual({"message_stream", "node_link", "unattended_overlap"}, set(links["network"]))
        self.assertIn("network (emulated)", self.text("show m.json"))
        self.assertIn("Emulated", self.text("predict heat --machine m.json --layout 2x1x1"))

    def test_measures_the_window_in_a_containers_64_mib(self):
        shrink = ["sh", "-c", 'mount -o remount,size=64m /dev/shm; exec "$@"', "-"]
        self.assertIn("window", self.json("probe -o m.json --seconds 0", ranks=[2], wrapper=shrink)["links"])

    def test_an_emulated_link_never_replaces_a_real_one(self):
        (self.folder / "m.json").write_text(PAPER_MACHINE.read_text())
        self.refuses("probe -o m.json --append", "real 'network' link", ranks=[1, 1])

    def test_nodes_know_each_other_in_a_root_without_a_hosts_file(self):
        hide = """mkdir old new; mount --rbind /etc old; ln -s "$PWD"/old/* new; rm -f new/hosts; mount --bind new /etc
                  exec "$@" """
        done = self.launch("hosts node1", ranks=[1, 1], program=shutil.which("getent"), timeout=60,
                           outside=[*OWN_MOUNTS, "sh", "-ec", hide, "-"])
        if done.returncode == 77:
            self.skipTest(done.stderr)
        self.assertEqual(done.stdout.split(), ["10.77.0.2", "node1"] * 2, done.stderr)


if __name__ == "__main__":
    need_virtual_cluster()
    unittest.main()
