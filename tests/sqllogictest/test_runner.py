"""The runner must fail what is wrong, or every SQL test says nothing."""

import hashlib
import subprocess

import pytest


@pytest.fixture
def run(build_dir, tmp_path):
    def run_text(text, *options):
        (tmp_path / "case.test").write_text(text)
        command = [build_dir / "tests" / "sqllogictest" / "sqllogictest", *options, tmp_path]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    return run_text


@pytest.mark.parametrize(
    "record",
    [
        "query I\nSELECT 1\n----\n2",
        "query I\nSELECT 1\n----",
        "query II\nSELECT 1\n----\n1",
        "query I\nVALUES (2), (1)\n----\n1\n2",
        "query I rowsort\nVALUES (1), (1)\n----\n1",
        "query T\nSELECT ''\n----\nNULL",
        "statement ok\nSELECT range::TINYINT FROM range(200)",
        "statement error\nSELECT 1\n----\nanything",
        "statement error\nSELECT 'only in the query', nothing\n----\nonly in the query",
        "statement error\nSELECT nothing",
        "query R\nSELECT '-0.0'::DOUBLE\n----\n0.0",
        "query F\nSELECT -1::DOUBLE\n----\n1.0",
        "types BIGINT\nquery I\nSELECT 1\n----\n1",
        "querry I\nSELECT 1",
    ],
)
def test_a_wrong_record_fails(run, record):
    done = run(f"# A comment.\n{record}\n")
    assert done.returncode == 1
    assert "case.test:2:" in done.stdout
    assert done.stdout.endswith("0 passed, 1 failed\n")


def test_a_configuration_takes_effect(run):
    text = "query I\nSELECT 7 / 2\n----\n3\n"
    assert run(text, "--config", "threads=1,integer_division=on").stdout == "1 passed, 0 failed\n"
    assert "[default] failed" in run(text).stdout


def test_types_totals_and_signs(run):
    query = "SELECT '-0.0'::DOUBLE, 1 FROM range(3) LIMIT 1"
    text = "types DOUBLE\tINTEGER\ntotal {}\nquery FI\n" + query + "\n----\n0.0\t1\n"
    assert run(text.format(3), "--config", "total=on").stdout == "1 passed, 0 failed\n"
    assert "the total differs" in run(text.format(1), "--config", "total=on").stdout


def test_sqlites_dialect(run):
    digest = hashlib.md5(b"1\n10\n3\n5\n").hexdigest()
    records = [
        "hash-threshold 8",
        "statement ok\nCREATE TABLE t (a INT PRIMARY KEY, b INT); INSERT INTO t VALUES (7, 5), (2, 10)",
        "statement ok\nCREATE INDEX i ON t (a)",
        f"query II rowsort same\nSELECT a / 2, b FROM t\n----\n4 values hashing to {digest}",
        "query II valuesort\nFROM t\n----\n10\n2\n5\n7",
        "query II rowsort same\nFROM t\n----",
    ]
    done = run("\n\n".join(records), "--sqlite")
    assert "against its label" in done.stdout
    assert done.stdout.endswith("4 passed, 1 failed\n")
