"""Asks DuckDB for answers, and writes them as the records of a SQL test file."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from threading import Timer

import duckdb
from engines import connect_duckdb

from .settings import MEANINGS, Settings
from .tree import TOTAL_ORDER, Node, part_with_role, without_limit

MAX_ANSWER_ROWS = 2000
MAX_SECONDS = 5
ESCAPES = str.maketrans({"\t": "\\t", "\n": "\\n", "\r": "\\r"})
WITHOUT_SIGN = {"-0.0": "0.0", "-nan": "nan"}


@dataclass(frozen=True)
class Case:
    query: Node
    rows: int
    record: str


def spell_column(cells: Sequence[str | None], letter: str) -> list[str]:
    if letter == "F":
        return ["NULL" if cell is None else WITHOUT_SIGN.get(cell, cell) for cell in cells]
    return [
        "NULL" if c is None else (c if c.isprintable() else c.translate(ESCAPES)) or "(empty)" for c in cells
    ]


class Oracle:
    """Its tables are in memory, so its answers do not rest on how it reads or prunes files."""

    def __init__(self, configurations: Sequence[Settings]) -> None:
        self.connection = connect_duckdb()
        for name in MEANINGS:
            self.connection.execute(f"SET {name} = '{configurations[0][name]}'")
        self.needs_totals = any(settings.get("total") == "on" for settings in configurations)

    @contextmanager
    def unoptimized(self) -> Iterator[None]:
        self.connection.execute("PRAGMA disable_optimizer")
        yield
        self.connection.execute("PRAGMA enable_optimizer")

    def fetch(self, query: str) -> list[tuple]:
        alarm = Timer(MAX_SECONDS, self.connection.interrupt)
        alarm.start()
        try:
            return self.connection.execute(query).fetchmany(MAX_ANSWER_ROWS + 1)
        finally:
            alarm.cancel()

    def answer(self, query: Node) -> Case | None:
        """Nothing if DuckDB refuses the query or is slow, or if the answer is long."""
        text = str(query)
        unlimited = without_limit(query) if self.needs_totals else None
        try:
            rows = self.fetch(f"SELECT COLUMNS(*)::VARCHAR, typeof(COLUMNS(*)) FROM ({text})")
            width = len(self.connection.description) // 2
            total = self.fetch(f"SELECT count(*) FROM ({unlimited})")[0][0] if unlimited else len(rows)
        except duckdb.Error:
            return None
        if len(rows) > MAX_ANSWER_ROWS:
            return None

        types = rows[0][width:] if rows else ()
        letters = "".join("F" if name in ("FLOAT", "DOUBLE") else "T" for name in types) or "T" * width
        lines = list(map("\t".join, zip(*map(spell_column, zip(*rows, strict=True), letters), strict=True)))
        is_ordered = part_with_role(query, TOTAL_ORDER) is not None
        record = [
            *(["types " + "\t".join(types)] if types else []),
            *([f"total {total}"] if self.needs_totals else []),
            f"query {letters} {'nosort' if is_ordered else 'rowsort'}",
            text,
            "----",
            *(lines if is_ordered else sorted(lines)),
        ]
        return Case(query, len(rows), "\n".join(record) + "\n\n")
