"""What the tests of `scale` share."""

import csv
import json
import time

from program import ProgramTest, write_script

HEAT = "scale heat --size 48x48 --steps 5"


class StudyTest(ProgramTest):
    def script(self, name, body):
        """A program for a study to run; $rank is its rank."""
        path = self.folder / name
        write_script(path, "rank=${OMPI_COMM_WORLD_RANK:-${PMI_RANK:-${SLURM_PROCID:-0}}}\n" + body, shell="bash")
        return path

    def table(self, path):
        with open(self.folder / path, newline="") as file:
            return list(csv.DictReader(file))

    def stored(self, folder="s"):
        return {path.stem: json.loads(path.read_text()) for path in (self.folder / folder / "runs").glob("*.json")}

    def await_file(self, name):
        deadline = time.monotonic() + 60
        while not (self.folder / name).exists():
            self.assertLess(time.monotonic(), deadline, f"{name} never came")
            time.sleep(0.02)


def rows_of(summary, extrapolated=False):
    return {row["layout"]: row for row in summary["layouts"] if row["extrapolated"] == extrapolated}
