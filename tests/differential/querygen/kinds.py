"""The types of columns, and the value of each type that a number stands for."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from enum import StrEnum
from uuid import UUID as Uuid


class Kind(StrEnum):
    """Types of one kind mix freely in an expression. The value is one of them."""

    INTEGER = "INTEGER"
    DECIMAL = "DECIMAL(9,2)"
    # These two reach the ends of their types, so they take no arithmetic that could overflow.
    EDGE_INTEGER = "UBIGINT"
    EDGE_DECIMAL = "DECIMAL(19,1)"
    DOUBLE = "DOUBLE"
    BOOLEAN = "BOOLEAN"
    TEXT = "VARCHAR"
    JSON = "JSON"
    BLOB = "BLOB"
    UUID = "UUID"
    DATE = "DATE"
    TIME = "TIME"
    TIMESTAMP = "TIMESTAMP"
    ZONED = "TIMESTAMPTZ"
    INTERVAL = "INTERVAL"
    LIST = "INTEGER[]"
    STRUCT = "STRUCT(n INTEGER, s VARCHAR)"
    MAP = "MAP(VARCHAR, INTEGER)"
    NESTED = "STRUCT(s VARCHAR, l BIGINT[])[]"


COMPOUND_KINDS = {Kind.LIST, Kind.STRUCT, Kind.MAP, Kind.NESTED}

# The widest types stop far past 64 bits, but short of where a sum of sums would overflow.
WIDEST = 10**26
INTEGER_RANGES = {
    **{
        prefix + name: (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1) if not prefix else (0, 2**bits - 1)
        for name, bits in {"TINYINT": 8, "SMALLINT": 16, "INTEGER": 32, "BIGINT": 64}.items()
        for prefix in ("", "U")
    },
    "HUGEINT": (-WIDEST, WIDEST),
}
EDGE_DECIMALS = {f"DECIMAL({p},{s})": (p, s) for p, s in [(4, 1), (9, 4), (18, 3), (19, 1), (38, 4)]}

TYPES = {kind: [kind.value] for kind in Kind} | {
    Kind.INTEGER: ["SMALLINT", "INTEGER", "INTEGER", "BIGINT"],
    Kind.DECIMAL: ["DECIMAL(7,2)", "DECIMAL(9,2)", "DECIMAL(15,3)", "DECIMAL(24,2)"],
    Kind.EDGE_INTEGER: list(INTEGER_RANGES),
    Kind.EDGE_DECIMAL: list(EDGE_DECIMALS),
    Kind.DOUBLE: ["DOUBLE", "DOUBLE", "FLOAT"],
    Kind.TIMESTAMP: ["TIMESTAMP", "TIMESTAMP", "TIMESTAMP_S", "TIMESTAMP_MS", "TIMESTAMP_NS"],
}

# Around the lengths at which a string stops being inline, with shared prefixes and letters beyond ASCII.
WORDS = ["a", "", "b", "ab", "A", "é", "abcd", "abcde", "abcdefghijkl", "abcdefghijklm", "abcdefghijkln"]
WORDS += ["東京", "a%", "b a"]

# What takes the place of a few values in an awkward column. Far integers keep keys from being dense, and make
# the width change between row groups. The long strings differ only past where statistics cut them.
INFINITIES = {3: "infinity", 5: "-infinity"}
AWKWARD = {
    "INTEGER": {n: str(n * 1_000_003) for n in (-2, 6, 7)},
    "BIGINT": {n: str(n * 2**33) for n in (-2, 6, 7)},
    "DECIMAL(15,3)": {6: "40000000.25"},
    "DECIMAL(24,2)": {7: "-50000000.75"},
    **dict.fromkeys(["FLOAT", "DOUBLE"], INFINITIES | {1: "-0.0", 2: "nan", -1: "-0.0"}),
    **dict.fromkeys(["DATE", "TIMESTAMP", "TIMESTAMPTZ"], INFINITIES),
    "TIME": {3: "24:00:00", 5: "23:59:59.999999"},
    "VARCHAR": {
        2: 'it\'s, "b" \\',
        3: "a" * 63 + "é" * 120 + "b",
        4: "a" * 63 + "é" * 120 + "c",
        5: " a\tb\r\nc ",
        7: "🦆\U0010ffff",
        19: "abcd " * 600,
    },
}


@dataclass(frozen=True)
class Type:
    name: str
    kind: Kind
    is_awkward: bool = False

    def spell(self, number: int) -> str:
        """Text that can be cast to the type, by way of JSON for a compound one."""
        if self.is_awkward and number in AWKWARD.get(self.name, ()):
            return AWKWARD[self.name][number]
        value = VALUES[self.kind](number, self.name)
        is_json = self.kind in COMPOUND_KINDS or self.kind == Kind.JSON
        return json.dumps(value, separators=(",", ":"), ensure_ascii=False) if is_json else str(value)

    def cast(self, text: str) -> str:
        return f"{text}{'::JSON' if self.kind in COMPOUND_KINDS else ''}::{self.name}"


def word(number: int) -> str:
    lap, index = divmod(abs(number), len(WORDS))
    return WORDS[index] + (str(lap) if lap else "")


def near_edges(number: int, lowest: int, highest: int, step: int = 1) -> int:
    inwards = abs(number) // 5
    value = {2: highest - inwards, 4: lowest + inwards}.get(number % 5, number * step)
    return min(max(value, lowest), highest)


def edge_decimal(number: int, name: str) -> str:
    precision, scale = EDGE_DECIMALS[name]
    highest = min(10**precision - 1, WIDEST)
    return f"{Decimal(f'{near_edges(number, -highest, highest, 10**scale // 2)}e-{scale}'):f}"


def moment(number: int, name: str) -> str:
    """On both sides of 1970, and as fine as the type allows."""
    fractions = {"TIMESTAMP_MS": ".001", "TIMESTAMP": ".000001", "TIMESTAMP_NS": ".000000001"}
    whole = datetime.fromisoformat("1969-12-31") + timedelta(hours=7 * number)
    return f"{whole}{fractions.get(name, '') if number % 3 == 1 else ''}"


def instant(number: int) -> str:
    """The first few lie around an hour that New York's clocks showed twice."""
    minutes = 35 * number if number < 10 else 420 * number
    return f"{datetime.fromisoformat('1969-10-26 04:30') + timedelta(minutes=minutes)}+00"


