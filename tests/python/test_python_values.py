"""Python's values as parameters, in tuples and in data frames."""

import enum
import math
from collections import OrderedDict, deque
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal, localcontext
from pathlib import Path
from uuid import UUID
from zoneinfo import ZoneInfo

import numpy
import pandas
import polars
import pyarrow
import pytest
import rabbet

SAME = [
    None, True, 0, -(2**63), 2**63, 2**127 - 1, -(2**127), 0.1, -math.inf, "", "é\0€𝄞" * 5, b"\0\xff",
    Decimal("-1.50"), Decimal("0." + "9" * 38), Decimal("9" * 37 + ".9"), date.min, date.max,
    time(23, 59, 59, 1), datetime.min, datetime.max, datetime(1969, 12, 31, 23, 59, 59, 5),
    datetime(2024, 1, 1, tzinfo=timezone.utc),
    timedelta(microseconds=-1), timedelta(days=10**6, seconds=3), UUID(int=2**127 + 5), [], [1, None],
    [[date(2020, 1, 1)], None], {"a": 1, "b": {"c": [2**100]}}, {1: "x", 2: None}, {},
]  # fmt: skip


class Colour(enum.Enum):
    RED = "red"


CONVERTED = [
    ((1, 2), [1, 2]), (range(2), [0, 1]), ({3}, [3]), (deque([1]), [1]), (OrderedDict(a=1), {"a": 1}),
    (bytearray(b"a"), b"a"), (memoryview(b"a"), b"a"), (Colour.RED, "red"), (Path("a/b"), "a/b"),
    (Decimal("1E+3"), 1000), (Decimal("-Infinity"), -math.inf),
    (datetime(2024, 1, 1, 9, tzinfo=ZoneInfo("Asia/Tokyo")), datetime(2024, 1, 1, tzinfo=timezone.utc)),
    (numpy.uint64(2**64 - 1), 2**64 - 1), (numpy.float32(0.5), 0.5), (numpy.bool_(True), True),
    (numpy.array([[1], [2]]), [[1], [2]]), (numpy.datetime64("2024-02"), date(2024, 2, 1)),
    (numpy.array(["2024-01-01", "NaT"], "M8[ns]"), [datetime(2024, 1, 1), None]),
    (numpy.timedelta64(5000, "ns"), timedelta(microseconds=5)), (pandas.NA, None), (pandas.NaT, None),
    (pandas.Timestamp("2024-01-01", tz="UTC"), datetime(2024, 1, 1, tzinfo=timezone.utc)),
    (pandas.Timedelta(hours=-1), timedelta(hours=-1)), (pandas.Series([1]), [1]), (polars.Series([1]), [1]),
    (pyarrow.scalar(1), 1), (pyarrow.array([1]), [1]), (pyarrow.MonthDayNano([1, 1, 0]), timedelta(days=31)),
]  # fmt: skip


def test_a_parameter_comes_back_as_it_went(db):
    with localcontext(prec=3):
        for given, expected in [*zip(SAME, SAME, strict=True), *CONVERTED]:
            assert repr(db.sql("SELECT ?", [given]).fetchone()[0]) == repr(expected)
    nanos = pandas.Timestamp("2024-01-01 00:00:00.000000001")
    assert db.sql("SELECT ? AS t", (nanos,)).df()["t"][0] == nanos


def test_a_parameter_without_a_type_is_refused(db):
    endless = []
    endless.append(endless)
    for value in (
        object(),
        1j,
        2**127,
        Decimal("1E-39"),
        Decimal("1E+999999"),
        time(tzinfo=timezone.utc),
        endless,
    ):
        with pytest.raises((rabbet.InvalidInputError, rabbet.OutOfRangeError), match="parameter"):
            db.sql("SELECT ?", [value])
    for parameters in ("a", 5, {1}):
        with pytest.raises(rabbet.InvalidInputError, match="sequence or a mapping"):
            db.sql("SELECT ?", parameters)


@pytest.mark.parametrize(
    ("zone", "offset", "label"), [("europe/paris", 1, "Europe/Paris"), ("UTC+05:30", None, None)]
)
def test_instants_come_in_the_connections_zone(zone, offset, label):
    result = rabbet.connect(timezone=zone).sql(
        "SELECT t, t::TIMESTAMP FROM (SELECT to_timestamp(1698543000) t)"
    )
    ((instant, local),) = result.fetchall()
    assert instant.timestamp() == 1698543000 and instant.replace(tzinfo=None) == local
    assert (
        result.df()["t"][0].isoformat() == result.arrow()["t"][0].as_py().isoformat() == instant.isoformat()
    )
    assert result.pl()["t"][0] == instant.astimezone(result.pl()["t"][0].tzinfo)
    if label:
        assert (instant.utcoffset(), result.arrow()["t"].type.tz) == (timedelta(hours=offset), label)


