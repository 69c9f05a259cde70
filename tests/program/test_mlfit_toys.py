import json
import unittest

import numpy as np

from fits import FitTest, column
from program import PAPER_MACHINE, ROOT, if_mpi


class Toys(FitTest):
    def test_the_psi2s_model_has_unit_pulls_and_its_figures_are_those_of_its_toys(self):
        toys = self.json(f"run mlfit --model {ROOT}/examples/mlfit/psi2s.toml --toys 1000 -o t.json")["result"]["toys"]
        self.assertEqual((toys["count"], toys["valid"], toys["mean_events"]), (1000, 1000, 4000))
        for name, one in toys["parameters"].items():
            offsets = np.array(one["values"]) - one["truth"]
            pulls = offsets / one["errors"]
            np.testing.assert_allclose([one[key] for key in ("bias", "spread", "pull_mean", "pull_width", "coverage")],
                                       [offsets.mean(), offsets.std(ddof=1), pulls.mean(), pulls.std(ddof=1),
                                        np.mean(abs(pulls) <= 1)], rtol=1e-6)
            self.assertLess(max(abs(pulls.mean()), abs(pulls.std() - 1)), 0.1, name)
        self.text("report t.json -o report.html")
        self.assertRegex((self.folder / "report.html").read_text(), "(?s)In 1000 toys.*Pulls of sigma")

    def test_any_layout_gives_the_same_bits_and_another_seed_other_toys(self):
        line = "run mlfit --model model.toml --toys 37 --events 900 --minos mu"
        first = self.json(line)
        for how in {"OMP_NUM_THREADS": 3}, {"ranks": if_mpi(3), "OMP_NUM_THREADS": 2}:
            again = self.json(line, **how)
            self.assertEqual((again["checksum"], again["result"]), (first["checksum"], first["result"]))
        ours, theirs = (set(run["result"]["toys"]["parameters"]["mu"]["values"])
                        for run in (first, self.json(line + " --seed 1")))
        self.assertEqual(len(ours | theirs), 74)

    def test_with_data_they_are_drawn_at_the_fit_and_in_its_bins(self):
        edges = np.linspace(0, 10, 9)
        self.write("bins.csv", x=edges[:-1], n=np.histogram(self.x, edges)[0])
        for options, data in ("", "events.csv"), ("--counts n", "bins.csv"):
            result = self.fit(f"--toys 300 {options}", data)
            self.assertEqual(list(column(result["toys"], "truth")), list(column(result, "value")))
            np.testing.assert_allclose(np.median(column(result["toys"], "errors"), 1), column(result, "error"),
                                       rtol=0.1)
            np.testing.assert_allclose(column(result["toys"], "pull_width"), 1, atol=0.15)

    def test_a_wrong_model_shows_as_bias(self):
        self.model(("{ start = 0.8 }", "{ start = 0.6, truth = 0.8, fixed = true }"))
        peak = self.json("run mlfit --model model.toml --toys 50 -o t.json")["result"]["toys"]["parameters"]["n_peak"]
        self.assertLess(peak["pull_mean"], -1)
        self.assertLess(self.fit("--toys 50")["toys"]["parameters"]["n_peak"]["pull_mean"], -1)
        self.text("report t.json -o report.html")
        self.assertRegex((self.folder / "report.html").read_text(), "the pulls of n_peak.* depart")

    def test_events_scale_the_truth_of_the_free_factor(self):
        self.model(('"n_peak"', '"n_peak * luminosity"'), ("start = 800", "start = 2"),
                   ("[parameters]", "[parameters]\nluminosity = 400"))
        toys = self.json("run mlfit --model model.toml --toys 50 --events 6600")["result"]["toys"]
        peak = toys["parameters"]["n_peak"]
        self.assertEqual(peak["truth"], 4)
        self.assertLess(abs(peak["pull_mean"]), 0.5)

    def test_failed_fits_are_counted_and_left_out(self):
        done = self.launch("run mlfit --model model.toml --toys 60 --events 4 --json")
        toys = json.loads(done.stdout)["result"]["toys"]
        self.assertTrue(2 <= toys["valid"] < 60)
        self.assertIn(f"{60 - toys['valid']} of 60 toys have no valid fit", done.stderr)
        self.assertEqual(toys["parameters"]["mu"]["errors"].count(None), 60 - toys["valid"])
        self.model(("gauss(mu, sigma)", "exponential(c)"))
        self.assertEqual(self.launch("run mlfit --model model.toml --toys 4").returncode, 1)

    def test_their_prediction_divides_by_the_cores(self):
        predicted = self.json(f"predict mlfit --model model.toml --toys 800 --machine {PAPER_MACHINE} "
                              "--work-seconds 80 --layout 2x2x2")
        self.assertAlmostEqual(predicted["split"]["compute"], 10, delta=0.01)

    def test_options(self):
        self.write("weighted.csv", x=self.x, w=self.x)
        self.refuses(self.line("--toys 5 --weight w", "weighted.csv"), "weights")
        self.refuses("run mlfit --toys 5 --evaluations 5", "neither")
        self.model(("start = 800,", "start = 0.2, per_event = true,"))
        self.refuses("run mlfit --model model.toml --toys 5", "model.toml:5", "number of events", ranks=if_mpi(2))


if __name__ == "__main__":
    unittest.main()
