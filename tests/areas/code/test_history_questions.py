"""What commits answer in a search or a context, and how they help to find code without taking its place."""

import time

import pytest
from support import commit, git, write

QUERY = """class Query:
    def with_limit(self, limit):
{}        self.limit = limit
{}
    def with_offset(self, offset):
        self.offset = {}
"""
CLAMP = "        if limit <= 0:\n            limit = MOST_ROWS\n"
CHAIN = "        return self\n"
REASON = "Zero gave a statement without a LIMIT, so one request could read every row."
DAY = 86_400


@pytest.fixture(autouse=True)
def _repository():
    git("init", "-q", "-b", "main")
    write(".git/info/exclude", ".loregraph\n")


@pytest.fixture
def shop(graph):
    commit("Add the query builder", {"store/query.py": QUERY.format("", "", "offset")})
    commit("Send receipts by mail", {"mail/receipts.py": "def send_receipt(order):\n    return order.address\n"})
    commit(f"Bound every page\n\n{REASON}", {"store/query.py": QUERY.format(CLAMP, "", "offset")}, "Grace Hopper")
    commit("Allow chaining", {"store/query.py": QUERY.format(CLAMP, CHAIN, "offset")})
    commit("Clamp a negative offset", {"store/query.py": QUERY.format(CLAMP, CHAIN, "max(0, offset)")})
    commit("Pin the driver\n\nVersion 3 drops idle connections.", {"requirements.txt": "pgdriver==2.9\n"})
    invoices = "def attach_invoice(order):\n    return order.pdf\n"
    commit("Attach the invoice", {"mail/invoices.py": invoices, "mail/Makefile": "pdf:\n\tlatex bill.tex\n"})
    graph.ingest(".")
    return graph


def quoted_commits(graph, question):
    nodes = [graph.get(id) for id in graph.context(question).sources]
    return [node.title for node in nodes if node.kind == "commit"]


def test_why_quotes_the_commit_that_made_it_so_beside_the_code(shop):
    question = "Why does `with_limit` clamp a non-positive limit?"
    text = shop.context(question).text
    assert "2023-11-16 commit by Grace Hopper (changed Query.with_limit) · Bound every page" in text
    assert REASON in text
    assert "limit = MOST_ROWS" in text
    assert quoted_commits(shop, question)[0] == "Bound every page"


@pytest.mark.parametrize(
    ("question", "subject"),
    [
        ("why is pgdriver pinned?", "Pin the driver"),
        ("why is requirements.txt:1 like that?", "Pin the driver"),
        ("why is mail/Makefile:2 like that?", "Attach the invoice"),
        ("why is store/query.py:6 there?", "Allow chaining"),
    ],
)
def test_why_finds_the_commit_of_a_line(shop, question, subject):
    assert quoted_commits(shop, question)[0] == subject


@pytest.mark.parametrize(
    "question", ["who added the query builder?", "when did we add the query builder", "which commit added the builder?"]
)
def test_when_and_who_are_answered_by_a_commit(shop, question):
    assert quoted_commits(shop, question)[0] == "Add the query builder"


@pytest.mark.parametrize("question", ["when was `send_receipt` added?", "who wrote receipts?"])
def test_the_commit_that_brought_code_in_comes_before_later_ones_on_its_subject(graph, question):
    source = "def send_receipt(order):\n    return order.{}\n"
    commit("Mail each buyer a receipt", {"mail/receipts.py": source.format("address")})
    for part in ("email", "inbox", "contact"):
        commit(f"Use the {part} for a receipt", {"mail/receipts.py": source.format(part)})
    graph.ingest(".")
    assert quoted_commits(graph, question)[0] == "Mail each buyer a receipt"


@pytest.mark.parametrize(
    "question", ["where is a negative offset clamped?", "clamp a negative offset", "query builder"]
)
def test_a_commit_does_not_displace_the_code_that_is_asked_for(shop, question):
    assert shop.search(question).hits[0].node.kind != "commit"
    assert shop.get(shop.context(question).sources[0]).kind != "commit"


def test_words_that_only_a_message_has_find_the_commit(shop):
    assert "Pin the driver" in [hit.node.title for hit in shop.search("idle connections").hits[:2]]
    assert quoted_commits(shop, "idle connections") == ["Pin the driver"]


