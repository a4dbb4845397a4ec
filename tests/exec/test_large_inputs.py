"""Joins and aggregations over enough rows to take every adaptive path, compared with DuckDB."""

import json

import duckdb
import pytest

# Each shape of key leads to another table: an array, a ranked bitmap, or a hash table of some row layout.
KEYS = {
    "dense": ["n"],
    "sparse": ["n * 97"],
    "wide": ["n * 1000000007"],
    "nullable": ["nullif(n % 5000, 7)"],
    "packed": ["n % 1000 * 1000003", "n // 1000 * 1009"],
    "text": ["'a key that is longer than a view ' || n"],
    "mixed": ["(n % 300)::DOUBLE / 4", "nullif('k' || n // 300, 'k3')"],
}
JOINS = ["INNER", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI"]
SETTINGS = [
    ["--threads", "3"],
    ["--set", "scheduler=single", "--set", "optimizer=off", "--set", "partitions=4"],
]


def table(keys, rows, number):
    columns = ", ".join(f"{key} AS k{i}" for i, key in enumerate(keys))
    return f"(SELECT i, {columns} FROM (SELECT i, {number} AS n FROM range({rows}) r(i)))"


def check(rabbet, queries, options):
    oracle = duckdb.connect(config={"autoinstall_known_extensions": False})
    process = rabbet("--format", "csv", *options, stdin=";\n".join(queries))
    assert process.returncode == 0, process.stderr
    for query, line in zip(queries, process.stdout.splitlines()[1::2], strict=True):
        expected = oracle.sql(f"SELECT coalesce(COLUMNS(*)::VARCHAR, '') FROM ({query})").fetchall()[0]
        assert line == ",".join(expected), query


@pytest.mark.parametrize("options", SETTINGS)
@pytest.mark.parametrize("shape", KEYS)
def test_joins(rabbet, shape, options):
    keys = KEYS[shape]
    equal = " AND ".join(f"l.k{i} = r.k{i}" for i in range(len(keys)))
    left = table(keys, 50_000, "i * 7919 % 60000")
    of_pairs = ", sum(r.i) c, sum(l.i * r.i) d"
    queries = [
        f"SELECT count(*) a, sum(l.i) b{'' if kind in ('SEMI', 'ANTI') else of_pairs} "
        f"FROM {left} l {kind} JOIN {table(keys, 40_000, number)} r ON {equal}{condition}"
        for kind in JOINS
        for number, condition in [("i", ""), ("i // 3", ""), ("i // 3", " AND (l.i + r.i) % 3 = 0")]
    ]
    check(rabbet, queries, options)


@pytest.mark.parametrize("options", SETTINGS)
@pytest.mark.parametrize("value", ["{}", "({})::DOUBLE / 8", "lpad(({})::VARCHAR, 14, '0')"])
def test_inequality_joins(rabbet, value, options):
    def side(step):
        low, high = f"nullif(i * {step} % 5003, 11)", f"i * {step} % 5003 + i % 9"
        bounds = f"{value.format(low)} AS a, {value.format(high)} AS b"
        return f"(SELECT i, i % 4 AS g, {bounds} FROM range(3000) t(i))"

    conditions = [
        "l.a BETWEEN r.a AND r.b",
        "r.a > l.a AND r.a <= l.b",
        "l.g = r.g AND l.a < r.b AND l.b >= r.a",
    ]
    joins = [(kind, condition) for kind in ["INNER", "FULL"] for condition in conditions]
    joins += [
        (f"ASOF {kind}", f"l.g = r.g AND l.a {op} r.a")
        for kind in ["", "LEFT"]
        for op in ["<", "<=", ">", ">="]
    ]
    select = "SELECT count(*) a, sum(l.i) b, sum(r.i) c, sum(l.i * r.i) d"
    check(
        rabbet,
        [f"{select} FROM {side(31)} l {kind} JOIN {side(77)} r ON {on}" for kind, on in joins],
        options,
    )


def grouped(keys, rows, number):
    names = ", ".join(f"k{i}" for i in range(len(keys)))
    groups = (
        "SELECT count(*) c, sum(i) s, max('a long value of row ' || i) m, median(i) h "
        f"FROM {table(keys, rows, number)} GROUP BY {names}"
    )
    checksums = "count(*) a, sum(c * c) b, sum(s * c) c, sum(length(m)) d, sum(2 * h)::BIGINT e"
    return f"SELECT {checksums} FROM ({groups})"


@pytest.mark.parametrize("shape", KEYS)
def test_aggregation_of_unique_clustered_and_scattered_keys(rabbet, shape):
    numbers = ["i", "i // 4", "i * 7919 % 100003"]
    check(rabbet, [grouped(KEYS[shape], 300_000, number) for number in numbers], SETTINGS[0])


def aggregates_of(rabbet, tmp_path, query, *options):
    process = rabbet("--profile", "profile.json", *options, "-c", query)
    assert process.returncode == 0, process.stderr
    stages = json.loads((tmp_path / "profile.json").read_text())["stages"]
    return [stage for stage in stages if stage["operator"] == "aggregate"]


def test_more_combinations_of_dictionary_codes_than_an_array_holds(rabbet):
    names = "(SELECT i AS id, 'name ' || i // 2 AS name FROM range(600) r(i))"
    facts = "(SELECT i, i * 7 % 599 AS x, i % 41 AS y, i % 3 * 250 AS z FROM range(400000) r(i))"
    joined = f"{facts} JOIN {names} a ON x = a.id JOIN {names} b ON y = b.id JOIN {names} c ON z = c.id"
    groups = f"SELECT count(*) n, sum(i) s FROM {joined} GROUP BY a.name, b.name, c.name"
    check(rabbet, [f"SELECT count(*) a, sum(n * s) b FROM ({groups})"], ["--set", "optimizer=off"])


@pytest.mark.parametrize("options", [SETTINGS[0], ["--threads", "2", "--memory-limit", "24MB"]])
@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("i % 700", "i * 7919 % 1009"),  # The matrix tells every pair.
        ("i * 31 % 20011", "i * 7919 % 30011 % 9001"),  # It gets its tiles late, after pairs were kept.
        ("i % 3", "i * 7919 % 100003"),  # Too many values to number,
        ("i * 7919 % 100003", "i % 5"),  # and too many groups.
    ],
)
def test_distinct_calls_beside_others(rabbet, key, value, options):
    rows = f"(SELECT i, nullif({key}, 1) AS k, nullif({value}, 2) AS v FROM range(250000) r(i), range(2))"
    calls = (
        "count(*) n, count(DISTINCT v) d, sum(DISTINCT v) s, "
        "count(DISTINCT 'a value that is not inline ' || v) FILTER (i % 4 = 0) t"
    )
    checksums = "count(*) a, sum(n * d) b, sum(s * (k + 1)) c, sum(t * t) e"
    check(rabbet, [f"SELECT {checksums} FROM (SELECT k, {calls} FROM {rows} GROUP BY k)"], options)


