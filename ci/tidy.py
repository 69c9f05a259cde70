"""Runs clang-tidy on each source of a build, except those that have passed with the same content and flags.

Most of its time goes on the libraries' headers, so sources that are compiled alike are first checked in batches, as one
file that includes them. Only those of a batch that fails are checked again, in halves and at last alone.
"""

import hashlib
import json
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
TIDY = ["clang-tidy-19", "--quiet", "--extra-arg=-w", f"--config-file={ROOT / '.clang-tidy'}"]
BATCH = 10
# What a line in the first column defines.
DEFINITION = re.compile(r"^(?!namespace|template|TEST|using [\w:]+;)\w[^\n(={]*?"
                        r"(?<![:\w])(\w+)(?: final)?(?: : |\(| =| ?\{|;)", re.MULTILINE)


@cache
def digest(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes().replace(bytes(ROOT), b"")).digest()


@dataclass
class Source:
    path: Path
    directory: str
    flags: list[str]  # with the compiler

    def fingerprint(self, version: bytes) -> str:
        """Covers the command, every file that the source includes, and the checks; not where the checkout lies."""
        rule = subprocess.run([*self.flags, "-M", self.path], cwd=self.directory, capture_output=True, text=True,
                              check=True).stdout
        inputs = [Path(self.directory, name) for name in shlex.split(rule.replace("\\\n", " "))[1:]]
        contents = b"".join(map(digest, [*inputs, ROOT / ".clang-tidy"]))
        return hashlib.sha256(version + " ".join(self.flags).replace(str(ROOT), "").encode() + contents).hexdigest()


def sources_of(build: Path) -> list[Source]:
    """The build's unity files stand for those that they include."""
    sources: dict[Path, Source] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        file = Path(entry["file"])
        if file.suffix.lower() == ".f90":
            continue
        names = re.findall(r'#include "(.*)"', file.read_text()) if file.parent.name == "Unity" else [file]
        for path in (Path(name).resolve() for name in names):
            sources[path] = Source(path, entry["directory"], shlex.split(re.sub(r" -o .*", "", entry["command"])))
    return [source for path, source in sorted(sources.items())
            if path.is_relative_to(ROOT) and not path.is_relative_to(build)]


def batches_of(sources: list[Source]) -> list[list[Source]]:
    """No two sources of a batch seem to define the same name."""
    batches: list[tuple[list[Source], set[str]]] = []
    for source in sources:
        names = set(DEFINITION.findall(source.path.read_text()))
        for batch, taken in batches:
            if len(batch) < BATCH and batch[0].flags == source.flags and not names & taken:
                batch.append(source)
                taken |= names
                break
        else:
            batches.append(([source], names))
    return sorted((batch for batch, _ in batches), key=len, reverse=True)


def failures_in(batch: list[Source]) -> list[Path]:
    with tempfile.NamedTemporaryFile("w", suffix=batch[0].path.suffix) as whole:
        whole.writelines(f'#include "{source.path}"\n' for source in batch)
        whole.flush()
        done = subprocess.run([*TIDY, whole.name if len(batch) > 1 else batch[0].path, "--", *batch[0].flags[1:]],
                              cwd=batch[0].directory, capture_output=True, text=True)
    if done.returncode == 0:
        return []
    if len(batch) > 1:
        return failures_in(batch[:len(batch) // 2]) + failures_in(batch[len(batch) // 2:])
    print(done.stdout or done.stderr, flush=True)
    return [batch[0].path]


def main() -> int:
    build, passed, jobs = Path(sys.argv[1]).resolve(), Path(sys.argv[2]), int(sys.argv[3])
    passed.mkdir(parents=True, exist_ok=True)
    version = subprocess.run([TIDY[0], "--version"], capture_output=True, check=True).stdout
    sources = sources_of(build)
    with ThreadPoolExecutor(jobs) as pool:
        markers = dict(pool.map(lambda source: (source.path, passed / source.fingerprint(version)), sources))

        def check(batch: list[Source]) -> int:
            failures = failures_in(batch)
            for source in batch:
                if source.path not in failures:
                    markers[source.path].touch()
            return len(failures)

        count = sum(pool.map(check, batches_of([source for source in sources if not markers[source.path].exists()])))
    print(f"clang-tidy: {count} of {len(sources)} sources have findings")
    return 1 if count else 0


if __name__ == "__main__":
    sys.exit(main())
