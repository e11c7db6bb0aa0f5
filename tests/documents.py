"""Real files of each format, and a web server to fetch them from."""

import time
import zipfile
from datetime import UTC, datetime
from pathlib import Path

from loopback import Loopback


def pdf(path, *pages, password=None, title="", author=""):
    """Each page is its lines. A line that starts with # is a bookmark."""
    from fpdf import FPDF

    made = FPDF()
    made.set_font("helvetica", size=9)
    made.set_title(title)
    made.set_author(author)
    made.set_creation_date(datetime(2020, 5, 6, tzinfo=UTC))
    if password:
        made.set_encryption(owner_password=password, user_password=password)
    for lines in pages:
        made.add_page()
        made.rect(5, 5, 3, 3)
        for line in lines:
            if line.startswith("#"):
                made.start_section(line[1:])
            else:
                made.cell(text=line, new_x="LMARGIN", new_y="NEXT")
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    made.output(path)
    return Path(path)


def docx(path):
    from docx import Document

    made = Document()
    made.core_properties.title, made.core_properties.author = "Field notes", "Silva, Ana"
    made.add_heading("Otters", 1)
    made.add_paragraph("They hold hands while they sleep.")
    made.add_table(1, 2).rows[0].cells[1].text = "forty whiskers"
    made.save(path)


def epub(path, **more):
    files = {
        "META-INF/container.xml": '<container><rootfiles><rootfile full-path="b/book.opf"/></rootfiles></container>',
        "b/book.opf": '<package xmlns:dc="dc"><dc:title>Rivers</dc:title><dc:creator>Bo Li</dc:creator>'
        '<dc:date>1999</dc:date><item id="a" href="a%20b.xhtml"/><item id="z" href="z.xhtml"/>'
        '<itemref idref="z"/><itemref idref="a"/></package>',
        "b/a b.xhtml": '<?xml version="1.0"?><html><body><h1>Deltas</h1><p>Silt settles here.</p></body></html>',
        "b/z.xhtml": "<html><body><h1>Springs</h1><p>Water rises here.</p></body></html>",
    }
    with zipfile.ZipFile(path, "w") as package:
        for name, text in (files | more).items():
            package.writestr(name, text)


class Site(Loopback):
    """`pages` has, by path, a body or (status, headers, body). The path /slow trickles for ever."""

    def __init__(self):
        super().__init__()
        self.pages, self.asked = {}, []

    def handle(self, request):
        self.asked.append(request.path)
        page = self.pages.get(request.path, (200 if request.path == "/slow" else 404, {}, b""))
        status, headers, body = page if isinstance(page, tuple) else (200, {"Content-Type": "text/markdown"}, page)
        request.answer(304 if request.headers.get("If-None-Match", 0) == headers.get("ETag") else status, body, headers)
        while request.path == "/slow":
            request.wfile.write(b".")
            time.sleep(0.05)
