"""What pip calls to build Rabbet (PEP 517). It sets up the toolchain, whose Python then does the work."""

from __future__ import annotations

import re
import shutil
import sys
import sysconfig
import tempfile
from pathlib import Path

from tools.environment import DevError, run, set_up_python, set_up_toolchain

THIS_PYTHON = sysconfig.get_python_version()


def make(folder: Path, *arguments: str | Path) -> Path:
    """Returns the one file that tools/distribution.py makes."""
    set_up_toolchain()
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        run("python", "-m", "tools.distribution", scratch, *arguments)
        (made,) = Path(scratch).iterdir()
        return Path(shutil.move(made, folder / made.name))


def make_wheel(folder: Path, python: str) -> Path:
    if not re.fullmatch(r"3\.[1-9]\d", python):
        raise DevError(f"there is no wheel for Python {python}: name a version from 3.10 on, such as 3.12")
    return make(folder, "--wheel", python, set_up_python(python))


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    if sys.implementation.name != "cpython" or sysconfig.get_config_var("Py_GIL_DISABLED"):
        raise DevError("Rabbet needs CPython with the GIL")
    return make_wheel(Path(wheel_directory), THIS_PYTHON).name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    return make(Path(sdist_directory)).name
