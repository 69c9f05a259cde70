"""The package without a launcher, as in a notebook; and how a job of several ranks ends."""

import ast
import copy
import json
import pickle
import sys
import threading
import unittest
from pathlib import Path

import numpy as np

import halocline as hc
from program import HAS_MPI, MODERN_MACHINE, ROOT, ProgramTest, if_mpi, imb_log, launcher

HEAT = {"size": (2000, 1000), "steps": 50, "periodic": True, "work_seconds": 2}
HEAT_WORDS = "heat --size 2000x1000 --steps 50 --periodic --work-seconds 2"


class Models(ProgramTest):
    def test_predictions_and_advice_are_the_programs(self):
        machine = hc.read_machine(MODERN_MACHINE)
        expected = self.json(f"predict {HEAT_WORDS} --machine {MODERN_MACHINE} --layout 4x2x1")
        plain = json.loads(MODERN_MACHINE.read_text())
        for given in machine, MODERN_MACHINE, plain, pickle.loads(pickle.dumps(machine)):
            self.assertEqual(hc.predict("heat", machine=given, layout=(4, 2, 1), **HEAT), expected)
        advice = hc.advise("heat", machine=machine, cores=8, **HEAT)
        self.assertEqual(advice, self.json(f"advise {HEAT_WORDS} --machine {MODERN_MACHINE} --cores 8"))
        self.assertEqual(advice.layouts[0].predicted_seconds, advice["layouts"][0]["predicted_seconds"])

    def test_a_machine_is_fitted_changed_and_saved(self):
        sizes = 2 ** np.arange(3, 20)
        np.savetxt(self.folder / "net.csv", np.c_[sizes, 2 + sizes / 1e4], delimiter=",", header="size,time_us",
                   comments="")
        (self.folder / "imb.out").write_text(imb_log(8, lambda size: 4 + size / 200))
        machine = hc.fit(link={"network": self.folder / "net.csv"})
        np.testing.assert_allclose(machine.seconds("network", [0, 10 ** 6]), [2e-6, 102e-6], rtol=1e-5)
        both = hc.fit(log={"2x4": [self.folder / "imb.out"]}, machine=machine)
        self.assertEqual((both.links.network, "mpi_operations" in both, "mpi_operations" in machine),
                         (machine.links.network, True, False))

        slower = copy.deepcopy(machine)
        slower.links.network.segments[0].beta *= np.float32(100)
        before, after = (hc.predict("pattern", op="sendrecv", bytes=8, machine=one, layout="2x1x1")
                         for one in (machine, slower))
        self.assertGreater(after.predicted_seconds, 50 * before.predicted_seconds)
        slower.save(self.folder / "slower.json")
        self.assertAlmostEqual(hc.read_machine(self.folder / "slower.json").seconds("network", 0), 2e-4)

    def test_bad_input_is_an_exception_and_a_warning_a_warning(self):
        archer2 = hc.example_machine("archer2")
        for cause, call in {"not a workload": lambda: hc.predict("hat", machine=archer2, layout="1x1x1"),
                            "--colour": lambda: hc.predict("heat", machine=archer2, layout="1x1x1", colour=3),
                            "-absent.json": lambda: hc.read_machine("-absent.json"),
                            "^machine.json:": lambda: hc.advise("heat", machine={"format": 1}, cores=2),
                            "only archer": lambda: hc.example_machine("summit"),
                            "no 'loopback' link": lambda: archer2.seconds("loopback", 8),
                            "no-launcher": lambda: hc.probe("no-launcher -np 2"),
                            "absent": lambda: hc.read_trace(self.folder / "absent")}.items():
            with self.assertRaisesRegex(hc.InputError, cause):
                call()
        self.assertIsInstance(pickle.loads(pickle.dumps(hc.InputError("x"))), ValueError)
        with self.assertWarnsRegex(UserWarning, "of memory on a node"):
            hc.predict("heat", machine=archer2 | {"memory_bytes_per_node": 1e6}, layout="1x1x1", **HEAT)

    @unittest.skipUnless(HAS_MPI, "needs MPI")
    def test_jobs_start_from_a_process_that_has_mpi_running_and_their_traces_are_tables(self):
        self.assertEqual(hc.communicator().size, 1)
        self.call(*launcher(2), "true")
        machine = hc.probe(launcher(2), seconds=0)
        self.assertIn("window", machine.links)
        run = hc.run("heat", launcher(2), size="64x64", steps=10, depth=1, transport="message", trace=self.folder / "t")
        trace = hc.read_trace(self.folder / "t")
        self.assertEqual((len(trace.messages["bytes"]), trace.messages["bytes"].sum()),
                         (run.links.shared.messages, run.links.shared.bytes))
        self.assertTrue((trace.messages["sent_seconds"] <= trace.messages["received_seconds"]).all())
        label = hc.analyze(self.folder / "t").labels[0]
        self.assertAlmostEqual(trace.spans["seconds"][trace.spans["name"] == label.name].sum(), label.wall_seconds)
        self.assertEqual(trace.ranks["rank"].tolist(), [0, 1])


