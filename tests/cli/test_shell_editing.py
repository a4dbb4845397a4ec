"""Typing, pasting and recalling statements."""

import random
import stat

import pytest

UP, DOWN, RIGHT, LEFT = (f"\x1b[{letter}" for letter in "ABCD")
HOME, END, DELETE, BACKSPACE = "\x1b[H", "\x1b[F", "\x1b[3~", "\x7f"


def ctrl(letter):
    return chr(ord(letter) - ord("@"))


@pytest.fixture
def history(tmp_path):
    return tmp_path / ".state" / "rabbet" / "history"


def test_a_statement_runs_at_its_semicolon_and_comes_back_whole(shell):
    user = shell("--format", "csv")
    assert user.run("SELECT 1 AS a, -- not yet;\r';' AS b\r;") == ["a,b", "1,;"]
    user.type(ctrl("L") + UP)
    user.wait_for_end("rabbet> SELECT 1 AS a, -- not yet;", "   ...> ';' AS b", "   ...> ;")
    user.press(UP + UP + HOME + RIGHT * 7 + DELETE + "42" + DOWN + END + ", 3 AS c\r")
    assert user.lines[-3:] == ["a,b,c", "42,;,3", "rabbet>"]


@pytest.mark.parametrize("locale", ["C", "C.UTF-8"])
def test_wide_characters_wrap_and_keep_the_cursor_in_place(shell, locale):
    user = shell("--format", "csv", columns=21, LC_ALL=locale, TERM="unheard-of")
    user.type(ctrl("L") + "SELECT 'é東京タワー' AS 名;" + LEFT * 8)
    user.wait(lambda: user.cursor == (1, 6))
    assert user.lines == ["rabbet> SELECT 'é東", "京タワー' AS 名;"]
    user.press(BACKSPACE + "\r")
    assert user.lines[-3:] == ["名", "é東京ター", "rabbet>"]


def test_keys_move_by_words_and_cut_within_the_line(shell):
    user = shell()
    for keys, lines in [
        ("one\rtwo três" + ctrl("W") + "x", ["one", "two x"]),
        ("one\rtwo three" + ctrl("U") + "x " + ctrl("Y"), ["one", "x two three"]),
        ("one two\rthree" + UP + "\x1b[1;5D" + ctrl("K") + DOWN + END + ctrl("Y"), ["one", "threetwo"]),
        ("one\rtwo" + ctrl("A") + ctrl("D") + "\x1bOF!" + "\x1b[15~\x1bx", ["one", "wo!"]),
        ("one;\x1b\r\t", ["one;", ""]),
    ]:
        user.type(ctrl("L") + keys)
        user.wait_for_end(f"rabbet> {lines[0]}", f"   ...> {lines[1]}".rstrip())
        user.press(ctrl("C"))


def test_a_paste_waits_for_enter_and_its_tabs_stay_tabs(shell):
    user = shell()
    user.paste(".mode csv\r\nSELECT length('a\t\r\nb') AS\tn;\r")
    user.wait_for_end("rabbet> .mode csv", "   ...> SELECT length('a", "   ...> b') AS  n;", "   ...>")
    user.press("\r")
    assert user.lines[-3:] == ["n", "4", "rabbet>"]
    # As from a terminal that does not mark pastes.
    assert user.run("SELECT 1 AS sel\t\r\nWHERE\t\ttrue;") == ["sel", "1"]


def test_a_statement_taller_than_the_screen_scrolls(shell):
    user = shell("--format", "csv", rows=6)
    user.paste("SELECT 0\n" + "".join(f"+ {n}\n" for n in range(1, 301)) + "AS n;")
    user.wait_for_end("   ...> + 300", "   ...> AS n;")
    user.type("\x1b<")
    user.wait(lambda: user.lines == ["rabbet> SELECT 0", *(f"   ...> + {n}" for n in range(1, 6))])
    # A long draft survives a look at the history.
    user.press(ctrl("C"))
    user.run("SELECT 1;")
    user.paste(f"SELECT length('{'x' * 5000}') AS n;")
    user.press(ctrl("P") + ctrl("N") + "\r")
    assert user.lines[-2] == "5000"


def test_a_huge_line_is_cut_and_put_back(shell):
    user = shell("--format", "csv")
    user.paste("x" * 100_000)
    user.press(ctrl("U") + "SELECT length('" + ctrl("Y") * 3 + "') AS n;\r")
    assert user.lines[-2] == "300000"


