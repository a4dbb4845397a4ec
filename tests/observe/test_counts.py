"""The figures of whole queries, against counts made here from the data."""

import gzip

import pyarrow.parquet as pq
import pytest

SCHEDULERS = [("--threads", "4", "--set", f"scheduler={name}") for name in ("single", "threaded")]
AS_WRITTEN = ("--set", "optimizer=off")


def weight(rows, *columns):
    def of(column, value):
        if value is None:
            return 0
        if column == "tags":
            return sum(len(tag["name"]) for tag in value)
        return {"id": 8, "score": 2}.get(column) or len(value.encode())

    return sum(of(column, row[column]) for row in rows for column in columns)


@pytest.mark.parametrize("settings", [(), ("--set", "batch_rows=7"), *SCHEDULERS])
def test_rows_and_bytes_leave_out_unselected_rows_and_nulls(profile, notes, settings):
    sql = "SELECT id + 1, kind, note, score, tags FROM 'notes.parquet' WHERE id % 4 = 1"
    snapshot = profile(sql, *AS_WRITTEN, *settings)
    columns = ("id", "kind", "note", "score", "tags")
    passed = [row for row in notes if row["id"] % 4 == 1]
    scan, filtered, project = snapshot.one("scan"), snapshot.one("filter"), snapshot.all("project")[0]
    assert (scan["rows_in"], scan["rows_out"]) == (None, 10_000)
    assert scan["bytes_out"] == scan["materialized_bytes"] == weight(notes, *columns)
    assert (filtered["rows_in"], filtered["rows_out"]) == (10_000, 2500)
    assert (filtered["bytes_out"], filtered["materialized_bytes"]) == (weight(passed, *columns), None)
    assert (project["bytes_out"], project["materialized_bytes"]) == (weight(passed, *columns), 8 * 2500)
    assert snapshot["rows"] == snapshot.one("result")["rows_out"] == 2500


def test_a_deferred_column_weighs_nothing_until_it_is_fetched(profile, notes):
    sql = "SELECT id, note FROM 'notes.parquet' ORDER BY id % 1000 DESC, id LIMIT 3"
    snapshot = profile(sql, "--set", "late_materialization=on")
    winners = [notes[i] for i in (999, 1999, 2999)]
    assert snapshot.one("scan")["bytes_out"] == 10_000 * (8 + 8)  # The id, and the row's number.
    assert snapshot.one("fetch")["materialized_bytes"] == weight(winners, "note")
    # The scan reads just what it would if nobody wanted the column.
    without = profile(sql.replace("id, note", "id"))
    assert snapshot.one("scan")["io"] == without.one("scan")["io"]


@pytest.mark.parametrize("settings", SCHEDULERS)
def test_a_blocked_result_counts_each_batch_once(profile, settings):
    snapshot = profile("SELECT i FROM range(30000) t(i)", "--set", "batch_rows=16", *settings)
    assert {(stage["rows_out"], stage["bytes_out"]) for stage in snapshot["stages"]} == {(30_000, 240_000)}


@pytest.mark.parametrize("settings", SCHEDULERS)
def test_a_shared_cte_is_counted_once(profile, settings):
    sql = "WITH c AS MATERIALIZED (SELECT i FROM range(5000) t(i)) FROM c UNION ALL FROM c UNION ALL FROM c"
    snapshot = profile(sql, *settings)
    shared = snapshot.one("with")
    assert snapshot.one("scan")["rows_out"] == shared["rows_in"] == shared["rows_out"] == 5000
    assert [(read["inputs"], read["rows_out"]) for read in snapshot.all("shared_read")] == [
        ([shared["id"]], 5000)
    ] * 3
    assert snapshot["rows"] == 15_000


def test_the_rounds_of_a_recursion_add_up_in_the_same_tasks(profile):
    snapshot = profile("WITH RECURSIVE r(i) AS (SELECT 1 UNION SELECT i + 1 FROM r WHERE i < 500) FROM r")
    recursion, filtered = snapshot.one("recursive"), snapshot.one("filter")
    assert (recursion["rows_in"], recursion["rows_out"], recursion["hash"]["groups"]) == (500, 500, 500)
    assert (filtered["rows_in"], filtered["rows_out"], len(filtered["tasks"])) == (500, 499, 1)


def test_an_aggregate_counts_each_doubling(profile):
    sql = "SELECT (i * 1000003)::DOUBLE AS k, count(*) FROM range(1000) t(i) GROUP BY k"
    # The first batch sizes the table at 16 buckets of 12 slots, and a thousand groups need 128.
    table = profile(sql, "--set", "batch_rows=100").one("aggregate")["hash"]
    assert (table["groups"], table["capacity"], table["rehashes"]) == (1000, 128 * 12, 3)
    table = profile(sql).one("aggregate")["hash"]
    assert (table["groups"], table["capacity"], table["rehashes"]) == (1000, 128 * 12, 0)


