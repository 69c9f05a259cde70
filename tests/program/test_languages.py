"""The library for C and Fortran, as a user builds against an installation."""

import os
import re
import shlex
import subprocess
import unittest

import numpy as np

from program import BUILD, ROOT, ProgramTest, cached, need_virtual_cluster, skip_all

EXAMPLES = ROOT / "examples/languages"
HAS_FORTRAN = cached("halocline_HAS_FORTRAN") == "ON"
SANITIZERS = re.findall(r"-fsanitize=\S+", cached("CMAKE_CXX_FLAGS_" + cached("CMAKE_BUILD_TYPE").upper()))
UNCHECKED = """program unchecked
  use mpi_f08
  use halocline
  type(halocline_grid) :: grid
  call MPI_Init()
  call halocline_grid_create(grid, MPI_COMM_WORLD, [8, 8], halo_width=-2)
  print *, 'went on'
end program
"""


class Languages(ProgramTest):
    def setUp(self):
        super().setUp()
        self.call(cached("CMAKE_COMMAND"), "--install", BUILD, "--prefix", "first")
        self.prefix = (self.folder / "first").rename(self.folder / "moved")

    def compile(self, source):
        folder, = self.prefix.glob("lib*/**/pkgconfig")
        flags = subprocess.check_output(["pkg-config", "--cflags", "--libs", "halocline"], text=True,
                                        env=dict(os.environ, PKG_CONFIG_PATH=str(folder)))
        program = self.folder / source.name.replace(".", "-")
        self.call(cached("MPI_C_COMPILER" if source.suffix == ".c" else "MPI_Fortran_COMPILER"), "-O2",
                  "-ffp-contract=off",
                  source, *shlex.split(flags), *SANITIZERS, "-o", program)
        return program

    def test_pkg_config_suffices_and_every_language_gives_the_same_bits(self):
        said = self.text("cpp.npy", program="diffuse-cpp")
        programs = {"c": (self.compile(EXAMPLES / "diffuse.c"), "", [2, 1])}
        if HAS_FORTRAN:
            programs["fortran"] = (self.compile(EXAMPLES / "diffuse.f90"), "", [1, 3])
        if cached("halocline_HAS_PYTHON") == "ON":
            programs["python"] = (cached("halocline_interpreter"), f"-B {EXAMPLES}/diffuse.py", [1, 1])
        for name, (program, words, ranks) in programs.items():
            with self.subTest(name):
                self.assertEqual(self.text(f"{words} {name}.npy", program=program, ranks=ranks,
                                           PYTHONPATH=BUILD / "python"),
                                 said)
                np.testing.assert_array_equal(np.load(self.folder / f"{name}.npy"), np.load(self.folder / "cpp.npy"))
        self.refuses("absent/u.npy", "absent/u.npy", program=programs["c"][0], ranks=3)

    @unittest.skipUnless(HAS_FORTRAN and cached("halocline_HAS_HDF5") == "ON", "needs Fortran and HDF5")
    def test_hdf5_has_fortrans_axes_reversed(self):
        import h5py
        self.text("fortran.h5", program="diffuse-fortran", ranks=2)
        self.text("cpp.npy", program="diffuse-cpp")
        with h5py.File(self.folder / "fortran.h5") as file:
            np.testing.assert_array_equal(file["u"][...].T, np.load(self.folder / "cpp.npy"))

    @unittest.skipUnless(HAS_FORTRAN, "needs Fortran")
    def test_without_stat_an_error_ends_the_job_with_one_message(self):
        (self.folder / "unchecked.f90").write_text(UNCHECKED)
        self.refuses("", "-2", program=self.compile(self.folder / "unchecked.f90"), ranks=3)

    def test_a_cmake_project_needs_no_cpp_and_sees_only_our_names(self):
        self.call(cached("CMAKE_COMMAND"), "-S", EXAMPLES, "-B", "outside", f"-DCMAKE_PREFIX_PATH={self.prefix}",
                  "-DCMAKE_DISABLE_FIND_PACKAGE_Kokkos=ON", "-DCMAKE_EXE_LINKER_FLAGS=" + " ".join(SANITIZERS))
        self.call(cached("CMAKE_COMMAND"), "--build", "outside")
        self.assertNotIn("CMAKE_CXX_COMPILER:", (self.folder / "outside/CMakeCache.txt").read_text())
        for name in ["c", "fortran"][:1 + HAS_FORTRAN]:
            self.assertIn(" 0 cells wrong", self.text("", program=self.folder / f"outside/diffuse-{name}", ranks=2))
        names = subprocess.check_output(["nm", "-D", "--defined-only", "-j", BUILD / "lib/libhalocline.so"], text=True)
        self.assertEqual([name for name in names.split() if not name.lstrip("_").startswith("halocline_")], [])


if __name__ == "__main__":
    if cached("halocline_HAS_C") != "ON":
        skip_all("needs the library for C")
    need_virtual_cluster()
    unittest.main()
