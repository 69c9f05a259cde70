"""No output replaces an input, another output, a file of another kind, or measurements that it does not renew."""

import json
import os
import shutil
import unittest

import numpy as np

from program import MODERN_MACHINE, ROOT, has_workload, if_mpi
from studies import StudyTest, rows_of

FIXTURES = ROOT / "tests/fixtures"
ADVISE = "advise recording t --machine m.json --cores 4 --hosts a,b,c,d"
HEAT = "run heat --size 8x8 --steps 2"
# A command's line up to its output, with the workload that it needs.
WRITERS = [("heat", "fit --link network=plain.log -o"), ("heat", "probe --seconds 0 -o"), ("heat", f"{HEAT} --output"),
           ("heat", "export t --perfetto"), ("heat", "report m.json -o"), ("recording", f"{ADVISE} -o"),
           ("recording", f"{ADVISE} --hostfile"), ("matmul", "run matmul --size 4 -o"),
           ("matvec", "run matvec --size 4 -o"), ("rlnc", "run rlnc --friedman 20 --epochs 1 --save"),
           ("rlnc", "apply e.json --data d.csv -o"), ("mlfit", "run mlfit --events 5000 -o"),
           ("mlfit", "run mlfit --events 5000 --save-events")]


class OutputTest(StudyTest):
    def setUp(self):
        super().setUp()
        shutil.copy(MODERN_MACHINE, self.folder / "m.json")
        shutil.copy(FIXTURES / "cases/plain.log", self.folder)
        shutil.copytree(FIXTURES / "trace-1", self.folder / "t")
        (self.folder / "d.csv").write_text("x,y\n" + "".join(f"{i},{i * i}\n" for i in range(12)))

    def keeps(self, line, *causes, **how):
        """It is refused, and no file changes."""
        def contents():
            return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}

        before = contents()
        self.refuses(line, *causes, **how)
        self.assertEqual(contents(), before)


class EveryOutput(OutputTest):
    def test_replaces_its_own_kind_and_no_other(self):
        if has_workload("rlnc"):
            self.text("run rlnc --data d.csv --target y --epochs 1 --save e.json")
        writers = [line for workload, line in WRITERS if has_workload(workload)]
        for number, line in enumerate(writers):
            self.text(f"{line} out{number}")
        (self.folder / "notes.html").write_text("<!DOCTYPE html>\n<p>Mine")
        kind = {line: "machine" if line[:3] in ("fit", "pro") else "array" if " --size" in line else line
                for line in writers}
        for number, line in enumerate(writers):
            with self.subTest(line):
                self.text(f"{line} out{number}")
                others = [f"out{i}" for i, other in enumerate(writers) if kind[other] != kind[line]]
                for name in ["d.csv", "notes.html", "t/rank-1.trace"] + others[number % 3::3]:
                    self.keeps(f"{line} {name}", name, "overwrite")
                self.keeps(f"{line} absent/out", "absent/out")

    @unittest.skipUnless(has_workload("recording"), "needs the recording workload")
    def test_spares_inputs_by_any_name_and_other_outputs(self):
        self.text(f"{ADVISE} -o ranks")
        (self.folder / "link").symlink_to("ranks")
        (self.folder / "later").symlink_to("new")
        for options in "-o t/rank-0.trace", "--hostfile t/rank-9.trace", "--placement ranks -o link":
            self.keeps(f"{ADVISE} {options}", "overwrite an input")
        for line in (f"{ADVISE} -o new --hostfile ./new", f"{ADVISE} -o new --hostfile later",
                     f"{HEAT} --trace new --output new", f"{HEAT} --trace t --output t/rank-5.trace",
                     "export t --perfetto new --otf2 new"):
            self.keeps(line, "overwrite each other")

    def test_spares_data_that_looks_like_its_own(self):
        events = np.random.default_rng(1).normal(size=(30, 1))
        np.save(self.folder / "measured.npy", events)
        (self.folder / "measured.csv").write_text("x\n" + "".join(f"{float(x)!r}\n" for x in events[:, 0]))
        np.save(self.folder / "counts.npy", np.ones((8, 8), int))
        np.save(self.folder / "records.npy", np.ones(3, [("x", "f8")]))
        for name in "counts.npy", "records.npy":
            self.keeps(f"{HEAT} --output {name}", name)
        if has_workload("recording"):
            (self.folder / "words").write_text("numpy\nscipy\n")
            self.keeps(f"{ADVISE} --hostfile words", "words")
        for ending in ("npy", "csv") if has_workload("mlfit") else ():
            line = f"run mlfit --model {FIXTURES / 'cases/m.toml'} --events 50 --save-events"
            self.keeps(f"{line} measured.{ending}", "measured")
            for seed in 1, 2:
                self.text(f"{line} toy.{ending} --seed {seed}")
        if has_workload("mlfit"):
            np.testing.assert_array_equal(np.load(self.folder / "toy.npy")[:, 0],
                                          np.loadtxt(self.folder / "toy.csv", skiprows=1))

    def test_a_colon_in_a_folders_name(self):
        (self.folder / "run-12:30").mkdir()
        romio = {"OMPI_MCA_io_ompio_priority": 1}  # so that Open MPI takes ROMIO, if it was built with it
        for ranks in None, if_mpi(2):
            line = f"{HEAT} --output run-12:30/u{ranks}.npy --checkpoint run-12:30/state{ranks}"
            first = self.json(line, ranks=ranks, **romio)
            self.assertEqual(np.load(self.folder / f"run-12:30/u{ranks}.npy").max(), first["result"]["max"])
            self.assertEqual(self.json(line, ranks=ranks, **romio)["checksum"], first["checksum"])