def test_a_question_on_another_subject_gets_no_commit(shop):
    assert shop.context("why is the sky blue?").text == ""
    assert shop.context("what changed lately in the payroll?").text == ""


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("What changed lately in mail/?", ["Attach the invoice", "Send receipts by mail"]),
        ("recent changes to the mail module", ["Attach the invoice", "Send receipts by mail"]),
        ("what changed recently in mail/receipts.py?", ["Send receipts by mail"]),
        ("who last changed `with_offset`?", ["Clamp a negative offset", "Add the query builder"]),
        ("what changed on 2023-11-17?", ["Allow chaining"]),
        ("what has changed since 2023-11-19?", ["Attach the invoice", "Pin the driver"]),
        ("latest commits about chaining", ["Allow chaining"]),
        ("what's new in mail/receipts.py?", ["Send receipts by mail"]),
        ("what changed in mail?", ["Attach the invoice", "Send receipts by mail"]),
        ("what has been going on in mail/ lately?", ["Attach the invoice", "Send receipts by mail"]),
        ("any recent work on invoices?", ["Attach the invoice"]),
        ("how has `with_offset` changed over time?", ["Clamp a negative offset", "Add the query builder"]),
        ("show me the last 2 commits", ["Attach the invoice", "Pin the driver"]),
        ("list the last 20 commits in mail/", ["Attach the invoice", "Send receipts by mail"]),
        ("what did Grace change recently?", ["Bound every page"]),
        ("latest commits by grace hopper in store/", ["Bound every page"]),
        ("what changed in mail/ before 2023-11-17?", ["Send receipts by mail"]),
    ],
)
def test_what_changed_lists_the_newest_commits_of_its_subject_and_time(shop, question, expected):
    assert [shop.get(id).title for id in shop.context(question).sources] == expected
    hits = shop.search(question).hits[: len(expected) + 1]  # one may be the symbol that is named
    assert {hit.node.title for hit in hits} >= set(expected)


@pytest.mark.parametrize(
    "question",
    [
        "what is the last modified header used for?",
        "what happens if the header was recently changed?",
        "show the history of redirects",
    ],
)
def test_a_question_that_only_sounds_like_history_gets_the_code(graph, question):
    code = """def check(response):
    "Keeps the history of redirects. The last modified header is used to see if a page was recently changed."
"""
    commit("Send a header with redirects", {"net/client.py": code})
    graph.ingest(".")
    assert "def check(response)" in graph.context(question).text


@pytest.mark.parametrize("question", ["who maintains the mail code?", "what changed lately in chaining?"])
def test_a_list_leaves_room_for_a_note_that_may_be_what_is_meant(shop, question):
    shop.add("Priya maintains the mail code, and has lately changed how chaining works.")
    text = shop.context(question).text
    assert "Priya" in text
    assert " commit by " in text


def test_a_prompt_gets_a_list_only_if_it_has_a_subject(shop):
    assert shop.memory.recall("did you commit the last changes?", "one").text == ""
    assert "Attach the invoice" in shop.memory.recall("what changed lately in mail/?", "one").text


def test_a_list_keeps_to_the_filters(shop):
    assert shop.context("what changed lately in store/?", author="Grace Hopper").text.count(" commit by ") == 1
    assert " commit by " not in shop.context("what changed lately in store/?", kinds=["code"]).text


def test_what_was_reverted_lists_the_reverts(shop):
    git("revert", "--no-edit", "HEAD")
    commit("Explain how to revert a migration", {"store/migrate.py": "def revert_migration():\n    pass\n"})
    shop.ingest(".")
    assert quoted_commits(shop, "what was reverted?") == ['Revert "Attach the invoice"']
    assert shop.get(shop.context("how do I revert a migration?").sources[0]).title == "revert_migration"


def test_a_revert_by_hand_is_listed_and_one_inside_a_squashed_pull_request_is_not(shop):
    commit("Revert the driver's pin", {"requirements.txt": "pgdriver\n"})
    commit(f'Add tax (#3)\n\n* Try\n\n* Revert "Try"\n\nThis reverts commit {"a" * 40}.', {"tax.py": "RATE = 1\n"})
    shop.ingest(".")
    assert quoted_commits(shop, "what was reverted?") == ["Revert the driver's pin"]


def test_a_features_commits_are_not_all_those_of_its_tests(shop):
    commit("Rename a fixture", {"tests/test_chaining.py": "def test_it(db):\n    assert db\n"})
    shop.ingest(".")
    assert quoted_commits(shop, "what changed lately in chaining?") == ["Allow chaining"]
    assert quoted_commits(shop, "what changed lately in the chaining tests?") == ["Rename a fixture"]


def test_what_we_did_has_the_days_commits_and_its_conversation(shop):
    for number in range(40):
        commit(f"Tidy {number}", {"mail/style.css": f"a {{ top: {number}px }}\n"}, date=int(time.time()) - DAY)
    shop.ingest(".")
    said = {"role": "user", "content": "The receipts go out twice.", "timestamp": int(time.time()) - DAY}
    shop.memory.record([said], "mail")
    text = shop.context("what did we work on yesterday?").text
    assert "The receipts go out twice." in text
    assert "Tidy 39" in text
    assert "Tidy" not in shop.context("what did we discuss yesterday?").text


@pytest.mark.parametrize("kinds", [None, ["code"]])
def test_the_files_of_similar_commits_are_found_without_the_querys_words(graph, kinds):
    for number in range(3):
        files = {"net/backoff.py": f"def wait():\n    return {number}\n"}
        commit(f"Fix flaky webhook delivery, part {number}", files)
        commit(f"Restyle the header {number}", {f"ui/view{number}.py": f"def draw():\n    return {number}\n"})
    graph.ingest(".")
    hits = [hit for hit in graph.search("webhook delivery is flaky", kinds=kinds).hits if hit.node.kind != "commit"]
    assert hits[0].node.source.path == "net/backoff.py"
    assert hits[0].why["history"] > 0
