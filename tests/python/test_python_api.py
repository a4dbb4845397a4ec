"""Connections, results, errors and DB-API 2.0."""

import ast
import gc
import inspect
import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas
import pyarrow
import pytest
import rabbet

MANY = "FROM range(100_000)"


def test_every_setting_and_option_is_a_keyword(tmp_path, monkeypatch, capsys):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "t.csv").write_text("a\n7\n9\n")
    monkeypatch.chdir(tmp_path)
    db = rabbet.connect(
        data="data", state_dir="state", threads=2, memory_limit=10**8, temp_directory=tmp_path, total=True,
        integer_division=True, late_materialization=False, instrumentation=["io"], partitions=None,
    )  # fmt: skip
    monkeypatch.chdir("/")
    result = db.sql("SELECT a / 2 FROM t LIMIT 1")
    assert (result.fetchall(), result.total_rows) == ([(3,)], 2)
    assert "read" in capsys.readouterr().err
    db.sql("ANALYZE t")
    assert any((tmp_path / "state").iterdir())
    with pytest.raises(rabbet.InvalidInputError, match='Did you mean "threads"'):
        rabbet.connect(thread=2)
    with pytest.raises(rabbet.IoError, match="no folder"):
        rabbet.connect(tmp_path / "absent")


@pytest.mark.parametrize("folders", ["inside", ["inside"], []])
def test_a_confined_connection_reaches_nothing_outside(tmp_path, monkeypatch, folders):
    monkeypatch.chdir(tmp_path)
    Path("inside").mkdir()
    Path("outside.csv").write_text("a\n1\n")
    with pytest.raises(rabbet.Error, match="confine|outside the"):
        rabbet.connect(confine=folders).sql("FROM 'outside.csv'")


def test_one_result_gives_every_form_in_any_order(db):
    result = db.sql(f"{MANY} WHERE range >= ? LIMIT 50_000", [10], total=True, profile=True)
    assert result.total_rows == result.profile["total_rows"] == 99_990
    expected = list(range(10, 50_010))
    assert result.arrow()["range"].to_pylist() == result.df()["range"].tolist() == expected
    assert result.pl()["range"].to_list() == expected
    assert result.fetchall() == result.fetchall() == list(result) == [(each,) for each in expected]
    assert (result.columns, result.types, result.rowcount) == (["range"], ["BIGINT"], -1)
    plain = db.sql("FROM range(1_000_000_000_000)")
    assert (plain.total_rows, plain.profile) == (None, None)


def test_rows_that_were_streamed_are_missed_and_not_left_out(db):
    result = db.sql(MANY)
    assert (result.fetchone(), result.fetchmany(2), result.fetchmany(0)) == ((0,), [(1,), (2,)], [])
    assert len(result.fetchmany(60_000)) == 60_000
    assert result.fetchall()[0] == (60_003,)
    for read in (result.arrow, result.df, lambda: list(result)):
        with pytest.raises(rabbet.InvalidInputError, match="not kept"):
            read()


def test_an_endless_result_streams(db):
    reader = pyarrow.RecordBatchReader.from_stream(db.sql("FROM range(1_000_000_000_000)"))
    assert [reader.read_next_batch()["range"][0].as_py() for _ in range(3)] == [0, 4096, 8192]


def test_a_result_outlives_its_connection():
    db = rabbet.connect(threads=2)
    result = db.sql(f"CREATE TABLE t AS {MANY}; SELECT range::VARCHAR FROM t")
    statement = db.prepare("SELECT 1")
    db.close()
    for use in (lambda db=db: db.sql("SELECT 1"), db.cursor, statement.execute):
        with pytest.raises(rabbet.InterfaceError, match="closed"):
            use()
    del db, statement, use
    gc.collect()
    assert result.fetchall()[-1] == ("99999",)
    result.close()
    with pytest.raises(rabbet.Error, match="closed"):
        result.fetchall()


def test_a_prepared_statement_sees_new_tables_and_runs_on_many_threads(db):
    statement = db.prepare("SELECT count(*) FROM t WHERE range < $limit")
    for rows in (10, 70_000):
        assert db.sql(f"CREATE OR REPLACE TABLE t AS FROM range({rows})").rowcount == rows
        with ThreadPoolExecutor(4) as pool:
            counts = pool.map(lambda limit: statement.execute({"limit": limit}).fetchone()[0], range(40))
            assert list(counts) == [min(limit, rows) for limit in range(40)]


def test_the_default_connection_lasts_until_it_is_closed():
    rabbet.register("kept", pyarrow.table({"a": [1]}))
    assert rabbet.sql("FROM kept").fetchall() == [(1,)]
    rabbet.default_connection().close()
    with pytest.raises(rabbet.CatalogError):
        rabbet.sql("FROM kept")


def test_an_error_keeps_its_place_and_hint(db):
    sql = "SELECT 'é€',\n  'é', fair FROM (SELECT 1 AS fare)"
    with pytest.raises(rabbet.BindError) as raised:
        db.sql(sql)
    for error in (raised.value, pickle.loads(pickle.dumps(raised.value))):
        assert (sql[slice(*error.span)], error.line, error.column) == ("fair", 2, 8)
        assert "fare" in error.hint and error.message in str(error) and "^^^^" in str(error)


