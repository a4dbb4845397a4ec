"""Each operator gives the same rows from disk as from memory, under a limit that its input far exceeds."""

import json

import pytest

ROWS = 60_000
LIMIT = ["--memory-limit", "2MB", "--set", "batch_rows=256"]
SCHEDULERS = [["--threads", "3"], ["--set", "scheduler=single"]]

# Every physical form, with NULLs.
PAYLOAD = """nullif('longer than a view ' || i, 'longer than a view 5') AS text,
    i::HUGEINT << 70 AS huge, i / 8 AS real, i % 3 = 0 AS flag, to_days(i::INTEGER) AS span,
    CASE WHEN i % 7 > 0 THEN [{'n': i, 's': ['x' || i, NULL]}] END AS nested, MAP {i % 4: 'v'} AS pairs"""
KEYS = {
    "unique": "i * 7919 % 100003",
    "text": "nullif('the key ' || i * 7 % 20011, 'the key 3')",
    "skewed": "CASE WHEN i % 10 < 8 THEN 1 WHEN i % 100 = 9 THEN NULL ELSE i END",
}


def table(key, rows=ROWS, payload="'padding that is not inline ' || i AS text"):
    return f"(SELECT i, {key} AS k, {payload} FROM range({rows}) r(i))"


def spilled_operators(profile):
    stages = json.loads(profile.read_text())["stages"]
    return {stage["operator"] for stage in stages if stage.get("spilled_bytes")}


@pytest.fixture
def check(rabbet, tmp_path):
    def run(query, operator, *options):
        expected = rabbet("--format", "csv", "-c", query)
        assert expected.returncode == 0, expected.stderr
        spill_folder = tmp_path / "spill"
        extra = ["--set", f"temp_directory={spill_folder}", "--profile", "profile.json", *LIMIT, *options]
        actual = rabbet("--format", "csv", *extra, "-c", query)
        assert actual.returncode == 0, actual.stderr
        assert actual.stdout == expected.stdout
        assert operator in spilled_operators(tmp_path / "profile.json")
        assert list(spill_folder.iterdir()) == []

    return run


def digest(query):
    return f"SELECT count(*), sum(hash(t::VARCHAR) % 1000003) FROM ({query}) t"


@pytest.mark.parametrize("options", SCHEDULERS)
@pytest.mark.parametrize("shape", KEYS)
def test_sort(check, shape, options):
    check(f"SELECT k, text FROM {table(KEYS[shape])} ORDER BY k DESC NULLS FIRST, i", "sort", *options)


def test_sort_of_ties_and_of_every_type(check):
    check(f"SELECT k FROM {table(KEYS['skewed'])} ORDER BY k", "sort")
    check(f"FROM {table('i % 50', 10_000, PAYLOAD)} ORDER BY nested, k, i", "sort")


@pytest.mark.parametrize("options", SCHEDULERS)
def test_window(check, options):
    calls = "sum(i) OVER (PARTITION BY k ORDER BY text), lag(text) OVER (PARTITION BY k ORDER BY text)"
    check(digest(f"SELECT i, {calls} FROM {table('nullif(i % 997, 3)')}"), "window", *options)


def test_window_without_an_order_sees_rows_in_their_order(check):
    query = f"SELECT i, text, row_number() OVER (PARTITION BY k) FROM {table('i % 101')}"
    check(digest(query), "window", "--threads", "3")


@pytest.mark.parametrize(
    "call",
    [
        "row_number() OVER (ORDER BY text)",
        "dense_rank() OVER (ORDER BY k)",
        "sum(i) OVER ()",
        "sum(i) OVER (ORDER BY k)",
        "lag(text) OVER (PARTITION BY k ORDER BY i DESC)",
        "min(text) OVER (ORDER BY i ROWS BETWEEN 50 PRECEDING AND 50 FOLLOWING)",
        "count(*) OVER (ORDER BY i RANGE 100 PRECEDING)",
    ],
)
def test_window_over_one_large_partition(check, call):
    check(digest(f"SELECT text, {call} FROM {table(KEYS['skewed'])}"), "window", "--threads", "2")


def test_window_that_keeps_the_first_ranks_of_many_partitions(check):
    query = f"FROM {table('i // 2')} QUALIFY row_number() OVER (PARTITION BY k ORDER BY text) = 1"
    check(digest(query), "window", "--threads", "2")


@pytest.mark.parametrize("options", SCHEDULERS)
@pytest.mark.parametrize("page", ["LIMIT 40000", "LIMIT 5 OFFSET 50000"])
def test_top_n(check, page, options):
    query = f"SELECT k, text, count(*) OVER () FROM {table(KEYS['skewed'])} ORDER BY k DESC, i {page}"
    check(query, "top_n", *options)


def test_limit(check):
    check(f"FROM {table('i')} LIMIT 50000 OFFSET 7", "limit")


