"""Hands a table from DuckDB to Rabbet, through files of some format, writer and arrangement."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

import duckdb

from .arrow_writers import group_rows, write_with_polars, write_with_pyarrow
from .kinds import COMPOUND_KINDS, EDGE_DECIMALS, Kind
from .tables import Field, Table

# For each format and writer, the types that do not come back as themselves, and what they are written as.
IN_PARQUET = {"HUGEINT": "DECIMAL(38,0)", "TIMESTAMP_S": "TIMESTAMP_S", "TIMESTAMP_MS": "TIMESTAMP_MS"}
IN_ARROW = IN_PARQUET | dict.fromkeys(["UUID", "JSON", "INTERVAL"], "VARCHAR")
CARRIERS: dict[tuple[str, str], dict[str, str]] = {
    ("parquet", "pyarrow"): IN_ARROW,
    ("parquet", "polars"): IN_ARROW | {Kind.MAP: "VARCHAR", Kind.TIME: "VARCHAR"},
    ("parquet", "duckdb"): IN_PARQUET,
    ("parquet", "rabbet"): IN_PARQUET,
    ("csv", "duckdb"): {},
    ("csv", "rabbet"): {},
    ("json", "duckdb"): dict.fromkeys(EDGE_DECIMALS, "VARCHAR"),
    ("json", "rabbet"): {},
}
WEIGHTS = [10, 2, 3, 3, 1, 1, 1, 1]
ARRANGEMENTS = ["one file"] * 4 + ["many files", "hive"]

# What inference finds for these can be cast to the column's type without loss.
INFERABLE = {Kind.INTEGER, Kind.DECIMAL, Kind.DOUBLE, Kind.BOOLEAN, Kind.TEXT, Kind.DATE, Kind.TIMESTAMP}
PARTITION_KINDS = set(Kind) - COMPOUND_KINDS - {Kind.ZONED}
MAX_PARTITIONS = 8
MAX_REPARSED_ROWS = 5000


@dataclass(frozen=True)
class Storage:
    format: str
    writer: str
    arrangement: str
    in_memory: bool  # Whether Rabbet reads the files once, into a table.


@dataclass(frozen=True)
class StoredTable:
    table: Table
    setup: str  # The statements that give Rabbet the table.
    keeps_order: bool


def random_storage(random: Random, rows: int) -> Storage:
    format_, writer = random.choices(list(CARRIERS), WEIGHTS)[0]
    # Parsing a long text for each scan would take most of the time.
    in_memory = random.random() < 0.2 or (format_ != "parquet" and rows > MAX_REPARSED_ROWS)
    return Storage(format_, writer, random.choice(ARRANGEMENTS), in_memory)


def struct_of_types(fields: Sequence[Field]) -> str:
    return "{" + ", ".join(f"'{field.name}': '{field.type.name}'" for field in fields) + "}"


def select(table: Table, casts: dict[str, str], source: str) -> str:
    """`casts` says which types to cast, and to what."""
    items = (
        f"{field.name}::{casts[field.type.name]} AS {field.name}" if field.type.name in casts else field.name
        for field in table.fields
    )
    return f"SELECT {', '.join(items)} FROM {source}"


class Files:
    """Those of one table."""

    def __init__(
        self, random: Random, table: Table, storage: Storage, connection: duckdb.DuckDBPyConnection
    ) -> None:
        self.random = random
        self.table = table
        self.storage = storage
        self.connection = connection
        self.statements: list[str] = []
        self.partition = self.random_partition()
        is_text = storage.format != "parquet"
        self.extension = storage.format + (random.choice(["", "", ".gz", ".zst"]) if is_text else "")
        self.delimiter = random.choice(",,;|")
        self.has_header = random.random() < 0.8
        self.is_inferred = (
            is_text and table.rows > 0 and self.has_header and storage.arrangement == "one file"
        )
        self.is_inferred &= all(field.type.kind in INFERABLE for field in table.fields)

    def random_partition(self) -> Field | None:
        """Only COPY makes partitions. The long strings of an awkward column do not fit a folder's name."""
        if self.storage.arrangement != "hive" or self.storage.writer not in ("duckdb", "rabbet"):
            return None
        fitting = [
            field
            for field in self.table.fields[1:]
            if field.type.kind in PARTITION_KINDS and field.values <= MAX_PARTITIONS
            if not (field.type.is_awkward and field.type.kind == Kind.TEXT)
        ]
        return self.random.choice(fitting) if fitting and self.table.rows > 0 else None

    def store(self, parent: Path) -> StoredTable:
        table, folder = self.table, parent / self.table.name
        carriers = CARRIERS[self.storage.format, self.storage.writer]
        rows = select(table, carriers, self.origin(parent) if self.storage.writer == "rabbet" else table.name)
        folder.mkdir()
        if self.partition:
            self.write(rows, folder)
        else:
            count = 1 if self.storage.arrangement == "one file" else self.random.randint(2, 4)
            cuts = sorted(self.random.randint(0, table.rows) for _ in range(count - 1))
            for i, (start, end) in enumerate(zip([0, *cuts], [*cuts, table.rows], strict=True)):
                self.write(f"{rows} LIMIT {end - start} OFFSET {start}", folder / f"{i}.{self.extension}")
        restored = [field.type.name for field in table.fields] if self.is_inferred else carriers
        query = select(table, {name: name for name in restored}, self.reader(folder))
        self.statements.append(
            f"CREATE {'TABLE' if self.storage.in_memory else 'VIEW'} {table.name} AS {query}"
        )
        return StoredTable(table, ";\n".join(self.statements), keeps_order=self.partition is None)

    def origin(self, parent: Path) -> str:
        """Where Rabbet gets the rows that it is to write."""
        path = parent / f"{self.table.name}.parquet"
        self.connection.execute(f"COPY ({select(self.table, IN_PARQUET, self.table.name)}) TO '{path}'")
        return "(" + select(self.table, {name: name for name in IN_PARQUET}, f"'{path}'") + ")"

    def write(self, rows: str, path: Path) -> None:
        if write := {"pyarrow": write_with_pyarrow, "polars": write_with_polars}.get(self.storage.writer):
            write(self.random, self.connection.sql(rows).to_arrow_table(), path)
            return
        statement = f"COPY ({rows}) TO '{path}' ({', '.join(self.copy_options())})"
        if self.storage.writer == "rabbet":
            self.statements.append(statement)
        else:
            self.connection.execute(statement)

    def copy_options(self) -> list[str]:
        random = self.random
        options = [f"FORMAT {self.storage.format}"]
        if self.partition:
            options += [f"PARTITION_BY ({self.partition.name})", "OVERWRITE"]
        if self.storage.format == "csv":
            options += [f"DELIMITER '{self.delimiter}'", f"HEADER {self.has_header}"]
        elif self.storage.format == "json":
            options += [f"ARRAY {random.random() < 0.3}"]
        else:
            options += [f"COMPRESSION {random.choice(['uncompressed', 'snappy', 'zstd', 'gzip', 'lz4'])}"]
            options += [f"ROW_GROUP_SIZE {group_rows(random, self.table.rows)}"]
            if self.storage.writer == "duckdb":
                options += [f"PARQUET_VERSION {random.choice(['V1', 'V2'])}"]
        return options

    def reader(self, folder: Path) -> str:
        options = [f"'{folder}/**/*'"]
        if self.partition:
            options += [f"hive_types = {struct_of_types([self.partition])}"]
        if self.storage.format == "csv":
            options += [f"delim = '{self.delimiter}'", f"header = {self.has_header}", "trim = false"]
        if self.storage.format != "parquet":
            options += [f"buffer_size = {max(self.random.choice([1024, 1 << 20]), self.table.rows)}"]
            if not self.is_inferred:
                stored = [field for field in self.table.fields if field != self.partition]
                options += [f"columns = {struct_of_types(stored)}"]
        return f"read_{self.storage.format}({', '.join(options)})"
