"""Inputs for the tests of `report`, and the charts' values as the page holds them."""

import json
import re

from program import ProgramTest
from traces import Rank

HOSTILE = "</script><img src=x onerror=alert(1)><!--\"'&amp;{0}"


class ReportTest(ProgramTest):
    def charts(self, inputs):
        """By their titles."""
        self.text(f"report {inputs}")
        page = (self.folder / "report.html").read_text()
        values = json.loads(re.search(r'id="charts">(.*?)</script>', page, re.DOTALL)[1])
        figures = re.findall(r'data-chart="(\d+)">\s*<header><h3>(.*?)<', page)
        return {title: values[int(index)] for index, title in figures}

    def invent_trace(self, kernel="step"):
        """Rank 0 works for 1 s, loses 2 s more to another process, and sends to 1 on its node and to 2 on another."""
        ranks = [Rank(rank, 3, node=rank // 2) for rank in range(3)]
        ranks[0].work(1, kernel, stolen=2)
        for peer, size in [(1, 1000), (2, 64)]:
            ranks[0].post("send", peer, size, until=3 + 0.1 * peer)
            ranks[peer].post("receive", 0, size, until=3 + 0.1 * peer)
        for rank in ranks:
            rank.work(4 - rank.now, "last")
            rank.save(self.folder / "trace")
