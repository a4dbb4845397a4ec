"""Tries examples as a reader of the page would: one after another, in a folder with sample data."""

import contextlib
import json
import os
import re
import subprocess
import sys
from pathlib import Path

from pages import matches

from bench.file_server import FileServer
from tools.environment import ROOT, variables

TIMEOUT_SECONDS = 120
EXAMPLE_SITE = "https://example.com"

# These work on the checkout, so they cannot run in a scratch folder. Each file runs its command as written.
RUN_ELSEWHERE = {
    "./dev test": ".ci/run",
    "./dev demo": "tests/install/test_commands.py",
    "./dev install ~/.local": "tests/install/test_commands.py",
    "./dev wheel": "tests/install/test_wheel.py",
    "pip install .": "tests/install/test_wheel.py",
}


class Reader(contextlib.ExitStack):
    """`prefix` holds what `cmake --install` leaves, and `python_path` the Python package."""

    def __init__(self, folder, prefix, python_path):
        super().__init__()
        self.folder = folder
        self.prefix = prefix
        self.site = self.enter_context(FileServer(folder)).url
        self.interpreter = None
        self.environment = variables() | {"HOME": str(folder), "TZ": "UTC", "no_proxy": "127.0.0.1"}
        self.environment["PATH"] = f"{prefix / 'bin'}{os.pathsep}{self.environment['PATH']}"
        self.environment["PYTHONPATH"] = str(python_path)
        self.environment["XDG_STATE_HOME"] = str(folder / ".state")

    def fault_in(self, example):
        """What is wrong with the example, if anything is."""
        if example.language == "syntax":  # A grammar, with names that stand for clauses.
            return None if example.shown is None else "a grammar has no output"
        runner = getattr(self, f"run_{example.language}", None)
        if runner is None:
            return f"there is no way to run a block marked {example.language!r}: see docs/development.md"
        if remote := re.search(r"\b(https?|s3)://\S*", example.source.replace(EXAMPLE_SITE + "/", "")):
            return f"{remote[0]} is not served here, as {EXAMPLE_SITE} is"
        succeeded, output = runner(example.source.replace(EXAMPLE_SITE, self.site))
        shows_error = example.shown is not None and re.search(r"[Ee]rror: ", example.shown)
        if not succeeded and not shows_error:
            return f"it failed:\n{output}"
        if example.shown is not None and not matches(example.shown, output):
            return f"its output is:\n{output}"
        return None

    def execute(self, *command, stdin=""):
        done = subprocess.run(
            command,
            input=stdin,
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=TIMEOUT_SECONDS,
        )
        return done.returncode == 0, done.stdout

    def run_sh(self, source):
        script = [line for line in source.splitlines() if line.partition("#")[0].strip() not in RUN_ELSEWHERE]
        if unknown := [line for line in script if re.match(r"\s*(\./dev|pip) ", line)]:
            return False, f"no test runs {unknown[0]}"
        return self.execute("bash", "-eo", "pipefail", "-c", "\n".join(script))

    def run_sql(self, source):
        return self.execute("rabbet", "--data", "warehouse", stdin=source)

    def run_cpp(self, source):
        (self.folder / "main.cc").write_text(source)
        library = self.prefix / "lib"
        options = f"-std=c++20 -I{self.prefix}/include -L{library} -Wl,-rpath,{library} -lrabbet".split()
        compiled, complaints = self.execute(self.environment["CXX"], "main.cc", *options, "-o", "main")
        return self.execute("./main") if compiled else (False, complaints)

    def run_cmake(self, source):
        """Builds the page's latest C++ program, which is main.cc."""
        (self.folder / "CMakeLists.txt").write_text(source)
        return self.run_sh(f"cmake -G Ninja -B build -DCMAKE_PREFIX_PATH={self.prefix}\ncmake --build build")

    def run_python(self, source):
        return self.interpret("python", source)

    def run_pycon(self, source):
        return self.interpret("pycon", source)

    def interpret(self, language, source):
        if self.interpreter is None:
            command = [sys.executable, Path(__file__).with_name("interpreter.py")]
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
            process = subprocess.Popen(command, cwd=self.folder, env=self.environment, **pipes)
            self.interpreter = self.enter_context(process)
        print(json.dumps([language, source]), file=self.interpreter.stdin, flush=True)
        answer = self.interpreter.stdout.readline()
        return json.loads(answer) if answer else (False, "Python has ended")


def is_run_elsewhere(command):
    """Whether the file that is said to run the command has it, as a line or as a whole string."""
    text = (ROOT / RUN_ELSEWHERE[command]).read_text()
    return command in text.splitlines() or f'"{command}"' in text
