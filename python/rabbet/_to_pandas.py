"""A result as a pandas frame, whose columns are its own to write to."""

from __future__ import annotations

import functools
from typing import Any

import numpy
import pandas

from rabbet._rabbet import ColumnReader
from rabbet._result import Result, distinct_names
from rabbet._values import time_zone

_NUMBERS = {
    "c": "i1", "s": "i2", "i": "i4", "l": "i8", "C": "u1", "S": "u2", "I": "u4", "L": "u8",
    "f": "f4", "g": "f8", "b": "?",
}  # fmt: skip
_UNITS = {"s": "s", "m": "ms", "u": "us", "n": "ns"}
_NOT_A_TIME = -(2**63)
_SECONDS_PER_DAY = 86_400
# A decimal of so many digits is the shortest spelling of its nearest float, and such a power of ten is exact.
_FLOAT_DIGITS = 15
_FLOAT_POWERS = 22


def to_frame(result: Result) -> Any:
    reader = result._rows.column_reader()
    text_dtype = pandas.Index([""]).dtype  # What this pandas, as it is set up, makes of strings.
    as_arrow = functools.cache(result.arrow)
    columns = {}
    for index, type_name in enumerate(result.types):
        if reader.format(index) != "u":
            values = _column(reader, index, type_name)
        elif getattr(text_dtype, "storage", None) == "pyarrow":
            values = pandas.array(as_arrow().column(index).cast("large_string"), text_dtype, copy=False)
        else:
            values = pandas.array(_objects(reader, index), text_dtype, copy=False)
        # Without a dtype, pandas would look for one in a column of objects.
        columns[index] = pandas.Series(values, dtype=object, copy=False) if values.dtype == object else values
    frame = pandas.DataFrame(columns, copy=False)
    frame.columns = distinct_names(result.columns)
    return frame


def _column(reader: ColumnReader, index: int, type_name: str) -> Any:
    letters = reader.format(index)
    if letters in _NUMBERS:
        return _with_nulls(_copy(reader, index, _NUMBERS[letters]), reader.nulls(index))
    if letters[0] == "d":
        return _decimals(reader, index, None if type_name == "HUGEINT" else int(letters.partition(",")[2]))
    if letters == "tdD":
        seconds = numpy.multiply(_copy(reader, index, "i4"), _SECONDS_PER_DAY, dtype="i8")
        return _times(seconds, reader.nulls(index), "M8[s]")
    if letters == "tDu":
        return _times(_copy(reader, index, "i8"), reader.nulls(index), "m8[us]")
    if letters.startswith("ts"):
        times = _times(_copy(reader, index, "i8"), reader.nulls(index), f"M8[{_UNITS[letters[2]]}]")
        zone = letters[4:]
        return (
            pandas.array(times, copy=False).tz_localize("UTC").tz_convert(time_zone(zone)) if zone else times
        )
    return _objects(reader, index)


def _copy(reader: ColumnReader, index: int, dtype: str) -> Any:
    values = numpy.empty(len(reader), dtype)
    reader.copy(index, values)
    return values


def _objects(reader: ColumnReader, index: int) -> Any:
    return numpy.fromiter(reader.objects(index), object, len(reader))


def _with_nulls(values: Any, nulls: bytearray | None) -> Any:
    if nulls is None:
        return values
    mask = numpy.frombuffer(nulls, bool)
    if values.dtype.kind == "f":
        numpy.putmask(values, mask, numpy.nan)
        return values
    return (pandas.arrays.BooleanArray if values.dtype == bool else pandas.arrays.IntegerArray)(values, mask)


def _times(ticks: Any, nulls: bytearray | None, dtype: str) -> Any:
    if nulls is not None:
        numpy.putmask(ticks, numpy.frombuffer(nulls, bool), _NOT_A_TIME)
    return ticks.view(dtype)


def _decimals(reader: ColumnReader, index: int, scale: int | None) -> Any:
    """Machine numbers where those lose no digit, and else Python's own. A HUGEINT has no scale."""
    units = numpy.empty(len(reader), "i8")
    fits = reader.copy(index, units)
    if fits and scale is not None:
        largest = max(int(units.max(initial=0)), -int(units.min(initial=0)))
        fits = largest < 10**_FLOAT_DIGITS and scale <= _FLOAT_POWERS
    if not fits:
        return _objects(reader, index)
    return _with_nulls(units if scale is None else units / float(10**scale), reader.nulls(index))
