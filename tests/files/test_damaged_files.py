"""Text files that are cut short, damaged or past a limit, and any files that shrink during a query."""

import gzip
import json
import os
import random
import subprocess

import pyarrow as pa
import pytest

ROWS = [{"n": n, "text": f'a "{n}",\nb', "day": "2024-01-31"} for n in range(40)]
TEXTS = {
    "csv": "n,text,day\n" + "".join(f'{n},"a ""{n}"",\nb",2024-01-31\n' for n in range(40)),
    "jsonl": "".join(json.dumps(row) + "\n" for row in ROWS),
    "json": json.dumps(ROWS, indent=1),
}
PACKERS = {"": bytes, ".gz": gzip.compress, ".zst": lambda data: pa.compress(data, "zstd", asbytes=True)}


@pytest.mark.parametrize("packing", PACKERS)
@pytest.mark.parametrize("kind", TEXTS)
def test_seeded_damage(rabbet, tmp_path, kind, packing):
    name = f"a.{kind}{packing}"
    sound = PACKERS[packing](TEXTS[kind].encode())
    r = random.Random(name)
    for attempt in range(12):
        data = bytearray(sound)
        is_cut = attempt % 3 == 0
        if is_cut:
            del data[r.randrange(4, len(data)) :]
        else:
            data[r.randrange(len(data))] = r.choice(b'\0\xff"\n,{]\\')
        (tmp_path / name).write_bytes(data)
        process = rabbet("-c", f"FROM '{name}'", errors="replace", timeout=60)
        # Plain lines that end early may look like a shorter file.
        may_pass = not is_cut or (not packing and kind != "json")
        is_named = process.returncode == 1 and f'"{name}"' in process.stderr
        assert is_named or (may_pass and process.returncode == 0), (attempt, process.stderr)


@pytest.mark.parametrize("packing", [".gz", ".zst"])
@pytest.mark.parametrize(
    ("kind", "start", "limit"),
    [
        ("csv", "", "max_line_size, 64.0 MiB"),
        ("csv", TEXTS["csv"] + '1,"', "max_line_size, 64.0 MiB"),
        ("jsonl", TEXTS["jsonl"] + '{"text": "', "maximum_object_size, 64.0 MiB"),
        ("json", '[{"text": "', "maximum_object_size, 64.0 MiB"),
    ],
    ids=["header", "row", "line", "element"],
)
def test_a_line_of_many_gigabytes_is_refused_at_the_limit(complaint, tmp_path, packing, kind, start, limit):
    pack = PACKERS[packing]
    name = f"a.{kind}{packing}"
    (tmp_path / name).write_bytes(pack(start.encode()) + pack(b"a" * (1 << 20)) * 4096)
    error = complaint(f"FROM '{name}'", timeout=60)
    assert f'"{name}"' in error
    assert limit in error


def test_lines_past_the_limit_are_not_skipped_in_part(lines, complaint, tmp_path):
    (tmp_path / "a.csv").write_text("remark\n" * 100_000 + "n\n1\n")
    assert lines("FROM read_csv('a.csv', skip = 100000)") == ["1"]
    assert "max_line_size" in complaint("FROM read_csv('a.csv', skip = 100000, max_line_size = 1000)")


@pytest.mark.parametrize("kind", ["parquet", "csv", "jsonl"])
def test_ten_thousand_columns_are_written_and_read(rabbet, kind):
    columns = ", ".join(f"range + {i} AS c{i}" for i in range(10_000))
    copy = f"COPY (SELECT {columns} FROM range(3)) TO 'a.{kind}';"
    rows = rabbet("--format", "csv", stdin=f"{copy} FROM 'a.{kind}' WHERE c9999 > 9999").stdout.splitlines()[
        1:
    ]
    assert rows == [",".join(str(first + i) for i in range(10_000)) for first in (1, 2)]


@pytest.mark.parametrize("kind", ["csv", "jsonl", "json"])
def test_short_records_of_a_wide_table_are_parsed_some_at_a_time(lines, tmp_path, kind):
    names = [f"c{i}" for i in range(300)]
    records = [dict.fromkeys(names, -1)] + [{"c0": n} for n in range(12_000)]
    texts = {
        "csv": "\r\n".join(",".join(map(str, row)) for row in [names, *(each.values() for each in records)]),
        "jsonl": "\n".join(map(json.dumps, records)),
        "json": json.dumps(records),
    }
    (tmp_path / f"a.{kind}").write_text(texts[kind])
    relation = "read_csv('a.csv', null_padding = true)" if kind == "csv" else f"'a.{kind}'"
    assert lines(f"SELECT coalesce(*COLUMNS(*)) FROM {relation}") == [str(n) for n in range(-1, 12_000)]


def test_more_columns_than_the_limit_are_refused(complaint, tmp_path):
    (tmp_path / "a.csv").write_text("1," * 100_000 + "1\n")
    assert '"a.csv", line 1: the table has more than the limit of 100000 columns' in complaint("FROM 'a.csv'")


@pytest.mark.parametrize(
    ("name", "relation"),
    [
        ("a.parquet", "'a.parquet'"),
        ("a.csv", "read_csv('a.csv', all_varchar = true, buffer_size = 9999)"),
        ("a.csv.gz", "read_csv('a.csv.gz', all_varchar = true, buffer_size = 9999)"),
        ("a.jsonl", "read_json('a.jsonl', columns = {h: 'VARCHAR'}, buffer_size = 9999)"),
    ],
)
def test_a_file_that_shrinks_during_the_query_is_named(rabbet, build_dir, tmp_path, name, relation):
    options = " (ROW_GROUP_SIZE 2000)" if name.endswith("parquet") else ""
    assert (
        rabbet("-c", f"COPY (SELECT md5(range::VARCHAR) h FROM range(200000)) TO '{name}'{options}").stderr
        == ""
    )
    command = [build_dir / "rabbet", "--threads", "2", "--format", "csv", "-c", f"FROM {relation}"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        # The query has begun, and gets only a little ahead of its reader.
        process.stdout.read(100)
        os.truncate(tmp_path / name, 1000)
        error = process.communicate(timeout=60)[1].decode()
    assert process.returncode == 1
    assert f'"{name}"' in error
