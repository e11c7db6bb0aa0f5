"""What earlier conversations edited and read orders the files that a request for work finds."""

import itertools
import os

import pytest
from support import commit, git, lines, row, tool_rows, write

import loregraph

SUBJECTS = [
    "basket",
    "coupon",
    "courier",
    "invoice",
    "ledger",
    "parcel",
    "payout",
    "rebate",
    "refund",
    "roster",
    "stock",
    "tariff",
    "voucher",
    "wallet",
]
MINUTES = itertools.count()


@pytest.fixture
def shop(graph):
    for name in SUBJECTS:
        write(f"shop/{name}.py", f'def {name}_total(order):\n    """Adds up the amounts of an order."""\n')
    write("shop/money.py", "def to_cents(value):\n    return int(value * 100)\n")
    write("shop/clock.py", "def tick():\n    return 1\n")
    write("shop/mail.py", "def send():\n    return 1\n")
    write("tests/test_wallet.py", "def test_nothing_is_lost():\n    assert True\n")
    graph.ingest(".")
    return graph


def converse(graph, prompt, edited=(), read=(), branch="main", date=None):
    """Imports a conversation that is later than the last, unless it has a date."""
    number = next(MINUTES)
    name, time = f"talk-{number}", date or f"2026-03-14T{10 + number // 60}:{number % 60:02}:00Z"
    rows = [row(name, "user", prompt)]
    for place, (tool, path) in enumerate([*(("Read", path) for path in read), *(("Edit", path) for path in edited)]):
        arguments = {"file_path": os.path.abspath(path), "old_string": "a", "new_string": f"b{number}"}
        rows += tool_rows(f"{name}-{place}", tool, arguments)
    rows = [one | {"sessionId": name, "timestamp": time, "gitBranch": branch} for one in rows]
    graph.memory.import_chats(write(f"../{name}.jsonl", lines(*rows)))


def files(graph, query, **options):
    return [hit.node.props["path"] for hit in graph.search(query, kinds=["code"], **options).hits]


def test_a_request_that_names_nothing_finds_the_latest_work_first(shop):
    assert files(shop, "continue, please") == []
    converse(shop, "send less", ["shop/mail.py"])
    converse(shop, "tick faster", ["shop/clock.py"], date="2026-01-01T10:00:00Z")
    assert files(shop, "continue, please") == ["shop/mail.py", "shop/clock.py"]


def test_a_like_request_counts_for_more_than_later_work(shop):
    converse(shop, "Customers in Zurich are overcharged by one rappen", ["shop/money.py"])
    for path in ("shop/clock.py", "shop/mail.py"):
        converse(shop, "tidy the imports", [path])
    assert files(shop, "Customers in Zurich are overcharged again")[0] == "shop/money.py"
    assert files(shop, "Zurich overcharged rappen")[0] == "shop/money.py"


@pytest.mark.one_store
def test_the_work_of_the_current_branch_comes_before_later_work():
    git("init", "--initial-branch=main")
    commit("Start", {f"shop/{name}.py": "def run():\n    return 1\n" for name in ("clock", "mail", "money")})
    with loregraph.open() as graph:
        graph.ingest(".")
        converse(graph, "tick faster", ["shop/clock.py"], ["shop/money.py"], branch="ticks")
        converse(graph, "send less", ["shop/mail.py"])
        assert files(graph, "continue, please")[0] == "shop/mail.py"
        git("switch", "--create", "ticks")
        assert files(graph, "continue, please") == ["shop/clock.py", "shop/money.py", "shop/mail.py"]


def test_a_request_finds_the_file_that_it_names_first_and_then_its_tests(shop):
    request = "can you make shop/wallet.py add up the amounts of an order in cents?"
    assert "tests/test_wallet.py" not in files(shop, request)
    converse(shop, "send less", ["shop/mail.py"])
    found = files(shop, request)
    assert found[0] == "shop/wallet.py"
    assert len(set(found)) == 10
    assert "tests/test_wallet.py" in files(shop, "fix wallet_total")


@pytest.mark.parametrize(
    "query",
    [
        "where is `tariff_total` defined?",
        "can you show me where tariff_total is defined?",
        "which function adds up the amounts of an order?",
        "amounts of an order",
        "to_cents",
        "xyzzy plugh",
    ],
)
@pytest.mark.one_store
def test_a_question_about_the_code_is_answered_as_without_past_work(shop, query):
    before = shop.search(query, kinds=["code"]).hits
    converse(shop, "where is `tariff_total` defined? It adds up the amounts of an order", ["shop/stock.py"])
    converse(shop, "send less", ["shop/mail.py"])
    assert shop.search(query, kinds=["code"]).hits == before


@pytest.mark.one_store
def test_other_hits_keep_their_places_and_a_promoted_one_says_why(shop):
    note = shop.add("We add up the amounts of an order in cents.")
    request, kinds = "we should add up the amounts of an order in cents", ["code", "note"]
    before = [hit.node.id for hit in shop.search(request, kinds).hits]
    converse(shop, "tidy the imports", ["shop/tariff.py"])
    hits = shop.search(request, kinds).hits
    assert [hit.node.id for hit in hits].index(note.id) == before.index(note.id)
    assert all(hit.score == pytest.approx(sum(hit.why.values())) for hit in hits)
    assert "shop/tariff.py" in [hit.node.props.get("path") for hit in hits[:3]]
    assert any(hit.why.get("promoted", 0) > 0 for hit in hits)


def test_filters_hold_and_a_forgotten_conversation_points_nowhere(shop):
    converse(shop, "send less", ["shop/mail.py"])
    assert files(shop, "continue, please", before="2000-01-01") == []
    shop.forget(shop.memory.conversations()[0].node.id)
    assert files(shop, "continue, please") == []
