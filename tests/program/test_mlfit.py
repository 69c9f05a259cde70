import json
import unittest

import numpy as np

from fits import FitTest, column, density, derivatives, nll
from program import BIN, PAPER_MACHINE, ROOT, if_mpi, launcher, without_typical


class Fits(FitTest):
    def test_finds_the_minimum_and_its_covariance(self):
        for gradient in "analytic", "numeric":
            result = self.fit(f"--gradient {gradient}")
            self.assertAlmostEqual(result["nll_start"], nll(self.x, [800, 2500, 4.3, 0.8, -0.1]), delta=1e-8)
            covariance = self.expect_minimum(result, lambda at: nll(self.x, at))
            errors = np.sqrt(np.diag(covariance))
            np.testing.assert_allclose(column(result, "error"), errors, rtol=2e-3)
            correlation = covariance / np.outer(errors, errors)
            np.testing.assert_allclose(result["correlation"]["matrix"], correlation, atol=5e-3)
            self.assertEqual(result["passes"]["gradient"] == 0, gradient == "numeric")

    def test_minos_ends_are_where_the_profile_has_risen_by_a_half(self):
        result = self.fit("--minos n_peak --minos mu,c")
        self.assertEqual([name for name, one in result["parameters"].items() if "minos" in one], ["n_peak", "mu", "c"])
        peak = result["parameters"]["n_peak"]
        for end in peak["minos"]:
            self.model(("{ start = 800, limits = [0, inf] }", f"{{ start = {peak['value'] + end}, fixed = true }}"))
            held = self.fit()
            self.assertEqual(held["parameters"]["n_peak"], {"value": peak["value"] + end, "error": 0, "fixed": True})
            self.assertAlmostEqual(held["nll"] - result["nll"], 0.5, delta=5e-3)

    def test_a_constraint_adds_its_term(self):
        self.model(("start = 0.8", "start = 0.8, constraint = [0.6, 0.02]"))
        result = self.fit()
        covariance = self.expect_minimum(result, lambda at: nll(self.x, at) + ((at[3] - 0.6) / 0.02)**2 / 2)
        np.testing.assert_allclose(column(result, "error"), np.sqrt(np.diag(covariance)), rtol=2e-3)

    def test_weights(self):
        uneven = (0.2 + self.x / 5) * np.where(np.arange(len(self.x)) % 10 == 0, -0.5, 1)
        self.write("weighted.csv", x=self.x, one=self.x * 0 + 1, tiny=self.x * 0 + 1e-3, uneven=uneven)
        plain = self.fit("--minos mu")
        self.assertEqual(self.fit("--minos mu --weight one", "weighted.csv"), plain)

        tiny = self.fit("--minos mu --weight tiny", "weighted.csv")
        scale = np.array([1e-3, 1e-3, 1, 1, 1])
        np.testing.assert_allclose(column(tiny, "error"), scale * column(plain, "error"), rtol=2e-3)
        np.testing.assert_allclose(tiny["parameters"]["mu"]["minos"], plain["parameters"]["mu"]["minos"], rtol=5e-3)

        result = self.fit("--minos mu --weight uneven", "weighted.csv", ranks=if_mpi(3))
        inverse = self.expect_minimum(result, lambda at: nll(self.x, at, uneven))
        errors = column(result, "error")
        scores = uneven * derivatives(lambda at: np.log(density(self.x, *at)), column(result, "value"), errors)
        np.testing.assert_allclose(errors, np.sqrt(np.diag(inverse @ scores @ scores.T @ inverse)), rtol=2e-3)
        np.testing.assert_allclose(np.abs(result["parameters"]["mu"]["minos"]), errors[2], rtol=0.03)
        counts, _ = np.histogram(self.x, 50, (0, 10), weights=uneven)
        np.testing.assert_allclose(result["projections"]["x"]["data"], counts)

    def test_errors_are_not_given_for_very_uneven_weights(self):
        random = np.random.default_rng(3)
        few, many = self.x[::10], np.tile(self.x, 2)
        for x, weights, valid in [(few, random.lognormal(0, 0.8, len(few)), True),
                                  (few, random.lognormal(0, 2.5, len(few)), False),
                                  (many, (1 + random.permutation(len(many)))**-0.75 * 200, False),
                                  (many, np.where(random.random(len(many)) < 0.02, 100, 1), True)]:
            self.write("weighted.csv", x=x, w=weights)
            done = self.launch(self.line("--weight w --json", "weighted.csv"))
            self.assertEqual((done.returncode, json.loads(done.stdout)["result"]["valid"]), (1 - valid, valid))
            self.assertEqual("too uneven" in done.stderr, not valid)

    def test_saves_projections_and_pulls(self):
        result = self.fit("--bins 20 --output fit.json", ranks=if_mpi(2))
        saved = json.loads((self.folder / "fit.json").read_text())
        self.assertEqual(saved, {"format": "halocline-fit/1", "model": "model.toml", "data": "events.csv", **result})
        projection = saved["projections"]["x"]
        counts, edges = np.histogram(self.x, 20, (0, 10))
        expected = density((np.arange(20_000) + 0.5) / 2000, *column(result, "value")).reshape(20, -1).mean(1) / 2
        self.assertEqual((projection["data"], projection["edges"]), (list(counts), list(edges)))
        np.testing.assert_allclose(projection["model"], expected, rtol=1e-6)
        np.testing.assert_allclose(np.sum(list(projection["species"].values()), 0), expected, rtol=1e-6)
        np.testing.assert_allclose(projection["pulls"], (counts - expected) / np.sqrt(expected), atol=1e-4)
        table = self.text(self.line("--minos mu"))
        self.assertRegex(table, r"(?s)mu +[34]\.\d+ +0\.0\d+ +-0\.0.*correlations.*migrad.*MPI")

    def test_a_saved_result_has_all_that_the_first_version_had(self):
        def check(old, new, path):
            if isinstance(old, dict):
                for key, value in old.items():
                    check(value, new[key], f"{path}/{key}")
            elif isinstance(old, list):
                self.assertEqual(np.shape(old), np.shape(new), path)
            else:
                self.assertIs(type(old), type(new), path)

        self.json(f"run mlfit --model {ROOT}/tests/fixtures/model-1.toml --events 5000 --minos all --bins 3 -o f.json")
        stored = json.loads((ROOT / "tests/fixtures/fit-1.json").read_text())
        check(stored, json.loads((self.folder / "f.json").read_text()), "")

    def test_events_outside_a_range_are_dropped_and_counted(self):
        self.write("more.csv", x=np.insert(self.x, [0, 1500, 1500, len(self.x)], [-1e-9, 11, 1e300, -3]))
        done = self.launch(self.line("--json", "more.csv"), ranks=if_mpi(2))
        self.assertEqual(json.loads(done.stdout)["result"], {**self.fit(), "dropped": 4})
        self.assertEqual(done.stderr.count("4 outside x = [0, 10]"), 1)

    def test_generated_events_come_back_from_any_kind_of_file(self):
        model = f"run mlfit --model {ROOT}/tests/fixtures/model-1.toml"
        made = self.json(f"{model} --events 5000 --seed 3 --save-events made.csv", ranks=if_mpi(3))
        self.assertTrue(made["result"]["valid"])
        self.assertLess(max(abs(one.get("pull", 0)) for one in made["result"]["parameters"].values()), 4)
        self.json(f"{model} --events 5000 --seed 3 --save-events made.npy")
        table = np.load(self.folder / "made.npy")
        np.testing.assert_array_equal(table, np.loadtxt(self.folder / "made.csv", delimiter=",", skiprows=1))

        records = np.zeros(5000, [("Angle", ">f8"), ("tag", "U3"), ("run", "i2"), ("mass", "f8")])
        records["mass"], records["Angle"] = table.T
        others = {"fortran": np.asfortranarray(table), "rows": table.T.copy(), "records": records}
        for name, array in others.items():
            np.save(self.folder / name, array)
        for name in "made.csv", "made.npy", *(name + ".npy" for name in others):
            self.assertEqual(self.json(f"{model} --data {name}")["checksum"], made["checksum"], name)
        self.assertNotEqual(self.json(f"{model} --events 5000 --seed 4")["checksum"], made["checksum"])

        for kind in "f4", "u1":
            np.save(self.folder / "narrow", self.x.astype(kind))
            self.assertAlmostEqual(self.fit("--evaluations 1", "narrow.npy")["nll"],
                                   nll(self.x.astype(kind).astype(float), [800, 2500, 4.3, 0.8, -0.1]), delta=1e-8)

    def test_every_back_end_and_layout_gives_the_same_bits(self):
        first = self.json(self.line("--minos mu"))
        ways = [{"program": path.name, "OMP_NUM_THREADS": 3} for path in BIN.glob("halocline-*")]
        for how in *ways, {"ranks": if_mpi(2), "OMP_NUM_THREADS": 2}, {"ranks": if_mpi(6)}:
            run = self.json(self.line("--minos mu"), **how)
            self.assertEqual((run["checksum"], run["result"]), (first["checksum"], first["result"]), how)
            self.assertEqual({len(seconds) for seconds in run["timing"]["phases"].values()}, {run["ranks"]})
            self.assertLess(0, run["timing"]["mpi_share"])

    def test_more_ranks_than_events(self):
        launcher(4)
        self.model(("{ start = 800, limits = [0, inf] }", "0"), ("{ start = 4.3, limits = [2, 6] }", "4"),
                   ("{ start = 0.8 }", "1"), ("{ start = -0.1, limits = [-5, 5] }", "-0.1"))
        self.write("few.csv", x=[1, 2, 3])
        rest = self.fit(data="few.csv", ranks=4)["parameters"]["n_rest"]
        np.testing.assert_allclose([rest["value"], rest["error"]], [3, 3**0.5], rtol=0.01)

    def test_evaluations_and_their_prediction(self):
        result = self.json("run mlfit --events 3000 --evaluations 7")["result"]
        self.assertEqual(result["passes"], {"value": 8, "gradient": 0, "hessian": 0})
        self.assertEqual(result["nll"], result["nll_start"])

        (self.folder / "m.json").write_text(without_typical(json.loads(PAPER_MACHINE.read_text())))

        def predicted(options, layout):
            return self.json(f"predict mlfit {options} --machine m.json --work-seconds 80 --layout {layout}")

        self.assertEqual(predicted("--evaluations 7", "1x1x1")["assumed_passes"], 8)
        self.assertAlmostEqual(predicted("", "1x1x1")["predicted_seconds"], 80)
        spread = predicted("--events 8192", "2x2x2")
        self.assertAlmostEqual(spread["split"]["compute"], 10)
        self.assertGreater(spread["split"]["network"], 0)
        self.assertEqual(predicted("--model model.toml --data events.csv", "1x2x1")["events"], len(self.x))


if __name__ == "__main__":
    unittest.main()
