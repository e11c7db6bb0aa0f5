"""Real files of each format, and a web server to fetch them from."""

import threading
import time
import zipfile
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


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


class Site(ThreadingHTTPServer):
    """`pages` has, by path, a body or (status, headers, body). The path /slow trickles for ever."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.pages, self.asked = f"http://127.0.0.1:{self.server_port}", {}, []
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    def handle_error(self, *arguments):
        pass  # a client that has had enough


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        page = self.server.pages.get(self.path, (200 if self.path == "/slow" else 404, {}, b""))
        status, headers, body = page if isinstance(page, tuple) else (200, {"Content-Type": "text/markdown"}, page)
        self.send_response(304 if self.headers.get("If-None-Match", 0) == headers.get("ETag") else status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body if isinstance(body, bytes) else body.encode())
        while self.path == "/slow":
            self.wfile.write(b".")
            time.sleep(0.05)

    def log_message(self, *arguments):
        pass
