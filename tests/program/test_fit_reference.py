"""Real clusters' benchmark logs, which are not ours to ship: they are looked for beside the checkout."""

import functools
import itertools
import re
import statistics
import unittest
from collections import defaultdict

from program import MODERN_MACHINE, ROOT, ProgramTest, skip_all

LINKS = ROOT.parent / "shared/data/links"


def medians(path):
    """Reads each known file in the simplest way that suits it."""
    text = path.read_text()
    if path.name.startswith("osu"):
        text = "".join(re.findall(r"# OSU MPI Latency Test.*\n#.*\n((?:\d+ +[\d.]+\n)+)", text))
    column, unit = {"osu": (1, 1e-6), "imb": (2, 1e-6), "net": (2, 1), "pyc": (1, 1)}[path.name[:3]]
    times = defaultdict(list)
    for row in (line.replace(",", " ").split() for line in text.splitlines()):
        if row and row[0].isdigit():
            times[int(row[0])].append(float(row[column]) * unit)
    return {size: statistics.median(values) for size, values in times.items()}


def least_error(times):
    """The least mean relative error of six lines with beta, tau >= 0 and three sizes or more each, by trying all.

    The best line for some points goes through two of them, or through one and is level or goes through the origin.
    """
    points = sorted(times.items())

    @functools.cache
    def of_line(first, end):
        some = points[first:end]
        lines = [line for n, t in some for line in [(t, 0), (0, t / max(n, 1))]]
        for (n, t), (m, u) in itertools.combinations(some, 2):
            lines.append((t - n * (u - t) / (m - n), (u - t) / (m - n)))
        return min(sum(abs(beta + n * tau - t) / t for n, t in some) for beta, tau in lines if min(beta, tau) >= 0)

    @functools.cache
    def of_lines(count, end):
        starts = range(3, end - 2) if count > 1 else []
        return min([of_line(0, end), *(of_lines(count - 1, start) + of_line(start, end) for start in starts)])

    return of_lines(6, len(points)) / len(points)


class ReferenceLogs(ProgramTest):
    def test_each_ping_pong_fits_and_each_other_is_refused(self):
        paths = [path for path in sorted(LINKS.iterdir()) if path.name != "SOURCES.tsv"]
        self.assertGreaterEqual(len(paths), 12)
        for path in paths:
            with self.subTest(path.name):
                if re.match(r"osu\d+_(bw|mbw)", path.name):
                    self.refuses(f"fit --link network={path}", "not a ping-pong")
                else:
                    self.check_fit(path)

    def test_the_shipped_cluster_is_what_its_logs_give(self):
        rates = " ".join(map(str, LINKS.glob("osu563_mbw_mr_csd3_*")))
        fitted = self.json(f"fit --link network={LINKS}/imb2019u6_csd3_ib_startup-warning.out "
                           f"--link shared={LINKS}/osu562_latency_summit_1node.txt --node-link {rates}")["links"]
        shipped = self.json(f"show {MODERN_MACHINE}")["links"]
        self.assertAlmostEqual(1 / shipped["network"]["node_link"]["segments"][-1]["tau"] / 12297e6, 1, delta=0.005)
        for ours, theirs in [*((shipped[name], fitted[name]) for name in fitted),
                             (shipped["network"]["node_link"], fitted["network"]["node_link"])]:
            rounded = [{key: type(segment[key])(f"{segment[key]:{style}}")
                        for key, style in [("from_bytes", "d"), ("beta", ".4g"), ("tau", ".4g")]}
                       for segment in theirs["segments"]]
            self.assertEqual(ours["segments"], rounded)

    def check_fit(self, path):
        segments = self.json(f"fit --link network={path}")["links"]["network"]["segments"]
        errors = [[] for _ in segments]
        for size, seconds in medians(path).items():
            index = max(i for i, segment in enumerate(segments) if segment["from_bytes"] <= size)
            errors[index].append(abs(segments[index]["beta"] + size * segments[index]["tau"] - seconds) / seconds)
        error = statistics.mean(sum(errors, []))
        print(f"{path.name}: {len(segments)} segments, mean error {100 * error:.1f} %")
        self.assertLessEqual(len(segments), 6)
        self.assertGreaterEqual(min(map(len, errors)), 3)
        if error > 0.05:  # which only an erratic log excuses
            least = least_error(medians(path))
            print(f"  no six lines do better than {100 * least:.1f} %")
            self.assertGreater(least, 0.05)
            self.assertLessEqual(error, 1.2 * least)


if __name__ == "__main__":
    if not LINKS.is_dir():
        skip_all(f"{LINKS} is absent")
    unittest.main()
