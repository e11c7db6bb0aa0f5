"""The text of a PDF, with a heading for each page."""

import re
import threading
from bisect import bisect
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
    starts, parts = [start for start, _ in marks], []
    for at, lines in enumerate(_without_margins(pages)):
        section = f": {marks[place - 1][1]}" if (place := bisect(starts, at)) else ""
        text = _MARKUP.sub(r"\\", _LEADER.sub(" … ", "\n".join(lines)))
        text = _NUMBERED_HEADING.sub(r"\n\1\n", text).strip()
        parts.append(f"## Page {at + 1}{section}\n\n{text}\n\n" if lines else "\n")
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


def _bookmarks(pdf: pdfium.PdfDocument) -> list[tuple[int, str]]:
    """For each page that has any, its first."""
    found: dict[int, str] = {}
    for mark in pdf.get_toc():
        if (place := mark.get_dest()) and (page := place.get_index()) is not None:
            found.setdefault(page, " ".join(mark.get_title().split())[:120])
    return sorted(found.items())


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
