import json
import unittest

import numpy as np

from ensembles import EnsembleTest, members, rows_of
from program import BIN, PAPER_MACHINE, ROOT, if_mpi


class Training(EnsembleTest):
    def test_friedman_with_the_defaults(self):
        done = self.launch("run rlnc --friedman 2500 --json")
        run = json.loads(done.stdout)
        print("Friedman: test MSE", run["result"]["test_mse"])
        self.assertEqual([run[key] for key in ("learners", "order", "eta", "epochs", "hidden")], [50, 1, 0.95, 100, 10])
        self.assertTrue(0.9 < run["result"]["test_mse"] <= 1.25)
        self.assertEqual(run["result"]["curve"]["epoch"], list(range(10, 101, 10)))
        self.assertRegex(done.stderr, r"epoch 50 of 100: train MSE 1\.\d+, test MSE 1\.\d+")

    def test_reports_the_errors_of_the_ensemble_that_it_stores(self):
        for precision, tolerance in ("single", 1e-4), ("double", 1e-7):
            result = self.train(f"--save e.json --precision {precision}", ranks=if_mpi(3))["result"]
            self.assertLess(result["test_mse"], 0.01 * result["test_baseline_mse"])
            for name, chosen in ("train", ~self.held), ("test", self.held):
                each, y = members(self.folder / "e.json", rows_of(self.table, chosen)), self.table["price"][chosen]
                for key, value in (("mse", np.mean((each.mean(0) - y)**2)), ("member_mse", np.mean((each - y)**2)),
                                   ("ambiguity", each.var(0).mean())):
                    np.testing.assert_allclose(result[f"{name}_{key}"], value, rtol=tolerance)
                    self.assertEqual(result["curve"][f"{name}_{key}"][-1], result[f"{name}_{key}"])

    def test_a_table_gives_the_same_bits_however_it_is_saved(self):
        clean = self.train()["checksum"]
        self.write("train.csv", rows_of(self.table, ~self.held))
        self.write("test.csv", {name.upper(): self.table[name][self.held] for name in reversed(self.table)}, "\t")
        self.assertEqual(self.train("--test test.csv", "train.csv")["checksum"], clean)
        self.write("german.csv", dict(reversed(self.table.items())), ";", "utf-16", "Prices\r\n\r\n", ",")
        self.assertEqual(self.train(data="german.csv")["checksum"], clean)
        self.write("more.csv", {"": range(400), "one": [1] * 400, **self.table, "word": ["same"] * 400,
                                "id": [f"n{i}" for i in range(400)], "gaps": ["", "3"] * 200, "a, b": range(400)})
        self.assertEqual(self.train("--ignore ID,gaps --ignore 'a, b'", "more.csv")["checksum"], clean)
        self.write("scaled.csv", {**self.table, "width": self.table["width"] * 2.0**800})
        self.assertEqual(self.train(data="scaled.csv")["checksum"], clean)

    def test_numbers_can_be_categories_and_all_rows_can_train(self):
        self.write("table.csv", {**self.table, "doors": ["2", "4", "5more", "4"] * 100})
        run = self.train("--text doors --holdout 0 --epochs 2")
        self.assertEqual((run["inputs"], run["train_rows"], run["result"]["test_mse"]), (8, 400, None))

    def test_a_row_that_begins_with_a_hash_may_be_data(self):
        self.write("table.csv", {"paint": ["#ff0000", "blue"] * 200, **self.table})
        with open(self.folder / "table.csv", "a") as file:
            file.write('# blue,1,2,red,3\n#1.5,1,2,red,3\n#a remark, 2\n"#7",1,2,red,3\n')
        self.assertEqual(self.train("--holdout 0 --epochs 1")["train_rows"], 401)

    def test_the_defaults_do_not_fit_the_noise_of_a_small_table(self):
        random = np.random.default_rng(2)
        for columns in 3, 6, 10:
            x, slopes = random.normal(size=(4250, columns)), random.normal(size=columns)
            table = {**{f"x{i}": x[:, i] for i in range(columns)}, "y": x @ slopes + 1.2 * random.normal(size=4250)}
            self.write("few.csv", rows_of(table, slice(250)))
            self.write("fresh.csv", rows_of(table, slice(250, None)))
            run = self.json("run rlnc --data few.csv --target y --save e.json")
            error = self.json("apply e.json --data fresh.csv")["mse"]
            print(f"{columns} columns: {error / 1.44:.3f} times the noise, with a decay of {run['result']['decay']}")
            self.assertLess(error, 1.15 * 1.44)
        for ranks in 2, 4:
            again = self.json("run rlnc --data few.csv --target y", ranks=if_mpi(ranks), OMP_NUM_THREADS=2)
            self.assertEqual(again["checksum"], run["checksum"])
        given = self.json(f"run rlnc --data few.csv --target y --decay {run['result']['decay']}")
        self.assertEqual(given["checksum"], run["checksum"])

    def test_given_settings_get_no_decay_and_a_warning_if_they_fit_noise(self):
        self.assertEqual(self.train()["result"]["warnings"], [])
        noise = np.random.default_rng(1).normal(size=(11, 200))
        self.write("table.csv", dict(zip([*"abcdefghij", "price"], noise)))
        for options in "--epochs 100", "--eta 0.95", "--decay 0":
            self.assertRegex(self.launch(self.line(options)).stderr,
                             "(?s)warning: .*fitting noise.*worse than a constant")
        self.assertGreater(self.train("--epochs 100 --decay auto")["result"]["decay"], 0)

    def test_every_back_end_and_layout_gives_the_same_bits(self):
        first = self.train("--order 3 --save first.json")
        self.assertAlmostEqual(first["eta"], 0.95 / 3)
        ways = [{"program": path.name, "OMP_NUM_THREADS": 3} for path in BIN.glob("halocline-*")]
        for how in *ways, {"ranks": if_mpi(2), "OMP_NUM_THREADS": 2}, {"ranks": if_mpi(9)}:
            run = self.train("--order 3 --save again.json", **how)
            self.assertEqual((run["checksum"], run["result"]), (first["checksum"], first["result"]), how)
            self.assertEqual((self.folder / "again.json").read_text(), (self.folder / "first.json").read_text())

    def test_two_ring_edges_cross_between_two_nodes(self):
        predicted = self.json(f"predict rlnc --friedman 500 --decay 0 --machine {PAPER_MACHINE} --work-seconds 50 "
                              "--layout 2x2x1")
        self.assertEqual(predicted["links"]["network"], {"messages": 4 * 100, "bytes": 4 * 100 * 500 * 4})
        self.assertAlmostEqual(predicted["split"]["compute"], 13, delta=0.01)
        run = self.json("run rlnc --friedman 500 --emulate-nodes 2", ranks=4)
        self.assertEqual(run["links"]["network"], predicted["links"]["network"])


