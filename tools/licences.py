"""Gathers the licences of all that a wheel holds, from the conda packages that it came from."""

from __future__ import annotations

import json
import shutil
from pathlib import Path

from tools.environment import CACHE, PREFIX, ROOT, DevError

# Packages whose code comes in through their headers alone.
COMPILED_IN = ("cli11", "fast_float", "libboost-headers", "nanobind", "nlohmann_json", "xxhash")


def collect(libraries: list[Path], folder: Path) -> list[Path]:
    """Fills `folder` with a subfolder for each package, and returns the files' paths within it."""
    files = {str(library.relative_to(PREFIX.resolve())) for library in libraries}
    for record in (PREFIX / "conda-meta").glob("*.json"):
        package = json.loads(record.read_text())
        if package["name"] in COMPILED_IN or not files.isdisjoint(package["files"]):
            source = Path(package["extracted_package_dir"], "info", "licenses")
            if not source.is_dir():
                raise DevError(
                    f"the licence of {package['name']} is not in {source}; delete {CACHE} and try again"
                )
            shutil.copytree(source, folder / package["name"])
    shutil.copytree(PREFIX / "share" / "licenses" / "libstdc++", folder / "libstdc++")
    shutil.copy(ROOT / "LICENSE", folder)
    return sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
