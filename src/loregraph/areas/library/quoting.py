"""How an article is cited and quoted."""

import re
from bisect import bisect
from itertools import groupby

from loregraph.engine.retrieval.quoter import Quoter, Weights, worth
from loregraph.engine.write.refs import cite
from loregraph.language.english import STOP_WORDS
from loregraph.language.terms import index_terms
from loregraph.model.errors import InvalidInput
from loregraph.model.nodes import Node
from loregraph.store.protocol import Transaction
from loregraph.store.values import Candidate

_LONG_LIST = 10  # entries
_ENTRY = re.compile(r"(?m)^ *[-*+] .*(?:\n +(?![-*+] )\S.*)*|^.+")  # an item with the lines that continue it, or a line
_MARKED = re.compile(r" *(?:[-*+] |\|)")
_RULE = re.compile(r"[ |:-]+")
_FENCE = re.compile(r"(?m)^[ \t>]*(?:```|~~~)")
_LAYOUT = r"a|b|br|div|h\d|hr|img|p|picture|source|span|strong|su[bp]|table|tbody|td|th|tr"
# A passage may start or end inside a tag. Inline code is matched so that it is kept.
_MARKUP = re.compile(rf'(`[^`\n]*`)|</?(?:{_LAYOUT})\b[^<>]*(?:>|\Z)|<!--[^<>]*-->|\A[^<>\n]*" ?/?>')


class ArticleQuoter(Quoter):
    def ref(self, tx: Transaction, node: Node, line: int | None) -> str:
        return cite(tx, node, place_in(node, line) if line else "")

    def text_from(self, node: Node, ref: str) -> str | None:
        page, starts = re.search(r"#page=(\d{1,9})\]?$", ref), node.props.get("page_lines")
        if not page or not starts:
            return super().text_from(node, ref)
        if not 0 < int(page[1]) <= len(starts):
            raise InvalidInput(f"{node.source} ends at page {len(starts)}")
        return "\n".join(node.body.split("\n")[starts[int(page[1]) - 1] - 1 :])

    def heading(self, node: Node, passage: Candidate) -> str:
        """Without the logos and badges that a README has in its title."""
        return re.sub(r"<img [^<>]*>|\[?!\[[^\[\]]*\]\([^()]*\)(?:\]\([^()]*\))?", "", passage.heading).strip(" ›")

    def quotation(self, node: Node, passage: Candidate, weights: Weights) -> str:
        """Cuts a long list to the entries that match, unless the question is about the list as a whole."""
        if _is_banner(node, passage):
            return _without_markup(passage.text)
        entries = _ENTRY.findall(passage.text)
        listed = [at for at in range(len(entries)) if _is_listed(entries, at)]
        if len(listed) < max(_LONG_LIST, len(entries) / 2) or "```" in passage.text:
            return passage.text
        about = " ".join([passage.heading, *(entry for at, entry in enumerate(entries) if at not in listed)])
        known = set(index_terms(about)[0])
        unknown = {term: weight for term, weight in weights.items() if term not in known}
        worths = {at: worth(entries[at], unknown) for at in listed}
        best = max(worths.values())
        if best <= worth(about, weights):
            return passage.text
        lines: list[str] = []
        for is_kept, run in groupby(range(len(entries)), lambda at: worths.get(at, best) > best / 2):
            lines += [entries[at] for at in run] if is_kept else ["⋯"]
        return "\n".join(lines)


def place_in(article: Node, line: int) -> str:
    """Returns what follows an article's name in a citation: its line or page. Other converted text has neither."""
    if starts := article.props.get("page_lines"):
        return f"#page={bisect(starts, line) or 1}"
    return "" if "url" in article.props or "format" in article.props else f":{line}"


def _is_banner(article: Node, passage: Candidate) -> bool:
    """Whether it is HTML that lays out pictures in a Markdown file, and no example of HTML in a block of code."""
    if "<img " not in passage.text or not article.source or not article.source.path.lower().endswith(".md"):
        return False
    end = passage.line + passage.text.count("\n")
    so_far = "\n".join(article.body.split("\n", end)[:end])
    is_fenced = len(_FENCE.findall(so_far)) % 2 or _FENCE.search(passage.text)
    is_indented = not re.search(r"(?m)^<", so_far.rpartition("\n#")[2])
    return not (is_fenced or is_indented)


def _without_markup(text: str) -> str:
    """Keeps the words, with those that stand for a picture."""

    def words(found: re.Match[str]) -> str:
        alt = re.search(r'\salt="([^"]*)"', found[0])
        return found[1] or f" {alt[1] if alt else ''} "

    lines = (" ".join(line.split()) for line in _MARKUP.sub(words, text).split("\n"))
    return "\n".join(line for line, _ in groupby(filter(None, lines)))


def _is_listed(entries: list[str], at: int) -> bool:
    """Whether it is a bullet, a table's row or a line of names. Numbered steps are not: each needs the others."""
    entry = entries[at]
    if any(_RULE.fullmatch(line) for line in entries[at : at + 2]) or re.match(r"\s*\d+[.)] ", entry):
        return False  # as the head of a table
    is_names = not entry[0].isspace() and not entry.endswith(".") and STOP_WORDS.isdisjoint(entry.lower().split())
    return bool(_MARKED.match(entry)) or is_names
