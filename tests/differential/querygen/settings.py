"""Random settings."""

from pathlib import Path
from random import Random

Settings = dict[str, str]

# These change answers, so a seed draws them once, for both engines.
MEANINGS = {
    "timezone": ["UTC", "America/New_York", "America/New_York", "Asia/Kolkata", "Australia/Lord_Howe"],
    "integer_division": ["false", "false", "false", "true"],
}

TUNING = {
    "threads": ["1", "2", "2", "5"],
    "scheduler": ["threaded", "threaded", "single"],
    "partitions": ["0", "0", "1", "4", "64"],
    "late_materialization": ["on", "on", "off", "auto"],
    "memory_limit": ["1GB", "1GB", "24MB"],
    "force_spilling": ["off", "off", "on"],
    "total": ["off"] * 7 + ["on"],
    "instrumentation": ["off"] * 17 + ["operators", "group_predicate", "io"],
    "profile": ["off"] * 19 + ["on"],
    "analyze_columns": ["predicate", "all"],
}


def draw(random: Random, choices: dict[str, list[str]]) -> Settings:
    return {name: random.choice(values) for name, values in choices.items()}


def random_configurations(random: Random, largest_rows: int, folder: Path) -> list[Settings]:
    """The defaults, then other settings with the optimiser and without. All have the same meanings."""
    common = draw(random, MEANINGS)
    # Tiny batches of a large table would take too long.
    batches = [rows for rows in (2, 3, 37, 100, 1000) if largest_rows // 500 <= rows <= largest_rows // 5]
    choices = TUNING | {"batch_rows": list(map(str, batches)), "temp_directory": [str(folder)]}
    return [common, *(common | draw(random, choices) | {"optimizer": each} for each in ("on", "off"))]


def spell(settings: Settings) -> str:
    return ",".join(f"{name}={value}" for name, value in settings.items())
