#!/usr/bin/python3
"""The size of the report of a real trace of a million events, and how long headless Chromium takes to show it."""

import importlib
import sys
import tempfile
import time
from pathlib import Path

from jobs import run
from turns import show

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests/program"))
open_browser = importlib.import_module("browser").open_browser

PAINTED = "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))"


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        run("1x2x1", f"run heat --size 128x128 --depth 1 --steps 125000 --trace {folder}/trace")
        records = sum(path.stat().st_size for path in (folder / "trace").iterdir()) // 32
        print(f"{run('1x1x1', f'analyze {folder}/trace')['events']} events, in {records} records")
        start = time.monotonic()
        size = run("1x1x1", f"report {folder}/trace -o {folder}/report.html")["bytes"]
        print(f"the report has {size / 1e6:.1f} MB, and took {time.monotonic() - start:.1f} s to make")
        turns = []
        for _ in range(5):
            browser = open_browser(folder)
            start = time.monotonic()
            browser.get((folder / "report.html").as_uri())
            browser.execute_async_script(PAINTED)
            turns.append({"seconds": time.monotonic() - start})
            if not browser.find_elements("css selector", "figure.timeline svg"):
                raise SystemExit("the timeline was not drawn")
            browser.quit()
        show(turns, "seconds until it is painted, in a new browser", lambda turn: turn["seconds"])


if __name__ == "__main__":
    main()
