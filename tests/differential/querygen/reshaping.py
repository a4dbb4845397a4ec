"""Derived tables that pivot, unpivot, unnest or sample a table."""

from collections.abc import Sequence

from .expressions import Expressions, Scope
from .functions import INTEGER, LIST, MAP, NESTED, TEXT
from .kinds import Kind
from .sources import Context, Source, Sources
from .tree import Node, listed, sql


class Reshaping:
    def __init__(self, make: Expressions, sources: Sources) -> None:
        self.make = make
        self.sources = sources

    def source(self, context: Context) -> Source:
        reshape = self.make.pick([self.pivot, self.unpivot, self.unnest, self.unnest, self.sample])
        return reshape(self.sources.table(context.max_rows // 3))

    def columns(self, table: Source, kinds: Sequence[Kind]) -> Node:
        """A derived table with the columns x, y and z."""
        values = [self.make.value(kind, Scope(table.columns), 1) for kind in kinds]
        return sql("(SELECT {} AS x, {} AS y, {} AS z FROM {})", *values, table.text)

    def pivot(self, table: Source) -> Source:
        key, kind = (self.make.kind_in(table.columns) for _ in range(2))
        name = self.make.pick(["min", "max", "sum" if kind == INTEGER else "max"])
        template = self.make.pick(
            [
                f"(FROM {{}} PIVOT ({name}(z) FOR y IN (1, 2) GROUP BY x))",
                f"(PIVOT {{}} ON y IN (0, 3) USING {name}(z) GROUP BY x)",
            ]
        )
        text = sql(template, self.columns(table, [key, INTEGER, kind]))
        return self.sources.derived(text, [key, kind, kind], table.rows, name_columns=True)

    def unpivot(self, table: Source) -> Source:
        key, kind = (self.make.kind_in(table.columns) for _ in range(2))
        nulls = self.make.pick(["", "INCLUDE NULLS "])
        text = sql(f"(FROM {{}} UNPIVOT {nulls}(v FOR k IN (y, z)))", self.columns(table, [key, kind, kind]))
        return self.sources.derived(text, [key, TEXT, kind], 2 * table.rows, name_columns=True)

    def unnest(self, table: Source) -> Source:
        """Lists side by side, of which the shorter is padded."""
        scope = Scope(table.columns)
        any_kind = self.make.kind_in(table.columns)
        forms = [
            ("unnest({})", LIST, INTEGER),
            ("unnest(map_keys({}))", MAP, TEXT),
            ("unnest({}).s", NESTED, TEXT),
            ("unnest(string_split(left({}, 6), 'b'))", TEXT, TEXT),
            ("unnest([{}, NULL])", any_kind, any_kind),
        ]
        kinds = {column.kind for column in table.columns}
        chosen = [self.make.pick([f for f in forms if f[1] in kinds]) for _ in range(self.make.pick([1, 2]))]
        items = listed(sql(template, self.make.column(kind, scope)) for template, kind, _ in chosen)
        carried = self.make.pick(table.columns)
        text = sql("(SELECT {}, {} FROM {})", carried.text, items, table.text)
        results = [carried.kind, *(kind for _, _, kind in chosen)]
        return self.sources.derived(text, results, 3 * table.rows, name_columns=True)

    def sample(self, table: Source) -> Source:
        """Which rows are drawn is left open, but not how many, nor that each is a row of the table."""
        if self.make.chance(0.5):
            kinds = [self.make.kind_in(table.columns) for _ in range(3)]
            size = self.make.pick([f"{table.rows + 1} ROWS", "100 PERCENT (bernoulli)"])
            text = sql(f"(FROM {{}} USING SAMPLE {size})", self.columns(table, kinds))
            return self.sources.derived(text, kinds, table.rows, name_columns=True)
        rows = sql(
            "(SELECT {} AS x, {} AS y FROM {})",
            table.identity[0].text,
            self.make.pick(table.columns).text,
            table.text,
        )
        count = self.make.pick([1, 5, 50])
        text = sql(
            f"(SELECT count(*), count(DISTINCT a.x) FROM (FROM {{}} USING SAMPLE {count} ROWS) a"
            " JOIN {} b ON a.x = b.x AND a.y IS NOT DISTINCT FROM b.y)",
            *(rows, rows),
        )
        return self.sources.derived(text, [INTEGER, INTEGER], 1, name_columns=True)
