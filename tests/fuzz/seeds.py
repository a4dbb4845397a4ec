"""Writes a fuzzer's first inputs and its dictionary: seeds.py PROGRAM TARGET FOLDER.

The top of each *_target.cc says what its inputs look like.
"""

import ast
import gzip
import hashlib
import io
import itertools
import random
import re
import runpy
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

TESTS = Path(__file__).parent.parent
SAMPLES = runpy.run_path(str(TESTS / "parquet/sample_tables.py"))
MAX_BYTES = 16 << 10


def run(program, folder, sql):
    subprocess.run([program, "--state-dir", "state", "-c", sql], cwd=folder, check=True)


def sql_seeds(_program):
    """Each statement of the SQL tests, after those that make what it names."""
    for file in sorted(TESTS.glob("sql/*/*.test")):
        made = []
        for kind, sql in re.findall(
            r"^(statement ok|statement error|query).*\n((?:(?!----).+\n)+)", file.read_text(), re.M
        ):
            script = sql
            for name, definition in reversed(made):
                if re.search(rf"\b{name}\b", script):
                    script = f"{definition};{script}"
            yield re.sub(r"(range\((?:\d+, )?\d\d)[\d_]+", r"\1", script).encode()
            if kind == "statement ok" and (name := re.search(r"(?:TABLE|VIEW|MACRO|INTO) (\w+)", sql)):
                made.append((name[1], sql))


