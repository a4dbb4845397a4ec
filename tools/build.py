"""Configures and builds one of the presets in CMakePresets.json."""

from __future__ import annotations

from pathlib import Path

from tools.environment import ROOT, DevError, capture, run

PRESETS = ("release", "debug", "asan", "tsan")


def configure(preset: str, *options: str) -> Path:
    """Returns the build folder."""
    result = capture("cmake", "--preset", preset, *options)
    if result.returncode != 0:
        raise DevError(f"CMake could not configure {preset}:\n{result.stdout}")
    return ROOT / "build" / preset


def build(preset: str, target: str, *options: str) -> Path:
    """Returns the build folder."""
    folder = configure(preset, *options)
    run("cmake", "--build", folder, "--target", target)
    return folder


def install(preset: str, prefix: Path, *options: str) -> Path:
    """Builds all that the preset installs, and installs it. Returns the build folder."""
    folder = build(preset, "product", *options)
    run("cmake", "--install", folder, "--prefix", prefix, "--strip")
    return folder
