#!/usr/bin/env python3
"""Peak resident memory of `run heat`, summed over ranks, with its output written. Needs GNU time."""

import math
import tempfile
from pathlib import Path

from jobs import run


def main() -> None:
    print(f"{'size':12} {'layout':7} {'depth':>5} {'MB':>6} {'fields':>7} {'2.3 fields + 100 MB':>20}")
    for size in "8192x8192", "400x400x400":
        for layout in "1x1x1", "1x1x2", "1x2x1", "1x4x1":
            with tempfile.TemporaryDirectory(dir=".") as folder:
                log = Path(folder, "peaks")
                result = run(layout, f"run heat --size {size} --output {folder}/u.npy", f"time -a -o {log} -f %M")
                total = 1024 * sum(map(int, log.read_text().split()))
            field = 8 * math.prod(result["size"])
            print(f"{size:12} {layout:7} {result['depth']:5} {total / 1e6:6.0f} {total / field:7.2f} "
                  f"{2.3 * field / 1e6 + 100:20.0f}")


if __name__ == "__main__":
    main()
