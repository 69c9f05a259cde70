"""Halos and solvers from Python. Every rank of a launcher runs all of this."""

import gc
import math
import os
import tempfile
import threading
import unittest
import weakref

import numpy as np

import halocline as hc
from references import plain_heat, plain_wave

if os.environ["HALOCLINE_MPI4PY"] == "1":
    from mpi4py import MPI
    COMM = MPI.COMM_WORLD
else:
    COMM = None
WORLD = hc.communicator(COMM)
TYPES = ["f8", "f4", "c16", "i1", "u2", "i8", ">f8", "f2", "M8[s]", [("x", "f8"), ("O", "u1")]]


def converted(numbers, dtype):
    return numbers.astype("i8").astype(dtype)


def laid_out(dice, shape, dtype):
    """A view of zeros whose axes lie in any order, with gaps, and some of them backwards."""
    steps, order = dice.choice([1, 1, 2, -1], len(shape)), dice.permutation(len(shape))
    memory = np.zeros([abs(steps[axis]) * shape[axis] for axis in order], dtype).transpose(np.argsort(order))
    return memory[tuple(slice(None, None, step) for step in steps)]


def window(grid, padded, width):
    return padded[tuple(slice(first + width, first + width + count)
                        for first, count in zip(grid.origin, grid.padded_shape))]


