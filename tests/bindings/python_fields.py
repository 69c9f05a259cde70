"""The library's HDF5 files, judged by h5py; and by ParaView, if it is installed."""

import importlib.util
import subprocess
import sys
import unittest

import numpy as np

import halocline as hc
from program import OWN_MOUNTS, ROOT, ProgramTest, cached, skip_all

TYPES = ["f4", "f8", "c8", "c16", "i1", "i2", "i4", "i8", "u1", "u8", "?"]
SHAPE = (7, 5, 6)
WRITER = f"""
grid = hc.Grid({SHAPE}, halo_width=2, periodic=(True, False, False), order="F")
def spread(whole, points=grid):
    u = points.zeros(whole.dtype, whole.shape[3:])
    u[points.owned] = whole[points.block]
    return u
wholes = dict(np.load("wholes.npz"))
nodes, leading = wholes.pop("nodes"), np.moveaxis(wholes.pop("leading"), 0, 3)
hc.write_fields(grid, "f.h5", {{name: spread(whole) for name, whole in wholes.items()}} |
                {{"nodes": spread(nodes, grid.staggered(True)),
                  "leading": hc.components_first(np.moveaxis(spread(leading), 3, 0))}},
                step=2 ** 60 + 1, time=0.5, origin=(1, 2, 3), spacing=0.25)
"""
PARAVIEW = """
import sys, numpy as np
from paraview import simple
from paraview.vtk.util.numpy_support import vtk_to_numpy
_, path, version = sys.argv
reader = simple.XDMFReader(FileNames=[path]) if version == "2" else simple.Xdmf3ReaderS(FileName=[path])
reader.UpdatePipeline()
data, seen = reader.GetClientSideObject().GetOutputDataObject(0), {}
parts = data.NewIterator() if data.IsA("vtkCompositeDataSet") else None
while data is not None:
    part = parts.GetCurrentDataObject() if parts else data
    for i in range(part.GetCellData().GetNumberOfArrays()):
        name = part.GetCellData().GetArrayName(i)
        seen[name], seen[name + " bounds"] = vtk_to_numpy(part.GetCellData().GetArray(i)), part.GetBounds()
    if not parts or parts.GoToNextItem() or parts.IsDoneWithTraversal():
        break
np.savez("seen.npz", **seen)
"""


