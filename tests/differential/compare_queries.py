"""Compares Rabbet with DuckDB, and with itself across settings, on many generated queries."""

import argparse
import math
import shutil
import sys
import tempfile
import time
from collections import Counter
from itertools import count
from pathlib import Path

from querygen.trial import Trial, cpu_seconds


def run_seed(seed: int, options: argparse.Namespace) -> Counter[str]:
    """Keeps the seed's files if a query fails."""
    folder = Path(tempfile.mkdtemp(prefix=f"rabbet-seed{seed}-"))
    trial = Trial(seed, options.build_dir, folder)
    failures = trial.compare(trial.cases(trial.query_count))
    for failure in sorted(failures, key=lambda failure: len(str(failure.case.query))):
        print(trial.describe(trial.shrink(failure, options.shrink / len(failures))))
    if not failures:
        shutil.rmtree(folder)
    return trial.counts


def spell(counts: Counter[str]) -> str:
    return ", ".join(
        f"{counts[name]} {name}" for name in ("compared", "unanswered", "explained", "unexplained")
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build-dir", type=Path, default=Path("build/release"))
    parser.add_argument("--seed", type=int, default=0, help="the first")
    parser.add_argument("--queries", type=int, default=20_000, help="starts no seed after so many")
    parser.add_argument("--seconds", type=float, default=math.inf, help="starts no seed after so long")
    parser.add_argument("--shrink", type=float, default=10, help="CPU seconds for the failures of one seed")
    options = parser.parse_args()

    deadline = time.monotonic() + options.seconds
    totals: Counter[str] = Counter()
    for seed in count(options.seed):
        counts = run_seed(seed, options)
        print(f"seed {seed}: {spell(counts)}", flush=True)
        totals.update(counts)
        if totals["compared"] >= options.queries or time.monotonic() > deadline:
            break
    print(f"in all: {spell(totals)}; {1000 * cpu_seconds() / totals['compared']:.1f} ms of CPU a query")
    return 1 if totals["unexplained"] else 0


if __name__ == "__main__":
    sys.exit(main())
