"""ci/setup where it may not use apt, with a CMake that is told not to look for fmt outside the cache."""

import os
import shutil
import subprocess
import tarfile
import unittest

from program import ROOT, ProgramTest

TINY_FMT = """cmake_minimum_required(VERSION 3.21)
project(fmt NONE)
file(WRITE ${CMAKE_BINARY_DIR}/fmt-config.cmake "")
file(WRITE ${CMAKE_BINARY_DIR}/fmt-config-version.cmake "set(PACKAGE_VERSION 9)\\nset(PACKAGE_VERSION_COMPATIBLE 1)")
install(FILES ${CMAKE_BINARY_DIR}/fmt-config.cmake ${CMAKE_BINARY_DIR}/fmt-config-version.cmake DESTINATION share/fmt)
"""


class Setup(ProgramTest):
    def setup(self):
        cmake = self.folder / "bin/cmake"
        cmake.parent.mkdir(exist_ok=True)
        cmake.write_text(f"""#!/bin/sh
case "$*" in *survey*) [ -d {self.folder}/cache/prefix/share/fmt ] || set -- "$@" -DCMAKE_DISABLE_FIND_PACKAGE_fmt=ON
esac
exec {shutil.which("cmake")} "$@"
""")
        cmake.chmod(0o755)
        environment = dict(os.environ, PATH=f"{cmake.parent}:{os.environ['PATH']}", HALOCLINE_NO_APT="1",
                           HALOCLINE_CACHE=str(self.folder / "cache"), HALOCLINE_ARCHIVES=str(self.folder / "archives"))
        done = subprocess.run([ROOT / "ci/setup"], env=environment, capture_output=True, text=True, timeout=200)
        return done.returncode, done.stderr

    def test_lists_what_is_missing_and_builds_it_from_an_archive(self):
        status, errors = self.setup()
        self.assertEqual(status, 2)
        self.assertIn("apt-get install libfmt-dev", errors)
        self.assertIn(f"fmtlib/fmt in {self.folder}/archives", errors)

        (self.folder / "archives").mkdir()
        (self.folder / "CMakeLists.txt").write_text(TINY_FMT)
        with tarfile.open(self.folder / "archives/fmt-9.0.0.tar.gz", "w:gz") as archive:
            archive.add(self.folder / "CMakeLists.txt", "fmt-9.0.0/CMakeLists.txt")
        errors = self.setup()[1]
        self.assertIn("building fmt", errors)
        self.assertNotIn("libfmt-dev", errors)
        self.assertNotIn("fmt", self.setup()[1])


if __name__ == "__main__":
    unittest.main()