def interval(number: int) -> str:
    """Days and minutes stay far below a month and a day, so that equal intervals are spelled alike."""
    months, rest = divmod(abs(number), 6)
    return f"{months % 40} months {rest // 2} days {rest % 2 * 1500} milliseconds"


VALUES: dict[Kind, Callable[[int, str], object]] = {
    Kind.INTEGER: lambda n, name: n % 3000 if name == "SMALLINT" and n > 0 else n,
    Kind.DECIMAL: lambda n, _: f"{n / 4:.2f}",
    Kind.EDGE_INTEGER: lambda n, name: near_edges(n, *INTEGER_RANGES[name]),
    Kind.EDGE_DECIMAL: edge_decimal,
    Kind.DOUBLE: lambda n, _: n / 4,
    Kind.BOOLEAN: lambda n, _: "true" if n % 2 == 0 else "false",
    Kind.TEXT: lambda n, _: word(n),
    Kind.JSON: lambda n, _: [{"n": n // 2, "s": word(n)}, {"n": None}, [n, {"s": "a"}]][n % 3],
    Kind.BLOB: lambda n, _: ["", "\\xFF", "a\\x00", "\\x80bcdefghijklm"][n % 4] + (str(n // 4) * (n > 3)),
    Kind.UUID: lambda n, _: Uuid(int=(n % 3 * (2**127 - 2**64) + n * 2**62) % 2**128),
    Kind.DATE: lambda n, _: date(1999, 12, 1) + timedelta(days=13 * n % 50_000 if n > 0 else 13 * n),
    Kind.TIME: lambda n, _: (datetime.min + timedelta(seconds=abs(n) * 4201.25)).time(),
    Kind.TIMESTAMP: moment,
    Kind.ZONED: lambda n, _: instant(n),
    Kind.INTERVAL: lambda n, _: interval(n),
    Kind.LIST: lambda n, _: [n // 4, None, 1][: n % 4],
    Kind.STRUCT: lambda n, _: {"n": None if n == 3 else n // 2, "s": word(n)},
    Kind.MAP: lambda n, _: dict([("a", n // 3), (word(n) + "b", None)][: n % 3]),
    Kind.NESTED: lambda n, _: [{"s": word(n), "l": [n // 4, None][: n % 3]}, None, {"s": None, "l": None}][
        : n % 4
    ],
}
