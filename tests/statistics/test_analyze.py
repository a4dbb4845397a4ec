"""What ANALYZE collects, and what the optimiser makes of it."""

import contextlib
import json
import os
import pty
import subprocess

import pytest


def test_counts_are_there_without_analyze(warehouse):
    (warehouse.data / "notes.csv").write_text(
        "k,v\n" + "".join(f"{i % 7},{i if i % 5 else ''}\n" for i in range(500))
    )
    assert warehouse.stats("trips", "null_count") == {"id": "0", "city": "0", "fare": "0", "tip": "15000"}
    assert warehouse.stats("trips", "distinct_source")["city"] == "dictionary"
    assert int(warehouse.stats("trips", "distinct_count")["city"]) == pytest.approx(501, rel=0.1)
    assert set(warehouse.stats("trips", "freshness").values()) == {"not analyzed"}
    assert warehouse.stats("notes", "null_count") == {"k": "0", "v": "100"}
    assert warehouse.stats("notes", "distinct_count")["k"] == "7"


@pytest.mark.parametrize(
    "options", [[], ["--threads", "4"], ["--set", "scheduler=single", "--set", "batch_rows=77"]]
)
def test_every_column_is_counted(warehouse, options):
    warehouse.rows("ANALYZE trips WITH 0 TOPN, 0 BUCKETS", *options)
    distinct = warehouse.stats("trips", "distinct_count")
    assert (distinct["city"], distinct["tip"]) == ("501", "10")
    assert int(distinct["id"]) == pytest.approx(20_000, rel=0.02)
    assert warehouse.stats("trips", "null_count")["tip"] == "15000"
    assert set(warehouse.stats("trips", "null_source").values()) == {"ANALYZE"}
    assert warehouse.having("trips", "top_values") == warehouse.having("trips", "buckets") == []


def test_every_type_can_be_analyzed(warehouse):
    values = """i % 2 = 0, i::HUGEINT * 10000000000 * 10000000000, i::DECIMAL(20, 2), i::FLOAT,
        if(i = 0, 'nan'::DOUBLE, i), repeat('é', 100 * i), i::VARCHAR::BLOB, DATE '2020-01-01' + i::INT,
        to_days(i::INT), [i, NULL], {'a': i}, NULL::INT"""
    table = f"CREATE TABLE t AS SELECT {values} FROM (SELECT range % 3 AS i FROM range(30))"
    rows = warehouse.rows(f"{table}; ANALYZE t ALL COLUMNS; INSERT INTO t FROM t LIMIT 3; SHOW STATS FOR t")
    assert [int(row["distinct_count"]) for row in rows] == [2] + [3] * 10 + [0]
    assert [int(row["top_values"]) for row in rows] == [2, 3, 3, 3, 3, 2, 3, 3, 3, 0, 0, 0]
    assert {row["freshness"] for row in rows} == {"stale: 90% unchanged"}


@pytest.mark.parametrize(
    ("clause", "chosen"),
    [
        ("", ["city"]),
        ("PREDICATE COLUMNS", ["city"]),
        ("COLUMNS FARE, id", ["id", "fare"]),
        ("ALL COLUMNS", ["id", "city", "fare", "tip"]),
    ],
)
def test_only_chosen_columns_get_distributions(warehouse, clause, chosen):
    warehouse.rows("SELECT max(fare) FROM trips WHERE city = 'Oslo'")
    warehouse.rows(f"ANALYZE TABLE trips {clause} WITH 3 TOPN, 8 BUCKETS")
    assert warehouse.having("trips", "buckets") == chosen
    assert set(warehouse.stats("trips", "buckets").values()) <= {"0", "8"}
    assert max(map(int, warehouse.stats("trips", "top_values").values())) <= 3


@pytest.mark.parametrize(
    ("condition", "source"),
    [
        ("city = 'Oslo'", "top values"),
        ("city IN ('town 998', 'town 996', 'town 2')", "ANALYZE, top values"),
        ("city <> 'Oslo'", "top values, histogram"),
        ("fare < 4000", "histogram"),
        ("fare BETWEEN 1000 AND 9000", "histogram"),
        ("tip > 12 OR tip IS NULL", "top values"),
        ("city = 'Oslo' AND fare > 100000", "top values, histogram"),
    ],
)
def test_skew_and_ranges_are_estimated(warehouse, condition, source):
    query = f"FROM trips WHERE {condition}"
    (actual,) = warehouse.rows(f"ANALYZE trips ALL COLUMNS; SELECT count(*) AS n {query}")
    rows, sources = warehouse.estimate(query)
    assert rows == pytest.approx(int(actual["n"]), rel=0.05)
    assert source in sources


