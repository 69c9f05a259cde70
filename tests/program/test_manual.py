"""Runs the commands of the manual and of --help, as they are written.

In the manual those are the indented lines that begin with `halocline` or `mpirun`. Each page has a folder of its own,
which starts with the files that a reader is taken to have. A tutorial is run whole, in a shell that has only the
checkout's examples and build.
"""

import os
import re
import shutil
import subprocess
import unittest

import numpy as np

from program import BUILD, BIN, HAS_MPI, ROOT, ProgramTest, cached, has_workload, imb_log, skip_all, write_script

TUTORIALS = sorted(ROOT.glob("docs/tutorial-*.md"))
PAGES = [ROOT / "README.md", *sorted(set(ROOT.glob("docs/*.md")) - {*TUTORIALS, ROOT / "docs/README.md"})]
# Added unless the line has that option, to save time. The tour has a test of its own, so it only takes its options.
QUICKER = {"probe": ["--seconds 0"], "validate": ["--repeats 1", "--workloads matvec", "--layouts 1x1x1"],
           "scale": ["--repeats 1"], "tour": ["--help"]}


def commands_in(page, start="(?:halocline|mpirun) "):
    text = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL).replace("\\\n", " ")
    return [re.sub(r"\s+# .*", "", line) for line in re.findall(rf"^    ({start}.*)", text, re.MULTILINE)]


def quicker(line):
    for command, options in QUICKER.items():
        absent = " ".join(option for option in options if option.split()[0] not in line)
        line = re.sub(rf"(halocline {command}\b.*?)( -- |$)", rf"\1 {absent}\2", line, count=1)
    return line