class Processes(ProgramTest):
    def script(self, text, ranks=None):
        (self.folder / "script.py").write_text("import halocline as hc\n" + text)
        return self.launch("-B script.py", program=sys.executable, ranks=ranks, timeout=60)

    def test_models_start_no_mpi(self):
        done = self.script("hc.example_machine('archer2').seconds('network', 8)\n"
                           "assert 'mca_' not in open('/proc/self/maps').read()")
        self.assertEqual(done.returncode, 0, done.stderr)

    def test_ranks_may_predict_and_may_end_with_different_plans(self):
        done = self.script("""grid = hc.Grid(40)
u = grid.zeros()
halo = hc.Halo(grid, u)
halo.exchange(u)
hc.predict("pattern", op="bcast", bytes=8, machine=hc.example_machine("archer2"), layout="2x4x1")
if grid.comm.rank == 0:
    import ctypes
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(halo))
""", if_mpi(3))
        self.assertEqual((done.returncode, done.stderr), (0, ""))

    def test_an_exception_on_one_rank_ends_the_job(self):
        done = self.script("world = hc.communicator()\nassert world.rank != 1, 'planted'\nworld.barrier()", 3)
        self.assertNotEqual(done.returncode, 0)
        self.assertIn("planted", done.stderr)

    def test_a_solver_on_another_thread_is_refused(self):
        grid, errors = hc.Grid((8, 8)), []
        hc.diffuse(grid, grid.zeros(), 1)

        def attempt():
            try:
                hc.diffuse(grid, grid.zeros(), 1)
            except hc.Error as error:
                errors.append(str(error))

        thread = threading.Thread(target=attempt)
        thread.start()
        thread.join()
        self.assertIn("only one thread", errors[0])


class Package(unittest.TestCase):
    def test_the_stubs_name_all_that_the_module_has(self):
        def names_in(body):
            return {getattr(node, "name", None) or getattr(getattr(node, "target", None), "id", None): node
                    for node in body}

        def public(names):
            return {name for name in names if name and not name.startswith("_")}

        stubs = names_in(ast.parse((Path(hc.__file__).parent / "_core.pyi").read_text()).body)
        self.assertLessEqual(public(vars(hc._core)), public(stubs))
        for name in public(vars(hc._core)):
            if isinstance(stubs[name], ast.ClassDef):
                self.assertEqual(public(vars(getattr(hc._core, name))), public(names_in(stubs[name].body)), name)

    def test_it_has_the_projects_version_and_the_manual_names_all_of_it(self):
        self.assertIn(f'version = "{hc.__version__}"', (ROOT / "pyproject.toml").read_text())
        manual = (ROOT / "docs/python.md").read_text()
        self.assertEqual([name for name in hc.__all__ if name not in manual and name != "__version__"], [])


if __name__ == "__main__":
    unittest.main()
