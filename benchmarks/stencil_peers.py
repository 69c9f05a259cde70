#!/usr/bin/env python3
"""stencil_peers.py devito|halide STENCIL SIDE STEPS SETTING...: times a peer on a stencil of bench-stencils, and prints
JSON with each setting's updates a second. It uses OMP_NUM_THREADS threads.

A SETTING is a tile, such as 16x16, or 0 for none; for Halide, TILE/K also fuses K steps. Compiling and first touch are
not timed. On a small grid, each setting is also checked against NumPy."""

import importlib
import itertools
import json
import os
import sys
import time
import warnings
from collections.abc import Callable
from typing import Any

Offset = tuple[int, ...]
Run = Callable[[], float]

numpy: Any = importlib.import_module("numpy")
DICE = numpy.random.default_rng(1)
# By the number of axes along which a cell is off the centre:
WEIGHTS = {"5-point": (2, [0.6, 0.1]), "7-point": (3, [0.4, 0.1]), "27-point": (3, [0.38, 0.05, 0.02, 0.01])}


def weighted_sum(stencil: str, at: Callable[[Offset], Any], number: Callable[[float], Any] = float) -> Any:
    """With one multiplication for each weight."""
    dimensions, weights = WEIGHTS[stencil]
    terms = []
    for distance, weight in enumerate(weights):
        first, *rest = (at(offset) for offset in itertools.product((-1, 0, 1), repeat=dimensions)
                        if dimensions - offset.count(0) == distance)
        terms.append(number(weight) * sum(rest, first))
    return sum(terms[1:], terms[0])


def check(stencil: str, before: Any, after: Any, steps: int) -> None:
    """Compares the cells that the boundary has not reached."""
    if stencil in WEIGHTS and before.size < 1e6:
        for _ in range(steps):
            before = weighted_sum(stencil, lambda offset: numpy.roll(before, offset, range(len(offset))))
        core = (slice(steps, -steps),) * before.ndim
        numpy.testing.assert_allclose(after[core], before[core], rtol=1e-12)


def devito(stencil: str, shape: tuple[int, ...], steps: int) -> Callable[[str], Run]:
    dv: Any = importlib.import_module("devito")
    for key, value in {"language": "openmp", "log-level": "ERROR", "first-touch": True, "profiling": "basic"}.items():
        dv.configuration[key] = value
    dtype = numpy.float32 if stencil == "wave" else numpy.float64
    grid = dv.Grid(shape=shape, extent=tuple(n - 1.0 for n in shape), dtype=dtype)
    if stencil == "wave":
        u = dv.TimeFunction(name="u", grid=grid, space_order=8, time_order=2, save=dv.Buffer(2))
        c = dv.Function(name="c", grid=grid, space_order=0)
        c.data[:] = 0.05 + 0.05 * DICE.random(shape, dtype=dtype)
        update = 2 * u - u.backward + c * u.laplace
    else:
        u = dv.TimeFunction(name="u", grid=grid, space_order=1)
        update = weighted_sum(stencil, lambda by: u.subs({x: x + k * x.spacing for x, k in zip(grid.dimensions, by)}))
    u.data[:] = DICE.random(shape, dtype=dtype)

    def prepare(setting: str) -> Run:
        tile = [int(n) for n in setting.split("x") if int(n)]
        options = {"blocklevels": 1 if tile else 0, "blockinner": len(tile) == len(shape)}
        operator = dv.Operator(dv.Eq(u.forward, update), subs=grid.spacing_map, opt=("advanced", options))
        sizes = dict(zip((p.name for p in operator.parameters if p.name.endswith("blk0_size")), tile))
        before = numpy.array(u.data[1])
        operator.apply(time_m=1, time_M=2, **sizes)
        check(stencil, before, numpy.asarray(u.data[1]), 2)
        return lambda: float(sum(s.time for s in operator.apply(time_m=1, time_M=steps, **sizes).values())) / steps
    return prepare


def halide(stencil: str, shape: tuple[int, ...], steps: int) -> Callable[[str], Run]:
    os.environ["HL_NUM_THREADS"] = os.environ.get("OMP_NUM_THREADS", "1")
    hl: Any = importlib.import_module("halide")
    axes = [hl.Var(name) for name in "xyz"[:len(shape)]]  # the first is the contiguous one

    def prepare(setting: str) -> Run:
        tile, _, fused = setting.partition("/")
        depth = int(fused or 1)
        fields = [numpy.zeros([n + 2 * depth for n in shape], order="F") for _ in range(2)]
        fields[0][:] = DICE.random(fields[0].shape[:-1])[..., None] + DICE.random(fields[0].shape[-1])
        stages = [hl.ImageParam(hl.Float(64), len(shape), "u")]
        for _ in range(depth):
            stage = hl.Func()
            stage[axes] = weighted_sum(stencil, lambda by: stages[-1][[x + k for x, k in zip(axes, by)]],
                                       lambda weight: hl.cast(hl.Float(64), round(weight * 100)) / 100)
            stages.append(stage)
        source, *earlier, last = stages
        outer, inner, task = [hl.Var() for _ in axes], [hl.Var() for _ in axes], hl.Var()
        for split in zip(axes, outer, inner, map(int, tile.split("x")[::-1])):
            last.split(*split)
        last.reorder(*inner, *outer).vectorize(inner[0], 8).fuse(outer[-2], outer[-1], task).parallel(task)
        for stage in earlier:  # overlapped tiles, streamed along the slowest axis through a ring of planes
            stage.store_at(last, task if len(shape) == 2 else outer[0])
            stage.compute_at(last, inner[-1]).vectorize(axes[0], 8)
        last.compile_jit(hl.get_host_target().with_feature(hl.TargetFeature.NoAsserts))
        whole = [hl.Buffer(field) for field in fields]
        core = [hl.Buffer(field[(slice(depth, -depth),) * len(shape)]) for field in fields]
        for buffer in core:
            buffer.set_min([depth] * len(shape))

        def take(passes: int) -> float:  # the boundary is held fixed for a pass, which favours Halide slightly
            start = time.perf_counter()
            for done in range(passes):
                source.set(whole[done % 2])
                last.realize(core[1 - done % 2])
            return (time.perf_counter() - start) / (passes * depth)
        take(1)
        check(stencil, fields[0], fields[1], depth)
        return lambda: take(max(1, steps // depth))
    return prepare


def main() -> None:
    tool, stencil, side, steps, *settings = sys.argv[1:]
    warnings.filterwarnings("ignore", "The value of the smallest subnormal")
    shape = (int(side),) * (3 if stencil == "wave" else WEIGHTS[stencil][0])
    prepare = {"devito": devito, "halide": halide}[tool](stencil, shape, int(steps))
    print(json.dumps({setting: int(side) ** len(shape) / prepare(setting)() for setting in settings}))


if __name__ == "__main__":
    main()
