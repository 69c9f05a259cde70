"""A small table with numbers and text, and stored ensembles in NumPy, for the tests of rlnc."""

import csv
import json

import numpy as np

from program import ProgramTest, has_workload, skip_all

if not has_workload("rlnc"):
    skip_all("this build has no rlnc")

LIFT = {"red": 0, "sea green": 40, "blue, dark": -25}


def members(path, table):
    """Each learner's predictions, by the manual's description of the file."""
    stored = json.loads(path.read_text())
    inputs = []
    for column in stored["columns"]:
        values = np.array(table[column["name"]])
        if "categories" in column:
            inputs += [values == category for category in column["categories"]]
        else:
            inputs.append(np.where(np.isnan(values), 0, (values - column["mean"]) / column["spread"]))
            inputs += [np.isnan(values)] if column.get("marks_gaps") else []

    def layer(weights, values):
        return np.array(weights) @ np.vstack([values, np.ones(values.shape[1])])

    outputs = [layer(one["output"], np.tanh(layer(one["hidden"], np.array(inputs)))) for one in stored["learners"]]
    return stored["target"]["mean"] + stored["target"]["spread"] * np.array(outputs)


def rows_of(table, chosen):
    return {name: np.array(values)[chosen] for name, values in table.items()}


class EnsembleTest(ProgramTest):
    def setUp(self):
        super().setUp()
        random = np.random.default_rng(1)
        time, width = 1.7e9 + 1000 * random.random(400), 1e-6 * random.normal(size=400)
        colour = random.choice(list(LIFT), 400)
        price = 500 + (time - 1.7e9) / 10 + 20 * np.sin(1e6 * width) + [LIFT[one] for one in colour]
        self.table = {"time": time, "price": price + random.normal(size=400), "colour": colour, "width": width}
        self.held = np.arange(400) % 5 == 4
        self.write("table.csv", self.table)

    def write(self, name, table, delimiter=",", encoding="utf-8", above="", mark="."):
        with open(self.folder / name, "w", newline="", encoding=encoding) as file:
            file.write(above)
            rows = ([str(cell).replace(".", mark) for cell in row] for row in zip(*table.values()))
            csv.writer(file, delimiter=delimiter).writerows([list(table), *rows])

    @staticmethod
    def line(options="", data="table.csv"):
        return f"run rlnc --data {data} --target price --learners 7 {options}"

    def train(self, options="", data="table.csv", **how):
        return self.json(self.line(options, data), **how)
