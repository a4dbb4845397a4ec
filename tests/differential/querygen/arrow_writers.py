"""Parquet files in random layouts, from the two writers that take Arrow tables."""

from pathlib import Path
from random import Random

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq


def encodings_for(type_: pa.DataType) -> list[str]:
    if pa.types.is_boolean(type_):
        return ["PLAIN", "RLE"]
    if pa.types.is_string(type_) or pa.types.is_binary(type_):
        return ["PLAIN", "DELTA_LENGTH_BYTE_ARRAY", "DELTA_BYTE_ARRAY"]
    if pa.types.is_floating(type_) or pa.types.is_decimal(type_):
        return ["PLAIN", "BYTE_STREAM_SPLIT"]
    return ["PLAIN", "BYTE_STREAM_SPLIT", "DELTA_BINARY_PACKED"]


def group_rows(random: Random, rows: int) -> int:
    return max(1, rows // random.choice([1, 2, 7]))


def write_with_pyarrow(random: Random, table: pa.Table, path: Path) -> None:
    flat = [field for field in table.schema if not pa.types.is_nested(field.type)]
    encoded = [field for field in flat if random.random() < 0.5] if random.random() < 0.5 else []
    encodings = {field.name: random.choice(encodings_for(field.type)) for field in encoded}
    filtered = [field for field in flat if not pa.types.is_boolean(field.type) and random.random() < 0.3]
    pq.write_table(
        table,
        path,
        row_group_size=group_rows(random, len(table)),
        compression=random.choice(["none", "snappy", "snappy", "zstd", "gzip", "brotli", "lz4"]),
        use_dictionary=[field.name for field in flat if field not in encoded] if encoded else True,
        column_encoding=encodings or None,
        dictionary_pagesize_limit=random.choice([64, 1 << 20, 1 << 20]),
        write_statistics=random.random() < 0.85,
        write_page_index=random.random() < 0.5,
        write_page_checksum=random.random() < 0.2,
        bloom_filter_options={field.name: {"ndv": len(table) + 1} for field in filtered} or None,
        data_page_version=random.choice(["1.0", "2.0"]),
        data_page_size=random.choice([32, 1 << 20]),
        write_batch_size=max(random.choice([5, 64, 1024]), len(table) // 100),
        store_decimal_as_integer=random.random() < 0.5,
    )


def write_with_polars(random: Random, table: pa.Table, path: Path) -> None:
    pl.DataFrame(table).write_parquet(
        path,
        row_group_size=group_rows(random, len(table)),
        compression=random.choice(["uncompressed", "snappy", "zstd", "lz4"]),
        statistics=random.random() < 0.85,
        data_page_size=random.choice([max(32, len(table) // 10), 1 << 20]),
    )
