"""A sort and a DISTINCT of all of `lineitem`, checked as their rows arrive."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import polars
import pyarrow.csv
import pyarrow.parquet

from bench.engines import QueryError, Rabbet
from bench.memory.runs import LIMIT, Run, run

QUERIES = {
    "sort": "FROM lineitem ORDER BY l_partkey, l_orderkey, l_linenumber",
    "distinct": "SELECT DISTINCT * FROM lineitem",
}
# One number that ascends strictly in the order of the sort, up to a scale of 100.
SORT_KEY = polars.col("l_partkey") * 2**33 + polars.col("l_orderkey") * 8 + polars.col("l_linenumber")
BLOCK_BYTES = 4 << 20


@dataclass
class Digest:
    rows: int = 0
    checksum: int = 0  # Of every cell, whatever the order of the rows.
    ascends: bool = True
    last_key: int = -1

    def add(self, batches: Iterable[Any]) -> None:
        for batch in batches:
            frame = polars.DataFrame(batch)
            self.rows += frame.height
            self.checksum = (self.checksum + int(frame.hash_rows().sum())) % 2**64
            keys = frame.select(SORT_KEY).to_series()
            self.ascends &= keys[0] > self.last_key and keys.is_sorted()
            self.last_key = keys[-1]


def digest_file(table: Path) -> Digest:
    digest = Digest()
    digest.add(pyarrow.parquet.ParquetFile(table).iter_batches())
    return digest


def check(rabbet: Rabbet, name: str, expected: Digest) -> Run:
    """No two rows of the table are the same, so both queries must give them all."""
    digest = Digest()

    def read(output: IO[bytes]) -> None:
        schema = pyarrow.parquet.read_schema(rabbet.data / "lineitem.parquet")
        # The other columns are text, which the file may hold in a form that no CSV is read into.
        types = {field.name: field.type for field in schema if not pyarrow.types.is_string_view(field.type)}
        try:
            digest.add(
                pyarrow.csv.open_csv(
                    output,
                    read_options=pyarrow.csv.ReadOptions(block_size=BLOCK_BYTES, use_threads=False),
                    convert_options=pyarrow.csv.ConvertOptions(column_types=types),
                )
            )
        except pyarrow.ArrowInvalid as error:
            raise QueryError(str(error)) from error

    result = run(rabbet, QUERIES[name], LIMIT, read)
    if (digest.rows, digest.checksum) != (expected.rows, expected.checksum):
        raise QueryError(f"its {digest.rows} rows are not the table's {expected.rows}")
    if name == "sort" and not digest.ascends:
        raise QueryError("its rows are out of order")
    return result
