"""Every example in the README and in docs/ works, and gives the output that is shown for it."""

import shutil
import subprocess
from pathlib import Path

import pytest
from pages import examples_in
from reader import RUN_ELSEWHERE, Reader, is_run_elsewhere

from tools.environment import ROOT, run

pytestmark = pytest.mark.shipped

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


@pytest.fixture(scope="module")
def prefix(build_dir, tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    run("cmake", "--install", build_dir, "--prefix", folder)
    return folder


@pytest.fixture(scope="module")
def sample(prefix, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sample")
    script = Path(__file__).with_name("sample.sh")
    subprocess.run(["bash", "-e", script, prefix / "bin" / "rabbet"], cwd=folder, check=True)
    return folder


@pytest.fixture
def faults_in(sample, prefix, build_dir, tmp_path):
    def try_page(text):
        shutil.copytree(sample, tmp_path, dirs_exist_ok=True)
        with Reader(tmp_path, prefix, build_dir / "python") as reader:
            outcomes = [(example.line, reader.fault_in(example)) for example in examples_in(text)]
        return [f"line {line}: {fault}" for line, fault in outcomes if fault]

    return try_page


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_work(faults_in, page):
    if faults := faults_in(page.read_text(encoding="utf-8")):
        pytest.fail("\n".join(faults), pytrace=False)


@pytest.mark.parametrize("command", RUN_ELSEWHERE)
def test_commands_for_the_checkout_are_run_elsewhere(command):
    assert is_run_elsewhere(command)


@pytest.mark.parametrize(
    ("page", "fault"),
    [
        ("```rust\nfn main() {}\n```", "no way to run"),
        ("```\nrabbet --version\n```", "no way to run"),
        ("```sh\necho 1\n```\nLater:\n```text\n1\n```", "no way to run"),
        ("- Listed:\n  ~~~sh\n  false\n  echo done\n  ~~~", "it failed"),
        ("```sh\n./dev clean\n```", "no test runs"),
        ("```sh\necho 12\n```\n\n```text\n1\n```", "its output is"),
        ("```sql\nFROM nowhere\n```", "it failed"),
        ("```python\nraise ValueError\n```", "it failed"),
        ("```pycon\n>>> 1 + 1\n3\n```", "it failed"),
        ("```cpp\nint main() { return 1; }\n```", "it failed"),
    ],
)
def test_a_bad_example_is_noticed(faults_in, page, fault):
    (found,) = faults_in(page)
    assert fault in found
