"""The tests here import the package of the build under test."""

import os
import subprocess
import sys
import textwrap

import pytest


class Unloadable(pytest.Module):
    def collect(self):
        pytest.skip("a sanitizer build has no Python module")


def pytest_pycollect_makemodule(module_path, parent):
    package = parent.config.getoption("--build-dir").resolve() / "python"
    if not package.is_dir():
        return Unloadable.from_parent(parent, path=module_path)
    if str(package) not in sys.path:
        sys.path.insert(0, str(package))
    return None


@pytest.fixture
def db():
    import rabbet

    with rabbet.connect(threads=3, timezone="UTC") as connection:
        yield connection


@pytest.fixture
def script(build_dir, tmp_path):
    """Runs Python code in a process of its own, which must succeed quietly. Gives the words printed."""

    def run(source):
        process = subprocess.run(
            [sys.executable, "-W", "ignore::DeprecationWarning", "-c", textwrap.dedent(source)],
            env={**os.environ, "PYTHONPATH": str(build_dir / "python")},
            cwd=tmp_path,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert (process.returncode, process.stderr) == (0, "")
        return process.stdout.split()

    return run
