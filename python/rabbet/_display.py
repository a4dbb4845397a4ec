"""Results, profiles and progress, for a terminal or a notebook. Whatever came from data stays text."""

from __future__ import annotations

import html
import sys
import threading
import unicodedata
from collections.abc import Callable
from typing import Any

from rabbet._errors import Error
from rabbet._rabbet import Rows

_MAX_TEXT_CHARACTERS = 40
_MAX_HTML_CHARACTERS = 200


def text_table(rows: Rows) -> str:
    columns = rows.columns()
    if not columns:
        return f"<rabbet.Result: {_count(rows.inserted_rows())} added or written>"
    try:
        cells, count = rows.preview()
    except Error as error:
        return f"<rabbet.Result: {_visible(error.message, _MAX_HTML_CHARACTERS)}>"
    table = [[name for name, _, _ in columns], [type_name.lower() for _, type_name, _ in columns]]
    table += [["NULL" if cell is None else cell for cell in row] for row in cells]
    table = [[_visible(cell, _MAX_TEXT_CHARACTERS) for cell in row] for row in table]
    widths = [max(map(_width, column)) for column in zip(*table, strict=True)]
    table.insert(2, ["-" * width for width in widths])

    def aligned(cell: str, column: int) -> str:
        padding = " " * (widths[column] - _width(cell))
        return padding + cell if columns[column][2] else cell + padding

    lines = ["  ".join(map(aligned, row, range(len(row)))).rstrip() for row in table]
    return "\n".join([*lines, _summary(len(cells), count)])


def html_table(rows: Rows) -> str | None:
    columns = rows.columns()
    if not columns:
        return None
    cells, count = rows.preview()
    styles = [f' style="text-align:{"right" if is_numeric else "left"}"' for _, _, is_numeric in columns]

    def line(tag: str, contents: list[str]) -> str:
        parts = (f"<{tag}{style}>{content}</{tag}>" for style, content in zip(styles, contents, strict=True))
        return f"<tr>{''.join(parts)}</tr>"

    head = [
        f"{_escaped(name)}<br><small>{_escaped(type_name.lower())}</small>" for name, type_name, _ in columns
    ]
    body = (line("td", ["<i>NULL</i>" if cell is None else _escaped(cell) for cell in row]) for row in cells)
    # The classes keep a notebook from setting the text between two dollar signs as mathematics.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><table><thead>{line("th", head)}</thead>'
        f"<tbody>{''.join(body)}</tbody></table><small>{_summary(len(cells), count)}</small></div>"
    )


def framed(page: str) -> str:
    """A page within the notebook's, whose styles it then leaves alone."""
    return f'<iframe sandbox style="width:100%;height:40em;border:0" srcdoc="{html.escape(page)}"></iframe>'


def progress_display(*, only_in_notebook: bool) -> Callable[[float, float], None] | None:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if hasattr(shell, "kernel"):
        return _NotebookProgress().show
    return None if only_in_notebook else _show_progress_line


class _NotebookProgress(threading.local):
    """A bar in the output of the running cell, which in the end is emptied. Each thread has its own."""

    _SECONDS_BETWEEN_UPDATES = 0.2
    _handle: Any = None
    _shown_at = 0.0

    def show(self, seconds: float, done: float) -> None:
        bar = {"text/plain": "", "text/html": ""}
        if done < 1:
            text = _progress_text(seconds, done)
            bar = {"text/plain": text, "text/html": f'<progress value="{done:.3f}"></progress> {text}'}
        if self._handle is None:
            self._handle = sys.modules["IPython.display"].display(bar, raw=True, display_id=True)
            self._shown_at = seconds
        elif done == 1 or seconds >= self._shown_at + self._SECONDS_BETWEEN_UPDATES:
            self._handle.update(bar, raw=True)
            self._shown_at = seconds
        if done == 1:
            self._handle = None


def _show_progress_line(seconds: float, done: float) -> None:
    text = _progress_text(seconds, done) if done < 1 else ""
    print(f"\r{text:<40}\r", end="", file=sys.stderr, flush=True)


def _progress_text(seconds: float, done: float) -> str:
    left = f", about {seconds * (1 - done) / done:.0f} s left" if done >= 0.01 else ""
    return f"{int(100 * done)}% in {seconds:.0f} s{left}"


def _count(rows: int) -> str:
    return "1 row" if rows == 1 else f"{rows:,} rows"


def _summary(shown: int, count: int | None) -> str:
    if count == shown:
        return _count(shown)
    return f"the first {shown} rows" if count is None else f"the first {shown} of {_count(count)}"


def _visible(text: str, limit: int) -> str:
    """Cut to `limit`, with the characters that could drive a terminal or reorder a line spelled out."""
    cut = text if len(text) <= limit else text[: limit - 1] + "…"
    return "".join(each if each.isprintable() else each.encode("unicode_escape").decode() for each in cut)


def _escaped(text: str) -> str:
    return html.escape(_visible(text, _MAX_HTML_CHARACTERS))


def _width(text: str) -> int:
    return sum(
        0 if unicodedata.combining(each) else 1 + (unicodedata.east_asian_width(each) in "WF")
        for each in text
    )