class Halos(unittest.TestCase):
    def test_the_launcher_is_the_right_one(self):
        ranks = os.environ["HALOCLINE_EXPECTED_RANKS"].split("+")
        self.assertEqual((WORLD.size, WORLD.nodes), (sum(map(int, ranks)), len(ranks)))

    def test_any_view_of_any_type_is_filled_in_place_as_numpy_pads(self):
        for seed in range(40):
            dice, own_dice = np.random.default_rng(seed), np.random.default_rng([seed, WORLD.rank])
            shape, components = dice.integers(4, 9, dice.integers(1, 4)), dice.integers(1, 4, dice.integers(3))
            width, dtype, leading = int(dice.integers(4)), TYPES[seed % len(TYPES)], seed % 3 == 0
            grid = hc.Grid(shape, COMM, halo_width=width, periodic=True, corners=True)
            whole = dice.integers(1, 100, (*shape, *components))
            expected = window(grid, np.pad(whole, grid.ndim * [(width, width)] + len(components) * [(0, 0)], "wrap"),
                              width)
            u = laid_out(own_dice, (*grid.padded_shape, *components), dtype)
            u[grid.owned] = converted(whole[grid.block], dtype)
            moved = np.moveaxis(u, range(grid.ndim, u.ndim), range(len(components)))
            field = hc.components_first(moved) if leading else u
            hc.Halo(grid, field, transport=["window", "message"][seed % 2]).exchange(field)
            np.testing.assert_array_equal(u, converted(expected, dtype), f"seed {seed}")

    def test_walls_are_as_numpy_pads(self):
        grid, whole = hc.Grid((12, 13), COMM, halo_width=2, corners=True), np.arange(12 * 13.).reshape(12, 13)
        mixed = np.pad(np.pad(whole, [(2, 2), (0, 0)], "edge"), [(0, 0), (2, 2)], constant_values=(7, 8))
        for boundary, padded in [(hc.mirror(), np.pad(whole, 2, "symmetric")),
                                 (hc.Boundary(hc.value(8)).set(0, hc.zero_gradient()).set(1, hc.value(7), "lower"),
                                  mixed)]:
            u = grid.zeros()
            u[grid.owned] = whole[grid.block]
            hc.Halo(grid, u).exchange(hc.with_boundary(u, boundary))
            np.testing.assert_array_equal(u, window(grid, padded, 2))

    def test_steps_take_subsets_depths_and_halves(self):
        grid = hc.Grid.from_own_block(3 * WORLD.rank, 3 * WORLD.rank + 3, COMM, halo_width=2, periodic=True)
        u, v, nodes = grid.zeros(), grid.zeros(int), grid.staggered(True).zeros()
        halo = hc.Halo(grid, [u, v], nodes)
        u[grid.owned], nodes[:] = 1, 1
        with halo.start(u, depth=1) as step:
            step.progress()
        self.assertEqual(u.tolist(), [0, 1, 1, 1, 1, 1, 0])
        halo.start_accumulate("sum", [u, nodes]).finish()
        self.assertEqual((u[grid.owned].tolist(), nodes[2:5].tolist()), ([2, 1, 2], [2, 3, 3]))
        for part in [grid.interior, *grid.boundary]:
            v[part] += 1
        self.assertEqual(v.tolist(), [0, 0, 1, 1, 1, 0, 0])
        self.assertEqual(sum(sent.bytes for sent in halo.traffic.values()), 8 * (2 + 4 + 5) * (WORLD.size > 1))
        self.assertEqual(len(halo.connections), min(WORLD.size - 1, 2))

    def test_a_step_holds_its_arrays_only_until_it_finishes(self):
        grid = hc.Grid(40, COMM, periodic=True)
        u = grid.zeros()
        halo, alive = hc.Halo(grid, u), weakref.ref(u)
        step = halo.start(u)
        del u, halo
        gc.collect()
        self.assertIsNotNone(alive())
        step.finish()
        self.assertIsNone(alive())

    def test_other_threads_run_while_a_rank_waits(self):
        grid, released = hc.Grid(40, COMM, periodic=True), threading.Event()
        u = grid.zeros()
        halo = hc.Halo(grid, u)
        if COMM is None or WORLD.size == 1 or MPI.Query_thread() < MPI.THREAD_MULTIPLE:
            self.skipTest("needs ranks, and threads that may call MPI")
        if WORLD.rank == 0:  # only its other thread lets rank 1 come
            threading.Timer(0.1, lambda: (COMM.send(0, 1), released.set())).start()
        elif WORLD.rank == 1:
            COMM.recv(source=0)
        halo.exchange(u)
        self.assertTrue(WORLD.rank != 0 or released.wait(10))

    def test_index_lists_on_a_communicator_of_the_callers(self):
        comm = COMM and COMM.Split(WORLD.rank % 2)
        ranks = hc.communicator(comm)
        needed = np.random.default_rng(WORLD.rank).integers(0, 5 * ranks.size, 7)
        items = hc.IndexMap(range(ranks.rank, 5 * ranks.size, ranks.size), needed, comm)
        x = items.zeros("f4", 2)
        x[items.owned, 1] = items.ids[items.owned]
        hc.Halo(items, x).exchange(x)
        self.assertEqual(x[items.ghosts, 1].tolist(), needed.tolist())
        self.assertEqual((items.find(ranks.rank), items.find(-1)), (0, None))
        del items, ranks
        if comm:
            comm.Free()

    def test_sums_are_those_of_fsum(self):
        terms = np.random.default_rng(1).normal(size=(24, 50)) * 10. ** np.arange(-25, 25)
        self.assertEqual(hc.exact_sum(terms[WORLD.rank::WORLD.size, ::-1].T, COMM), math.fsum(terms.flat))
        self.assertEqual(hc.exact_sum(np.ma.array([1, 1e20], mask=[0, 1]), COMM), WORLD.size)

    def test_bad_input_is_an_exception_on_every_rank(self):
        grid, last = hc.Grid((9, 8), COMM), WORLD.rank == WORLD.size - 1
        u = grid.zeros()
        halo, frozen = hc.Halo(grid, u), u.copy()
        frozen.flags.writeable = False
        for cause, call in {"1 to 3 dimensions": lambda: hc.Grid((2, 2, 2, 2)), "integers": lambda: hc.Grid((2.5, 2)),
                            "halo_width has 3": lambda: hc.Grid((4, 4), halo_width=(1, 1, 1)),
                            "mpi4py's": lambda: hc.Grid(4, "world"), "list of integers": lambda: hc.IndexMap([.5], []),
                            "should have": lambda: hc.Halo(grid, u[2:] if last else u),
                            "objects": lambda: hc.Halo(grid, u.astype(object) if last else u),
                            "NumPy array, not a float": lambda: hc.Halo(grid, [1.5]),
                            "not a transport": lambda: hc.Halo(grid, u, transport="pigeon"),
                            "read-only": lambda: halo.exchange(frozen), "depth": lambda: halo.exchange(u, depth=(1,)),
                            "not a reduction": lambda: halo.accumulate("mean", u),
                            "items of 8 bytes": lambda: halo.accumulate("sum", u.view("M8[s]")),
                            "complex128": lambda: hc.exact_sum([1j if last else 1.]),
                            "must have 2 indices": lambda: hc.train(np.ones(3), np.ones(3)),
                            "was planned for": lambda: halo.exchange(grid.zeros("f4")),
                            "cannot hold": lambda: halo.exchange(hc.with_boundary(u.view("i8"), hc.value(0.5))),
                            "unstable": lambda: hc.diffuse(grid, u, 1, rate=0.3),
                            "float64": lambda: hc.diffuse(grid, grid.zeros("f4"), 1)}.items():
            with self.assertRaisesRegex(hc.InputError, cause):
                call()
        halo.exchange(u)

    def test_a_npy_file_is_numpys(self):
        grid, whole = hc.Grid((9, 8), COMM, order="F"), np.arange(9 * 8 * 2.).reshape(9, 8, 2)
        with tempfile.TemporaryDirectory(dir=".") as folder:
            path = (COMM.bcast(folder) if COMM else folder) + "/u.npy"
            u, v = grid.zeros("f4", 2), grid.zeros("f8", 2)
            u[grid.owned] = whole[grid.block]
            hc.write_fields(grid, path, u)
            np.testing.assert_array_equal(np.load(path), whole)
            hc.read_fields(grid, path, v)
            np.testing.assert_array_equal(u, v)


