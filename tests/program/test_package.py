"""The package as a user gets it: made by CPack, unpacked elsewhere, and found by CMake."""

import re
import shutil
import tarfile
import unittest

from program import BUILD, ROOT, ProgramTest, cached, if_mpi


class Package(ProgramTest):
    def test_an_outside_project_builds_against_it(self):
        self.call(cached("CMAKE_CPACK_COMMAND"), "--config", BUILD / "CPackConfig.cmake", "-B", "package")
        archive, = (self.folder / "package").glob("halocline-*.tar.gz")
        with tarfile.open(archive) as package:
            top = package.getnames()[0].split("/")[0]
        self.call("tar", "xf", archive)
        shutil.rmtree(self.folder / "package")
        prefix = (self.folder / top).rename(self.folder / "moved")
        for path in prefix.rglob("*.cmake"):
            text = path.read_text().replace("${_IMPORT_PREFIX}/include/halocline/", "")  # ROOT may be /halocline
            self.assertNotIn(f"{ROOT}/", text, path)

        flags = cached("CMAKE_CXX_FLAGS_" + cached("CMAKE_BUILD_TYPE").upper())
        self.call(cached("CMAKE_COMMAND"), "-S", prefix / "share/doc/halocline/examples", "-B", "outside",
                  f"-DCMAKE_PREFIX_PATH={prefix}", f"-DCMAKE_CXX_COMPILER={cached('CMAKE_CXX_COMPILER')}",
                  "-DCMAKE_CXX_FLAGS=" + " ".join(re.findall(r"-fsanitize=\S+", flags)))
        self.call(cached("CMAKE_COMMAND"), "--build", "outside", "--parallel", "2")
        for example in (self.folder / "outside").glob("[0-9][0-9]_*"):
            self.assertNotEqual(self.text("", program=example, ranks=if_mpi(2)), "")
        self.assertIn("exact", self.text("", program=self.folder / "outside/01_stencil"))


if __name__ == "__main__":
    unittest.main()
