"""A short run of the query generator, and checks that it reaches all of the engine.

compare_queries.py makes long runs.
"""

import re
from pathlib import Path
from random import Random

import pytest
from engines import ask_rabbet
from querygen.kinds import TYPES, Kind, Type
from querygen.oracle import Oracle
from querygen.runner import Runner
from querygen.settings import random_configurations, spell
from querygen.storage import ARRANGEMENTS, CARRIERS, Files, Storage
from querygen.tables import Field, Table, create, random_tables
from querygen.tree import sql
from querygen.trial import Trial

SOURCES = Path(__file__).parents[2] / "src"


def names_in(source, start, name):
    """The names that a list in the engine's source has, from `start` to the end of its statement."""
    statement = re.search(re.escape(start) + r"(.*?)[}>];\n", (SOURCES / source).read_text(), re.DOTALL)
    names = set(re.findall(name, statement[1], re.MULTILINE))
    assert names
    return names


@pytest.mark.parametrize("seed", range(4))
def test_generated_queries_agree_with_duckdb(seed, build_dir, tmp_path):
    trial = Trial(seed, build_dir, tmp_path)
    cases = trial.cases(trial.query_count // 2)
    failures = trial.compare(cases)
    assert not failures, trial.describe(trial.shrink(failures[0], seconds=10))
    assert trial.counts["unanswered"] < len(cases) / 10


@pytest.mark.parametrize(("format_", "writer"), CARRIERS)
def test_every_type_comes_through_every_storage(format_, writer, build_dir, tmp_path):
    random = Random(0)
    types = [Type(name, kind, is_awkward=True) for kind in Kind for name in dict.fromkeys(TYPES[kind])]
    fields = [Field("id", types[1], 60), Field("part", types[1], 3)]
    fields += [Field(f"c{i}", type_, 23) for i, type_ in enumerate(types)]
    settings = {"timezone": "America/New_York", "integer_division": "false"}
    oracle = Oracle([settings])
    setups = {}
    for i, arrangement in enumerate(dict.fromkeys(ARRANGEMENTS)):
        table = Table(f"t{i}", fields, 60)
        create(random, table, oracle.connection)
        storage = Storage(format_, writer, arrangement, in_memory=False)
        setups[table.name] = Files(random, table, storage, oracle.connection).store(tmp_path).setup
    cases = [oracle.answer(sql(f"FROM {name} r")) for name in setups]
    for failure in Runner(build_dir, setups, tmp_path).failures(cases, [spell(settings)]):
        pytest.fail(failure.report)


def test_every_type_is_drawn():
    tables = [table for seed in range(100) for table in random_tables(Random(seed), 100)]
    names = {field.type.name for table in tables for field in table.fields}
    drawn = {"LIST" if name.endswith("[]") else name.partition("(")[0].replace("_", "") for name in names}
    # A column cannot have the type of a bare NULL.
    assert drawn | {"NULL"} == set(
        map(str.upper, names_in("vector/type.h", "enum class TypeId", r"^  k(\w+)"))
    )


def test_every_setting_is_drawn(tmp_path):
    drawn = {name for settings in random_configurations(Random(0), 400, tmp_path) for name in settings}
    assert drawn == names_in("engine/settings.cc", "kDefinitions[] = {", r'^    \{"(\w+)"')


def test_every_format_is_drawn():
    formats = {
        path.parent.name
        for path in SOURCES.glob("catalog/*/*.h")
        if (SOURCES / "format" / path.parent.name).exists()
    }
    assert {format_ for format_, _ in CARRIERS} == formats - {"text"}


def test_every_operator_and_kind_of_join_is_reached(build_dir, tmp_path):
    missing = names_in("plan/node.h", "using Operation = std::variant<", r"\w+")
    missing |= {f"Join {kind}" for kind in names_in("plan/plan_text.cc", "kJoinNames = {", r'"(\w+)"')}
    trial = Trial(1, build_dir, tmp_path)
    # A statement that fails ends the process, and the next one needs the tables too.
    options = [
        "--set",
        "late_materialization=on",
        "-c",
        ";".join(trial.runner.setups.values()),
        "-i",
        "/dev/stdin",
    ]
    for _ in range(20):
        queries = [trial.queries.next() for _ in range(200)]
        plans = ask_rabbet(build_dir / "rabbet", [f"EXPLAIN {query}" for query in queries], options)
        for query, plan in zip(queries, plans, strict=True):
            lines = [re.sub("^Read", "SharedRead", row[0].lstrip()) for row in plan.rows]
            reached = {name for name in missing if any(line.startswith(name + " ") for line in lines)}
            if reached and trial.oracle.answer(query):
                missing -= reached
        if not missing:
            break
    assert not missing
