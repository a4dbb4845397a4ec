"""Makes a folder hold exactly these conda-forge packages: install_conda.py PREFIX DOWNLOADS SPEC...

What is there already keeps its version if it can, so that the compiler's cache stays valid.
"""

import asyncio
import os
import sys
from pathlib import Path

from rattler import PrefixRecord, VirtualPackage, install, solve


async def install_specs(prefix: Path, downloads: Path, specs: list[str]) -> None:
    present = [PrefixRecord.from_path(record) for record in (prefix / "conda-meta").glob("*.json")]
    records = await solve(
        ["conda-forge"], specs, locked_packages=present, virtual_packages=VirtualPackage.detect()
    )
    await install(records, target_prefix=prefix, cache_dir=downloads, show_progress=sys.stderr.isatty())


if __name__ == "__main__":
    asyncio.run(install_specs(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:]))
    os._exit(0)  # The installer's threads can crash an interpreter that shuts down around them.
