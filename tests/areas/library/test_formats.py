import pytest
from documents import docx, epub, pdf
from support import python, run, write

from loregraph.model import limits

PAGE = """<!doctype html><meta charset="iso-8859-1"><title>Cafés</title>
<meta name="citation_author" content="Ana Silva"><meta name="citation_author" content="Li, Bo">
<meta name="citation_doi" content="10.1234/abc.5"><meta name="citation_date" content="2021/03/04">
<nav>Home, menu</nav><main><h2>Roasting</h2><p>Beans crack <b>twice</b>.</p><script>alert(1)</script></main>"""


def test_a_passage_of_a_pdf_cites_its_page_and_running_heads_are_left_out(graph):
    def page(number, *lines):
        return ["The Otter Manual", *lines, "Filler one.", "Filler two.", str(number)]

    pages = (
        page(1, "doi:10.1000/xyz.1", "```"),
        [],
        page(3, "#Feeding", "Otters crack clams on stones."),
        page(4, "[[ -f x ]]"),
    )
    result = graph.ingest(pdf("manual.pdf", *pages, title="Otters", author="Ana Silva and Bo Li"))
    (hit,) = graph.search("cracking clams").hits
    assert (hit.ref, hit.passage.heading) == ("manual.pdf#page=3", "Otters › Page 3: Feeding")
    assert "[manual.pdf#page=3] 2020-05-06 article by Ana Silva, Bo Li" in graph.context("cracking clams").text
    assert (hit.node.props["doi"], hit.node.props["pages"], "Manual" in hit.node.body) == ("10.1000/xyz.1", 4, False)
    assert "1 of its 4 pages have no text" in result.warnings[0]
    assert (
        graph.library.read(hit.ref, page=3, length=45).text == "## Page 3: Feeding\n\nOtters crack clams on ston"[:45]
    )
    assert "doi:" not in run("get", hit.ref).stdout.partition("## Page 3")[2]


def test_word_files_books_and_pages_keep_their_headings_and_authors(graph):
    docx("notes.docx")
    epub("book.epub")
    write("page.html", PAGE.encode("latin-1"))
    write("template.html", "<html><body>{% block content %}</body></html>")
    assert (graph.ingest(".").skipped, graph.get("template.html").kind) == ([], "file")
    for query, heading, authors in [
        ("whiskers", "Field notes › Otters", ["Ana Silva"]),
        ("silt", "Rivers › Deltas", ["Bo Li"]),
        ("beans", "Cafés › Roasting", ["Ana Silva", "Bo Li"]),
    ]:
        (hit,) = graph.search(query).hits
        assert (hit.passage.heading, hit.node.props["authors"]) == (heading, authors)
    page, book = graph.get("page.html"), graph.get("book.epub")
    assert (page.body, page.props["doi"], str(page.date.date())) == (
        "## Roasting\n\nBeans crack **twice**.",
        "10.1234/abc.5",
        "2021-03-04",
    )
    assert (book.body.startswith("# Springs"), book.date.year) == (True, 1999)


def test_each_file_that_cannot_be_read_is_named_with_its_cause_and_the_rest_go_on(graph, monkeypatch):
    monkeypatch.setattr(limits, "BOOK_BYTES", 100_000)
    write("cut.pdf", pdf("good.pdf", ["Fine words."]).read_bytes()[:400])
    pdf("locked.pdf", ["Secret."], password="pw")
    pdf("scan.pdf", [], [])
    write("huge.pdf", b"x" * 100_001)
    write("cut.docx", b"PK\x03\x04")
    write("locked.docx", b"\xd0\xcf\x11\xe0")
    epub("drm.epub", **{"META-INF/encryption.xml": '<CipherReference URI="b/z.xhtml"/>'})
    epub("broken.epub", **{"b/book.opf": "<package"})
    result = graph.ingest(".")
    causes = {"cut": "cut off", "locked": "encrypted", "scan": "scanned", "huge": "the limit is 100,000"}
    causes |= {"drm": "encrypted", "broken": "damaged"}
    assert [causes[one.path.split(".")[0]] in one.reason for one in result.skipped] == [True] * 8
    assert result.read == 1


@pytest.mark.one_store
def test_without_the_extra_a_file_names_it_and_is_read_once_it_is_there(graph):
    pdf("a.pdf", ["Words."])
    script = (
        "import sys, loregraph; sys.modules['pypdfium2'] = None; print(loregraph.open().ingest('.').skipped[0].reason)"
    )
    assert 'pip install ".[documents]"' in python(script).communicate()[0]
    assert graph.ingest(".").read == 1


def test_a_page_is_cited_without_a_line_and_keeps_an_organisations_name_and_no_declaration(graph):
    head = '<?xml version="1.0"?><html><meta name="author" content="Acme, Inc."><div class="toc">Contents</div>'
    (hit,) = graph.ingest(write("a.xhtml", f"{head}<p>Otters&nbsp;swim.</p></html>")) and graph.search("otters").hits
    assert (hit.ref, hit.node.body, hit.node.props["authors"]) == ("a.xhtml", "Otters swim.", ["Acme, Inc."])


def test_a_page_of_a_pdf_is_cut_at_its_bookmarks(graph):
    graph.ingest(
        pdf(
            "a.pdf",
            ["#Diet", "Diet", "Clams."],
            ["Urchins.", "#Sleep", "2.1 Sleep", "Kelp.", "#Play", "Play", "Stones."],
        )
    )
    headings = [graph.search(word).hits[0].passage.heading for word in ("urchins", "kelp", "stones")]
    assert headings == [f"a › Page 2: {name}" for name in ("Diet", "Sleep", "Play")]


def test_a_long_numbered_list_keeps_its_numbers(graph):
    graph.ingest(write("list.html", '<body><ol start="3"><li>a<ul><li>b</li></ul></li>' + "<li>c</li>" * 5000))
    lines = graph.get("list.html").body.split("\n")
    assert (lines[:3], lines[-1]) == (["3. a", "   - b", "4. c"], "5003. c")


def test_a_book_that_unpacks_past_the_limit_is_refused_whatever_its_chapters_are_called(graph, monkeypatch):
    monkeypatch.setattr(limits, "BOOK_XML_BYTES", 5000)
    spine = '<package><item id="a" href="a.XHTML"/><itemref idref="a"/></package>'
    epub("book.epub", **{"b/book.opf": spine, "b/a.XHTML": "x" * 5001})
    assert "more than 5,000 bytes" in graph.ingest("book.epub").skipped[0].reason


def test_a_page_of_too_many_elements_is_refused_before_it_is_parsed(graph):
    (skipped,) = graph.ingest(write("a.html", "<body>" + "<b>a</b>" * limits.HTML_ELEMENTS)).skipped
    assert skipped.reason == "it has about 500,001 elements; the limit is 500,000"
