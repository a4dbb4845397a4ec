"""Files that lie about their sizes and counts, or pass a limit, are refused in little memory."""

import gzip
import os

import pyarrow as pa
import pytest

MOST = 2**31 - 1
GIB = 1 << 30
BOOLEAN, INT64, BYTES = 0, 2, 6
REQUIRED, OPTIONAL, REPEATED = range(3)
PLAIN, RLE, DELTAS, DELTA_STRINGS, CODES = 0, 3, 5, 7, 8
CODECS = {"snappy": 1, "gzip": 2, "brotli": 4, "zstd": 6, "lz4_raw": 7}
WORD = bytes(8)


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def thrift(value):
    """Its kind and bytes in the compact protocol. A struct is a dict by field id."""
    if isinstance(value, int):
        return 6, varint(2 * value)
    if isinstance(value, bytes):
        return 8, varint(len(value)) + value
    if isinstance(value, list):
        return 9, b"\xfc" + varint(len(value)) + b"".join(thrift(each)[1] for each in value)
    fields = ((number, *thrift(each)) for number, each in value.items())
    return 12, b"".join(bytes([kind, 2 * number]) + data for number, kind, data in fields) + b"\0"


def page(body, values=1, encoding=PLAIN, size=None, stored=None, dictionary=False):
    sizes = {2: size or len(body), 3: stored or len(body)}
    kind = {1: 2, 7: {1: values, 2: PLAIN}} if dictionary else {1: 0, 5: {1: values, 2: encoding}}
    return thrift(kind | sizes)[1] + body


def with_footer(pages, footer):
    return b"PAR1" + pages + footer + len(footer).to_bytes(4, "little") + b"PAR1"


def file(pages, rows=1, values=None, codec=0, kind=INT64, repetition=REQUIRED, size=None, start=4):
    schema = [{4: b"root", 5: 1}, {1: kind, 3: repetition, 4: b"x"}]
    chunk = {3: {4: codec, 5: values or rows, 6: 1 << 40, 7: size or len(pages), 9: start}}
    return with_footer(pages, thrift({2: schema, 4: [{1: [chunk], 3: rows}]})[1])


def levels(*runs):
    data = b"".join(varint(2 * count) + bytes([level]) for count, level in runs)
    return len(data).to_bytes(4, "little") + data


