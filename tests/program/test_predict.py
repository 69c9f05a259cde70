import json
import re
import unittest

from program import MODERN_MACHINE, PAPER_MACHINE, ProgramTest, has_workload, without_typical

PAPER_JOB = "predict heat --size 480x480 --steps 100 --exchange phased --depth 1 --transport message"
PAPER_SECONDS = {2: 0.949, 4: 0.480, 8: 0.246, 16: 0.128, 24: 0.091, 32: 0.070}
# The machine file's costs are worked back from the times on 2 and 8 processors, so those can judge nothing.
PIPELINE_SECONDS = {4: 19.174, 16: 4.170, 24: 2.753, 32: 2.162}
PIPELINE_WORK_SECONDS = 2 * 43.394


class Predict(ProgramTest):
    def paper(self, ranks, more="", machine=PAPER_MACHINE):
        layout = f"{max(ranks // 4, 1)}x{min(ranks, 4)}x1"
        return self.json(f"{PAPER_JOB} --grid {ranks}x1 --layout {layout} --machine {machine} "
                         f"--work-seconds 1.894 {more}")

    def write_paper_machine_alone(self, **typical):
        (self.folder / "m.json").write_text(without_typical(json.loads(PAPER_MACHINE.read_text()), **typical))

    def test_gives_the_papers_heat_table(self):
        for ranks, seconds in PAPER_SECONDS.items():
            prediction = self.paper(ranks)
            print(f"{ranks} ranks: {prediction['predicted_seconds']:.4f} s predicted, {seconds} s in the paper")
            self.assertAlmostEqual(prediction["predicted_seconds"] / seconds, 1, delta=0.05)
            self.assertAlmostEqual(sum(prediction["split"].values()), prediction["predicted_seconds"])

    @unittest.skipUnless(has_workload("matmul"), "needs matmul")
    def test_gives_the_papers_pipeline_table_where_its_costs_were_not_taken_from_it(self):
        for ranks, seconds in PIPELINE_SECONDS.items():
            job = f"predict matmul --panel 1 --machine {PAPER_MACHINE} --layout {max(ranks // 4, 1)}x{min(ranks, 4)}x1"
            ours, level = self.json(job), self.json(f"{job} --work-seconds {PIPELINE_WORK_SECONDS}")
            print(f"{ranks} ranks: {ours['predicted_seconds']:.3f} s predicted, {ours['homogeneous_seconds']:.3f} s "
                  f"homogeneous, {level['predicted_seconds']:.3f} s with one compute cost, {seconds} s in the paper")
            self.assertAlmostEqual(ours["predicted_seconds"] / seconds, 1, delta=0.05)
            self.assertGreater(level["predicted_seconds"] / seconds, 1.1)  # so it is the caches that are modelled
        self.assertEqual(self.json(job.replace("--panel 1", ""))["panel"], 1)  # the only width with a cost

    @unittest.skipUnless(has_workload("matvec"), "needs matvec")
    def test_a_master_that_waits_for_its_own_messages_is_limited_by_their_link(self):
        job = "matvec --size 8000 --work-seconds 0.1 --layout 4x56x1"
        prediction = self.json(f"predict {job} --machine {MODERN_MACHINE}")
        self.assertAlmostEqual(prediction["predicted_seconds"] / (0.75 * 8 * 8000 ** 2 / 12.3e9), 1, delta=0.06)
        self.assertEqual(prediction["limit"], "network")

    def test_equals_the_sum_by_hand(self):
        self.write_paper_machine_alone()
        prediction = self.paper(8, machine="m.json")
        self.assertEqual(prediction["links"], {"shared": {"messages": 1200, "bytes": 1200 * 3840},
                                               "network": {"messages": 200, "bytes": 200 * 3840}})
        network = 200 * (35.363e-6 + 3840 * 1.7e-9)
        self.assertAlmostEqual(prediction["predicted_seconds"], 1.894 / 8 + network)
        self.assertAlmostEqual(self.paper(2, "--homogeneous", "m.json")["predicted_seconds"], 1.894 / 2 + network)
        self.assertAlmostEqual(self.paper(2, machine="m.json")["homogeneous_seconds"], 1.894 / 2 + network)

    def test_needs_only_the_links_that_it_uses(self):
        segments = [{"from_bytes": 0, "beta": 1e-5, "tau": 1e-9}]
        machine = {"format": "halocline-machine/1", "links": {"network": {"segments": segments}}}
        (self.folder / "m.json").write_text(without_typical(machine), encoding="utf-16")
        job = "predict heat --machine m.json --layout "
        self.assertAlmostEqual(self.json(job + "1x1x4 --work-seconds 8")["predicted_seconds"], 2)
        self.assertEqual(set(self.json(job + "3x1x4 --work-seconds 8")["links"]), {"network"})
        self.refuses(job + "3x1x4", "compute cost", "--work-seconds")
        self.refuses(job + "3x2x1 --work-seconds 8", "'shared'", "probe")
        self.refuses(job + "3x2", "NODESxRANKSxTHREADS")

    def test_a_job_far_beyond_this_machine(self):
        self.write_paper_machine_alone(eager_bytes=8192)  # so that no face is copied from a buffer
        job = "predict heat --size 4000x4000x4000 --steps 1000000 --layout 1000x8x2 --work-seconds 1.6e9 --machine "
        alone, crowded = (self.json(f"{job}{machine}") for machine in ("m.json", PAPER_MACHINE))
        self.assertAlmostEqual(alone["predicted_seconds"] / 1e5, 1.015, delta=0.015)
        self.assertAlmostEqual(crowded["split"]["shared"] / alone["split"]["shared"], (8 / 2) ** 0.25, delta=0.05)

    def test_a_misspelt_key_is_pointed_out(self):
        machine = json.loads(PAPER_MACHINE.read_text())
        machine["links"]["network"] |= {"eagerbytes": 4096, "vendor": "x"}
        (self.folder / "m.json").write_text(json.dumps(machine | {"core_per_node": 4, "date": "2007", "site": "y"}))
        self.assertEqual(re.findall(r"m.json: (\S+) .* '(\w+)'\?", self.launch("show m.json").stderr),
                         [("/core_per_node", "cores_per_node"), ("/links/network/eagerbytes", "eager_bytes")])


if __name__ == "__main__":
    unittest.main()