@pytest.mark.parametrize("seed", range(3))
def test_any_keys_leave_a_working_shell(shell, seed):
    user = shell("--format", "csv", columns=12 + seed, rows=5)
    user.run("SELECT\r'東';")
    keys = [UP, DOWN, LEFT, RIGHT, HOME, END, DELETE, BACKSPACE, "\x1b\r", "\t" + LEFT, "\x1b[Z"]
    keys += [*map(ctrl, "GKNPRTUWY"), *(f"\x1b{letter}" for letter in "bfdul<>")]
    keys += ["se", " ", "'", '"', "東京", "e\u0301", "/*", "FROM ", "word " * 20]
    user.type("".join(random.Random(seed).choices(keys, k=1000)) + ctrl("C") + "SELECT 6*7 n;\r")
    user.wait_for_end("n", "42", "rabbet>")


def test_pasted_control_characters_show_as_escapes(shell):
    user = shell()
    user.paste("SELECT '\x1b]0;x\x07\x9b\u202e\x7f'")
    user.type(b" \xff.")
    user.wait_for_end(r"rabbet> SELECT '\x1b]0;x\x07\x9b\u202e\x7f' " + "\ufffd.")
    assert user.screen.title == ""


def test_the_input_is_drawn_anew_for_a_new_size(shell):
    user = shell(columns=20)
    user.type(ctrl("L") + "SELECT 123456789")
    user.wait_for_end("rabbet> SELECT 1234", "56789")
    user.resize(40, 30)
    user.wait(lambda: user.lines == ["rabbet> SELECT 123456789"])


def test_the_history_is_searched(shell):
    user = shell("--format", "csv")
    for sql in ["SELECT 'Oslo' AS a;", "SELECT 'Oslo, again' AS a;", "SELECT 'Rome' AS a;"]:
        user.run(sql)
    user.type("draft" + ctrl("R") + "osl")
    user.wait_for_end("rabbet> SELECT 'Oslo, again' AS a;", "search: osl")
    user.type("?")
    user.wait_for_end("not found: osl?")
    user.type(ctrl("G"))
    user.wait_for_end("rabbet> draft")
    user.press(ctrl("R") + "osl" + ctrl("R") + "\r")
    assert user.lines[-2] == "Oslo"


def test_two_shells_keep_one_private_history(shell, history):
    first, second = shell(), shell()
    first.run("SELECT\r'a\\n';")
    second.run("SELECT 2;")
    first.run("SELECT 3;")
    first.run("SELECT 3;")
    first.press("dropped" + ctrl("C"))
    assert history.read_text().splitlines() == [r"SELECT\n'a\\n';", "SELECT 2;", "SELECT 3;"]
    assert [stat.S_IMODE(path.stat().st_mode) for path in (history, history.parent)] == [0o600, 0o700]
    third = shell()
    third.type(UP * 3)
    third.wait_for_end("rabbet> SELECT", r"   ...> 'a\n';")


def test_a_long_history_loses_its_older_part(shell, history):
    history.parent.mkdir(parents=True)
    history.write_text("".join(f"SELECT {n};\n" for n in range(100_000)))
    history.chmod(0o644)
    shell().run("SELECT 'new';")
    *old, new = history.read_text().splitlines()
    assert 30_000 < len(old) < 50_000
    assert (old, new) == ([f"SELECT {n};" for n in range(100_000 - len(old), 100_000)], "SELECT 'new';")
    assert stat.S_IMODE(history.stat().st_mode) == 0o600


def test_a_history_that_cannot_be_kept_is_mentioned_once(shell, history, tmp_path):
    (tmp_path / "notes").write_text("mine")
    history.parent.mkdir(parents=True)
    history.symlink_to(tmp_path / "notes")
    user = shell("--format", "csv")
    assert "history cannot be kept" in user.run("SELECT 1 AS a;")[0]
    assert user.run("SELECT 2 AS a;") == ["a", "2"]
    assert user.run(UP + UP) == ["a", "1"]
    assert (tmp_path / "notes").read_text() == "mine"


def test_without_a_state_folder_nothing_is_written(shell, tmp_path):
    shell("--state-dir", "").run("SELECT 1;")
    assert not list(tmp_path.iterdir())
