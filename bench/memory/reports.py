"""Each suite without a limit, at 500MB and in DuckDB at 500MB; then the two queries of streams.py."""

import math
import tempfile
from pathlib import Path

import duckdb

from bench.engines import DuckDb, QueryError, Rabbet
from bench.memory.runs import LIMIT, MAX_RESIDENT_BYTES, Run, in_own_process, run
from bench.optimizer.reports import largest_data

WORKLOADS = Path(__file__).resolve().parents[3] / "shared" / "workloads"
# Each with the suite whose data it reads.
CASES = {"tpch": "tpch", "tpcds": "tpcds", "hits": "hits", "flights": "flights", "lineitem": "tpch"}
MB = 1e6


def time_duckdb(data: Path, threads: int, queries: list[str]) -> list[float]:
    """NaN for a query that it cannot answer within the limit."""
    times = []
    with tempfile.TemporaryDirectory() as folder:
        duck = DuckDb(data, threads, memory_limit=LIMIT, temp_directory=folder)
        for sql in queries:
            try:
                times.append(duck.seconds(sql))
            except duckdb.Error:
                times.append(math.nan)
    return times


def memory_of(result: Run) -> str:
    over = "  too much memory" if result.resident_bytes > MAX_RESIDENT_BYTES else ""
    return f"{result.resident_bytes / MB:8.0f} {result.spilled_bytes / MB:11.0f}{over}"


def report_suite(rabbet: Rabbet, suite: str) -> bool:
    queries = {file.stem: file.read_text() for file in sorted((WORKLOADS / suite).glob("*.sql"))}
    theirs = in_own_process(time_duckdb, rabbet.data, rabbet.threads, list(queries.values()))
    print(
        f"{suite:<12} {'unlimited s':>11} {'DuckDB s':>9} {'limited s':>10} {'peak MB':>8} {'spilled MB':>11}"
    )

    def print_row(label: str, unlimited: float, duck: float, limited: Run) -> None:
        print(
            f"  {label:<10} {unlimited:11.3f} {duck:9.3f} {limited.seconds:10.3f} {memory_of(limited)}",
            flush=True,
        )

    unlimited, limited = [], []
    for (name, sql), duck in zip(queries.items(), theirs, strict=True):
        unlimited.append(run(rabbet, sql, None).seconds)
        limited.append(run(rabbet, sql, LIMIT))
        print_row(name, unlimited[-1], duck, limited[-1])
    total = Run(
        sum(each.seconds for each in limited),
        max(each.resident_bytes for each in limited),
        sum(each.spilled_bytes for each in limited),
    )
    answered = [seconds for seconds in theirs if not math.isnan(seconds)]
    print_row("all", sum(unlimited), sum(answered), total)
    print(f"  {total.seconds / sum(unlimited):.2f} times as long as unlimited;", end=" ")
    print(f"DuckDB's total has the {len(answered)} queries of {len(theirs)} that it answered")
    return total.resident_bytes <= MAX_RESIDENT_BYTES


def report_streams(rabbet: Rabbet) -> bool:
    from bench.memory import streams  # Its libraries would count in the peak of every small query.

    expected = in_own_process(streams.digest_file, rabbet.data / "lineitem.parquet")
    print(f"{'lineitem':<12} {'rows':>11} {'s, checked':>10} {'peak MB':>8} {'spilled MB':>11}")
    fits = True
    for name in streams.QUERIES:
        result = in_own_process(streams.check, rabbet, name, expected)
        print(f"  {name:<10} {expected.rows:11} {result.seconds:10.1f} {memory_of(result)}", flush=True)
        fits &= result.resident_bytes <= MAX_RESIDENT_BYTES
    return fits


def report(program: Path, threads: int, name_part: str) -> bool:
    """Whether every query was answered within the memory that the limit promises."""
    passed = True
    for name, suite in CASES.items():
        if name_part not in name:
            continue
        data = largest_data(suite)
        if data is None or not WORKLOADS.is_dir():
            print(f"\n{name} is skipped: `../shared/referee/referee data {suite} --size full` makes its data")
            continue
        print(f"\n[{data.name}, at {LIMIT}]")
        rabbet = Rabbet(program, data, threads)
        try:
            passed &= report_streams(rabbet) if name == "lineitem" else report_suite(rabbet, name)
        except QueryError as error:
            print(f"  FAILED: {error}")
            passed = False
    return passed
