import unittest

from program import ProgramTest, need_virtual_cluster


class ProbeOnVirtualNodes(ProgramTest):
    def test_measures_every_link_that_the_ranks_span(self):
        links = self.json("probe -o m.json --seconds 0", ranks=[2, 1])["links"]
        self.assertEqual(set(links), {"window", "shared", "network"})
        self.assertEqual([name for name in links if "emulated" in links[name]], ["network"])
        self.assertIn("network (emulated)", self.text("show m.json"))
        self.assertIn("Emulated", self.text("predict heat --machine m.json --layout 2x1x1"))


if __name__ == "__main__":
    need_virtual_cluster()
    unittest.main()
