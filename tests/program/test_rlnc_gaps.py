"""Tables with gaps, dates and names."""

import json
import unittest
from datetime import datetime, timedelta, timezone

import numpy as np

from ensembles import EnsembleTest, members, rows_of
from program import ROOT, if_mpi


def with_gaps(values, gaps, word):
    return [word if gap else value for value, gap in zip(values, gaps)]


class Gaps(EnsembleTest):
    def setUp(self):
        super().setUp()
        self.no_width, self.no_colour = np.arange(400) % 7 == 0, np.arange(400) % 11 == 0
        self.table["price"] += 100 * self.no_width  # so that only a mark can explain it

    def gapped(self, word=""):
        return {**self.table, "width": with_gaps(self.table["width"], self.no_width, word),
                "colour": with_gaps(self.table["colour"], self.no_colour, "" if word in ("-", "None") else word)}

    def test_they_are_filled_from_the_training_rows_and_marked_also_in_apply(self):
        self.write("table.csv", self.gapped())
        done = self.launch(self.line("--save e.json --json"), ranks=if_mpi(2))
        result = json.loads(done.stdout)["result"]
        self.assertEqual(result["filled"], {"colour": 37, "width": 58})
        self.assertIn("37 in colour, 58 in width", done.stderr)
        self.assertLess(result["test_mse"], 0.1 * result["test_baseline_mse"])
        width = next(one for one in json.loads((self.folder / "e.json").read_text())["columns"]
                     if one["name"] == "width")
        np.testing.assert_allclose(width["mean"], self.table["width"][~self.no_width & ~self.held].mean())

        each = members(self.folder / "e.json", {**self.gapped(), "width": self.gapped(np.nan)["width"]})
        self.write("new.csv", self.gapped("NA"))
        applied = self.json("apply e.json --data new.csv --spread")
        np.testing.assert_allclose(applied["predictions"], each.mean(0), atol=1e-3)
        np.testing.assert_allclose(applied["spreads"], each.std(0), atol=1e-3)

    def test_any_word_for_a_gap_gives_the_same_bits(self):
        self.write("table.csv", self.gapped())
        clean = self.train("--epochs 3")["checksum"]
        for word in "NA", "n/a", "NaN", "?", "#N/A", "NULL", "-", "None":
            self.write("table.csv", self.gapped(word))
            self.assertEqual(self.train("--epochs 3")["checksum"], clean, word)
        self.write("table.csv", dict(reversed(self.gapped("#N/A").items())), ";", mark=",")
        self.assertEqual(self.train("--epochs 3")["checksum"], clean)

    def test_rows_without_a_target_are_as_if_they_were_not_there(self):
        self.write("fewer.csv", rows_of(self.table, ~self.no_width))
        self.write("table.csv", {**self.table, "price": with_gaps(self.table["price"], self.no_width, "NA")})
        for options, more in ("", ""), ("--test table.csv", "--test fewer.csv"):
            done = self.launch(self.line(f"--epochs 3 --json {options}"))
            run = json.loads(done.stdout)
            self.assertEqual(run["checksum"], self.train(f"--epochs 3 {more}", "fewer.csv")["checksum"])
            self.assertEqual(run["result"]["rows_without_target"], 116 if options else 58)
            self.assertIn("58 of 400 rows have no 'price'", done.stderr)

    def test_an_ensemble_that_saw_none_takes_the_mean_and_warns(self):
        stored = ROOT / "tests/fixtures/ensemble-1.json"
        self.write("new.csv", {**self.table, "width": self.gapped()["width"]})
        done = self.launch(f"apply {stored} --data new.csv --json")
        self.assertIn("58 row(s) have no 'width'", done.stderr)
        expected = members(stored, {**self.table, "width": self.gapped(np.nan)["width"]}).mean(0)
        np.testing.assert_allclose(json.loads(done.stdout)["predictions"], expected, atol=1e-3)

    def test_a_column_of_names_is_left_out_with_a_warning(self):
        self.write("table.csv", self.table)
        self.write("named.csv", {**self.table, "id": [f"n{i}" for i in range(400)], "blank": [""] * 400})
        done = self.launch(self.line("--epochs 3 --json", "named.csv"))
        self.assertIn("column 5 (id) is left out: it has 320 different", done.stderr)
        self.assertEqual(json.loads(done.stdout)["checksum"], self.train("--epochs 3")["checksum"])


class Dates(EnsembleTest):
    def setUp(self):
        super().setUp()
        self.quarters = np.round((self.table["time"] - 1.7e9) * 4)
        self.times = [datetime(2019, 1, 1, tzinfo=timezone.utc) + timedelta(hours=6 * n) for n in self.quarters]

    def write_dates(self, name, form, times=None):
        times = times or self.times
        self.write(name, {**rows_of(self.table, slice(len(times))), "time": [one.strftime(form) for one in times]},
                   "\t")

    def test_any_form_gives_the_bits_of_the_days_since_1970(self):
        self.write("days.csv", {**self.table, "time": [one.timestamp() / 86400 for one in self.times]})
        clean = self.train("--epochs 3", "days.csv")["checksum"]
        elsewhere = [one.astimezone(timezone(timedelta(hours=-6))) for one in self.times]
        for form, times in (("%Y-%m-%d %H:%M:%S", None), ("%Y-%m-%dT%H:%M:%S.000Z", None), ("%d.%m.%Y %H:%M", None),
                            ("%-m/%-d/%y %-I:%M %p", None), ("%d/%m/%Y %H:%M", None), ("%d-%b-%Y %H:%M", None),
                            ("%B %-d, %Y %H:%M", None), ("%Y/%m/%d %H:%M%z", elsewhere)):
            self.write_dates("table.csv", form, times)
            self.assertEqual(self.train("--epochs 3")["checksum"], clean, form)

    def test_the_day_is_told_from_the_month_or_they_are_refused(self):
        early = [one.replace(day=one.day % 12 + 1) for one in self.times]
        for form in "%d/%m/%Y", "%m/%d/%Y":
            self.write_dates("table.csv", form)
            self.train("--save e.json --epochs 3")
            self.write_dates("early.csv", form, early)
            self.write_dates("plain.csv", "%Y-%m-%d", early)
            self.assertEqual(self.json("apply e.json --data early.csv"), self.json("apply e.json --data plain.csv"))
        self.refuses(self.line(data="early.csv"), "early.csv: column 1 (time)", "its day or its month")
        self.write_dates("short.csv", "%y-%m-%d", early)
        self.refuses(self.line(data="short.csv"), "its day or its year")
        for last, causes in ("03/25/2019", ["'25/03/2019' has its day first"]), ("soon", ["bad.csv:401", "not a date"]):
            self.write("bad.csv", {**self.table, "time": ["25/03/2019"] * 399 + [last]})
            self.refuses(self.line(data="bad.csv"), *causes)


if __name__ == "__main__":
    unittest.main()