class Solvers(unittest.TestCase):
    def test_heat(self):
        for shape, order in ((31, 26), "C"), ((9, 12, 10), "F"):
            grid, whole = hc.Grid(shape, COMM, periodic=True, order=order), np.random.default_rng(0).random(shape)
            u = grid.zeros()
            u[grid.owned] = whole[grid.block]
            hc.diffuse(grid, u, 12, 0.125)
            np.testing.assert_allclose(u[grid.owned], plain_heat(whole, 12, 0.125, True)[grid.block], rtol=1e-13)

    def test_wave(self):
        grid, speeds = hc.Grid((40, 36), COMM), np.random.default_rng(0).uniform(1500, 2500, (40, 36))
        medium, sources, receivers = grid.zeros(), [(20, 18)], [(24, 18), (15, 20)]
        medium[grid.owned] = speeds[grid.block]
        shot = hc.propagate(grid, medium, 60, sources=sources, receivers=receivers, order=4)
        settings = {"order": 4, "steps": 60, "periodic": False, "spacing": 10} | shot._asdict()
        field, traces = plain_wave(speeds, settings, sources, receivers)
        np.testing.assert_allclose(shot.traces, traces, atol=1e-4 * abs(traces).max())
        np.testing.assert_allclose(shot.field[grid.owned], field[grid.block], atol=1e-4 * abs(field).max())

    @unittest.skipUnless(hasattr(hc._core, "multiply"), "needs Kokkos Kernels")
    def test_products(self):
        a, b = np.random.default_rng(0).random((2, 30, 30))
        for left, right in (a[::-1, :7], b[:, :7].T), (a, b[0]):
            product = hc.multiply(left, right, COMM) if WORLD.rank == 0 else hc.multiply(None, None, COMM)
            np.testing.assert_allclose(product, left @ right) if WORLD.rank == 0 else self.assertIsNone(product)

    @unittest.skipUnless(hasattr(hc._core, "fit"), "needs Minuit2")
    def test_a_gaussians_estimates_are_its_moments(self):
        x, model = np.random.default_rng(0).normal(1, 0.5, 4000), hc.Model()
        model.add_observable("x", -20, 20)
        model.add_parameter("n", 1, per_event=True)
        model.add_parameter("mean", 0.8)
        model.add_parameter("width", 1, limits=(0.1, 3))
        model.add_species("peak", "n", "gauss(mean, width)")
        fit = hc.fit(model, np.array_split(x, WORLD.size)[WORLD.rank], COMM)
        self.assertTrue(fit.valid, fit.failure)
        np.testing.assert_allclose(list(fit.values.values()), [4000, x.mean(), x.std()], rtol=1e-3)
        np.testing.assert_allclose(np.diag(fit.covariance), [4000, x.var() / 4000, x.var() / 8000], rtol=1e-2)

    @unittest.skipUnless(hasattr(hc._core, "train"), "needs Random123")
    def test_an_ensemble_learns(self):
        x = np.random.default_rng(0).uniform(-1, 1, (1000, 2))
        ensemble = hc.train(x, x[:, 0] * x[:, 1], COMM, learners=8, decay=0)
        self.assertLess(abs(ensemble.predict(x) - x[:, 0] * x[:, 1]).mean(), 0.03)


if __name__ == "__main__":
    unittest.main()