@pytest.mark.parametrize(
    ("sql", "kind", "group"),
    [
        ("SELEC 1", "ParseError", "ProgrammingError"),
        ("SELECT a", "BindError", "ProgrammingError"),
        ("FROM absent", "CatalogError", "ProgrammingError"),
        ("SELECT ?", "InvalidInputError", "ProgrammingError"),
        (f"SELECT (range // 500)::TINYINT {MANY}", "ConversionError", "DataError"),
        ("SELECT 2147483647 + 1", "OutOfRangeError", "DataError"),
        ("FROM 'absent.parquet'", "IoError", "OperationalError"),
        ("FROM 'bad.parquet'", "CorruptFileError", "OperationalError"),
        (f"SET memory_limit = '100KB'; CREATE TABLE t AS {MANY}", "OutOfMemoryError", "OperationalError"),
    ],
)
def test_each_kind_of_error_has_its_class(db, tmp_path, monkeypatch, sql, kind, group):
    monkeypatch.chdir(tmp_path)
    Path("bad.parquet").write_bytes(b"PAR1" + bytes(100) + b"\xff\xff\xff\x7fPAR1")
    with pytest.raises(getattr(rabbet, group)) as raised:
        db.sql(sql).fetchall()
    assert type(raised.value) is getattr(rabbet, kind) and isinstance(raised.value, rabbet.DatabaseError)
    assert db.sql("SELECT 1").fetchall() == [(1,)]


def test_a_cursor_follows_db_api(db):
    cursor = db.cursor()
    assert (cursor.description, cursor.rowcount) == (None, -1)
    with pytest.raises(rabbet.InterfaceError):
        cursor.fetchone()
    cursor.execute("CREATE TABLE t (n DECIMAL(4, 1), s VARCHAR, b BLOB, d DATE, l INTEGER[])")
    rows = [(n, "x", rabbet.Binary(b"\0"), rabbet.Date(2024, 2, 29), [n]) for n in range(5)]
    assert cursor.executemany("INSERT INTO t VALUES (?, ?, ?, ?, ?)", iter(rows)).rowcount == 5
    db.commit()
    codes = [column[1] for column in cursor.execute("FROM t").description]
    assert codes[:4] == [rabbet.NUMBER, rabbet.STRING, rabbet.BINARY, rabbet.DATETIME]
    assert codes[4] != rabbet.NUMBER
    assert [cursor.fetchone(), *cursor.fetchmany(), next(cursor), *cursor.fetchall()] == rows
    assert (cursor.fetchall(), cursor.fetchone(), list(cursor)) == ([], None, [])
    cursor.close()
    with pytest.raises(rabbet.InterfaceError):
        cursor.execute("SELECT 1")


@pytest.mark.filterwarnings("ignore:pandas only supports")
def test_pandas_reads_sql(db):
    sql = "SELECT range AS n FROM range(?)"
    assert pandas.read_sql(sql, db, params=[3])["n"].tolist() == [0, 1, 2]
    assert [len(frame) for frame in pandas.read_sql(sql, db, params=[5], chunksize=2)] == [2, 2, 1]


def test_what_came_from_data_is_shown_as_text(db):
    result = db.sql(
        'SELECT ? AS "<b>", range AS n, NULL AS z FROM range(30)', ["<script>\x1b[2J"], profile=True
    )
    assert repr(result).splitlines()[3].split() == ["<script>\\x1b[2J", "0", "NULL"]
    page = result._repr_html_()
    assert "&lt;script&gt;" in page and "&lt;b&gt;" in page and "<script" not in page and "<b>" not in page
    assert page.count("<tr>") == 21 and "the first 20" in page
    assert len(result.fetchall()) == 30
    framed = result.profile._repr_html_()
    assert framed.startswith("<iframe sandbox") and framed.count("<") == 2 and "<html" in result.profile.html


def test_errors_and_reports_cannot_drive_a_terminal(capsys):
    db = rabbet.connect(":memory:", instrumentation=True)
    with pytest.raises(rabbet.ConversionError) as raised:
        db.sql("SELECT ?::INTEGER", ["\x1b[2J\u202e"])
    assert "\\x1b[2J\\u202e" in str(raised.value) and "\x1b[2J\u202e" in raised.value.message
    db.sql("FROM range(9) WHERE range::VARCHAR < ?", ["\x1b[2J"]).fetchall()
    report = capsys.readouterr().err
    assert "[2J" in report and "\x1b" not in report


def test_the_stubs_describe_the_module():
    def public(names):
        return {
            name for name in names if not name.startswith("_") or name in ("__len__", "__arrow_c_stream__")
        }

    def check(definitions, namespace):
        named = {getattr(each, "name", None) or each.target.id: each for each in definitions}
        assert public(named) == public(vars(namespace))
        for name, definition in named.items():
            if isinstance(definition, ast.ClassDef):
                check(definition.body, getattr(namespace, name))
            elif isinstance(definition, ast.FunctionDef):
                signature = getattr(namespace, name).__nb_signature__[0][0]
                compiled = ast.parse(signature.replace("\\", "_") + ": ...").body[0].args
                declared = definition.args
                assert len(compiled.posonlyargs + compiled.args) == len(declared.posonlyargs + declared.args)

    stub = ast.parse(Path(rabbet.__file__).with_name("_rabbet.pyi").read_text())
    check([each for each in stub.body if not isinstance(each, ast.Expr | ast.ImportFrom)], rabbet._rabbet)


def test_all_that_is_public_has_a_docstring():
    exported = [getattr(rabbet, name) for name in rabbet.__all__]
    classes = [each for each in exported if inspect.isclass(each)]
    members = [value for each in classes for name, value in vars(each).items() if not name.startswith("_")]
    functions = [
        each for each in exported + members if inspect.isfunction(each) or isinstance(each, property)
    ]
    assert len(functions) > 40 and [each for each in classes + functions if not each.__doc__] == []
