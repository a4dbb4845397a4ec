"""Checks each case's answer against DuckDB's, then times both. Exits with 1 if an answer is wrong."""

import argparse
import os
import statistics
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from bench import interrupts
from bench.cases import Case, family_names, read_family
from bench.data import generate
from bench.engines import DuckDb, QueryError, Rabbet, difference
from bench.memory import reports as memory_reports
from bench.optimizer import reports

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"


@dataclass(frozen=True)
class Timing:
    label: str
    rabbet_seconds: float
    duckdb_seconds: float

    @property
    def speed_up(self) -> float:
        return self.duckdb_seconds / self.rabbet_seconds

    def __str__(self) -> str:
        times = f"{self.rabbet_seconds * 1000:10.1f} {self.duckdb_seconds * 1000:10.1f}"
        return f"{self.label:<36} {times} {self.speed_up:8.2f}x{'  slower' if self.speed_up < 1 else ''}"


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("--rows", type=positive, default=5_000_000, help="of the largest table (%(default)s)")
    parser.add_argument(
        "--suite",
        choices=("queries", "files", "interrupts", "memory", "optimizer", "python"),
        help="by default, queries, python and optimizer",
    )
    parser.add_argument("--scale", type=float, default=1, help="of the data of --suite files (%(default)s)")
    parser.add_argument("--family", nargs="+", metavar="NAME", help="of bench/families/ or bench/files/")
    parser.add_argument("--case", default="", help="only cases whose name contains this")
    parser.add_argument("--runs", type=positive, default=3, help="the median of so many counts (%(default)s)")
    parser.add_argument("--threads", type=positive, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--program", type=Path, default=BUILD / "release" / "rabbet")
    arguments = parser.parse_args()
    # Polars reads this when it is imported. No request for the benchmark's own server is meant for a proxy.
    os.environ.update(POLARS_MAX_THREADS=str(arguments.threads), no_proxy="*", NO_PROXY="*")
    arguments.runs_all = not (arguments.suite or arguments.family or arguments.case)
    modules = [path.stem for path in sorted((ROOT / "bench" / "files").glob("[!_]*.py"))]
    families = modules if arguments.suite == "files" else family_names()
    if not set(arguments.family or ()) <= set(families):
        parser.error(f"--family takes {', '.join(families)}")
    arguments.family = arguments.family or families
    return arguments


def measure(case: Case, rabbet: Rabbet, duck: DuckDb, runs: int) -> Timing:
    # The check also warms both engines and the page cache.
    if fault := difference(rabbet.rows(case.sql), duck.rows(case.sql)):
        raise QueryError(fault)
    pairs = [(rabbet.seconds(case.sql), duck.seconds(case.sql)) for _ in range(runs)]
    return Timing(f"  {case.name}", *(statistics.median(times) for times in zip(*pairs, strict=True)))


def summarize(family: str, timings: list[Timing]) -> Timing:
    return Timing(
        family,
        statistics.geometric_mean(timing.rabbet_seconds for timing in timings),
        statistics.geometric_mean(timing.duckdb_seconds for timing in timings),
    )


def print_heading(title: str) -> None:
    print(f"\n{title:<36} {'Rabbet ms':>10} {'DuckDB ms':>10} {'speed-up':>9}")


def run_file_suite(arguments: argparse.Namespace) -> int:
    from bench import file_suite

    folder = BUILD / "bench" / f"files-{arguments.scale:g}"
    folder.mkdir(parents=True, exist_ok=True)
    rabbet = Rabbet(arguments.program.resolve(), folder, arguments.threads)
    return (
        1 if file_suite.run(arguments.family, arguments.case, arguments.scale, rabbet, arguments.runs) else 0
    )


def run_python_suite(arguments: argparse.Namespace) -> int:
    from bench import python_suite

    package = arguments.program.resolve().parent / "python"
    with tempfile.TemporaryDirectory() as folder:
        return (
            1
            if python_suite.run(package, Path(folder), arguments.case, arguments.threads, arguments.runs)
            else 0
        )


def run_query_suite(arguments: argparse.Namespace) -> int:
    data = BUILD / "bench" / str(arguments.rows)
    generate(data, arguments.rows)
    rabbet = Rabbet(arguments.program.resolve(), data, arguments.threads)
    duck = DuckDb(data, arguments.threads)
    summaries = []
    failures = 0
    for family in arguments.family:
        cases = [case for case in read_family(family) if arguments.case in case.name]
        if cases:
            print_heading(family)
        timings = []
        for case in cases:
            try:
                timings.append(measure(case, rabbet, duck, arguments.runs))
                print(timings[-1], flush=True)
            except QueryError as error:
                failures += 1
                print(f"  {case.name:<34} FAILED: {error}", flush=True)
        if timings:
            summaries.append(summarize(family, timings))
    print_heading("geometric means")
    print(*summaries, sep="\n")
    if failures:
        print(f"\n{failures} cases failed, and are left out of the means")
    return 1 if failures else 0


def main() -> int:
    arguments = parse_arguments()
    with tempfile.TemporaryDirectory() as state:
        os.environ["XDG_STATE_HOME"] = state  # The user's own statistics are neither read nor changed.
        if arguments.suite == "files":
            return run_file_suite(arguments)
        if arguments.suite == "interrupts":
            program = arguments.program.resolve()
            interrupts.report(program, arguments.threads, arguments.case, arguments.rows, arguments.runs)
            return 0
        if arguments.suite == "memory":
            return (
                0
                if memory_reports.report(arguments.program.resolve(), arguments.threads, arguments.case)
                else 1
            )
        status = run_query_suite(arguments) if arguments.suite in (None, "queries") else 0
        if arguments.runs_all or arguments.suite == "python":
            status |= run_python_suite(arguments)
    if arguments.runs_all or arguments.suite == "optimizer":
        reports.report(arguments.program.resolve(), arguments.threads, arguments.case)
    return status


if __name__ == "__main__":
    sys.exit(main())
