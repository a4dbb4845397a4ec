"""Joins, sorts, windows and shared subplans give the same rows from disk as from memory."""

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


def test_what_cannot_spill_names_the_operator_and_the_setting(rabbet):
    query = f"SELECT max(n) FROM (SELECT median(text) OVER () AS n FROM {table('i')})"
    process = rabbet(*LIMIT, "-c", query)
    assert process.returncode == 1
    assert "window" in process.stderr
    assert "memory_limit" in process.stderr
