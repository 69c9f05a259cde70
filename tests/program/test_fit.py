import json
import unittest

from program import ProgramTest

SIZES = [1 << power for power in range(23)]


def microseconds(size):
    return 8.3714 + 0.0049 * size if size < 1024 else 35.363 + 0.0017 * size


def table(factor=1):
    return "size,time (\u00b5s)\n" + "".join(f"{size},{factor * microseconds(size)}\n" for size in SIZES)


class Fit(ProgramTest):
    def assert_papers_network(self, link):
        self.assertEqual([segment["from_bytes"] for segment in link["segments"]], [0, 1024])
        self.assertAlmostEqual(link["segments"][1]["beta"] / 35.363e-6, 1)
        self.assertAlmostEqual(link["segments"][0]["tau"] / 4.9e-9, 1)

    def test_any_encoding_and_line_end(self):
        for encoding, newline in ("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r"):
            (self.folder / "t.csv").write_bytes(table().replace("\n", newline).encode(encoding))
            self.assert_papers_network(self.json("fit --link network=t.csv")["links"]["network"])

    def test_it_may_replace_a_machine_file_but_no_log(self):
        (self.folder / "t.csv").write_text(table(), encoding="utf-8")
        for inputs in "--link network=t.csv", "--link network=m.json --node-link t.csv":
            self.json("fit --link network=t.csv -o m.json")
            self.refuses(f"fit {inputs} -o ./t.csv", "overwrite an input")
        self.assert_papers_network(self.json("fit --link network=m.json -o m.json")["links"]["network"])

    def test_pools_files_appends_and_shows(self):
        for name, factor in ("a", 1), ("b", 9), ("c", 0.5):
            (self.folder / name).write_text(table(factor), encoding="utf-8")
        self.json("fit --link network=a --link network=b network=c --link loopback=b -o m.json")
        machine = self.json("fit --link shared=c --breaks 64,1024 --append -o m.json")
        self.assert_papers_network(machine["links"]["network"])
        self.assertEqual([segment["from_bytes"] for segment in machine["links"]["shared"]["segments"]], [0, 64, 1024])
        self.assertEqual(machine, json.loads((self.folder / "m.json").read_text()))
        self.assertEqual(machine, self.json("show m.json", ranks=2))
        self.assertRegex(self.text("show m.json"), r"1024 +4194304 +35\.3630 +1\.70000")

    def test_takes_a_nodes_link_from_the_run_with_the_most_pairs(self):
        def log(pairs, rate):
            rows = [f"0: {size} {rate / 1e6:.2f} {rate / size:.2f}" for size in (1024, 4096, 16384, 65536)]
            return "\n".join(["# OSU MPI Multiple Bandwidth / Message Rate Test v7.0",
                              f"# [ pairs: {pairs} ] [ window size: 64 ]", "# Size MB/s Messages/s", *rows, ""])
        (self.folder / "t.csv").write_text(table(1), encoding="utf-8")
        (self.folder / "rates").write_text(log(2, 1e9) + log(8, 4e9) + "131072 3999\n" + log(1, 5e8))
        self.refuses("fit --node-link rates", "--link network")
        self.refuses("fit --link network=rates", "--node-link")
        self.refuses("fit --link network=t.csv --node-link t.csv", "t.csv", "osu_mbw_mr")
        self.json("fit --link network=t.csv -o m.json")
        self.assertIn("rates:15", self.launch("fit --node-link rates --append -o m.json").stderr)
        network = self.json("show m.json")["links"]["network"]
        self.assert_papers_network(network)
        self.assertAlmostEqual(network["node_link"]["segments"][-1]["tau"] * 4e9, 1, places=4)

    def test_bad_input_leaves_the_earlier_file(self):
        earlier = '{"format": "halocline-machine/1", "name": "earlier"}'
        (self.folder / "m.json").write_text(earlier)
        (self.folder / "t.csv").write_text("size,time_us\n1,2\n2,3\n")
        for options, cause in [("network=t.csv", "t.csv: a fit needs at least 3"), ("t.csv", "MECHANISM=FILE"),
                               ("wifi=t.csv", "'wifi'"), ("network=absent", "absent"), ("network=.", "directory"),
                               ("network=t.csv --breaks 9,3", "rising")]:
            self.refuses(f"fit -o m.json --link {options}", cause)
        self.assertEqual((self.folder / "m.json").read_text(), earlier)


if __name__ == "__main__":
    unittest.main()
