"""Machine files."""

import json
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._program import AnyPath, call, operand, prefix
from ._record import Record

AnyMachine: TypeAlias = Mapping[str, Any] | AnyPath


class Machine(Record):
    """What a cluster's links and cores cost, with the keys of docs/machine-file.md. Change it to ask what if."""

    links: Record

    def seconds(self, mechanism: str, bytes: ArrayLike) -> NDArray[np.float64]:
        """How long messages of these sizes take, one way."""
        sizes = np.asarray(bytes, np.int64)
        return _core.link_seconds(machine_text(self), mechanism, sizes.ravel().tolist()).reshape(sizes.shape)[()]

    def save(self, path: AnyPath) -> None:
        """Checks it, and replaces the file whole or not at all."""
        _core.write_machine(machine_text(self), path)


def read_machine(path: AnyPath) -> Machine:
    return Machine(call(["show", operand(path)]))


def example_machine(name: str) -> Machine:
    """One of those that come with Halocline, such as 'archer2'."""
    paths = {path.stem: path for path in sorted(prefix().glob("share/halocline/machines/*.json"))}
    if name not in paths:
        raise _core.InputError(f"there is no machine '{name}', only {', '.join(paths)}")
    return read_machine(paths[name])


def as_machine(machine: AnyMachine) -> Machine:
    return Machine(machine) if isinstance(machine, Mapping) else read_machine(machine)


def machine_text(machine: AnyMachine) -> str:
    return json.dumps(as_machine(machine), indent=1, default=lambda number: np.asarray(number).tolist())
