"""Reads bench/families/. Each file is a family, and each `-- name` line starts a case.

A case is one or more statements, of which only the last gives rows: few of them, and the same on every run.
"""

import re
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).with_name("families")


@dataclass(frozen=True)
class Case:
    name: str
    sql: str


def family_names() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("*.sql"))


def read_family(family: str) -> list[Case]:
    return read_cases(FOLDER / f"{family}.sql")


def read_cases(file: Path) -> list[Case]:
    _, *parts = re.split(r"^-- (.+)\n", file.read_text(), flags=re.MULTILINE)
    return [Case(name, sql.strip()) for name, sql in zip(parts[::2], parts[1::2], strict=True)]
