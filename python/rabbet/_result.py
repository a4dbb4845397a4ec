"""What a statement gives."""

from __future__ import annotations

from rabbet._errors import InvalidInputError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any, TypeAlias

    import pandas
    import polars
    import pyarrow

    from rabbet import _rabbet

    Row: TypeAlias = tuple[Any, ...]

_ROWS_AT_A_TIME = 512


class Result:
    """The rows of a query, which runs as they are read. It may outlive its connection.

    `fetchall`, `arrow`, `df` and `pl` keep the rows, so they can follow one another. Iteration, `fetchone`,
    `fetchmany` and the Arrow stream keep only the first 10,000, so they can go through more than fits in
    memory.
    """

    __slots__ = ("__weakref__", "_reader", "_rows")

    def __init__(self, rows: _rabbet.Rows) -> None:
        self._rows = rows
        self._reader = rows.tuple_reader()

    @property
    def columns(self) -> list[str]:
        """The names of the columns. A statement without a result set has none."""
        return [name for name, _, _ in self._rows.columns()]

    @property
    def types(self) -> list[str]:
        """The types of the columns, as SQL spells them."""
        return [type_name for _, type_name, _ in self._rows.columns()]

    @property
    def rowcount(self) -> int:
        """The rows that an INSERT or a CREATE TABLE AS added, or a COPY wrote; -1 for a query."""
        return -1 if self._rows.columns() else self._rows.inserted_rows()

    @property
    def total_rows(self) -> int | None:
        """The rows that the query has without its outermost LIMIT and OFFSET, if it ran with `total`."""
        return self._rows.total_rows()

    @property
    def profile(self) -> Profile | None:
        """What the statement did, if it ran with `profile`. Asking lets the query run to its end."""
        texts = self._rows.profile()
        return None if texts is None else Profile._of(*texts)

    def fetchone(self) -> Row | None:
        """The next row, or None at the end."""
        rows = self._reader.fetch(1, False)
        return rows[0] if rows else None

    def fetchmany(self, size: int = 1) -> list[Row]:
        """The next `size` rows, or as many as are left."""
        if size < 0:
            raise InvalidInputError(f"cannot fetch {size} rows")
        return self._reader.fetch(size, False)

    def fetchall(self) -> list[Row]:
        """All rows that `fetchone` and `fetchmany` have not taken."""
        return self._reader.fetch(None, True)

    def __iter__(self) -> Iterator[Row]:
        reader = self._rows.tuple_reader()
        while rows := reader.fetch(_ROWS_AT_A_TIME, False):
            yield from rows

    def arrow(self) -> pyarrow.Table:
        """All rows as a pyarrow table."""
        import pyarrow

        self._rows.keep_all()
        return pyarrow.RecordBatchReader.from_stream(self).read_all()

    def df(self) -> pandas.DataFrame:
        """All rows as a pandas frame."""
        from rabbet import _to_pandas

        return _to_pandas.to_frame(self)

    def pl(self) -> polars.DataFrame:
        """All rows as a Polars frame, in which an INTERVAL is a duration."""
        import polars

        self._rows.keep_all()
        return polars.DataFrame(_ForPolars(self))

    def __arrow_c_schema__(self) -> object:
        return self._rows.schema()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """A stream of all rows, always in the result's own schema, as the interface allows."""
        return self._rows.stream()

    def close(self) -> None:
        """Stops the query and lets go of its rows, as dropping the result does."""
        self._rows.close()
        self._reader = self._rows.tuple_reader()

    def __enter__(self) -> Result:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        from rabbet import _display

        return _display.text_table(self._rows)

    def _repr_html_(self) -> str | None:
        from rabbet import _display

        return _display.html_table(self._rows)


class Profile(dict[str, "Any"]):
    """The snapshot of a statement. A notebook shows it as its page."""

    html: str
    """The page, which has no script and refers to no other file."""

    @classmethod
    def _of(cls, snapshot: str, page: str) -> Profile:
        import json

        profile = cls(json.loads(snapshot))
        profile.html = page
        return profile

    def _repr_html_(self) -> str:
        from rabbet import _display

        return _display.framed(self.html)


def distinct_names(names: list[str]) -> list[str]:
    """For a frame, in which a name must mean one column: a second `id` becomes `id_1`."""
    taken = set(names)
    suffixes: dict[str, int] = {}
    distinct = []
    for name in names:
        chosen = name
        while name in suffixes and chosen in taken:
            suffixes[name] += 1
            chosen = f"{name}_{suffixes[name]}"
        suffixes.setdefault(name, 0)
        taken.add(chosen)
        distinct.append(chosen)
    return distinct


class _ForPolars:
    def __init__(self, result: Result) -> None:
        self._result = result

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._result._rows.polars_stream(distinct_names(self._result.columns))
