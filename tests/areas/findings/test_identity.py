import pytest
from support import Served, write

import loregraph


@pytest.fixture
def tokens(graph):
    return {name: graph.tokens.create(name, "writer").secret for name in ("ana", "bo")} | {"nobody": None}


# What is tried on a finding of Ana's, and the status that Ana, Bo and a caller without a token get: first when the
# finding is of medium severity, then when it is critical. A strict server refuses every write without a token.
ATTEMPTS = [
    ("findings/details", {}, "200 200 200", "200 200 200"),
    ("findings/reply", {"summary": "Not so.", "stance": "disagree"}, "200 200 200", "200 200 200"),
    ("findings/reply", {"summary": "Newer.", "stance": "supersedes"}, "200 200 401", "200 403 401"),
    ("findings/update", {"notes": "More."}, "200 200 200", "200 403 403"),
    ("findings/update", {"summary": "Other."}, "200 200 200", "200 403 403"),
    ("findings/update", {"severity": "low"}, "200 200 200", "200 403 403"),
    ("findings/update", {"severity": "high"}, "200 403 403", "200 403 403"),
    ("findings/update", {"tags": ["source-x-memory"]}, "200 403 403", "200 403 403"),
    ("findings/update", {"status": "disputed"}, "200 200 200", "200 403 403"),
    ("findings/update", {"status": "archived"}, "200 200 200", "200 403 403"),
    ("findings/update", {"status": "superseded"}, "200 200 200", "200 403 403"),
    ("findings/update", {"status": "wont_fix", "notes": "No.", "closure": "obsolete"}, "200 200 200", "200 200 200"),
    ("findings/update", {"status": "resolved", "tags": ["temp"]}, "200 200 200", "200 403 403"),
    ("findings/supersede", {"by": "Successor"}, "200 200 401", "200 403 401"),
    ("update", {"body": "Other."}, "200 200 200", "200 403 403"),
    ("update", {"lifecycle": "cold"}, "200 200 200", "200 403 403"),
    ("update", {"props": {"receipt": {"by": "ana"}}}, "403 403 403", "403 403 403"),
    ("link", {"relation": "uses", "other": "Successor"}, "200 200 200", "200 403 403"),
]


@pytest.mark.parametrize("identity", ["lenient", pytest.param("strict", marks=pytest.mark.one_store)])
def test_who_may_do_what(graph, tokens, identity):
    graph.findings.store("Successor")
    with Served("--identity", identity) as server, loregraph.open(author="ana") as ana:
        for route, arguments, *rows in ATTEMPTS:
            for severity, row in zip(("medium", "critical"), rows, strict=True):
                for (caller, token), expected in zip(tokens.items(), map(int, row.split()), strict=True):
                    if identity == "strict" and not token and route != "findings/details":
                        expected = 401
                    node = ana.findings.store("Hers.", severity=severity).node
                    status = server.post(route, token, ref=node.id, **arguments).status_code
                    assert status == expected, (caller, severity, route, arguments)
                    assert status == 200 or (graph.get(node), graph.related(node).edges) == (node, [])
        for route in ("audit", "cleanup", "synthesize", "notices"):
            statuses = [server.post(f"findings/{route}", token).status_code for token in tokens.values()]
            assert statuses == [200, 200, 401]


def test_a_name_that_is_merely_claimed_earns_no_credit(graph, tokens):
    with Served() as server:
        claimed, proved = (
            server.post("findings/store", token, summary="Mine.", severity="high", agent="ana").json()["node"]
            for token in (None, tokens["bo"])
        )
        assert (claimed["author"], proved["author"]) == ("anonymous", "bo")
        assert graph.findings.search(author="ana").findings == ()
        assert server.post("findings/update", ref=proved["id"], notes="x").status_code == 403
        assert server.post("findings/update", tokens["ana"], ref=claimed["id"], notes="x").status_code == 200


@pytest.fixture
def other():
    with loregraph.open(author="bo") as opened:
        yield opened.findings


def test_a_notice_repeats_until_its_own_revision_is_acknowledged(findings, other):
    node = findings.store("The pool leaks.").node
    findings.update(node, notes="My own change is no news.")
    assert findings.search().news is None
    other.update(node, notes="Seen too.")
    (first,) = findings.search().news.notices
    assert ((first.id, first.reason), findings.details(node).news.notices) == ((node.id, "changed"), (first,))
    other.reply(node, "Me too.")
    (second,) = findings.acknowledge([first.revision]).notices
    assert (second.reason, other.notices().notices) == ("reply", ())
    assert (findings.acknowledge([second.revision]).notices, findings.search().news) == ((), None)


def test_a_tag_addresses_an_agent_who_may_mute_the_pointers(findings, other):
    for n in range(5):
        findings.store(f"For Bo, {n}", tags=["notify-agent-bo"])
    findings.store("Not for Bo", tags=["notify-agent-bob", "bo"])
    assert (len((news := other.search().news).notices), news.more) == (3, 2)
    assert (len(other.acknowledge(muted=True).notices), other.search().news) == (5, None)
    other.acknowledge(muted=False)
    assert other.search().news == news


def test_lost_notices_leave_a_gap_that_only_its_token_closes(findings, other, wait):
    for n in range(101):
        findings.note(f"Number {n}", ["notify-agent-bo"])
    assert (len((inbox := other.notices()).notices), bool(inbox.gap)) == (100, True)
    findings.note("One more", ["notify-agent-bo"])
    assert (later := other.acknowledge(gap=inbox.gap).gap) not in (None, inbox.gap)
    assert other.acknowledge(gap=later).gap is None
    wait(7.1)
    assert (other.notices().notices, bool(other.search().news.gap)) == ((), True)
    assert other.acknowledge(gap=other.notices().gap).gap is None


def test_the_author_gets_a_notice_when_the_code_changes_but_not_when_it_moves(graph, findings, other):
    code = "def rate(country):\n    table = load_rates_from_disk()\n    return table.get(country, 0)\n"
    write("tax.py", code)
    graph.ingest(".")
    node = other.store("`rate` is 0 for Norway.").node
    write("tax.py", "# a comment\n" + code).rename("vat.py")
    graph.ingest(".")
    assert other.notices().notices == ()
    write("vat.py", code.replace("0", "25"))
    graph.ingest(".")
    assert [(notice.id, notice.reason) for notice in other.notices().notices] == [(node.id, "code")]
    assert findings.audit().stale == [node.id]
    assert findings.search("Norway").findings[0].cautions == ("about vat.py::rate, which has changed since",)


def test_another_may_not_change_how_a_critical_finding_was_closed(findings, other):
    node = findings.update(findings.store("Hers.", severity="critical").node, "resolved").node
    assert other.update(node, "resolved", closure="duplicate").closure == "duplicate"
    for change in ({"status": "wont_fix"}, {"status": "resolved", "closure": "obsolete"}):
        with pytest.raises(loregraph.Denied):
            other.update(node, **change)


@pytest.mark.one_store
def test_notices_take_no_room_from_hits_and_a_reader_can_clear_them(graph, findings):
    token = graph.tokens.create("ro", "reader").secret
    for n in range(10):
        findings.store(
            f"The pool {n} hands out stale connections after a failover, until it is restarted by hand",
            tags=["notify-agent-ro"],
        )
    with Served() as server:
        for budget in ({}, {"budget": 700}):
            found = server.post("findings/search", token, query="pool", **budget).json()
            assert len(found["findings"] + found["more"]) == 10
        assert server.post("findings/acknowledge", token, muted=True).json()["muted"]