def test_many_distinct_lists_share_little_memory(rabbet):
    counts = " + ".join(f"count(DISTINCT i * {1000003 + k} % 9000000011)" for k in range(20))
    long_values = "SELECT count(*) n, count(DISTINCT repeat('x', 3000) || i) d FROM range(12000) r(i)"
    queries = [f"SELECT {counts} AS n FROM range(150000) r(i)", long_values]
    check(rabbet, queries, ["--threads", "2", "--memory-limit", "24MB"])


@pytest.mark.parametrize(("lists", "rows"), [(300, 6000), (2000, 6)])
def test_every_column_of_a_wide_table_is_counted_distinct_in_little_memory(rabbet, lists, rows):
    counts = ", ".join(f"count(DISTINCT i // 2 * 3 + {k})" for k in range(lists))
    query = f"SELECT {counts} FROM range({rows}) r(i) GROUP BY i % 2"
    process = rabbet("--format", "csv", "--threads", "2", "--memory-limit", "30MB", stdin=query)
    assert process.stdout.splitlines()[1:] == [",".join([str(rows // 2)] * lists)] * 2, process.stderr


@pytest.mark.parametrize("shape", ["wide", "text"])
@pytest.mark.parametrize(
    ("number", "wanted"),
    [
        ("1000000000 // (i * 7919 % 200003 + 1)", "ORDER BY c DESC, s LIMIT 20 OFFSET 5"),
        ("1000000000 // (i * 7919 % 200003 + 1) % 150001", "HAVING count(*) > 2"),
        ("CASE WHEN i % 5 = 0 THEN i % 3000 // 500 ELSE i END", "HAVING count(*) >= 300"),
        ("i % 199997", "ORDER BY c DESC LIMIT 3"),
    ],
)
def test_groups_with_low_counts_are_not_merged(rabbet, tmp_path, shape, number, wanted):
    rows = table(KEYS[shape], 200_000, number)
    groups = f"SELECT count(*) c, sum(i) s FROM {rows} GROUP BY k0 {wanted}"
    query = f"SELECT count(*) a, sum(c) b, sum(s) d FROM ({groups})"
    check(rabbet, [query], SETTINGS[0])
    merged = max(each["rows_out"] for each in aggregates_of(rabbet, tmp_path, query, *SETTINGS[0]))
    assert merged < duckdb.sql(f"SELECT count(DISTINCT k0) FROM {rows}").fetchall()[0][0] * 0.7


def test_a_top_n_by_count_keeps_its_ties_and_its_total(rabbet):
    groups = f"SELECT k0, count(*) c FROM {table(KEYS['wide'], 200_000, 'i % 150000')} GROUP BY k0"
    check(rabbet, [f"SELECT sum(k0) a FROM ({groups} ORDER BY c DESC, k0 DESC LIMIT 7)"], SETTINGS[0])
    counted = f"SELECT c, count(*) OVER () n FROM ({groups}) ORDER BY c DESC LIMIT 1"
    check(rabbet, [counted], SETTINGS[0])


def test_distinct_under_a_limit_ends_its_input(rabbet):
    query = (
        "SELECT count(DISTINCT k) FROM (SELECT DISTINCT i // 999 k FROM range(1000000000000) r(i) LIMIT 50)"
    )
    process = rabbet("--format", "csv", "-c", query)
    assert process.stdout.splitlines()[1:] == ["50"], process.stderr


@pytest.mark.parametrize("key", ["i % 150000", "nullif(i % 150000, 0)"])
def test_a_limit_without_an_order_aggregates_only_its_groups(rabbet, tmp_path, key):
    duckdb.sql(f"COPY (SELECT {key} AS k, i FROM range(450000) r(i)) TO '{tmp_path / 't.parquet'}'")
    query = "SELECT coalesce(k, 0), count(*), sum(i) FROM 't.parquet' GROUP BY k LIMIT 4 OFFSET 1"
    lines = rabbet("--format", "csv", "-c", query).stdout.splitlines()[1:]
    rows = {tuple(map(int, line.split(","))) for line in lines}
    assert len(rows) == 4
    assert all((count, total) == (3, 3 * k + 450_000) for k, count, total in rows)
    assert min(each["rows_in"] for each in aggregates_of(rabbet, tmp_path, query)) == 5 * 3


@pytest.mark.parametrize("partitions", [0, 2])
@pytest.mark.parametrize("shape", ["dense", "text"])
def test_aggregation_spills(rabbet, tmp_path, shape, partitions):
    query = grouped(KEYS[shape], 800_000, "i * 7919 % 500009")
    options = ["--threads", "2", "--memory-limit", "24MB", "--set", f"partitions={partitions}"]
    check(rabbet, [query], [*options, "--set", f"temp_directory={tmp_path / 'spill'}"])
    assert list((tmp_path / "spill").iterdir()) == []  # The folder is made by the first spill.


def test_unusable_spill_folder_is_named(rabbet, tmp_path):
    (tmp_path / "file").touch()
    query = grouped(KEYS["dense"], 800_000, "i")
    process = rabbet(
        "--memory-limit", "24MB", "--threads", "2", "--set", "temp_directory=file/spill", "-c", query
    )
    assert process.returncode == 1
    assert 'cannot create a spill file in "file/spill"' in process.stderr


def test_large_limit_streams(rabbet):
    query = "SELECT count(*), max(i) FROM (FROM range(1000000000000) t(i) LIMIT 3000000 OFFSET 5)"
    process = rabbet("--memory-limit", "4MB", "--format", "csv", "-c", query)
    assert process.stdout.splitlines()[1:] == ["3000000,3000004"], process.stderr


@pytest.mark.parametrize(
    ("key", "rows", "partitions"), [("repeat('x', 4000) || i", 12_000, 0), ("i * 1000003", 300_000, 4096)]
)
def test_wide_keys_and_many_partitions_fit_little_memory(rabbet, key, rows, partitions):
    query = f"SELECT count(*) a, sum(n) b FROM (SELECT count(*) n FROM range({rows}) r(i) GROUP BY {key})"
    options = ["--set", f"partitions={partitions}"] if partitions else []
    check(rabbet, [query], ["--threads", "2", "--memory-limit", "16MB", *options])
