"""The less common of Python's values, for the compiled module."""

from __future__ import annotations

import datetime
import decimal
import enum
import os
import sys
from collections.abc import Mapping, Sequence, Set
from typing import Any

from rabbet._errors import InvalidInputError, OutOfRangeError
from rabbet._rabbet import Cell

_MICROSECOND = datetime.timedelta(microseconds=1)
_EPOCH = datetime.datetime(1970, 1, 1)
_UTC_EPOCH = _EPOCH.replace(tzinfo=datetime.timezone.utc)
_MAX_DIGITS = 38


def time_zone(name: str) -> datetime.tzinfo:
    """`name` is as Arrow has it."""
    if name == "UTC":
        return datetime.timezone.utc
    if name[0] in "+-":
        offset = datetime.timedelta(hours=int(name[1:3]), minutes=int(name[4:]))
        return datetime.timezone(-offset if name[0] == "-" else offset)
    import zoneinfo

    return zoneinfo.ZoneInfo(name)


def plain(value: object) -> object:
    """A parameter as a Cell, or as something nearer to None, bool, int, float, str, bytes, list or dict."""
    # A value can only be of a library that has been imported.
    numpy, pandas, pyarrow, uuid = map(sys.modules.get, ("numpy", "pandas", "pyarrow", "uuid"))
    if pandas is not None and (value is pandas.NA or value is pandas.NaT):
        return None
    if pandas is not None and isinstance(value, pandas.Timestamp) and value.nanosecond and not value.tzinfo:
        return Cell.timestamp(value.value, 10**9, False)
    if isinstance(value, datetime.datetime):
        is_instant = value.utcoffset() is not None
        micros = (value - (_UTC_EPOCH if is_instant else _EPOCH)) // _MICROSECOND
        return Cell.timestamp(micros, 10**6, is_instant)
    if isinstance(value, datetime.date):
        return Cell.date(value.toordinal() - _EPOCH.toordinal())
    if isinstance(value, datetime.time):
        if value.tzinfo is not None:
            raise InvalidInputError("a parameter holds a time with a time zone, which no type has")
        return Cell.time((datetime.datetime.combine(_EPOCH, value) - _EPOCH) // _MICROSECOND)
    if isinstance(value, datetime.timedelta):
        return Cell.interval(0, value.days, value.seconds * 10**6 + value.microseconds)
    if isinstance(value, decimal.Decimal):
        return _decimal(value)
    if uuid is not None and isinstance(value, uuid.UUID):
        return Cell.uuid(str(value))
    if numpy is not None and isinstance(value, numpy.generic | numpy.ndarray):
        return _from_numpy(value, numpy)
    if pyarrow is not None and isinstance(value, pyarrow.MonthDayNano):
        return Cell.interval(value.months, value.days, value.nanoseconds // 1000)
    if isinstance(value, bytearray | memoryview):
        return bytes(value)
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Sequence | Set):
        return list(value)
    for method in ("as_py", "to_pylist", "to_list"):  # The scalars and columns of pyarrow, pandas and Polars.
        if hasattr(value, method):
            return getattr(value, method)()
    raise InvalidInputError(f"a parameter holds a {type(value).__qualname__}, which has no type in SQL")


def _decimal(value: decimal.Decimal) -> Cell | float:
    sign, digits, exponent = value.as_tuple()
    if not isinstance(exponent, int):
        return float("nan") if value.is_nan() else float(value)
    if max(len(digits) + max(exponent, 0), -exponent) > _MAX_DIGITS:
        raise OutOfRangeError(f"a parameter holds a decimal of more than {_MAX_DIGITS} digits")
    return Cell.decimal(int(decimal.Decimal((sign, digits, max(exponent, 0)))), max(-exponent, 0))


def _from_numpy(value: Any, numpy: Any) -> object:
    kind = value.dtype.kind
    if isinstance(value, numpy.ndarray):
        return value.tolist() if kind not in "mM" else list(value) if value.ndim else value[()]
    if kind not in "mM":
        return float(value) if kind == "f" else value.item()
    if numpy.isnat(value):
        return None
    # `item` gives a bare number for a unit that Python's types lack.
    unit = numpy.datetime_data(value.dtype)[0]
    if kind == "m" and unit in ("Y", "M"):
        return Cell.interval(int(value.astype("m8[M]").view("i8")), 0, 0)
    if kind == "m":
        return value.astype("m8[us]").item()
    if unit in ("Y", "M", "W", "D"):
        return Cell.date(int(value.astype("M8[D]").view("i8")))
    unit, per_second = ("ns", 10**9) if unit in ("ns", "ps", "fs", "as") else ("us", 10**6)
    return Cell.timestamp(int(value.astype(f"M8[{unit}]").view("i8")), per_second, False)
