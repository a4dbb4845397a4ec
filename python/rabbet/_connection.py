"""Connections and prepared statements."""

from __future__ import annotations

import atexit
import os
import sys

from rabbet import _rabbet
from rabbet._dbapi import Cursor
from rabbet._errors import InterfaceError, InvalidInputError
from rabbet._result import Result

TYPE_CHECKING = False  # Importing `typing` takes longer than importing all of Rabbet.
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping, Sequence
    from typing import TypeAlias

    Parameters: TypeAlias = Sequence[object] | Mapping[str, object] | None
    Path: TypeAlias = str | os.PathLike[str]
    Progress: TypeAlias = Callable[[float, float], object]


def connect(
    data: Path | None = None,
    *,
    state_dir: Path | None = None,
    confine: Path | Iterable[Path] | None = None,
    progress: bool | Progress | None = None,
    **settings: object,
) -> Connection:
    """Opens a new database, whose own tables live in memory.

    Args:
        data: A folder in which each data file and each subfolder is a table. `":memory:"` means none.
        state_dir: Where statistics are kept; by default, `rabbet` under `XDG_STATE_HOME`.
        confine: SQL can reach only files below these folders, and no network.
        progress: Whether statements show their progress after half a second, which by default they do in a
            notebook. A function is called instead, with the seconds so far and the share done, and in the end
            with a share of 1.
        settings: Any that `SET` takes, such as `threads=4` or `memory_limit="2GB"`.
    """
    link = _rabbet.connect(
        "" if data is None or data == ":memory:" else _lasting(data),
        None if state_dir is None else _lasting(state_dir),
        [(name, _spelled(name, value)) for name, value in settings.items() if value is not None],
        _progress_function(progress),
    )
    if confine is not None:
        folders = [confine] if isinstance(confine, str | os.PathLike) else confine
        link.confine([os.fspath(folder) for folder in folders])
    return Connection(link)


class Connection:
    """A database, as `connect` gives it. Threads may share it, and their statements run at once."""

    def __init__(self, link: _rabbet.Link) -> None:
        self._open_link: _rabbet.Link | None = link

    @property
    def _link(self) -> _rabbet.Link:
        if self._open_link is None:
            raise InterfaceError("the connection has been closed")
        return self._open_link

    def sql(
        self,
        sql: str,
        parameters: Parameters = None,
        *,
        total: bool | None = None,
        profile: bool | None = None,
    ) -> Result:
        """Runs the statements in `sql`, and gives the result of the last once it has its first rows.

        Args:
            sql: One statement, or several separated by semicolons.
            parameters: For the last statement: a sequence for `?` and `$1`, or a mapping for `$name`.
            total: Whether to find `Result.total_rows`. By default the connection's setting says.
            profile: Whether to record `Result.profile`. By default the connection's setting says.
        """
        return Result(self._link.run(sql, _arranged(parameters), total, profile))

    def prepare(self, sql: str) -> Statement:
        """Parses one statement, to be run any number of times."""
        return Statement(self, self._link.prepare(sql))

    def register(self, name: str, source: object) -> None:
        """Makes `source` a read-only table, in place of any temporary table of that name.

        It may be a frame of pandas or Polars, a lazy frame, a pyarrow table, dataset or reader, a `Result`,
        or anything else with `__arrow_c_stream__`. Only the columns that queries use are converted.
        """
        from rabbet import _sources

        _sources.register(self._link, name, source)

    def unregister(self, name: str) -> None:
        """Drops a registered table, if there is one of that name."""
        self.sql('DROP TABLE IF EXISTS temp."{}"'.format(name.replace('"', '""')))

    def interrupt(self) -> None:
        """Makes the statements that have started raise `InterruptError`. Call it from another thread."""
        self._link.interrupt()

    def close(self) -> None:
        """Lets go of the database. Results that it gave can still be read."""
        self._open_link = None

    def cursor(self) -> Cursor:
        """A DB-API cursor."""
        _ = self._link
        return Cursor(self)

    def execute(self, sql: str, parameters: Parameters = None) -> Cursor:
        """The same as `cursor().execute`."""
        return Cursor(self).execute(sql, parameters)

    def executemany(self, sql: str, parameter_sets: Iterable[Parameters]) -> Cursor:
        """The same as `cursor().executemany`."""
        return Cursor(self).executemany(sql, parameter_sets)

    def commit(self) -> None:
        """Does nothing: each statement has taken effect when it returns."""
        _ = self._link

    def rollback(self) -> None:
        """Does nothing: a statement that failed has changed nothing, and no other can be undone."""
        _ = self._link

    def __enter__(self) -> Connection:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class Statement:
    """A parsed statement. Each run sees the tables and settings of that moment."""

    def __init__(self, connection: Connection, prepared: _rabbet.Prepared) -> None:
        self._connection = connection
        self._prepared = prepared

    def execute(
        self, parameters: Parameters = None, *, total: bool | None = None, profile: bool | None = None
    ) -> Result:
        """Runs the statement. The arguments are those of `Connection.sql`."""
        _ = self._connection._link
        return Result(self._prepared.run(_arranged(parameters), total, profile))


