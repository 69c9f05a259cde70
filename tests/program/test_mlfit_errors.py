"""What goes wrong in real fits."""

import json
import unittest

import numpy as np

from fits import FitTest, column
from program import if_mpi

LINE = ("exponential(c)", "polynomial(c)")


class HardFits(FitTest):
    def expect_invalid(self, *causes, options="", **how):
        done = self.launch(self.line("--json " + options), **how)
        result = json.loads(done.stdout)["result"]
        self.assertEqual((done.returncode, result["valid"]), (1, False))
        self.assertEqual(done.stderr.count("halocline: the fit is not valid"), 1)
        self.assertNotIn("correlation", result)
        self.assertIsNone(result["parameters"]["n_rest"]["error"])
        for cause in causes:
            self.assertIn(cause, result["failure"])

    def test_recovers_from_poor_starts(self):
        best = self.fit()
        for change in (("start = 800", "start = 0"), ("start = 2500", "start = 1e5"), ("start = 2500", "start = 100"),
                       ("start = 0.8", "start = 3"), ("start = 0.8", "start = 0.05"), ("start = -0.1", "start = 2"),
                       ("start = 800, limits = [0, inf]", "start = 1e6"), ("start = 4.3", "start = 2"),
                       ("[0, inf]", "[0, 1e30]"), ("[0, 1e5]", "[-1e13, 1e13]")):
            self.model(change)
            result = self.fit()
            self.assertAlmostEqual(result["nll"], best["nll"], delta=1e-3, msg=change)
            np.testing.assert_allclose(column(result, "error"), column(best, "error"), rtol=0.01)

    def test_recovers_from_steps_into_a_negative_density(self):
        self.write("events.csv", x=np.concatenate([self.x[self.x < 5], [9.9]]))
        self.model(LINE, ("start = -0.1", "start = 0.5"))
        result = self.fit()
        self.assertTrue(result["valid"])
        self.assertTrue(-0.1011 < result["parameters"]["c"]["value"] < -0.09)

    def test_a_parameter_at_its_limit_is_flagged(self):
        self.model(("{ start = 0.8 }", "0.7"))
        held = self.fit()
        for limits in "[0.7, 2]", "[0.7, inf]":
            self.model(("start = 0.8", f"start = 0.8, limits = {limits}"))
            done = self.launch(self.line("--json --minos sigma"))
            result = json.loads(done.stdout)["result"]
            self.assertIn("warning: 'sigma' is at its limit 0.7", done.stderr)
            self.assertEqual([name for name, one in result["parameters"].items() if one.get("at_limit")], ["sigma"])
            self.assertAlmostEqual(result["nll"], held["nll"], delta=1e-3)
            error, held_error = (one["parameters"]["mu"]["error"] for one in (result, held))
            self.assertAlmostEqual(error / held_error, 1, delta=0.01)
        self.assertIn("AT LIMIT", self.text(self.line()))

    def test_a_nearby_limit_does_not_shrink_an_error(self):
        self.model(("[0, inf]", "[-inf, inf]"))
        free = self.fit()["parameters"]["n_peak"]
        for distance in 0.3, 1.5:
            self.model(("800, limits = [0, inf]", f"1100, limits = [{free['value'] - distance * free['error']}, inf]"))
            near = self.fit()["parameters"]["n_peak"]
            self.assertAlmostEqual(near["error"] / free["error"], 1, delta=0.02)
            self.assertEqual("at_limit" in near, distance < 0.5)

    def test_a_polynomial_keeps_its_sign(self):
        random = np.random.default_rng(2)
        self.write("events.csv", x=np.concatenate([random.triangular(5, 5, 5.6, 4000), random.uniform(5, 5.6, 3000)]))
        text = "observables.x = [5, 5.6]\nparameters = { n = 7000, c = { start = 0 } }\n"
        (self.folder / "model.toml").write_text(text + 'species.all = { yield = "n", x = "polynomial(c)" }')
        self.assertAlmostEqual(self.fit()["parameters"]["c"]["value"], -1 / (5.3 + 0.3 * 7 / 4), delta=2e-3)
        self.write("events.csv", x=random.triangular(5, 5.6, 5.6, 7000))
        done = self.launch(self.line())
        self.assertEqual(done.returncode, 1, done.stdout)
        self.assertIn("'c'", done.stderr)

    def test_warns_of_a_free_end_and_of_a_held_yield_that_generation_scales(self):
        self.model(("exponential(c)", "argus(end, c)"), ("[parameters]", "[parameters]\nend = { start = 11 }"))
        self.assertIn("'end' moves the end", self.launch(self.line()).stderr)
        self.model(("{ start = 800, limits = [0, inf] }", "800"))
        for events in 3300, 6600:
            done = self.launch(f"run mlfit --model model.toml --events {events} --evaluations 1")
            self.assertEqual("'peak' gets" in done.stderr, events == 6600)

    def test_a_hessian_that_is_not_positive_is_never_valid(self):
        self.model(("gauss(mu, sigma)", "exponential(c)"))
        for gradient in "analytic", "numeric":
            self.expect_invalid("not positive definite", "'n_peak' and 'n_rest'", options=f"--gradient {gradient}")
        self.model(('yield = "n_peak"', "yield = 0"))
        self.expect_invalid("'mu' is not determined", ranks=if_mpi(2))

    def test_a_likelihood_without_a_minimum_is_never_valid(self):
        self.write("events.csv", x=np.full(50, 4.0))
        self.expect_invalid()
        self.write("events.csv", x=self.x[self.x < 4.5])
        self.model(LINE, ("start = -0.1", "start = 0"))
        self.expect_invalid("'x' in species 'rest' is negative")

    def test_a_density_that_is_not_positive_at_the_start_is_named(self):
        self.model(LINE, ("start = -0.1", "start = -0.15"))
        self.refuses(self.line(), "model.toml:17", "'x' in species 'rest' is negative", ranks=if_mpi(3))
        self.model(("exponential(c)", "argus(9, -1)"), ("{ start = 0.8 }", "0.1"))
        self.refuses(self.line(), "model.toml:13", "'peak' is zero at the event x = 9.")
        self.model(("start = 0.8", "start = 0"))
        self.refuses(self.line(), "model.toml:13", "sigma = 0")
        self.model(("start = 2500, limits = [0, 1e5]", "start = -5"))
        self.refuses(self.line(), "model.toml:16", "yield of -5")
        self.model(LINE, ("start = -0.1", "start = 0, truth = -0.15"))
        self.refuses("run mlfit --model model.toml --events 10 --save-events x.csv",
                     "model.toml:17", "truth", "negative")


