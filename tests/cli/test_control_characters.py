"""What a file holds or is called cannot drive the terminal, through a table or through standard error."""

import subprocess
import unicodedata

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

BIDIRECTIONAL = "\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
CONTROLS = "".join(map(chr, [*range(1, 32), *range(0x7F, 0xA0)])) + BIDIRECTIONAL
NASTY = f"a{CONTROLS}z"
REPORTS = ("--instrumentation", "operators,group_predicate,io")


def drivers(output):
    """Output that is not UTF-8 could hold a C1 character as a single byte, and fails here too."""
    return {c for c in output.decode() if c in BIDIRECTIONAL or unicodedata.category(c) == "Cc"} - {"\n"}


@pytest.fixture
def run(build_dir, tmp_path):
    table = pa.table({NASTY: [NASTY + "\0"], "nested": [{NASTY: [NASTY]}], "blob": [b"\x1b\x9b"]})
    pq.write_table(table, tmp_path / f"{NASTY}.parquet")
    (tmp_path / f"{NASTY}.csv").write_text("a,b\n1,2\n3\n")
    (tmp_path / "\udc9b2J.json").write_text("{")

    def run_program(*arguments):
        return subprocess.run(
            [build_dir / "rabbet", *arguments], cwd=tmp_path, input=b"", capture_output=True, check=False
        )

    return run_program


@pytest.mark.parametrize(
    "arguments",
    [
        ("-c", "FROM read_parquet('*.parquet', filename = true)"),
        ("-c", "DESCRIBE FROM '*.parquet'"),
        ("-c", "SHOW TABLES", "--data", "."),
        ("-c", f"SHOW STATS FOR '{NASTY}.parquet'"),
        ("-c", f"EXPLAIN ANALYZE FROM '{NASTY}.parquet' WHERE \"{NASTY}\" > '{NASTY}'"),
        ("-c", f"FROM '{NASTY}.parquet' WHERE \"{NASTY}\" > '{NASTY}'", *REPORTS),
    ],
    ids=["rows", "columns", "tables", "statistics", "plan", "reports"],
)
def test_tables_and_reports(run, arguments):
    process = run("--format", "table", *arguments)
    assert process.returncode == 0, process.stderr
    assert b"\\x1b" in process.stdout
    assert not drivers(process.stdout + process.stderr)


@pytest.mark.parametrize(
    "arguments",
    [
        ("-c", "SELECT #1::INTEGER FROM '*.parquet'"),
        ("-c", f"SELECT \"{NASTY}y\" FROM '*.parquet'"),
        ("-c", "FROM '*.csv'"),
        ("-c", "FROM '*.json'"),
        ("-c", f"SELECT error('{NASTY}')"),
        ("-c", f"SELECT /* {BIDIRECTIONAL}\x9b\x1b */ 1 1"),
        ("-c", "SELECT 1", "--profile", f"{NASTY}/a.json"),
        (NASTY,),
        ("--data", NASTY),
        ("--confine", NASTY),
        ("--format", NASTY),
        ("--set", f"{NASTY}=1"),
        ("--threads", NASTY),
        (f"--{NASTY}",),
    ],
    ids=lambda arguments: ascii(" ".join(arguments))[:30],
)
def test_errors(run, arguments):
    process = run(*arguments)
    assert process.returncode in (1, 2)
    assert process.stderr
    assert drivers(process.stderr) <= {"\t"}  # Like a line break, a tab only moves on.
