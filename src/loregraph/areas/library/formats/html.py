"""HTML as Markdown, without what only leads around a site."""

import re
import warnings

from bs4 import BeautifulSoup, Tag, XMLParsedAsHTMLWarning
from markdownify import MarkdownConverter

from loregraph.areas.library.articles import Converted
from loregraph.language.decoding import decode
from loregraph.model.errors import InvalidInput

_FURNITURE = (
    "script, style, noscript, template, svg, iframe, button, select, nav, footer, body > header, head, [hidden], "
    "[role=navigation], [role=banner], [role=contentinfo], .headerlink, .navheader, .navfooter, div.toc, .sphinxsidebar"
)
_CONVERTER = MarkdownConverter(
    heading_style="atx", bullets="-", strip=["a", "img"], escape_asterisks=False, escape_underscores=False
)

warnings.filterwarnings("ignore", category=XMLParsedAsHTMLWarning)


def from_html(content: bytes, charset: str | None = None) -> Converted:
    page = _parsed(content, charset)

    def said(*names: str) -> list[str]:
        tags = [
            tag for tag in page.select("meta[content]") if str(tag.get("name") or tag.get("property")).lower() in names
        ]
        return [str(tag["content"]) for tag in tags]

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
    return BeautifulSoup(text + "<p>", "html.parser")  # a text without any tag draws a warning


def _markdown(page: BeautifulSoup) -> str:
    articles = page.select("article")
    main: Tag = page.select_one("main, [role=main]") or (articles[0] if len(articles) == 1 else page)
    for tag in main.select(_FURNITURE):
        tag.extract()
    try:
        return re.sub(r"\n{3,}", "\n\n", _CONVERTER.convert_soup(main)).replace("\xa0", " ").strip()
    except RecursionError:
        raise InvalidInput("its elements are nested too deeply") from None