def test_a_join_lists_its_probe_first_and_keeps_hash_and_held_bytes_apart(profile):
    sql = """SELECT count(*) FROM (SELECT (i % 1000)::DOUBLE k FROM range(9000) t(i)) probe
             JOIN (SELECT (i % 40)::DOUBLE k FROM range(100) t(i)) build USING (k)"""
    snapshot = profile(sql, *AS_WRITTEN)
    join = snapshot.one("hash_join")
    assert [snapshot["stages"][i]["rows_out"] for i in join["inputs"]] == [9000, 100]
    assert (join["rows_in"], join["rows_out"]) == (9100, 900)
    assert (join["hash"]["groups"], join["hash"]["capacity"], join["hash"]["rehashes"]) == (40, 256, 0)
    assert join["retained_peak_bytes"] == 100 * 8
    assert [(task["role"], task["rows_in"]) for task in join["tasks"]] == [("stream", 9000), ("sink", 100)]


@pytest.mark.parametrize("settings", SCHEDULERS)
def test_a_sorts_tasks_keep_their_rows_and_peaks(profile, settings):
    sql = "SELECT i::DOUBLE AS x FROM range(300000) t(i) ORDER BY x DESC"
    sort = profile(f"CREATE TABLE sorted AS {sql}", *settings).one("sort")
    sinks = [task for task in sort["tasks"] if task["role"] == "sink"]
    assert len(sinks) > 1
    assert [task.get("retained_peak_bytes", 0) for task in sinks] == [8 * task["rows_in"] for task in sinks]
    assert sort["retained_peak_bytes"] == 8 * 300_000
    assert "hash" not in sort


def test_a_top_n_lets_go_of_rows_without_lowering_its_peak(profile):
    sql = "SELECT i::DOUBLE AS x FROM range(10000) t(i) ORDER BY x DESC LIMIT 100"
    # It holds its best hundred and one batch of fifty, and prunes as the next arrives.
    assert profile(sql, "--set", "batch_rows=50").one("top_n")["retained_peak_bytes"] == 8 * 150


@pytest.mark.parametrize("settings", SCHEDULERS)
def test_each_exchange_has_the_columns_of_its_own_pipeline(profile, settings):
    sql = """
        SELECT k, n FROM (
          SELECT a.i % 10 AS k, count(*) AS n
          FROM range(1000) a(i) JOIN range(0, 1000, 2) b(i) ON a.i = b.i GROUP BY 1)
        UNION
        SELECT k + j, n + low + high FROM (
          SELECT a.i % 7 AS k, b.i % 2 AS j, count(*) AS n, min(a.i) AS low, max(b.i) AS high
          FROM range(900) a(i) JOIN range(0, 900, 3) b(i) ON a.i = b.i GROUP BY 1, 2)"""
    groups = {}
    for i in range(0, 900, 3):
        groups.setdefault((i % 7, i % 2), []).append(i)
    rows = {(k, 100) for k in range(0, 10, 2)}
    rows |= {(k + j, len(each) + min(each) + max(each)) for (k, j), each in groups.items()}

    snapshot = profile(sql, "--set", "partitions=4", *settings)
    assert [join["rows_out"] for join in snapshot.all("hash_join")] == [500, 300]
    found = [
        (each["rows_in"], each["hash"]["groups"], each["bytes_out"], each["exchange"]["columns"])
        for each in snapshot.all("aggregate")
    ]
    assert found == [(500, 5, 5 * 16, 2), (300, 14, 14 * 40, 5), (19, len(rows), len(rows) * 16, 2)]
    assert all(each["exchange"]["partitions"] == 4 for each in snapshot.all("aggregate"))
    assert all(each["retained_peak_bytes"] > 0 for each in snapshot.all("aggregate"))
    assert snapshot["rows"] == len(rows)


def test_spilling_counts_its_bytes_and_each_group_once(profile):
    sql = "SELECT count(*) FROM (SELECT hash(i) FROM range(400000) t(i) GROUP BY 1)"
    roomy, tight = (profile(sql, "--memory-limit", limit).all("aggregate")[0] for limit in ("1GB", "4MB"))
    assert roomy["spilled_bytes"] == 0
    assert tight["spilled_bytes"] >= 8 * 400_000
    assert roomy["hash"]["groups"] == tight["hash"]["groups"] == 400_000


def test_a_query_that_runs_out_of_memory_shows_who_held_it(profile):
    snapshot = profile("SELECT list(i) FROM range(100000000) t(i)", "--memory-limit", "4MB", status=1)
    assert not snapshot["complete"]
    assert snapshot.one("aggregate")["peak_bytes"] == snapshot["peak_bytes"] > 1_000_000


def test_cpu_time_fits_in_the_time_on_workers(profile):
    snapshot = profile("SELECT sum(hash(i)) FROM range(2000000) t(i)", *SCHEDULERS[0])
    # Four tasks take turns on one thread, so time in the queue would add up to more than has passed.
    assert len(snapshot.one("scan")["tasks"]) == 4
    assert 0 < sum(stage["cpu_seconds"] for stage in snapshot["stages"]) <= snapshot["elapsed_seconds"]
    assert {span["worker"] for span in snapshot["timeline"]} == {0}


