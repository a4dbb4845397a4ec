"""Finds the examples in a Markdown page: every fenced block, with the output that is shown for it."""

import re
import textwrap
from dataclasses import dataclass

OPENING = re.compile(r"[ >]*(```+|~~~+)\s*(.*)")


@dataclass
class Example:
    line: int
    language: str
    source: str
    shown: str | None = None


def examples_in(page):
    """A `text` block is the output of the block just above it. Any other comes back as an example."""
    examples = []
    may_be_output = False
    lines = enumerate(page.splitlines(), start=1)
    for number, line in lines:
        opening = OPENING.fullmatch(line)
        if not opening:
            may_be_output = may_be_output and not line.strip()
            continue
        fence, language = opening.groups()
        body = ""
        for _, inner in lines:
            if inner.strip() == fence:
                break
            body += inner + "\n"
        else:
            raise ValueError(f"the block at line {number} is never closed")
        if language == "text" and may_be_output:
            examples[-1].shown = textwrap.dedent(body)
            may_be_output = False
        else:
            examples.append(Example(number, language, textwrap.dedent(body)))
            may_be_output = True
    return examples


def matches(shown, output):
    """`...` stands for any text. Spaces at the ends of lines do not count."""

    def trimmed(text):
        return "\n".join(line.rstrip() for line in text.strip("\n").splitlines())

    pattern = ".*?".join(map(re.escape, trimmed(shown).split("...")))
    return re.fullmatch(pattern, trimmed(output), re.DOTALL) is not None
