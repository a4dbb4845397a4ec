"""Results, progress and signals on a terminal."""

import re
import signal

import pytest

ENDLESS = "SELECT max(range % 1000003) FROM range(9000000000000000000);"
BAR = re.compile(r" *\d+% [█░]+ .* left")
HOSTILE = "chr(27) || ']0;x' || chr(7) || chr(127) || chr(155) || chr(8238) || chr(13)"


def shown(terminal, *arguments, **options):
    run = terminal(*arguments, **options)
    assert run.wait_for_exit() == 0
    return run.lines


@pytest.mark.parametrize("batch_rows", [2, 3, 4096])
def test_the_middle_of_a_long_result_is_left_out(terminal, batch_rows):
    script = [".maxrows 7", "FROM range(7);", "FROM range(8);", "FROM range(5001);"]
    lines = shown(terminal, "--set", f"batch_rows={batch_rows}", "-c", "\n".join(script), rows=50)
    assert [line.strip("│ ") for line in lines if not re.search("─|range|bigint", line)] == [
        *"0123456",
        "7 rows",
        *"0123⋮567",
        "8 rows (7 shown)",
        *["0", "1", "2", "3", "⋮", "4998", "4999", "5000"],
        "5001 rows (7 shown)",
    ]


def test_a_wide_result_is_cut_to_fit(terminal):
    sql = "SELECT 12345678901234567890123 AS n, repeat('東', 50) AS a, 1 AS b,"
    sql += "repeat('x', 50) AS c, NULL::DATE AS d"
    assert shown(terminal, "-c", sql, columns=66) == [
        "┌─────────────────────────┬───────────────────────────┬───┬──────┐",
        "│                       n │ a                         │ … │ d    │",
        "│                 hugeint │ varchar                   │   │ date │",
        "├─────────────────────────┼───────────────────────────┼───┼──────┤",
        "│ 12345678901234567890123 │ 東東東東東東東東東東東東… │ … │ NULL │",
        "└─────────────────────────┴───────────────────────────┴───┴──────┘",
        "1 row, 5 columns (3 shown)",
    ]


def test_a_table_fits_every_width(shell):
    user = shell()
    user.run("CREATE TABLE t AS SELECT repeat('東', 30) a, range b, {'x': [1.5]} c, 'é' d FROM range(3);")
    for columns in range(12, 110, 7):
        user.resize(columns, 30)
        table = [line for line in user.run("FROM t;") if line[0] in "┌│├└"]
        assert len(table) == 8
        assert len({len(line) + line.count("東") for line in table}) == 1
        assert all(line[-1] in "┐│┤┘" for line in table)


def test_listings_plans_and_maxrows_off_leave_nothing_out(terminal):
    columns = ", ".join(f"1 AS column_{n}" for n in range(45))
    assert shown(terminal, "-c", f"DESCRIBE SELECT {columns}")[-1] == "45 rows"
    assert "column_44" in "".join(shown(terminal, "-c", f"EXPLAIN SELECT {columns} FROM range(2)"))
    assert shown(terminal, "-c", ".maxrows off\nFROM range(50)")[-1] == "50 rows"


@pytest.mark.parametrize(("no_color", "has_colour"), [("", True), ("1", False)])
def test_colour_honours_no_color(shell, no_color, has_colour):
    user = shell(NO_COLOR=no_color)
    for sql in ["SELECT NULL, 'a';", "SELECT nothing;"]:
        user.run(sql)
    assert bool(re.search(rb"\x1b\[[\d;]*m", user.output)) == has_colour


def test_data_cannot_drive_the_terminal_in_any_format(shell):
    user = shell()
    user.run(f'CREATE TABLE t AS SELECT {HOSTILE} AS "\u202e";')
    commands = [f".mode {name}\x1b\rFROM t;" for name in ["table", "csv", "json", "jsonl", "markdown"]]
    for text in [*commands, "COPY t TO STDOUT;", ".schema", f"SELECT error({HOSTILE});"]:
        assert r"\u202e" in "".join(user.run(text)), text
    assert not re.search("[\x07\x7f-\x9f\u202e]|\x1b]", user.output.decode())


def test_ctrl_c_cancels_a_query_and_its_progress_bar_goes(shell):
    user = shell("--format", "csv", "--threads", "1")
    user.run("CREATE TABLE kept AS SELECT 7 AS n;")
    user.type(f"\x0c{ENDLESS} DROP TABLE kept;\r")
    user.wait(lambda: BAR.fullmatch(user.lines[-1]))
    user.press("\x03")
    assert user.lines[-2:] == ["Interrupted: the query was cancelled", "rabbet>"]
    assert "░" not in user.text
    assert user.run("FROM kept;") == ["n", "7"]


def test_ctrl_c_stops_a_flood_of_rows(shell):
    user = shell("--format", "csv")
    user.type("SELECT repeat('x', 5) FROM range(9000000000000000000) WHERE range % 1000 = 0;\r")
    user.wait_for("xxxxx")
    user.press("\x03")
    assert user.lines[-2] == "Interrupted: the query was cancelled"


def test_progress_shows_outside_the_shell_too(terminal):
    run = terminal("--format", "csv", "--threads", "1", "-c", f"SELECT 1 AS a; {ENDLESS}")
    run.wait(lambda: BAR.fullmatch(run.lines[-1]))
    assert run.lines[:-1] == ["a", "1"]
    run.process.send_signal(signal.SIGINT)
    assert run.wait_for_exit() == 130
    assert "░" not in run.text


def test_ctrl_c_drops_the_input_and_an_error_keeps_the_shell(shell):
    user = shell("--format", "csv")
    user.press("SELECT\r'open\x03")
    assert user.lines[-3:] == ["rabbet> SELECT", "   ...> 'open^C", "rabbet>"]
    assert user.run("SELECT nothing;")[0].startswith("Bind error")
    assert user.run("SELECT 1 AS a;") == ["a", "1"]


@pytest.mark.parametrize(
    ("way_out", "code"), [("\x04", 0), (".quit\r", 0), (signal.SIGTERM, -15), (signal.SIGHUP, -1)]
)
def test_the_terminal_is_restored(shell, way_out, code):
    user = shell()
    assert user.modes() != user.first_modes
    user.type(way_out) if isinstance(way_out, str) else user.process.send_signal(way_out)
    assert user.wait_for_exit() == code
    assert user.modes() == user.first_modes
    assert re.findall(rb"\x1b\[\?2004(.)", user.output)[-1] == b"l"


def test_ctrl_z_hands_the_terminal_back_until_the_shell_goes_on(terminal, build_dir):
    user = terminal(command=["bash", "-mc", f"'{build_dir}/rabbet' --format csv; read -p 'stopped:'; fg"])
    user.wait_for_prompt()
    user.type("SELECT 1\x1a")
    user.wait_for("stopped:")
    assert user.modes() == user.first_modes
    user.type("\r")
    user.wait_for_end("rabbet> SELECT 1")
    user.press("2 AS n;\r")
    assert user.lines[-2] == "12"


def test_a_dumb_terminal_gets_no_escape_codes(terminal):
    user = terminal(TERM="dumb")
    user.wait_for_end("rabbet>")
    user.type("SELECT\r")
    user.wait_for_end("   ...>")
    user.type("6 * 7 AS n;\r")
    user.wait_for_end("1 row", "rabbet>")
    user.type("\x04")
    assert user.wait_for_exit() == 0
    assert b"42" in user.output
    assert b"\x1b" not in user.output
