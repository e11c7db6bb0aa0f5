"""The text of a PDF, with a heading for each page."""

import re
import threading
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from itertools import accumulate

import pypdfium2 as pdfium

from loregraph.areas.library.articles import Converted
from loregraph.engine.manifest import File
from loregraph.language.decoding import clean
from loregraph.model import limits
from loregraph.model.errors import InvalidInput

_TURN = threading.Lock()  # PDFium is not safe to share between threads
_ENCRYPTED = (4, 5)  # its codes for a password and for a scheme of security
_LETTERS = str.maketrans({"\ufffe": "", "\x02": "", "\r": "", "\x0c": "", "\xad": "", "ﬁ": "fi", "ﬂ": "fl", "ﬀ": "ff"})
_LETTERS |= str.maketrans({"−": "-", "˜": "~"})  # as typesetters write them in commands
_MARKUP = re.compile(r"^(?=#|```|~~~|<|[=-]+$)|(?=\[\[)", re.MULTILINE)
_NUMBERED_HEADING = re.compile(r"^(\d+(?:\.\d+)+\.? [A-Z][^\n]{0,60}(?<![.,;:]))$", re.MULTILINE)
_LEADER = re.compile(r"(?: ?\.){5,} ?")
_REPEATED = 3


def converted(file: File) -> Converted:
    with _TURN:
        try:
            with closing(pdfium.PdfDocument(file.location)) as pdf:
                pages, about, marks = _pages(pdf), pdf.get_metadata_dict(), _bookmarks(pdf)
        except pdfium.PdfiumError as error:
            encrypted = getattr(error, "err_code", None) in _ENCRYPTED
            raise InvalidInput("it is encrypted" if encrypted else "it is cut off or damaged, or is no PDF") from None
    empty = [number for number, lines in enumerate(pages, 1) if not lines]
    if len(empty) == len(pages):
        raise InvalidInput("it has no text, and is probably scanned; run it through OCR first")
    if 5 * len(empty) > len(pages):
        file.warnings.append(f"{len(empty):,} of its {len(pages):,} pages have no text, and may be scanned")
    title = about.get("Title", "").strip()
    title = "" if re.search(r"(?i)^untitled|\.(?:docx?|dvi|tex|pdf|indd)$", title) else title
    parts, section = [], ""
    for at, lines in enumerate(_without_margins(pages)):
        pieces = _sections(lines, section, marks.get(at, ()))
        parts.append("".join(_headed(at + 1, *piece) for piece in pieces if piece[1]) or "\n")
        section = marks[at][-1] if at in marks else section
    first_lines = list(accumulate((part.count("\n") for part in parts), initial=1))[:-1]
    date = re.sub(r"^(?:D:)?(\d{4})(\d\d)(\d\d).*", r"\1-\2-\3", about.get("CreationDate", ""))
    props = {"format": "pdf", "pages": len(pages), "page_lines": first_lines}
    return Converted("".join(parts), title, about.get("Author", ""), date, about.get("Subject", ""), props)


def _pages(pdf: pdfium.PdfDocument) -> list[list[str]]:
    pages, size = [], 0
    for number in range(len(pdf)):
        with closing(pdf[number]) as page, closing(page.get_textpage()) as words:
            text = clean(words.get_text_range().translate(_LETTERS))
        pages.append([line for line in map(str.strip, text.splitlines()) if line])
        if (size := size + len(text)) > limits.BODY_CHARACTERS:
            raise InvalidInput(f"it has more than {limits.BODY_CHARACTERS:,} characters of text; split it")
    return pages


def _bookmarks(pdf: pdfium.PdfDocument) -> dict[int, list[str]]:
    """By page."""
    found: dict[int, list[str]] = {}
    for mark in pdf.get_toc():
        if (place := mark.get_dest()) and (page := place.get_index()) is not None:
            found.setdefault(page, []).append(" ".join(mark.get_title().split())[:120])
    return found


def _sections(lines: list[str], before: str, marks: Sequence[str]) -> list[tuple[str, list[str]]]:
    """A page, cut where its bookmarks' titles stand. What may lie under a title that was not found gets none."""
    pieces, keys = [(before, lines)], [_key(line) for line in lines] if marks else []
    for mark in marks:
        name, rest = pieces.pop()
        if (key := _key(mark)) in keys[1 if pieces else 0 :]:
            at = keys.index(key, 1 if pieces else 0)
            pieces += [(name, rest[:at]), (mark, rest[at:])]
            keys = keys[at:]
        else:
            pieces.append((mark if len(marks) == 1 else "", rest))
    return pieces


def _key(title: str) -> str:
    return re.sub(r"^(?:chapter |appendix )?(?:[a-z]?[\d.]+ )?|\W", "", title.casefold())


def _headed(page: int, section: str, lines: list[str]) -> str:
    text = _NUMBERED_HEADING.sub(r"\n\1\n", _MARKUP.sub(r"\\", _LEADER.sub(" … ", "\n".join(lines)))).strip()
    return f"## Page {page}{': ' * bool(section)}{section}\n\n{text}\n\n"


def _without_margins(pages: Sequence[list[str]]) -> list[list[str]]:
    """Without running heads and feet: first and last lines that recur but for a number at either end."""

    def shape(line: str) -> str:
        return re.sub(r"^[\divx]+\b|\b[\divx]+(?: / \d+)?$", "", line).strip()

    counts = Counter(shape(line) for lines in pages if len(lines) > _REPEATED for line in {lines[0], lines[-1]})

    def is_margin(line: str) -> bool:
        return counts[shape(line)] >= _REPEATED and not line.endswith(".")

    return [
        lines[is_margin(lines[0]) : len(lines) - is_margin(lines[-1])] if len(lines) > _REPEATED else lines
        for lines in pages
    ]
