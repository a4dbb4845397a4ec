"""Runs the three kinds of test against a build, and adds up their counts."""

from __future__ import annotations

import re
import resource
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from tools.build import build
from tools.environment import ROOT, capture, succeeds

# The limits on nesting are set for the release build's frames, and those of the other builds are far larger.
INSTRUMENTED_STACK_BYTES = 64 << 20

# ThreadSanitizer is too slow for every test, so it gets those in which threads meet most.
RACE_PROGRAM = "concurrency_test"
RACE_CONFIGURATIONS = (
    "batch_rows=32",
    "partitions=4,profile=on,late_materialization=on",
    "force_spilling=on",
)


@dataclass(frozen=True)
class Tally:
    passed: int = 0
    failed: int = 0
    skipped: int = 0

    def __add__(self, other: Tally) -> Tally:
        return Tally(self.passed + other.passed, self.failed + other.failed, self.skipped + other.skipped)

    def given_exit(self, *, succeeded: bool) -> Tally:
        """A program that crashed or leaked has failed, whatever it reported."""
        return self if succeeded or self.failed else self + Tally(failed=1)

    def __str__(self) -> str:
        return f"{self.passed} passed, {self.failed} failed"


def read_junit(report: Path) -> Tally:
    tally = Tally()
    for case in ElementTree.parse(report).iter("testcase") if report.exists() else ():
        outcomes = {child.tag for child in case}
        if outcomes & {"failure", "error"}:
            tally += Tally(failed=1)
        else:
            tally += Tally(skipped=1) if "skipped" in outcomes else Tally(passed=1)
    return tally


def run_with_junit(*command: str | Path, report_option: str) -> Tally:
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder) / "report.xml"
        succeeded = succeeds(*command, f"{report_option}{report}")
        return read_junit(report).given_exit(succeeded=succeeded)


def run_sql_tests(build_folder: Path, *options: str) -> Tally:
    print(f"== {build_folder.name}: SQL tests", flush=True)
    result = capture(build_folder / "tests" / "sqllogictest" / "sqllogictest", "tests/sql", *options)
    print(result.stdout, end="", flush=True)
    counts = re.search(r"^(\d+) passed, (\d+) failed$", result.stdout, re.MULTILINE)
    tally = Tally(int(counts[1]), int(counts[2])) if counts else Tally()
    return tally.given_exit(succeeded=result.returncode == 0)


def run_google_tests(build_folder: Path, program: str) -> Tally:
    print(f"== {build_folder.name}: {program}", flush=True)
    path = build_folder / "tests" / program
    return run_with_junit(path, "--gtest_brief=1", report_option="--gtest_output=xml:")


def run_race_suites(build_folder: Path) -> Iterator[Tally]:
    yield run_google_tests(build_folder, RACE_PROGRAM)
    yield run_sql_tests(build_folder, *(f"--config={each}" for each in RACE_CONFIGURATIONS))


def run_suites(build_folder: Path) -> Iterator[Tally]:
    tests = ROOT / "tests"
    for folder in sorted({source.relative_to(tests).parts[0] for source in tests.rglob("*_test.cc")}):
        yield run_google_tests(build_folder, f"{folder}_test")
    yield run_sql_tests(build_folder)
    print(f"== {build_folder.name}: Python tests", flush=True)
    pytest = ["pytest", "-q", "-rfEs", "--numprocesses=auto", "--dist=loadfile", "--durations=5"]
    if build_folder.name == "release":
        pytest += ["-m", ""]  # Also the tests of what is shipped.
    yield run_with_junit(*pytest, "tests", f"--build-dir={build_folder}", report_option="--junitxml=")


def test_preset(preset: str) -> Tally:
    seeks_races = preset == "tsan"
    folder = build(preset, "race_tests" if seeks_races else "all")
    usual = resource.getrlimit(resource.RLIMIT_STACK)
    if preset != "release":
        resource.setrlimit(resource.RLIMIT_STACK, (INSTRUMENTED_STACK_BYTES, usual[1]))
    try:
        return sum(run_race_suites(folder) if seeks_races else run_suites(folder), Tally())
    finally:
        resource.setrlimit(resource.RLIMIT_STACK, usual)


def test(presets: Iterable[str]) -> bool:
    total = sum(map(test_preset, presets), Tally())
    print(f"\n{total.skipped} skipped\n{total}" if total.skipped else f"\n{total}")
    return total.failed == 0
