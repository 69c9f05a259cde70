"""A model file in RooFit: roofit.py MODEL.toml EVENTS.csv fits, and roofit.py MODEL.toml COUNT makes a study of so many
toys. The last line printed is JSON."""

import ast
import importlib
import json
import sys
import time
import tomllib
from typing import Any

import numpy as np

ROOT: Any = importlib.import_module("ROOT")  # its names exist only at run time

SHAPES = {
    "gauss": ROOT.RooGaussian,
    "bifurcated_gauss": ROOT.RooBifurGauss,
    "argus": ROOT.RooArgusBG,
    "exponential": ROOT.RooExponential,
    "breit_wigner": ROOT.RooBreitWigner,
}


def read_events(path: str, observables: dict[str, Any]) -> Any:
    with open(path) as table:
        header = table.readline().strip().split(",")
    rows = np.loadtxt(path, delimiter=",", skiprows=1, ndmin=2, usecols=[header.index(name) for name in observables])
    return ROOT.RooDataSet.from_numpy(dict(zip(observables, rows.T.copy())), list(observables.values()))


class Model:
    def __init__(self, spec: Any, observables: dict[str, Any], events: int) -> None:
        self.nodes: list[Any] = []  # RooFit does not own them
        self.parameters: dict[str, Any] = {}
        for name, given in spec["parameters"].items():
            scale = events if given.get("per_event") else 1
            low, high = (scale * end for end in given["limits"])
            self.parameters[name] = ROOT.RooRealVar(name, "", scale * given["start"], low, high)
            self.parameters[name].setError((high - low) / 100)
        self.products = []
        for name, species in spec["species"].items():
            factors = [self.build(ast.parse(species[key], mode="eval").body, x) for key, x in observables.items()]
            self.products.append(ROOT.RooProdPdf(name, "", factors))
        yields = [self.parameters[species["yield"]] for species in spec["species"].values()]
        self.density = ROOT.RooAddPdf("model", "", self.products, yields)

    def build(self, node: ast.expr, x: Any) -> Any:
        if isinstance(node, ast.Name):
            return self.parameters[node.id]
        if not isinstance(node, ast.Call):
            return ROOT.RooFit.RooConst(ast.literal_eval(node))
        kind, arguments = ast.unparse(node.func), [self.build(argument, x) for argument in node.args]
        label = f"{kind}{len(self.nodes)}"
        if kind == "mix":
            self.nodes.append(ROOT.RooAddPdf(label, "", arguments[1], arguments[2], arguments[0]))
        elif kind == "polynomial":
            self.nodes.append(ROOT.RooPolynomial(label, "", x, ROOT.RooArgList(*arguments)))
        else:
            self.nodes.append(SHAPES[kind](label, "", x, *arguments))
        return self.nodes[-1]


def study_toys(spec: Any, observables: dict[str, Any], count: int) -> None:
    """Without the fit results, which it is quicker not to keep."""
    model = Model(spec, observables, 0)
    options = ROOT.RooFit.FitOptions(ROOT.RooFit.PrintLevel(-1), ROOT.RooFit.EvalBackend("cpu"))
    first, study = (ROOT.RooMCStudy(model.density, ROOT.RooArgSet(*observables.values()), ROOT.RooFit.Extended(),
                                    ROOT.RooFit.Silence(), options) for _ in range(2))
    first.generateAndFit(2)  # which compiles and loads what they need
    started = time.perf_counter()
    study.generateAndFit(count)
    print(json.dumps({"seconds": time.perf_counter() - started, "valid": study.fitParDataSet().numEntries()}))


def fit(spec: Any, observables: dict[str, Any], events_path: str) -> None:
    data = read_events(events_path, observables)
    model = Model(spec, observables, data.numEntries())
    nll = model.density.createNLL(data, Extended=True, EvalBackend="cpu")
    nll_start = nll.getVal()
    minimizer = ROOT.RooMinimizer(nll)
    minimizer.setPrintLevel(-1)
    started = time.perf_counter()
    minimizer.migrad()
    minimizer.hesse()
    seconds = time.perf_counter() - started
    parameters = {name: {"value": one.getVal(), "error": one.getError()} for name, one in model.parameters.items()}
    print(json.dumps({"seconds": seconds, "calls": minimizer.evalCounter(), "nll_start": nll_start,
                      "nll": minimizer.save().minNll(), "parameters": parameters}))


def main(model_path: str, task: str) -> None:
    ROOT.RooMsgService.instance().setGlobalKillBelow(ROOT.RooFit.WARNING)
    with open(model_path, "rb") as file:
        spec = tomllib.load(file)
    observables = {name: ROOT.RooRealVar(name, "", *ends) for name, ends in spec["observables"].items()}
    if task.isdigit():
        study_toys(spec, observables, int(task))
    else:
        fit(spec, observables, task)


if __name__ == "__main__":
    main(*sys.argv[1:])
