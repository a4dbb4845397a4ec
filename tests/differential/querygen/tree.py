"""SQL text as a tree that knows how it can be made simpler while its answer stays determined."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace


@dataclass(eq=False, slots=True)
class Node:
    """One node may stand in several places, as a grouping key does, and then changes in all at once."""

    parts: tuple[Node | str, ...]
    # Nodes with the same role can stand in for each other, where their names resolve.
    role: str = ""
    # A constant that can stand in for it.
    simplest: str = ""
    # All nodes with this token can be left out together.
    token: object = None

    def __str__(self) -> str:
        return "".join(map(str, self.parts))

    def walk(self) -> Iterator[Node]:
        yield self
        for part in self.parts:
            if isinstance(part, Node):
                yield from part.walk()


Text = Node | str

QUERY = "query"
TOTAL_ORDER = "total order"
LIMIT = "limit"


def sql(template: str, *arguments: Text, role: str = "", simplest: str = "") -> Node:
    """Puts each argument where the template has {}."""
    parts: list[Text] = [""] * (2 * len(arguments) + 1)
    parts[::2] = template.split("{}")
    parts[1::2] = arguments
    return Node(tuple(parts), role, simplest)


def optional(*parts: Text, token: object = None) -> Node:
    return Node(parts, token=token or object())


def listed(items: Iterable[Text], separator: str = ", ") -> Node:
    return Node(tuple(part for item in items for part in (separator, item))[1:])


def part_with_role(node: Node, role: str) -> Node | None:
    return next((part for part in node.parts if isinstance(part, Node) and part.role == role), None)


def without_limit(query: Node) -> Node | None:
    """Nothing if it has none at its top."""
    order = part_with_role(query, TOTAL_ORDER)
    limit = order and part_with_role(order, LIMIT)
    return limit and substitute(query, {order: Node(())})


def substitute(root: Node, replacements: dict[Node, Node]) -> Node:
    done = dict(replacements)

    def visit(node: Node) -> Node:
        if node not in done:
            done[node] = replace(
                node, parts=tuple(visit(p) if isinstance(p, Node) else p for p in node.parts)
            )
        return done[node]

    return visit(root)


def simplifications(root: Node) -> list[Node]:
    """The shorter queries that one step leads to, shortest first. Some will not be valid."""
    nodes = list(dict.fromkeys(root.walk()))
    found = [node for node in nodes if node.role == QUERY]
    for token in dict.fromkeys(node.token for node in nodes if node.token):
        found.append(substitute(root, {node: Node(()) for node in nodes if node.token is token}))
    for node in nodes:
        stand_ins = [inner for inner in node.walk() if node.role and inner.role == node.role][1:4]
        if node.simplest:
            stand_ins.append(Node((node.simplest,)))
        found += [substitute(root, {node: stand_in}) for stand_in in stand_ins]
    by_text = {str(candidate): candidate for candidate in found}
    length = len(str(root))
    return [by_text[text] for text in sorted(by_text, key=len) if len(text) < length]
