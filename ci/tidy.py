"""Runs clang-tidy on each source of a build, except those that have passed with the same content and flags."""

import hashlib
import json
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
TIDY = ["clang-tidy-19", "--quiet", "--extra-arg=-w"]


@cache
def digest(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes()).digest()


def fingerprint(entry: dict[str, str], version: bytes) -> str:
    """Covers the command, every file that the source includes, and the checks; not where the checkout lies."""
    command = shlex.split(re.sub(r" -o \S+", "", entry["command"]))
    rule = subprocess.run([*command, "-M"], cwd=entry["directory"], capture_output=True, text=True, check=True).stdout
    inputs = [Path(entry["directory"], name) for name in shlex.split(rule.replace("\\\n", " "))[1:]]
    settings = [folder / ".clang-tidy" for folder in Path(entry["file"]).parents if folder.is_relative_to(ROOT)]
    contents = b"".join(digest(path) for path in inputs + settings if path.exists())
    return hashlib.sha256(version + entry["command"].replace(str(ROOT), "").encode() + contents).hexdigest()


def main() -> int:
    build, passed, jobs = Path(sys.argv[1]).resolve(), Path(sys.argv[2]), int(sys.argv[3])
    passed.mkdir(parents=True, exist_ok=True)
    version = subprocess.run([TIDY[0], "--version"], capture_output=True, check=True).stdout
    entries = {entry["file"]: entry for entry in json.loads((build / "compile_commands.json").read_text())
               if not Path(entry["file"]).is_relative_to(build)}

    def check(entry: dict[str, str]) -> bool:
        marker = passed / fingerprint(entry, version)
        if marker.exists():
            return True
        done = subprocess.run([*TIDY, "-p", str(build), entry["file"]], capture_output=True, text=True)
        if done.returncode == 0:
            marker.touch()
        else:
            print(done.stdout or done.stderr, flush=True)
        return done.returncode == 0

    with ThreadPoolExecutor(jobs) as pool:
        failures = list(pool.map(check, entries.values())).count(False)
    print(f"clang-tidy: {failures} of {len(entries)} sources have findings")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
