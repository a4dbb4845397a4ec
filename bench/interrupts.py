"""How long the statements of interrupts.sql take to stop, when asked to at moments drawn from a seed."""

import contextlib
import importlib
import random
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.cases import Case, read_cases

TABLE = """CREATE VIEW t AS
SELECT i, (hash(i) >> 1)::BIGINT AS k, i % 1000 AS g, 'a long prefix ' || hash(i) AS s FROM range({}) r(i);"""


@dataclass(frozen=True)
class Subject:
    """Its methods give the delay in seconds, or None if the statements ended first."""

    program: Path
    module: Any
    threads: int
    sql: str

    def connect(self) -> Any:
        return self.module.connect(threads=self.threads, temp_directory=".", progress=False)

    def seconds_in_all(self) -> float:
        start = time.perf_counter()
        self.connect().sql(self.sql).fetchall()
        return time.perf_counter() - start

    def interrupt(self, moment: float) -> float | None:
        """Until the error, by which time the memory has been given back."""
        connection = self.connect()
        asked = []

        def ask() -> None:
            asked.append(time.perf_counter())
            connection.interrupt()

        timer = threading.Timer(moment, ask)
        timer.start()
        try:
            connection.sql(self.sql).fetchall()
        except self.module.InterruptError:
            return time.perf_counter() - asked[0]
        finally:
            timer.cancel()
            timer.join()
        return None

    def press_control_c(self, moment: float) -> float | None:
        """Until the process has gone."""
        options = ["--threads", str(self.threads), "--set", "temp_directory=.", "-c", self.sql]
        with subprocess.Popen([self.program, *options], stdout=subprocess.DEVNULL) as process:
            time.sleep(moment)
            asked = time.perf_counter()
            process.send_signal(signal.SIGINT)
            return time.perf_counter() - asked if process.wait() != 0 else None


def describe(delays: list[float | None]) -> str:
    millis = [1000 * delay for delay in delays if delay is not None]
    return f"{statistics.median(millis):8.1f} {max(millis):7.1f}" if millis else f"{'-':>8} {'-':>7}"


def measure(case: Case, subject: Subject, moments: int) -> str:
    seconds = subject.seconds_in_all()
    draws = random.Random(case.name)
    # One moment in each of so many equal stretches.
    times = [seconds * (stretch + draws.random()) / moments for stretch in range(moments)]
    by_call = describe([subject.interrupt(moment) for moment in times])
    by_signal = describe([subject.press_control_c(moment) for moment in times])
    return f"{case.name:<28} {1000 * seconds:8.0f} {by_call} {by_signal}"


def report(program: Path, threads: int, chosen: str, rows: int, moments: int) -> None:
    sys.path.insert(0, str(program.parent / "python"))
    module = importlib.import_module("rabbet")
    cases = [case for case in read_cases(Path(__file__).with_suffix(".sql")) if chosen in case.name]
    print(f"{'':<37} {'interrupt()':>16} {'Ctrl-C':>16}")
    print(f"{'milliseconds':<28} {'in all':>8}", *[f"{'median':>8} {'worst':>7}"] * 2)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for case in cases:
            subject = Subject(program, module, threads, TABLE.format(rows) + case.sql)
            print(measure(case, subject, moments), flush=True)
