"""Random tables, as DuckDB holds them."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import duckdb
import pyarrow as pa

from .kinds import TYPES, Kind, Type

KINDS_PER_SEED = 4


@dataclass(frozen=True)
class Field:
    name: str
    type: Type
    values: int  # At most so many are distinct.


@dataclass(frozen=True)
class Table:
    name: str
    fields: Sequence[Field]  # The first is `id`, which is unique and never NULL.
    rows: int


def random_type(random: Random, kind: Kind) -> Type:
    return Type(random.choice(TYPES[kind]), kind, is_awkward=random.random() < 0.3)


def random_table(random: Random, name: str, rows: int, more_kinds: Sequence[Kind]) -> Table:
    kinds = [Kind.INTEGER, Kind.INTEGER, Kind.TEXT, *more_kinds]
    spans = [2, 3, 5, 8, 8, 20, 20, 150, *[max(2, rows // 3)] * (1 if rows < 10_000 else 4)]
    fields = [
        Field(f"{kind.name[0].lower()}{i}", random_type(random, kind), random.choice(spans))
        for i, kind in enumerate(kinds)
    ]
    return Table(name, [Field("id", Type("INTEGER", Kind.INTEGER), rows), *fields], rows)


def random_tables(random: Random, largest_rows: int) -> list[Table]:
    """Smallest first. They share a few kinds, so that those meet in joins and set operations."""
    kinds = random.sample([*Kind, Kind.EDGE_INTEGER, Kind.DOUBLE, Kind.DECIMAL], KINDS_PER_SEED)
    sizes = [random.choice([0, 1, 2, 3]), 6, 12, random.randint(15, 40), 90, largest_rows]
    return [
        random_table(random, f"t{i}", rows, random.choices(kinds, k=random.randint(2, 5)))
        for i, rows in enumerate(sizes)
    ]


def random_cells(random: Random, field: Field, rows: int) -> pa.Array:
    """All columns draw on the same few numbers, so that joins find matches."""
    skew = random.choice([1, 1, 4])
    lowest = random.choice([0, 0, 1, -3])
    numbers = [int(field.values * random.random() ** skew) for _ in range(rows)]
    if random.random() < 0.2:
        numbers.sort()
    null_share = random.choices([0, 0.1, 0.5, 1], [16, 20, 5, 1])[0]
    texts = {number: field.type.spell(lowest + number) for number in set(numbers)}
    return pa.array([None if random.random() < null_share else texts[n] for n in numbers], pa.string())


def create(random: Random, table: Table, connection: duckdb.DuckDBPyConnection) -> None:
    rows = table.rows
    ids = random.sample(range(2 * rows), rows) if random.random() < 0.5 else range(rows)
    cells = {field.name: random_cells(random, field, rows) for field in table.fields[1:]}
    connection.register("cells", pa.table({"id": pa.array(ids, pa.int32())} | cells))
    items = ", ".join(f"{field.type.cast(field.name)} AS {field.name}" for field in table.fields)
    connection.execute(f"CREATE TABLE {table.name} AS SELECT {items} FROM cells")
