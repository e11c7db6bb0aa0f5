"""Issues, stack traces and errors as queries."""

import pytest
from support import messages, write, write_files

PROJECT = '''
    --- shop/billing/tax.py
    def rate(country):
        return TABLE[country]
    --- shop/shipping/tax.py
    def rate(country):
        return TABLE[country]
    --- shop/cart.py
    def merge_lines(lines):
        """Adds up the quantities of duplicate products in a basket."""
    --- shop/export.py
    def write_csv(rows, delimiter):
        """Saves a spreadsheet report, with its header and encoding."""
    --- tests/test_cart.py
    def test_merge_lines():
        """Duplicate products in a basket have their quantities added up, and the test fails if not."""
    '''
CHATTER = " ".join(f"detail{n}" for n in range(60))


@pytest.fixture
def shop(graph):
    write_files(PROJECT)
    graph.ingest(".")
    return graph


def first_path(graph, query):
    return graph.search(query).hits[0].node.source.path


@pytest.mark.parametrize("folder", ["billing", "shipping"])
@pytest.mark.parametrize(
    "frame",
    [
        'File "/usr/lib/python3/site-packages/shop/{}/tax.py", line 2, in rate',
        'File "C:\\Users\\ana\\My Work\\shop\\{}\\tax.py", line 2, in rate',
        "    at rate (/srv/app/shop/{}/tax.py:2:11)",
    ],
)
def test_a_stack_trace_from_another_machine_leads_to_its_file(shop, frame, folder):
    report = f"It crashes on Mondays\n\n{CHATTER}\n{frame.format(folder)}\nKeyError: 'DE'"
    hit = shop.search(report).hits[0]
    assert (hit.node.source.path, hit.why["name"] > 0) == (f"shop/{folder}/tax.py", True)


def test_the_first_line_of_a_report_counts_most(shop):
    basket, report = "duplicate products in a basket", "spreadsheet header and encoding"
    assert first_path(shop, f"Wrong {basket}\n\nI saw it in the {report}. {CHATTER}") == "shop/cart.py"
    assert first_path(shop, f"Wrong {report}\n\nI saw it with {basket}. {CHATTER}") == "shop/export.py"


def test_a_word_at_the_end_of_a_long_report_counts(shop):
    assert first_path(shop, f"Something is off\n\n{CHATTER} {CHATTER.upper()} delimiter") == "shop/export.py"


def test_the_word_test_in_a_report_asks_for_no_test_but_a_question_can(shop):
    subject = "duplicate products in a basket"
    assert first_path(shop, f"Tests for {subject} fail\n\nThe test fails. {CHATTER}") == "shop/cart.py"
    for question in (f"which tests cover {subject}?", "test_merge_lines"):
        assert first_path(shop, question) == "tests/test_cart.py"


def test_code_is_not_dated_by_its_ingest(shop):
    shop.memory.record(messages("I moved the shop to another host."), "talk")
    assert [hit.node.kind for hit in shop.search("what happened today?").hits] == ["turn"]


def test_a_note_is_found_among_thousands_of_symbols_that_share_its_words(graph):
    for file in range(6):
        write(f"m{file}.py", "".join(f"def upload_{n}():\n    'Retry the upload.'\n" for n in range(1000)))
    note = graph.add("We agreed in spring that an upload gets one retry.")
    graph.ingest(".")
    assert note in [hit.node for hit in graph.search("retry upload", limit=5).hits]


@pytest.mark.parametrize(
    "piece", ["a.", "a/", "A", "a_b ", "x(", "`", "tests ", "is ", "where is ", "a.ts:1 ", "line 1 of ", " ", "'a "]
)
def test_the_longest_query_is_answered_whatever_it_repeats(shop, piece):
    query = f"{piece * (99_000 // len(piece))} delimiter"
    assert "shop/export.py" in [hit.node.source.path for hit in shop.search(query).hits]