def steps(count, first, step):
    """Delta-encoded numbers that take a few bytes, however many they are."""
    block = 1 << 24
    blocks = (varint(2 * step) + b"\0") * -((1 - count) // block)
    return varint(block) + b"\1" + varint(count) + varint(2 * first) + blocks


def growing_strings(count):
    """Each is one byte longer than the last."""
    return page(steps(count, 0, 1) + steps(count, 1, 0) + b"a" * count, count, DELTA_STRINGS)


def packed(codec, plain):
    return gzip.compress(plain) if codec == "gzip" else pa.compress(plain, codec, asbytes=True)


LEAF = {1: INT64, 4: b"x"}
CODE = page(b"\1\2\0", encoding=CODES)
LIES = {
    "chunk_size": (file(page(WORD), size=1 << 50), "outside the file"),
    "chunk_offset": (file(page(WORD), start=1 << 62), "outside the file"),
    "rows": (file(page(WORD), rows=MOST, values=1), "does not match the row group"),
    "chunk_values": (file(page(WORD), rows=MOST), "fewer values than the footer says"),
    "page_values": (file(page(WORD, MOST), rows=MOST), "end early"),
    "booleans": (file(page(b"\1", MOST), rows=MOST, kind=BOOLEAN), "end early"),
    "strings": (file(page(b"\xff\xff\xff\x7fa"), kind=BYTES), "end early"),
    "stored_size": (file(page(WORD, stored=GIB)), "past the end of the file"),
    "levels": (file(page(b"\xff\xff\xff\x7f" + WORD), repetition=OPTIONAL), "levels run past its end"),
    "dictionary_count": (file(page(WORD, MOST, dictionary=True) + CODE), "end early"),
    "dictionary_of_strings": (file(page(bytes(4), MOST, dictionary=True) + CODE, kind=BYTES), "end early"),
    "code": (file(page(WORD, dictionary=True) + page(b"\1\2\1", encoding=CODES)), "outside the dictionary"),
    "schema_count": (with_footer(b"", b"\x29\xfc" + varint(MOST) + b"\0"), "footer is damaged"),
    "children": (with_footer(b"", thrift({2: [{4: b"root", 5: MOST}, LEAF]})[1]), "schema ends early"),
    "empty_groups": (with_footer(b"", thrift({4: [{}] * 1000})[1]), "row group has no columns"),
    "page_limit": (file(page(WORD, size=MOST), codec=6), "a page is larger than the limit of 1.8 GiB"),
    "depth_limit": (
        with_footer(b"", thrift({2: [{4: b"g", 5: 1}] * 101 + [LEAF]})[1]),
        "nested more than 100 levels deep",
    ),
    "column_limit": (
        with_footer(b"", b"\x29\xfc" + varint(500_000) + bytes(500_001)),
        "limit of 100000 columns",
    ),
    # These are sound, but a few bytes stand for gigabytes.
    "delta_bomb": (file(page(steps(10**8, 0, 1), 10**8, DELTAS), rows=10**8), "memory_limit"),
    "prefix_bomb": (file(growing_strings(40_000), rows=40_000, kind=BYTES), "memory_limit"),
    "prefix_limit": (file(growing_strings(70_000), rows=70_000, kind=BYTES), "limit of 1.8 GiB"),
    "list_bomb": (
        file(
            page(levels((1, 0)) + levels((1, 0)))
            + 2000 * page(levels((10**6, 1)) + levels((10**6, 0)), 10**6),
            values=2000 * 10**6 + 1,
            repetition=REPEATED,
        ),
        "memory_limit",
    ),
}
for name, number in CODECS.items():
    zeros = packed(name, bytes(1 << 20))
    cause = "memory_limit" if name == "brotli" else "does not decompress"  # Brotli has no greatest ratio.
    LIES[f"{name}_claims_more"] = (file(page(packed(name, WORD), size=GIB), codec=number), cause)
    LIES[f"{name}_holds_more"] = (file(page(zeros, size=8), codec=number), "does not decompress")


@pytest.fixture
def refusal(rabbet):
    def run(query="FROM 'a.parquet'"):
        environment = os.environ | {"ASAN_OPTIONS": "max_allocation_size_mb=300"}
        process = rabbet("--memory-limit", "30MB", "-c", query, env=environment, timeout=60)
        assert process.returncode == 1, process.stderr
        assert '"a.parquet"' in process.stderr
        return process.stderr

    return run


def test_these_files_are_sound_when_they_tell_the_truth(rabbet, tmp_path):
    (tmp_path / "a.parquet").write_bytes(file(growing_strings(3), rows=3, kind=BYTES))
    assert rabbet("--format", "csv", "-c", "FROM 'a.parquet'").stdout == "x\na\naa\naaa\n"


@pytest.mark.parametrize("lie", LIES)
def test_the_file_and_the_cause_are_named(refusal, tmp_path, lie):
    data, cause = LIES[lie]
    (tmp_path / "a.parquet").write_bytes(data)
    assert cause in refusal()


@pytest.mark.parametrize("lie", ["delta_bomb", "brotli_claims_more", "dictionary_count"])
def test_the_planner_samples_such_a_file_safely(refusal, tmp_path, lie):
    data, cause = LIES[lie]
    (tmp_path / "a.parquet").write_bytes(data)
    assert cause in refusal("FROM 'a.parquet' JOIN range(9) ON x = range WHERE x::VARCHAR LIKE '%0%'")


def test_a_footer_past_the_limit_is_not_read(refusal, tmp_path):
    size = (256 << 20) + 1
    with (tmp_path / "a.parquet").open("wb") as sparse:
        sparse.seek(4 + size)
        sparse.write(size.to_bytes(4, "little") + b"PAR1")
    assert "its footer is larger than the limit of 256.0 MiB" in refusal()
