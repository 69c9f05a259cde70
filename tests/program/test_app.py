import unittest

from program import MODERN_MACHINE, PAPER_MACHINE, ROOT, ProgramTest, has_workload, skip_all, without_typical

PAPER_HEAT = f"""steps = 100
[grid]
size = [480, 480]
blocks = [0, 1]
[[phase]]
halo_width = 1
exchange = "shifts"
seconds_per_cell = {1.894 / 480 / 480 / 100}
"""
MACHINE = {"format": "halocline-machine/1", "compute": {"copy": 1e-9},
           "links": {"network": {"segments": [{"from_bytes": 0, "beta": 1e-5, "tau": 1e-9}], "eager_bytes": 100}}}


class App(ProgramTest):
    def setUp(self):
        super().setUp()
        (self.folder / "m.json").write_text(without_typical(MACHINE))

    def predict(self, text, layout, machine="m.json", more=""):
        (self.folder / "app.toml").write_text(text)
        return self.json(f"predict app app.toml --machine {machine} --layout {layout} {more}")

    def test_the_papers_heat_described_gives_its_table(self):
        for layout, seconds in {"1x2x1": 0.949, "2x4x1": 0.246, "8x4x1": 0.070}.items():
            prediction = self.predict(PAPER_HEAT, layout, PAPER_MACHINE)
            self.assertAlmostEqual(prediction["predicted_seconds"] / seconds, 1, delta=0.05)

    def test_every_key_counts(self):
        text = (ROOT / "tests/fixtures/app-1.toml").read_text()
        self.assertEqual(self.predict(text, "4x1x1")["links"], {"network": {
            "messages": 8 * (12 + 15), "bytes": 8 * 30 * (12 * 2 * 3 * 4 + 15 * 8)}})
        alone = self.predict(text.replace("[4, 0]", "[0, 0]").replace("[true, false]", "false"), "1x1x4")
        self.assertAlmostEqual(alone["predicted_seconds"], 1200 * (12 * 1e-6 * (0.5 + 0.5 / 4) + 15 * 8 * 1e-9 / 4))
        self.assertEqual(alone["memory_bytes_per_node"], 100 * 44 * 32)

    def test_overlap_hides_a_long_message_only_with_polls(self):
        text = "[grid]\nsize = [200, 1000]\nblocks = [2, 1]\n[[phase]]\nhalo_width = 1\nseconds_per_cell = 1e-9\n"
        for more, seconds in ("", 118e-6), ("overlap = true", 118e-6), ("overlap = true\npolls = true", 100e-6):
            self.assertAlmostEqual(self.predict(text + more, "2x1x1")["predicted_seconds"], seconds)
        text = text.replace("[2, 1]", "[0, 1]")
        self.assertAlmostEqual(self.predict(text, "1x1x2", more="--work-seconds 8")["predicted_seconds"], 4)
        self.assertAlmostEqual(self.predict(text, "1x1x1", more="--size 10x10 --steps 1000")["predicted_seconds"], 1e-4)

    def test_advice_names_the_users_command_and_heeds_a_lack_of_threads(self):
        text = (ROOT / "examples/apps/ocean.toml").read_text()
        for first_line, threads in ("", {1, 2, 4, 7, 8, 14, 28, 56}), ("threaded = false\n", {1}):
            (self.folder / "app.toml").write_text(first_line + text)
            layouts = self.json(f"advise app app.toml --machine {MODERN_MACHINE} --cores 112 --max-nodes 2")["layouts"]
            self.assertEqual({entry["threads"] for entry in layouts}, threads)
            self.assertTrue(layouts[0]["srun"].endswith(" ./ocean global.nml"))

    def test_layers_that_leave_the_cache_are_read_again(self):
        def more_for_a_cell(side):
            text = f"[grid]\nsize = [10, {side}, {side}]\n[[phase]]\nhalo_width = 2\nseconds_per_cell = 1e-9\n"
            plain, stencil = (self.predict(text + more, "1x1x1", MODERN_MACHINE)["predicted_seconds"]
                              for more in ("", "stencil_fields = 3"))
            return (stencil - plain) / (10 * side * side)

        self.assertAlmostEqual(more_for_a_cell(30000) / (4 * 3 * 8 * 1e-10), 1, places=3)  # at a typical 10 GB/s
        self.assertLess(more_for_a_cell(10), more_for_a_cell(30000) / 3)

    def test_advice_says_what_placing_blocks_by_node_would_gain(self):
        text = ("threaded = false\n[grid]\nsize = [4480, 4480]\n{}\n"
                "[[phase]]\nhalo_width = 1\nfields = 500\nseconds_per_cell = 1e-9\n")
        advice = []
        for placed in "", "node_aware = true":
            (self.folder / "app.toml").write_text(text.format(placed))
            advice.append(self.json(f"advise app app.toml --machine {MODERN_MACHINE} --cores 896 --max-nodes 16"))
        before, after = (one["layouts"][0]["predicted_seconds"] for one in advice)
        self.assertGreater(advice[0]["node_aware_gain"], 0.1)
        self.assertAlmostEqual(advice[0]["node_aware_gain"], 1 - after / before)
        self.assertNotIn("node_aware_gain", advice[1])

    def test_levels_are_the_same_phase_on_coarser_grids(self):
        text = "[grid]\nsize = [{0}, {0}]\n[[phase]]\nhalo_width = 1\nseconds_per_cell = 1e-6\nlevels = {1}\n"
        whole = self.predict(text.format(64, 3), "4x1x1")
        each = [self.predict(text.format(side, 1), "4x1x1") for side in (64, 32, 16)]
        self.assertEqual(whole["links"]["network"], {"messages": 3 * 8, "bytes": 8 * 8 * (32 + 16 + 8)})
        self.assertAlmostEqual(whole["predicted_seconds"], sum(one["predicted_seconds"] for one in each))

    def test_formulas_groups_set_up_and_uneven_load(self):
        text = ('steps = 10\n[grid]\nsize = [60, 40]\nblocks = [3, 2]\n'
                '[[phase]]\nonce = true\nseconds = "2 ^ -1 + log2(ranks + 2) * (px - -1) / 2"\n'
                '[[phase]]\nseconds = "cells / 400"\nimbalance = 0.25\n'
                '[[phase]]\nrepeat = 0.5\nalltoallv = "nx * ny / members * 3"\nalong = "x"\n')
        prediction = self.predict(text, "6x1x1")
        self.assertEqual(prediction["links"], {"network": {"messages": 5 * 6 * 2, "bytes": 5 * 6 * 2 * 400}})
        self.assertAlmostEqual(prediction["predicted_seconds"], 6.5 + 12.5, places=2)
        for old, new, cause in [("cells /", "cell /", ":9: 'cell' is not a variable"), ("/ 400", "/", "at its end"),
                                ('"x"', '"z"', ":14:"), ("/ 400", "- 401", "comes to -1"),
                                ("size = [60, 40]\nblocks = [3, 2]", "shape = [3, 2]",
                                 ":8: 'cells / 400' counts cells")]:
            (self.folder / "app.toml").write_text(text.replace(old, new))
            self.refuses("predict app app.toml --machine m.json --layout 6x1x1", cause)

    def test_names_the_line_that_is_wrong(self):
        for old, new, *causes in [("halo_width", "halo_widht", "app.toml:6", "'halo_width'"),
                                  ("steps = 100", "steps = 1.5", "app.toml:1", "whole number"),
                                  ("steps = 100", "format = 'halocline-app/2'", "app.toml:1", "halocline-app/1"),
                                  ("halo_width = 1", "halo_width = [1, 1, 1]", "app.toml:6", "2 axes"),
                                  ("halo_width = 1", "", "app.toml:7", "no halo_width"),
                                  ("halo_width = 1", "halo_width = 500", "wider"),
                                  ("seconds_per_cell = ", "seconds_per_cell = -", "app.toml:8"),
                                  ('"shifts"', '"shift"', "app.toml:7", "'shifts'"),
                                  ("[480, 480]", "[480", "not valid TOML"),
                                  ("size = [480, 480]", "", "no size"), ("[0, 1]", "[3, 1]", "3")]:
            (self.folder / "app.toml").write_text(PAPER_HEAT.replace(old, new))
            self.refuses("predict app app.toml --machine m.json --layout 2x1x1", *causes)
        self.refuses("run app app.toml", "predict or advise")


if __name__ == "__main__":
    if not has_workload("app"):
        skip_all("this build has no app")
    unittest.main()
