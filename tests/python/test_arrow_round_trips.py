"""Arrays of every type and layout, drawn from a seed, go through the engine and come back to pyarrow."""

import random
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from uuid import UUID

import numpy
import pyarrow as pa
import pytest
import rabbet

EPOCH = datetime(1970, 1, 1)
MICROS = {"s": 10**6, "ms": 1000, "us": 1, "ns": 1}


def text(chance):
    return "".join(
        chance.choices("ab é€𝄞\0" if chance.random() < 0.3 else "xyz", k=chance.choice([0, 2, 12, 13, 40]))
    )


def integers(kind):
    low = -(2 ** (kind.bit_width - 1)) if pa.types.is_signed_integer(kind) else 0
    high = low + 2**kind.bit_width - 1
    return lambda chance: chance.choice([low, high]) if chance.random() < 0.01 else chance.randint(0, 100)


def decimals(kind):
    limit = 10**kind.precision - 1
    return lambda chance: Decimal(
        f"{chance.choice([limit, -limit, chance.randint(-limit, limit)])}E{-kind.scale}"
    )


def spans(unit, low=-(10**15), high=10**15):
    return lambda chance: timedelta(microseconds=chance.randrange(low, high) // MICROS[unit] * MICROS[unit])


def leaves():
    """Each type, how to draw a value of it, and the type that it comes back as if that is another."""
    for kind in (
        pa.int8(),
        pa.int16(),
        pa.int32(),
        pa.int64(),
        pa.uint8(),
        pa.uint16(),
        pa.uint32(),
        pa.uint64(),
    ):
        yield kind, integers(kind), None
    yield pa.null(), lambda chance: None, None
    yield pa.bool_(), lambda chance: chance.random() < 0.5, None
    for kind, back in ((pa.float16(), pa.float32()), (pa.float32(), None), (pa.float64(), None)):
        yield kind, lambda chance: chance.choice([chance.randint(-99, 99) / 4, float("inf")]), back
    for kind in (
        pa.decimal32(9, 2),
        pa.decimal64(18, 0),
        pa.decimal128(4, 4),
        pa.decimal128(38, 9),
        pa.decimal256(20, 1),
    ):
        yield kind, decimals(kind), pa.decimal128(kind.precision, kind.scale)
    yield pa.decimal128(5, -2), decimals(pa.decimal128(5, -2)), pa.decimal128(7, 0)
    for kind in (pa.string(), pa.large_string(), pa.string_view()):
        yield kind, text, pa.string()
    for kind in (pa.binary(), pa.large_binary(), pa.binary_view()):
        yield kind, lambda chance: chance.randbytes(chance.choice([0, 3, 20])), pa.binary()
    yield pa.binary(14), lambda chance: chance.randbytes(14), pa.binary()
    for kind in (pa.date32(), pa.date64()):
        yield kind, lambda chance: date.fromordinal(chance.randint(1, 3_000_000)), pa.date32()
    for unit in MICROS:
        span, clock = spans(unit), spans(unit, 0, 86_400 * 10**6)
        kind = pa.time32(unit) if MICROS[unit] > 1 else pa.time64(unit)
        yield kind, lambda chance, clock=clock: (EPOCH + clock(chance)).time(), pa.time64("us")
        yield pa.timestamp(unit), lambda chance, span=span: EPOCH + span(chance), None
        instant = pa.timestamp(unit, "Asia/Tokyo")
        yield (
            instant,
            lambda chance, span=span: EPOCH.replace(tzinfo=timezone.utc) + span(chance),
            pa.timestamp("us", "UTC"),
        )
        yield pa.duration(unit), span, pa.month_day_nano_interval()


LEAVES = list(leaves())
LISTS = [pa.ListArray, pa.LargeListArray, pa.ListViewArray, pa.LargeListViewArray]


def draw_array(chance, rows, depth, leaf=None):
    """An array with an offset at each level, its values, and the type that it comes back as."""
    before, after = chance.choice([0, 3, 8]), chance.choice([0, 200 if depth == 0 else 2])
    count = before + rows + after
    share_null = chance.choice([0, 0.2])
    nulls = [chance.random() < share_null for _ in range(count)]
    mask = pa.array(nulls, pa.bool_())
    shape = (
        chance.choice(["leaf", "list", "fixed", "struct", "map", "dictionary", "runs"])
        if depth < 2
        else "leaf"
    )
    if leaf or shape == "leaf":
        kind, value, back = leaf or chance.choice(LEAVES)
        values = [None if null else value(chance) for null in nulls]
        array, back = pa.array(values, kind), back or kind
    elif shape in ("list", "map"):
        offsets = numpy.cumsum([0, *(chance.randint(0, 3) for _ in nulls)]).tolist()
        child, items, back = draw_array(chance, offsets[-1], depth + 1)
        ranges = list(zip(offsets, offsets[1:], strict=False))
        kind = chance.choice(LISTS)
        if shape == "map":
            array = pa.MapArray.from_arrays(
                pa.array(offsets, pa.int32()), pa.array(range(offsets[-1]), pa.int64()), child, mask=mask
            )
            values, back = [{i: items[i] for i in range(*each)} for each in ranges], pa.map_(pa.int64(), back)
        else:
            if "View" in kind.__name__:
                chance.shuffle(ranges)
                bounds = [begin for begin, _ in ranges], [end - begin for begin, end in ranges]
            else:
                bounds = (offsets,)
            array = kind.from_arrays(*bounds, child, mask=mask)
            values, back = [items[begin:end] for begin, end in ranges], pa.list_(back)
    elif shape == "fixed":
        child, items, back = draw_array(chance, 2 * count, depth + 1)
        array = pa.FixedSizeListArray.from_arrays(child, 2, mask=mask)
        values, back = [items[2 * row : 2 * row + 2] for row in range(count)], pa.list_(back)
    elif shape == "struct":
        children, items, backs = zip(*(draw_array(chance, count, depth + 1) for _ in "ab"), strict=True)
        array = pa.StructArray.from_arrays(children, ["a", "b"], mask=mask)
        values, back = (
            [{"a": a, "b": b} for a, b in zip(*items, strict=True)],
            pa.struct(zip("ab", backs, strict=True)),
        )
    elif shape == "dictionary":
        entries, items, back = draw_array(chance, 9, depth + 1)
        codes = [chance.randrange(9) for _ in nulls]
        kind = chance.choice([pa.int8(), pa.uint16(), pa.int32(), pa.uint32(), pa.int64()])
        array = pa.DictionaryArray.from_arrays(pa.array(codes, kind, mask=numpy.array(nulls, bool)), entries)
        values = [items[code] for code in codes]
    else:
        runs, items, back = draw_array(chance, count // 3 + 1, depth + 1, chance.choice(LEAVES))
        ends = pa.array(range(3, count + 4, 3), chance.choice([pa.int16(), pa.int32(), pa.int64()]))
        array, nulls = pa.RunEndEncodedArray.from_arrays(ends, runs), [False] * count
        values = [items[row // 3] for row in range(count)]
    values = [None if null else value for null, value in zip(nulls, values, strict=True)]
    return array.slice(before, rows), values[before : before + rows], back


def as_arrow_has_it(value):
    if isinstance(value, timedelta):
        return pa.MonthDayNano([0, 0, value // timedelta(microseconds=1) * 1000])
    if isinstance(value, dict):
        pairs = [(key, as_arrow_has_it(item)) for key, item in value.items()]
        return dict(pairs) if "a" in value else pairs
    return [as_arrow_has_it(item) for item in value] if isinstance(value, list) else value


def check_round_trip(db, chance, array, values, back):
    cut = chance.randint(0, len(array))
    column = pa.chunked_array([array[:cut], array[cut:]])
    db.register("t", pa.table({"n": pa.array(range(len(array)), pa.int64()), "v": column}))
    db.sql(f"SET batch_rows = {chance.choice([7, 64, 4096])}; CREATE OR REPLACE TABLE copied AS FROM t")
    for sql, expected in [
        ("SELECT v FROM t", values),
        ("SELECT v FROM t WHERE n % 3 = 0 ORDER BY n DESC", values[::3][::-1]),
        ("SELECT v FROM copied", values),
    ]:
        result = db.sql(sql)
        assert [value for (value,) in result.fetchall()] == expected, (array.type, sql)
        table = result.arrow()
        table.validate(full=True)
        assert table["v"].type == back
        assert table["v"].to_pylist() == as_arrow_has_it(expected), (array.type, sql)


def test_every_plain_type(db):
    chance = random.Random(1)
    for leaf in LEAVES:
        check_round_trip(db, chance, *draw_array(chance, 150, 0, leaf))


@pytest.mark.parametrize("seed", range(4))
def test_nested_and_encoded_types(db, seed):
    chance = random.Random(seed)
    for _ in range(30):
        check_round_trip(db, chance, *draw_array(chance, chance.choice([0, 1, 90]), 0))


def test_types_that_arrow_knows_by_their_metadata(db):
    sql = "SELECT ? u, '[1]'::JSON j, [?] h, INTERVAL '1 month -2 days' i, [(1, ('a', 2))] t"
    first = db.sql(sql, [UUID(int=7), 2**127 - 1])
    db.register("t", first.arrow())
    second = db.sql("FROM t")
    assert (second.types, second.fetchall()) == (first.types, first.fetchall())
    assert second.arrow().to_pylist()[0]["i"] == pa.MonthDayNano([1, -2, 0])
    assert first.arrow().schema.types[:2] == [pa.uuid(), pa.json_()]


def test_list_views_far_apart(db):
    views = pa.ListViewArray.from_arrays([90_000, 0, 5], [2, 1, 0], pa.array(range(100_000)))
    db.register("t", pa.table({"v": views}))
    assert db.sql("FROM t").fetchall() == [([90_000, 90_001],), ([0],), ([],)]


def test_numbers_go_in_and_out_without_a_copy(db):
    table = pa.table({"i": numpy.arange(9000), "d": numpy.arange(9000) / 2})
    db.register("t", table)
    for given, returned in zip(table.columns, db.sql("FROM t").arrow().columns, strict=True):
        assert returned.chunk(0).buffers()[1].address == given.chunk(0).buffers()[1].address


def from_buffers(kind, rows, *buffers):
    return pa.Array.from_buffers(kind, rows, [each and pa.py_buffer(each) for each in buffers])


def test_what_lies_under_a_null_is_ignored(db):
    offsets = numpy.array([0, 1, 2], "i4").tobytes()
    columns = {
        "t": from_buffers(pa.time64("us"), 2, b"\1", numpy.array([1, -5]).tobytes()),
        "s": from_buffers(pa.string(), 2, b"\1", offsets, b"a\xff"),
    }
    db.register("t", pa.table(columns))
    assert db.sql("SELECT t, upper(s) FROM t").fetchall() == [(time(microsecond=1), "A"), (None, None)]


@pytest.mark.parametrize(
    ("array", "problem"),
    [
        (
            from_buffers(pa.string(), 2, None, numpy.array([0, 1, 2], "i4").tobytes(), "é".encode()),
            "not UTF-8",
        ),
        (pa.array([b"\xff"], pa.binary_view()).view(pa.string_view()), "not UTF-8"),
        (pa.array([1000], pa.decimal128(9, 0)).view(pa.decimal128(3, 0)), "out of range"),
        (pa.array([2**62], pa.timestamp("s", "UTC")), "out of range"),
        (pa.DictionaryArray.from_arrays(pa.array([2]), pa.array(["a"]), safe=False), "dictionary lacks"),
        (pa.array([1], pa.decimal256(50, 0)), 'column "bad" cannot be read'),
        (pa.UnionArray.from_sparse(pa.array([0], pa.int8()), [pa.array([1])]), 'column "bad" cannot be read'),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_bad_column_fails_only_the_queries_that_read_it(db, array, problem):
    db.register("t", pa.table({"good": [1] * len(array), "bad": array}))
    assert db.sql("SELECT max(good) FROM (FROM t)").fetchall() == [(1,)]
    with pytest.raises(rabbet.Error, match=problem):
        db.sql("SELECT bad FROM t").fetchall()
