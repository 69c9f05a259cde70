"""Histograms, several samples and arithmetic, against their likelihoods in NumPy."""

import json
import unittest

import numpy as np

from fits import FitTest, column, density, nll
from program import PAPER_MACHINE, if_mpi

EVEN = np.linspace(0, 10, 41)
UNEVEN = np.array([0, 1, 2, 2.5, 3, 3.5, 3.75, 4, 4.25, 4.5, 5, 6, 8, 10])
JOINT = """
observables.x = [0, 10]
[parameters]
n = { start = 900 }
f = { start = 0.5, limits = [0, 1] }
rest = { start = 1500 }
mu = { start = 4.3 }
delta = { start = 0.5 }
sigma = { start = 0.8 }
c = { start = -0.1 }
[samples.a.species]
peak = { yield = "f * n", x = "gauss(mu, sigma)" }
rest = { yield = "rest", x = "exponential(c)" }
[samples.b.species]
peak = { yield = "(1 - f) * n", x = "gauss(mu + delta, sigma)" }
rest = { yield = "2 * rest", x = "exponential(c)" }
"""


def binned_nll(counts, edges, point):
    nodes, weights = np.polynomial.legendre.leggauss(30)
    means = density(edges[:-1, None] + np.diff(edges)[:, None] * (nodes + 1) / 2, *point) @ weights / 2
    return point[0] + point[1] - counts @ np.log(means)


class Histograms(FitTest):
    def write_bins(self, edges, along=0.5):
        counts = np.histogram(self.x, edges)[0]
        self.write("bins.csv", x=edges[:-1] + along * np.diff(edges), n=counts)
        return counts

    def test_counts_are_counts_in_even_and_uneven_bins(self):
        unbinned = self.fit()
        for edges in EVEN, UNEVEN:
            counts = self.write_bins(edges)
            result = self.fit("--counts n", "bins.csv")
            covariance = self.expect_minimum(result, lambda at: binned_nll(counts, edges, at))
            np.testing.assert_allclose(column(result, "error"), np.sqrt(np.diag(covariance)), rtol=2e-3)
            np.testing.assert_allclose(column(result, "error")[:2], column(unbinned, "error")[:2], rtol=0.05)
            self.assertEqual((result["events"], result["bins"]), (len(self.x), len(counts)))
            self.assertEqual([result["projections"]["x"][key] for key in ("data", "edges")],
                             [list(counts), list(edges)])

            done = self.launch(self.line("--weight n --json", "bins.csv"), ranks=if_mpi(3))
            self.assertEqual(json.loads(done.stdout)["result"], result)
            self.assertIn("'n' is taken as counts", done.stderr)
            self.write_bins(edges, 0)
            for option in "counts", "weight":
                self.assertEqual(self.fit(f"--{option} n", "bins.csv"), result)

    def test_bins_beyond_the_range_are_dropped(self):
        for along in 0, 0.5:
            self.write_bins(EVEN, along)
            self.model(("x = [0, 10]", "x = [1, 8]"))
            wide = self.fit("--counts n", "bins.csv")
            self.write_bins(EVEN[4:33], along)
            dropped = np.sum((self.x < 1) | (self.x > 8))
            self.assertEqual(wide, {**self.fit("--counts n", "bins.csv"), "dropped": dropped})

    def test_a_range_must_end_on_an_edge_of_uneven_bins_too(self):
        self.write_bins(np.array([0, 1, 2, 3, 4, 5, 6, 8, 10]), 0)
        self.assertEqual(self.fit("--counts n", "bins.csv")["bins"], 8)
        self.model(("x = [0, 10]", "x = [0, 7]"))
        self.refuses(self.line("--counts n", "bins.csv"), "end on edges")

    def test_whole_weights_of_events_stay_weights(self):
        self.write("events.csv", x=np.sort(self.x), w=1 + np.arange(len(self.x)) % 3)
        self.assertIn("effective_events", self.fit("--weight w"))

    def test_what_is_no_whole_histogram_is_refused(self):
        centres, counts = EVEN[:-1] + 0.125, np.histogram(self.x, EVEN)[0]
        for x, n, option, cause in ((centres[1:], counts[1:], "counts", "do not fill the model's range [0, 10]"),
                                    (np.delete(centres, 7), np.delete(counts, 7), "weight", "list the empty bins"),
                                    (centres + 0.06, counts, "counts", "end on edges"),
                                    (centres, counts * 0.3, "weight", "their errors are not known"),
                                    (centres, counts - 100, "counts", "has a count of -"),
                                    (centres, counts * 0, "counts", "add up to 0"),
                                    ([*centres, 0.125], [*counts, 1], "counts", "x = 0.125 is given twice")):
            self.write("bad.csv", x=x, n=n)
            self.refuses(self.line(f"--{option} n", "bad.csv"), "bad.csv", cause, ranks=if_mpi(2))
        self.write_bins(EVEN)
        self.model(("exponential(c)", "argus(9, -1)"), ("{ start = 0.8 }", "0.1"))
        self.refuses(self.line("--counts n", "bins.csv"), "model.toml:13", "at the bin x = 9.125")


