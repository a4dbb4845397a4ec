"""Random FROM clauses."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import count

from .expressions import Column, Expressions, Scope, expression
from .functions import BOOLEAN, INTEGER, LIST
from .kinds import COMPOUND_KINDS, Kind
from .storage import StoredTable
from .tree import Node, Text, listed, optional, sql

INEQUALITIES = ["<", "<=", ">", ">="]


@dataclass(frozen=True)
class Context:
    """Where a query stands."""

    depth: int  # How many more levels of queries it may hold.
    max_rows: int  # Keeps joins and correlated subqueries quick.
    outer: Sequence[Column] = ()
    ctes: Sequence[tuple[str, "Query"]] = ()

    def inner(self) -> "Context":
        return replace(self, depth=self.depth - 1)


@dataclass(frozen=True)
class Query:
    """Its columns are named c0, c1 and so on."""

    text: Node
    kinds: Sequence[Kind]
    rows: int  # About the most that it can give.


@dataclass(frozen=True)
class Source:
    text: Node
    columns: Sequence[Column]
    identity: Sequence[Column]  # Rows that agree in these agree in all.
    rows: int


class Sources:
    def __init__(
        self,
        make: Expressions,
        tables: Sequence[StoredTable],
        query: Callable[[Context], Query],
        reshaped: Callable[[Context], Source],
    ) -> None:
        self.make = make
        self.tables = tables
        self.query = query
        self.reshaped = reshaped
        self.numbers = count()
        # Clauses that can stand anywhere in the current statement. Repeats are work that an optimiser shares.
        self.repeatable: list[Source] = []

    def new_name(self, prefix: str = "r") -> str:
        return f"{prefix}{next(self.numbers)}"

    def table(self, max_rows: int, in_order: bool = False) -> Source:
        fitting = [each.table for each in self.tables if each.keeps_order or not in_order]
        fitting = fitting[:1] + [table for table in fitting[1:] if table.rows <= max(max_rows, 6)]
        table = (
            fitting[-1]
            if self.make.chance(0.15 if fitting[-1].rows < 10_000 else 0.5)
            else self.make.pick(fitting + fitting[1:] * 2 + fitting[1:5] * 4)
        )
        alias = self.new_name()
        columns = [Column(f"{alias}.{field.name}", field.type.kind, field.values) for field in table.fields]
        return Source(sql(f"{table.name} {alias}"), columns, columns[:1], table.rows)

    def derived(self, text: Text, kinds: Sequence[Kind], rows: int, name_columns: bool = False) -> Source:
        alias = self.new_name()
        columns = [Column(f"{alias}.c{i}", kind) for i, kind in enumerate(kinds)]
        names = f"({', '.join(f'c{i}' for i in range(len(kinds)))})" if name_columns else ""
        return Source(sql(f"{{}} {alias}{names}", text), columns, columns, rows)

    def underestimated(self, table: Source) -> Source:
        """Some columns of a table, behind conditions that seem to pass few rows and pass all.

        That makes a join change sides, and an aggregate keep as many groups as the table has rows.
        """
        columns = [self.make.pick(table.columns) for _ in range(2)]
        key = table.identity[0].text
        text = sql(
            f"(SELECT {key}, max({{}}), min({{}}) FROM {{}} GROUP BY {key}"
            f" HAVING count(*) + min({key}) > 0 AND count(*) + max({key}) > 0)",
            *(column.text for column in columns),
            table.text,
        )
        kinds = [INTEGER, *(column.kind for column in columns)]
        source = self.derived(text, kinds, table.rows, name_columns=True)
        return replace(source, identity=source.columns[:1])

    def single(self, context: Context) -> Source:
        ctes = [(name, query) for name, query in context.ctes if query.rows <= context.max_rows]
        if ctes and self.make.chance(0.6):
            name, query = self.make.pick(ctes)
            return self.derived(name, query.kinds, query.rows)
        if context.depth > 0 and self.make.chance(0.3):
            query = self.query(context.inner())
            return self.derived(sql("({})", query.text), query.kinds, query.rows)
        if self.make.chance(0.04):
            kinds = [INTEGER, self.make.kind_in(())]
            rows = [sql("({})", listed(self.make.literal(kind) for kind in kinds)) for _ in range(3)]
            return self.derived(sql("(VALUES {})", listed(rows)), kinds, len(rows), name_columns=True)
        if self.make.chance(0.02):
            return self.derived("range(5)", [INTEGER], 5, name_columns=True)
        if self.make.chance(0.06):
            return self.reshaped(context)
        table = self.table(context.max_rows)
        return self.underestimated(table) if self.make.chance(0.03) else table

    def joined(self, context: Context) -> Source:
        earlier = [source for source in self.repeatable if source.rows <= context.max_rows]
        if earlier and self.make.chance(0.3):
            return self.make.pick(earlier)
        source = self.using(context) if self.make.chance(0.04) else self.single(context)
        for _ in range(self.make.pick([0, 0, 0, 1, 1, 1, 2, 3][: 5 + 2 * context.depth])):
            source = self.join(source, context)
        if not context.outer and not context.ctes:
            self.repeatable.append(source)
        return source

    def using(self, context: Context) -> Source:
        """Two tables joined by a column that every table has, whose merged value is the first column."""
        left = self.table(min(context.max_rows // 6, 100))
        right = self.table(context.max_rows // max(left.rows, 6))
        name = self.make.pick(["id", "i0", "i1"])
        pair = combine(left, self.make.pick(["INNER", "LEFT", "RIGHT", "FULL"]), right, f" USING ({name})")
        columns = [Column(name, INTEGER), *pair.columns]
        items = Node(
            (f"{name} AS c0", *(optional(", ", c.text, f" AS c{i + 1}") for i, c in enumerate(pair.columns)))
        )
        return self.derived(
            sql("(SELECT {} FROM {})", items, pair.text), [c.kind for c in columns], pair.rows
        )

    def join(self, left: Source, context: Context) -> Source:
        room = replace(context, max_rows=context.max_rows // max(left.rows, 1))
        if room.max_rows < 6 or self.make.chance(0.15):
            return self.lookup(left, context.max_rows)
        if context.depth > 0 and self.make.chance(0.12):
            return self.lateral(left, room)
        if self.make.chance(0.05):
            return self.nearest(left, context)
        right = self.single(room)
        if self.make.chance(0.1):
            right = self.lookup(right) if room.max_rows < 100 else self.join(right, replace(room, depth=0))
            right = replace(right, text=Node(("(", right.text, ")")))
        kind = self.make.pick(
            ["INNER"] * 6 + ["LEFT"] * 4 + ["RIGHT", "FULL", "FULL", "SEMI", "ANTI", "CROSS"]
        )
        if kind == "CROSS":
            return combine(left, kind, right, "")
        return combine(left, kind, right, sql(" ON {}", self.condition(left, right, context.outer)))

    def condition(self, left: Source, right: Source, outer: Sequence[Column]) -> Node:
        condition = self.make.link(left.columns, right.columns)
        if self.make.chance(0.08):
            bounds = [self.make.link(left.columns, right.columns, self.make.pick(INEQUALITIES)) for _ in "ab"]
            conjuncts = bounds + [condition] * self.make.chance(0.3)
            return expression(BOOLEAN, "({})", listed(conjuncts, " AND "))
        while self.make.chance(0.28):
            more = self.make.link(left.columns, right.columns)
            if self.make.chance(0.5):
                more = self.make.predicate(Scope([*left.columns, *right.columns], outer), 1)
            condition = expression(
                BOOLEAN, self.make.pick(["({} AND {})"] * 3 + ["({} OR {})"]), condition, more
            )
        return condition

    def lookup(self, left: Source, max_rows: int = 0) -> Source:
        """A join to a table's unique column, which adds no rows however large the table is."""
        # With a constant for a key, every pair of rows may have to be tried.
        has_key = any(column.kind == INTEGER for column in left.columns)
        right = self.table(max(100, left.rows) if has_key else 0)
        if has_key and self.make.chance(0.25):
            right = self.underestimated(self.table(max(max_rows, 100)))
        as_of = ["ASOF", "ASOF LEFT"] * has_key
        kind = self.make.pick(["INNER", "INNER", "INNER", "LEFT", "LEFT", "FULL", *as_of])
        operator = self.make.pick(INEQUALITIES) if "ASOF" in kind else "="
        key = self.make.column(INTEGER, Scope(left.columns))
        more = (
            optional(" AND ", self.make.link(left.columns, right.columns, "="))
            if self.make.chance(0.12)
            else ""
        )
        joined = combine(
            left, kind, right, sql(f" ON {{}} {operator} {{}}{{}}", key, right.identity[0].text, more)
        )
        return replace(joined, rows=left.rows + (right.rows if kind == "FULL" else 0))

    def nearest(self, left: Source, context: Context) -> Source:
        """An ASOF join on keys of any kind. The right side has only its keys, so rows that tie are alike."""
        table = self.table(context.max_rows)
        kinds = {column.kind for column in table.columns} - COMPOUND_KINDS
        keys = [column for column in left.columns if column.kind in kinds]
        if not keys:
            return self.lookup(left)
        keys = [self.make.pick(keys) for _ in range(self.make.pick([1, 2]))]
        items = listed(self.make.column(key.kind, Scope(table.columns)) for key in keys)
        right = self.derived(
            sql("(SELECT {} FROM {})", items, table.text), [key.kind for key in keys], 1, name_columns=True
        )
        comparisons = zip(keys, [f" {self.make.pick(INEQUALITIES)} ", " = "], right.columns, strict=False)
        condition = listed((Node((a.text, operator, b.text)) for a, operator, b in comparisons), " AND ")
        return combine(left, self.make.pick(["ASOF", "ASOF LEFT"]), right, sql(" ON {}", condition))

    def lateral(self, left: Source, room: Context) -> Source:
        if self.make.chance(0.3):
            template, parameter, kinds = self.make.pick(
                [
                    ("unnest({})", LIST, [INTEGER]),
                    ("unnest({}) WITH ORDINALITY", LIST, [INTEGER, INTEGER]),
                    ("range(({} % 4)::BIGINT)", INTEGER, [INTEGER]),
                ]
            )
            call = sql(template, self.make.value(parameter, Scope(left.columns), 1))
            return combine(left, "CROSS", self.derived(call, kinds, 3, name_columns=True), "")
        query = self.query(replace(room.inner(), outer=[*room.outer, *left.columns]))
        right = self.derived(sql("LATERAL ({})", query.text), query.kinds, query.rows)
        return combine(left, self.make.pick(["INNER", "LEFT"]), right, " ON true")


def combine(left: Source, kind: str, right: Source, condition: Text) -> Source:
    sides = (replace(side.text, role="source") for side in (left, right))
    text = sql(f"{{}} {kind} JOIN {{}}{{}}", *sides, condition, role="source")
    if kind in ("SEMI", "ANTI"):
        return replace(left, text=text)
    rows = max(left.rows, 1) * max(right.rows, 1)
    return Source(text, [*left.columns, *right.columns], [*left.identity, *right.identity], rows)
