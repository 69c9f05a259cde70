"""The stencils as the manual states them."""

import numpy as np


def plain_heat(u, steps, rate=0.1, periodic=False):
    u = u.astype(np.float64)
    inside = (slice(1, -1),) * u.ndim
    for _ in range(steps):
        padded = np.pad(u, 1, mode="wrap" if periodic else "constant")
        neighbours = sum(np.roll(padded, side, axis)[inside] for axis in range(u.ndim) for side in (1, -1))
        u = u + rate * (neighbours - 2 * u.ndim * u)
    return u


WAVE_WEIGHTS = {2: [-2, 1], 4: [-5 / 2, 4 / 3, -1 / 12], 6: [-49 / 18, 3 / 2, -3 / 20, 1 / 90],
                8: [-205 / 72, 8 / 5, -1 / 5, 8 / 315, -1 / 560]}


def ricker(times, frequency):
    phase = (np.pi * (frequency * times - 1.2)) ** 2
    return (1 - 2 * phase) * np.exp(-phase)


def plain_wave(speeds, run, sources, receivers):
    """The final field and the traces, with the settings of a run's JSON."""
    weights, radius = WAVE_WEIGHTS[run["order"]], run["order"] // 2
    now, before, traces = np.zeros(speeds.shape), np.zeros(speeds.shape), []
    inside = (slice(radius, -radius),) * speeds.ndim
    for step in range(run["steps"]):
        padded = np.pad(now, radius, mode="wrap" if run["periodic"] else "constant")
        laplacian = sum(weights[abs(k)] * np.roll(padded, k, axis)[inside]
                        for axis in range(speeds.ndim) for k in range(-radius, radius + 1))
        now, before = 2 * now - before + (speeds * run["time_step"] / run["spacing"]) ** 2 * laplacian, now
        for cell in sources:
            now[cell] += ricker(step * run["time_step"], run["frequency"])
        traces.append([now[cell] for cell in receivers])
    return now, np.array(traces)