@pytest.mark.parametrize(
    "trace",
    [
        'Traceback (most recent call last):\n  File "/v/shop/export.py", line 2, in write_csv\n    merge_lines(rows)\n'
        '  File "/v/shop/cart.py", line 90, in merge_lines\n    pass\n  File "/usr/lib/csv.py", line 1, in write_csv\n'
        "ValueError: bad spreadsheet header",
        "TypeError: bad spreadsheet header\n    at merge_lines (/srv/web/cart.js:2:1)\n    at /srv/web/export.js:2:1",
        "panic: bad spreadsheet header\nmain.merge_lines(0x1)\n\t/go/app@v1/cart.go:3 +0x1d\n"
        "main.write_csv()\n\t/go/app@v1/export.go:3 +0x2",
    ],
    ids=["python", "node", "go"],
)
def test_a_bare_stack_trace_gives_its_innermost_frames_of_the_project(shop, trace):
    for path, name in (("cart", "merge_lines"), ("export", "write_csv")):
        write(f"web/{path}.js", f"function {name}() {{\n  return 1\n}}\n")
        write(f"{path}.go", f"package main\nfunc {name}() {{\n  return\n}}\n")
    shop.ingest(".")
    first, second = (hit.node for hit in shop.search(trace, limit=2).hits)
    assert (first.title, second.title) == ("merge_lines", "write_csv")
    assert all(node.source.path in trace for node in (first, second))


@pytest.mark.parametrize(
    "opening", ["Can you fix this issue?\n", "### Describe the bug\n", "### Checklist\n- [x] I read the export guide\n"]
)
def test_a_lead_in_or_a_form_is_not_taken_for_the_title(shop, opening):
    report = f"{opening}\nWrong duplicate products in a basket\n\nI saw it in the spreadsheet header. {CHATTER}"
    assert first_path(shop, report) == "shop/cart.py"


@pytest.mark.parametrize(
    ("question", "is_for_tests"),
    [
        ("show me the basket tests", True),
        ("tests for duplicate products", True),
        ("is merging duplicate products tested?", True),
        ("test basket has duplicate products", False),
        ("how do I write tests for duplicate products?", False),
    ],
)
def test_only_a_request_for_tests_lifts_them(shop, question, is_for_tests):
    assert (first_path(shop, question) == "tests/test_cart.py") == is_for_tests


def test_the_form_that_a_report_was_written_on_is_not_its_context(shop):
    form = "Give your version, platform and installer"
    shop.ingest(write(".github/ISSUE_TEMPLATE/bug.md", f"# Bug\n\n{form}").parent.parent.parent)
    text = shop.context(f"Basket is off\n\nIts quantities. {CHATTER}\n\n{form}").text
    assert ("shop/cart.py" in text, "ISSUE_TEMPLATE" in text) == (True, False)


@pytest.mark.parametrize(
    ("compiled", "source"),
    [("dist/src/link.js", "src/link.ts"), ("dist/link.mjs", "src/link.mts"), ("lib/link.cjs", "src/link.tsx")],
)
def test_a_frame_of_compiled_typescript_is_followed_by_its_name_and_not_its_line(graph, compiled, source):
    classes = "".join(f"class {name} {{\n  parse() {{\n    return 1\n  }}\n}}\n" for name in ("Body", "Header"))
    write(source, f"{classes}function split() {{ throw new TypeError('cannot read undefined') }}\n")
    graph.ingest(".")
    trace = f"TypeError: Cannot read undefined\n    at Header.parse (file:///app/node_modules/web/{compiled}:3:24)"
    assert graph.search(trace).hits[0].ref == f"{source}:7"


def test_what_a_report_says_counts_more_than_what_it_pastes(shop):
    basket, report = "duplicate products basket", "spreadsheet header encoding"
    for told, pasted, path in ((basket, report, "shop/cart.py"), (report, basket, "shop/export.py")):
        assert first_path(shop, f"Totals are off\n\nI saw it in the {told}.\n```\n{pasted}\n```") == path


def test_adding_detail_to_a_report_does_not_empty_its_context(shop):
    title = "Duplicate products are counted twice at the till"
    assert "shop/cart.py" in shop.context(title).text
    assert "shop/cart.py" in shop.context(f"{title}\n\nIt began on Monday, in Lisbon. {CHATTER}").text
