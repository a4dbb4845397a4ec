"""The columns of a pandas frame as Arrow streams. Only objects other than strings need pyarrow."""

from __future__ import annotations

import datetime
import functools
import importlib.util
import itertools
from collections.abc import Callable, Iterable
from typing import Any

import numpy
import pandas

from rabbet._rabbet import Array

# A stream that has the column's type, and a function that gives one with its values.
Column = tuple[object, Callable[[], object]]

_NUMBERS = {
    "i1": "c", "i2": "s", "i4": "i", "i8": "l", "u1": "C", "u2": "S", "u4": "I", "u8": "L",
    "f2": "e", "f4": "f", "f8": "g", "b1": "b",
}  # fmt: skip
_MASKED = (pandas.arrays.IntegerArray, pandas.arrays.FloatingArray, pandas.arrays.BooleanArray)
_TIMES = (datetime.datetime, datetime.date, datetime.time, datetime.timedelta)
_NESTED = (dict, list, tuple, set, numpy.ndarray)
_SAMPLE = 1000


def columns(frame: Any) -> list[tuple[str, object, Callable[[], object]]]:
    """Its columns, and after them the levels of its index that have names and repeat no column."""
    # While this copy or a column of it lasts, pandas copies whatever its user writes to.
    frame = frame.to_frame() if isinstance(frame, pandas.Series) else frame.copy(deep=False)
    named = list(frame.items())
    for level, name in enumerate(frame.index.names):
        if name is None:
            continue
        values = pandas.Series(frame.index.get_level_values(level))
        if not any(name == other and values.array.equals(series.array) for other, series in named):
            named.append((name, values))
    return [(str(name), *_column(series)) for name, series in named]


def _column(series: Any) -> Column:
    values = series.array
    if isinstance(values, pandas.arrays.ArrowExtensionArray):
        return values.__arrow_array__(), values.__arrow_array__
    if isinstance(values, pandas.Categorical):
        return _categories(series)
    if letters := _format(series):
        return Array(letters, 0, [], None, None), functools.partial(_fixed_width, letters, series)
    if isinstance(series.dtype, pandas.SparseDtype):
        return _column(series.sparse.to_dense())
    if _is_text(series):
        return Array.of_text([], _spell), functools.partial(_text, series)
    return _objects(series)


def _format(series: Any) -> str | None:
    """Arrow's format for a column whose values have a fixed width."""
    dtype = series.dtype
    if isinstance(dtype, pandas.DatetimeTZDtype):
        return f"ts{dtype.unit[0]}:UTC"
    if isinstance(series.array, _MASKED):
        dtype = dtype.numpy_dtype
    if not isinstance(dtype, numpy.dtype):
        return None
    if dtype.kind in "mM":
        unit = numpy.datetime_data(dtype)[0][0]
        return f"ts{unit}:" if dtype.kind == "M" else f"tD{unit}"
    return _NUMBERS.get(f"{dtype.kind}{dtype.itemsize}")


def _fixed_width(letters: str, series: Any) -> Array:
    if letters[0] == "t":
        values = series.array.view("i8")
    elif isinstance(series.array, _MASKED):
        values = series.to_numpy(series.dtype.numpy_dtype, na_value=0)
    else:
        values = series.to_numpy()
    values = numpy.ascontiguousarray(values, values.dtype.newbyteorder("="))
    data = _bits(values) if letters == "b" else values
    return Array(letters, len(series), [_validity(series), data], series, None)


def _bits(flags: Any) -> Any:
    return numpy.packbits(flags, bitorder="little")


def _validity(series: Any) -> Any:
    """What pandas counts as missing is NULL, NaN included."""
    if isinstance(series.dtype, numpy.dtype) and series.dtype.kind in "iub":
        return None
    missing = numpy.asarray(series.array.isna())
    return _bits(~missing) if missing.any() else None


