"""Fixtures that start the program on a terminal."""

import os

import pytest

from tests.support.terminal import Terminal


@pytest.fixture
def terminal(build_dir, tmp_path):
    """Starts the program, or `command`, on a terminal."""
    terminals = []

    def start(*arguments, columns=80, rows=30, command=None, **variables):
        env = {name: value for name, value in os.environ.items() if name != "NO_COLOR"}
        env |= {
            "TERM": "xterm",
            "HOME": str(tmp_path),
            "XDG_STATE_HOME": str(tmp_path / ".state"),
        } | variables
        terminals.append(
            Terminal(command or [build_dir / "rabbet", *arguments], tmp_path, columns, rows, env)
        )
        return terminals[-1]

    yield start
    for started in terminals:
        started.close()


@pytest.fixture
def shell(terminal):
    """Starts the shell, and waits for its prompt."""

    def start(*arguments, **options):
        started = terminal(*arguments, **options)
        started.wait_for_prompt()
        return started

    return start
