"""The Python package beside DuckDB's: start-up, small queries, large results and registered frames."""

import importlib
import math
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb
import polars
import pyarrow.parquet

from bench.data import connect

ROWS = 1_000_000
TRIPS = f"""
    SELECT i AS id, (hash(i) % 100000)::BIGINT / 100 AS fare, 'city ' || hash(i, 1) % 200 AS city,
           'ticket-' || hash(i, 2) AS ticket, TIMESTAMP '2024-01-01' + to_seconds(7 * i) AS pickup,
           nullif(hash(i, 3) % 7, 0)::INTEGER AS passengers
    FROM range({ROWS}) t(i)"""
OVER_FRAME = """
    SELECT city, count(*), sum(passengers), avg(fare) FROM frame WHERE fare > 100 GROUP BY 1 ORDER BY 1"""
SMALL_QUERIES = {
    "constant": "SELECT ? + 1",
    "lookup": "SELECT city, fare FROM small WHERE id = ?",
    "aggregate": "SELECT passengers, count(*) FROM small WHERE id < ? GROUP BY ALL ORDER BY ALL",
}
SMALL_RUNS = 200
FIRST_QUERY = """
import time
start = time.perf_counter()
import {module}
print({module}.connect({options}).execute("SELECT count(*), max(city) FROM '{file}'").fetchall())
print(time.perf_counter() - start)
"""

# One run gives its answer and its seconds.
Run = Callable[[], tuple[Any, float]]


@dataclass(frozen=True)
class Race:
    name: str
    target: float
    rabbet: Run
    duckdb: list[Run]  # The fastest of these counts.
    same: Callable[[Any, Any], bool] = lambda ours, theirs: bool(ours == theirs)


def timed(work: Callable[..., Any], *arguments: Any, calls: int = 1) -> Run:
    def run() -> tuple[Any, float]:
        start = time.perf_counter()
        answer = work(*arguments)
        return answer, (time.perf_counter() - start) / calls

    return run


def first_query(package: Path, file: Path, threads: int) -> Iterator[Race]:
    def fresh(module: str, options: str) -> Run:
        script = FIRST_QUERY.format(module=module, options=options, file=file)

        def run() -> tuple[Any, float]:
            environment = {**os.environ, "PYTHONPATH": str(package), "PYTHONDONTWRITEBYTECODE": ""}
            output = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
            answer, seconds = output.splitlines()
            return answer, float(seconds)

        return run

    config = {"threads": threads, "autoinstall_known_extensions": False}
    yield Race(
        "import and first query",
        2,
        fresh("rabbet", f"threads={threads}"),
        [fresh("duckdb", f"config={config}")],
    )


def small_queries(ours: Any, theirs: duckdb.DuckDBPyConnection) -> Iterator[Race]:
    def repeated(execute: Callable[[int], Any]) -> Run:
        return timed(lambda: [execute(number).fetchall() for number in range(SMALL_RUNS)], calls=SMALL_RUNS)

    def race(name: str, sql: str) -> Race:
        statement = ours.prepare(sql)
        (parsed,) = theirs.extract_statements(sql)
        theirs.execute(f"PREPARE {name} AS {sql}")
        ways = [
            repeated(lambda number: theirs.execute(parsed, [number])),
            repeated(lambda number: theirs.execute(f"EXECUTE {name}({number})")),
        ]
        return Race(f"prepared {name}", 2, repeated(lambda number: statement.execute([number])), ways)

    return (race(name, sql) for name, sql in SMALL_QUERIES.items())


def large_results(ours: Any, theirs: duckdb.DuckDBPyConnection, file: Path) -> Iterator[Race]:
    def fetching(connection: Any, sql: str, method: str) -> Run:
        return timed(lambda: getattr(connection.sql(sql), method)())

    forms: list[tuple[str, str, str, Callable[[Any, Any], bool]]] = [
        ("Arrow", "arrow", "to_arrow_table", lambda a, b: bool(a.equals(b))),
        ("pandas", "df", "df", lambda a, b: bool(a.equals(b))),
        ("tuples", "fetchall", "fetchall", lambda a, b: bool(a == b)),
    ]
    for form, our_method, their_method, same in forms:
        for source, sql in (("file", f"FROM '{file}'"), ("table", "FROM trips")):
            runs = fetching(ours, sql, our_method), [fetching(theirs, sql, their_method)]
            yield Race(f"{source} to {form}", 1.5, *runs, same)


def registered_frames(ours: Any, theirs: duckdb.DuckDBPyConnection, file: Path) -> Iterator[Race]:
    def query(connection: Any, frame: Any) -> Any:
        connection.register("frame", frame)
        return connection.execute(OVER_FRAME).fetchall()

    def same(a: Any, b: Any) -> bool:
        return len(a) == len(b) and all(
            x[:3] == y[:3] and math.isclose(x[3], y[3]) for x, y in zip(a, b, strict=True)
        )

    table = pyarrow.parquet.read_table(file)
    for library, frame in (
        ("pyarrow", table),
        ("pandas", table.to_pandas()),
        ("Polars", polars.from_arrow(table)),
    ):
        yield Race(
            f"query over {library}", 1.5, timed(query, ours, frame), [timed(query, theirs, frame)], same
        )


def races(package: Path, folder: Path, threads: int) -> Iterator[Race]:
    sys.path.insert(0, str(package))
    ours = importlib.import_module("rabbet").connect(threads=threads)
    theirs = connect().execute(f"SET threads = {threads}")
    trips, small = folder / "trips.parquet", folder / "small.parquet"
    theirs.execute(f"COPY ({TRIPS}) TO '{trips}'; COPY (FROM '{trips}' LIMIT 1000) TO '{small}'")
    for connection in (ours, theirs):
        connection.execute(f"CREATE TABLE trips AS FROM '{trips}'; CREATE TABLE small AS FROM '{small}'")
    yield from first_query(package, small, threads)
    yield from small_queries(ours, theirs)
    yield from large_results(ours, theirs, trips)
    yield from registered_frames(ours, theirs, trips)


def run(package: Path, folder: Path, case: str, threads: int, runs: int) -> int:
    """Returns how many answers differed."""
    print(f"\n{'python':<26} {'Rabbet ms':>10} {'DuckDB ms':>10} {'speed-up':>9} {'target':>7}")
    failures = 0
    for race in races(package, folder, threads):
        if case not in race.name:
            continue
        # The check also warms both.
        if not all(race.same(race.rabbet()[0], way()[0]) for way in race.duckdb):
            failures += 1
            print(f"{race.name:<26} FAILED: the answers differ", flush=True)
            continue
        times = [[each()[1] for each in (race.rabbet, *race.duckdb)] for _ in range(runs)]
        ours, *theirs = (1000 * statistics.median(column) for column in zip(*times, strict=True))
        speed_up = min(theirs) / ours
        figures = f"{ours:10.3f} {min(theirs):10.3f} {speed_up:8.2f}x {race.target:6.1f}x"
        print(f"{race.name:<26} {figures}{'  missed' if speed_up < race.target else ''}", flush=True)
    return failures