class Fields(ProgramTest):
    def script(self, text, **how):
        (self.folder / "script.py").write_text("import numpy as np, halocline as hc\n" + text)
        return self.text("-B script.py", program=sys.executable, **how)

    def write_all_kinds(self):
        dice = np.random.default_rng(0)
        wholes = {np.dtype(kind).name: dice.integers(0, 100, SHAPE).astype(kind) for kind in TYPES}
        wholes |= {"tensor": dice.random((*SHAPE, 2, 2)), "v <&>": dice.random((*SHAPE, 3)),
                   "leading": dice.random((2, *SHAPE)), "nodes": dice.random((7, 6, 7))}
        wholes["complex64"] *= 1 + 2j
        np.savez(self.folder / "wholes.npz", **wholes)
        self.script(WRITER, ranks=4)
        return wholes

    def test_h5py_reads_ours_and_we_read_its(self):
        wholes = self.write_all_kinds()
        with h5py.File(self.folder / "f.h5") as ours, h5py.File(self.folder / "theirs.h5", "w",
                                                                libver="latest") as theirs:
            self.assertEqual((set(ours), ours.attrs["step"]), (set(wholes), 2 ** 60 + 1))
            for name, whole in wholes.items():
                self.assertEqual((ours[name].dtype, ours[name][...].tobytes()), (whole.dtype, whole.tobytes()), name)
                theirs.create_dataset(name, data=whole.astype(whole.dtype.newbyteorder()), compression="gzip")
            theirs.attrs.update(step=3, time="noon", format="ours")
        self.assertEqual(hc.list_fields(self.folder / "theirs.h5")["tensor"], ((*SHAPE, 2, 2), "float64"))
        self.script(f"""
grid, wholes = hc.Grid({SHAPE}), np.load("wholes.npz")
fields = {{name: grid.zeros(whole.dtype, whole.shape[3:])
          for name, whole in wholes.items() if whole.shape[:3] == {SHAPE}}}
assert hc.read_fields(grid, "theirs.h5", fields) == (3, 0, (0, 0, 0), (1, 1, 1))
assert len(fields) == 13 and all((u[grid.owned] == wholes[name][grid.block]).all() for name, u in fields.items())
""", ranks=3)

    @unittest.skipUnless(importlib.util.find_spec("paraview"), "needs ParaView")
    def test_both_readers_of_paraview_show_the_values_in_their_places(self):
        wholes = self.write_all_kinds()
        flat, q = np.arange(12.).reshape(3, 4), np.arange(24.).reshape(2, 3, 4)
        hc.write_fields(hc.Grid((3, 4), halo_width=0), self.folder / "flat.h5",
                        {"flat": flat, "q": hc.components_first(q)})
        (self.folder / "show.py").write_text(PARAVIEW)
        for version in "23":
            seen = {}
            for name in "f.xmf", "flat.xmf":
                self.call(sys.executable, "show.py", self.folder / name, version)
                seen |= np.load(self.folder / "seen.npz")
            expected = {name: whole for name, whole in wholes.items() if whole.dtype.kind in "fiu"
                        and name != "leading"}
            slabs = {"leading_1": wholes["leading"][1], "q_1": q[1]} if version == "2" else {}
            for name, whole in (expected | slabs | {"flat": flat}).items():
                np.testing.assert_array_equal(seen[name].ravel(), whole.ravel(), f"{name} in reader {version}")
            self.assertEqual(seen["float64 bounds"].tolist(), [3, 4.5, 2, 3.25, 1, 2.75])
            self.assertEqual(seen["nodes bounds"][:2].tolist(), [2.875, 4.625])

    def test_links_virtual_datasets_and_other_programs_attributes(self):
        grid, path = hc.Grid((3, 4), halo_width=0), self.folder / "f.h5"
        whole, u = np.arange(12.).reshape(3, 4), grid.zeros()
        with h5py.File(path, "w") as file:
            layout = h5py.VirtualLayout(whole.shape, float)
            layout[:] = h5py.VirtualSource(file.create_dataset("step10/u", data=whole))
            file.create_virtual_dataset("virtual", layout)
            file.create_dataset("packed", data=whole, compression="lzf")
            file["latest"] = h5py.SoftLink("/step10")
            file.attrs.update(step=2.7, spacing=0.5)
        with self.assertRaisesRegex(hc.InputError, "lzf"):
            hc.read_fields(grid, path, {"step10/u": u, "packed": grid.zeros()})
        self.assertFalse(u.any())
        for name in "latest/u", "virtual":
            self.assertEqual(hc.read_fields(grid, path, {name: (u := grid.zeros())}), (0, 0, (0, 0), (0.5, 0.5)))
            np.testing.assert_array_equal(u, whole)

    def test_the_stored_format(self):
        grid = hc.Grid((3, 4), halo_width=0)
        u, v = grid.zeros(), grid.zeros("c8", 2)
        self.assertEqual(hc.read_fields(grid, ROOT / "tests/fixtures/fields-1.h5", {"u": u, "flow/v": v}),
                         (7, 0.25, (1, 2), (0.5, 4)))
        np.testing.assert_array_equal(v, np.arange(12).reshape(3, 4, 1) * [1, 1j])

    def test_what_would_lose_something_is_refused(self):
        grid, path = hc.Grid(4, halo_width=0), self.folder / "f.h5"
        hc.write_fields(grid, path, {"x": np.full(4, 0.5), "n": np.full(4, 300), "big": np.full(4, 1e300)})
        before, x = path.read_bytes(), grid.zeros()
        for cause, call in {"cannot be read as int64": lambda: hc.read_fields(grid, path, {"x": grid.zeros(int)}),
                            "300 cannot be converted to int8": lambda: hc.read_fields(grid, path,
                                                                                      {"n": grid.zeros("i1")}),
                            "no dataset 'y'": lambda: hc.read_fields(grid, path, {"x": x, "y": grid.zeros()}),
                            "holds no step": lambda: hc.write_fields(grid, self.folder / "x.npy", x, time=1),
                            "holds one array": lambda: hc.write_fields(grid, self.folder / "x.npy", {"a": x, "b": x}),
                            "not in the path": lambda: hc.write_fields(grid, self.folder / "g.h5:x", x),
                            "beyond single": lambda: hc.read_fields(grid, path, {"big": grid.zeros("f4")}),
                            "the other's group": lambda: hc.write_fields(grid, path, {"a": x, "a/b": x})}.items():
            with self.assertRaisesRegex(hc.Error, cause):
                call()
        self.assertEqual((path.read_bytes(), x.any()), (before, False))
        self.assertEqual(sorted(one.name for one in self.folder.iterdir()), ["f.h5", "f.xmf"])

    def test_a_full_disk_leaves_the_old_file_whole(self):
        if subprocess.run([*OWN_MOUNTS, "true"]).returncode != 0:
            self.skipTest("needs mount namespaces")
        (self.folder / "disk").mkdir()
        self.script("""
import os
grid = hc.Grid((300, 300))
u = grid.zeros() + 1
hc.write_fields(grid, "disk/u.h5", u)
try:
    hc.write_fields(grid, "disk/u.h5", u + 1)
except hc.Error as error:
    assert "No space left" in str(error), error
grid.comm.barrier()
hc.read_fields(grid, "disk/u.h5", u)
assert (u == 1).all() and sorted(os.listdir("disk")) == ["u.h5", "u.xmf"]
""", ranks=3, outside=[*OWN_MOUNTS, "sh", "-c", 'mount -t tmpfs -o size=1m none disk && exec "$@"', "sh"])

    def test_no_rank_holds_more_than_its_share(self):
        grown = self.script("""
import resource
grid = hc.Grid((4000, 4000), order="F")
u = grid.zeros()
u[...] = 1
before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
for path in "u.h5", "u.npy":
    hc.write_fields(grid, path, u)
    hc.read_fields(grid, path, u)
print(f"{(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1024 / 122} ", end="")
""", ranks=2)
        self.assertLess(max(map(float, grown.split())), 0.4)  # of the whole field


if __name__ == "__main__":
    if cached("halocline_HAS_HDF5") != "ON" or not importlib.util.find_spec("h5py"):
        skip_all("needs HDF5 and h5py")
    import h5py
    unittest.main()
