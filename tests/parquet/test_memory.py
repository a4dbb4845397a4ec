"""Scans, their footers and COPY stay within a memory limit, however many threads there are."""

import json

import numpy
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

MANY_THREADS = ["--threads", "32", "--format", "csv"]


def answer(rabbet, limit, sql):
    process = rabbet("--memory-limit", limit, *MANY_THREADS, "-c", sql)
    assert process.returncode == 0, process.stderr
    return process.stdout.splitlines()[1:]


def test_large_pages_are_read_by_fewer_threads(rabbet, tmp_path):
    rows = 2_000_000
    table = pa.table({name: numpy.arange(rows) * 7919 for name in "ab"})
    pages = {"data_page_size": 2 << 20, "max_rows_per_page": rows, "use_dictionary": False}
    pq.write_table(table, tmp_path / "in.parquet", row_group_size=rows // 8, **pages)
    copy = "COPY (FROM 'in.parquet') TO 'out.parquet'; SELECT count(*), sum(a + b) FROM 'out.parquet'"
    assert answer(rabbet, "14MB", copy)[-1] == f"{rows},{7919 * rows * (rows - 1)}"


def test_a_wide_table_is_read_by_fewer_threads(rabbet, tmp_path):
    rows, columns = 32_000, 100
    table = pa.table({f"c{i}": numpy.arange(rows) * 0.5 for i in range(columns)})
    pq.write_table(table, tmp_path / "wide.parquet", row_group_size=rows // 16)
    assert answer(rabbet, "10MB", "SELECT sum(COLUMNS(*)) FROM 'wide.parquet'") == [
        ",".join([str(rows * (rows - 1) / 4)] * columns)
    ]


@pytest.fixture
def long_values(tmp_path):
    table = pa.table({"i": range(600), "text": [f"{i:05}" * 10_000 for i in range(600)]})
    pages = {"use_dictionary": False, "write_batch_size": 1, "data_page_size": 100_000}
    pq.write_table(table, tmp_path / "long.parquet", **pages)


def test_the_winners_of_a_top_n_are_fetched_in_rounds(rabbet, long_values):
    winners = "FROM 'long.parquet' ORDER BY i * 7 % 600 LIMIT 500"
    assert "Fetch" in "".join(answer(rabbet, "10MB", f"EXPLAIN {winners}"))
    expected = [f"{i:05}" for i in sorted(range(600), key=lambda i: i * 7 % 600)[:500]]
    assert answer(rabbet, "10MB", f"SELECT text[-5:] FROM ({winners})") == expected


def test_winners_whose_keys_do_not_fit_are_fetched_from_disk(rabbet, long_values):
    winners = "FROM 'long.parquet' ORDER BY text DESC LIMIT 500"
    assert "Fetch" in "".join(answer(rabbet, "10MB", f"EXPLAIN {winners}"))
    expected = [f"{i},{i:05}" for i in range(599, 99, -1)]
    assert answer(rabbet, "10MB", f"SELECT i, text[-5:] FROM ({winners})") == expected


def test_long_values_are_read_a_few_at_a_time(rabbet, long_values):
    assert answer(rabbet, "10MB", "SELECT sum(text[-5:]::INTEGER) FROM 'long.parquet'") == [
        str(sum(range(600)))
    ]


def test_a_roomy_limit_leaves_a_scan_all_its_threads(rabbet, tmp_path):
    pq.write_table(pa.table({"a": numpy.arange(64_000)}), tmp_path / "t.parquet", row_group_size=1000)
    rabbet(*MANY_THREADS, "--profile", "profile.json", "-c", "SELECT sum(a) FROM 't.parquet'")
    assert len(json.loads((tmp_path / "profile.json").read_text())["stages"][0]["tasks"]) == 32


@pytest.fixture
def large_footers(tmp_path):
    """Twelve files whose footers each take about a megabyte in memory."""
    table = pa.table({"a": [1]}).replace_schema_metadata({"note": "x" * 500_000})
    for number in range(12):
        pq.write_table(table, tmp_path / f"{number}.parquet")
    return [f"{number}.parquet" for number in range(12)]


def test_the_footers_of_one_table_are_charged(rabbet, large_footers):
    process = rabbet("--memory-limit", "8MB", "-c", f"SELECT sum(a) FROM read_parquet({large_footers})")
    assert process.returncode == 1
    assert "the reading of files needs" in process.stderr
    assert "memory_limit" in process.stderr


def test_the_cache_gives_up_footers_to_the_limit(rabbet, large_footers):
    each = ";".join(f"SELECT a FROM '{name}'" for name in large_footers)
    assert answer(rabbet, "8MB", each).count("1") == 12
    assert answer(rabbet, "1GB", f"{each}; SET memory_limit = '8MB'; {each}").count("1") == 24
