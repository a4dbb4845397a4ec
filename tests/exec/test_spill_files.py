"""Spill files have no name and are private, and a disk that fills is an error."""

import contextlib
import os
import resource
import stat
import subprocess
from pathlib import Path

import pytest

ROWS = "(SELECT i, md5(i::VARCHAR) AS text FROM range(100000) r(i))"
QUERIES = {
    "sort": f"FROM {ROWS} ORDER BY text",
    "aggregate": f"SELECT text, count(*) FROM {ROWS} GROUP BY text",
    "join": f"FROM {ROWS} a JOIN {ROWS} b USING (text)",
}


def options(folder):
    return ["--memory-limit", "2MB", "--threads", "2", "--set", f"temp_directory={folder}", "--format", "csv"]


def open_files(pid, folder):
    files = []
    for descriptor in Path(f"/proc/{pid}/fd").iterdir():
        with contextlib.suppress(FileNotFoundError):
            if descriptor.readlink().parent == folder:
                files.append(descriptor.stat())
    return files


def test_files_are_private_and_go_with_a_killed_process(build_dir, tmp_path):
    command = [build_dir / "rabbet", *options(tmp_path), "-c", QUERIES["sort"]]
    with subprocess.Popen(command, stdout=subprocess.PIPE, umask=0) as process:
        # It has begun to give rows, and the full pipe keeps it from finishing.
        process.stdout.read(10_000)
        files = open_files(process.pid, tmp_path)
        process.kill()
    assert files
    assert {(stat.S_IMODE(file.st_mode), file.st_nlink) for file in files} == {(0o600, 0)}
    assert os.listdir(tmp_path) == []


@pytest.mark.parametrize("name", QUERIES)
def test_a_full_disk_names_the_folder_and_the_settings(rabbet, tmp_path, name):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    process = rabbet(*options(tmp_path), "-c", QUERIES[name], preexec_fn=limit_files)
    assert process.returncode == 1
    assert f'cannot write a spill file in "{tmp_path}": File too large' in process.stderr
    assert "temp_directory" in process.stderr
    assert os.listdir(tmp_path) == []


def test_a_folder_that_cannot_be_made_is_an_error(rabbet, tmp_path):
    (tmp_path / "file").touch()
    process = rabbet(*options(tmp_path / "file" / "spill"), "-c", QUERIES["sort"])
    assert process.returncode == 1
    assert "cannot create a spill file" in process.stderr
