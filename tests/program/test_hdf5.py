"""heat and wave on HDF5 files, judged by h5py."""

import shutil
import unittest
from xml.etree import ElementTree

import numpy as np

from program import MODERN_MACHINE, ROOT, ProgramTest, cached, skip_all
from references import plain_heat

try:
    import h5py
except ImportError:
    h5py = None


class Hdf5(ProgramTest):
    def save(self, name, **datasets):
        with h5py.File(self.folder / name, "w") as file:
            for key, given in datasets.items():
                file.create_dataset(key, **(given if isinstance(given, dict) else {"data": given}))

    def load(self, name, dataset="u"):
        with h5py.File(self.folder / name) as file:
            return file[dataset][...], dict(file.attrs)

    def test_a_field_written_on_4_ranks_restarts_on_3_with_the_same_bits(self):
        whole = self.json("run heat --size 61x47x13 --steps 30 --output whole.npy")
        self.text("run heat --size 61x47x13 --steps 12 --output u.h5", ranks=[2, 2])
        rest = self.json("run heat --input u.h5 --steps 18 --output u.h5", ranks=3)
        field, attributes = self.load("u.h5")
        self.assertEqual(field.tobytes(), np.load(self.folder / "whole.npy").tobytes())
        self.assertEqual((rest["checksum"], attributes["step"]), (whole["checksum"], 30))
        self.assertLess((self.folder / "u.h5").stat().st_size, field.nbytes + 8192)

        mesh = ElementTree.parse(self.folder / "u.xmf").find("Domain/Grid")
        self.assertEqual(mesh.find("Topology").get("Dimensions"), "62 48 14")
        self.assertEqual(mesh.find("Attribute/DataItem").text, "u.h5:/u")
        (self.folder / "run.json").write_text(self.text("run heat --size 20x30 --output v.h5 --json"))
        self.text("report run.json -o report.html")
        self.assertIn("20 x 30 cells", (self.folder / "report.html").read_text())

    def test_h5pys_datasets_however_they_are_stored(self):
        u = np.random.default_rng(0).integers(0, 2000, (900, 700)).astype(float)
        ways = {"plain": {}, "chunked": {"chunks": (37, 700)}, "big_endian": {"dtype": ">f4"}, "half": {"dtype": "f2"},
                "whole": {"dtype": "u2", "scaleoffset": 0}, "growing": {"maxshape": (None, 700)},
                "in/a/group": {"chunks": (800, 9), "compression": "gzip", "shuffle": True, "fletcher32": True}}
        self.save("in.h5", **{name: {"data": u, **how} for name, how in ways.items()})
        np.save(self.folder / "u.npy", u)
        expected = self.json("run heat --input u.npy --steps 2 --output out.npy")["checksum"]
        np.testing.assert_allclose(np.load(self.folder / "out.npy"), plain_heat(u, 2), rtol=1e-13)
        for name, ranks in zip(ways, [None, 2, None, None, 2, None, [1, 2]]):
            self.assertEqual(self.json(f"run heat --input in.h5:/{name} --steps 2", ranks=ranks)["checksum"],
                             expected, name)
        predicted = self.json(f"predict heat --input in.h5:plain --machine {MODERN_MACHINE} --layout 1x2x1 "
                              "--work-seconds 1")
        self.assertEqual(predicted["size"], [900, 700])

    def test_wave(self):
        speeds = np.random.default_rng(0).uniform(1500, 3000, (40, 50))
        np.save(self.folder / "v.npy", speeds)
        self.save("v.h5", vp={"data": speeds, "compression": "gzip"})
        self.text("run wave --speeds v.npy --steps 40 --output u.npy --traces t.npy")
        run = self.json("run wave --speeds v.h5 --steps 40 --output u.h5:pressure --traces t.h5", ranks=3)
        field, attributes = self.load("u.h5", "pressure")
        np.testing.assert_array_equal(field, np.load(self.folder / "u.npy"))
        np.testing.assert_array_equal(self.load("t.h5", "traces")[0], np.load(self.folder / "t.npy"))
        self.assertEqual((attributes["time"], attributes["spacing"][0]), (40 * run["time_step"], 10))
        with h5py.File(self.folder / "v.h5", "a") as file:
            file.attrs["spacing"] = 2.5
        self.assertEqual(self.json("run wave --speeds v.h5 --steps 1")["spacing"], 2.5)

    def test_the_stored_format(self):
        shutil.copy(ROOT / "tests/fixtures/fields-1.h5", self.folder)
        self.text("run heat --input fields-1.h5:u --steps 0 --output u.h5", ranks=2)
        field, attributes = self.load("u.h5")
        np.testing.assert_array_equal(field, np.arange(12).reshape(3, 4))
        self.assertEqual([np.asarray(attributes[key]).tolist() for key in ("step", "time", "origin", "spacing")],
                         [7, 0.25, [1, 2, 0], [0.5, 4, 1]])

    def test_bad_files(self):
        u = np.random.default_rng(0).random((200, 200))
        self.save("many.h5", u=u, v={"data": u, "compression": "lzf"}, z=u * 1j, line=u[0], text=[[b"a"]], none=u[:0])
        self.save("packed.h5", u={"data": u, "compression": "gzip", "chunks": (50, 200)})
        packed = (self.folder / "packed.h5").read_bytes()
        (self.folder / "short.h5").write_bytes(packed[:100000])
        (self.folder / "damaged.h5").write_bytes(packed[:-9000] + bytes(4000) + packed[-5000:])
        (self.folder / "text.h5").write_text("1 2\n3 4\n")
        self.save("newer.h5", u=u)
        with h5py.File(self.folder / "newer.h5", "a") as file:
            file.attrs["format"] = np.bytes_("halocline-fields/2")
        for name, cause in {"many.h5": "many.h5:u", "many.h5:w": "no dataset 'w'", "many.h5:z": "complex128",
                            "many.h5:line": "2 or 3 dimensions", "many.h5:text": "items of", "many.h5:none": "empty",
                            "many.h5:v": "lzf", "short.h5": "truncated", "damaged.h5": "cannot read",
                            "text.h5": "as HDF5", "absent.h5": "No such file", "newer.h5": "upgrade"}.items():
            ranks = 3 if name in ("many.h5", "many.h5:v", "damaged.h5") else None
            self.refuses(f"run heat --input {name} --output out.h5", name.partition(":")[0], cause, ranks=ranks)

    def test_no_output_takes_a_users_data_with_it(self):
        self.save("data.h5", u=np.ones((9, 9)), notes=[1, 2])
        (self.folder / "mine.xmf").write_text("<Xdmf/>")
        self.text("run heat --size 9x9 --output ours.h5:first")
        self.refuses("run heat --input data.h5:u --output data.h5", "overwrite")
        self.refuses("run heat --size 9x9 --output data.h5", "overwrite")
        self.refuses("run heat --size 9x9 --output ours.h5:second", "overwrite")
        for annotate in (lambda file: file.attrs.create("note", 1), lambda file: file["u"].attrs.create("unit", 1),
                         lambda file: file.create_group("notes")):
            self.text("run heat --size 9x9 --output noted.h5")
            with h5py.File(self.folder / "noted.h5", "a") as file:
                annotate(file)
            self.refuses("run heat --input noted.h5 --output noted.h5", "overwrite")
            (self.folder / "noted.h5").unlink()
        self.refuses("run heat --size 9x9 --output mine.h5", "mine.xmf", "overwrite")
        self.refuses("run wave --size 9x9 --output w.h5:u --traces w.h5:t", "each other")


if __name__ == "__main__":
    if cached("halocline_HAS_HDF5") != "ON" or h5py is None:
        skip_all("needs HDF5 and h5py")
    unittest.main()
