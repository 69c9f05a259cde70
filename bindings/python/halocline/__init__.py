"""Halo exchange on NumPy's arrays, cost models of clusters, and the solvers. docs/python.md is the manual."""

from ._boundary import Boundary, Condition, components_first, mirror, value, with_boundary, zero_gradient
from ._cells import Grid, IndexMap, exact_sum
from ._commands import Advice, Prediction, Run, advise, analyze, command, fit_machine, predict, probe, run
from ._core import Communicator, Error, Field, InputError, Pending
from ._core import version as __version__
from ._files import Stamp, list_fields, read_fields, write_fields
from ._fit import Fit, Model, Projection, fit, read_model
from ._halo import Connection, Halo, Transfers
from ._machine import Machine, example_machine, read_machine
from ._ranks import communicator
from ._record import Record
from ._solvers import Ensemble, Seismogram, diffuse, multiply, propagate, train
from ._trace import Trace, read_trace

__all__ = [
    "Advice", "Boundary", "Communicator", "Condition", "Connection", "Ensemble", "Error", "Field", "Fit", "Grid",
    "Halo", "IndexMap", "InputError", "Machine", "Model", "Pending", "Prediction", "Projection",
    "read_model", "Record", "Run", "Seismogram",
    "Stamp", "Trace", "Transfers", "__version__", "advise", "analyze", "command", "communicator", "components_first",
    "diffuse", "exact_sum", "example_machine", "fit", "fit_machine", "list_fields", "mirror", "multiply", "predict",
    "probe", "propagate", "read_fields", "read_machine", "read_trace", "run", "train", "value", "with_boundary",
    "write_fields", "zero_gradient",
]
