"""Runs Rabbet and finds its peak memory."""

import json
import multiprocessing
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TypeVar

from bench.engines import QueryError, Rabbet

LIMIT = "500MB"
MAX_RESIDENT_BYTES = 600_000_000

T = TypeVar("T")


@dataclass(frozen=True)
class Run:
    seconds: float
    resident_bytes: int
    spilled_bytes: int


def in_own_process(function: Callable[..., T], *arguments: object) -> T:
    """A child's peak memory starts at its parent's, so whatever takes much must not run in this process."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def discard(output: IO[bytes]) -> None:
    output.read()


def run(rabbet: Rabbet, sql: str, limit: str | None, read: Callable[[IO[bytes]], None] = discard) -> Run:
    """`read` is given the result, as CSV."""
    options = ["--data", str(rabbet.data), "--threads", str(rabbet.threads), "--format", "csv"]
    options += ["--memory-limit", limit] if limit else []
    with tempfile.NamedTemporaryFile(suffix=".json") as profile:
        command = [str(rabbet.program), *options, "--profile", profile.name, "-c", sql]
        start = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            assert process.stdout
            read(process.stdout)
            _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if status != 0:
            raise QueryError(f"exit status {os.waitstatus_to_exitcode(status)}")
        stages = json.loads(Path(profile.name).read_text())["stages"]
    return Run(seconds, usage.ru_maxrss * 1024, sum(stage["spilled_bytes"] for stage in stages))