def parquet_files(program):
    r = random.Random(1)
    columns = SAMPLES["FLAT"] | SAMPLES["NESTED"]
    encodings = {
        "DELTA_BINARY_PACKED": ["i32", "small", "at_ms"],
        "DELTA_BYTE_ARRAY": ["word", "fixed"],
        "DELTA_LENGTH_BYTE_ARRAY": ["bytes"],
        "BYTE_STREAM_SPLIT": ["f32", "d18"],
        "RLE": ["flag"],
    }
    ways = [(name, {"use_dictionary": coded}) for name in columns for coded in (False, True)]
    ways += [(name, {"use_dictionary": r.random() < 0.5}) for name in SAMPLES["NESTED"] for _ in range(4)]
    for encoding, names in encodings.items():
        ways += [(name, {"use_dictionary": False, "column_encoding": {name: encoding}}) for name in 2 * names]
    ways += [("at_ns", {"use_deprecated_int96_timestamps": True}), ("d5", {"store_decimal_as_integer": True})]
    ways += [(name, {"bloom_filter_options": {name: {"ndv": 8}}}) for name in ("small", "word", "d18", "f64")]
    for name, options in ways:
        # Only in a large chunk are pages skipped, and the page index read.
        for rows in (12, 300):
            out = io.BytesIO()
            pq.write_table(
                SAMPLES["make_table"]({name: columns[name]}, rows, r.randrange(100)),
                out,
                store_schema=False,
                compression=r.choice(["none"] * 8 + ["snappy", "snappy", "zstd", "gzip", "lz4", "brotli"]),
                data_page_version=r.choice(["1.0", "2.0"]),
                row_group_size=r.choice([rows, rows, rows * 2 // 3]),
                data_page_size=1,
                write_batch_size=rows // 2 if rows < 100 else r.choice([4, 100]),
                write_page_index=r.random() < 0.5,
                **options,
            )
            yield out.getvalue()
    # Pages and dictionaries that are long enough to be decompressed only in part.
    for coded, version, nulls in itertools.product([False, True], ["1.0", "2.0"], [0, 9]):
        words = [None if nulls and row % nulls == 0 else f"{row:0100}" for row in range(500)]
        out = io.BytesIO()
        table = pa.table({"id": range(500), "word": words})
        pq.write_table(table, out, store_schema=False, use_dictionary=coded, data_page_version=version)
        yield from 6 * [out.getvalue()]
    with tempfile.TemporaryDirectory() as folder:
        for value in (
            "INTERVAL (range) DAY",
            "range::HUGEINT",
            "to_json([range])",
            "{n: range, tags: ['a']}",
        ):
            run(program, folder, f"COPY (SELECT range, {value} FROM range(9)) TO 'a.parquet' (CODEC none)")
            yield Path(folder, "a.parquet").read_bytes()
    for file in sorted(TESTS.glob("copy/fixtures/**/*.parquet")):
        yield file.read_bytes()


def parquet_seeds(program):
    for way, file in enumerate(parquet_files(program)):
        yield bytes([way * 7 // 2 % 256]) + file[1:]


def snappy_seeds(_program):
    r = random.Random(1)
    text = (TESTS / "sql/parser_test.cc").read_bytes()

    def page():
        size = r.choice([20, 300, 2000])
        numbers = (r.getrandbits(r.choice([4, 12, 20])) for _ in range(size // 8))
        plain = r.choice(
            [
                text[size : 2 * size],
                b"".join(struct.pack("<Q", n) for n in numbers),
                text[:90] * (size // 90),
                b"ab" * size,
            ]
        )
        stored = pa.compress(plain, "snappy", asbytes=True)
        flags = r.randrange(256)
        return bytes([flags]) + (re.sub(rb"\A[\x80-\xff]*[\0-\x7f]", b"", stored) if flags & 1 else stored)

    for number in range(90):
        yield bytes([number]) + b"PAGE".join(page() for _ in range(1 + number % 5))


def text_seeds(_program):
    """The files of the CSV and JSON tests."""
    r = random.Random(1)
    for is_json, test in enumerate([TESTS / "files/test_csv.py", TESTS / "files/test_json.py"]):
        constants = [
            node.value for node in ast.walk(ast.parse(test.read_text())) if isinstance(node, ast.Constant)
        ]
        texts = [text for text in constants if isinstance(text, str) and ("\n" in text or '{"' in text)]
        whole = list(runpy.run_path(str(test))["SAVED"].values())
        for text, reading in itertools.product(texts + whole, [0, r.randrange(1, 5)]):
            yield bytes([2 * reading + is_json, r.randrange(20)]) + text.encode()
        yield bytes([is_json, 0]) + gzip.compress(whole[0].encode(), mtime=0)
        yield bytes([is_json, 0]) + pa.compress(whole[0].encode(), "zstd", asbytes=True)
        yield bytes([10 + is_json, 0]) + whole[0].encode("shift_jis" if is_json else "utf-16")
    yield b'\7\0{"a": 1.25, "b": {"c": "2024-01-31", "d": [1]}, "c": {"k": "%032d"}}' % 1
    yield b'\10\0a,b,c\n1.25,2024-01-31 01:02:03.5+01,"[1, 2]"\n'


def statistics_seeds(program):
    with tempfile.TemporaryDirectory() as folder:
        run(program, folder, f"COPY ({(TESTS / 'fuzz/counted.sql').read_text()}) TO 'counted.parquet'")
        for detail in ("", "WITH 2 TOPN, 3 BUCKETS", "WITH 0 TOPN, 2 BUCKETS"):
            run(program, folder, f"ANALYZE 'counted.parquet' ALL COLUMNS {detail}")
            for file in sorted(Path(folder).glob("state/*/*/*")):
                frame = file.read_bytes()[16:]
                content = pa.CompressedInputStream(pa.BufferReader(frame), "zstd").read()
                yield from (bytes([3 * query + (file.name != "table")]) + content for query in range(5))
                yield b"\2" + frame


def sql_words():
    tests = "".join(file.read_text() for file in sorted(TESTS.glob("sql/*/*.test")))
    functions = re.findall(r"`(\w+)`", (TESTS.parent / "docs/functions.md").read_text())
    words = {f" {word} " for word in re.findall(r"\b[A-Z_]{2,20}\b", tests)} | {
        f" {name}(" for name in functions
    }
    marks = [
        "::",
        "->",
        "->>",
        "=>",
        ":=",
        "||",
        "$1",
        "$$",
        "/*",
        "*/",
        "--",
        "E'\\u",
        "X'",
        "[:]",
        ".*",
        "()",
    ]
    return [word.encode() for word in sorted(words) + marks]


def text_words():
    words = [
        '""',
        '\\"',
        "\r\n",
        "\ufeff",
        "sep=;\n",
        "\nTotal,",
        "1,234.5",
        "1.234,5",
        "1e308",
        "NaN",
        "-Infinity",
    ]
    words += [
        "true",
        "null",
        "18446744073709551616",
        "9" * 39,
        "2024-02-29",
        "31/01/2024",
        "Jan",
        "T23:59:60",
        " PM",
    ]
    words += [
        ".123456789",
        "+01:00",
        " UTC",
        "\u2212",
        "\u00a0",
        "{}",
        "[]",
        '"a":',
        '"A":',
        "\\u0000",
        "\\ud800",
    ]
    return [word.encode() for word in words]


VARINTS = [
    b"\xfe\xff\xff\xff\x07",
    b"\xfe\xff\xff\xff\x0f",
    b"\x80\x80\x80\x40",
    b"\xff" * 9 + b"\1",
    b"\xff\xff\xff\x7f",
]
REALS = [struct.pack("<d", real) for real in (0, -1, 1, 1e-320, 2**53, 1e308, float("inf"), float("nan"))]

TARGETS = {
    "sql": (sql_seeds, sql_words),
    "parquet": (parquet_seeds, lambda: VARINTS),
    "snappy": (
        snappy_seeds,
        lambda: [b"PAGE", b"\xf0", b"\xf4", b"\xfc", b"\xfe\1\0", b"\xff\1\0\0\0", *VARINTS],
    ),
    "text": (text_seeds, text_words),
    "statistics": (statistics_seeds, lambda: REALS),
}


def main(program, target, folder):
    seeds, words = TARGETS[target]
    corpus = Path(folder, "corpus")
    corpus.mkdir(parents=True, exist_ok=True)
    for seed in seeds(program):
        if len(seed) <= MAX_BYTES:
            (corpus / hashlib.sha1(seed).hexdigest()).write_bytes(seed)
    entries = ("".join(f"\\x{byte:02x}" for byte in word) for word in words())
    Path(folder, "dictionary").write_text("".join(f'"{entry}"\n' for entry in entries))


if __name__ == "__main__":
    main(*sys.argv[1:])
