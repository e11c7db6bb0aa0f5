"""Each case gives every call that its files have, so a false edge fails it as a missing one does."""

import pytest
from code_samples import PYTHON, TAX
from support import code_edges, pairs, write, write_files


@pytest.mark.parametrize("name", PYTHON)
def test_calls_reach_their_definitions_and_nothing_else(graph, name):
    listing, expected = PYTHON[name]
    write_files(listing)
    assert graph.ingest(".").warnings == []
    assert code_edges(graph) == pairs(expected)


def test_a_call_has_its_lines_and_a_confidence_that_says_how_it_was_found(graph):
    write_files("""
        --- a.py
        class A:
            def m(self): ...
        class B(A):
            def m(self): ...
        def g(): ...
        def f(a: A):
            g()
            (a
                .m())
            g()
        """)
    graph.ingest(".")
    found = {call.callee.title: (call.confidence, call.line, call.lines) for call in graph.code.calls()}
    assert found == {"g": (1.0, 7, (7, 10)), "A.m": (0.9, 9, (9,)), "B.m": (0.7, 9, (9,))}


def test_names_that_differ_in_case_or_underscores_are_distinct_symbols(graph):
    write("a.py", "def load(): ...\ndef _load(): ...\nclass Load: ...\n")
    graph.ingest(".")
    assert [graph.get(f"a.py::{name}").props["line"] for name in ("load", "_load", "Load")] == [1, 2, 3]


def test_definitions_that_share_a_name_are_one_symbol(graph):
    write_files("""
        --- a.py
        class A:
            @property
            def size(self): return 1
            def between(self): ...
            def more(self): ...
            @size.setter
            def size(self, value): check()
            @overload
            def get(self, x: int) -> int: ...
            def get(self, x): ...
        def check(): ...
        """)
    graph.ingest(".")
    assert [node.title for node in graph.code.outline("A")] == ["A.size", "A.between", "A.more", "A.get"]
    assert graph.get("A.get").props["signature"] == "def get(self, x)"
    assert "between" not in graph.get("A.size").body
    assert code_edges(graph) == {"A.size > check"}


def test_a_property_that_is_read_and_a_function_that_is_registered_have_references(graph):
    write_files("""
        --- a.py
        from flask import app
        class Cart:
            @property
            def total(self): ...
        @app.route("/")
        def page(cart: Cart): return f"{cart.total}"
        def key(x): ...
        def f(xs): xs.sort(key=key)
        """)
    graph.ingest(".")
    assert code_edges(graph) == set()
    assert code_edges(graph, "references") == pairs("page > Cart Cart.total; a.py > page; f > key")


def test_imports_inheritance_and_overrides_are_edges(graph):
    write_files("""
        --- pkg/__init__.py
        --- pkg/base.py
        class Base:
            def __init__(self): ...
            def m(self): ...
        --- pkg/heir.py
        from pkg import base
        class Middle(base.Base[int], metaclass=type): ...
        class Heir(Middle):
            def __init__(self): ...
            def m(self): ...
        """)
    graph.ingest(".")
    assert code_edges(graph, "imports") == {"pkg/heir.py > pkg/base.py"}
    assert code_edges(graph, "inherits") == pairs("Middle > Base; Heir > Middle")
    assert code_edges(graph, "overrides") == {"Heir.m > Base.m"}


def test_a_package_that_is_itself_the_root_finds_its_own_name(graph):
    write_files(TAX + "--- shop/cart.py\nfrom shop.tax import rate\nrate()\n")
    graph.ingest("shop")
    assert code_edges(graph) == {"cart.py > rate"}


def test_a_parameter_has_the_type_that_it_has_two_overrides_up(graph):
    write_files("""
        --- a.py
        class Job:
            def start(self): ...
        class A:
            def take(self, job: Job): ...
        class B(A):
            def take(self, job): print(job)
        class C(B):
            def take(self, job): job.start()
        """)
    graph.ingest(".")
    assert [(call.caller.title, call.callee.title) for call in graph.code.calls()] == [("C.take", "Job.start")]
