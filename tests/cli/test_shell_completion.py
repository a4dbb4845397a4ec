"""What Tab does."""

import http.server
import os
import threading

import pytest

LEFT, CLEAR, DROP = "\x1b[D", "\x0c", "\x03"


@pytest.fixture
def data(tmp_path):
    folder = tmp_path / "data"
    folder.mkdir()
    (folder / "trips.csv").write_text("city,fare_total,fare_tip,Pick Up,order\nOslo,1,2,3,4\n")
    (folder / "Zone map.csv").write_text("zone,citizens\n1,2\n")
    (folder / "it's.csv").write_text("quoted\n1\n")
    return folder


def check(user, cases):
    """In each case, `|` is where Tab is pressed, and where the cursor is afterwards."""
    for typed, expected in cases:
        before, after = typed.split("|")
        user.type(CLEAR + before + after + LEFT * len(after) + "\t")
        shown = ("rabbet> " + expected.replace("|", "")).rstrip()
        user.wait(lambda s=shown, e=expected: user.lines == [s] and user.cursor == (0, 8 + e.index("|")))
        user.press(DROP)


def test_keywords_names_and_settings(shell, data):
    user = shell("--data", data, columns=100)
    user.run("CREATE MACRO twice(x) AS 2 * x; CREATE VIEW lately AS SELECT 1 AS viewed;")
    check(
        user,
        [
            ("sel|", "select |"),
            ("SELECT 1; SEL|", "SELECT 1; SELECT |"),
            ("SELECT * FR|", "SELECT * FROM |"),
            ("FROM tr|", "FROM trips|"),
            ("FROM trips, zo|", 'FROM trips, "Zone map"|'),
            ('FROM "Zo|"', 'FROM "Zone map|"'),
            ("FROM read_parq|", "FROM read_parquet(|"),
            ("WITH recent AS (FROM trips) FROM rec|", "WITH recent AS (FROM trips) FROM recent|"),
            ("SELECT cit| FROM trips", "SELECT city| FROM trips"),
            ("SELECT citi|", "SELECT citizens|"),
            ("SELECT viewe| FROM lately", "SELECT viewed| FROM lately"),
            ("FROM trips WHERE pic|", 'FROM trips WHERE "Pick Up"|'),
            ("FROM trips t WHERE t.o|", 'FROM trips t WHERE t."order"|'),
            ('SELECT z.c| FROM trips JOIN "Zone map" z', 'SELECT z.citizens| FROM trips JOIN "Zone map" z'),
            ("SELECT quo| FROM read_csv('data/it''s.csv')", "SELECT quoted| FROM read_csv('data/it''s.csv')"),
            ("SELECT coale|", "SELECT coalesce(|"),
            ("SELECT twi|", "SELECT twice(|"),
            ("SELECT 1::huge|", "SELECT 1::hugeint|"),
            ("SET mem|", "SET memory_limit|"),
        ],
    )


def test_paths_and_commands(shell, data):
    check(
        shell("--data", data),
        [
            ("FROM 'd|", "FROM 'data/|"),
            ("FROM 'data/i|", "FROM 'data/it''s.csv'|"),
            ("FROM read_csv('data/t|')", "FROM read_csv('data/trips.csv|')"),
            (".sch|", ".schema |"),
            (".schema tr|", ".schema trips|"),
            (".mode m|", ".mode markdown|"),
            (".read ~/data/Z|", ".read ~/data/Zone map.csv|"),
        ],
    )


def test_several_candidates_are_listed_and_then_taken_in_turn(shell, data):
    user = shell("--data", data)
    user.type("FROM trips SELECT far")
    for key, word in [("\t", "fare_t"), ("\t", "fare_total"), ("\t", "fare_tip"), ("\x1b[Z", "fare_total")]:
        user.type(key)
        user.wait_for_end(f"rabbet> FROM trips SELECT {word}", "fare_total  fare_tip")
    user.type(",")
    user.wait_for_end("rabbet> FROM trips SELECT fare_total,")
    user.type(" l\t")
    user.wait(lambda: user.lines[-1].endswith(" more"))
    assert len(user.lines) < 15


def test_a_hostile_name_is_shown_escaped_and_still_works(shell, data):
    name = "evil\x1b]0;x\x07\u202e"
    (data / f"{name}1.csv").write_text("n\n7\n")
    (data / f"{name}2.csv").write_text("n\n8\n")
    user = shell("--data", data, "--format", "csv")
    user.type("FROM ev\t")
    user.wait_for_end(r"evil\x1b]0;x\x07\u202e1  evil\x1b]0;x\x07\u202e2")
    user.type("\t")
    user.wait_for(r'FROM "evil\x1b]0;x\x07\u202e1"')
    user.press(";\r")
    assert user.lines[-2] == "7"
    assert b"\x07" not in user.output
    assert "\u202e".encode() not in user.output


def test_broken_files_and_pipes_are_passed_over(shell, data):
    (data / "broken.parquet").write_text("PAR1 and no more")
    (data / "dangling.csv").symlink_to("nowhere")
    os.mkfifo(data / "feed.csv")
    feed = os.open(data / "feed.csv", os.O_RDWR | os.O_NONBLOCK)
    os.write(feed, b"n\n1\n")
    sql = "FROM broken, feed, 'data/feed.csv', 'gone.csv', trips WHERE cit"
    check(shell("--data", data), [("SELECT citi|", "SELECT citizens|"), (sql + "|", sql + "y|")])
    assert os.read(feed, 100) == b"n\n1\n"
    os.close(feed)


def test_a_data_folder_that_never_answers_does_not_hang_it(shell):
    test_is_over = threading.Event()

    class Silent(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            test_is_over.wait()

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Silent) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        endpoint = f"http://127.0.0.1:{server.server_port}"
        keys = {"AWS_ACCESS_KEY_ID": "key", "AWS_SECRET_ACCESS_KEY": "secret"}
        try:
            user = shell(
                "--data", "s3://bucket/", AWS_ENDPOINT_URL_S3=endpoint, NO_PROXY="*", no_proxy="*", **keys
            )
            check(user, [("SELECT coale|", "SELECT coalesce(|")])
            assert "42" in "".join(user.run("SELECT 6 * 7 AS n;"))
        finally:
            test_is_over.set()
            server.shutdown()


def test_a_confined_shell_lists_no_other_folder(shell, data):
    user = shell("--confine", data)
    check(user, [("FROM 'data/t|", "FROM 'data/trips.csv'|"), ("FROM 'da|", "FROM 'da|")])
    assert user.lines[0] == "rabbet> FROM 'da^C"
