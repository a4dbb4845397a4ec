"""Where the program takes SQL from, what goes to which stream, and how it exits."""

import os
import pty
import re
import signal
import subprocess

import pytest

ENDLESS = "SELECT max(range % 1000003) FROM range(9000000000000000000)"


def test_inputs_run_in_the_order_given(rabbet, tmp_path):
    (tmp_path / "fill.sql").write_text("INSERT INTO t VALUES (1); -- no result\n")
    done = rabbet(
        "--sql", "--format", "csv", "-c", "CREATE TABLE t (n INT)", "-i", "fill.sql", "-c", "FROM t"
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, "n\n1\n", "")


def test_standard_input_is_the_default(rabbet):
    assert rabbet("--format=csv", stdin="SELECT 1 AS a; SELECT 2 AS b").stdout == "a\n1\nb\n2\n"
    assert rabbet(stdin="").returncode == 0


def test_statements_run_until_one_fails_and_the_error_shows_its_place(rabbet, tmp_path):
    (tmp_path / "report.sql").write_text("SELECT 1 AS a;\nSELECT rnage FROM range(1);\nSELECT 3")
    done = rabbet("--format", "csv", "-i", "report.sql")
    assert (done.returncode, done.stdout) == (1, "a\n1\n")
    assert "report.sql:2:8: SELECT rnage FROM range(1);" in done.stderr
    assert "^^^^^" in done.stderr
    assert 'Did you mean "range"?' in done.stderr


def test_an_error_is_marked_below_wide_characters(rabbet):
    assert rabbet("-c", "SELECT '東京', 名前").stderr.splitlines()[1:3] == [
        "  1:14: SELECT '東京', 名前",
        "                       ^^^^",
    ]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--frobnicate"], "--frobnicate"),
        (["--format", "xml"], "jsonl or markdown"),
        (["--threads", "0"], "from 1 to"),
        (["--memory-limit", "lots"], "500MB"),
        (["--set", "threads"], "NAME=VALUE"),
        (["--set", "optimiser=off"], '"optimizer"'),
        (["--data", "nowhere"], "nowhere"),
        (["-i", "nothing.sql"], "nothing.sql"),
        (["stray\x1b[2J"], r"stray\x1b[2J"),
    ],
)
def test_a_wrong_call_exits_with_2(rabbet, arguments, complaint):
    done = rabbet("-c", "SELECT 1", *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert complaint in done.stderr


def test_help_lists_options_and_settings(rabbet):
    done = rabbet("--help")
    assert done.returncode == 0
    assert "--memory-limit" in done.stdout
    assert "late_materialization" in done.stdout


def test_settings_apply_and_reset_returns_to_them(rabbet):
    sql = "SELECT 7 / 2 AS q; SET integer_division = false; RESET integer_division; SELECT 9 / 2 AS q"
    assert rabbet("--format", "csv", "--set", "integer_division=true", "-c", sql).stdout == "q\n3\nq\n4\n"


def test_the_memory_limit_is_enforced(rabbet):
    done = rabbet("--memory-limit", "1MB", "-c", "CREATE TABLE t AS FROM range(10000000)")
    assert done.returncode == 1
    assert "memory_limit" in done.stderr


@pytest.mark.parametrize(("zone", "time"), [("Asia/Tokyo", "09:00:00+09"), ("nonsense", "00:00:00+00")])
def test_the_time_zone_comes_from_the_environment(rabbet, zone, time):
    done = rabbet("-c", "SELECT TIMESTAMPTZ '2020-01-01 00:00:00+00' AS t", env=os.environ | {"TZ": zone})
    assert f"2020-01-01 {time}" in done.stdout


def test_timing_goes_to_standard_error(rabbet):
    done = rabbet("--timing", "--format", "csv", "-c", "SET threads = 1; SELECT 1 AS a")
    assert done.stdout == "a\n1\n"
    assert re.fullmatch(r"(time: \d+\.\d+ s\n){2}", done.stderr)


def start(build_dir, sql):
    command = [build_dir / "rabbet", "--format", "csv", "-c", sql]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE)


def test_an_interrupt_exits_with_130(build_dir):
    with start(build_dir, f"SELECT 1 AS started; {ENDLESS}") as process:
        assert process.stdout.readline() == b"started\n"
        process.send_signal(signal.SIGINT)
        assert process.wait() == 130


def test_a_closed_pipe_ends_it_quietly(build_dir):
    with start(build_dir, "FROM range(9000000000000000000)") as process:
        assert process.stdout.readline() == b"range\n"
        process.stdout.close()
        assert (process.wait(), process.stderr.read()) == (0, b"")


def test_a_full_disk_is_an_error(build_dir):
    with open("/dev/full", "w") as full:
        done = subprocess.run([build_dir / "rabbet", "-c", "SELECT 1"], stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 1
    assert b"cannot write the result" in done.stderr


def test_on_a_terminal_an_error_does_not_end_it(build_dir):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"SELECT nothing;\nSELECT ';\n' AS text;\n\x04")
    done = subprocess.run([build_dir / "rabbet", "--format", "csv"], stdin=terminal, capture_output=True)
    os.close(keyboard)
    os.close(terminal)
    assert (done.returncode, done.stdout) == (0, b'text\n";\n"\n')
    assert b"nothing" in done.stderr


def test_input_that_cannot_be_read_and_help_that_cannot_be_written_fail(build_dir, tmp_path):
    for redirected in [f"< {tmp_path}", "--help > /dev/full", "--version > /dev/full"]:
        done = subprocess.run(
            f"{build_dir}/rabbet {redirected}", shell=True, capture_output=True, check=False
        )
        assert (done.returncode, b"cannot" in done.stderr) == (1, True), redirected


def test_spaces_around_a_setting_do_not_count(rabbet):
    done = rabbet("--set", " integer_division = 'true' ", "--format", "csv", "-c", "SELECT 7 / 2 AS n")
    assert done.stdout == "n\n3\n"
