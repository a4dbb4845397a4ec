"""./dev demo, and ./dev install with programs that an ordinary compiler builds against what it leaves."""

import json
import re
import shutil
from pathlib import Path

import pytest

from tools.environment import PREFIX, ROOT

pytestmark = pytest.mark.shipped

needs_compiler = pytest.mark.skipif(not shutil.which("g++", path="/usr/bin"), reason="the system has no g++")


@pytest.fixture(scope="module")
def prefix(user, tmp_path_factory):
    """It is moved, as nothing may depend on where it was put."""
    home = tmp_path_factory.mktemp("home")
    user.run("./dev install ~/.local", ROOT, HOME=home)
    return (home / ".local").rename(home / "moved")


def symbols(user, *arguments):
    command = " ".join(map(str, [PREFIX / "bin" / "llvm-nm", "--demangle", "--just-symbol-name", *arguments]))
    return set(user.run(command, ROOT).splitlines())


def test_the_demo_answers_its_query(user):
    assert "revenue" in user.run("./dev demo", ROOT).rpartition("LIMIT 5")[2]


def test_the_installed_program_works(user, prefix):
    script = "bin/rabbet --format csv -c \"SELECT upper('é') AS e\""
    assert user.run(user.without_toolchain(script), prefix) == "e\nÉ\n"


@needs_compiler
def test_find_package_builds_the_example(user, prefix, busiest_cities, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path, dirs_exist_ok=True)
    tools = PREFIX / "bin"
    build = (
        f"{tools}/cmake -G Ninja -B build -DCMAKE_MAKE_PROGRAM={tools}/ninja && {tools}/cmake --build build"
    )
    user.run(build, tmp_path, CXX="/usr/bin/g++", CMAKE_PREFIX_PATH=prefix)
    assert user.run(user.without_toolchain("build/busiest_cities"), tmp_path) == busiest_cities


@needs_compiler
def test_exceptions_and_memory_cross_to_a_program(user, prefix, tmp_path):
    source = Path(__file__).with_name("boundary.cc")
    options = f"-std=c++20 -I{prefix}/include -L{prefix}/lib -Wl,-rpath,{prefix}/lib -lrabbet"
    output = user.run(user.without_toolchain(f"/usr/bin/g++ {source} {options} && ./a.out"), tmp_path)
    expected = [
        "unwinding 1",
        "parse error 1",
        "from a worker 1",
        "through the library",
        "in flight 0",
        "text {",
    ]
    assert output.splitlines() == expected


def test_the_library_exports_the_public_names_and_no_others(user, prefix, build_dir):
    exported = symbols(user, "--dynamic", "--defined-only", prefix / "lib" / "librabbet.so")
    headers = "".join(header.read_text() for header in (prefix / "include" / "rabbet").iterdir())
    declared = set(re.findall(r"\w+", headers))
    for symbol in exported:
        name = re.match(r"(?:.* for )?rabbet::([\w:~]+)", symbol)
        assert name and set(re.findall(r"\w+", name[1])) <= declared, symbol

    # The program and the Python module use nearly all of the API.
    compiled = (
        build_dir / entry["output"] for entry in json.loads((build_dir / "compile_commands.json").read_text())
    )
    objects = [file for file in compiled if file.relative_to(build_dir).parts[0] in ("cli", "python")]
    used = symbols(user, "--undefined-only", *objects) - symbols(user, "--defined-only", *objects)
    needed = {symbol for symbol in used if symbol.startswith("rabbet::")}
    assert needed and needed <= exported
