"""Installs the toolchain in the user's cache folder, which all checkouts share, and runs commands in it."""

from __future__ import annotations

import fcntl
import os
import platform
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "rabbet"
PREFIX = CACHE / "env"
REQUIREMENTS = ROOT / "requirements-dev.txt"
INSTALLER = "py-rattler==0.30.*"


class DevError(Exception):
    """A failure that needs no traceback."""


def conda_specs() -> list[str]:
    """The dependencies in environment.yml, for this machine's architecture."""
    specs = re.findall(r"^ +- ([^#\n]*[^#\s])", (ROOT / "environment.yml").read_text(), re.MULTILINE)
    subdir = "linux-64" if platform.machine() == "x86_64" else f"linux-{platform.machine()}"
    return [spec.replace("linux-64", subdir) for spec in specs]


def variables() -> dict[str, str]:
    """The environment in which the toolchain's programs come first."""
    # Flags meant for another compiler, or packages meant for another Python, would break the build.
    foreign = {"CFLAGS", "CPPFLAGS", "CXXFLAGS", "LDFLAGS", "PYTHONHOME", "PYTHONPATH"}
    return {name: value for name, value in os.environ.items() if name not in foreign} | {
        "PATH": f"{PREFIX / 'bin'}{os.pathsep}{os.environ.get('PATH', os.defpath)}",
        "CXX": str(PREFIX / "bin" / f"{platform.machine()}-conda-linux-gnu-clang++"),
        "CMAKE_PREFIX_PATH": str(PREFIX),
        "PKG_CONFIG_PATH": str(PREFIX / "lib" / "pkgconfig"),
        "PYTHONNOUSERSITE": "1",
        "PIP_ROOT_USER_ACTION": "ignore",
        "CCACHE_DIR": str(CACHE / "ccache"),
        "CCACHE_DEPEND": "1",  # A miss then costs no run of the preprocessor.
        "CCACHE_SLOPPINESS": "pch_defines,time_macros,include_file_mtime,include_file_ctime",
        # With these two, a checkout in another place hits the same entries.
        "CCACHE_BASEDIR": str(ROOT),
        "CCACHE_NOHASHDIR": "1",
    }


def succeeds(*command: str | Path) -> bool:
    return subprocess.run(command, cwd=ROOT, env=variables(), check=False).returncode == 0


def run(*command: str | Path) -> None:
    if not succeeds(*command):
        raise DevError(f"{' '.join(map(str, command))} failed")


def capture(*command: str | Path) -> subprocess.CompletedProcess[str]:
    """Runs a command to its end, with both of its streams in `stdout`."""
    return subprocess.run(
        command,
        cwd=ROOT,
        env=variables(),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        check=False,
    )


def installed_packages() -> list[str]:
    """Each conda package's name, version and build."""
    return sorted(record.stem for record in (PREFIX / "conda-meta").glob("*.json"))


def set_up() -> None:
    """Brings the toolchain and what the tests need up to date. It costs nothing when they already are."""
    set_up_toolchain()
    _keep_up_to_date(
        PREFIX / "rabbet-requirements",
        REQUIREMENTS.read_text(),
        lambda: run("python", "-m", "pip", "install", "--quiet", "-r", REQUIREMENTS),
    )


def set_up_toolchain() -> None:
    """All that a build needs."""
    if sys.platform != "linux":
        raise DevError("the toolchain is for Linux only")
    _set_up_prefix(PREFIX, conda_specs())


def set_up_python(version: str) -> Path:
    """Returns a Python of this version with its headers, which the user's own may lack."""
    prefix = CACHE / f"python{version}"
    _set_up_prefix(prefix, [f"python={version}"])
    return prefix / "bin" / "python"


def _set_up_prefix(prefix: Path, specs: list[str]) -> None:
    _keep_up_to_date(
        prefix / "rabbet-specs", "\n".join(specs), lambda: _install_conda_packages(prefix, specs)
    )


def _keep_up_to_date(stamp: Path, wanted: str, install: Callable[[], None]) -> None:
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if stamp.exists() and stamp.read_text() == wanted:
            return
        print(f"Installing packages in {stamp.parent}", file=sys.stderr)
        stamp.unlink(missing_ok=True)
        install()
        stamp.write_text(wanted)


def _install_conda_packages(prefix: Path, specs: list[str]) -> None:
    scratch = CACHE / "installer"
    shutil.rmtree(scratch, ignore_errors=True)
    packages = scratch / "packages"
    run(_python_with_pip(scratch), "-m", "pip", "install", "--quiet", "--target", packages, INSTALLER)
    script = ROOT / "tools" / "install_conda.py"
    run("env", f"PYTHONPATH={packages}", sys.executable, script, prefix, CACHE / "downloads", *specs)
    shutil.rmtree(scratch)


def _python_with_pip(scratch: Path) -> str | Path:
    if capture(sys.executable, "-m", "pip", "--version").returncode == 0:
        return sys.executable
    if capture(sys.executable, "-m", "venv", scratch).returncode == 0:
        return scratch / "bin" / "python"
    raise DevError("this Python has neither pip nor venv; on Debian and Ubuntu, install python3-venv")