class Samples(FitTest):
    def setUp(self):
        super().setUp()
        (self.folder / "model.toml").write_text(JOINT)
        self.a, self.b = self.x[::3], np.delete(self.x, slice(None, None, 3))
        self.write("a.csv", x=self.a)
        self.write("b=.csv", x=self.b)

    def test_they_share_parameters_through_arithmetic(self):
        def joint(point):
            n, f, rest, mu, delta, sigma, c = point
            return (nll(self.a, [f * n, rest, mu, sigma, c])
                    + nll(self.b, [(1 - f) * n, 2 * rest, mu + delta, sigma, c]))

        run = self.json(self.line("--data a=a.csv -o fit.json", "b=b=.csv"))
        result = run["result"]
        covariance = self.expect_minimum(result, joint)
        np.testing.assert_allclose(column(result, "error"), np.sqrt(np.diag(covariance)), rtol=2e-3)
        self.assertEqual(run["data"], {"a": "a.csv", "b": "b=.csv"})
        self.assertEqual((result["samples"]["a"]["events"], sum(result["projections"]["b.x"]["data"])),
                         (len(self.a), len(self.b)))
        again = self.json(self.line("--data b=b=.csv", "a=a.csv"), ranks=if_mpi(3), OMP_NUM_THREADS=2)
        self.assertEqual((again["checksum"], again["result"]), (run["checksum"], result))
        self.text("report fit.json -o report.html")
        predicted = self.json(f"predict mlfit --model model.toml --data a=a.csv --data b=b=.csv --machine "
                              f"{PAPER_MACHINE} --work-seconds 1 --layout 1x2x1")
        self.assertEqual(predicted["events"], len(self.x))

    def test_generated_events_are_split_by_the_yields_and_scale_their_truths(self):
        result = self.json("run mlfit --model model.toml --events 54000")["result"]
        self.assertEqual([one["events"] for one in result["samples"].values()], [19500, 34500])
        np.testing.assert_allclose(column(result, "truth")[:3], [9000, 0.5, 15000])
        self.assertLess(max(abs(column(result, "pull"))), 4)

    def test_each_needs_its_file(self):
        for options, data, cause in (("", "a.csv", "--data a=a.csv"), ("", "a=a.csv", "needs --data b=FILE"),
                                     ("--data a=a.csv", "a=a.csv", "twice"), ("", "A=a.csv", "did you mean 'a'"),
                                     ("--data b=b=.csv -o a.csv", "a=a.csv", "overwrite")):
            self.refuses(self.line(options, data), cause)
        self.model()
        self.refuses(self.line("--data a.csv"), "has no [samples]")


if __name__ == "__main__":
    unittest.main()
