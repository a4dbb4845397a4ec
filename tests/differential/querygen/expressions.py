"""Random scalar expressions and aggregate calls."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import TypeVar

from .functions import AGGREGATES, BOOLEAN, DECIMAL, FUNCTIONS, INTEGER, LIST, STRUCT, TEXT, Form
from .kinds import COMPOUND_KINDS, Kind, word
from .tables import random_type
from .tree import Node, Text, listed, optional, sql

T = TypeVar("T")

COMPARISONS = ["=", "=", "<>", "<", "<=", ">", ">="]
SIMPLEST = {kind: f"NULL::{kind}" for kind in Kind} | {
    INTEGER: "1",
    DECIMAL: "0.25",
    TEXT: "'a'",
    BOOLEAN: "true",
}


@dataclass(frozen=True)
class Column:
    text: Text
    kind: Kind
    values: int | None = None  # At most so many are distinct, if that is known.


@dataclass(frozen=True)
class Scope:
    columns: Sequence[Column]
    outer: Sequence[Column] = ()
    # Makes a subquery of some kind in this scope, where one is allowed.
    subquery: Callable[[Kind, Scope], Node] | None = None

    def local(self) -> Scope:
        """An aggregate of outer columns alone would belong to the outer query."""
        return replace(self, outer=(), subquery=None)


def expression(kind: Kind, template: str, *arguments: Text) -> Node:
    return sql(template, *arguments, role=kind, simplest=SIMPLEST[kind])


def quoted(text: str) -> str:
    """On one line, as a test file needs it."""
    literal = "'" + text.replace("'", "''") + "'"
    return "(" + literal.replace("\r\n", "' || chr(13) || chr(10) || '") + ")" if "\n" in text else literal


class Expressions:
    def __init__(self, random: Random) -> None:
        self.random = random

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def pick(self, options: Sequence[T]) -> T:
        return self.random.choice(options)

    def kind_in(self, columns: Sequence[Column]) -> Kind:
        return self.pick(columns).kind if columns else self.pick(list(Kind))

    def literal(self, kind: Kind) -> Node:
        text = f"NULL::{kind}" if self.chance(0.04) else self.constant(kind)
        return expression(kind, "{}", text)

    def constant(self, kind: Kind) -> str:
        n = self.pick([0, 1, 1, 2, 2, 3, 4, 5, 7, 10, 18, -1])
        type_ = random_type(self.random, kind)
        text = type_.spell(n)
        if kind in (INTEGER, DECIMAL, BOOLEAN) or (kind == Kind.EDGE_INTEGER and self.chance(0.5)):
            return f"({text})" if text.startswith("-") else text
        if kind == LIST:
            return f"[{n // 4}]"
        if kind == STRUCT:
            return f"struct_pack(n := {n // 2}, s := '{word(n)}')"
        return quoted(text) if kind == TEXT else type_.cast(quoted(text))

    def column(self, kind: Kind, scope: Scope) -> Node:
        """A literal, if the scope has no column of this kind."""
        for columns in (scope.outer if self.chance(0.2) else (), scope.columns, scope.outer):
            if fitting := [column for column in columns if column.kind == kind]:
                return expression(kind, "{}", self.pick(fitting).text)
        return self.literal(kind)

    def value(self, kind: Kind, scope: Scope, depth: int = 2) -> Node:
        if kind == BOOLEAN and depth > 0 and self.chance(0.7):
            return self.predicate(scope, depth)
        if depth == 0 or self.chance(0.62):
            return self.literal(kind) if self.chance(0.06) else self.column(kind, scope)
        if scope.subquery and self.chance(0.25):
            return scope.subquery(kind, scope)
        conditionals: list[Form] = [
            ("CASE WHEN {} THEN {} ELSE {} END", [BOOLEAN, kind, kind]),
            ("CASE WHEN {} THEN {} END", [BOOLEAN, kind]),
            ("CASE WHEN {} THEN NULL ELSE {} END", [BOOLEAN, kind]),
            ("coalesce({}, {})", [kind, kind]),
            ("nullif({}, {})", [kind, kind]),
            ("greatest({}, {})", [kind, kind]),
        ]
        form = self.pick(conditionals) if self.chance(0.4) else self.function(kind, scope)
        return self.call(kind, form, scope, depth)

    def function(self, kind: Kind, scope: Scope) -> Form:
        """One that has columns to work on, if there is any."""
        kinds = {BOOLEAN, *(column.kind for column in scope.columns)}
        return self.pick([form for form in FUNCTIONS[kind] if kinds.issuperset(form[1])] or FUNCTIONS[kind])

    def call(self, kind: Kind, form: Form, scope: Scope, depth: int) -> Node:
        template, parameters = form
        return expression(
            kind, template, *(self.value(parameter, scope, depth - 1) for parameter in parameters)
        )

    def predicate(self, scope: Scope, depth: int = 2) -> Node:
        if scope.subquery and self.chance(0.3):
            return scope.subquery(BOOLEAN, scope)
        if self.chance(0.3):
            return self.call(BOOLEAN, self.function(BOOLEAN, scope), scope, depth)
        kind = self.kind_in(scope.columns)
        negation = self.pick(["", "NOT "])
        if self.chance(0.03):
            members = listed(self.literal(kind) for _ in range(self.pick([6, 20])))
            return expression(BOOLEAN, f"({{}} {negation}IN ({{}}))", self.value(kind, scope, 0), members)
        template = self.pick(
            [
                *(f"({{}} {comparison} {{}})" for comparison in COMPARISONS[1:]),
                f"({{}} IS {negation}NULL)",
                f"({{}} IS {negation}DISTINCT FROM {{}})",
                f"({{}} {negation}BETWEEN {{}} AND {{}})",
                f"({{}} {negation}IN ({{}}, {{}}, {{}}))",
            ]
        )
        others = [
            self.literal(kind) if self.chance(0.65) else self.value(kind, scope, depth - 1)
            for _ in range(template.count("{}") - 1)
        ]
        return expression(BOOLEAN, template, self.value(kind, scope, depth - 1), *others)

    def link(self, left: Sequence[Column], right: Sequence[Column], operator: str = "") -> Node:
        """A comparison between two sides, as a join or a correlation has."""
        shared = [column for column in left if any(column.kind == other.kind for other in right)]
        kind = self.kind_in(shared)
        operator = operator or self.pick(["="] * 14 + ["IS NOT DISTINCT FROM", *COMPARISONS])
        sides = [self.value(kind, Scope(side), depth=int(self.chance(0.3))) for side in (left, right)]
        self.random.shuffle(sides)
        return expression(BOOLEAN, f"({{}} {operator} {{}})", *sides)

    def direction(self) -> str:
        return self.pick(["", "", " DESC"]) + self.pick(["", "", "", " NULLS FIRST"])

    def aggregate(self, kind: Kind, scope: Scope, over: Text = "") -> Node:
        scope = scope.local()
        after = listed(
            [optional(" FILTER (WHERE ", self.predicate(scope, 1), ")") if self.chance(0.15) else "", over],
            "",
        )
        distinct = optional("DISTINCT ") if self.chance(0.2) else ""
        if kind == INTEGER and self.chance(0.25):
            return expression(kind, "count(*){}", after)
        if kind in (TEXT, LIST) and not over and self.chance(0.4):
            element = (
                self.value(TEXT, scope, 1)
                if kind == TEXT
                else sql("({} % 9)::INTEGER", self.value(INTEGER, scope, 1))
            )
            call = "string_agg({}{}, '|' ORDER BY {}{}){}" if kind == TEXT else "list({}{} ORDER BY {}{}){}"
            return expression(kind, call, distinct, element, element, self.direction(), after)
        if not over and self.chance(0.1) and any(column.kind == kind for column in scope.columns):
            return self.ordered_selection(kind, scope, after)
        selections = [(f"{name}({{}}){{}}", kind) for name in ("min", "max")]
        if kind not in COMPOUND_KINDS and self.chance(0.3):
            selections.append(("quantile_disc({}, 0.5){}", kind))
        template, parameter = self.pick([*AGGREGATES.get(kind, ()), *selections])
        argument = self.value(parameter or self.kind_in(scope.columns), scope, 1)
        return expression(kind, template, listed([distinct, argument], ""), after)

    def ordered_selection(self, kind: Kind, scope: Scope, after: Text) -> Node:
        """The value itself is the last key, so that rows which tie agree in it."""
        value, key = (self.column(each, scope) for each in (kind, self.kind_in(scope.columns)))
        if self.chance(0.4):
            name = self.pick(["arg_min", "arg_max"])
            return expression(kind, name + "({}, row({}, {})){}", value, key, value, after)
        name = self.pick(["first", "last", "any_value"])
        return expression(kind, name + "({} ORDER BY {}{}, {}){}", value, key, self.direction(), value, after)
