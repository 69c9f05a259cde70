"""A sample as NumPy, pandas, uproot, Awkward or hist has it, in the form that a fit takes."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._core import InputError
from ._solvers import readable

Rows: TypeAlias = NDArray[np.float64]
Bins: TypeAlias = tuple[list[list[float]], list[float]]


def sample_of(data: Any, observables: Sequence[str], weights: Any) -> Rows | Bins:
    if (bins := _histogram_in(data)) is not None:
        if weights is not None:
            raise InputError("a histogram takes no weights")
        return bins
    data = _values(data)
    names = _column_names(data)
    if names is None:
        rows = readable(data, "the data", [1, 2])
        columns = list(np.atleast_2d(rows.T))
        if len(columns) != len(observables):
            raise InputError(f"the data has {len(columns)} column(s), for {', '.join(observables)}; "
                             "give any weights as weights=")
    else:
        columns = [_column(data, name, names) for name in observables]
    if hasattr(weights, "iloc") and hasattr(data, "iloc") and not weights.index.equals(data.index):
        raise InputError("the weights' index is not the data's")
    if weights is not None:
        columns.append(_column(data, weights, names or []) if isinstance(weights, str)
                       else readable(weights, "the weights", [1]))
    if len(set(map(len, columns))) > 1:
        raise InputError(f"the data's columns have the lengths {[len(column) for column in columns]}")
    return np.column_stack(columns)


def _column_names(data: Any) -> list[str] | None:
    if names := getattr(getattr(data, "dtype", None), "names", None) or getattr(data, "fields", None):
        return list(names)
    if hasattr(data, "classnames"):
        raise InputError(f"this is a whole ROOT file; take one of {', '.join(data.keys())} from it, as in file[name]")
    return list(data.keys()) if hasattr(data, "keys") and getattr(data, "ndim", 2) > 1 else None


def _column(data: Any, name: str, names: Sequence[str]) -> Rows:
    try:
        column = data[name]
    except (LookupError, ValueError, TypeError):
        raise InputError(f"the data has no column '{name}', only {', '.join(map(str, names[:30])) or 'rows'}") from None
    column = _values(column)
    if hasattr(column, "layout") and column.ndim > 1:
        raise InputError(f"'{name}' has a list for each event; choose from it, or flatten it, as with awkward.flatten")
    return readable(column, f"'{name}'", [1])


def _values(column: Any) -> Any:
    """A tree's branch is read only now."""
    return column.array() if callable(getattr(column, "array", None)) else column


def _histogram_in(data: Any) -> Bins | None:
    """Of the tuples of numpy.histogram and its kin, and of what follows the Unified Histogram Interface."""
    if hasattr(data, "axes") and hasattr(data, "variances"):
        counts, variances = data.values(), data.variances()
        if getattr(data, "kind", "COUNT") != "COUNT" or variances is None or not np.allclose(variances, counts):
            raise InputError("this histogram holds weights or means, not counts; fit its events, with weights=")
        edges = [axis.edges() if callable(axis.edges) else axis.edges for axis in data.axes]
    elif isinstance(data, tuple) and len(data) > 1:
        counts, *edges = data
        if isinstance(edges[0], list | tuple) and all(np.ndim(axis) == 1 for axis in edges[0]):
            edges = list(edges[0])
        if [np.shape(axis) for axis in edges] != [(bins + 1,) for bins in np.shape(counts)]:
            raise InputError("a tuple is a histogram: its counts, and then for each axis one edge more than bins")
    else:
        return None
    return ([readable(axis, "the edges", [1]).tolist() for axis in edges],
            readable(counts, "the counts", [len(edges)]).ravel().tolist())
