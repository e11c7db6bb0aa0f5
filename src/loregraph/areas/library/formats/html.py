"""HTML as Markdown, without what only leads around a site."""

import re
import textwrap
import warnings

from bs4 import BeautifulSoup, Tag, XMLParsedAsHTMLWarning
from markdownify import MarkdownConverter

from loregraph.areas.library.articles import Converted
from loregraph.language.decoding import decode
from loregraph.model import limits
from loregraph.model.errors import InvalidInput

_FURNITURE = {"script", "style", "noscript", "template", "svg", "iframe", "button", "select", "nav", "footer", "head"}
_ROLES_OF_FURNITURE = ("navigation", "banner", "contentinfo")
_CLASSES_OF_FURNITURE = {"headerlink", "navheader", "navfooter", "sphinxsidebar"}


class _Converter(MarkdownConverter):
    def convert_li(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        """Uses the number that `_number` gave, since counting the items above each one takes quadratic time."""
        bullet = f"{el['value']}. " if el.parent and el.parent.name == "ol" else "- "
        return bullet + textwrap.indent(text.strip(), " " * len(bullet))[len(bullet) :] + "\n" if text.strip() else "\n"


_CONVERTER = _Converter(heading_style="atx", strip=["a", "img"], escape_asterisks=False, escape_underscores=False)

warnings.filterwarnings("ignore", category=XMLParsedAsHTMLWarning)


def from_html(content: bytes, charset: str | None = None) -> Converted:
    page = _parsed(content, charset)
    about = page.find_all("meta", content=True)

    def said(*names: str) -> list[str]:
        return [str(tag["content"]) for tag in about if str(tag.get("name") or tag.get("property")).lower() in names]

    title = next(iter(said("citation_title")), page.title.get_text() if page.title else "")
    authors = "; ".join(said("citation_author") or said("author", "dc.creator"))
    dates = said("citation_publication_date", "citation_date", "article:published_time", "dc.date", "date")
    identifiers = " ".join(said("citation_doi", "dc.identifier"))
    return Converted(
        _markdown(page), title, authors, "".join(dates[:1]).replace("/", "-"), identifiers, {"format": "html"}
    )


def as_markdown(content: bytes) -> str:
    return _markdown(_parsed(content, None))


def _parsed(content: bytes, charset: str | None) -> BeautifulSoup:
    declared = re.search(rb"""(?i)<meta[^>]{0,200}charset=["']?([\w-]{1,30})""", content[:4000])
    try:
        text = content.decode()  # a page that was saved anew keeps its old declaration
    except UnicodeError:
        try:
            text = content.decode(charset or (declared[1].decode() if declared else "ascii"))
        except (LookupError, UnicodeError):
            text = decode(content)
    text = decode(content) if "\0" in text else text.removeprefix("\ufeff")
    text = re.sub(r"\r\n?", "\n", re.sub(r"<\?xml[^<>]*>", "", text))
    if (elements := text.count("<") - text.count("</")) > limits.HTML_ELEMENTS:
        raise InvalidInput(f"it has about {elements:,} elements; the limit is {limits.HTML_ELEMENTS:,}")
    return BeautifulSoup(text + "<p>", "html.parser")  # a text without any tag draws a warning


def _markdown(page: BeautifulSoup) -> str:
    articles = page.find_all("article")
    marked = page.find(lambda tag: "main" in (tag.name, tag.get("role")))
    main: Tag = marked or (articles[0] if len(articles) == 1 else page)
    for tag in main.find_all(_is_furniture):
        tag.extract()
    _number(page)
    try:
        return re.sub(r"\n{3,}", "\n\n", _CONVERTER.convert_soup(main)).replace("\xa0", " ").strip()
    except RecursionError:
        raise InvalidInput("its elements are nested too deeply") from None
    except ValueError:
        raise InvalidInput("a table in it has a width that cannot be read") from None


def _is_furniture(tag: Tag) -> bool:
    """As a CSS selector, this takes a third of the time of a long page."""
    classes = tag.get("class") or ()
    return (
        tag.name in _FURNITURE
        or "hidden" in tag.attrs
        or tag.get("role") in _ROLES_OF_FURNITURE
        or not _CLASSES_OF_FURNITURE.isdisjoint(classes)
        or (tag.name == "div" and "toc" in classes)
        or (tag.name == "header" and tag.parent is not None and tag.parent.name == "body")
    )


def _number(page: BeautifulSoup) -> None:
    for listing in page.find_all("ol"):
        start = str(listing.get("start"))
        items = (child for child in listing.children if isinstance(child, Tag) and child.name == "li")
        for number, item in enumerate(items, int(start) if re.fullmatch("[0-9]{1,9}", start) else 1):
            item["value"] = str(number)
