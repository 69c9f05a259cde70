"""That a report holds the values of its inputs. test_report_browser.py looks at the page."""

import json
import unittest

import numpy as np

from program import MODERN_MACHINE, ROOT, has_workload
from reports import ReportTest

FIXTURES = ROOT / "tests/fixtures"


def series_of(chart, name, panel=0):
    return next(series for series in chart["panels"][panel]["series"] if series["name"] == name)


class Values(ReportTest):
    def result(self, line):
        if not has_workload(line.split()[0]):
            self.skipTest("this build lacks the workload")
        (self.folder / "run.json").write_text(self.text(f"run {line} --json"))
        return json.loads((self.folder / "run.json").read_text())["result"]

    def test_a_farms_caption_says_how_many_networks_got_there(self):
        for options, reached in ("--sse 1e-7 --epochs 10", 0), ("--sse 10", 9):
            self.result(f"farm --sensors 3 --calibrations 4 {options}")
            self.text("report run.json")
            self.assertIn(f"{reached} of 9 networks reached an SSE", (self.folder / "report.html").read_text())

    def test_a_link_has_its_samples_breakpoint_and_residuals(self):
        sizes = 2 ** np.arange(3, 22)
        times = np.where(sizes < 4096, 1e-6 + sizes * 1e-9, 9e-6 + sizes * 2e-10) * np.where(sizes == 64, 1.25, 1)
        (self.folder / "t.csv").write_text("bytes,seconds\n" + "".join(f"{n},{t}\n" for n, t in zip(sizes, times)))
        self.text("fit --link network=t.csv --breaks 4096 -o m.json")
        chart = self.charts("m.json")["network"]
        self.assertEqual((chart["rules"], chart["x"]["log"], chart["x"]["unit"]), ([4096], True, "B"))
        np.testing.assert_allclose(series_of(chart, "measured")["y"], times)
        np.testing.assert_allclose(series_of(chart, "", panel=1)["y"], np.where(sizes == 64, -0.2, 0), atol=0.04)

    def test_layouts_are_ranked_with_splits_that_add_up(self):
        advice = self.json(f"advise heat --size 2000x2000 --machine {MODERN_MACHINE} --cores 8 --work-seconds 1")
        (self.folder / "advice.json").write_text(json.dumps(advice))
        bars = self.charts("advice.json")["Layouts, ranked"]["bars"]
        np.testing.assert_allclose([sum(bar["values"]) for bar in bars],
                                   [layout["predicted_seconds"] for layout in advice["layouts"]][:len(bars)])

    @unittest.skipUnless(has_workload("app"), "needs app")
    def test_a_described_program_goes_by_its_name(self):
        for command, option in ("advise", "--cores 8"), ("predict", "--layout 2x4x1"):
            result = self.json(f"{command} app {ROOT}/examples/apps/ocean.toml --machine {MODERN_MACHINE} {option}")
            (self.folder / "result.json").write_text(json.dumps(result))
            self.assertRegex(self.text("report result.json"), "(For|simulation,) ocean ")

    def test_traffic_is_by_rank_and_mechanism_in_the_colours_of_the_links(self):
        self.invent_trace()
        charts = self.charts(f"trace {MODERN_MACHINE}")
        traffic = charts["Traffic between ranks"]
        self.assertEqual(traffic["values"], [None, 1000, 64] + 6 * [None])
        near, far = (traffic["parts"][traffic["part_of"][cell]] for cell in (1, 2))
        self.assertEqual((near["name"], far["name"]), ("shared", "network"))
        self.assertEqual(series_of(charts["All links"], "network")["colour"], far["colour"])

    def test_a_field_is_shown_as_it_lies_in_any_order(self):
        field = np.random.default_rng(1).random((3, 5, 600))
        for array in (field, np.asfortranarray(field), field.astype(">f4")):
            np.save(self.folder / "u.npy", array)
            chart, = self.charts("u.npy").values()
            np.testing.assert_array_equal(np.reshape(chart["values"], (5, -1)), array[1, :, ::3])

    def test_projections_and_pulls(self):
        name, projection = next(iter(self.result("mlfit --events 2000")["projections"].items()))
        chart = self.charts("run.json")[name]
        self.assertEqual(series_of(chart, "data")["y"], projection["data"])
        self.assertEqual(series_of(chart, "", panel=1)["y"], projection["pulls"])

    def test_learning_curves(self):
        curve = self.result("rlnc --friedman 100 --epochs 5 --learners 3")["curve"]
        chart = self.charts("run.json")["Learning curves"]
        self.assertEqual(series_of(chart, "ensemble, test")["y"], curve["test_mse"])

    def test_inputs_that_cannot_be_shown_are_named(self):
        (self.folder / "empty").mkdir()
        (self.folder / "cut.json").write_text('{\n"format": "halocline-run/1",\n"sec')
        (self.folder / "part.json").write_text('{"format": "halocline-run/1"}')
        (self.folder / "later.json").write_text('{"format": "halocline-run/2"}')
        np.save(self.folder / "line.npy", np.zeros(4))
        for name, cause in [("absent", "cannot read"), ("empty", "no study"), ("cut.json", ":3"),
                            ("part.json", "seconds"), ("later.json", "halocline-run/2"), ("line.npy", "dimensions")]:
            self.refuses(f"report {FIXTURES / 'machine-1.json'} {name}", name, cause)
        self.refuses("report part.json -o part.json", "part.json")
        self.refuses(f"report {FIXTURES / 'machine-1.json'} -o part.json", "part.json", "not a page")


if __name__ == "__main__":
    unittest.main()
