"""SQL over Parquet, CSV and JSON files, and over data frames.

>>> import rabbet
>>> rabbet.sql("SELECT 6 * ?", [7]).fetchall()
[(42,)]

The module also follows DB-API 2.0. Importing it imports none of pandas, Polars, pyarrow or NumPy.
"""

from rabbet._connection import Connection, Statement, connect, default_connection, register, sql, unregister
from rabbet._dbapi import (
    BINARY,
    DATETIME,
    NUMBER,
    ROWID,
    STRING,
    Binary,
    Cursor,
    Date,
    DateFromTicks,
    Time,
    TimeFromTicks,
    Timestamp,
    TimestampFromTicks,
)
from rabbet._errors import (
    BindError,
    CatalogError,
    ConversionError,
    CorruptFileError,
    DatabaseError,
    DataError,
    Error,
    IntegrityError,
    InterfaceError,
    InternalError,
    InterruptError,
    InvalidInputError,
    IoError,
    NotSupportedError,
    OperationalError,
    OutOfMemoryError,
    OutOfRangeError,
    ParseError,
    ProgrammingError,
    Warning,
)
from rabbet._rabbet import version as __version__
from rabbet._result import Profile, Result

apilevel = "2.0"
threadsafety = 2  # Threads may share a connection, but not a cursor.
paramstyle = "qmark"

__all__ = [
    "BINARY", "DATETIME", "NUMBER", "ROWID", "STRING", "Binary", "BindError", "CatalogError", "Connection",
    "ConversionError", "CorruptFileError", "Cursor", "DataError", "DatabaseError", "Date", "DateFromTicks",
    "Error", "IntegrityError", "InterfaceError", "InternalError", "InterruptError", "InvalidInputError",
    "IoError", "NotSupportedError", "OperationalError", "OutOfMemoryError", "OutOfRangeError", "ParseError",
    "Profile", "ProgrammingError", "Result", "Statement", "Time", "TimeFromTicks", "Timestamp",
    "TimestampFromTicks", "Warning", "__version__", "apilevel", "connect", "default_connection", "paramstyle",
    "register", "sql", "threadsafety", "unregister",
]  # fmt: skip
