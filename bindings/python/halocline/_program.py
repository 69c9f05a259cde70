"""Runs the program `halocline`, which comes with this package."""

import json
import os
import shlex
import subprocess
import warnings
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

from . import _core
from ._record import Record

AnyPath: TypeAlias = str | os.PathLike[str]
Launcher: TypeAlias = str | Sequence[str]
# Without these, a process that a rank has started does not take itself for one.
JOB_SIZES = ("OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS")
BAD_INPUT = 2


@cache
def prefix() -> Path:
    """The folder with the program's bin/ and share/: a virtual environment, or wherever pip has put them."""
    for folder in Path(_core.__file__).parents:
        if (folder / "bin/halocline").is_file():
            return folder
    raise _core.Error(f"the program bin/halocline is in no folder above {_core.__file__}; install the package again")


def operand(path: AnyPath) -> str:
    text = os.fspath(path)
    return "./" + text if text.startswith("-") else text


def words_for(options: Mapping[str, Any]) -> list[str]:
    """A tuple is joined by x, a list repeats its option, True is a flag, and None and False are left out."""
    words = []
    for key, given in options.items():
        name = "--" + key.replace("_", "-")
        for one in given if isinstance(given, list) else [given]:
            if one is True:
                words.append(name)
            elif one is not None and one is not False:
                text = os.fspath(one) if isinstance(one, os.PathLike) else str(one)
                words += [name, "x".join(map(str, one)) if isinstance(one, tuple) else text]
    return words


def call(words: Sequence[str], launcher: Launcher = (), hidden_folder: str | None = None) -> Record:
    """The JSON that the command prints. Paths in `hidden_folder` are shown without it."""
    before = shlex.split(launcher) if isinstance(launcher, str) else list(launcher)
    command, *rest = words
    at = rest.index("--") if "--" in rest else len(rest)
    try:
        done = subprocess.run([*before, prefix() / "bin/halocline", command, *rest[:at], "--json", *rest[at:]],
                              env={name: text for name, text in os.environ.items() if name not in JOB_SIZES},
                              stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", errors="replace")
    except OSError as error:
        raise _core.InputError(f"cannot start {error.filename}: {error.strerror}") from None
    output, remarks = (text.replace(hidden_folder + "/", "") if hidden_folder else text
                       for text in (done.stdout, done.stderr))
    causes = []
    for line in remarks.splitlines():
        if line.startswith("halocline: warning: "):
            warnings.warn(line.removeprefix("halocline: warning: "), stacklevel=4)
        elif line.startswith("halocline: "):
            causes.append(line.removeprefix("halocline: "))
    if done.returncode != 0:
        kind = _core.InputError if done.returncode == BAD_INPUT else _core.Error
        raise kind("\n".join(causes) or remarks.strip() or f"halocline {command} ended with status {done.returncode}")
    result: Record = json.JSONDecoder(object_hook=Record).raw_decode(output, output.find("{"))[0]
    return result
