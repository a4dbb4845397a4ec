"""The commands that start with a dot, which scripts can use too."""

import re

import pytest


def test_a_command_stands_where_a_statement_could(rabbet):
    script = """
        -- it's a comment
        .mode csv
        SELECT 1
        .5 AS a;
        SELECT '
        .quit
        ' = '' AS b;;
        .timer on;
        SELECT 3 AS c;
        .q
        not SQL
    """.replace("1\n", "1 +\n")
    done = rabbet(stdin=script)
    assert (done.returncode, done.stdout) == (0, "a\n1.5\nb\nfalse\nc\n3\n")
    assert re.fullmatch(r"time: \d+\.\d+ s\n", done.stderr)


def test_help_and_the_present_values_go_to_standard_error(rabbet):
    done = rabbet("-c", ".mode\n.timer\n.maxrows\n.help")
    assert (done.stdout, done.stderr.split()[:3]) == ("", ["table", "off", "40"])
    assert all(f".{name} " in done.stderr for name in ["tables", "schema", "read", "output", "quit"])


def test_tables_and_schema(rabbet, tmp_path):
    (tmp_path / "trips.csv").write_text("city,order\nOslo,1\n")
    setup = 'CREATE TEMP TABLE "a b" (n INT NOT NULL DEFAULT 1); CREATE VIEW towns AS SELECT city FROM trips'
    run = ["--data", ".", "--format", "csv", "--instrumentation", "io", "-c", setup, "-c"]
    assert rabbet(*run, ".tables").stdout == "name\na b\ntowns\ntrips\n"
    assert rabbet(*run, ".tables T%s").stdout == "name\ntowns\ntrips\n"
    assert rabbet(*run, ".schema").stdout.splitlines() == [
        'CREATE TEMP TABLE "a b" (',
        "  n INTEGER NOT NULL DEFAULT 1",
        ");",
        "CREATE TABLE trips (",
        "  city VARCHAR,",
        '  "order" BIGINT',
        ");",
        "CREATE VIEW towns AS SELECT city FROM trips;",
    ]


def test_a_broken_file_does_not_hide_the_other_schemas(rabbet, tmp_path):
    (tmp_path / "broken.parquet").write_text("PAR1 and no more")
    (tmp_path / "trips.csv").write_text("city\nOslo\n")
    done = rabbet("--data", ".", "-c", ".schema")
    assert (done.returncode, done.stdout) == (1, "CREATE TABLE trips (\n  city VARCHAR\n);\n")
    assert "broken.parquet" in done.stderr


def test_output_takes_results_until_it_is_ended(rabbet, tmp_path):
    script = ".output 'a b.csv'\nSELECT 1 AS a; COPY (SELECT 2 AS b) TO STDOUT;\n.output\nSELECT 3 AS c"
    assert rabbet("--format", "csv", "-c", script).stdout == "c\n3\n"
    assert (tmp_path / "a b.csv").read_text() == "a\n1\nb\n2\n"


def test_a_table_in_a_file_is_whole_and_has_no_colour(shell, rabbet, tmp_path):
    user = shell()
    for text in [".output all.txt", "FROM range(100);", ".output"]:
        assert user.run(text) == []
    assert (tmp_path / "all.txt").read_text() == rabbet("-c", "FROM range(100)").stdout
    assert user.run("FROM range(100);")[-1] == "100 rows (40 shown)"


def test_read_runs_a_file_whose_errors_keep_their_line(rabbet, tmp_path):
    (tmp_path / "outer.sql").write_text(".read inner.sql\nSELECT 2 AS never")
    (tmp_path / "inner.sql").write_bytes(b".mode csv\r\nSELECT 1 AS a;\r\n.timer off\r\nSELECT nothing;")
    done = rabbet("-c", ".read outer.sql")
    assert (done.returncode, done.stdout) == (1, "a\n1\n")
    assert "inner.sql:4:8: SELECT nothing;" in done.stderr


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        (".frobnicate", 'there is no command ".frobnicate"'),
        (".t", 'there is no command ".t"'),
        (".mode xml", 'jsonl or markdown, not "xml"'),
        (".timer maybe", 'on or off, not "maybe"'),
        (".maxrows 0", "from 1 to 10000"),
        (".maxrows 5x", "from 1 to 10000"),
        (".quit now", 'takes nothing, not "now"'),
        (".schema nothing", 'no table or view matches "nothing"'),
        (".read", "needs the name of a file"),
        (".read gone.sql", 'cannot read "gone.sql": No such file'),
        (".read script.sql", "read itself?"),
        (".output gone/a.csv", 'cannot write "gone/a.csv": No such file'),
    ],
)
def test_a_wrong_command_stops_a_script_and_shows_its_place(rabbet, tmp_path, line, complaint):
    (tmp_path / "script.sql").write_text(f"\n{line}\nSELECT 1")
    done = rabbet("-i", "script.sql")
    assert (done.returncode, done.stdout) == (1, "")
    assert complaint in done.stderr
    assert f"script.sql:2:1: {line}" in done.stderr


@pytest.mark.parametrize("command", [".read", ".output"])
def test_confined_text_cannot_name_files_by_commands(rabbet, tmp_path, command):
    (tmp_path / "open").mkdir()
    (tmp_path / "secret").write_text("password")
    done = rabbet("--confine", "open", stdin=f"{command} secret")
    assert (done.returncode, "--confine" in done.stderr, "password" in done.stderr) == (1, True, False)
    assert (tmp_path / "secret").read_text() == "password"
