"""Readers of PDF, DOCX, EPUB and HTML. Each gives one article, in Markdown."""

import errno
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from loregraph.areas.library.articles import article_of
from loregraph.engine.manifest import File, Parts
from loregraph.language.decoding import check_size
from loregraph.language.roles import TEST, file_role
from loregraph.model import limits

_TEMPLATE_FOLDERS = r"/_?(?:templates?|views|layouts|partials|includes)/"
_TEMPLATE_TAGS = rb'\{%|<%|<\?php|\{\{[^{}\n]{1,200}\}\}|\s(?:th:\w+|\*ng\w+|ng-(?:if|repeat)|v-(?:if|for))="'


@contextmanager
def _with_the_extra(file: File) -> Iterator[None]:
    """As an `OSError`, the lack is not remembered of the file, which is read once it is made good."""
    check_size(file.location, limits.BOOK_BYTES)
    try:
        yield
    except ImportError:
        raise OSError(errno.ENOSYS, 'to read it, run in a clone of Loregraph: pip install ".[documents]"') from None


def read_pdf(file: File) -> Parts:
    with _with_the_extra(file):
        from loregraph.areas.library.formats.pdf import converted
    return [[article_of(file.source, converted(file))]]


def read_docx(file: File) -> Parts:
    with _with_the_extra(file):
        from loregraph.areas.library.formats.packages import from_docx
    return [[article_of(file.source, from_docx(file))]]


def read_epub(file: File) -> Parts:
    with _with_the_extra(file):
        from loregraph.areas.library.formats.packages import from_epub
    return [[article_of(file.source, from_epub(file))]]


def read_html(file: File) -> Parts | None:
    """A project's templates, fragments and saved fixtures are no documents, nor is a page that a script fills."""
    if file_role(file.source.path) == TEST or re.search(_TEMPLATE_FOLDERS, f"/{file.source.path}"):
        return None
    check_size(file.location, limits.DOCUMENT_BYTES)
    content = Path(file.location).read_bytes()
    markup = re.sub(rb"(?is)<(pre|code|script|style)\b.*?(?:</\1>|\Z)", b"", content.replace(b"\0", b""))
    if re.search(_TEMPLATE_TAGS, markup) or not re.search(rb"(?i)<(?:!doctype html|html|body|h1|article)\b", markup):
        return None
    shown = re.sub(rb"(?is)<(script|style|title|noscript)\b.*?(?:</\1>|\Z)|<!--.*?(?:-->|\Z)|<[^<>]*>", b"", content)
    return read_page(file, content, None) if shown.strip() else None


def read_page(file: File, content: bytes, charset: str | None) -> Parts | None:
    with _with_the_extra(file):
        from loregraph.areas.library.formats.html import from_html
    page = from_html(content, charset)
    return [[article_of(file.source, page)]] if page.body else None
