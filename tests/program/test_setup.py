"""ci/setup on machines that lack something, which scripts on the PATH pretend."""

import os
import shutil
import subprocess
import tarfile
import unittest

from program import ROOT, ProgramTest, write_script

TINY_FMT = """cmake_minimum_required(VERSION 3.21)
project(fmt NONE)
file(WRITE ${CMAKE_BINARY_DIR}/fmt-config.cmake "")
file(WRITE ${CMAKE_BINARY_DIR}/fmt-config-version.cmake "set(PACKAGE_VERSION 9)\\nset(PACKAGE_VERSION_COMPATIBLE 1)")
install(FILES ${CMAKE_BINARY_DIR}/fmt-config.cmake ${CMAKE_BINARY_DIR}/fmt-config-version.cmake DESTINATION share/fmt)
"""


class Setup(ProgramTest):
    def setup(self, scripts, **variables):
        (self.folder / "bin").mkdir(exist_ok=True)
        for name, text in scripts.items():
            write_script(self.folder / "bin" / name, text)
        environment = dict(os.environ, PATH=f"{self.folder}/bin:{os.environ['PATH']}",
                           HALOCLINE_CACHE=str(self.folder / "cache"), HALOCLINE_ARCHIVES=str(self.folder / "archives"),
                           **variables)
        done = subprocess.run([ROOT / "ci/setup"], env=environment, capture_output=True, text=True, timeout=200)
        return done.returncode, done.stderr

    def setup_without_fmt(self):
        cmake = f"""
case "$*" in *survey*) [ -d {self.folder}/cache/prefix/share/fmt ] || set -- "$@" -DCMAKE_DISABLE_FIND_PACKAGE_fmt=ON
esac
exec {shutil.which("cmake")} "$@"
"""
        return self.setup({"cmake": cmake}, HALOCLINE_NO_APT="1")

    def test_lists_what_is_missing_and_builds_it_from_an_archive(self):
        status, errors = self.setup_without_fmt()
        self.assertEqual(status, 2)
        self.assertIn("apt-get install libfmt-dev", errors)
        self.assertIn(f"fmtlib/fmt in {self.folder}/archives", errors)

        (self.folder / "archives").mkdir()
        (self.folder / "CMakeLists.txt").write_text(TINY_FMT)
        with tarfile.open(self.folder / "archives/fmt-9.0.0.tar.gz", "w:gz") as archive:
            archive.add(self.folder / "CMakeLists.txt", "fmt-9.0.0/CMakeLists.txt")
        errors = self.setup_without_fmt()[1]
        self.assertIn("building fmt", errors)
        self.assertNotIn("libfmt-dev", errors)
        self.assertNotIn("fmt", self.setup_without_fmt()[1])

    def test_gives_an_mpicc_its_headers_before_cmake_looks_at_it(self):
        has_headers = f"grep -q libopenmpi-dev {self.folder}/installed"
        scripts = {"mpicc": has_headers, "cmake": f'{has_headers} && mkdir "$4" && touch "$4/missing.txt"',
                   "apt-get": f'echo "$@" >>{self.folder}/installed', "sudo": '[ "$1" = -n ] || exec "$@"'}
        status, errors = self.setup(scripts, HALOCLINE_NO_APT="")
        self.assertEqual(status, 0, errors)
        self.assertIn("installing libopenmpi-dev", errors)
        self.assertNotIn("libopenmpi-dev", self.setup(scripts, HALOCLINE_NO_APT="")[1])


if __name__ == "__main__":
    unittest.main()
