"""Frames, datasets and streams as tables."""

import gc
import itertools
import weakref
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal

import numpy
import pandas
import polars
import pyarrow
import pyarrow.dataset
import pytest
import rabbet

ROWS = 70_000
TABLE = pyarrow.table({"n": numpy.arange(ROWS), "a.b": pyarrow.array(numpy.arange(ROWS) % 7).cast("string")})


class OnlyAStream:
    def __init__(self, source):
        self.__arrow_c_stream__ = source.__arrow_c_stream__


SOURCES = {
    "table": lambda db: TABLE,
    "reader": lambda db: TABLE.to_reader(9000),
    "dataset": lambda db: pyarrow.dataset.dataset(TABLE),
    "scanner": lambda db: pyarrow.dataset.dataset(TABLE).scanner(),
    "pandas": lambda db: TABLE.to_pandas(),
    "polars": lambda db: polars.from_arrow(TABLE),
    "lazy": lambda db: polars.from_arrow(TABLE).lazy(),
    "result": lambda db: db.sql(f'SELECT range AS n, (n % 7)::VARCHAR AS "a.b" FROM range({ROWS})'),
    "stream": lambda db: OnlyAStream(SOURCES["result"](db)),
}


@pytest.mark.parametrize("source", SOURCES)
def test_any_source_can_be_scanned_again_and_in_order(db, source):
    db.register("t", SOURCES[source](db))
    assert db.sql("FROM t LIMIT 2").fetchall() == [(0, "0"), (1, "1")]
    assert db.sql("FROM t").arrow().equals(TABLE)
    assert db.sql("SELECT count(*) FROM t").fetchall() == [(ROWS,)]
    joined = db.sql(
        """SELECT count(*), max(y."a.b") FROM t x JOIN t y ON x.n = y.n + 1 WHERE x."a.b" = '3'"""
    )
    assert joined.fetchall() == [(ROWS // 7, "2")]
    db.sql("ANALYZE")
    with pytest.raises(rabbet.NotSupportedError, match="registered"):
        db.sql("INSERT INTO t VALUES (1, 'a')")
    db.unregister("T")
    with pytest.raises(rabbet.CatalogError):
        db.sql("FROM t")


def reader_of(batches):
    return pyarrow.RecordBatchReader.from_batches(TABLE.schema, batches)


def test_a_stream_too_large_to_keep_is_read_once_and_then_refused():
    db = rabbet.connect(threads=2, memory_limit="16MB")
    db.register("t", reader_of(itertools.repeat(TABLE.to_batches()[0])))
    assert db.sql("SELECT count(n) FROM (FROM t LIMIT 2_000_000)").fetchall() == [(2_000_000,)]
    with pytest.raises(rabbet.InvalidInputError, match="already been read"):
        db.sql("FROM t")


def test_a_stream_that_fails_never_seems_to_have_ended(db):
    def batches():
        yield from TABLE.to_batches()
        raise ValueError("the feed broke")

    db.register("t", reader_of(batches()))
    for _ in range(2):
        with pytest.raises(rabbet.IoError, match="the feed broke"):
            db.sql("SELECT count(*) FROM t").fetchall()


def test_ctrl_c_within_a_stream_stays_what_it_is(db):
    def batches():
        raise KeyboardInterrupt
        yield

    db.register("t", reader_of(batches()))
    with pytest.raises(KeyboardInterrupt):
        db.sql("FROM t")


def test_each_kind_of_pandas_column(db):
    moment = datetime(2024, 5, 1, 12)
    cases = [
        (pandas.Series([1, 2], dtype=">u2"), "USMALLINT", [1, 2]),
        (pandas.Series(numpy.arange(4)[::2], copy=False), "BIGINT", [0, 2]),
        (pandas.Series([True, False]), "BOOLEAN", [True, False]),
        (pandas.Series([0.5, None], dtype="float16"), "FLOAT", [0.5, None]),
        (pandas.Series([2**62 + 1, None], dtype="Int64"), "BIGINT", [2**62 + 1, None]),
        (pandas.Series([True, None], dtype="boolean"), "BOOLEAN", [True, None]),
        (pandas.Series([moment, None], dtype="M8[ms]"), "TIMESTAMP_MS", [moment, None]),
        (
            pandas.Series([moment, None], dtype="M8[ns]").dt.tz_localize("Asia/Tokyo"),
            "TIMESTAMP WITH TIME ZONE",
            [moment.replace(hour=3, tzinfo=timezone.utc), None],
        ),
        (pandas.Series([timedelta(-1), None]), "INTERVAL", [timedelta(-1), None]),
        (pandas.Series(["é", None]), "VARCHAR", ["é", None]),
        (pandas.Series(["é", None], dtype="string[python]"), "VARCHAR", ["é", None]),
        (pandas.Series(["é", numpy.nan], dtype=object), "VARCHAR", ["é", None]),
        (pandas.Series([1, "a"]), "VARCHAR", ["1", "a"]),
        (pandas.Series(["b", None], dtype="category"), "VARCHAR", ["b", None]),
        (pandas.Series([None, 5], dtype="Int8").astype("category"), "TINYINT", [None, 5]),
        (pandas.Series([moment.date(), None], dtype="category"), "DATE", [moment.date(), None]),
        (pandas.Series([date(2024, 1, 1), pandas.NaT]), "DATE", [date(2024, 1, 1), None]),
        (pandas.Series([Decimal("1.5"), Decimal("10.25")]), "DECIMAL(4,2)", [1.5, 10.25]),
        (pandas.Series([2**70, None]), "DECIMAL(38,0)", [2**70, None]),
        (pandas.Series([[1], None]), "BIGINT[]", [[1], None]),
        (pandas.Series([None, None]), '"NULL"', [None, None]),
        (pandas.Series([1.5, None], dtype="Sparse[float]"), "DOUBLE", [1.5, None]),
        (pandas.Series(["2024-01", None], dtype="period[M]"), "VARCHAR", ["2024-01", None]),
        (pandas.Series([1, None], dtype="int8[pyarrow]"), "TINYINT", [1, None]),
    ]
    for series, type_name, values in cases:
        db.register("t", series)
        result = db.sql("FROM t")
        assert (result.types, [value for (value,) in result.fetchall()]) == ([type_name], values), (
            series.dtype
        )
        db.register("t", series[:0])
        assert db.sql("FROM t").fetchall() == []


def test_objects_that_pyarrow_would_cut_short_are_refused(db):
    moment = datetime(2024, 5, 1, 12)
    aware = moment.replace(tzinfo=timezone.utc)
    for values, problem in [
        ([moment.date(), moment], "mixes dates"),
        ([moment, aware], "mixes dates"),
        ([moment.date(), 5], "or numbers|convert to int64"),
        ([timedelta(1), 5], "or numbers|convert to int64"),
        ([aware.timetz()], "time zone"),
        ([pandas.Timestamp(1)], "nanoseconds"),
    ]:
        for nest in (lambda value: value, lambda value: [value], lambda value: {"a": [value], "b": 1}):
            db.register("t", pandas.Series(list(map(nest, values)), dtype=object))
            with pytest.raises(rabbet.InvalidInputError, match=problem):
                db.sql("FROM t")


def test_nested_times_that_are_alike_are_read(db):
    db.register("t", pandas.Series([{"a": [date(2024, 5, 1), None]}, None, {}, numpy.nan]))
    assert db.sql("FROM t").fetchall() == [
        ({"a": [date(2024, 5, 1), None]},),
        (None,),
        ({"a": None},),
        (None,),
    ]


def test_objects_without_one_type_are_text(db):
    for values in ([*range(5001), "a"], [Decimal(1), Decimal("Infinity")]):
        db.register("t", pandas.Series(values, dtype=object))
        assert db.sql("FROM t").fetchall() == [(str(value),) for value in values]


def test_the_types_that_polars_has_of_its_own(db):
    columns = {
        polars.Int128: 2**100,
        polars.Object: "x",
        polars.Categorical: "a",
        polars.Enum(["b"]): "b",
        polars.Array(int, 1): [1],
    }
    for dtype, value in columns.items():
        series = polars.Series([value, None], dtype=dtype)
        for source in (series, series.to_frame("x").lazy()):
            db.register("t", source)
            assert db.sql("FROM t").fetchall() == [(value,), (None,)]


def test_an_index_is_left_out_only_if_it_repeats_a_column(db):
    frame = pandas.DataFrame({"k": [1, 2]}).set_index("k", drop=False)
    db.register("t", frame)
    assert db.sql("FROM t").columns == ["k"]
    db.register("t", frame * 10)
    assert db.sql("SELECT k, k_1 FROM t").fetchall() == [(10, 1), (20, 2)]


def test_each_field_of_a_struct_can_be_reached(db):
    fields = pyarrow.StructArray.from_arrays([[1], [2], [3]], ["a", "A", "a"])
    db.register("t", pyarrow.table({"s": fields}))
    assert db.sql("SELECT s, s.a_1 FROM t").fetchall() == [({"a": 1, "A_1": 2, "a_2": 3}, 2)]


def test_names_are_made_distinct_and_a_named_index_is_a_column(db):
    db.register(
        'a "b"', pandas.DataFrame([[1, 2, 3]], columns=["a", "A", 0], index=pandas.Index([9], name="k"))
    )
    result = db.sql('FROM "a ""b"""')
    assert (result.columns, result.fetchall()) == (["a", "A_1", "0", "k"], [(1, 2, 3, 9)])
    db.unregister('a "b"')
    for source in (pandas.DataFrame(), pyarrow.chunked_array([[1]]), [1]):
        with pytest.raises(rabbet.InvalidInputError):
            db.register("t", source)


class Counted:
    spelled = 0

    def __str__(self):
        self.spelled += 1
        return "counted"


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_a_column_is_converted_once_and_only_if_it_is_used(db, library):
    value = Counted()
    if library == "pandas":
        db.register("t", pandas.DataFrame({"n": [1, 2], "s": ["a", value]}))
    else:
        db.register(
            "t", polars.DataFrame({"n": [1, 2], "s": polars.Series(["a", value], dtype=polars.Object)})
        )
    assert db.sql("SELECT sum(x.n) FROM (FROM t) x JOIN t y USING (n)").fetchall() == [(3,)]
    assert value.spelled == 0
    for _ in range(2):
        assert db.sql("SELECT max(s) FROM t").fetchall() == [("counted",)]
    assert value.spelled == 1


def test_a_table_and_its_results_keep_the_frame_as_it_was(db):
    frame = pandas.DataFrame({"n": numpy.arange(9000)})
    db.register("t", frame)
    shared = db.sql("FROM t").arrow()
    frame.loc[0, "n"] = -1
    assert db.sql("SELECT min(n) FROM t").fetchall() == [(0,)]
    db.register("t", frame)
    shared = db.sql("FROM t").arrow()
    db.unregister("t")
    frame.loc[0, "n"] = -2
    assert shared["n"][0].as_py() == -1


def test_a_frame_is_let_go_with_its_table(db):
    values = numpy.arange(100_000)
    alive = weakref.ref(values)
    db.register("t", pandas.DataFrame({"n": values}, copy=False))
    result = db.sql("SELECT sum(n) FROM t")
    assert result.fetchall() == [(values.sum(),)]
    del values
    gc.collect()
    assert alive() is not None
    db.unregister("t")
    gc.collect()
    assert alive() is None
