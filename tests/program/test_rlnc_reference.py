"""Two tables from the UCI repository: concrete strength (I-C. Yeh, 1998) and red wine quality (Cortez, Cerdeira,
Almeida, Matos and Reis, 2009). They are not ours to ship: they are looked for beside the checkout."""

import unittest

from ensembles import EnsembleTest
from program import ROOT, skip_all

DATA = ROOT.parent / "shared/data/tables"


class Reference(EnsembleTest):
    def test_the_defaults_train_well(self):
        for table, target, rows, most in ("concrete", "strength", 1030, 32), ("winequality-red", "quality", 1599, 0.42):
            run = self.json(f"run rlnc --data {DATA / table}.csv --target {target}")
            print(f"{table}: test MSE {run['result']['test_mse']:.4g}, of at most {most}")
            self.assertEqual(run["test_rows"], rows // 5)
            self.assertLessEqual(run["result"]["test_mse"], most)


if __name__ == "__main__":
    if not DATA.is_dir():
        skip_all(f"no {DATA}")
    unittest.main()
