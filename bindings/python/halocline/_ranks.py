"""Communicators."""

import atexit
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol, TypeAlias

from . import _core


class MPIComm(Protocol):
    """As mpi4py's."""

    def py2f(self) -> int: ...


Comm: TypeAlias = MPIComm | _core.Communicator | None


def communicator(comm: Comm = None) -> _core.Communicator:
    """The ranks of one of mpi4py's communicators, or by default all ranks: just this one, without a launcher.

    The first call for a communicator is collective.
    """
    if isinstance(comm, _core.Communicator):
        return comm
    if comm is None:
        return _core.world()
    if not hasattr(comm, "py2f"):
        raise _core.InputError(f"a communicator is mpi4py's, or None; {comm!r} is neither")
    if mpi4py := sys.modules.get("mpi4py.MPI"):
        theirs, ours = " ".join(mpi4py.Get_library_version().split()), _core.mpi_library_name()
        if not theirs.startswith(ours):
            raise _core.InputError(f"mpi4py uses {theirs[:40]}, but Halocline was built with {ours}; build both with "
                                   "one MPI, as by 'pip install --force-reinstall --no-binary mpi4py mpi4py'")
    return _core.of_fortran(comm.py2f())


@contextmanager
def agreed(ranks: _core.Communicator) -> Iterator[None]:
    """If the block refuses its input on one rank, all raise that error. Collective."""
    complaint = ""
    try:
        yield
    except _core.InputError as error:
        complaint = str(error)
    _core.agree(ranks, complaint)


@atexit.register
def _leave_the_end_to_the_launcher() -> None:
    """After an uncaught exception the other ranks may be anywhere, and MPI_Finalize would wait for them for ever."""
    if hasattr(sys, "last_value") and _core.launched_ranks() > 1:
        _core.keep_mpi_running()
