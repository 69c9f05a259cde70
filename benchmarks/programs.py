"""Debian's builds of MPI programs that others wrote, each with a small input. All run in the current folder.

They need lammps, libpetsc-real3.18-dev, libpetsc3.18-dev-examples, gromacs, python3-mpi4py-fft, hpcc,
python3-meep-openmpi and python3-matplotlib.
"""

import math
import re
import subprocess
from collections.abc import Callable
from pathlib import Path

Command = list[str]


def must(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True, timeout=600).stdout


def lammps(ranks: int) -> Command:
    """A liquid of 108,000 atoms."""
    script = Path(__file__).with_name("melt.lammps")
    return ["lmp", "-in", str(script), *"-log none -var cells 30 -var steps 60".split()]


def petsc(ranks: int) -> Command:
    """Its tutorial on Poisson's equation in 3D, with 97^3 points and four levels of multigrid."""
    if not Path("ex45").exists():
        source = next(Path("/usr/share/petsc").glob("*/share/petsc/examples/src/ksp/ksp/tutorials/ex45.c"))
        must("mpicc", "-O2", source, "-o", "ex45", *must("pkg-config", "--cflags", "--libs", "PETSc").split(), "-lm")
    return ("./ex45 -da_grid_x 13 -da_grid_y 13 -da_grid_z 13 -da_refine 3 -pc_type mg -ksp_type cg -ksp_rtol 1e-10 "
            "-mg_levels_pc_type jacobi -mg_coarse_ksp_type chebyshev -mg_coarse_ksp_max_it 10 "
            "-mg_coarse_pc_type jacobi -mg_coarse_ksp_norm_type none").split()


def hpcc(ranks: int) -> Command:
    """The whole suite, with HPL on the squarest grid."""
    rows = max(count for count in range(1, math.isqrt(ranks) + 1) if ranks % count == 0)
    settings = Path("/usr/share/doc/hpcc/examples/_hpccinf.txt").read_text()
    for key, count in ("Ps", rows), ("Qs", ranks // rows):
        settings = re.sub(rf"^2( +{key})", rf"{count}\1", settings, flags=re.MULTILINE)
    Path("hpccinf.txt").write_text(settings)
    Path("hpccoutf.txt").unlink(missing_ok=True)
    return ["hpcc"]


def gromacs(ranks: int) -> Command:
    """A box of 8 nm of water, with a reaction field."""
    if not Path("water.tpr").exists():
        Path("water.top").write_text('#include "oplsaa.ff/forcefield.itp"\n#include "oplsaa.ff/spce.itp"\n'
                                     "[ system ]\nwater\n[ molecules ]\n")
        Path("water.mdp").write_text("nsteps = 100\ndt = 0.0005\ncoulombtype = reaction-field\nrcoulomb = 0.8\n"
                                     "rvdw = 0.8\nnstlist = 20\nnstxout = 0\n")
        must(*"gmx solvate -cs spc216 -box 8 8 8 -o water.gro -p water.top".split())
        must(*"gmx grompp -f water.mdp -c water.gro -p water.top -o water.tpr -maxwarn 5".split())
    return "gmx_mpi -nobackup mdrun -s water.tpr -ntomp 1 -dlb no -pin off -noconfout".split()


def pencils(ranks: int) -> Command:
    """mpi4py-fft's transforms of 144^3 points, forth and back, on a 2D grid of ranks."""
    Path("transform.py").write_text(
        "from mpi4py import MPI\nfrom mpi4py_fft import PFFT, newDistArray\n"
        "fft = PFFT(MPI.COMM_WORLD, [144] * 3, dtype=complex, planner_effort='FFTW_ESTIMATE')\n"
        "u = newDistArray(fft, False, val=1)\nfor _ in range(30):\n    fft.backward(fft.forward(u), u)\n")
    return ["/usr/bin/python3", "transform.py"]


def meep(ranks: int) -> Command:
    """A pulse in an empty periodic box of 96^3 cells."""
    Path("pulse.py").write_text(
        "import meep\n"
        "source = meep.Source(meep.GaussianSource(1, fwidth=1), meep.Ez, meep.Vector3(0.1, 0.2, 0.3))\n"
        "meep.Simulation(meep.Vector3(8, 8, 8), 12, sources=[source], k_point=meep.Vector3()).run(until=4)\n")
    return ["/usr/bin/python3", "pulse.py"]


PROGRAMS: dict[str, Callable[[int], Command]] = {
    "lammps": lammps, "petsc": petsc, "gromacs": gromacs, "hpcc": hpcc, "mpi4py-fft": pencils, "meep": meep}
