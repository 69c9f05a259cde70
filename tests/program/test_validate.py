import json
import statistics
import unittest

from program import HAS_MPI, ProgramTest, has_workload, skip_all

CURVE = {"segments": [{"from_bytes": 0, "beta": 1e-6, "tau": 1e-10}]}
VALIDATE = "validate --machine m.json --workloads matvec"


class Validate(ProgramTest):
    def write_machine(self, *links):
        (self.folder / "m.json").write_text(json.dumps({
            "format": "halocline-machine/1", "links": dict.fromkeys(links, CURVE), "compute": {"matvec": 1e-9}}))

    def test_starts_each_layout_and_tabulates_it_against_predict(self):
        self.write_machine("shared", "network")
        layouts = ["1x1x1", "1x2x1"][:min(self.json("topology")["nodes"][0]["cores"], 1 + HAS_MPI)]
        report = self.json(f"{VALIDATE} --repeats 3 --layouts {','.join(layouts)}")
        self.assertEqual([case["layout"] for case in report["cases"]], 2 * layouts)
        for case in report["cases"]:
            prediction = self.json(f"predict {case['case']} --machine m.json --layout {case['layout']}")
            for key in "predicted_seconds", "homogeneous_seconds":
                self.assertEqual(case[key], prediction[key])
            self.assertEqual(len(case["all_seconds"]), 3)
            measured = statistics.median(case["all_seconds"])
            self.assertAlmostEqual(case["error"], case["predicted_seconds"] / measured - 1)
        errors = [abs(case["error"]) for case in report["cases"]]
        self.assertAlmostEqual(report["median_error"], statistics.median(errors))

    def test_under_a_launcher_it_takes_that_layout(self):
        self.write_machine("shared", "network")
        text = self.text(f"{VALIDATE},heat --repeats 1 --emulate-nodes 2", ranks=4)
        self.assertIn("2x2x1 (emulated)", text)
        self.assertRegex(text, r"Not run:\n.*heat.*no compute cost")

    def test_names_what_stops_it(self):
        self.write_machine()
        self.refuses("validate --machine m.json --workloads heat --layouts 1x1x1", "no compute cost")
        self.refuses("validate --machine m.json --workloads app", "--workloads")
        self.refuses("validate --machine m.json --workloads balance --layouts 1x1x1", "no cases of 'balance'")
        self.refuses(VALIDATE + " --layouts 1x1x5000", "does not fit")
        self.refuses(VALIDATE, "'shared'", ranks=2)


if __name__ == "__main__":
    if not has_workload("matvec"):
        skip_all("this build has no matvec")
    unittest.main()