class BadInput(FitTest):
    def test_files(self):
        ranks = if_mpi(3)
        self.refuses(self.line(data="absent.csv"), "absent.csv: cannot read", ranks=ranks)
        (self.folder / "late.csv").write_text("x\n" + "1.5\n" * 20_000 + "oops\n")
        self.refuses(self.line("-o fit.json", "late.csv"), "late.csv:20002: column 1 (x)", ranks=ranks)
        self.write("far.csv", x=[3690, 3710], w=[1, -1])
        self.refuses(self.line(data="far.csv"), "2 outside x = [0, 10]", ranks=ranks)
        self.write("far.csv", x=[3, 4], w=[1, -1])
        self.refuses(self.line("--weight w", "far.csv"), "add up to 0")
        self.refuses(self.line("--weight wt", "far.csv"), "no column 'wt'", "'w'")
        (self.folder / "bare.csv").write_text("x\n")
        self.refuses(self.line(data="bare.csv"), "no rows")
        for array, cause in ((np.array([1, np.nan]), "row 1"), (np.ones((5, 3)), "(N, 1)"), (np.array(["a"]), "<U1"),
                             (np.zeros(3, [("y", "f8")]), "no column 'x'"), (np.zeros(3, [("x", "c16")]), "real")):
            np.save(self.folder / "bad", array)
            self.refuses(self.line(data="bad.npy"), "bad.npy", cause)
        self.model(("gauss", "gaus"))
        self.refuses(self.line(), "model.toml:13", "'gauss'", ranks=ranks)

    def test_options(self):
        self.refuses(self.line("--events 5"), "not both")
        self.refuses("run mlfit --model model.toml", "--data", "--events")
        self.refuses(self.line("--minos sgima"), "'sigma'")
        self.refuses(self.line("-o events.csv"), "overwrite")
        self.refuses("run mlfit --evaluations 1000000000 -o no/fit.json", "no/fit.json")
        self.refuses("run mlfit --events 1000000000000", "memory")


if __name__ == "__main__":
    unittest.main()
