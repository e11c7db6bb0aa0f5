import os
import random
import threading

import networkx
import pytest
from support import code_edges, git, ref_of, write, write_files

import loregraph
from loregraph.system.graph_algorithms import network_of, pagerank

SHOP = '''
    --- shop/tax.py
    RATES = {}
    def rate(country: str) -> float:
        """The share that is added to a price."""
        if country not in RATES:
            raise KeyError("unheard-of jurisdiction")
        return RATES[country]
    def unused(): ...
    --- shop/cart.py
    from . import tax
    class Cart:
        def total(self):
            return tax.rate("DE")
        def empty(self): ...
    class Gift(Cart):
        def total(self): ...
    def checkout(cart: Cart):
        return cart.total()
    --- tests/test_cart.py
    from shop.cart import checkout
    def test_checkout(): checkout(None)
    --- tests/test_other.py
    def test_other(): ...
    '''


@pytest.fixture
def shop(graph):
    write_files(SHOP)
    git("init", "-b", "main")
    git("add", ".")
    git("commit", "-m", "Start")
    graph.ingest(".")
    return graph


def titles(nodes):
    return [node.title for node in nodes]


def replace_in(path, old, new):
    with open(path) as file:
        write(path, file.read().replace(old, new))


def test_find_gives_whole_names_before_partial_ones(shop):
    assert titles(shop.code.find("checkout")) == ["checkout", "test_checkout"]
    assert titles(shop.code.find("gift.TOTAL")) == ["Gift.total"]
    assert titles(shop.code.find("cart", kinds=["class"])) == ["Cart"]
    assert len(shop.code.find("t", limit=3)) == 3
    assert shop.code.find("100%") == []


def test_outline_callers_and_callees(shop):
    assert titles(shop.code.outline("shop/cart.py")) == [
        "Cart",
        "Cart.total",
        "Cart.empty",
        "Gift",
        "Gift.total",
        "checkout",
    ]
    assert [(call.caller.title, call.line) for call in shop.code.callers("tax.rate")] == [("Cart.total", 4)]
    assert [call.caller.title for call in shop.code.callers("shop/cart.py")] == ["test_checkout"]
    assert [(call.relation, call.callee.title) for call in shop.code.callees("checkout")] == [
        *(("references", "Cart"), ("calls", "Cart.total"), ("calls", "Gift.total"))
    ]
    with pytest.raises(loregraph.InvalidInput, match="is not code"):
        shop.code.callers(shop.add("A note."))


def test_a_hierarchy_is_in_the_order_of_resolution(graph):
    write(
        "a.py",
        "class O:\n def m(s): ...\nclass Z(O): ...\nclass A(O):\n def m(s): ...\nclass C(Z, A): ...\nclass D(C): ...",
    )
    graph.ingest(".")
    found = graph.code.hierarchy("C")
    assert (titles(found.above), titles(found.below)) == (["Z", "A", "O"], ["D"])
    assert titles(graph.code.hierarchy("O.m").below) == ["A.m"]


def test_impact_has_the_path_to_each_symbol_the_tests_and_the_notes(shop):
    note = shop.add("`checkout` must stay idempotent.")
    shop.add("`unused` can go.")
    impact = shop.code.impact("rate")
    assert [(found.node.title, found.path, found.confidence) for found in impact.affected] == [
        ("Cart.total", ["shop/tax.py::rate"], 1.0),
        ("checkout", ["shop/cart.py::Cart.total", "shop/tax.py::rate"], 0.9),
        ("test_checkout", ["shop/cart.py::checkout", "shop/cart.py::Cart.total", "shop/tax.py::rate"], 0.9),
    ]
    assert (impact.tests, [found.node.id for found in impact.notes]) == (["tests/test_cart.py"], [note.id])
    assert len(shop.code.impact("rate", depth=1).affected) == 1
    limited = shop.code.impact("rate", limit=2)
    assert (len(limited.affected), limited.truncated, len(limited.warnings), impact.truncated) == (2, True, 1, False)
    assert "shop/cart.py" in [found.node.title for found in shop.code.impact("shop/tax.py").affected]


def test_an_override_among_many_is_reached_through_the_method_that_is_declared(graph):
    heirs = "".join(f"class H{n}(Base):\n    def m(self): ...\n" for n in range(9))
    write("a.py", f"class Base:\n    def m(self): ...\n{heirs}def f(x: Base): x.m()\ndef exact(): Base().m()\n")
    graph.ingest(".")
    assert code_edges(graph) == {"f > Base.m", "exact > Base", "exact > Base.m"}
    assert [(call.caller.title, call.confidence) for call in graph.code.callers("H3.m")] == [("f", 0.5)]
    assert [found.node.title for found in graph.code.impact("H3.m").affected] == ["f"]


