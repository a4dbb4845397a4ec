"""One seed's worth of work: its tables, its queries, and the smallest forms of those that fail."""

import os
from collections import Counter
from pathlib import Path
from random import Random

from .oracle import Case, Oracle
from .queries import Queries
from .runner import Failure, Runner
from .settings import random_configurations, spell
from .storage import Files, StoredTable, random_storage
from .tables import create, random_tables
from .tree import simplifications

CANDIDATES_PER_PROCESS = 12
KEPT_SHARE_OF_EMPTY = 0.5

# The rows of a seed's largest table, its number of queries, and how common such seeds are. Large tables reach
# the paths that are chosen by size.
SCALES = {(400, 250): 40, (1200, 250): 30, (5000, 200): 18, (25_000, 80): 8, (100_000, 40): 4}


def cpu_seconds() -> float:
    """Of this process and the runners that it has waited for."""
    return sum(os.times()[:4])


def with_statistics(random: Random, stored: StoredTable) -> str:
    """The query makes predicate columns of two, for where ANALYZE is left to choose."""
    name = stored.table.name
    columns = random.choice(["", " ALL COLUMNS", " ALL COLUMNS WITH 2 TOPN, 3 BUCKETS"])
    query = f"CREATE TABLE from_{name} AS FROM {name} WHERE i0 = 1 AND t2 = 'b' LIMIT 1"
    return f"{stored.setup};\n{query};\nANALYZE {name}{columns}"


class Trial:
    def __init__(self, seed: int, build_dir: Path, folder: Path) -> None:
        self.random = random = Random(seed)
        folder.mkdir(parents=True, exist_ok=True)
        folder = folder.resolve()
        largest_rows, self.query_count = random.choices(list(SCALES), list(SCALES.values()))[0]
        configurations = random_configurations(random, largest_rows, folder)
        self.configurations = list(map(spell, configurations))
        self.oracle = Oracle(configurations)

        tables = []
        for table in random_tables(random, largest_rows):
            create(random, table, self.oracle.connection)
            storage = random_storage(random, table.rows)
            tables.append(Files(random, table, storage, self.oracle.connection).store(folder))
        self.queries = Queries(random, tables)
        is_analyzed = random.random() < 0.3
        setups = {
            each.table.name: with_statistics(random, each) if is_analyzed else each.setup for each in tables
        }
        self.runner = Runner(build_dir, setups, folder)
        self.counts: Counter[str] = Counter()

    def cases(self, count: int) -> list[Case]:
        cases: list[Case] = []
        while len(cases) < count:
            case = self.oracle.answer(self.queries.next())
            if case is None:
                self.counts["unanswered"] += 1
                if self.counts["unanswered"] > count:
                    raise RuntimeError("DuckDB answers too few of the queries")
            # An empty answer is the easiest to get right, so fewer of those count.
            elif case.rows > 0 or self.random.random() < KEPT_SHARE_OF_EMPTY:
                cases.append(case)
        return cases

    def compare(self, cases: list[Case]) -> list[Failure]:
        """The differences that have no explanation."""
        failures = list(self.runner.failures(cases, self.configurations))
        unexplained = [failure for failure in failures if not self.is_explained(failure)]
        self.counts.update(
            compared=len(cases), explained=len(failures) - len(unexplained), unexplained=len(unexplained)
        )
        return unexplained

    def is_explained(self, failure: Failure) -> bool:
        """Whether DuckDB contradicts itself, and Rabbet gives the answer that it has unoptimised."""
        with self.oracle.unoptimized():
            second = self.oracle.answer(failure.case.query)
        return (
            second is not None
            and second.record != failure.case.record
            and not any(self.runner.failures([second], self.configurations))
        )

    def shrink(self, failure: Failure, seconds: float) -> Failure:
        """Starts nothing new after so many seconds of CPU time."""
        if failure.report == "hung":  # Each try would cost the whole timeout.
            return failure
        deadline = cpu_seconds() + seconds
        tried: set[str] = set()
        while simpler := self.simpler_failure(failure, tried, deadline):
            failure = simpler
        return failure

    def simpler_failure(self, failure: Failure, tried: set[str], deadline: float) -> Failure | None:
        candidates = [query for query in simplifications(failure.case.query) if str(query) not in tried]
        for start in range(0, len(candidates), CANDIDATES_PER_PROCESS):
            some = candidates[start : start + CANDIDATES_PER_PROCESS]
            tried.update(map(str, some))
            cases = [
                case for query in some if cpu_seconds() < deadline and (case := self.oracle.answer(query))
            ]
            for found in self.runner.failures(cases, [failure.configuration]):
                if found.symptom() == failure.symptom() and not self.is_explained(found):
                    return found
                if cpu_seconds() > deadline:
                    return None
        return None

    def describe(self, failure: Failure) -> str:
        """Also leaves a test file that shows the failure."""
        path = self.runner.folder / f"failure{len(list(self.runner.folder.glob('failure*')))}.test"
        path.write_text(self.runner.test_file([failure.case]))
        return f"{path} --config {failure.configuration}\n{failure.case.query}\n{failure.report}\n"
