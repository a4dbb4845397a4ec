"""The two contenders. Rabbet is timed as a whole fresh process, and DuckDB warm, in this one."""

import csv
import io
import json
import math
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb

from bench.data import connect

TIMEOUT_SECONDS = 120
RELATIVE_TOLERANCE = 1e-9

Rows = list[list[str]]


class QueryError(Exception):
    pass


@dataclass(frozen=True)
class Rabbet:
    program: Path
    data: Path
    threads: int

    def rows(self, sql: str, *more: str) -> Rows:
        options = ["--data", str(self.data), "--threads", str(self.threads), "--format", "csv", *more]
        try:
            result = subprocess.run(
                [self.program, *options, "-c", sql], capture_output=True, text=True, timeout=TIMEOUT_SECONDS
            )
        except subprocess.TimeoutExpired as error:
            raise QueryError(f"no answer in {TIMEOUT_SECONDS} s") from error
        if result.returncode != 0:
            raise QueryError(result.stderr.partition("\n")[0] or f"exit status {result.returncode}")
        return [row or [""] for row in csv.reader(io.StringIO(result.stdout))][1:]

    def seconds(self, sql: str) -> float:
        start = time.perf_counter()
        self.rows(sql)
        return time.perf_counter() - start

    def snapshot(self, sql: str) -> Any:
        with tempfile.NamedTemporaryFile(suffix=".json") as profile:
            self.rows(sql, "--profile", profile.name)
            return json.loads(Path(profile.name).read_text())


class DuckDb:
    def __init__(self, data: Path, threads: int, **settings: str) -> None:
        self._connection = connect()
        for name, value in {"threads": threads, **settings}.items():
            self._connection.execute(f"SET {name} = ?", [value])
        for file in data.glob("*.parquet"):
            self._connection.read_parquet(str(file)).create_view(file.stem)

    def rows(self, sql: str) -> Rows:
        try:
            rows = self._connection.sql(sql).project("COLUMNS(*)::VARCHAR").fetchall()
        except duckdb.Error as error:
            raise QueryError(f"DuckDB: {str(error).splitlines()[0]}") from error
        return [[cell or "" for cell in row] for row in rows]

    def seconds(self, sql: str) -> float:
        start = time.perf_counter()
        self._connection.execute(sql).fetchall()
        return time.perf_counter() - start


def same_cell(a: str, b: str) -> bool:
    try:
        return a == b or ("." in a and math.isclose(float(a), float(b), rel_tol=RELATIVE_TOLERANCE))
    except ValueError:
        return False


def difference(actual: Rows, expected: Rows) -> str | None:
    """The first way in which two answers differ, whatever the order of their rows."""
    if len(actual) != len(expected):
        return f"{len(actual)} rows, where DuckDB gives {len(expected)}"
    for row, wanted in zip(sorted(actual), sorted(expected), strict=True):
        if len(row) != len(wanted) or not all(map(same_cell, row, wanted)):
            return f"{row}, where DuckDB gives {wanted}"
    return None
