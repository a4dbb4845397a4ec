"""The exceptions of DB-API 2.0, and below them one for each kind of error that the engine has."""

from __future__ import annotations

import sys


class Warning(Exception):
    """DB-API 2.0 asks for it. Rabbet never raises it."""


class Error(Exception):
    """Any failure of Rabbet's. `str(error)` is the whole report, and the attributes are its parts."""

    message: str
    """The cause."""
    hint: str | None = None
    """The likely fix."""
    span: tuple[int, int] | None = None
    """Where the cause lies: `sql[start:end]`."""
    line: int | None = None
    """Where `span` starts, counting from 1."""
    column: int | None = None

    def __init__(self, report: str = "") -> None:
        super().__init__(report)
        self.message = report


class InterfaceError(Error):
    """A connection or cursor was used after it was closed, or otherwise out of turn."""


class DatabaseError(Error):
    """A statement failed. The connection still works."""


class ProgrammingError(DatabaseError):
    """The fault is in the statement or its arguments."""


class DataError(DatabaseError):
    """The fault is in a value."""


class OperationalError(DatabaseError):
    """The fault is in the statement's surroundings."""


class IntegrityError(DatabaseError):
    """DB-API 2.0 asks for it. Rabbet never raises it."""


class NotSupportedError(DatabaseError):
    """Valid input asks for something that Rabbet does not do."""


class InternalError(DatabaseError):
    """A bug in Rabbet."""


class ParseError(ProgrammingError):
    """The text is not SQL."""


class BindError(ProgrammingError):
    """A name, type or clause does not make sense where it stands."""


class CatalogError(ProgrammingError):
    """A table, view or macro is missing or already there."""


class InvalidInputError(ProgrammingError):
    """An argument, parameter or setting is outside what is accepted."""


class ConversionError(DataError):
    """A value cannot be cast."""


class OutOfRangeError(DataError):
    """A result does not fit its type."""


class IoError(OperationalError):
    """A file, server or stream could not be read or written."""


class CorruptFileError(OperationalError):
    """A file breaks the rules of its format."""


class OutOfMemoryError(OperationalError):
    """The statement needs more than `memory_limit` allows."""


class InterruptError(OperationalError):
    """The statement was stopped, as by `Connection.interrupt`."""


# In the order of ErrorKind in rabbet/error.h.
_KINDS = (
    ParseError,
    BindError,
    CatalogError,
    ConversionError,
    OutOfRangeError,
    InvalidInputError,
    NotSupportedError,
    IoError,
    CorruptFileError,
    OutOfMemoryError,
    InterruptError,
    InternalError,
)


# Control characters but the tab and the line break, and those that reorder text.
_UNSAFE = (*range(9), *range(11, 32), *range(0x7F, 0xA0), *range(0x2028, 0x202F), *range(0x2066, 0x206A))


def _for_terminal(report: str) -> str:
    """A report can quote data, which must not drive the terminal that shows it."""
    return report.translate({code: chr(code).encode("unicode_escape").decode() for code in _UNSAFE})


def print_report(report: bytes) -> None:
    """For the setting `instrumentation`."""
    sys.stderr.write(_for_terminal(report.decode(errors="replace")))


def from_library(
    kind: int, report: str, message: str, hint: str, sql: bytes, span: tuple[int, int] | None
) -> BaseException:
    """The exception for an error of the engine's, whose span counts bytes."""
    # Ctrl-C can strike the Python code behind an Arrow stream, which can only pass on its traceback.
    if _KINDS[kind] is IoError and message.rstrip().endswith("\nKeyboardInterrupt"):
        return KeyboardInterrupt()
    error = _KINDS[kind](_for_terminal(report))
    error.message = message
    error.hint = hint or None
    if span is not None and sql:
        before, through = (sql[:end].decode(errors="replace") for end in span)
        error.span = len(before), len(through)
        error.line = before.count("\n") + 1
        error.column = len(before) - before.rfind("\n")
    return error


for _class in (
    Warning,
    *(each for each in globals().values() if isinstance(each, type) and issubclass(each, Error)),
):
    _class.__module__ = "rabbet"  # As tracebacks should show it.
