#!/usr/bin/env python3
"""Sets fits of the Z peak beside iminuit's, with SciPy's shapes and quadrature: fit_agreement.py EVENTS.csv, whose
columns M and eta1 are as in CMS's open data. Needs iminuit and SciPy. It fails outside the tolerances."""

import importlib
import sys
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from jobs import run

# These have no type annotations.
iminuit: Any = importlib.import_module("iminuit")
integrate: Any = importlib.import_module("scipy.integrate")
special: Any = importlib.import_module("scipy.special")
stats: Any = importlib.import_module("scipy.stats")

Shape = Callable[[Any], Any]
LOW, HIGH, WIDTH = 60, 120, 2.4955
EDGES = np.linspace(LOW, HIGH, 61)
TOLERANCES = {"nll_start": 1e-12, "nll": 1e-3, "values": 0.05, "errors": 0.01, "minos": 0.01}
BACKGROUND = 'background = { yield = "(1 - f) * n", M = "exponential(c)" }'
VOIGTIAN = f'species.z = {{ yield = "f * n", M = "voigtian(mu, {WIDTH}, s)" }}\nspecies.{BACKGROUND}'
TAILED = f'species.z = {{ yield = "f * n", M = "double_crystal_ball(mu, s, a, p, b, 3)" }}\nspecies.{BACKGROUND}'
JOINT = f"""[samples.barrel]
{VOIGTIAN}
[samples.forward]
{VOIGTIAN.replace("* n", "* m").replace("mu,", "mu + d,").replace("s)", "k * s)")}"""


def area(shape: Shape, low: float, high: float) -> float:
    cuts = np.linspace(low, high, round(high - low) + 1)
    return float(sum(integrate.quad(shape, a, b, epsabs=0, epsrel=1e-13)[0] for a, b in zip(cuts, cuts[1:])))


def voigtian(mu: float, sigma: float) -> Shape:
    return lambda x: special.voigt_profile(x - mu, sigma, WIDTH / 2)


def tailed(mu: float, sigma: float, a: float, p: float, b: float) -> Shape:
    """From the two halves of SciPy's one-sided shape, which needs an exponent above 1."""
    def half(z: Any, joint: float, power: float) -> Any:
        return stats.crystalball.pdf(-abs(z), joint, power) / stats.crystalball.pdf(0, joint, power)

    def half_area(end: float, joint: float, power: float) -> Any:
        side = stats.crystalball(joint, power)
        return sigma * (side.cdf(0) - side.cdf(-abs(end - mu) / sigma)) / side.pdf(0)

    whole = half_area(LOW, a, p) + half_area(HIGH, b, 3)
    return lambda x: np.where(x < mu, half((x - mu) / sigma, a, p), half((x - mu) / sigma, b, 3)) / whole


def normalised(shape: Shape) -> Shape:
    whole = area(shape, LOW, HIGH)
    return lambda x: shape(x) / whole


def total(peak: Shape, n: float, f: float, c: float) -> Shape:
    return lambda x: n * (f * peak(x) + (1 - f) * c * np.exp(c * (x - LOW)) / np.expm1(c * (HIGH - LOW)))


def unbinned(x: Any, peak: Shape, n: float, f: float, c: float) -> float:
    return float(n - np.sum(np.log(total(peak, n, f, c)(x))))


def binned(counts: Any, peak: Shape, n: float, f: float, c: float) -> float:
    expected = np.array([area(total(peak, n, f, c), a, b) for a, b in zip(EDGES, EDGES[1:])])
    return float(n - np.sum(counts * np.log(expected / np.diff(EDGES))))


def compare(name: str, model: Path, species: str, options: str, start: dict[str, float], nll: Any) -> bool:
    parameters = "\n".join(f"parameters.{key} = {{ start = {value} }}" for key, value in start.items())
    model.write_text(f"observables.M = [{LOW}, {HIGH}]\n{parameters}\n{species}\n")
    runs = [run(layout, f"run mlfit --model {model} {options} --minos f") for layout in ("1x1x1", "1x2x1", "1x1x2")]
    ours = runs[0]["result"]
    theirs = iminuit.Minuit(nll, *start.values(), name=list(start))
    theirs.errordef, theirs.strategy, theirs.tol = 0.5, 2, 1e-3
    theirs.errors = [0.001 * abs(value) for value in start.values()]
    theirs.migrad().hesse().minos("f")
    pairs = [(ours["parameters"][key], theirs.params[key]) for key in start]
    ends = zip(ours["parameters"]["f"]["minos"], (theirs.merrors["f"].lower, theirs.merrors["f"].upper))
    differences = {"nll_start": abs(ours["nll_start"] / nll(*start.values()) - 1),
                   "nll": abs(ours["nll"] - theirs.fval),
                   "values": max(abs(a["value"] - b.value) / b.error for a, b in pairs),
                   "errors": max(abs(a["error"] / b.error - 1) for a, b in pairs),
                   "minos": max(abs(a / b - 1) for a, b in ends)}
    same = len({one["checksum"] for one in runs}) == 1
    print(f"{name:20}", *(f"{key} {value:.1e}" for key, value in differences.items()), f"same bits {same}", sep="  ")
    return same and all(differences[key] < most for key, most in TOLERANCES.items())


def main(path: str) -> int:
    warnings.simplefilter("ignore")  # of the far points that a minimiser tries
    table: Any = np.genfromtxt(path, delimiter=",", names=True)
    table = table[(LOW <= table["M"]) & (table["M"] <= HIGH)]
    x, barrel, forward = table["M"], table["M"][abs(table["eta1"]) < 1], table["M"][abs(table["eta1"]) >= 1]
    counts = np.histogram(x, EDGES)[0]
    start = {"n": 10000, "f": 0.85, "c": -0.05, "mu": 91, "s": 1.5}
    with tempfile.TemporaryDirectory(dir=".") as name:
        folder = Path(name)
        for stem, values in ("all", x), ("barrel", barrel), ("forward", forward):
            np.savetxt(folder / f"{stem}.csv", values, header="M")
        np.savetxt(folder / "bins.csv", np.column_stack([EDGES[:-1] + 0.5, counts]), header="M count")
        model, events = folder / "model.toml", f"--data {folder}/all.csv"
        return 1 - all([
            compare("Voigtian", model, VOIGTIAN, events, start,
                    lambda n, f, c, mu, s: unbinned(x, normalised(voigtian(mu, s)), n, f, c)),
            compare("double Crystal Ball", model, TAILED, events, start | {"s": 1.8, "a": 1.1, "p": 2, "b": 1.2},
                    lambda n, f, c, *peak: unbinned(x, tailed(*peak), n, f, c)),
            compare("binned", model, VOIGTIAN, f"--data {folder}/bins.csv --counts count", start,
                    lambda n, f, c, mu, s: binned(counts, normalised(voigtian(mu, s)), n, f, c)),
            compare("simultaneous", model, JOINT,
                    f"--data barrel={folder}/barrel.csv --data forward={folder}/forward.csv",
                    start | {"n": 4000, "m": 6000, "d": 0.1, "k": 1.2},
                    lambda n, f, c, mu, s, m, d, k: unbinned(barrel, normalised(voigtian(mu, s)), n, f, c)
                    + unbinned(forward, normalised(voigtian(mu + d, k * s)), m, f, c))])


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
