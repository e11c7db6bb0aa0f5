"""The part of a long file that a citation points to."""

import re

from loregraph.model.errors import InvalidInput
from loregraph.model.nodes import Node


def from_cited_line(node: Node, ref: str) -> str | None:
    """The body from the line that a ref such as `a.md:120` or `a.pdf#page=3` names, or None for any other ref."""
    if (page := re.search(r"#page=(\d{1,9})\]?$", ref)) and (starts := node.props.get("page_lines")):
        if not 0 < int(page[1]) <= len(starts):
            raise InvalidInput(f"{node.source} ends at page {len(starts)}")
        return "\n".join(node.body.split("\n")[starts[int(page[1]) - 1] - 1 :])
    cited = re.search(r"\.\w+:(\d{1,9})\]?$", ref)
    if not cited or node.origin != "extracted" or "end_line" in node.props:  # code is cited by its symbol
        return None
    lines, first = node.body.split("\n"), node.props.get("line", 1)
    if int(cited[1]) >= first + len(lines):
        raise InvalidInput(f"{node.source} ends at line {first + len(lines) - 1}")
    return "\n".join(lines[max(0, int(cited[1]) - first) :])