def test_the_impact_of_a_diff_starts_from_the_symbols_whose_code_changed(shop):
    assert shop.code.impact().changes == []
    replace_in("shop/tax.py", "The share", "A share")
    cosmetic = shop.code.impact()
    assert ([change.change for change in cosmetic.changes], cosmetic.affected) == (["cosmetic"], [])
    assert "changed after the last ingest" in cosmetic.warnings[0]
    replace_in("shop/cart.py", "def empty(self): ...", "def empty(self, now): ...")
    write("tests/test_new.py", "def test_new(): ...")
    shop.ingest(".")
    impact = shop.code.impact()
    assert ("shop/cart.py::Cart.empty", "signature") in [(change.ref, change.change) for change in impact.changes]
    assert (impact.affected, impact.tests, impact.warnings) == ([], ["tests/test_new.py"], [])


@pytest.mark.parametrize("ingested", [False, True])
def test_the_callers_of_a_removed_function_are_affected(shop, ingested):
    git("switch", "-c", "work")
    replace_in("shop/tax.py", "def rate(", "def share(")
    git("commit", "-am", "Rename")
    if ingested:
        shop.ingest(".")
    assert shop.code.impact().changes == []
    impact = shop.code.impact(base="main")
    assert (impact.affected[0].node.title, impact.tests) == ("Cart.total", ["tests/test_cart.py"])
    assert [one.node.title for one in impact.affected if one.broken] == ["Cart.total"]


def test_what_is_broken_names_the_call_that_has_lost_its_target(graph):
    write("a.py", "def kept(): return 1\ndef lost(): ...\n")
    write("b.py", "from a import kept, lost\ndef user():\n    kept()\n    lost()\n")
    git("init"), git("add", "a.py", "b.py"), git("commit", "-m", "First")
    graph.ingest(".")
    write("a.py", "def kept(): return 2\n")
    for _ in ("before an ingest", "after it"):
        (user,) = (one for one in graph.code.impact().affected if one.node.title == "user")
        assert (user.broken, user.path, user.line) == (True, ["a.py::lost"], 4)
        graph.ingest(".")


def test_a_diff_runs_nothing_that_the_repository_names(shop):
    for setting in ("core.fsmonitor", "filter.x.clean", "diff.external"):
        git("config", setting, "touch ran; cat")
    write(".gitattributes", "* filter=x")
    replace_in("shop/tax.py", "RATES[country]", "1")
    assert shop.code.impact().tests == ["tests/test_cart.py"]
    assert not os.path.exists("ran")
    with pytest.raises(loregraph.NotFound, match="no branch or commit"):
        shop.code.impact(base="--output=ran")


def test_a_diff_needs_a_repository_but_no_commit(graph):
    write("a.py", "def f(): ...")
    graph.ingest(".")
    with pytest.raises(loregraph.NotFound, match="no git repository"):
        graph.code.impact()
    git("init")
    assert [change.change for change in graph.code.impact().changes] == ["added", "added"]


def test_the_map_has_communities_central_symbols_and_cycles(graph):
    assert graph.code.map().files == 0
    for group in ("web", "db"):
        write(f"{group}/core.py", f"def {group}_hub(): ...")
        for n in range(4):
            write(f"{group}/m{n}.py", f"from .core import {group}_hub\ndef f(): {group}_hub()")
    write("web/a.py", "from . import b, core\nfrom db.core import db_hub\ncore.web_hub()\n")
    write("web/b.py", "from . import a, core\n")
    write("db/lazy.py", "from . import typed, core\ndef f():\n    core.db_hub()")
    write(
        "db/typed.py", "from . import core\nif TYPE_CHECKING:\n    from . import lazy\ndef g():\n    from . import lazy"
    )
    graph.ingest(".")
    found = graph.code.map()
    assert sorted((community.name, community.size) for community in found.communities) == [("db", 7), ("web", 7)]
    assert {central.node.title for central in found.central} == {"web_hub", "db_hub"}
    assert [cycle.files for cycle in found.cycles] == [["web/a.py", "web/b.py"]]
    with pytest.raises(loregraph.InvalidInput, match="root must be one of project"):
        graph.code.map("other")


def test_pagerank_agrees_with_the_slow_obvious_one():
    chance, ids = random.Random(1), list("abcdefghij")
    weights = {tuple(chance.sample(ids, 2)): chance.choice([0.5, 1.0]) for _ in range(14)}
    network = networkx.DiGraph([(*ends, {"weight": weight}) for ends, weight in weights.items()])
    network.add_nodes_from(ids)
    expected = networkx.algorithms.link_analysis.pagerank_alg._pagerank_python(network, tol=1e-10, max_iter=500)
    ties = [(a, "calls", b, "inferred", weight) for (a, b), weight in weights.items()]
    found = dict(zip(ids, pagerank(network_of(ids, ties)), strict=True))
    assert found == pytest.approx({id: 10 * score for id, score in expected.items()}, rel=1e-3)


def test_a_qualified_name_in_a_question_finds_its_symbol(shop):
    assert ref_of(shop.search("what does Gift.total do?").hits[0].node) == "shop/cart.py::Gift.total"


def test_much_code_does_not_drown_a_note(graph):
    write("a.py", "".join(f"def retry_upload_{n}():\n    'Retry the upload.'\n" for n in range(300)))
    graph.ingest(".")
    note = graph.add("After a long argument in the spring we settled on it: an upload gets one retry, never more.")
    context = graph.context("retry upload", budget=1000)
    assert note.id in context.sources[:4]
    assert len(graph.context("retry upload", budget=1000, kinds=["function"]).sources) > 10


