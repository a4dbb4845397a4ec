"""The command line of ./dev."""

from __future__ import annotations

import argparse
import os
import sys
from pathlib import Path

from tools.backend import THIS_PYTHON, make_wheel
from tools.build import PRESETS, build, install
from tools.environment import ROOT, DevError, run, set_up, succeeds
from tools.fuzz import TARGETS, fuzz
from tools.lint import lint
from tools.testing import test

DEMO_DATA = Path("build/demo")
DEMO_QUERY = """SELECT country, count(*) AS orders, sum(quantity * price) AS revenue, median(score) AS score
FROM events JOIN users ON user_id = users.id
WHERE day >= DATE '2024-07-01'
GROUP BY ALL ORDER BY revenue DESC LIMIT 5"""


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev", description="Each command first installs what it needs.")
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("demo", help="build, make sample data and answer a query on it")

    builder = commands.add_parser("build", help="leave the program at build/release/rabbet")
    builder.add_argument("--preset", choices=PRESETS, default="release")
    builder.add_argument("target", nargs="?", help="a CMake target (default: the program and the library)")

    installer = commands.add_parser("install", help="install the program and the C++ library")
    installer.add_argument("prefix", type=Path, help="the folder to hold bin/, include/ and lib/")

    packer = commands.add_parser(
        "wheel", help="leave a wheel with the Python module and the program in dist/"
    )
    packer.add_argument("--python", default=THIS_PYTHON, metavar="3.X", help="(default: %(default)s)")

    tester = commands.add_parser("test", help="run every test, then again under the sanitizers")
    tester.add_argument("--preset", choices=PRESETS, action="append", help="test only this build; repeatable")

    linter = commands.add_parser("lint", help="check format, lint, types and the order of layers")
    linter.add_argument("--fix", action="store_true", help="rewrite what the formatters and ruff can mend")
    linter.add_argument("files", nargs="*", type=Path, help="the C++ files to check (default: all)")

    fuzzer = commands.add_parser("fuzz", help="feed the parsers mutated input, under ASan and UBSan")
    fuzzer.add_argument("target", nargs="?", choices=TARGETS, help="the one to run (default: each in turn)")
    fuzzer.add_argument("--seconds", type=int, default=60, help="for each target (default: 60)")

    commands.add_parser("bench", add_help=False, help="time families of queries beside DuckDB")

    arguments, rest = parser.parse_known_args()
    if rest and arguments.command != "bench":
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    arguments.rest = rest
    return arguments


def demo() -> None:
    program = (build("release", "rabbet") / "rabbet").relative_to(ROOT)
    run("python", "-m", "bench.data", DEMO_DATA)
    print(f'\n$ {program} --data {DEMO_DATA} --timing -c "{DEMO_QUERY}"', flush=True)
    run(ROOT / program, "--data", DEMO_DATA, "--timing", "-c", DEMO_QUERY)


def wheel(python: str) -> None:
    folder = ROOT / "dist"
    made = make_wheel(folder, python)
    for other in set(folder.glob("rabbet-*.whl")) - {made}:
        other.unlink()


def dispatch(arguments: argparse.Namespace) -> bool:
    if arguments.command == "test":
        return test(arguments.preset or ["release", "asan", "tsan"])
    if arguments.command == "fuzz":
        return fuzz([arguments.target] if arguments.target else TARGETS, arguments.seconds)
    if arguments.command == "bench":
        if "--help" not in arguments.rest:
            build("release", "product")
        return succeeds("python", "-m", "bench", *arguments.rest)
    if arguments.command == "lint":
        lint(fix=arguments.fix, cpp_files=[Path(os.path.relpath(file, ROOT)) for file in arguments.files])
    elif arguments.command == "build":
        build(arguments.preset, arguments.target or "product")
    elif arguments.command == "install":
        install("release", arguments.prefix.absolute())
    elif arguments.command == "wheel":
        wheel(arguments.python)
    else:
        demo()
    return True


def main() -> int:
    arguments = parse_arguments()
    try:
        set_up()
        return 0 if dispatch(arguments) else 1
    except DevError as error:
        print(f"dev: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
