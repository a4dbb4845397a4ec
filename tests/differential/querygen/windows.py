"""Random calls of window functions."""

from collections.abc import Sequence

from .expressions import Column, Expressions, Scope, expression
from .functions import DOUBLE, INTEGER
from .kinds import Kind
from .tree import Node, Text, listed, optional, sql

# The kinds of key that a RANGE frame can measure, with distances of their sort.
DISTANCES = {
    Kind.DECIMAL: ["0", "0.25", "1.5"],
    Kind.DOUBLE: ["0", "0.25", "1.5"],
    Kind.DATE: ["INTERVAL 13 DAY", "INTERVAL 1 MONTH"],
    Kind.TIMESTAMP: ["INTERVAL 7 HOUR", "INTERVAL 1 DAY"],
    Kind.ZONED: ["INTERVAL 35 MINUTE", "INTERVAL 2 HOUR"],
}
COUNTS = ["0", "1", "1", "2", "5", "70"]


class Windows:
    """Makes the calls of one SELECT. Rows that agree in `identity` agree in every column."""

    def __init__(self, expressions: Expressions, scope: Scope, identity: Sequence[Column]) -> None:
        self.make = expressions
        self.scope = scope.local()
        self.identity = identity
        # Two such calls could each number a pair of identical rows the other way round.
        self.has_positional_call = False

    def call(self, kind: Kind) -> Node:
        if not self.has_positional_call and self.make.chance(0.5):
            self.has_positional_call = True
            return self.positional_call(kind)
        if kind == INTEGER and self.make.chance(0.4):
            return expression(kind, self.make.pick(["rank(){}", "dense_rank(){}"]), self.over(self.keys(1)))
        if kind == INTEGER and self.make.chance(0.1):
            return expression(kind, "count(*) OVER ()")
        if kind == DOUBLE and self.make.chance(0.3):
            name = self.make.pick(["percent_rank", "cume_dist"])
            return expression(kind, f"round({name}(){{}} * 64)", self.over(self.keys(1)))
        if self.make.chance(0.3):
            return self.make.aggregate(kind, self.scope, self.over([]))
        if self.make.chance(0.4):
            return self.make.aggregate(kind, self.scope, self.over_range())
        return self.make.aggregate(kind, self.scope, self.over(self.keys(1), self.frame("GROUPS")))

    def top_rows(self) -> Node:
        """A condition for QUALIFY."""
        if self.has_positional_call or self.make.chance(0.4):
            number = sql(self.make.pick(["rank(){}", "dense_rank(){}"]), self.over(self.keys(1)))
        else:
            number = sql("row_number(){}", self.over(self.total_order()))
        return sql("{}{}", number, self.make.pick([" = 1", " <= 2", " < 4", " = 2", " > 1"]))

    def positional_call(self, kind: Kind) -> Node:
        """One that depends on the order among peers."""
        order = self.total_order()
        if kind == INTEGER and self.make.chance(0.4):
            return expression(kind, self.make.pick(["row_number(){}", "ntile(3){}"]), self.over(order))
        if self.make.chance(0.4):
            return self.make.aggregate(kind, self.scope, self.over(order, self.frame("ROWS")))
        call = self.make.pick(
            ["lag({}", "lead({}", "lag({}, 2", "first_value({}", "last_value({}", "nth_value({}, 2"]
        )
        nulls = optional(" IGNORE NULLS") if self.make.chance(0.3) else ""
        over = self.over(order, self.frame("ROWS") if "value" in call else "")
        return expression(kind, call + "{}){}", self.make.value(kind, self.scope, 1), nulls, over)

    def key(self) -> Node:
        return self.make.value(self.make.kind_in(self.scope.columns), self.scope, 1)

    def keys(self, at_least: int) -> list[Node]:
        return [
            sql("{}{}", self.key(), self.make.direction()) for _ in range(at_least + self.make.chance(0.4))
        ]

    def total_order(self) -> list[Node]:
        return self.keys(0) + [sql("{}{}", column.text, self.make.direction()) for column in self.identity]

    def over(self, order: Sequence[Node], frame: Text = "") -> Node:
        keys = [self.key() for _ in range(self.make.pick([0, 1, 1, 2]))]
        partition = optional("PARTITION BY ", listed(keys), " ") if keys else ""
        return sql(" OVER ({}{}{})", partition, sql("ORDER BY {}", listed(order)) if order else "", frame)

    def over_range(self) -> Node:
        kind = self.make.kind_in(self.scope.columns)
        if kind in DISTANCES:
            key = self.make.column(kind, self.scope)
        else:
            key = sql("{}::BIGINT", self.make.value(INTEGER, self.scope, 1))
        frame = self.frame("RANGE", DISTANCES.get(kind, COUNTS))
        return self.over([sql("{}{}", key, self.make.direction())], frame)

    def frame(self, unit: str, distances: Sequence[str] = COUNTS) -> Node:
        bounds = ["UNBOUNDED PRECEDING", "{} PRECEDING", "CURRENT ROW", "{} FOLLOWING", "UNBOUNDED FOLLOWING"]
        start = self.make.random.randrange(4)
        end = self.make.random.randrange(max(start, 1), 5)
        first, last = (bounds[i].format(self.make.pick(distances)) for i in (start, end))
        excluded = self.make.pick(["CURRENT ROW", "GROUP", "TIES"])
        exclusion = optional(f" EXCLUDE {excluded}") if self.make.chance(0.25) else ""
        return optional(f" {unit} BETWEEN {first} AND {last}", exclusion)
