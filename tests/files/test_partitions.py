"""Folders named key=value."""

import pytest


@pytest.fixture
def sales(write, tmp_path):
    """Only the files of 2024 can be opened, and they come after the others."""
    for month in (1, 2):
        write(f"sales/year=2024/month={month}/0.parquet", n=[month, 10 * month])
    for year in (2023, 2025):
        damaged = tmp_path / f"sales/year={year}/month=1/0.parquet"
        damaged.parent.mkdir(parents=True)
        damaged.write_text("This is not a Parquet file.")


@pytest.mark.parametrize(
    ("texts", "kind", "values"),
    [
        (["-3", "10", "NULL", "__HIVE_DEFAULT_PARTITION__"], "BIGINT", ["-3", "10", "", ""]),
        (["042", "42"], "VARCHAR", ["042", "42"]),
        (["1.50", "1e3", "99999999999999999999"], "VARCHAR", ["1.50", "1e3", "99999999999999999999"]),
        (["2024-02-29"], "DATE", ["2024-02-29"]),
        (["2024-02-29 10%3A00%3A00.000"], "TIMESTAMP", ["2024-02-29 10:00:00"]),
        (["", "NULL", "__HIVE_DEFAULT_PARTITION__", "a"], "VARCHAR", ['""', "NULL", "", "a"]),
        (
            ["%2541", "%FF", "100%", "a%2Fb", "a+b", "a=b"],
            "VARCHAR",
            ["%41", "%FF", "100%", "a/b", "a+b", "a=b"],
        ),
    ],
)
def test_values_are_typed_and_unescaped(write, lines, texts, kind, values):
    for number, text in enumerate(texts):
        write(f"t/k={text}/0.parquet", n=[number])
    assert lines("SELECT typeof(k), k FROM 't/' ORDER BY n") == [f"{kind},{value}" for value in values]


def test_options(write, lines, complaint):
    write("t/m=01/0.parquet", n=[1])
    write("t/m=7/d=3/0.parquet", n=[2])
    assert lines("FROM 't/'") == ["1,01", "2,7"]
    assert lines("FROM read_parquet('t', hive_partitioning = false)") == ["1", "2"]
    assert lines("FROM read_parquet('t', hive_types = {'m': 'INTEGER'}) WHERE m < 5") == ["1,1"]
    assert lines("SELECT typeof(d) FROM read_parquet('t/m=7', hive_types_autocast = false)") == ["VARCHAR"]
    assert 'has the partition "d", but "t/m=01/0.parquet"' in complaint(
        "FROM read_parquet('t', hive_partitioning = 1)"
    )
    assert "is not a DATE" in complaint("FROM read_parquet('t', hive_types = {'m': 'DATE'})")
    for name in ("UBIGINT", "DECIMAL(4,0)", "int"):
        assert lines(f"FROM read_parquet('t', hive_types = {{'m': '{name}'}}) WHERE m > 5") == ["2,7"]
    write("b/k=/0.parquet", n=[1])
    assert lines("SELECT octet_length(k) FROM read_parquet('b', hive_types = {'k': 'BLOB'})") == ["0"]
    assert "is not a type" in complaint("FROM read_parquet('t', hive_types = {'m': 'number?'})")
    for name in ("INTEGER[]", "TIMESTAMPTZ"):
        assert "cannot give" in complaint(f"FROM read_parquet('t', hive_types = {{'m': '{name}'}})")


def test_the_path_overrides_a_stored_key(write, lines):
    write("t/k=1/0.parquet", k=["one"], n=[5])
    assert lines("FROM 't/' WHERE k = 1") == ["1,5"]


@pytest.mark.parametrize(
    ("sql", "answer"),
    [
        ("SELECT sum(n) FROM 'sales/' WHERE year = 2024", "33"),
        ("SELECT sum(n) FROM sales WHERE n > 1 AND sales.year * 100 + month BETWEEN 202401 AND 202412", "32"),
        ("SELECT sum(n) FROM read_parquet('sales/*/*/*') s WHERE s.month = 2 OR year = '2024'", "33"),
        ("SELECT count(n) FROM sales WHERE year = 1999", "0"),
        ("SELECT sum(n) FROM range(2) JOIN sales ON range = month WHERE year = 2024", "11"),
        ("SELECT sum(n) FROM sales LEFT JOIN range(2) ON range = month WHERE year = 2024", "33"),
        ("SELECT sum(m) FROM (SELECT year, 2 * n AS m FROM sales WHERE year > 2023) WHERE year < 2025", "66"),
        ("WITH s AS (FROM sales) SELECT sum(n) FROM s WHERE year = 2024", "33"),
        ("WITH s AS (FROM sales WHERE year = 2024) SELECT count(*) FROM s a, s b", "16"),
        ("CREATE VIEW v AS FROM sales WHERE year < 2025 AND year > 2023; SELECT sum(n) FROM v", "33"),
        ("CREATE MACRO of(y) AS TABLE FROM sales WHERE year = y; SELECT sum(n) FROM of(2024)", "33"),
    ],
)
def test_pruned_files_are_never_opened(sales, lines, sql, answer):
    assert lines(sql, "--data", ".") == [answer]


def test_a_file_that_is_wanted_is_not_passed_over(sales, complaint):
    assert "year=2025" in complaint("SELECT count(*) FROM 'sales/' WHERE year >= 2024")


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT range FROM range(4) LEFT JOIN t ON range = n WHERE k IS NULL",
        "SELECT range FROM t FULL JOIN range(4) ON range = n WHERE k IS NULL",
        "SELECT range FROM t POSITIONAL JOIN range(4) WHERE k = 2",
        "SELECT range FROM range(4) ASOF JOIN t ON range >= n WHERE k = 1",
        "SELECT n FROM (FROM t ORDER BY n LIMIT 1) WHERE k = 2",
        "SELECT r FROM (SELECT *, sum(n) OVER () AS r FROM t) WHERE k = 2",
        "SELECT n FROM (SELECT DISTINCT ON (n > 0) * FROM t ORDER BY n) WHERE k = 2",
        "SELECT n FROM (SELECT 3 - k AS k, * FROM t) WHERE k = 2",
        "SELECT n FROM (SELECT * REPLACE (3 - k AS k) FROM t) WHERE k = 2",
        "SELECT n FROM t AS u(k, n) WHERE k = 3",
        "SELECT n FROM t WHERE #1 = 3",
        "SELECT n FROM t WHERE t::VARCHAR LIKE '%3%'",
        "SELECT n FROM t WHERE k = (SELECT max(k) FROM t)",
        "SELECT n FROM t WHERE n = 1 AND (k * 100)::TINYINT > 0",
        "WITH s AS (FROM t) SELECT (SELECT n FROM s WHERE k = 1) + (SELECT n FROM s WHERE k = 2)",
        "SELECT added FROM t WHERE k = 1",
        "FROM t WHERE k = 1 UNION ALL FROM t WHERE k = 2 ORDER BY n",
    ],
)
def test_pruning_changes_no_answer(write, lines, sql):
    write("t/k=1/0.parquet", n=[1])
    write("t/k=2/0.parquet", n=[3], added=[7])
    in_memory = "CREATE TEMP TABLE t AS FROM 't/';"
    assert lines(sql, "--data", ".") == lines(in_memory + sql)
