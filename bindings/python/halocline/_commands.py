"""The program's commands. Their options are keywords: `work_seconds=2` is `--work-seconds 2`.

A tuple is joined by x, as in `size=(512, 512)`; a list repeats its option; and True is a flag.
"""

import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from ._machine import AnyMachine, Machine, as_machine, machine_text
from ._program import AnyPath, Launcher, call, operand, words_for
from ._record import Record

Logs: TypeAlias = Mapping[str, AnyPath | Sequence[AnyPath]]


class Prediction(Record):
    """With the keys of `predict` in docs/commands.md."""

    predicted_seconds: float
    range_seconds: list[float]
    split: Record
    links: Record
    limit: str
    assumptions: list[str]


class Advice(Record):
    """With the keys of docs/advice.md."""

    layouts: list[Record]
    assumptions: list[str]


class Run(Record):
    """With the keys of `run` in docs/commands.md."""

    seconds: float
    checksum: str
    links: Record
    result: Record


def _call(words: Sequence[AnyPath], options: Mapping[str, Any], launcher: Launcher = ()) -> Record:
    """An option that is a mapping is a machine, and goes through a file."""
    with tempfile.TemporaryDirectory() as folder:
        files = {key: Path(folder, f"{key}.json") for key, given in options.items() if isinstance(given, Mapping)}
        for key, path in files.items():
            path.write_text(machine_text(options[key]))
        return call([*map(operand, words), *words_for({**options, **files})], launcher, folder)


def _appending(machine: AnyMachine | None) -> dict[str, Any]:
    return {} if machine is None else {"output": as_machine(machine), "append": True}


def command(*words: AnyPath, launcher: Launcher = (), **options: Any) -> Record:
    """Any command, such as command("describe", "run.trace", strong=True, output="app.toml")."""
    return _call(words, options, launcher)


def probe(launcher: Launcher = (), machine: AnyMachine | None = None, **options: Any) -> Machine:
    """Measures the links that a launcher's ranks span, as by probe("mpirun -np 2").

    It adds to a copy of any machine.
    """
    return Machine(_call(["probe"], {**_appending(machine or {"format": "halocline-machine/1"}), **options}, launcher))


def fit_machine(*, link: Logs | None = None, log: Logs | None = None, machine: AnyMachine | None = None,
                **options: Any) -> Machine:
    """Fits logs by mechanism, as link={"network": "osu.log"}, or by layout, as log={"2x128": "imb.out"}.

    It adds to a copy of any machine.
    """
    def pairs(logs: Logs | None) -> list[str]:
        return [f"{key}={path}" for key, paths in (logs or {}).items()
                for path in (paths if isinstance(paths, list | tuple) else [paths])]

    return Machine(_call(["fit"], {"link": pairs(link), "log": pairs(log), **_appending(machine), **options}))


def predict(workload: str, *inputs: AnyPath, machine: AnyMachine, layout: str | tuple[int, int, int],
            **options: Any) -> Prediction:
    """How long a workload takes on nodes x ranks a node x threads. An 'app' or a 'recording' has its file as input."""
    return Prediction(_call(["predict", workload, *inputs], {"machine": machine, "layout": layout, **options}))


def advise(workload: str, *inputs: AnyPath, machine: AnyMachine, cores: int, **options: Any) -> Advice:
    """Ranks the layouts that use so many cores."""
    return Advice(_call(["advise", workload, *inputs], {"machine": machine, "cores": cores, **options}))


def run(workload: str, launcher: Launcher = (), **options: Any) -> Run:
    """Runs a workload as a job of its own."""
    return Run(_call(["run", workload], options, launcher))


def analyze(trace: AnyPath) -> Record:
    """Where a traced run's time went."""
    return _call(["analyze", trace], {})