def test_recursive_cte(check):
    step = "SELECT i, k + 1, text FROM t WHERE k < 2"
    check(digest(f"WITH RECURSIVE t AS (FROM {table('0')} UNION ALL {step}) FROM t"), "recursive")


@pytest.mark.parametrize("options", SCHEDULERS)
def test_quantiles_of_few_groups(check, options):
    calls = "median(i), quantile_cont(i % 3, [0.1, 0.5]), quantile_disc(text, -0.25), mad(i), count(*)"
    check(
        f"SELECT k, {calls} FROM {table('i % 9 > 0', 150_000)} GROUP BY k ORDER BY k", "aggregate", *options
    )


def test_quantile_of_all_rows(check):
    check(
        f"SELECT median(k), median(text) FROM {table(KEYS['unique'], 150_000)}", "aggregate", "--threads", "2"
    )


def test_lists_of_groups_that_fit_one_at_a_time(check):
    lists = f"SELECT k, list_sort(list(text)), length(string_agg(text)) FROM {table('i % 100')} GROUP BY k"
    check(digest(lists), "aggregate", "--threads", "2")


# One batch of these is ten times the limit, and they differ only at the end.
LONG = "(SELECT i, repeat('long ', 16000) || i * 7 % 150 AS k FROM range(300) r(i))"


@pytest.mark.parametrize(
    ("operator", "query"),
    [
        ("sort", f"SELECT i, md5(k) FROM (FROM {LONG} ORDER BY k, i LIMIT 1e7)"),
        ("top_n", f"SELECT i, md5(k) FROM (FROM {LONG} ORDER BY k, i LIMIT 200)"),
        ("window", digest(f"SELECT i, rank() OVER (ORDER BY k), sum(i) OVER (PARTITION BY k) FROM {LONG}")),
        ("hash_join", digest(f"SELECT l.i, r.i FROM {LONG} l JOIN {LONG} r USING (k)")),
        ("aggregate", digest(f"SELECT md5(k), sum(i) FROM {LONG} GROUP BY k")),
        (
            "with",
            digest(f"WITH t AS MATERIALIZED {LONG} SELECT md5(k) FROM t UNION ALL SELECT k[-3:] FROM t"),
        ),
    ],
    ids=lambda value: value.split()[0],
)
def test_long_strings(check, operator, query):
    check(query, operator, "--threads", "2")


LONG_LISTS = "(SELECT i, [{'text': k}, NULL] AS k, range(i, i + 4000) AS numbers FROM " + LONG + ")"
LONG_BY_CODE = f"range(300) l(i) JOIN (SELECT i AS j, k FROM {LONG} WHERE i < 3) ON j = i % 3"


@pytest.mark.parametrize(
    "query",
    [
        f"SELECT md5(k[1].text), sum(i) FROM {LONG_LISTS} GROUP BY k",
        f"SELECT i, list_sum(first(numbers)) FROM {LONG_LISTS} GROUP BY i",
        f"SELECT i, md5(k), count(*) FROM {LONG_BY_CODE} GROUP BY i, k",
        f"SELECT i, md5(min(k)) FROM {LONG_BY_CODE} GROUP BY i",
        f"SELECT i // 2, md5(max(k) FILTER (i > 8)), sum(i) FILTER (i % 3 = 0) FROM {LONG} GROUP BY 1",
        f"SELECT i // 2, md5(list_max(list(DISTINCT k))), count(*) FILTER (i > 8) FROM {LONG} GROUP BY 1",
    ],
    ids=["list key", "list argument", "coded key", "coded argument", "filter", "distinct"],
)
def test_long_values_of_any_form_in_an_aggregate(check, query):
    check(digest(query), "aggregate", "--threads", "2")


@pytest.mark.parametrize(
    ("operator", "clause"),
    [
        ("top_n", "ORDER BY numbers, i LIMIT 140"),
        ("window", "QUALIFY row_number() OVER (PARTITION BY i ORDER BY numbers) = 1"),
    ],
    ids=lambda value: value.split()[0],
)
def test_long_lists_that_a_join_repeats(check, operator, clause):
    lists = "(SELECT j, range(j, j + 2500) AS numbers FROM range(3) r(j))"
    kept = f"SELECT i, numbers FROM range(300) l(i) JOIN {lists} ON j = i % 3 {clause}"
    check(digest(f"SELECT i, list_sum(numbers) FROM ({kept})"), operator, "--threads", "2")


@pytest.mark.parametrize(
    ("operator", "clause"),
    [
        ("aggregate", "GROUP BY text HAVING sum(i) % 300 = 1"),
        ("window", "QUALIFY row_number() OVER (ORDER BY -i) % 300 = 1"),
    ],
    ids=lambda value: value.split()[0],
)
def test_rare_survivors_do_not_keep_their_parts_in_memory(check, operator, clause):
    query = f"SELECT text FROM {table('i', 20_000, payload='repeat(chr(120), 400) || i AS text')} {clause}"
    check(digest(query), operator, "--threads", "2")


