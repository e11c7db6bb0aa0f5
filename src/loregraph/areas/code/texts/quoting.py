"""How a text file is cited and quoted: by the passages that match, with their lines numbered."""

import textwrap
from collections.abc import Collection, Sequence

from loregraph.engine.retrieval.quoter import Excerpter, Weights, worth
from loregraph.engine.write.refs import cite
from loregraph.language.passages import split
from loregraph.language.quoting import defuse, quote
from loregraph.language.tokens import count_tokens
from loregraph.model.nodes import Node, Passage
from loregraph.store.protocol import Transaction
from loregraph.store.values import Candidate

_LONGEST_LINE, _LONGEST_LISTED = 200, 90  # characters
_SHORT_FILE = 40  # lines
_MOST_PASSAGES = 4
_AROUND = 10  # lines on either side of one that the question names
_FEWEST_LINES, _SHORT_PASSAGE = 2, 3


class TextQuoter(Excerpter):
    def heading(self, node: Node, passage: Candidate) -> str:
        return passage.heading.removeprefix(node.title).removeprefix(" › ")

    def cited_line(self, node: Node, passage: Candidate, lines: Sequence[int]) -> int:
        return min(lines[0], node.props["end_line"]) if lines else passage.line

    def from_line(self, tx: Transaction, node: Node, line: int) -> tuple[str, Passage]:
        line = max(1, min(line, node.props["end_line"]))
        text = next((one.text for one in split(node.body.split("\n", line - 1)[-1])), "")
        return cite(tx, node, f":{line}"), Passage(text, node.title, line)

    def one_line(self, node: Node, passage: Candidate, weights: Weights) -> str:
        """Returns the name of the passage, and its line that holds most of the question."""
        lines = [line for line in passage.text.split("\n") if any(map(str.isalnum, line))]
        best = " ".join(max(lines, key=lambda line: worth(line, weights), default=node.title).split())
        name = self.heading(node, passage).rpartition(" › ")[2]
        line = best if name in best or ", " in name else f"{name} ⋯ {best}"
        return line if len(line) <= _LONGEST_LISTED else f"{line[:_LONGEST_LISTED].rsplit(' ', 1)[0]} …"

    def whole(self, node: Node, room: int) -> str:
        if node.props["end_line"] > _SHORT_FILE or not node.body:
            return ""
        lines = _lines_of(node)
        quoted = _quoted(lines, lines.keys())
        return quoted if count_tokens(quoted) <= room else ""

    def excerpt(self, node: Node, passages: Sequence[Candidate], weights: Weights, room: int, lines: list[int]) -> str:
        """Returns the best passages that fit. If the first does not, its lines that hold most of the question."""
        texts = _lines_of(node)
        spans = [range(line - _AROUND, line + _AROUND + 1) for line in lines]
        least = worth(passages[0].text, weights)
        best = [one for one in passages if one.heading == passages[0].heading or worth(one.text, weights) >= least]
        spans = spans or [range(one.line, one.line + one.text.count("\n") + 1) for one in best]
        if len(spans[0]) < _SHORT_PASSAGE:  # such as a workflow's name, which says little without what follows
            spans[0] = range(spans[0].start, spans[0].start + 2 * _AROUND)
        first, *others = ([at for at in span if at in texts] for span in spans[:_MOST_PASSAGES])
        if lines:
            first.sort(key=lambda at: abs(at - lines[0]))
        else:
            first[1:] = sorted(first[1:], key=lambda at: -worth(texts[at], weights))
        chosen = list(first)
        while chosen and count_tokens(_quoted(texts, chosen)) > room:
            del chosen[-max(1, len(chosen) // 8) :]
        if len(chosen) < min(_FEWEST_LINES, len(first)) or not chosen:
            return ""
        for more in others if chosen == first else ():
            if count_tokens(_quoted(texts, {*chosen, *more})) <= room:
                chosen += more
        return _quoted(texts, set(chosen))


def _lines_of(node: Node) -> dict[int, str]:
    """Those that are not blank, by number."""
    lines = enumerate((" ".join(line.splitlines()).rstrip() for line in defuse(node.body).split("\n")), 1)
    return {at: line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]}…" for at, line in lines if line}


def _quoted(lines: dict[int, str], chosen: Collection[int]) -> str:
    """With a mark wherever lines are left out, but for those before the first."""
    numbers, last = sorted(chosen), next(reversed(lines))
    width, shown = len(str(numbers[-1])), []
    for at, text in zip(numbers, textwrap.dedent("\n".join(lines[at] for at in numbers)).split("\n"), strict=True):
        shown.append(f"{at:>{width}} {text}")
        following = next((later for later in range(at + 1, last + 1) if later in lines), at)
        if following not in chosen:
            shown.append("⋯")
    return quote("\n".join(shown))
