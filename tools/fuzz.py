"""Builds the libFuzzer targets of tests/fuzz and runs them, each on a corpus that lasts from run to run."""

from __future__ import annotations

import resource
from collections.abc import Iterable
from pathlib import Path

from tools.build import build
from tools.environment import CACHE, ROOT, run, succeeds
from tools.testing import INSTRUMENTED_STACK_BYTES

TARGETS = ("sql", "parquet", "snappy", "text", "statistics")
# A hang or a huge allocation is a finding too.
LIMITS = ("-timeout=10", "-malloc_limit_mb=300", "-rss_limit_mb=1500")


def fuzz_target(fuzzer: Path, target: str, seconds: int) -> bool:
    print(f"== {target}", flush=True)
    folder = CACHE / "fuzz" / target
    if not (folder / "dictionary").exists():
        run("python", "tests/fuzz/seeds.py", build("release", "rabbet") / "rabbet", target, folder)
    findings = ROOT / "tests" / "fuzz" / "findings" / target
    findings.mkdir(exist_ok=True)
    places = (f"-dict={folder / 'dictionary'}", f"-artifact_prefix={findings}/", folder / "corpus")
    return succeeds(
        fuzzer,
        f"--target={target}",
        f"-max_total_time={seconds}",
        "-print_funcs=0",
        "-print_final_stats=1",
        *LIMITS,
        *places,
    )


def fuzz(targets: Iterable[str], seconds: int) -> bool:
    """Whether nothing was found. A finding stops only its own target."""
    fuzzer = build("fuzz", "fuzzer") / "tests" / "fuzz" / "fuzzer"
    most_stack = resource.getrlimit(resource.RLIMIT_STACK)[1]
    resource.setrlimit(resource.RLIMIT_STACK, (INSTRUMENTED_STACK_BYTES, most_stack))
    failed = [target for target in targets if not fuzz_target(fuzzer, target, seconds)]
    print(f"see tests/fuzz/findings/ for {', '.join(failed)}" if failed else "nothing found")
    return not failed
