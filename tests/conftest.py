"""Fixtures for the tests that run Rabbet's programs."""

# pyarrow would load the system's libstdc++, which is too old for the toolchain's sqlite3. pandas needs both.
import sqlite3  # noqa: F401
import subprocess
from pathlib import Path

import pytest


def pytest_addoption(parser):
    default = Path(__file__).parent.parent / "build" / "release"
    parser.addoption("--build-dir", type=Path, default=default, help="the build folder to test")


@pytest.fixture(scope="session", autouse=True)
def state_home(tmp_path_factory):
    """Keeps the programs away from the user's own statistics."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        yield


@pytest.fixture(scope="session")
def build_dir(request):
    return request.config.getoption("--build-dir").resolve()


@pytest.fixture
def rabbet(build_dir, tmp_path):
    """Runs the program in the test's own folder, and gives the finished process."""

    def run(*arguments, stdin="", **options):
        command = [build_dir / "rabbet", *arguments]
        return subprocess.run(
            command, input=stdin, cwd=tmp_path, capture_output=True, text=True, check=False, **options
        )

    return run
