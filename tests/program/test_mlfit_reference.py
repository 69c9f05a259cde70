"""Two fits against iminuit's answers. Their data is not ours to ship: it is looked for beside the checkout."""

import json
import unittest

from fits import FitTest
from program import ROOT, skip_all

DATA = ROOT.parent / "shared/data/mlfit"


class Reference(FitTest):
    def check(self, model, data, answers):
        expected = json.loads((DATA / answers).read_text())
        for gradient in "analytic", "numeric":
            result = self.json(f"run mlfit --model {ROOT}/examples/mlfit/{model} --data {DATA / data} --minos n_sig "
                               f"--gradient {gradient}")["result"]
            self.assertEqual((result["valid"], result["events"]), (True, expected["events"]))
            pairs = [(result["parameters"][name], theirs) for name, theirs in expected["parameters"].items()]
            ends = zip(result["parameters"]["n_sig"]["minos"], expected["parameters"]["n_sig"]["minos"])
            for name, error, tolerance in (
                ("nll_start", abs(result["nll_start"] / expected["nll_start"] - 1), 1e-12),
                ("nll", abs(result["nll"] - expected["nll"]), 1e-3),
                ("values", max(abs(a["value"] - b["value"]) / b["error"] for a, b in pairs), 0.05),
                ("errors", max(abs(a["error"] / b["error"] - 1) for a, b in pairs), 0.01),
                ("minos", max(abs(a / b - 1) for a, b in ends), 0.01),
            ):
                print(f"{model:15} {gradient:9} {name:10} {error:.1e} of {tolerance:g}")
                self.assertLess(error, tolerance, name)

    def test_the_benchmark(self):
        self.check("benchmark.toml", "events20k.csv", "events20k.expected.json")

    def test_the_psi2s_peak(self):
        self.check("psi2s.toml", "cms_dimuon_psi2s.csv", "psi2s.expected.json")


if __name__ == "__main__":
    if not DATA.is_dir():
        skip_all(f"no {DATA}")
    unittest.main()
