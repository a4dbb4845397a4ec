"""Under --confine, SQL reaches only files below the given folders."""

import pytest

REFUSAL = "confined to"


@pytest.fixture
def confined(rabbet, tmp_path):
    for folder in ("inside/parts", "inside/linked", "inside_not", "outside", "also"):
        (tmp_path / folder).mkdir(parents=True)
    for path in ("inside/t.csv", "inside/parts/a.csv", "inside_not/t.csv", "outside/t.csv", "also/t.csv"):
        (tmp_path / path).write_text(f"place\n{path.split('/')[0]}\n")
    links = {
        "inside/near.csv": "t.csv",
        "inside/far.csv": "../outside/t.csv",
        "inside/door": "../outside",
        "inside/dangling.csv": "../outside/new.csv",
        "inside/linked/k=1": "../../outside",
    }
    for link, target in links.items():
        (tmp_path / link).symlink_to(target)

    def run(sql, *options):
        return rabbet("--confine", "inside", "--confine", "also", "--format", "csv", *options, "-c", sql)

    return run


@pytest.mark.parametrize(
    "path",
    ["inside/t.csv", "inside/near.csv", "inside/parts", "inside/parts/*.csv", "also/../inside/t.csv"],
)
def test_files_inside_are_read(confined, tmp_path, path):
    for spelling in (path, tmp_path / path):
        process = confined(f"FROM '{spelling}'")
        assert process.stdout == "place\ninside\n", process.stderr


def test_each_folder_counts_and_can_be_written(confined):
    copies = "COPY (FROM 'also/t.csv') TO 'inside/u.parquet'; COPY (FROM 'inside/u.parquet') TO 'also/v.csv'"
    process = confined(f"{copies}; FROM v", "--data", "also")
    assert process.stdout == "place\nalso\n", process.stderr


@pytest.mark.parametrize(
    "path",
    [
        "outside/t.csv",
        "outside/none.csv",
        "outside",
        "inside_not/t.csv",
        "inside/../outside/t.csv",
        "outside/../inside/t.csv",  # Or it would show that there is such a folder.
        "none/../inside/t.csv",
        "inside/*/../../outside/t.csv",
        "inside/parts/../../*/t.csv",
        "inside/**/far.csv",
        "inside/far.csv",
        "inside/door/t.csv",
        "inside/door/*.csv",
        "inside/door/../outside/t.csv",
        "*/t.csv",
        "/dev/stdin",
        "http://127.0.0.1:9/t.csv",
    ],
)
def test_nothing_else_is_read(confined, path):
    process = confined(f"FROM read_csv('{path}')")
    assert (process.returncode, process.stdout) == (1, "")
    assert REFUSAL in process.stderr


@pytest.mark.parametrize(
    "statement",
    [
        "COPY (SELECT 1) TO 'outside/new.csv'",
        "COPY (SELECT 1) TO 'inside/far.csv'",
        "COPY (SELECT 1) TO 'inside/dangling.csv'",
        "COPY (SELECT 1) TO 'inside/door/new.csv'",
        "COPY (SELECT 1) TO 'inside/none/../door/new.csv'",
        "COPY (SELECT 1 k, 2 v) TO 'inside/linked' (FORMAT csv, PARTITION_BY k, APPEND)",
        "COPY (SELECT 1 k, 2 v) TO 'also' (FORMAT csv, PARTITION_BY k, OVERWRITE)",
        "SET temp_directory = 'outside/spill'",
        "SET GLOBAL analyze_columns = 'all'",
    ],
)
def test_nothing_else_is_written(confined, tmp_path, statement):
    process = confined(statement)
    assert process.returncode == 1
    assert "confined" in process.stderr
    assert [path.name for path in (tmp_path / "outside").iterdir()] == ["t.csv"]
    assert (tmp_path / "outside/t.csv").read_text() == "place\noutside\n"


def test_the_way_in_may_lead_up_from_the_working_folder(rabbet, tmp_path):
    (tmp_path / "t.csv").write_text("n\n1\n")
    process = rabbet("--confine", ".", "--format", "csv", "-c", f"FROM '../{tmp_path.name}/t.csv'")
    assert process.stdout == "n\n1\n", process.stderr


def test_a_data_folder_outside_is_not_read(confined):
    assert REFUSAL in confined("FROM t", "--data", "outside").stderr


def test_statements_that_name_no_file_work(confined):
    assert confined("CREATE TABLE t AS SELECT 1 AS n; FROM t").stdout == "n\n1\n"
    assert "there is no table" in confined("FROM missing").stderr


def test_a_missing_folder_is_a_wrong_call(rabbet):
    assert rabbet("--confine", "none", "-c", "SELECT 1").returncode == 2
