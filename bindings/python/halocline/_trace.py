from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._program import AnyPath
from ._record import Record

Table: TypeAlias = dict[str, NDArray[Any]]


class Trace(Record):
    """A run's events. Each table is a dict of columns, as pandas.DataFrame takes it. Times count from the start."""

    program: str
    emulated: str
    gaps: list[str]
    ranks: Table
    spans: Table
    messages: Table


def read_trace(folder: AnyPath) -> Trace:
    """From `halocline record` or `run --trace`."""
    trace = Trace(_core.read_trace(folder))
    for table in "ranks", "spans", "messages":
        trace[table] = {name: np.array(column, object) if isinstance(column, list) else column
                        for name, column in trace[table].items()}
    return trace