def test_a_manual_stands_behind_code_unless_it_is_asked_for_and_a_short_document_does_not(graph):
    write("a.py", "def resend():\n    'Retries a failed upload.'\n")
    write("manual.md", "".join(f"## Part {n}\n\nA client of kind {n} retries a failed upload.\n\n" for n in range(90)))
    graph.ingest(".")

    def first(question):
        return graph.search(question).hits[0].node.props["path"]

    assert [first("what retries the failed upload?"), first("how do I retry a failed upload?")] == ["a.py", "manual.md"]
    graph.ingest(write("decision.md", "We agreed that only a client which has lost its line retries a failed upload."))
    paths = [hit.node.props["path"] for hit in graph.search("failed upload retries").hits]
    assert paths.index("decision.md") < paths.index("manual.md")


@pytest.mark.parametrize("path", ["tests/support.py", "__mocks__/upload.py", "conftest.py", "pkg/upload_test.py"])
def test_a_helper_of_the_tests_stands_aside_unless_tests_are_asked_about(graph, path):
    write(path, "def retry_upload():\n    'Retries a failed upload.'\n")
    write("contest/spec/latest.py", "def resend():\n    'Retries a failed upload, after a pause.'\n")
    graph.ingest(".")
    assert [
        graph.search(question, ["function"]).hits[0].node.title
        for question in ("latest failed upload retries", "failed upload retries in a test")
    ] == ["resend", "retry_upload"]


def test_watching_follows_edits_and_passes_over_what_is_ignored(graph):
    write(".gitignore", "build/\n")
    write("a.py", "def f(): ...\n")
    stop = threading.Event()
    results = graph.watch(".", stop=stop)
    assert next(results).read == 1
    write("build/out.py", "def built(): ...\n")
    write("new/b.py", "from a import f\nf()\n")
    assert (next(results).read, code_edges(graph)) == (1, {"new/b.py > f"})
    os.remove("a.py")
    assert (next(results).removed, code_edges(graph)) == (1, set())
    stop.set()
    assert list(results) == []


def test_a_changed_constant_reaches_the_tests_of_its_file_and_a_new_import_does_not(shop):
    replace_in("shop/tax.py", "RATES = {}", "import os\nRATES = {}")
    assert shop.code.impact().tests == []
    replace_in("shop/tax.py", "RATES = {}", "RATES = {'DE': 1}")
    assert shop.code.impact().tests == ["tests/test_cart.py"]
    git("restore", ".")
    replace_in("shop/cart.py", "from . import tax", "from vendor import tax")
    assert shop.code.impact().tests == ["tests/test_cart.py"]


def test_impact_shows_the_notes_on_the_class_around_a_method(shop):
    note = shop.add("`Cart` is not thread-safe.")
    assert [found.node.id for found in shop.code.impact("Cart.empty").notes] == [note.id]


def test_impact_across_roots_names_the_root_of_each_test(graph):
    for root in ("x", "y"):
        write(f"{root}/test_a.py", "from lib import f\nf()\n")
    write("x/lib/__init__.py", "def f(): ...")
    graph.ingest("x"), graph.ingest("y")
    assert sorted(graph.code.impact("f").tests) == ["x:test_a.py", "y:test_a.py"]


def test_a_question_for_callers_or_subclasses_gets_them(shop):
    assert "(calls rate) · Cart.total" in shop.context("who calls tax.rate?").text
    assert "(inherits Cart)\n> 6 class Gift(Cart):" in shop.context("what inherits from `Cart`?").text


def test_a_file_that_is_named_is_given_with_what_it_defines(shop):
    assert "> ⋯ RATES, rate, unused" in shop.context("what is in shop/tax.py?").text


def test_a_constant_is_found_where_it_is_set(graph):
    write("settings.py", "".join(f"OPTION_{n} = {n}\n" for n in range(30)) + "RETRY_TIMES = 2\n")
    write("retry.py", "def retry(times=RETRY_TIMES):\n    'Retry RETRY_TIMES times.'\n")
    graph.ingest(".")
    assert "> 31 RETRY_TIMES = 2" in graph.context("where is RETRY_TIMES defined?", 80).text


def test_a_path_in_a_pasted_block_names_its_file(shop):
    hits = shop.search("why this?\n```\nerror in shop/tax.py\n```").hits
    assert [hit.node.title for hit in hits if hit.why.get("name") and hit.node.kind == "file"] == ["shop/tax.py"]


def test_a_summary_has_no_backslash_that_continues_a_line(graph):
    graph.ingest(write("a.py", 'def f():\n    """\\\n    Ends idle workers.\n    """\n'))
    assert graph.get("f").props["summary"] == "Ends idle workers."


def test_a_files_name_without_its_extension_finds_the_file(graph):
    write("application.js", "// The application.\nfunction listen(port) { return this.application.bind(port) }\n")
    write("express.js", "// Creates an application.\nfunction createApplication() { return new Application() }\n")
    graph.ingest(".")
    assert graph.search("application").hits[0].node.source.path == "application.js"
