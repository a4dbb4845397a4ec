"""A window partition that is computed in slices gives what it gives in memory."""

import itertools

import pytest

# Ordering keys: distinct, with small and large groups of peers and NULLs, and all tied.
ORDERS = [
    "ORDER BY u",
    "ORDER BY few DESC NULLS FIRST",
    "ORDER BY skewed",
    "PARTITION BY i % 5 = 0 ORDER BY few",
]
ROWS = """(SELECT i, i * 37 % 211 AS u, nullif(i * 7 % 23, 4) AS few,
    CASE WHEN i % 3 > 0 THEN 50 WHEN i % 30 = 0 THEN NULL ELSE i END AS skewed,
    CASE WHEN i % 41 < 2 THEN 'a value that is not inline ' || i END AS rare FROM range(211) r(i))"""
PLACES = """row_number(); rank(); dense_rank(); percent_rank(); cume_dist(); ntile(7); lag(i);
    lead(i, 45, -1); lag(i, -3); lag(i, 0); lag(rare, 2 IGNORE NULLS); lead(rare IGNORE NULLS)"""
FRAMED = """sum(i); count(*); count(rare); min(rare); sum(i) FILTER (i % 4 = 0); first_value(i);
    last_value(i); nth_value(i, 40); last_value(rare IGNORE NULLS); first_value(rare IGNORE NULLS);
    any_value(rare); last(i) FILTER (i % 50 = 0)"""
EDGES = [
    "UNBOUNDED PRECEDING",
    "40 PRECEDING",
    "2 PRECEDING",
    "CURRENT ROW",
    "3 FOLLOWING",
    "UNBOUNDED FOLLOWING",
]
SPANS = [f"BETWEEN {start} AND {end}" for start, end in itertools.combinations(EDGES, 2)]
SLICED = ["--set", "force_spilling=on", "--set", "batch_rows=8", "--threads", "3"]


@pytest.fixture
def check(rabbet):
    def run(calls, windows):
        # Each call is alone, so that none is helped by the rows that another has had loaded.
        queries = [
            f"SELECT '{call.strip()} OVER ({window})' AS q, hash(list(v ORDER BY i)::VARCHAR) "
            f"FROM (SELECT i, {call} OVER ({window}) AS v FROM t)"
            for call in calls.split(";")
            for window in windows
        ]
        script = ";".join([f"CREATE VIEW t AS FROM {ROWS}", *queries])
        expected, actual = (rabbet("--format", "csv", *options, stdin=script) for options in ([], SLICED))
        assert (expected.returncode, actual.returncode) == (0, 0), expected.stderr + actual.stderr
        assert actual.stdout.splitlines() == expected.stdout.splitlines()

    return run


def test_functions_of_a_rows_place(check):
    check(PLACES, [*ORDERS, ""])


@pytest.mark.parametrize("unit", ["ROWS", "RANGE"])
def test_frames(check, unit):
    orders = itertools.cycle(ORDERS)
    check(FRAMED, [f"{next(orders)} {unit} {span}" for span in SPANS for _ in range(2)])


def test_frames_of_peers(check):
    spans = ["UNBOUNDED PRECEDING", "CURRENT ROW", "BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING"]
    check(FRAMED, [f"{order} GROUPS {span}" for order in ["ORDER BY skewed", ""] for span in spans])


@pytest.mark.parametrize("excluded", ["CURRENT ROW", "GROUP", "TIES"])
def test_exclusions(check, excluded):
    frames = ["RANGE UNBOUNDED PRECEDING", "ROWS BETWEEN 2 PRECEDING AND UNBOUNDED FOLLOWING"]
    check(FRAMED, [f"ORDER BY skewed {frame} EXCLUDE {excluded}" for frame in frames])


def test_functions_that_read_every_row_of_a_frame(check):
    calls = "median(i); list(i); count(DISTINCT few); rank(ORDER BY u); nth_value(i, i % 3 + 1)"
    frames = ["ROWS 30 PRECEDING", "RANGE CURRENT ROW", "RANGE BETWEEN 1 FOLLOWING AND 9 FOLLOWING", ""]
    check(calls, [f"ORDER BY skewed {frame}" for frame in frames])