def test_a_sample_shows_a_frequent_number_but_not_a_run(warehouse):
    rows = range(80_000)
    warehouse.write("sales.parquet", discount=[0 if i % 4 else i for i in rows], day=[i // 800 for i in rows])
    assert warehouse.estimate("FROM sales WHERE discount = 0")[0] == pytest.approx(60_000, rel=0.1)
    assert warehouse.estimate("FROM sales WHERE day = 6")[0] == pytest.approx(800, rel=0.1)


def test_a_sample_shows_a_long_tail(warehouse):
    amounts = "SELECT (10000 / (1 + range * 7919 % 50000))::DECIMAL(12, 4) AS amount FROM range(50000)"
    warehouse.rows(f"COPY ({amounts}) TO 'data/refunds.parquet'")
    assert warehouse.estimate("FROM refunds WHERE amount > 5")[0] == pytest.approx(2000, rel=0.3)


def test_a_value_that_is_listed_again_counts_once(warehouse):
    assert warehouse.estimate("FROM trips WHERE id IN (2, 4, 4, 6) AND id IN (8, 4, 2)")[0] == 2


def test_a_histogram_alone_shows_a_frequent_value(warehouse):
    warehouse.rows("ANALYZE trips COLUMNS city WITH 0 TOPN")
    assert warehouse.estimate("FROM trips WHERE city = 'Oslo'") == (
        pytest.approx(10_000, rel=0.05),
        "histogram",
    )


def test_only_new_and_changed_files_are_read(warehouse, tmp_path):
    def write(day, first):
        warehouse.write(f"log/day={day}/part.parquet", user=range(first, first + 200), size=[day] * 200)

    def bytes_read():
        warehouse.rows("ANALYZE log ALL COLUMNS", "--profile", tmp_path / "profile.json")
        return json.loads((tmp_path / "profile.json").read_text())["io"]["materialize_bytes"]

    for day in range(4):
        write(day, 100 * day)
    of_four_files = bytes_read()
    assert of_four_files > 0
    assert bytes_read() == 0
    assert warehouse.stats("log", "distinct_count") == {"user": "500", "size": "4", "day": "4"}

    write(4, 400)
    write(0, 1000)
    (warehouse.data / "log/day=1/part.parquet").unlink()
    assert warehouse.stats("log", "freshness")["user"] == "stale: 50% unchanged"
    assert bytes_read() == pytest.approx(of_four_files / 2, rel=0.05)
    assert warehouse.stats("log", "distinct_count") == {"user": "600", "size": "4", "day": "4"}
    assert warehouse.stats("log", "freshness")["user"] == "fresh"
    assert len(list(warehouse.store.glob("*/*"))) == 4 + 1
    assert warehouse.estimate("FROM log WHERE user >= 1000")[0] == pytest.approx(200, rel=0.05)


def test_rows_that_came_since_are_not_estimated_away(warehouse):
    for day in range(5):
        warehouse.write(f"log/{day}.parquet", at=range(1000 * day, 1000 * day + 1000))
        if day == 3:
            warehouse.rows("ANALYZE log ALL COLUMNS")
    assert warehouse.estimate("FROM log WHERE at >= 4000")[0] == pytest.approx(1000, rel=0.05)


def test_a_text_file_whose_types_widen_is_analyzed(warehouse):
    (warehouse.data / "codes.csv").write_text("code\n" + "1\n2\n" * 300_000 + "x\n" + "1\n2\n" * 200_000)
    assert warehouse.rows("ANALYZE codes; SHOW STATS FOR codes")[0]["distinct_count"] == "3"


def test_a_bare_analyze_covers_every_table(warehouse):
    rows = warehouse.rows("CREATE TABLE t (x INT); CREATE VIEW v AS FROM t, trips; ANALYZE; SHOW STATS")
    assert {(row["table_name"], row["freshness"]) for row in rows} == {("t", "fresh"), ("trips", "fresh")}


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("ANALYZE trips, trip", 'there is no table or view "trip"'),
        ("ANALYZE trips COLUMNS fare, citty", 'Did you mean "city"?'),
        ("ANALYZE trips WITH 1025 TOPN", "at most 1024 TOPN"),
        ("ANALYZE trips WITH 1025 BUCKETS", "at most 1024 BUCKETS"),
        ("ANALYZE trips WITH 1 TOPN, 2 TOPN", "each at most once"),
        ("ANALYZE trips WITH -1 TOPN", "a number of TOPN or BUCKETS"),
        ("ANALYZE range(3)", "statistics belong to a table"),
        ("SET GLOBAL analyze_columns = some_of_them", "predicate or all"),
    ],
)
def test_a_wrong_statement_changes_nothing(warehouse, sql, message):
    result = warehouse.run(sql)
    assert result.returncode == 1
    assert message in result.stderr
    assert not warehouse.state.exists()


def test_progress_shows_on_a_terminal(warehouse, build_dir):
    screen, terminal = pty.openpty()
    subprocess.run(
        [build_dir / "rabbet", "--data", warehouse.data, "-c", "ANALYZE trips"],
        stderr=terminal,
        check=True,
        env=os.environ | {"TERM": "xterm"},
    )
    os.close(terminal)
    shown = b""
    with contextlib.suppress(OSError):
        while piece := os.read(screen, 4096):
            shown += piece
    os.close(screen)
    assert b"\rANALYZE trips: 99%" in shown
    assert shown.endswith(b"\r\x1b[K")
