"""A peak on a slope, with its likelihood in NumPy, for the tests of mlfit."""

import math

import numpy as np

from program import ProgramTest, has_workload, skip_all

MODEL = """[observables]
x = [0, 10]

[parameters]
n_peak = { start = 800, limits = [0, inf] }
n_rest = { start = 2500, limits = [0, 1e5] }
mu = { start = 4.3, limits = [2, 6] }
sigma = { start = 0.8 }
c = { start = -0.1, limits = [-5, 5] }

[species.peak]
yield = "n_peak"
x = "gauss(mu, sigma)"

[species.rest]
yield = "n_rest"
x = "exponential(c)"
"""

if not has_workload("mlfit"):
    skip_all("this build has no mlfit")


def density(x, n_peak, n_rest, mu, sigma, c):
    inside = (math.erf((10 - mu) / sigma / 2**0.5) + math.erf(mu / sigma / 2**0.5)) / 2
    peak = np.exp(-((x - mu) / sigma)**2 / 2) / (sigma * (2 * np.pi)**0.5 * inside)
    return n_peak * peak + n_rest * np.exp(c * x) * c / math.expm1(10 * c)


def nll(x, point, weights=1):
    return point[0] + point[1] - np.sum(weights * np.log(density(x, *point)))


def derivatives(function, point, scales):
    """By central differences; the first axis is the parameter."""
    return np.array([(function(point + step) - function(point - step)) / (2 * step.sum())
                     for step in np.diag(scales) / 50])


def column(result, key):
    return np.array([parameter[key] for parameter in result["parameters"].values()])


class FitTest(ProgramTest):
    def setUp(self):
        super().setUp()
        random = np.random.default_rng(1)
        x = np.concatenate([random.normal(4, 0.5, 1000), random.exponential(4, 3300)])
        self.x = random.permutation(x[x < 10])
        self.write("events.csv", x=self.x)
        self.model()

    def write(self, name, **columns):
        np.savetxt(self.folder / name, np.column_stack(list(columns.values())), fmt="%.17g", delimiter=",",
                   header=",".join(columns), comments="")

    def model(self, *changes):
        text = MODEL
        for old, new in changes:
            self.assertIn(old, text)
            text = text.replace(old, new)
        (self.folder / "model.toml").write_text(text)

    @staticmethod
    def line(options="", data="events.csv"):
        return f"run mlfit --model model.toml --data {data} {options}"

    def fit(self, options="", data="events.csv", **how):
        return self.json(self.line(options, data), **how)["result"]

    def expect_minimum(self, result, function):
        """Returns the inverse of the Hessian."""
        point, errors = column(result, "value"), column(result, "error")
        self.assertTrue(result["valid"])
        self.assertAlmostEqual(result["nll"], function(point), delta=1e-7)
        inverse = np.linalg.inv(derivatives(lambda at: derivatives(function, at, errors), point, errors))
        self.assertLess(np.max(np.abs(inverse @ derivatives(function, point, errors)) / errors), 0.02)
        return inverse
