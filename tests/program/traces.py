"""Writes traces of invented runs, from docs/trace-format.md alone, so that every right answer is known."""

import struct
from contextlib import contextmanager

ACTIVITIES = ["run", "region", "kernel", "task", "send", "receive", "wait", "collective", "other"]


class Rank:
    """Times are seconds on rank 0's clock. Its own is `ahead` of that, and gains `drift` a second."""

    def __init__(self, rank, ranks, node=0, ahead=0.0, drift=0.0):
        self.rank, self.ranks, self.node, self.ahead, self.drift = rank, ranks, node, ahead, drift
        self.now = self.stolen = 0.0
        self.names, self.requests = [], 0
        self.data = bytearray(b"halocline-trace/1\n".ljust(32, b"\0"))
        self.groups = []
        self.group_of(list(range(ranks)))
        self.stamp(1, "run", "run")

    def own_clock(self, time):
        return round(1e9 * (1000 + self.ahead + time * (1 + self.drift)))

    def text(self, kind, payload):
        self.data += struct.pack("=B7xQ16x", kind, len(payload)) + payload + bytes(-len(payload) % 32)

    def group_of(self, members):
        if members not in self.groups:
            self.groups.append(members)
            self.text(4, struct.pack(f"={len(members)}i", *members))
        return self.groups.index(members)

    def stamp(self, kind, activity="run", name=0):
        if isinstance(name, str):
            if name not in self.names:
                self.names.append(name)
                self.text(3, name.encode())
            name = self.names.index(name)
        self.data += struct.pack("=BB2xIqqq", kind, ACTIVITIES.index(activity), name, self.own_clock(self.now),
                                 round(1e9 * (self.now - self.stolen)), round(1e9 * self.stolen))

    def transfer(self, kind, peer=-1, size=0, tag=0, request=0, pattern=0, group=0):
        self.data += struct.pack("=BB2xIiiqQ", kind, pattern, group, peer, tag, size, request)

    @contextmanager
    def span(self, activity, name, until=None):
        self.stamp(1, activity, name)
        yield
        self.now = self.now if until is None else until
        self.stamp(2)

    def work(self, seconds, name="step", stolen=0.0):
        """A number for a name makes it a task."""
        with self.span("kernel" if isinstance(name, str) else "task", name, self.now + seconds + stolen):
            self.stolen += stolen

    def barrier(self, until):
        with self.span("collective", "MPI_Barrier", until):
            self.transfer(9)

    def post(self, activity, peer, size=0, tag=0, until=None, blocks=True):
        self.requests += 1
        with self.span(activity, activity, until):
            self.transfer(6 if activity == "send" else 7, peer, size, tag, 0 if blocks else self.requests)
        return self.requests

    def wait(self, request, until=None):
        with self.span("wait", "MPI_Wait", until):
            self.transfer(10, request=request)

    def save(self, folder):
        self.stamp(2)
        lines = ["run 1", f"rank {self.rank}", f"ranks {self.ranks}", f"node {self.node}", f"host n{self.node}",
                 "program invented", "a-later-key 1"]
        lines += [f"clock {self.own_clock(time)} {round(1e9 * (1000 + time)) - self.own_clock(time)} 0"
                  for time in (-1, self.now + 1)]
        self.text(5, "\n".join(lines).encode())
        folder.mkdir(exist_ok=True)
        (folder / f"rank-{self.rank}.trace").write_bytes(self.data)
