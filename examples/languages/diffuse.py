"""Diffusion round a cylinder, as in diffuse.cpp.

    mpirun -np 2 python diffuse.py u.h5
"""

import sys

import numpy as np
from numpy.typing import NDArray

import halocline

NX, NY, STEPS = 60, 45, 40


def take_step(u: NDArray[np.float64]) -> None:
    u[1:-1, 1:-1] = ((u[:-2, 1:-1] + u[2:, 1:-1]) + (u[1:-1, :-2] + u[1:-1, 2:]) + u[1:-1, 1:-1]) / 5


i, j = np.ogrid[1:NX + 1, 1:NY + 1]
start = (7 * i + 13 * j) % 101 / 101

grid = halocline.Grid((NX, NY), periodic=(True, False))  # or with one of mpi4py's communicators
u = grid.zeros()
u[grid.owned] = start[grid.block]
halo = halocline.Halo(grid, u)
for _ in range(STEPS):
    halo.exchange(u)
    take_step(u)
total = halocline.exact_sum(u[grid.owned])
if len(sys.argv) > 1:
    halocline.write_fields(grid, sys.argv[1], {"u": u})

whole = np.pad(start, 1)
for _ in range(STEPS):
    whole[[0, -1]] = whole[[-2, 1]]
    take_step(whole)
wrong = int(halocline.exact_sum(u[grid.owned] != whole[1:-1, 1:-1][grid.block]))
if grid.comm.rank == 0:
    print(f"total {total:.16E}, {wrong} cells wrong")
sys.exit(wrong != 0)