class Manual(ProgramTest):
    def shell(self, line, folder):
        environment = {**os.environ, "PATH": f"{self.folder}/bin:{BIN}:{os.environ['PATH']}", "OMP_NUM_THREADS": "1"}
        done = subprocess.run(line, shell=True, cwd=folder, env=environment, capture_output=True, text=True,
                              stdin=subprocess.DEVNULL, timeout=200)
        self.assertEqual(done.returncode, 0, f"{line}\n{done.stderr}")

    def setUp(self):
        super().setUp()
        (self.folder / "bin").mkdir()
        # Through a link, MPICH's launcher would not find its helper.
        write_script(self.folder / "bin/mpirun", f'exec {shutil.which(os.environ["HALOCLINE_MPIEXEC"])} "$@"')
        write_script(self.folder / "bin/mpicc", f'exec {cached("MPI_C_COMPILER")} "$@"')

    def furnish(self):
        home = self.folder / "home"
        for name in "examples", "benchmarks":
            shutil.copytree(ROOT / name, home / name)
        shutil.copy(ROOT / "examples/apps/ocean.toml", home)
        for seed, name in [("model/fixture", "model.toml"), ("log/osu_latency", "osu_latency.log"),
                           ("log/imb", "imb.out"), ("log/osu_mbw_mr", "osu_mbw_mr.log"), ("matrix/drift", "drift.csv"),
                           ("timings/plain", "times.csv")]:
            shutil.copy(ROOT / "tests/fuzz/seeds" / seed, home / name)
        for nodes in 1, 2:
            (home / f"imb-{nodes}.out").write_text(imb_log(128 * nodes, lambda size: nodes * 4 + size / 200))
        write_script(home / "solver", "exec halocline run heat --size 64x64 --transport message")
        dice = np.random.default_rng(0)
        for name in "u", "A", "B":
            np.save(home / name, dice.random((40, 40)))
        x = dice.random((200, 2))
        for name, target in ("table", "price"), ("concrete", "strength"), ("new", "unused"):
            np.savetxt(home / f"{name}.csv", np.c_[x, x @ [2, 1]], delimiter=",", header=f"a,b,{target}")
        for name in "dimuons", "pass", "fail":
            masses = np.r_[dice.normal(3.68, 0.03, 1000), dice.uniform(3.5, 3.9, 3000)]
            np.savetxt(home / f"{name}.csv", masses, header="M")
        counts, edges = np.histogram(masses, 40, (3.5, 3.9))
        np.savetxt(home / "histogram.csv", np.c_[edges[:-1], counts], delimiter=",", header="M,n")
        for line in ["mpirun -np 2 halocline probe -o machine.json --seconds 0",
                     "halocline fit --link network=osu_latency.log --append -o machine.json",
                     "mpirun -np 2 halocline run heat --size 64x64 --trace run.trace",
                     "halocline run mlfit --model model.toml --events 2000 --save-events events.csv",
                     "halocline run rlnc --data table.csv --target price --save prices.json",
                     "halocline scale --strong --timings times.csv -o study"]:
            self.shell(line, home)
        return home

    def help_examples(self, words=()):
        text = self.text(" ".join([*words, "--help"]))
        examples = re.findall(r"^ +(.+)", text.partition("For example:")[2], re.MULTILINE)
        self.assertTrue(examples, f"{words} has no example")
        listing = text.partition("Subcommands:")[2].partition("For example:")[0]
        for name in re.findall(r"^  (\w+) ", listing, re.MULTILINE):
            examples += self.help_examples([*words, name])
        return list(dict.fromkeys(examples))

    def test_the_commands_work(self):
        home = self.furnish()
        scripts = {page.name: commands_in(page) for page in PAGES} | {line: [line] for line in self.help_examples()}
        self.assertGreater(len(scripts["README.md"]), 10)
        for name, lines in scripts.items():
            with self.subTest(name):
                folder = shutil.copytree(home, self.folder / "page")
                try:
                    if name != "report.md" and "halocline report" not in name:
                        shutil.rmtree(folder / "study")
                    for line in lines:
                        if re.search(r"probe -o machine\.json$", line):  # a reader's first probe
                            (folder / "machine.json").unlink()
                        if " lmp " not in line or shutil.which("lmp"):
                            self.shell(quicker(line), folder)
                finally:
                    shutil.rmtree(folder)

    def test_each_tutorial_ends_in_its_result(self):
        results = {"stencil": ["Stencil .* 0 cells differ"],
                   "predict": ["To run it as", "of the real run", "messages +1440 +1440"],
                   "scaling": ["1,2,1,2,.*measured", "#SBATCH --nodes=2"]}
        self.assertEqual({page.stem for page in TUTORIALS}, {f"tutorial-{name}" for name in results})
        (self.folder / "examples").symlink_to(ROOT / "examples")
        (self.folder / "build").mkdir()
        (self.folder / "build/release").symlink_to(BUILD)
        for name, patterns in results.items():
            with self.subTest(name):
                lines = commands_in(ROOT / f"docs/tutorial-{name}.md", start=r"\S")
                done = subprocess.run(["bash", "-ec", "\n".join(lines)], cwd=self.folder, capture_output=True,
                                      text=True, stdin=subprocess.DEVNULL, timeout=200,
                                      env={**os.environ, "PATH": f"{self.folder}/bin:{os.environ['PATH']}",
                                           "CXX": cached("CMAKE_CXX_COMPILER")})
                self.assertEqual(done.returncode, 0, done.stderr)
                for pattern in patterns:
                    self.assertRegex(done.stdout, pattern)

    def test_every_installed_header_is_listed(self):
        tables = (ROOT / "docs/headers.md").read_text().split("`<halocline/")[1:]
        listed = {table.partition("...")[0] + name
                  for table in tables for name in re.findall(r"`([\w/]+\.hpp)`", table)}
        shown = {str(path).partition("/public/halocline/")[2]
                 for path in BUILD.glob("views/*/public/halocline/**/*.hpp")}
        self.assertLessEqual({name for name in shown if not name.startswith("base/")}, listed)
        sources = {path.name for path in ROOT.glob("*/*/*.hpp")}  # a build may lack some
        self.assertLessEqual({name.rpartition("/")[2] for name in listed}, sources)

    def test_the_links_lead_somewhere(self):
        def anchors(page):
            headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
            return {re.sub(r"[^\w\- ]", "", heading).lower().replace(" ", "-") for heading in headings}

        for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
            for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
                target = page.parent / path if path else page
                self.assertTrue(target.exists(), f"{page}: {path}")
                self.assertTrue(not anchor or anchor in anchors(target), f"{page}: {path}#{anchor}")


if __name__ == "__main__":
    if not (HAS_MPI and has_workload("matmul") and has_workload("mlfit")) or len(os.sched_getaffinity(0)) < 2:
        skip_all("needs MPI, every workload and two cores")
    unittest.main()