def test_shared_subplan(check):
    query = f"WITH t AS MATERIALIZED {table('i % 5')} SELECT text FROM t UNION ALL SELECT k || text FROM t"
    check(query, "with")


# The right side is built as written, so each kind spills, and the skewed key has to be joined in stretches.
AS_WRITTEN = ["--set", "optimizer=off"]
SMALL_LEFT = "(SELECT i, nullif(i * 3 + 1, 7) AS k FROM range(3000) r(i))"


@pytest.mark.parametrize("kind", ["INNER", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI"])
@pytest.mark.parametrize("shape", KEYS)
def test_join(check, shape, kind):
    left = SMALL_LEFT if shape == "skewed" else table(KEYS[shape], 9000)
    condition = "l.k = r.k AND (l.i + length(r.text)) % 5 > 0"
    query = f"FROM {left} l {kind} JOIN {table(KEYS[shape])} r ON {condition}"
    check(digest(query), "hash_join", *AS_WRITTEN, *SCHEDULERS[len(kind) % 2])


@pytest.mark.parametrize("null_at", [-1, ROWS - 1])
def test_in_is_unknown_if_any_stretch_has_a_null(check, null_at):
    keys = f"SELECT nullif(i, {null_at}) * 2 FROM range({ROWS}) r(i)"
    check(digest(f"SELECT i, k IN ({keys}) FROM {SMALL_LEFT}"), "join", *AS_WRITTEN)


def test_joins_without_keys_and_by_nearest_value(check):
    right = table("i % 64")
    between = "r.i BETWEEN l.k * 10 AND l.k * 10 + 2"
    check(digest(f"FROM {SMALL_LEFT} l FULL JOIN {right} r ON {between}"), "join", *AS_WRITTEN)
    nearest = "l.i % 70 = r.k AND l.k * 5 >= r.i"
    check(digest(f"FROM {SMALL_LEFT} l ASOF LEFT JOIN {right} r ON {nearest}"), "hash_join", *AS_WRITTEN)


@pytest.mark.parametrize("kind", ["", "LEFT"])
@pytest.mark.parametrize("comparison", [">=", ">", "<=", "<"])
@pytest.mark.parametrize("keys", ["", "l.i % 3 = r.i // 59000 AND"])
def test_join_by_nearest_value_of_one_large_key(check, keys, comparison, kind):
    right = table("CASE WHEN i % 4 = 0 THEN 5002 WHEN i % 99 > 0 THEN i // 9 + 500 END")
    join = f"ASOF {kind} JOIN {right} r ON {keys} l.k {comparison} r.k"
    query = f"SELECT l.i, r.k, length(r.text) > 0 FROM {SMALL_LEFT} l {join}"
    check(digest(query), "hash_join" if keys else "join", *AS_WRITTEN)


def test_joins_spill_one_above_another(check):
    tables = ", ".join(f"{table(KEYS['unique'])} {name}" for name in "abc")
    check(digest(f"FROM {tables} WHERE a.k = b.i AND b.k = c.i"), "hash_join")


@pytest.mark.parametrize("options", SCHEDULERS)
@pytest.mark.parametrize("kind", ["LEFT", "FULL"])
@pytest.mark.parametrize("left_rows", [40_000, 100_000])
def test_join_spills_while_it_may_change_sides(check, left_rows, kind, options):
    def underestimated(rows, tests):
        always = " AND ".join(f"i * {factor} >= 0" for factor in range(2, 2 + tests))
        return f"(FROM (FROM {table('i', rows)} LIMIT 1e9) WHERE {always})"

    query = (
        f"FROM {underestimated(left_rows, 3)} l {kind} JOIN {underestimated(70_000, 6)} r ON l.k = r.k * 2"
    )
    check(digest(query), "hash_join", *options)


@pytest.mark.parametrize(
    ("operator", "query"),
    [
        ("window", f"SELECT median(text) OVER () FROM {table('i')}"),
        ("window", f"SELECT min(text) OVER (ORDER BY i ROWS 50000 PRECEDING) FROM {table('i')}"),
        ("aggregate", f"SELECT list(text) FROM {table('i')}"),
        ("aggregate", f"SELECT string_agg(text) FROM {table('i % 2', 2 * ROWS)} GROUP BY k"),
        ("recursive", f"WITH RECURSIVE t AS (FROM {table('0')} UNION FROM t) FROM t"),
        ("sample", f"FROM {table('i')} USING SAMPLE 50000 ROWS"),
    ],
    ids=lambda value: value.split()[0],
)
def test_what_cannot_spill_names_the_operator_and_the_setting(rabbet, operator, query):
    process = rabbet(*LIMIT, "-c", digest(query))
    assert process.returncode == 1
    assert f"{operator} needs" in process.stderr
    assert "memory_limit" in process.stderr
