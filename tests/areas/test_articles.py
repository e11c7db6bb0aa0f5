import pytest
from support import write

PAGE = (
    "---\ntitle: Café plan\ntags: [ops, food]\naliases:\n  - Lunch\n---\n# Menu\n\nA naïve “crêpe” — see [[Other]].\n"
)


def seen(graph):
    node = graph.get("page.md")
    (hit, *_) = graph.search("crepe").hits
    return node.title, node.body, node.tags, node.aliases, hit.ref, len(graph.related(node).edges)


@pytest.mark.parametrize(
    "saved",
    [
        PAGE.encode(),
        PAGE.encode("utf-8-sig"),
        PAGE.replace("\n", "\r\n").encode(),
        PAGE.replace("\n", "\r").encode(),
        PAGE.replace("\n", "\r\n").encode("utf-16"),
        PAGE.encode("utf-16-le"),
        PAGE.encode("utf-16-be"),
        PAGE.encode("utf-32"),
        PAGE.encode("cp1252"),
        PAGE.replace("[ops, food]", "[ops, food").encode(),
        PAGE.replace("[ops, food]", "#ops, #food").encode(),
        PAGE.replace("title:", "Title:").replace("  - ", "\t- ").encode(),
    ],
    ids=range(12),
)
def test_however_a_page_is_saved_it_reads_the_same(graph, saved):
    write("page.md", saved)
    write("other.md", "text")
    assert graph.ingest(".").skipped == []
    body = "# Menu\n\nA naïve “crêpe” — see [[Other]]."
    assert seen(graph) == ("Café plan", body, ("ops", "food"), ("Lunch",), "page.md:9", 1)


def test_a_header_with_an_unquoted_colon_is_read(graph):
    graph.ingest(write("a.md", "---\ntitle: Plan: part two\nauthor: Ana\ndate: 2026-03-14\n---\ntext"))
    node = graph.get("a.md")
    assert (node.title, node.author, str(node.date.date()), node.body) == (
        "Plan: part two",
        "Ana",
        "2026-03-14",
        "text",
    )


def test_a_heading_typed_with_a_no_break_space_is_a_heading(graph):
    graph.ingest(write("a.md", "#\xa0Big\xa0plan\n\ntext"))
    assert graph.get("a.md").title == "Big plan"


def test_prose_between_two_rules_is_not_a_header(graph):
    graph.ingest(write("a.md", "---\n\nJust some words.\n\n---\nmore"))
    assert "Just some words." in graph.get("a.md").body


def test_passages_follow_headings(graph):
    text = "# Guide\n\nintro\n\n## Install\n\n### Linux\n\napt\n\n```sh\n# comment\n```\n\n"
    text += "Usage\n-----\n\nrun\n\n## Empty\n"
    graph.ingest(write("a.md", text))
    found = {word: graph.search(word).hits[0].passage for word in ("intro", "comment", "run", "empty")}
    assert {word: (passage.heading, passage.line) for word, passage in found.items()} == {
        "intro": ("Guide", 3),
        "comment": ("Guide › Install › Linux", 9),
        "run": ("Guide › Usage", 18),
        "empty": ("Guide › Empty", 20),
    }


@pytest.mark.parametrize("name", ["a.rst", "a.txt"])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_passages_follow_the_headings_of_restructured_text(graph, name, end):
    text = "=======\n Guide\n=======\n\nintro\n\nInstall\n=======\n\n:class:`Linux`\n~~~~~~~~~~~~~~\n\napt::\n\n"
    text += "  # comment\n  [[Other]]\n\n=====  ====\ntable  cell\n=====  ====\n\nUsage\n=====\nrun\n\n.. _label:\n"
    write("Other.md", "another page")
    write(name, text.replace("\n", end))
    graph.ingest(".")
    found = {word: graph.search(word).hits[0].passage for word in ("intro", "comment", "cell", "run")}
    assert {word: (passage.heading, passage.line) for word, passage in found.items()} == {
        "intro": ("Guide", 5),
        "comment": ("Guide › Install › Linux", 13),
        "cell": ("Guide › Install › Linux", 13),
        "run": ("Guide › Usage", 24),
    }
    assert found["run"].text == "run"
    assert graph.related(name).edges == []


@pytest.mark.parametrize("shown", ["```rst\n.. note::\n\nPart\n~~~~\n```", "Like this:\n~~~\ncode\n~~~"])
def test_markdown_that_looks_like_restructured_text_keeps_its_links(graph, shown):
    write("Other.md", "another page")
    write("a.md", f"Guide\n=====\n\n{shown}\n\nSee [[Other]].")
    graph.ingest(".")
    assert [edge.relation for edge in graph.related("a.md").edges] == ["links_to"]


def test_text_in_another_legacy_encoding_is_reported_rather_than_garbled(graph):
    (skipped,) = graph.ingest(write("a.txt", "Резервная копия базы данных".encode("cp1251"))).skipped
    assert "save it as UTF-8" in skipped.reason


@pytest.mark.parametrize(
    "text",
    [
        "[" * 200_000,
        "[[a " * 50_000,
        "> " * 50_000 + "[[a]]",
        "`a ``b " * 30_000 + "[[a]]",
        "---\na: " + "[" * 9000 + "\n---\nx",
    ],
    ids=range(5),
)
def test_hostile_markup_is_stored_as_the_text_that_it_is(graph, text):
    assert graph.ingest(write("a.md", text)).skipped == []
    assert text.endswith(graph.get("a.md").body) or text.startswith(graph.get("a.md").body)


@pytest.mark.parametrize("odd", ["", "%YAML 1.3\n", 'a: "\\UFFFFFFFF"\n'])
def test_a_description_is_searched_whatever_else_the_header_holds(graph, odd):
    graph.ingest(write("a.md", f"---\n{odd}description: Rotating zebra credentials\n---\ntext"))
    assert graph.search("zebra").hits[0].passage.text == "Rotating zebra credentials"


def test_a_directive_that_names_the_next_heading_is_no_part_of_the_section_before(graph):
    sections = [
        f".. setting:: {name}\n\n{name}\n-----\n\nDefault: {n}\n\n" for n, name in enumerate(("FIRST", "OTHER"))
    ]
    graph.ingest(write("settings.rst", "".join(sections) + ".. _RFC: https://example.com/rfc\n"))
    assert [graph.search(name).hits[0].passage.text for name in ("first", "other")] == ["Default: 0", "Default: 1"]