class Applying(EnsembleTest):
    def test_matches_columns_by_name(self):
        run = self.train("--save e.json")
        new = rows_of(self.table, self.held)
        expected = members(self.folder / "e.json", new).mean(0)
        self.write("new.csv", {"Width (m)": new["width"], "note": ["x"] * 80, "time": new["time"],
                               "COLOUR": np.char.upper(new["colour"])})
        applied = self.json("apply e.json --data new.csv")
        np.testing.assert_allclose(applied["predictions"], expected, atol=1e-3)
        self.assertEqual(list(map(float, self.text("apply e.json --data new.csv").split()[1:])), applied["predictions"])

        self.write("new.csv", new)
        scored = self.json("apply e.json --data new.csv -o out.csv", ranks=if_mpi(2))
        np.testing.assert_allclose(scored["mse"], run["result"]["test_mse"], rtol=1e-9)
        self.assertEqual(list(np.loadtxt(self.folder / "out.csv", skiprows=1)), applied["predictions"])

    def test_takes_gaps_in_the_target_and_warns_of_new_categories(self):
        self.train("--save e.json")
        new = {"time": [1.7e9] * 3, "width": [0, 0, 1e300], "colour": ["red", "pink", "red"], "price": ["", 510, "NA"]}
        self.write("new.csv", new)
        done = self.launch("apply e.json --data new.csv --json")
        applied = json.loads(done.stdout)
        self.assertIn("'pink'", done.stderr)
        np.testing.assert_allclose(applied["predictions"], members(self.folder / "e.json", new).mean(0), atol=1e-3)
        self.assertEqual((applied["rows_with_target"], applied["mse"]), (1, (applied["predictions"][1] - 510)**2))

    def test_opens_the_first_version(self):
        stored = ROOT / "tests/fixtures/ensemble-1.json"
        np.testing.assert_allclose(self.json(f"apply {stored} --data table.csv")["predictions"],
                                   members(stored, self.table).mean(0), atol=1e-3)


if __name__ == "__main__":
    unittest.main()
