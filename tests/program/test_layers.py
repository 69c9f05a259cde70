"""The build keeps the layers: each box compiles with the headers that it may use, and with no others."""

import json
import re
import shlex
import subprocess
import unittest
from graphlib import TopologicalSorter

from program import BUILD, ProgramTest

LAYERS = ["base", "mpi_models", "kernels", "comm", "solvers", "drivers"]


class Layers(ProgramTest):
    def compiles(self, box, header):
        """With the flags of the box's own sources."""
        commands = json.loads((BUILD / "compile_commands.json").read_text())
        entry = next(one for one in commands if f"/halocline-{box.replace('/', '-')}.dir/" in one["command"])
        (self.folder / "planted.cpp").write_text(f"#include {header}\n")
        flags = shlex.split(re.sub(r" -o .*", "", entry["command"]))
        done = subprocess.run([*flags, "-E", "-o", "/dev/null", self.folder / "planted.cpp"], cwd=entry["directory"],
                              capture_output=True)
        return done.returncode == 0

    def test_a_planted_breach_does_not_compile(self):
        for header, may, may_not in [
                ("<halocline/comm/communicator.hpp>", "solvers/heat", ["kernels/diffusion", "mpi_models/advice"]),
                ("<halocline/kernels/block.hpp>", "solvers/heat", ["comm/fields", "mpi_models/geometry"]),
                ("<halocline/mpi_models/box.hpp>", "comm/runtime", ["base", "mpi_models/machine"]),
                ("<halocline/comm/halo.hpp>", "solvers/heat", ["comm/exchange", "comm/probe"]),
                ("<halocline/solvers/heat/solver.hpp>", "drivers/workloads/heat", ["comm/probe", "drivers/cli"]),
                ('"runtime/detail/mpi.hpp"', "comm/exchange", ["solvers/heat", "drivers/launch"]),
                ('"common/detail/share_out.hpp"', "kernels/diffusion", ["solvers/heat"]),
                ('"workloads/options.hpp"', "drivers/study", ["drivers/formats", "drivers/report", "solvers/heat"])]:
            self.assertTrue(self.compiles(may, header), f"{header} in {may}")
            for box in may_not:
                self.assertFalse(self.compiles(box, header), f"{header} in {box}")
        self.assertFalse(self.compiles("drivers/workloads/heat", "<halocline/comm/detail/executor.hpp>"))

    def test_boxes_use_only_lower_layers_and_form_no_cycle(self):
        def box_of(view):
            return view.removeprefix("halocline-")

        uses = {}
        for entry in json.loads((BUILD / "compile_commands.json").read_text()):
            if box := re.search(r"/(halocline-(?:%s)[\w-]*)\.dir/" % "|".join(LAYERS), entry["command"]):
                seen = re.findall(r"/views/([\w-]+)/public", entry["command"])
                uses[box_of(box[1])] = {box_of(view) for view in seen if view != box[1]}
        self.assertGreater(len(uses), 25)
        TopologicalSorter(uses).prepare()
        for box, others in uses.items():
            layer, *_ = box.split("-")
            for other in {name.split("-")[0] for name in others}:
                self.assertLessEqual(LAYERS.index(other), LAYERS.index(layer), f"{box} uses {other}")
                self.assertNotEqual((layer, other), ("comm", "kernels"), box)


if __name__ == "__main__":
    unittest.main()