def test_values_at_the_edge_of_pythons_types(db):
    row = db.sql("SELECT 'infinity'::DATE, '-infinity'::TIMESTAMP, (1, 'a'), MAP {[1]: 2}").fetchone()
    assert row == (date.max, datetime.min, (1, "a"), [([1], 2)])
    db.sql("SET timezone = 'Asia/Tokyo'")
    close_keys = "MAP {'2024-01-01'::TIMESTAMP_NS: 1, '2024-01-01 00:00:00.000000001'::TIMESTAMP_NS: 2}"
    for value in ("DATE '10000-01-01'", "TIME '24:00:00'", "TIMESTAMPTZ '9999-12-31 23:00:00Z'", close_keys):
        with pytest.raises(rabbet.ConversionError, match="Python cannot hold"):
            db.sql(f"SELECT {value}").fetchall()


@pytest.mark.parametrize("convert", [lambda result: result.arrow(), lambda result: result.pl()])
def test_the_end_of_the_day_does_not_become_null(db, convert):
    with pytest.raises(Exception, match="cannot hold the time 24:00:00"):
        convert(db.sql("SELECT [TIME '24:00:00'] AS t"))


def test_repeated_values_are_not_confused(db):
    sql = "SELECT 'é' || n % 3, 'k' || n % 9001, DATE '1960-01-01' + n::INT % 9001 FROM range(30000) t(n)"
    expected = [(f"é{n % 3}", f"k{n % 9001}", date(1960, 1, 1) + timedelta(n % 9001)) for n in range(30000)]
    assert db.sql(sql).fetchall() == expected


@pytest.mark.parametrize("rows", [0, 9000])
def test_a_frame_has_pandas_own_types_and_loses_no_digit(db, rows):
    columns = {
        "range::INT": "int32", "n": "Int64", "n > 3": "boolean", "n / 2": "float64", "n::VARCHAR": "str",
        "(n / 8)::DECIMAL(38, 3)": "float64", "n::HUGEINT": "Int64", "n::HUGEINT << 70": "object",
        "(n + 1e14)::DECIMAL(18, 2)": "object", "to_timestamp(n)": "datetime64[us, UTC]",
        "make_timestamp(n)": "datetime64[us]", "to_days(n::INT)": "timedelta64[us]", "[n]": "object",
        "NULL": "object",
    }  # fmt: skip
    result = db.sql(
        f"SELECT {', '.join(columns)} FROM (SELECT *, nullif(range, 5000) AS n FROM range({rows}))"
    )
    frame = result.df()
    assert frame.shape == (rows, len(columns))
    if rows:
        assert [str(dtype) for dtype in frame.dtypes] == list(columns.values())
        assert [
            tuple(row) for row in frame.astype(object).where(frame.notna(), None).values
        ] == result.fetchall()
        frame.iloc[0, 0] = frame.iloc[0, 1] = 7
        assert result.df().iloc[0, 0] == 0


def test_polars_gets_intervals_as_durations(db):
    assert db.sql("SELECT INTERVAL 1 MONTH, [INTERVAL 1 HOUR] l").pl().row(0) == (
        timedelta(30),
        [timedelta(hours=1)],
    )


def test_a_frame_keeps_every_column_and_field(db):
    result = db.sql("SELECT 1 a, 2 a, 3 a_1, 4 a, (5, 6) t")
    names = ["a", "a_2", "a_1", "a_3", "t"]
    assert (result.pl().columns, result.pl().row(0)) == (names, (1, 2, 3, 4, {"v1": 5, "v2": 6}))
    assert result.df().to_dict("records") == [dict(zip(names, [1, 2, 3, 4, (5, 6)], strict=True))]


@pytest.mark.skipif(not Path("/usr/share/zoneinfo/tzdata.zi").exists(), reason="the system has no rules")
@pytest.mark.parametrize("name", ["Europe/Amsterdam", "America/Vancouver", "Africa/Casablanca"])
def test_zones_follow_the_systems_rules(db, name):
    """Copies of the rules differ on these, by their age and in how much history they have."""
    with open(f"/usr/share/zoneinfo/{name}", "rb") as file:
        zone = ZoneInfo.from_file(file)
    for year in (1930, 1990, 2027):
        instant = datetime(year, 1, 15, tzinfo=timezone.utc)
        (local,) = db.sql("SELECT timezone(?, ?)", [name, instant]).fetchone()
        assert local == instant.astimezone(zone).replace(tzinfo=None)
