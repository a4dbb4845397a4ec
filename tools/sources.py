"""The project's C++ files, and which of them include which. Paths are relative to the project's root."""

from __future__ import annotations

import functools
import os
import re
from pathlib import Path

from tools.environment import ROOT

CPP_FOLDERS = ("include", "src", "cli", "python", "tests", "bench", "examples")
INCLUDE_FOLDERS = (Path("include"), Path("src"), Path("tests"))


def cpp_files() -> list[Path]:
    paths = (path for folder in CPP_FOLDERS for path in (ROOT / folder).rglob("*"))
    return sorted(path.relative_to(ROOT) for path in paths if path.suffix in (".cc", ".h"))


@functools.cache
def includes(file: Path) -> list[Path]:
    """The project's files that `file` includes directly."""
    found = []
    for name in re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', (ROOT / file).read_text(), re.MULTILINE):
        candidates = [Path(os.path.normpath(folder / name)) for folder in (file.parent, *INCLUDE_FOLDERS)]
        found += [path for path in candidates if (ROOT / path).is_file()][:1]
    return found


def with_all_includes(file: Path) -> set[Path]:
    reached = {file}
    pending = [file]
    while pending:
        new = set(includes(pending.pop())) - reached
        reached |= new
        pending += new
    return reached
