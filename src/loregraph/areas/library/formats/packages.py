"""DOCX and EPUB, which are both XML in a zip file."""

import posixpath
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from urllib.parse import unquote
from xml.etree import ElementTree

import mammoth

from loregraph.areas.library.articles import Converted
from loregraph.areas.library.formats.html import as_markdown
from loregraph.engine.manifest import File
from loregraph.model import limits
from loregraph.model.errors import InvalidInput

_OLD_OFFICE = b"\xd0\xcf\x11\xe0"  # which is also how an encrypted DOCX starts


def from_docx(file: File) -> Converted:
    with _opened(file, "Word document") as package, open(file.location, "rb") as stream:
        package.getinfo("word/document.xml")
        html = mammoth.convert_to_html(stream, style_map="p.Title => h1:fresh", convert_image=lambda _: []).value
        has_core = "docProps/core.xml" in package.namelist()
        about = ElementTree.fromstring(package.read("docProps/core.xml") if has_core else "<none/>")
    return _described(as_markdown(html.encode()), about, "created", "docx")


def from_epub(file: File) -> Converted:
    with _opened(file, "EPUB") as package:
        start = ElementTree.fromstring(package.read("META-INF/container.xml")).findall(".//{*}rootfile")
        about = ElementTree.fromstring(package.read(path := "".join(one.attrib["full-path"] for one in start[:1])))
        items = {item.get("id"): item for item in about.findall(".//{*}item")}
        spine = [items[entry.get("idref")] for entry in about.findall(".//{*}itemref")]
        hrefs = [item.attrib["href"] for item in spine if "nav" not in item.get("properties", "").split()]
        names = [posixpath.normpath(posixpath.join(posixpath.dirname(path), unquote(href))) for href in hrefs]
        locked = package.read("META-INF/encryption.xml") if "META-INF/encryption.xml" in package.namelist() else b""
        if any(name.encode() in locked for name in names):  # as a rule it lists only fonts
            raise InvalidInput("it is encrypted")
        _check_size(map(package.getinfo, set(names)))  # a chapter may have any name
        chapters = [as_markdown(package.read(name)) for name in dict.fromkeys(names)]
    return _described("\n\n".join(filter(None, chapters)), about, "date", "epub")


@contextmanager
def _opened(file: File, what: str) -> Iterator[zipfile.ZipFile]:
    with open(file.location, "rb") as stream:
        if stream.read(4) == _OLD_OFFICE:
            raise InvalidInput("it is encrypted, or in Word's old format")
    try:
        with zipfile.ZipFile(file.location) as package:
            texts = [member for member in package.infolist() if member.filename.endswith(("ml", "htm", "opf", "rels"))]
            _check_size(texts)
            if any(member.flag_bits & 1 for member in texts):
                raise InvalidInput("it is encrypted")
            yield package
    except (InvalidInput, MemoryError, PermissionError):
        raise
    except Exception:  # noqa: BLE001 (the parsers of zip, XML and Word raise anything from IndexError to OSError)
        raise InvalidInput(f"it is cut off or damaged, or is no {what}") from None


def _check_size(members: Iterable[zipfile.ZipInfo]) -> None:
    if sum(member.file_size for member in members) > limits.BOOK_XML_BYTES:
        raise InvalidInput(f"its text unpacks to more than {limits.BOOK_XML_BYTES:,} bytes")


def _described(body: str, about: ElementTree.Element, dated: str, format: str) -> Converted:
    def said(name: str) -> list[str]:
        return [element.text.strip() for element in about.findall(f".//{{*}}{name}") if element.text]

    if not body:
        raise InvalidInput("it has no text")
    title, date = ("".join(said(name)[:1]) for name in ("title", dated))
    return Converted(body, title, "; ".join(said("creator")), date, " ".join(said("identifier")), {"format": format})