def test_reads_are_those_of_the_footer_and_the_chunks_that_are_kept(profile, notes, tmp_path):
    footer = pq.read_metadata(tmp_path / "notes.parquet")
    io = profile("SELECT id FROM 'notes.parquet' WHERE id >= 7500")["io"]
    assert (io["row_groups_scanned"], io["row_groups_pruned"]) == (3, 7)
    assert profile("SELECT id FROM 'notes.parquet'")["io"]["metadata_bytes"] == footer.serialized_size + 8
    chunks = [footer.row_group(group).column(0) for group in (7, 8, 9)]
    assert io["materialize_bytes"] == sum(chunk.total_compressed_size for chunk in chunks)
    # At least the dictionaries. A writer may leave a page of codes uncompressed.
    assert 3 * 8000 <= io["bytes_decompressed"] < sum(chunk.total_uncompressed_size for chunk in chunks)


def test_a_footer_counts_only_for_the_statement_that_read_it(profile, notes):
    sql = "SELECT sum(id) FROM 'notes.parquet'"
    assert profile(f"{sql}; {sql}")["io"]["metadata_bytes"] == 0
    assert profile(f"SET profile = off; {sql}; SET profile = on; {sql}")["io"]["metadata_bytes"] == 0


@pytest.mark.parametrize(
    ("sql", "scanned"),
    [
        ("SELECT id FROM 'notes.parquet' WHERE id > 10000", 0),
        ("SELECT id FROM 'notes.parquet' ORDER BY id DESC LIMIT 5", 1),
        ("SELECT id FROM 'notes.parquet' JOIN range(2500, 2600) t(id) USING (id)", 1),
        ("SELECT id FROM 'notes.parquet' LIMIT 1", 10),
    ],
)
def test_every_row_group_is_scanned_or_pruned(profile, notes, sql, scanned):
    io = profile(sql)["io"]
    assert (io["row_groups_scanned"], io["row_groups_pruned"]) == (scanned, 10 - scanned)


@pytest.mark.parametrize("name", ["t.csv", "t.csv.gz"])
def test_a_text_file_is_read_once_for_its_rows(profile, tmp_path, name):
    rows = "".join(f"{i},w{i % 10}\n" for i in range(5000)).encode()
    text = b"n,word\n" + rows
    (tmp_path / name).write_bytes(gzip.compress(text) if name.endswith(".gz") else text)
    snapshot = profile(f"SELECT word FROM '{name}'")
    scan = snapshot.one("scan")
    assert (scan["rows_out"], scan["bytes_out"]) == (5000, 10_000)
    assert scan["io"]["bytes_decompressed"] == (len(rows) if name.endswith(".gz") else 0)
    stored = (tmp_path / name).stat().st_size
    assert scan["io"]["materialize_bytes"] == (stored if name.endswith(".gz") else len(rows))
    assert snapshot["io"]["metadata_bytes"] > 0


@pytest.mark.parametrize("settings", SCHEDULERS)
@pytest.mark.parametrize("name", ["t.csv", "t.csv.gz"])
def test_each_task_counts_its_own_reads_of_a_text_file(profile, tmp_path, name, settings):
    width, count = 64, 40_000
    rows = "".join(f"w{i:0{width - 2}}\n" for i in range(count)).encode()
    is_packed = name.endswith(".gz")
    (tmp_path / name).write_bytes(gzip.compress(rows, 1) if is_packed else rows)
    scan = profile(f"SELECT max(w) FROM read_csv('{name}', header = false, names = ['w'])", *settings).one(
        "scan"
    )
    assert scan["io"]["materialize_bytes"] == (tmp_path / name).stat().st_size
    assert len(scan["tasks"]) > 1
    # Blocks end with a row, so a task's text is exactly that of its rows.
    for task in scan["tasks"]:
        assert (
            task["io"]["bytes_decompressed" if is_packed else "materialize_bytes"] == width * task["rows_out"]
        )


def test_a_task_without_work_has_no_memory(profile, notes):
    # The first task reads all ten row groups before the others have a turn.
    scan = profile("SELECT sum(id % 7) FROM 'notes.parquet'", *SCHEDULERS[0]).one("scan")
    assert [task["rows_out"] for task in scan["tasks"]] == [10_000, 0, 0, 0]
    assert [task["peak_bytes"] > 0 for task in scan["tasks"]] == [True, False, False, False]


def test_rows_that_stream_past_a_join_that_changed_sides_are_not_held(profile):
    # The list makes a million rows where the optimiser expects a few thousand.
    sql = """SELECT count(k) FROM range(20000) t(i)
             LEFT JOIN (SELECT unnest(range(1000))::DOUBLE + j AS k FROM range(1000) u(j)) ON k = i"""
    join = profile(sql, "--set", "batch_rows=512").one("hash_join")
    assert (join["rows_in"], join["hash"]["groups"]) == (1_020_000, 20_000)
    assert 20_000 < join["retained_peak_bytes"] < 8 * 1_000_000 / 4