class Measurements(OutputTest):
    def test_a_machine_file_gives_way_only_to_one_that_renews_it(self):
        for line in "fit --link network=plain.log -o m.json", "probe -o m.json --seconds 500":
            self.keeps(line, "m.json", "'shared' link", "--append", "--replace", timeout=60)
        self.assertEqual(list(self.json("fit --link network=plain.log -o m.json --replace")["links"]), ["network"])
        self.keeps("fit --link network=plain.log -o d.csv --replace", "not a machine file")
        self.text("probe -o m.json --append --seconds 0")
        self.keeps("fit --link network=plain.log -o m.json", "compute cost(s)")

    def test_a_new_ping_pong_keeps_the_nodes_link(self):
        machine = self.json("fit --link network=plain.log")
        machine["links"]["network"]["node_link"] = {"segments": [{"from_bytes": 0, "beta": 0, "tau": 1e-10}]}
        (self.folder / "m.json").write_text(json.dumps(machine))
        self.keeps("fit --link network=plain.log -o m.json", "node_link")
        self.assertIn("node_link", self.json("fit --link network=plain.log -o m.json --append")["links"]["network"])

    def test_appending_keeps_the_users_comments(self):
        (self.folder / "m.json").write_text('// from the vendor\n{"format": "halocline-machine/1", /* "ours" */\n'
                                            '"name": "a\\"//b"} // last')
        machine = self.json("fit --link network=plain.log -o m.json --append")
        self.assertEqual((machine["name"], machine["comments"]), ('a"//b', ["from the vendor", '"ours"', "last"]))

    def test_a_tour_spares_the_users_files(self):
        (self.folder / "mine").mkdir()
        for source, name in ("m.json", "machine.json"), ("d.csv", "field.npy"), ("d.csv", "tour.json"):
            shutil.copy(self.folder / source, self.folder / "mine" / name)
            self.keeps("tour -o mine", name)
            os.remove(self.folder / "mine" / name)

    def test_an_import_gives_way_only_to_one_that_renews_it(self):
        def write(name, rows):
            (self.folder / name).write_text("ranks,time\n" + rows)
            return f"scale --strong --timings {name} -o s"

        self.text(write("a.csv", "1,9\n2,5\n"))
        for line in (write("b.csv", "1,8\n2,4\n"), write("a.csv", "4,3\n"),
                     "scale heat --size 8x8 --strong --layouts 1x1x1 -o s"):
            self.keeps(line, "another study")
        self.text(write("a.csv", "1,9\n2,5\n") + " --time-unit min --cores-per-node 1")
        self.text(write("a.csv", "1,9\n2,5\n"))
        self.assertEqual(rows_of(self.json(write("a.csv", "1,9\n2,4.5\n")))["1x2x1"]["seconds"], 4.5)
        self.assertEqual(len(rows_of(self.json(write("all.csv", "1,9\n2,4.5\n4,3\n")))), 3)

    @unittest.skipUnless(has_workload("mlfit"), "this build lacks mlfit")
    def test_a_valid_fit_gives_way_only_to_another(self):
        self.text("run mlfit --events 5000 -o fit.json")
        valid = (self.folder / "fit.json").read_text()
        done = self.launch("run mlfit --events 2 -o fit.json")
        self.assertRegex(done.stderr, "not valid.*fit.json keeps the valid fit")
        self.assertEqual((done.returncode, (self.folder / "fit.json").read_text()), (1, valid))
        self.keeps("run mlfit --events 5000 --evaluations 1 -o fit.json", "fit.json")
        self.launch("run mlfit --events 2 -o new.json")
        self.assertFalse(json.loads((self.folder / "new.json").read_text())["valid"])


class Inputs(OutputTest):
    def test_a_study_does_not_go_on_with_other_data(self):
        np.save(self.folder / "u.npy", np.ones((20, 20)))
        self.text("scale heat --input u.npy --strong --layouts 1x1x1 --repeats 1 -o s")
        np.save(self.folder / "u.npy", np.ones((10, 10)))
        self.keeps("scale -o s --repeats 2", "u.npy has changed")
        self.assertEqual(self.json("scale -o s")["failed"], 0)
        np.save(self.folder / "u.npy", np.ones((20, 20)))
        self.assertEqual(len(rows_of(self.json("scale -o s --repeats 2"))["1x1x1"]["all_seconds"]), 2)

    def test_a_programs_inputs_count_and_its_outputs_do_not(self):
        self.script("p", 'date +%N >"$2"')
        self.text("scale --strong --layouts 1x1x1 --repeats 2 -o s -- ./p --in=d.csv log")
        self.text("scale -o s --repeats 3")
        (self.folder / "d.csv").write_text("x,y\n")
        self.keeps("scale -o s --repeats 4", "d.csv has changed")
        self.text("scale --strong --layouts 1x1x1 --repeats 1 -o shell -- sh -c 'cat <plain.log'")
        (self.folder / "plain.log").unlink()
        self.keeps("scale -o shell --repeats 2", "plain.log has changed")

    def test_a_run_that_read_other_contents_does_not_count(self):
        self.script("p", "exit 0")
        self.text("scale --strong --layouts 1x1x1 --repeats 2 -o s -- ./p d.csv")
        path = self.folder / "s/runs/1x1x1-2.json"
        run = json.loads(path.read_text())
        run["inputs"]["d.csv"] = "0 bytes, 0000000000000000"
        path.write_text(json.dumps(run))
        self.assertRegex(self.launch("scale -o s").stdout, "run 2 failed.*d.csv")
        self.assertEqual(self.json("scale -o s --retry")["failed"], 0)


if __name__ == "__main__":
    unittest.main()
