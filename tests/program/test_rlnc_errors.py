import json
import unittest

from ensembles import EnsembleTest
from program import if_mpi


class Errors(EnsembleTest):
    def with_cell(self, name, row, cell):
        values = list(self.table[name])
        values[row] = cell
        self.write("bad.csv", {**self.table, name: values})

    def test_growing_loss_is_a_failure_and_nothing_is_stored(self):
        for options in "--learning-rate 3", "--learning-rate 1e30 --score-every 1000", "--learning-rate 1 --epochs 2":
            done = self.launch(self.line(f"{options} --save e.json --json"), ranks=if_mpi(2))
            self.assertEqual((done.returncode, done.stderr.count("halocline: the loss grew")), (1, 1), options)
            self.assertFalse(json.loads(done.stdout)["result"]["valid"])
            self.assertFalse((self.folder / "e.json").exists())

    def test_options(self):
        self.refuses("run rlnc --eta 0.5 --order 2", "eta x order = 1", "unstable", ranks=if_mpi(3))
        self.refuses("run rlnc --eta 1", "unstable")
        self.refuses("run rlnc --learners 4 --order 2", "at least 5 learners")
        self.refuses("run rlnc --data table.csv", "--target")
        self.refuses("run rlnc --target y", "need --data")
        self.refuses("run rlnc --friedman 1000000000 --learners 1000000", "memory")
        self.refuses("run rlnc --save no/such/e.json", "no/such/e.json")
        for options, cause in (("--friedman 9", "not both"), ("--holdout 1", "below 1"), ("--ignore price", "target"),
                               ("--save table.csv", "overwrite"), ("--ignore color", "the nearest is 'colour'")):
            self.refuses(self.line(options), cause)

    def test_tables(self):
        self.with_cell("width", 6, "wide")
        self.refuses(self.line(data="bad.csv"), "bad.csv:8: column 4 (width): 'wide'", "--ignore", ranks=if_mpi(3))
        self.refuses(self.line("--test bad.csv"), "bad.csv:8: column 4 (width)")
        for table, cause in (({**self.table, "price": ["NA"] * 400}, "no row has a 'price'"),
                             ({**self.table, "cut": ["5%", "12%"] * 200}, "'5%' is not a number"),
                             ({"order": ["#1", "#2"] * 200, **self.table}, "bad.csv:2: column 1 (order): '#1' could"),
                             ({**self.table, "price": [3] * 400}, "nothing to learn"),
                             ({"price": self.table["price"], "one": [1] * 400}, "nothing to learn from"),
                             ({**self.table, "price": self.table["colour"]}, "column 2 (price)"),
                             ({"prize": [1, 2], "x": [1, 2]}, "the nearest is 'prize'"),
                             ({"price": [], "x": []}, "no rows")):
            self.write("bad.csv", table)
            self.refuses(self.line(data="bad.csv"), cause)
        self.write("bad.csv", {**self.table, "town": ["Zürich", "Bern"] * 200}, encoding="latin-1")
        self.refuses(self.line("--save e.json", "bad.csv"), "'town'", "UTF-8")

    def test_applying(self):
        self.train("--save e.json --epochs 1")
        self.write("bad.csv", {"time": [1], "colour": ["red"]})
        self.refuses("apply e.json --data bad.csv -o out.csv", "bad.csv:1", "no column 'width'", ranks=if_mpi(2))
        self.refuses("apply e.json --data table.csv -o table.csv", "overwrite")
        self.refuses("apply table.csv --data table.csv", "table.csv:1", "not valid JSON")
        for change, cause in ((lambda stored: stored.update(format="halocline-ensemble/9"), "/format must be"),
                              (lambda stored: stored["columns"].pop(), "/learners/0/hidden/0 must have 5 items"),
                              (lambda stored: stored["learners"][2].update(output=[1e9] * 11), "/learners/2/output"),
                              (lambda stored: stored["target"].update(spread=0), "/target/spread")):
            stored = json.loads((self.folder / "e.json").read_text())
            change(stored)
            (self.folder / "bad.json").write_text(json.dumps(stored))
            self.refuses("apply bad.json --data table.csv", "bad.json:1", cause)


if __name__ == "__main__":
    unittest.main()
