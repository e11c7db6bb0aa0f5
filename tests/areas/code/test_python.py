"""Each case gives every call that its files have, so a false edge fails it as a missing one does."""

import pytest
from support import code_edges, pairs, write, write_files

TAX = "--- shop/__init__.py\n--- shop/tax.py\ndef rate(): ...\n"

CASES = {
    "an aliased module": (TAX + "--- a.py\nfrom shop import tax as t\ndef f(): t.rate()", "f > rate"),
    "a dotted module": (TAX + "--- a.py\nimport shop.tax\ndef f(): shop.tax.rate()", "f > rate"),
    "a module under another name": (TAX + "--- a.py\nimport shop.tax as t\nt.rate()", "a.py > rate"),
    "a re-export": (
        """
        --- shop/__init__.py
        from .tax import rate as tax_rate
        from .fees import *
        --- shop/tax.py
        def rate(): ...
        --- shop/fees.py
        def fee(): ...
        def _hidden(): ...
        --- shop/deep/inner.py
        from .. import tax_rate
        from shop import *
        def f(): tax_rate(), fee(), _hidden()
        """,
        "f > rate fee",
    ),
    "a src layout, a namespace package and a script's neighbour": (
        """
        --- libs/one/src/shop/__init__.py
        def open_shop(): ...
        --- spaced/part/mod.py
        def part(): ...
        --- scripts/helper.py
        def help_out(): ...
        --- scripts/run.py
        import shop, helper
        from spaced.part.mod import part
        def f(): shop.open_shop(), helper.help_out(), part()
        --- other/b.py
        import helper
        def g(): helper.help_out()
        """,
        "f > open_shop help_out part",
    ),
    "a module that has the name of a standard one": (
        "--- pkg/__init__.py\n--- pkg/json.py\ndef loads(): ...\n--- pkg/a.py\nimport json\ndef f(): json.loads()",
        "",
    ),
    "names that only look alike": (
        """
        --- a.py
        def extend(): ...
        def launch(): ...
        def outer():
            def strip(): ...
        class Job:
            def run(self): ...
            def go(self): run()
        --- b.py
        from vendor import launch
        def f(items, job):
            items.extend(1), [].extend(2), " x".strip(), strip(), launch(), job.run()
        --- c.py
        def start(): ...
        from vendor import start
        def g(): start()
        """,
        "",
    ),
    "shadowing": (
        """
        --- a.py
        def rate(): ...
        def by_parameter(rate): rate()
        def by_variable(x):
            rate = x.pick()
            rate()
        def by_loop(xs): [rate() for rate in xs], (lambda rate: rate())
        def beside(xs): [rate for rate in xs], rate()
        def by_import():
            from vendor import rate
            rate()
        """,
        "beside > rate",
    ),
    "closures, lambdas and recursion": (
        """
        --- a.py
        def outer():
            def inner(): leaf(), inner()
            return inner
        def leaf(): ...
        def f(xs): outer()(), sorted(xs, key=lambda x: leaf())
        """,
        "outer.inner > leaf outer.inner; f > outer outer.inner leaf",
    ),
    "constructors": (
        """
        --- a.py
        from dataclasses import dataclass
        class Base:
            def __init__(self): ...
        class Heir(Base): ...
        class Bare(Exception): ...
        @dataclass
        class Data(Base):
            x: int
        def f(): Heir(), Data(1)
        def g(): raise Bare
        """,
        "f > Base.__init__ Data; g > Bare",
    ),
    "annotations": (
        """
        --- a.py
        import typing as t
        from collections.abc import Callable
        class A:
            def m(self): ...
        T = t.TypeVar("T", bound="A")
        Many = t.List[A]
        def plain(x: A): x.m()
        def quoted(x: "t.Optional[A]"): x.m()
        def union(x: int | A | None): x.m()
        def listed(xs: list[A]): [x.m() for x in xs]
        def not_the_list(xs: list[A]): xs.m()
        def mapped(xs: dict[str, A]):
            for _, x in xs.items(): x.m()
        def keys(xs: dict[str, A]):
            for x in xs: x.m()
        def paired(p: tuple[int, A]):
            n, x = p
            x.m()
        def first_of_pair(p: tuple[int, A]): p[0].m()
        def made(make: Callable[[], A]): make().m()
        def of_class(cls: type[A]): cls.m(None)
        def bounded(x: T): x.m()
        def aliased(xs: Many): xs[0].m()
        def narrowed(x):
            if isinstance(x, (int, A)): x.m()
        def cast(x): t.cast("A", x).m()
        def starred(*xs: A): xs[0].m()
        """,
        "; ".join(
            f"{name} > A.m"
            for name in [
                "plain",
                "quoted",
                "union",
                "listed",
                "mapped",
                "paired",
                "made",
                "of_class",
                "bounded",
                "aliased",
                "narrowed",
                "cast",
                "starred",
            ]
        ),
    ),
    "attributes and return values": (
        """
        --- a.py
        from contextlib import contextmanager
        class Db:
            def query(self): ...
            def __enter__(self): return self
        def connect(): return Db()
        @contextmanager
        def pooled(): yield Db()
        class Service:
            shared = Db()
            def __init__(this): this.db = connect()
            @property
            def lazy(self): return self.db
            def by_attribute(self): self.db.query()
            def by_class(self): Service.shared.query()
            def by_property(self): self.lazy.query()
        async def entered():
            with connect() as db: db.query()
        def yielded():
            with pooled() as db: db.query()
        """,
        """
        connect > Db; pooled > Db; Service > Db; Service.__init__ > connect; Service.by_attribute > Db.query
        Service.by_class > Db.query; Service.by_property > Db.query; entered > connect Db.query
        yielded > pooled Db.query
        """,
    ),
    "a method that returns its instance": (
        """
        --- a.py
        class Query:
            def where(self): return self
            @classmethod
            def new(cls): return cls()
        class Paged(Query):
            def page(self): ...
        class Other(Query):
            def page(self): ...
        def f():
            q = Paged.new()
            q = q.where()
            q.page()
        """,
        "f > Query.new Query.where Paged.page; Query.new > Query",
    ),
    "overrides, super and the order of resolution": (
        """
        --- a.py
        class Base:
            def run(self): self.step()
            def step(self): ...
        class Left(Base):
            def step(self): super().step()
        class Right(Base):
            def step(self): ...
        --- b.py
        from a import *
        class Both(Left, Right): ...
        def exact(): Base().step()
        def diamond(): Both().step()
        def declared(x: Right): x.step()
        """,
        """
        Base.run > Base.step Left.step Right.step; Left.step > Base.step Right.step; exact > Base Base.step
        diamond > Both Left.step; declared > Right.step Left.step
        """,
    ),
    "arguments, decorators and computed names": (
        """
        --- a.py
        def logged(function):
            def wrapper(): function()
            return wrapper
        @logged
        def work(): ...
        def apply(callback): callback()
        def done(): ...
        def f(): apply(callback=done)
        class Visitor:
            def visit(self, kind): getattr(self, f"visit_{kind}")()
            def visit_name(self): ...
            def other(self): ...
        """,
        "a.py > logged; logged.wrapper > work; apply > done; f > apply; Visitor.visit > Visitor.visit_name",
    ),
    "cycles of imports, bases and values": (
        """
        --- a.py
        from b import *
        from b import B, x
        class A(B):
            def m(self): self.n()
        --- b.py
        from a import *
        from a import A, x
        class B(A):
            def n(self): return self.n().n()
        def f(): x(), missing()
        """,
        "A.m > B.n; B.n > B.n",
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_calls_reach_their_definitions_and_nothing_else(graph, name):
    listing, expected = CASES[name]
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
