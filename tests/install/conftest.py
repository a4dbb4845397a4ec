"""Fixtures for the tests that install Rabbet as its users do, and then use it without the toolchain."""

import os
import shlex
import subprocess
from pathlib import Path

import pytest

from tools.environment import CACHE, PREFIX

TOOLCHAIN_VARIABLES = ("CCACHE_", "CMAKE_", "CONDA", "CXX", "LD_", "PKG_CONFIG", "PYTHON", "VIRTUAL_ENV")


class User:
    """A shell in which no compiler environment is active."""

    def __init__(self):
        self.environment = {k: v for k, v in os.environ.items() if not k.startswith(TOOLCHAIN_VARIABLES)}
        folders = [folder for folder in os.get_exec_path() if not Path(folder).is_relative_to(PREFIX)]
        self.environment |= {"PATH": os.pathsep.join(folders), "XDG_CACHE_HOME": str(CACHE.parent)}

    def run(self, script, folder, *, status=0, **variables):
        """Gives both output streams as one text."""
        done = subprocess.run(
            ["bash", "-ec", script],
            cwd=folder,
            env=self.environment | {name: str(value) for name, value in variables.items()},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        assert done.returncode == status, done.stdout
        return done.stdout

    def without_toolchain(self, script):
        """A command that runs the script in a mount namespace in which the toolchain's folder is empty."""
        if subprocess.run(["unshare", "--map-root-user", "--mount", "true"]).returncode != 0:
            pytest.skip("this system allows no mount namespace in which to hide the toolchain")
        hide = shlex.join(["mount", "-t", "tmpfs", "none", str(CACHE)])
        return shlex.join(["unshare", "--map-root-user", "--mount", "bash", "-ec", f"{hide}\n{script}"])


@pytest.fixture(scope="session")
def user(state_home):
    return User()


@pytest.fixture(scope="session")
def busiest_cities():
    """What both programs in examples/ print."""
    cities = [["Lima", "Oslo", "Pune"][i * i % 7 % 3] for i in range(10000) if i % 50 > 40]
    return "".join(f"{city} {cities.count(city)}\n" for city in sorted(set(cities), key=cities.count)[::-1])
