"""Holds Rabbet to DuckDB's answers, through the runner of SQL test files."""

import re
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from .oracle import Case

TIMEOUT_SECONDS = 30
FAILURE = re.compile(r"^.*\.test:(\d+): \[(.*)\] (failed|crashed|hung)$", re.MULTILINE)


@dataclass(frozen=True)
class Failure:
    case: Case
    configuration: str
    report: str

    def symptom(self) -> str:
        """What has to stay the same while the query shrinks."""
        return re.sub(r'\d+|".*"', "", self.report.partition("\n")[0])


@dataclass(frozen=True)
class Runner:
    build_dir: Path
    setups: dict[str, str]  # For each table.
    folder: Path

    def setup_for(self, cases: Sequence[Case]) -> str:
        named = {name for case in cases for name in re.findall(r"\b(t\d) r", case.record)}
        return "".join(f"statement ok\n{setup}\n\n" for name, setup in self.setups.items() if name in named)

    def test_file(self, cases: Sequence[Case]) -> str:
        return self.setup_for(cases) + "".join(case.record for case in cases)

    def failures(self, cases: Sequence[Case], configurations: Sequence[str]) -> Iterator[Failure]:
        """At most one for each case. All cases share one process, unless one of them ends it."""
        if not cases:
            return
        path = self.folder / "cases.test"
        setup = self.setup_for(cases)
        path.write_text(setup + "".join(case.record for case in cases))
        program = self.build_dir / "tests" / "sqllogictest" / "sqllogictest"
        command = [
            program,
            path,
            f"--timeout={TIMEOUT_SECONDS}",
            *(f"--config={each}" for each in configurations),
        ]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)

        case_by_line: list[Case | None] = [None] * (setup.count("\n") + 1)
        for case in cases:
            case_by_line += [case] * case.record.count("\n")
        found: dict[Case, Failure] = {}
        for match in FAILURE.finditer(done.stdout):
            failed = case_by_line[int(match[1])]
            if failed is None:
                raise RuntimeError(f"the tables could not be set up:\n{done.stdout[match.start() :][:2000]}")
            report = done.stdout[match.end() :].partition("\n\n")[0].partition("\n-> ")[2]
            found.setdefault(failed, Failure(failed, match[2], report or match[3]))
        if done.returncode != 0 and not found:
            raise RuntimeError(f"the runner failed:\n{done.stdout}{done.stderr}")
        yield from found.values()
        if done.returncode not in (0, 1):
            yield from self.failures([case for case in cases if case not in found], configurations)
