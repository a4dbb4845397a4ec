"""How each kind of object becomes a table."""

from __future__ import annotations

import functools
import sys
from collections.abc import Sized
from typing import Any

from rabbet._errors import InvalidInputError
from rabbet._rabbet import Array, Link
from rabbet._result import Result


def register(link: Link, name: str, source: Any) -> None:
    if _is(source, "pandas", "DataFrame") or _is(source, "pandas", "Series"):
        from rabbet import _from_pandas

        link.register_columns(name, len(source), _from_pandas.columns(source))
    elif _is(source, "polars", "DataFrame"):
        link.register_columns(name, len(source), [_polars_column(series) for series in source.clone()])
    elif _is(source, "polars", "Series"):
        register(link, name, source.to_frame())
    elif _is(source, "polars", "LazyFrame"):
        polars = sys.modules["polars"]
        plan = _with_arrow_types(source)
        empty = polars.DataFrame(schema=plan.collect_schema())
        link.register_scans(name, empty, lambda columns: plan.select(polars.nth(columns)).collect_batches())
    elif _is(source, "pyarrow.dataset", "Dataset"):
        link.register_scans(name, source.schema.empty_table(), functools.partial(_scan_dataset, source))
    elif _is(source, "pyarrow.dataset", "Scanner"):
        link.register_stream(name, source.to_reader(), True)
    elif isinstance(source, Result):
        source._rows.keep_all()
        link.register_stream(name, source, False)
    elif hasattr(source, "__arrow_c_stream__"):
        # What has a length is taken to be in memory. Anything else may be endless, and may not start again.
        link.register_stream(name, source, not isinstance(source, Sized))
    else:
        raise InvalidInputError(
            f"a {type(source).__qualname__} is no data frame, and has no __arrow_c_stream__"
        )


def _is(source: object, module: str, name: str) -> bool:
    """An object can only be of a library that has been imported."""
    return isinstance(source, getattr(sys.modules.get(module), name, ()))


def _polars_column(series: Any) -> tuple[str, object, Any]:
    polars = sys.modules["polars"]
    if series.dtype == polars.Int128:  # Its format is Polars' own.
        return (
            series.name,
            series.clear().cast(polars.Decimal(38, 0)),
            lambda: series.cast(polars.Decimal(38, 0)),
        )
    if series.dtype == polars.Object:  # Arrow would get their addresses.
        return series.name, Array.of_text([], str), lambda: Array.of_text(series.to_list(), str)
    return series.name, series.clear(), lambda: series


def _with_arrow_types(plan: Any) -> Any:
    """As `_polars_column`, for a lazy frame."""
    polars = sys.modules["polars"]
    return plan.with_columns(
        polars.col(polars.Int128).cast(polars.Decimal(38, 0)),
        polars.col(polars.Object).map_elements(str, return_dtype=polars.String),
    )


def _scan_dataset(dataset: Any, columns: list[int]) -> object:
    field = sys.modules["pyarrow.dataset"].field  # A bare name with a dot would be taken for a path.
    names = dataset.schema.names
    return dataset.scanner(columns={names[column]: field(names[column]) for column in columns}).to_reader()
