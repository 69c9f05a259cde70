import json
import os
import unittest

from program import BUILD, ProgramTest

PROBE = "probe -o m.json --seconds 0"
# MPICH 4.0 often hangs at its end after using TCP; docs/install.md gives this remedy.
OVER_TCP = {"LD_PRELOAD": f"{os.getenv('LD_PRELOAD', '')} {remedy}" for remedy in BUILD.glob("libexec/*/finfix.so")}


class Probe(ProgramTest):
    def test_probes_add_up_to_a_file_that_predicts(self):
        first = self.json(PROBE, ranks=2)
        self.assertEqual(first, json.loads((self.folder / "m.json").read_text()))
        self.assertEqual(set(first["links"]), {"window", "shared"})
        for link in first["links"].values():
            for curve in link, link["exchange"]:
                self.assertEqual((curve["samples"][0][0], curve["samples"][-1][0]), (0, 16 << 20))

        second = self.json(PROBE + " --append --loopback", ranks=2, **OVER_TCP)
        self.assertIn("loopback", second["links"])
        del second["links"]["loopback"]
        self.assertEqual(second, first)

        job = "heat --size 300x200 --steps 40 --machine m.json"
        run = self.json("run " + job, ranks=2)
        prediction = self.json(f"predict {job} --layout 1x2x1")
        for key in "predicted_seconds", "links", "depth", "transport":
            self.assertEqual(run[key], prediction[key])
        refit = self.json("fit --link shared=m.json")["links"]["shared"]
        for key in "segments", "exchange", "eager_bytes", "relative_noise", "mpi_allreduce", "mpi_bcast", "mpi_gather":
            self.assertEqual(refit.get(key), first["links"]["shared"].get(key))
        self.assertLessEqual({"eager_bytes", "mpi_allreduce", "mpi_bcast", "mpi_gather"}, set(refit))

    def test_finds_the_eager_limit_that_open_mpi_is_given(self):
        links = self.json(PROBE + " --loopback", ranks=2, OMPI_MCA_btl_tcp_eager_limit=20000, **OVER_TCP)["links"]
        if "Open MPI" not in links["loopback"]["source"]:
            self.skipTest("needs Open MPI")
        self.assertAlmostEqual(links["loopback"]["eager_bytes"], 20000, delta=100)  # less its header

    def test_one_rank_measures_only_computation(self):
        machine = self.json(PROBE)
        self.assertEqual(machine["links"], {})
        self.assertGreater(self.json("predict heat --machine m.json --layout 1x1x1")["predicted_seconds"], 0)
        self.refuses("predict heat --machine m.json --layout 2x1x1", "'network'", "probe")

    def test_appending_measures_only_the_workloads_that_a_file_lacks(self):
        whole = self.json(PROBE)
        kept = {kind: cost for kind, cost in whole["compute"].items() if not kind.startswith("heat")}
        (self.folder / "m.json").write_text(json.dumps({**whole, "compute": kept}))
        again = self.json(PROBE + " --append")["compute"]
        self.assertEqual(set(again), set(whole["compute"]))
        self.assertEqual({kind: again[kind] for kind in kept}, kept)

    def test_appending_completes_the_description_of_a_node_of_as_many_cores(self):
        whole = self.json(PROBE)
        (self.folder / "m.json").write_text(json.dumps({key: whole[key] for key in ("format", "cores_per_node")}))
        self.assertEqual(self.json(PROBE + " --append")["memory_bytes_per_node"], whole["memory_bytes_per_node"])

    def test_refuses_before_measuring(self):
        self.refuses(PROBE + " --loopback", "two ranks")
        self.refuses("probe -o no/m.json", "no/m.json", ranks=2)
        (self.folder / "m.json").write_text("{\n oops")
        self.refuses(PROBE + " --append", "m.json:2", ranks=2)
        self.assertEqual((self.folder / "m.json").read_text(), "{\n oops")


if __name__ == "__main__":
    unittest.main()
