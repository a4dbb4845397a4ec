"""Imports, signals, threads, forks and the interpreter's exit. Most need a process of their own."""

import sys
import threading
import types

import pytest
import rabbet

ENDLESS = "SELECT sum(hash(range)) AS n FROM range(1_000_000_000_000)"


def test_the_interpreter_keeps_its_own_runtime(script):
    """The toolchain's sqlite3 needs a newer libstdc++ than many systems have."""
    assert script("import rabbet, sqlite3; print(sqlite3.apilevel)") == ["2.0"]


def test_no_data_frame_library_is_imported_or_needed(script):
    assert script("""
        import sys
        sys.modules["pyarrow"] = sys.modules["polars"] = None
        import rabbet
        print(rabbet.sql("SELECT ?", [1]).fetchone()[0], "numpy" in sys.modules, "pandas" in sys.modules)

        import pandas
        frame = pandas.DataFrame({"n": [1, 2], "s": ["é", None], "c": pandas.Categorical(["x", "y"])})
        rabbet.register("t", frame.assign(unused=[[1], [2]]))
        print(rabbet.sql("SELECT n, s, c FROM t").df().equals(frame.astype({"c": "str"})))
        try:
            rabbet.sql("SELECT unused FROM t")
        except rabbet.Error as error:
            print("needs pyarrow" in error.message)
    """) == ["1", "False", "False", "True", "True"]  # fmt: skip


def test_ctrl_c_stops_each_kind_of_statement_and_nothing_else(script):
    words = script(f"""
        import os, signal, socket, threading, rabbet
        signal.signal(signal.SIGINT, signal.default_int_handler)
        os.environ["no_proxy"] = "*"
        silent = socket.create_server(("127.0.0.1", 0))
        os.mkfifo("pipe.csv")
        never_written = os.open("pipe.csv", os.O_RDWR)
        db = rabbet.connect(threads=2)
        db.sql("CREATE TABLE t (n HUGEINT)")
        bystander = db.sql("FROM range(500_000)")
        for sql in [
            "{ENDLESS}", "INSERT INTO t {ENDLESS}", "COPY ({ENDLESS}) TO 'out.parquet'", "FROM 'pipe.csv'",
            "FROM range(1_000_000_000_000) WHERE hash(range) = hash(5) OR range < 5000",
            f"FROM 'http://127.0.0.1:{{silent.getsockname()[1]}}/t.parquet'",
        ]:
            try:
                threading.Timer(0.05, os.kill, [os.getpid(), signal.SIGINT]).start()
                db.sql(sql).fetchall()
            except KeyboardInterrupt:
                print("stopped")
        print(len(bystander.fetchall()), os.path.exists("out.parquet"))

        def handle(*_):
            print(db.sql("SELECT 'handled'").fetchone()[0])
            db.interrupt()
        signal.signal(signal.SIGALRM, handle)
        signal.setitimer(signal.ITIMER_REAL, 0.2)
        try:
            db.sql("{ENDLESS}")
        except rabbet.InterruptError:
            print("interrupted")
    """)
    assert words == [*["stopped"] * 6, "500000", "False", "handled", "interrupted"]


def test_other_threads_run_during_a_query_and_can_interrupt_it(db):
    errors = []
    thread = threading.Thread(
        target=lambda: errors.append(pytest.raises(rabbet.InterruptError, db.sql, ENDLESS))
    )
    thread.start()
    while thread.is_alive():
        db.interrupt()
        thread.join(0.01)
    assert len(errors) == 1


def test_a_notebook_shows_progress_and_then_clears_it(monkeypatch):
    shown = []

    def show(bundle, **options):
        shown.append(bundle["text/html"])
        if len(shown) == 2:
            raise ZeroDivisionError
        return types.SimpleNamespace(update=show)

    kernel = types.SimpleNamespace(get_ipython=lambda: types.SimpleNamespace(kernel=None))
    monkeypatch.setitem(sys.modules, "IPython", kernel)
    monkeypatch.setitem(sys.modules, "IPython.display", types.SimpleNamespace(display=show))
    db = rabbet.connect(threads=1)
    db.sql("SELECT 1")
    assert shown == []
    with pytest.raises(ZeroDivisionError):
        db.sql(ENDLESS)
    assert [each.startswith("<progress") for each in shown] == [True, True, False] and shown[-1] == ""


def test_a_forked_child_goes_on_with_old_and_new_connections(script):
    words = script(f"""
        import contextlib, os, sys, threading, time, rabbet
        PARALLEL = "SELECT count(DISTINCT range) FROM t"
        db = rabbet.connect(threads=3)
        db.sql("CREATE TABLE t AS FROM range(200_000); " + PARALLEL)
        read, unread = db.sql("SELECT 7"), db.sql("FROM range(1_000_000_000)")
        read.fetchall()

        def fork():
            global unread
            sys.stdout.flush()
            if child := os.fork():
                return print(os.waitpid(child, 0)[1])
            print(db.sql(PARALLEL).fetchone()[0], read.fetchone()[0])
            print(rabbet.connect(threads=3).sql("SELECT max(range) FROM range(200_000)").fetchone()[0])
            try:
                unread.fetchall()
            except rabbet.InvalidInputError as error:
                print("forked" in error.message)
            del unread
            db.interrupt()
            db.close()
            sys.exit()

        def work():
            with contextlib.suppress(rabbet.InterruptError):
                db.sql("{ENDLESS}")

        fork()
        thread = threading.Thread(target=work)
        thread.start()
        time.sleep(0.05)
        fork()
        print(len(unread.fetchmany(900_000)))
        db.interrupt()
    """)
    assert words == [*["200000", "7", "199999", "True", "0"] * 2, "900000"]


def test_a_child_refuses_a_connection_that_could_not_be_paused(script):
    assert script("""
        import os, pyarrow, rabbet
        def batches():
            if child := os.fork():
                os.waitpid(child, 0)
            else:
                try:
                    db.sql("SELECT 1")
                except rabbet.InterfaceError:
                    print("refused", rabbet.sql("SELECT 2").fetchone()[0], flush=True)
                os._exit(0)
            yield pyarrow.record_batch({"n": [3]})
        db = rabbet.default_connection()
        db.sql("SET threads = 1")
        db.register("t", pyarrow.RecordBatchReader.from_batches(pyarrow.schema({"n": "int64"}), batches()))
        print(db.sql("FROM t").fetchone()[0])
    """) == ["refused", "2", "3"]  # fmt: skip


def test_the_interpreter_exits_in_the_middle_of_queries(script):
    assert script(f"""
        import atexit, threading, time
        atexit.register(lambda: print(db.sql("SELECT max(range) FROM range(200_000)").fetchone()[0]))
        import numpy, pyarrow, rabbet
        def batches():
            while True:
                time.sleep(0.001)
                yield pyarrow.record_batch({{"n": numpy.arange(5000)}})
        def endless(name):
            schema = pyarrow.schema({{"n": "int64"}})
            db.register(name, pyarrow.RecordBatchReader.from_batches(schema, batches()))
            return name
        db = rabbet.connect(threads=3, progress=lambda seconds, done: None)
        unread = db.sql("FROM " + endless("a"))
        for sql in ("{ENDLESS}", "SELECT sum(n) FROM " + endless("b")):
            threading.Thread(target=db.sql, args=[sql], daemon=True).start()
        def small_queries():
            while db.sql("SELECT 1").fetchall():
                pass
        threading.Thread(target=small_queries, daemon=True).start()
        time.sleep(0.1)
    """) == ["199999"]  # fmt: skip