_default: dict[int, Connection] = {}  # At most one, so that threads which race for it agree.


def default_connection() -> Connection:
    """The connection behind `rabbet.sql`. It is opened when first needed, and again if it has been closed."""
    connection = _default.get(0)
    if connection is not None and (connection._open_link is None or connection._open_link.is_lost()):
        _default.clear()
    return _default.get(0) or _default.setdefault(0, connect())


def sql(
    sql: str, parameters: Parameters = None, *, total: bool | None = None, profile: bool | None = None
) -> Result:
    """`Connection.sql` on the default connection."""
    return default_connection().sql(sql, parameters, total=total, profile=profile)


def register(name: str, source: object) -> None:
    """`Connection.register` on the default connection."""
    default_connection().register(name, source)


def unregister(name: str) -> None:
    """`Connection.unregister` on the default connection."""
    default_connection().unregister(name)


def _lasting(folder: Path) -> str:
    """A name that still means the folder once the process has moved to another."""
    name = os.fspath(folder)
    return name if not name or "://" in name else os.path.join(os.getcwd(), name)


def _spelled(name: str, value: object) -> str:
    if name == "instrumentation" and isinstance(value, bool):
        return "operators" if value else "off"
    if name == "memory_limit" and isinstance(value, int | float):
        return f"{int(value)}B"
    if isinstance(value, list | tuple | set):
        return ",".join(value)
    return os.fspath(value) if isinstance(value, os.PathLike) else str(value)


def _progress_function(progress: bool | Progress | None) -> Progress | None:
    if callable(progress):
        return progress
    if progress is False or (progress is None and "IPython" not in sys.modules):
        return None
    from rabbet import _display

    return _display.progress_display(only_in_notebook=progress is None)


def _arranged(parameters: Parameters) -> Sequence[object] | dict[str, object] | None:
    if parameters is None or isinstance(parameters, (list, tuple, dict)):
        return parameters
    from collections.abc import Iterable, Mapping, Set

    if isinstance(parameters, Mapping):
        return dict(parameters)
    if isinstance(parameters, str | bytes | bytearray | Set) or not isinstance(parameters, Iterable):
        raise InvalidInputError(
            f"parameters come as a sequence or a mapping, not as {type(parameters).__name__}"
        )
    return list(parameters)


class _LastExitHandler:
    """atexit lets go of its handlers once all have run, and so after any that waits for a thread's query."""

    _stop_threads: Callable[[], None] | None = None

    def __call__(self) -> None:
        self._stop_threads = _rabbet.before_exit

    def __del__(self) -> None:
        if self._stop_threads is not None:
            self._stop_threads()


os.register_at_fork(
    before=_rabbet.before_fork,
    after_in_parent=_rabbet.after_fork_in_parent,
    after_in_child=_rabbet.after_fork_in_child,
)
atexit.register(_LastExitHandler())
