"""Packs a wheel or a source archive. tools/backend.py runs this with the toolchain's Python."""

from __future__ import annotations

import argparse
import platform
import re
import sys
import tempfile
from pathlib import Path

import tomllib

from tools import licences
from tools.build import install
from tools.environment import ROOT, DevError, run

# The bundled libraries need GCC 12's runtime, which this is the first of the manylinux standards to promise.
PLATFORM = f"manylinux_2_35_{platform.machine()}"
VERSION = re.findall(r"project\(rabbet VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[0]
STEM = f"rabbet-{VERSION}"


def metadata(licence_files: list[Path]) -> str:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    fields = [
        "Metadata-Version: 2.4",
        f"Name: {project['name']}",
        f"Version: {VERSION}",
        f"Summary: {project['description']}",
        f"Requires-Python: {project['requires-python']}",
        *(f"License-File: {file}" for file in licence_files),
        "Description-Content-Type: text/markdown",
    ]
    return "\n".join([*fields, "", (ROOT / project["readme"]).read_text()])


def pack_wheel(folder: Path, version: str, python: str) -> None:
    abi = "cp" + version.replace(".", "")
    with tempfile.TemporaryDirectory() as scratch:
        build_folder = install("wheel", Path(scratch), "-U*Python*", f"-DPython_EXECUTABLE={python}")
        info = Path(scratch, f"{STEM}.dist-info")
        bundled = (build_folder / "bundle" / "originals.txt").read_text().splitlines()
        licence_files = licences.collect([Path(library) for library in bundled], info / "licenses")
        (info / "METADATA").write_text(metadata(licence_files))
        tag = f"{abi}-{abi}-{PLATFORM}"
        (info / "WHEEL").write_text(
            f"Wheel-Version: 1.0\nGenerator: rabbet\nRoot-Is-Purelib: false\nTag: {tag}\n"
        )
        run("python", "-m", "wheel", "pack", scratch, "--dest-dir", folder)


def pack_sources(folder: Path) -> None:
    """Packs the last commit."""
    description = f"--add-virtual-file={STEM}/PKG-INFO:{metadata([Path('LICENSE')])}"
    run("git", "archive", f"--prefix={STEM}/", description, "--output", folder / f"{STEM}.tar.gz", "HEAD")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "--wheel", nargs=2, metavar=("VERSION", "PYTHON"), help="without it, pack the sources"
    )
    arguments = parser.parse_args()
    try:
        if arguments.wheel:
            pack_wheel(arguments.folder, *arguments.wheel)
        else:
            pack_sources(arguments.folder)
    except DevError as error:
        sys.exit(f"dev: {error}")


if __name__ == "__main__":
    main()