def _categories(series: Any) -> Column:
    categories = pandas.Series(series.array.categories)
    letters = _format(categories)
    if not letters and not _is_text(categories):
        return _objects(series)

    def coded(rows: Any, entries: Any) -> Array:
        codes = numpy.ascontiguousarray(rows.array.codes)
        dictionary = _fixed_width(letters, entries) if letters else _text(entries)
        return Array(_NUMBERS[f"i{codes.itemsize}"], len(rows), [_validity(rows), codes], rows, dictionary)

    return coded(series.iloc[:0], categories.iloc[:0]), functools.partial(coded, series, categories)


def _is_text(series: Any) -> bool:
    if series.dtype != object:
        return True  # Strings, and what has no type in SQL, such as periods and complex numbers.
    return any(isinstance(value, str) for value in series.to_numpy()[:: len(series) // _SAMPLE + 1])


def _text(series: Any) -> Array:
    return Array.of_text(series.to_numpy(object).tolist(), _spell)


def _spell(value: object) -> str | None:
    return None if pandas.isna(value) is True else str(value)


def _objects(series: Any) -> Column:
    if importlib.util.find_spec("pyarrow") is None:
        return Array.of_text([], _spell), functools.partial(_text_only, series)
    import pyarrow

    values = series.to_numpy(object)
    as_text = Array.of_text([], _spell), functools.partial(_text, series)
    if any(issubclass(kind, str) for kind in set(map(type, values))):  # Too few for the sample to have one.
        return as_text
    try:
        arrow_type = pyarrow.infer_type(values, from_pandas=True)
    except (pyarrow.ArrowException, OverflowError, TypeError):
        return as_text

    is_wide = arrow_type == pyarrow.int64() and any(
        type(each) is int and abs(each) >= 2**63 for each in values
    )
    if is_wide:
        arrow_type = pyarrow.decimal128(38, 0)

    def convert() -> object:
        _check_times(series.to_numpy(object), arrow_type)
        # Given a type, pyarrow would force on it the values that it had not looked at.
        array = pyarrow.array(series.to_numpy(object), arrow_type if is_wide else None, from_pandas=True)
        return pyarrow.chunked_array([array])

    return pyarrow.chunked_array([], arrow_type), convert


def _check_times(values: Iterable[Any], arrow_type: Any) -> None:
    """At any depth, pyarrow would silently fit dates and times, and numbers among them, to the first."""
    import pyarrow

    if pyarrow.types.is_list(arrow_type):
        _check_times(itertools.chain.from_iterable(_present(values)), arrow_type.value_type)
    elif pyarrow.types.is_struct(arrow_type):
        rows = list(_present(values))
        for field in arrow_type:
            _check_times((row.get(field.name) for row in rows), field.type)
    elif pyarrow.types.is_temporal(arrow_type):
        samples = {
            (type(each), getattr(each, "tzinfo", None) is None, getattr(each, "nanosecond", 0) > 0): each
            for each in values
        }
        if len(set(map(_kind_of_time, _present(samples.values())))) > 1:
            raise ValueError(
                "it mixes dates, naive datetimes, aware ones or numbers; pandas.to_datetime makes them alike"
            )


def _present(values: Iterable[Any]) -> Iterable[Any]:
    return (each for each in values if isinstance(each, _NESTED) or not pandas.isna(each))


def _kind_of_time(value: object) -> tuple[type, bool]:
    is_aware = getattr(value, "tzinfo", None) is not None
    if is_aware and isinstance(value, datetime.time):
        raise ValueError("it holds a time with a time zone, which no type has")
    if isinstance(value, pandas.Timestamp) and value.nanosecond and not is_aware:
        raise ValueError("it holds objects with nanoseconds; pandas.to_datetime keeps those")
    return next((kind for kind in _TIMES if isinstance(value, kind)), type(value)), is_aware


def _text_only(series: Any) -> Array:
    def refuse(value: object) -> None:
        if _spell(value) is not None:
            raise ImportError(f"a column of {type(value).__qualname__} objects needs pyarrow")

    return Array.of_text(series.to_numpy(object).tolist(), refuse)
