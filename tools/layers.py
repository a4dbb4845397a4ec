"""Checks that folders include only downwards."""

from __future__ import annotations

from pathlib import Path

from tools import sources

# From the bottom up. A file may include those of its own layer and of any before it.
LAYERS = (
    "include/rabbet/error.h",
    "include/rabbet/arrow_abi.h",
    "include/rabbet/s3_access.h",
    "include/rabbet/snapshot.h",
    "src/base",
    "src/vector",
    "src/function",
    "src/sql",
    "src/expr",
    "src/io",
    "src/observe",
    "src/format",
    "src/catalog",
    "src/plan",
    "src/optimize",
    "src/exec",
    "include/rabbet",
    "src/engine",
    "src/machine",
    "cli",
    "examples",
    "python",
)


def layer_of(file: Path) -> int | None:
    return next((number for number, layer in enumerate(LAYERS) if file.is_relative_to(layer)), None)


def objection(file: Path, included: Path) -> str | None:
    """Why `file` must not include `included`, if it must not."""
    if file.parts[0] in ("tests", "bench"):
        return None
    if file.parts[0] != "src" and included.parts[0] == "src":
        return "only the library's own sources may include its private headers"
    own, other = layer_of(file), layer_of(included)
    if own is None or other is None:
        return "one of them is in no layer of tools/layers.py"
    return f"{LAYERS[other]} is above {LAYERS[own]}" if other > own else None


def check() -> bool:
    faults = [
        f"{file} includes {included}: {reason}"
        for file in sources.cpp_files()
        for included in sources.includes(file)
        if (reason := objection(file, included))
    ]
    for fault in faults:
        print(fault)
    return not faults
