"""Fits of what uproot and pandas give, and the estimator among scikit-learn's own parts."""

import contextlib
import io
import os
import pickle
import textwrap
import unittest

import numpy as np

import halocline as hc
from fits import FitTest, column
from program import skip_all

try:
    import awkward
    import pandas
    import uproot
    from sklearn import compose, model_selection, pipeline, preprocessing
    from sklearn.utils.estimator_checks import check_estimator

    from halocline.sklearn import EnsembleRegressor
except ImportError as error:
    skip_all(f"needs {error.name}")


class Fits(FitTest):
    def setUp(self):
        super().setUp()
        self.path, self.w = self.folder / "model.toml", 0.5 + self.x / 10
        self.histogram = np.histogram(self.x, 48, (-1, 11))
        with uproot.recreate(self.folder / "data.root") as file:
            file.mktree("tree", {"w": self.w, "x": self.x,
                                 "many": awkward.unflatten(self.x, np.ones(len(self.x), int))})
            file["bins"] = self.histogram
        self.file = self.enterContext(uproot.open(self.folder / "data.root"))

    def expect_same(self, fit, result):
        self.assertEqual([list(fit.values.values()), list(fit.errors.values())],
                         [list(column(result, key)) for key in ("value", "error")])
        np.testing.assert_array_equal(fit.projections["x"].species["peak"],
                                      result["projections"]["x"]["species"]["peak"])

    def test_events_in_any_form_give_the_programs_bits(self):
        self.write("weighted.csv", x=self.x, w=self.w)
        plain, weighted, tree = self.fit(), self.fit("--weight w", "weighted.csv"), self.file["tree"]
        frame = pandas.DataFrame({"name": "a", "w": self.w, "x": self.x})
        for data in tree, tree.arrays(), tree.arrays(["x", "w"], library="np"), frame, frame.to_records():
            self.expect_same(hc.fit(self.path, data), plain)
            self.expect_same(hc.fit(hc.read_model(self.path), data, weights="w"), weighted)
        for data in frame["x"], tree["x"], tree["x"].array(), list(self.x):
            self.expect_same(hc.fit(self.path, data), plain)
            self.expect_same(hc.fit(self.path, data, weights=self.w), weighted)

    def test_histograms_give_the_programs_bits(self):
        self.write("bins.csv", x=self.histogram[1][:-1], n=self.histogram[0])
        result = self.fit("--counts n", "bins.csv")
        for data in self.file["bins"], self.histogram, np.histogramdd(self.x, 48, [(-1, 11)]):
            self.expect_same(hc.fit(self.path, data), result)

    def test_samples_may_be_of_both_kinds(self):
        model = hc.Model()
        model.add_observable("x", -1, 11)
        for name, start in {"n": 3000, "mu": 3, "sigma": 2}.items():
            model.add_parameter(name, start)
        for sample in "events", "bins":
            model.add_sample(sample)
            model.add_species("all", "n", "gauss(mu, sigma)")
        fit = hc.fit(model, {"bins": self.histogram, "events": self.file["tree"]})
        np.testing.assert_allclose([fit.values["n"], fit.errors["n"]**2], np.array([1, 0.5]) * len(self.x), rtol=1e-3)
        self.assertEqual([len(fit.projections[name].data) for name in ("events.x", "bins.x")], [50, 48])
        with self.assertRaisesRegex(hc.InputError, "no data for the sample 'bins'"):
            hc.fit(model, {"events": self.x})

    def test_the_lines_that_the_program_shows_for_a_root_file_work(self):
        done = self.launch(self.line(data="data.root"))
        self.assertEqual(done.returncode, 2)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.folder)
        with contextlib.redirect_stdout(io.StringIO()) as output:
            exec(textwrap.dedent(done.stderr.split("\n\n")[1]).replace("NAME", "tree"), {})
        self.assertIn(repr(self.fit()["parameters"]["mu"]["value"]), output.getvalue())

    def test_bad_data_is_named_and_dropped_events_are_a_warning(self):
        for data, cause in (({"y": self.x}, "no column 'x', only y"), (self.file, "whole ROOT file"),
                            ({"x": self.file["tree"]["many"]}, "a list for each event"), ({"x": ["a"]}, "real numbers"),
                            (np.histogram(self.x, 7, (-1, 11)), "must end on edges"), ((self.x, self.x), "a tuple is"),
                            (np.c_[self.x, self.w], "2 column"),
                            ((-self.histogram[0], self.histogram[1]), "a count of -")):
            with self.assertRaisesRegex(hc.InputError, cause):
                hc.fit(self.path, data)
        with self.assertWarnsRegex(UserWarning, "2 of .* events are dropped"):
            hc.fit(self.path, [*self.x, 11, np.nan])


class Estimator(unittest.TestCase):
    def test_it_passes_the_estimator_checks(self):
        check_estimator(EnsembleRegressor(), on_skip=None)

    def test_it_works_in_a_pipeline_with_gaps_and_on_other_processes(self):
        random = np.random.default_rng(0)
        frame = pandas.DataFrame({"x": random.uniform(-2, 2, 600), "kind": random.choice(["a", "b"], 600)})
        y = np.sin(frame["x"]) + (frame["kind"] == "a")
        frame.loc[::9, "x"], y[::9] = np.nan, 4
        steps = pipeline.make_pipeline(
            compose.make_column_transformer((preprocessing.OneHotEncoder(), ["kind"]), remainder="passthrough"),
            EnsembleRegressor(learners=10))
        scores = model_selection.cross_val_score(steps, frame, y, cv=3, n_jobs=2)
        self.assertGreater(min(scores), 0.99)
        np.testing.assert_array_equal(scores, model_selection.cross_val_score(steps, frame, y, cv=3))
        mean, spread = steps.fit(frame, y).predict(frame, return_std=True)
        np.testing.assert_array_equal(pickle.loads(pickle.dumps(steps)).predict(frame, return_std=True), [mean, spread])

    def test_a_column_that_was_constant_changes_nothing(self):
        x = np.c_[np.arange(50.), np.zeros(50)]
        fitted = EnsembleRegressor(learners=3, decay="auto").fit(x, x[:, 0])
        np.testing.assert_array_equal(fitted.predict(x), fitted.predict(x + [0, 5]))

    def test_the_spread_is_that_of_the_members(self):
        x = np.random.default_rng(0).normal(size=(5000, 2))
        alone, pair = (EnsembleRegressor(learners=count, order=0, epochs=2).fit(x, x[:, 0]) for count in (1, 2))
        mean, spread = pair.predict(x, return_std=True)
        np.testing.assert_allclose(spread, abs(mean - alone.predict(x)), atol=1e-6)


if __name__ == "__main__":
    unittest.main()
