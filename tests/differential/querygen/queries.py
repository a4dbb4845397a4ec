"""Random queries."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import prod
from random import Random

from .expressions import COMPARISONS, Column, Expressions, Scope, expression
from .functions import AGGREGATES, BOOLEAN, INTEGER
from .kinds import Kind
from .reshaping import Reshaping
from .sources import Context, Query, Source, Sources
from .storage import StoredTable
from .tree import LIMIT, QUERY, TOTAL_ORDER, Node, Text, listed, optional, sql
from .windows import Windows

MAX_ROWS = 30_000
MAX_RESULT_ROWS = 400


@dataclass(frozen=True)
class Shape:
    """The columns that a query must give. Each but the first can be left out by its token."""

    kinds: Sequence[Kind]
    tokens: Sequence[object]

    @staticmethod
    def of(kinds: Sequence[Kind]) -> "Shape":
        return Shape(kinds, [object() for _ in kinds])

    def listed(self, items: Sequence[Text]) -> Node:
        rest = (
            optional(", ", item, token=token) for item, token in zip(items[1:], self.tokens[1:], strict=True)
        )
        return Node((items[0], *rest))


class Queries:
    def __init__(self, random: Random, tables: Sequence[StoredTable]) -> None:
        self.make = Expressions(random)
        self.sources = Sources(self.make, tables, self.query, lambda context: self.reshaping.source(context))
        self.reshaping = Reshaping(self.make, self.sources)
        self.max_rows = max(MAX_ROWS, tables[-1].table.rows)

    def next(self) -> Node:
        self.sources.repeatable.clear()
        context = Context(depth=self.make.pick([0, 1, 1, 1, 2, 2]), max_rows=self.max_rows)
        if self.make.chance(0.8):
            return self.query(context, max_result_rows=MAX_RESULT_ROWS).text
        query = self.query(context)
        return query.text if query.rows <= MAX_RESULT_ROWS else self.summary(query)

    def summary(self, query: Query) -> Node:
        """Every row of a long answer counts towards this, where a limit would show only the first few."""
        items = []
        for i, kind in enumerate(query.kinds):
            if ("sum({}){}", kind) in AGGREGATES.get(kind, ()):
                items.append(optional(f", count(c{i}), sum(c{i})"))
            else:
                items.append(optional(f", min(c{i}), max(c{i}), sum(strlen(c{i}::VARCHAR))"))
        return sql("SELECT count(*){} FROM ({})", Node(tuple(items)), query.text, role=QUERY)

    def query(
        self, context: Context, shape: Shape | None = None, max_result_rows: int | None = None
    ) -> Query:
        if self.make.chance(0.04):
            return self.page(context, shape)
        max_result_rows = max_result_rows or self.max_rows
        prefix: Text = ""
        if context.depth > 0 and self.make.chance(0.12):
            prefix, context = self.with_clause(context)
        if self.make.chance(0.12):
            body, shape = self.set_operation(context, shape)
        else:
            body, shape = self.select(context, shape)

        order: Text = ""
        rows = body.rows
        if rows > max_result_rows or self.make.chance(0.2):
            limit: Text = ""
            if rows > max_result_rows or self.make.chance(0.7):
                count = self.make.pick([1, 1, 2, 3, 5, 10, 50] if rows <= max_result_rows else [10, 100, 300])
                limit, rows = self.limit(count, rows), count
            order = replace(optional(self.order_by(shape), limit), role=TOTAL_ORDER)
        return Query(Node((prefix, body.text, order), role=QUERY), shape.kinds, rows)

    def limit(self, count: int, rows: int) -> Node:
        offset = self.make.pick(["", "", "", "", " OFFSET 2", f" OFFSET {rows // 20}"])
        return replace(optional(f" LIMIT {0 if self.make.chance(0.02) else count}{offset}"), role=LIMIT)

    def page(self, context: Context, shape: Shape | None) -> Query:
        """A stretch of rows in the order that their files have."""
        tables = [
            self.sources.table(context.max_rows, in_order=True) for _ in range(self.make.pick([1, 1, 2]))
        ]
        shape = shape or Shape.of([self.make.kind_in(tables[0].columns) for _ in range(4)])
        selects = []
        for table in tables:
            scope = Scope(table.columns)
            items = [
                sql(f"{{}} AS c{i}", self.make.value(kind, scope, 1)) for i, kind in enumerate(shape.kinds)
            ]
            where = self.where(table, Context(depth=0, max_rows=0))
            selects.append(sql("SELECT {} FROM {}{}", shape.listed(items), table.text, where))
        count = self.make.pick([1, 3, 10, 50])
        order = Node((self.limit(count, 4 * tables[0].rows),), role=TOTAL_ORDER)
        return Query(Node((listed(selects, " UNION ALL "), order), role=QUERY), shape.kinds, count)

    def order_by(self, shape: Shape) -> Node:
        return sql(
            " ORDER BY {}", shape.listed([f"c{i}{self.make.direction()}" for i in range(len(shape.kinds))])
        )

    def with_clause(self, context: Context) -> tuple[Node, Context]:
        name = self.sources.new_name("cte")
        inner = replace(context.inner(), max_rows=min(context.max_rows, 150))
        is_recursive = self.make.chance(0.2)
        query = self.recursion(name, inner) if is_recursive else self.query(inner)
        hint = optional(self.make.pick(["", "", "MATERIALIZED ", "NOT MATERIALIZED "]))
        clause = optional(
            "WITH RECURSIVE " if is_recursive else "WITH ", name, " AS ", hint, "(", query.text, ") "
        )
        return clause, replace(context, ctes=[*context.ctes, (name, query)])

    def recursion(self, name: str, context: Context) -> Query:
        """A walk along a table's ids for a few rounds, which c0 counts."""
        start = self.sources.table(12)
        step = self.sources.table(100)
        first = self.make.value(INTEGER, Scope(start.columns, context.outer), 1)
        following = self.make.value(INTEGER, Scope([*step.columns, Column(f"{name}.c1", INTEGER)]), 1)
        text = sql(
            f"SELECT 0 AS c0, {{}}::BIGINT AS c1 FROM {{}} UNION {self.make.pick(['', 'ALL '])}"
            f"SELECT c0 + 1, {{}}::BIGINT FROM {name} JOIN {{}} ON c1 = {{}} WHERE c0 < 3",
            *(first, start.text, following, step.text, step.identity[0].text),
        )
        return Query(text, [INTEGER, INTEGER], 4 * start.rows)

    def set_operation(self, context: Context, shape: Shape | None) -> tuple[Query, Shape]:
        inner = replace(context, depth=max(context.depth - 1, 0))
        left, shape = self.select(inner, shape)
        right = self.query(inner, shape)
        operator = self.make.pick(["UNION", "UNION", "INTERSECT", "EXCEPT"]) + self.make.pick(["", " ALL"])
        if operator.startswith("UNION") and self.make.chance(0.1):
            operator += " BY NAME"
        text = sql(f"({{}}) {operator} ({{}})", replace(left.text, role=QUERY), right.text, role=QUERY)
        return Query(text, shape.kinds, left.rows + right.rows), shape

    def select(self, context: Context, shape: Shape | None, one_row: bool = False) -> tuple[Query, Shape]:
        source = self.sources.joined(context)
        where = self.where(source, context)
        grouping: Text = ""
        if one_row or self.make.chance(0.35 if source.rows < MAX_RESULT_ROWS else 0.6):
            grouping, source = self.group(source, shape, one_row)
        scope = self.scope(source, context)
        shape = shape or Shape.of(
            [self.make.kind_in(source.columns) for _ in range(self.make.pick([1, 2, 2, 3, 4]))]
        )

        windows = (
            Windows(self.make, scope, source.identity) if not one_row and self.make.chance(0.2) else None
        )
        items = [
            sql(
                f"{{}} AS c{i}",
                windows.call(kind) if windows and self.make.chance(0.5) else self.make.value(kind, scope),
            )
            for i, kind in enumerate(shape.kinds)
        ]
        qualify = optional(" QUALIFY ", windows.top_rows()) if windows and self.make.chance(0.3) else ""
        distinct = optional("DISTINCT ") if self.make.chance(0.12) else ""
        text = sql(
            "SELECT {}{} FROM {}{}{}{}", distinct, shape.listed(items), source.text, where, grouping, qualify
        )
        if not one_row and self.make.chance(0.03):
            first_of_each = "SELECT * FROM (SELECT DISTINCT ON (c0) * FROM ({}){})"
            text = sql(first_of_each, replace(text, role=QUERY), self.order_by(shape), role=QUERY)
        return Query(text, shape.kinds, source.rows), shape

    def scope(self, source: Source, context: Context) -> Scope:
        inner = replace(context.inner(), max_rows=context.max_rows // max(source.rows, 1))
        return Scope(
            source.columns, context.outer, partial(self.subquery, inner) if context.depth > 0 else None
        )

    def where(self, source: Source, context: Context) -> Text:
        conditions = [
            self.make.predicate(self.scope(source, context))
            for _ in range(self.make.pick([0, 0, 0, 1, 1, 1, 2]))
        ]
        if context.outer and self.make.chance(0.7):
            conditions.append(self.make.link(source.columns, context.outer))
        if not conditions:
            return ""
        first, *rest = reversed(conditions)
        return optional(" WHERE ", first, *(optional(" AND ", condition) for condition in rest))

    def group(self, source: Source, shape: Shape | None, one_row: bool) -> tuple[Node, Source]:
        """The clauses, and `source` with the columns that can be named after them."""
        scope = Scope(source.columns)
        keys = [
            self.group_key(source) for _ in range(0 if one_row else self.make.pick([0, 1, 1, 1, 2, 2, 3]))
        ]
        kinds = [INTEGER, self.make.kind_in(source.columns), *(shape.kinds if shape else ())]
        columns = keys + [Column(self.make.aggregate(kind, scope), kind) for kind in kinds]

        texts = [key.text for key in keys]
        grouping = listed(texts) if keys else sql("()")
        if keys and self.make.chance(0.25):
            sets = [sql("({})", listed(text for text in texts if self.make.chance(0.5))) for _ in range(2)]
            forms = [sql("ROLLUP ({})", grouping), sql("CUBE ({})", grouping)]
            grouping = self.make.pick([*forms, sql("GROUPING SETS (({}), {})", grouping, listed(sets))])
            columns.append(Column(sql("grouping({})", listed(texts)), INTEGER))
        having = optional(" HAVING ", self.make.predicate(Scope(columns))) if self.make.chance(0.12) else ""
        rows = min(source.rows, prod((key.values or source.rows) + 1 for key in keys)) + 1
        clause = sql(" GROUP BY {}", grouping) if keys or one_row else ""
        return Node((clause, having)), Source(source.text, columns, columns, rows)

    def group_key(self, source: Source) -> Column:
        diverse = [column for column in source.columns if (column.values or 0) > 10_000]
        column = self.make.pick(diverse if diverse and self.make.chance(0.4) else source.columns)
        if column.kind == INTEGER and self.make.chance(0.3):
            template, values = self.make.pick([("({} % 3)", 5), ("({} // 4)", column.values)])
            return Column(sql(template, column.text), INTEGER, values)
        return column

    def subquery(self, context: Context, kind: Kind, scope: Scope) -> Node:
        # Of a grouped query's columns, only plain keys can be named in a subquery.
        visible = [column for column in (*scope.columns, *scope.outer) if isinstance(column.text, str)]
        context = replace(context, outer=visible if self.make.chance(0.75) else ())
        if kind == BOOLEAN and self.make.chance(0.45):
            return expression(
                kind, self.make.pick(["(EXISTS ({}))", "(NOT EXISTS ({}))"]), self.query(context).text
            )
        if kind == BOOLEAN:
            compared = self.make.kind_in(scope.columns)
            comparison = self.make.pick(COMPARISONS)
            operator = self.make.pick(
                ["IN", "IN", "NOT IN", f"{comparison} ANY", f"{comparison} ALL", comparison]
            )
            right = (
                self.scalar(context, compared)
                if operator == comparison
                else self.query(context, Shape.of([compared])).text
            )
            return expression(
                kind, f"({{}} {operator} ({{}}))", self.make.value(compared, scope.local(), 1), right
            )
        return expression(kind, "({})", self.scalar(context, kind))

    def scalar(self, context: Context, kind: Kind) -> Node:
        """A query of one column and at most one row."""
        if context.outer and self.make.chance(0.15):
            table = self.sources.table(max(context.max_rows, 100))
            value = self.make.value(kind, Scope(table.columns), 1)
            key = self.make.column(INTEGER, Scope(context.outer))
            return sql("SELECT {} FROM {} WHERE {} = {}", value, table.text, table.identity[0].text, key)
        if self.make.chance(0.5):
            source = self.sources.joined(context)
            # Nothing may stand in for the aggregate, which alone makes it one row.
            aggregate = Node(self.make.aggregate(kind, Scope(source.columns)).parts)
            return sql("SELECT {} FROM {}{}", aggregate, source.text, self.where(source, context))
        one_row = self.make.chance(0.4)
        query, shape = self.select(context, Shape.of([kind]), one_row)
        return query.text if one_row else sql("{}{} LIMIT 1", query.text, self.order_by(shape))
