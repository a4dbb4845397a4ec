"""The cursor, constructors and type objects of DB-API 2.0 (PEP 249)."""

from __future__ import annotations

from rabbet._errors import InterfaceError

TYPE_CHECKING = False
if TYPE_CHECKING:
    import datetime
    from collections.abc import Iterable

    import pandas
    import polars
    import pyarrow

    from rabbet._connection import Connection, Parameters
    from rabbet._result import Result, Row


class Cursor:
    """Runs statements on a connection, and hands out each row of the latest once."""

    arraysize: int = 1
    """How many rows `fetchmany` gives by default."""
    lastrowid: None = None

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self._latest: Result | None = None
        self._rowcount = -1
        self._is_closed = False

    @property
    def _result(self) -> Result:
        self._check()
        if self._latest is None:
            raise InterfaceError("the cursor has no result")
        return self._latest

    def _check(self) -> None:
        if self._is_closed:
            raise InterfaceError("the cursor has been closed")

    def _clear(self) -> None:
        self._check()
        self._latest, self._rowcount = None, -1

    @property
    def description(self) -> list[tuple[str, str, None, None, None, None, None]] | None:
        """The name and the SQL type of each column, or None without a result set."""
        columns = self._latest._rows.columns() if self._latest is not None else []
        return [(name, type_name, None, None, None, None, None) for name, type_name, _ in columns] or None

    @property
    def rowcount(self) -> int:
        """As in `Result`. After `executemany` it is the sum."""
        return self._rowcount if self._latest is None else self._latest.rowcount

    def execute(self, sql: str, parameters: Parameters = None) -> Cursor:
        """As `Connection.sql`, but gives the cursor."""
        self._clear()
        self._latest = self.connection.sql(sql, parameters)
        return self

    def executemany(self, sql: str, parameter_sets: Iterable[Parameters]) -> Cursor:
        """Runs one statement with each set of parameters. If one run fails, those before it stand."""
        self._clear()
        statement = self.connection.prepare(sql)
        self._rowcount = 0
        for parameters in parameter_sets:
            result = statement.execute(parameters)
            self._rowcount += max(result.rowcount, 0)
            for _ in result:
                pass
        return self

    def fetchone(self) -> Row | None:
        """The next row, or None at the end."""
        return self._result.fetchone()

    def fetchmany(self, size: int | None = None) -> list[Row]:
        """The next `size` rows, or as many as are left."""
        return self._result.fetchmany(self.arraysize if size is None else size)

    def fetchall(self) -> list[Row]:
        """The rows that are left."""
        return self._result._reader.fetch(None, False)

    def arrow(self) -> pyarrow.Table:
        """As in `Result`."""
        return self._result.arrow()

    def df(self) -> pandas.DataFrame:
        """As in `Result`."""
        return self._result.df()

    def pl(self) -> polars.DataFrame:
        """As in `Result`."""
        return self._result.pl()

    def setinputsizes(self, sizes: object) -> None:
        """Does nothing."""

    def setoutputsize(self, size: int, column: int | None = None) -> None:
        """Does nothing."""

    def close(self) -> None:
        """Stops the latest query. The cursor cannot be used again."""
        self._latest, self._is_closed = None, True

    def __iter__(self) -> Cursor:
        return self

    def __next__(self) -> Row:
        row = self.fetchone()
        if row is None:
            raise StopIteration
        return row

    def __enter__(self) -> Cursor:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class _TypeGroup:
    """Equals the names of its types, as they stand in `Cursor.description`."""

    def __init__(self, names: str) -> None:
        self._names = names.split()

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, str):
            return self is other
        return not other.endswith("]") and other.replace("(", " ").partition(" ")[0] in self._names

    def __hash__(self) -> int:
        return id(self)


STRING = _TypeGroup("VARCHAR JSON")
BINARY = _TypeGroup("BLOB")
NUMBER = _TypeGroup(
    "TINYINT SMALLINT INTEGER BIGINT HUGEINT UTINYINT USMALLINT UINTEGER UBIGINT DECIMAL FLOAT DOUBLE"
)
DATETIME = _TypeGroup("DATE TIME TIMESTAMP TIMESTAMP_S TIMESTAMP_MS TIMESTAMP_NS")
ROWID = _TypeGroup("")


def Binary(data: bytes | bytearray | memoryview) -> bytes:
    """A parameter for a BLOB."""
    return bytes(data)


def Timestamp(year: int, month: int, day: int, hour: int, minute: int, second: int) -> datetime.datetime:
    """A parameter for a TIMESTAMP."""
    import datetime

    return datetime.datetime(year, month, day, hour, minute, second)


def Date(year: int, month: int, day: int) -> datetime.date:
    """A parameter for a DATE."""
    return Timestamp(year, month, day, 0, 0, 0).date()


def Time(hour: int, minute: int, second: int) -> datetime.time:
    """A parameter for a TIME."""
    return Timestamp(1, 1, 1, hour, minute, second).time()


def TimestampFromTicks(ticks: float) -> datetime.datetime:
    """The local time so many seconds after 1970."""
    import datetime

    return datetime.datetime.fromtimestamp(ticks)


def DateFromTicks(ticks: float) -> datetime.date:
    """The date of `TimestampFromTicks`."""
    return TimestampFromTicks(ticks).date()


def TimeFromTicks(ticks: float) -> datetime.time:
    """The time of `TimestampFromTicks`."""
    return TimestampFromTicks(ticks).time()
