"""Copies shared libraries under names of Rabbet's own, and writes the stubs that load them on first use.

cmake/bundle.cmake runs this. With their usual names, the copies would be confused with whatever other
versions a host process such as Python has loaded.
"""

from __future__ import annotations

import argparse
import shutil
import subprocess
from pathlib import Path

# A process can have only one of each, so they are the system's.
RUNTIME_LIBRARIES = ("libstdc++.so.6", "libgcc_s.so.1")


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def private_name(library: Path) -> str:
    """libzstd.so.1 becomes librabbet-zstd.so."""
    return f"librabbet-{library.name.removeprefix('lib').partition('.so')[0]}.so"


def copy_with_dependencies(libraries: list[Path], folder: Path, patchelf: Path) -> list[Path]:
    """Returns the originals of all that it copied. The C library does not lie beside them, and stays out."""
    originals: dict[str, Path] = {}
    pending = list(libraries)
    while pending:
        library = pending.pop()
        name = private_name(library)
        if name in originals:
            continue
        originals[name] = library.resolve()
        changes = ["--set-soname", name, "--force-rpath", "--set-rpath", "$ORIGIN"]
        for needed in output_of(patchelf, "--print-needed", library).split():
            if needed not in RUNTIME_LIBRARIES and (dependency := library.with_name(needed)).exists():
                changes += ["--replace-needed", needed, private_name(dependency)]
                pending.append(dependency)
        output_of(patchelf, *changes, "--output", folder / name, library)
    return sorted(originals.values())


def functions(library: Path, nm: Path) -> list[str]:
    """Those that only the library defines. A weak one is inline, and its callers have a copy."""
    lines = output_of(nm, "--dynamic", "--defined-only", "--format=posix", library).splitlines()
    names = (name.partition("@")[0] for name, kind, *_ in map(str.split, lines) if kind == "T")
    return sorted(set(names) - {"_init", "_fini"})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    for program in ("--nm", "--patchelf"):
        parser.add_argument(program, type=Path, required=True)
    for group in ("--at-start", "--on-first-use", "--from-system"):
        parser.add_argument(group, type=Path, nargs="*", default=[])
    arguments = parser.parse_args()

    folder = arguments.folder
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    originals = copy_with_dependencies(
        arguments.at_start + arguments.on_first_use, folder, arguments.patchelf
    )
    (folder / "originals.txt").write_text("".join(f"{path}\n" for path in originals))

    names = {library: private_name(library) for library in arguments.on_first_use}
    for library in arguments.from_system:
        names[library] = output_of(arguments.patchelf, "--print-soname", library).strip()
    stubs = (
        f"stub {function}, {name}\n"
        for library, name in names.items()
        for function in functions(library, arguments.nm)
    )
    (folder / "stubs.s").write_text('.include "first_use.s"\n' + "".join(stubs))


if __name__ == "__main__":
    main()
