"""After any edits, the graph is what a fresh ingest would give."""

import os
import random
import shutil
from pathlib import Path

import pytest
from support import code_edges, pairs, python, write, write_files

import loregraph

FILES = ["pkg/__init__.py", "pkg/a.py", "pkg/b.py", "pkg/größe.py", "pkg/a/__init__.py", "main.py"]
FUNCTIONS, CLASSES, METHODS = ["f", "g", "h"], ["A", "B", "C"], ["m", "n", "__init__"]


def contents(graph):
    nodes = list(graph.nodes(["code"]))
    edges = {edge.id: edge for node in nodes for edge in graph.related(node).edges if edge.origin == "inferred"}
    return {node.id: (node.kind, node.title, node.body, node.props, node.parent, node.digest) for node in nodes}, edges


def assert_as_if_fresh(graph):
    with loregraph.open(":memory:") as fresh:
        fresh.ingest(".")
        assert contents(graph) == contents(fresh)


def python_piece(chance):
    pick = chance.choice
    module, name = pick(["pkg", "pkg.a", "pkg.b", "pkg.größe", ".a", ".b", "."]), pick(FUNCTIONS + CLASSES)

    def expression():
        head = pick([*FUNCTIONS, *CLASSES, "x", "self", "super()", "a", "b", "self.y", "MAX"])
        return head + "".join(
            pick(["()", "()", f".{pick(METHODS)}()", f".{name}"]) for _ in range(chance.randint(1, 3))
        )

    body = f"x = {expression()}; return {expression()}"
    methods = (
        f"    def {m}(self, x: '{pick(CLASSES)}'): self.y = {expression()}; {body}" for m in chance.sample(METHODS, 2)
    )
    return pick(
        [
            f"from {module} import {name}",
            f"from {module} import *",
            f"from {module} import *",
            "from pkg import a, b",
            f"def {pick(FUNCTIONS)}(x): {body}",
            f"class {pick(CLASSES)}({', '.join(chance.sample(CLASSES, chance.randint(0, 2)))}):\n" + "\n".join(methods),
            f"{pick(['x', name, 'MAX'])} = {expression()}",
            "# a comment",
        ]
    )


def typescript_piece(chance):
    pick = chance.choice
    module, name = pick(["./a", "./b", "@/a", "./lib"]), pick(FUNCTIONS + CLASSES)
    body = f"{{ return {pick([*FUNCTIONS, 'this', 'new ' + pick(CLASSES)])}{pick(['()', '().m()', '.n()'])} }}"
    return pick(
        [
            f'import {{ {", ".join(chance.sample(FUNCTIONS + CLASSES, 3))} }} from "{module}";',
            f'export * from "{module}";',
            f'export {{ {name} as {pick(FUNCTIONS)} }} from "{module}";',
            f"export function {pick(FUNCTIONS)}() {body}",
            f"export class {pick(CLASSES)} extends {pick(CLASSES)} {{ {pick('mn')}() {body} }}",
        ]
    )


@pytest.mark.parametrize("seed", [0, 1, 2, *(pytest.param(n, marks=pytest.mark.one_store) for n in range(3, 8))])
def test_any_run_of_edits_leaves_the_graph_of_a_fresh_ingest(graph, seed):
    chance = random.Random(seed)
    paths, piece = (FILES, python_piece) if seed % 4 else (["a.ts", "b.ts", "lib/index.ts", "lib.ts"], typescript_piece)
    files = {path: [piece(chance) for _ in range(8)] for path in paths}
    crossings = 0
    for _ in range(14):
        for path in paths:
            write(path, "\n".join(files[path])) if files[path] else Path(path).unlink(missing_ok=True)
        write("tsconfig.json", {"compilerOptions": {"paths": {"@/*": [chance.choice(["./*", "./*", "./lib"])]}}})
        graph.ingest(".")
        assert_as_if_fresh(graph)
        crossings += sum(call.caller.source != call.callee.source for call in graph.code.calls())
        if symbols := list(graph.nodes(["symbol"])):  # so that tombstones are left
            graph.add("A note.", about=[chance.choice(symbols)])
        path, other = chance.sample(paths, 2)
        at = chance.randrange(len(files[path]) + 1)
        match chance.randrange(8):
            case 0:
                files[path] = []
            case 1:
                files[path], files[other] = files[other], files[path]
            case 2:
                del files[path][at : at + 1]
            case _:
                files[path][at : at + chance.randint(0, 1)] = [piece(chance), piece(chance)]
    assert crossings


def test_edits_in_one_file_reach_the_untouched_files_that_depend_on_it(graph):
    write_files("""
        --- größe.py
        class Base:
            def size(self): ...
        def make(): return Base()
        --- user.py
        from größe import *
        class Heir(Base):
            def go(self): self.size()
        def f(): make().size(), later()
        """)
    graph.ingest(".")
    write("größe.py", "class Base:\n    def size(self): ...\ndef make(): return 1\ndef later(): ...\n")
    assert graph.ingest(".").read == 1
    assert code_edges(graph) == pairs("Heir.go > Base.size; f > make later")
    os.remove("größe.py")
    graph.ingest(".")
    assert code_edges(graph) == code_edges(graph, "inherits") == set()
    assert_as_if_fresh(graph)


def test_an_ingest_says_what_kind_of_change_each_symbol_had(graph):
    write("a.py", "def same(): ...\ndef doc(): ...\ndef head(): ...\ndef body(): ...\ndef old(): ...\n")
    assert graph.ingest(".").changes == []
    write("a.py", "\ndef same(): ...\ndef doc():\n 'Doc.'\n ...\ndef head(x): ...\ndef body(): 1\ndef new(): 2\n")
    assert {change.ref: change.change for change in graph.ingest(".").changes} == {
        "a.py": "body",
        "a.py::doc": "cosmetic",
        "a.py::head": "signature",
        "a.py::body": "body",
        "a.py::old": "removed",
        "a.py::new": "added",
    }
    assert (graph.get("same").props["line"], graph.get("doc").props["summary"]) == (2, "Doc.")


@pytest.mark.one_store
@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("a.py", "if x:\n a()\n b()", "if x:\n a()\nb()"),
        ("a.py", "if x:\n if y:\n  a()\n b()", "if x:\n if y:\n  a()\nb()"),
        ("a.py", "g((a,), 1)", "g((a), 1)"),
        ("a.py", "g('a,)')", "g('a)')"),
        ("a.py", "g(a[0,])", "g(a[0])"),
        ("a.py", "def f():\n return\n a", "def f():\n return a"),
        ("a.py", "def f():\n g(f())", "def f():\n g(())"),
        ("a.js", "function f() { return\n a }", "function f() { return a }"),
        ("a.ts", "if (x); h();", "if (x) h();"),
        ("a.tsx", "g(<p>a b</p>)", "g(<p>ab</p>)"),
        ("a.rb", "g('#{x}')", 'g("#{x}")'),
        ("a.c", "int x = a++ + b;", "int x = a + ++b;"),
        ("a.rs", "fn f() { g((1,)) }", "fn f() { g((1)) }"),
    ],
)
def test_what_looks_like_layout_but_changes_the_meaning_is_structural(graph, path, before, after):
    write(path, before)
    graph.ingest(".")
    write(path, after)
    assert {change.change for change in graph.ingest(".").changes} == {"body"}


def test_moving_code_down_keeps_its_vectors(tiny_model, graph):
    write("a.py", "class A:\n    def m(self): ...\n    def n(self): ...\n")
    graph.ingest(".")
    write("a.py", "\n\nclass A:\n    def m(self):\n        return 'car'\n    def n(self): ...\n")
    assert graph.ingest(".").embedded == 1


def test_an_interrupted_resolution_is_finished_by_the_next_ingest(graph):
    def interrupt(progress):
        if progress.stage == "resolving":
            raise KeyboardInterrupt

    write_files("--- a.py\ndef f(): ...\n--- b.py\nfrom a import f\nf()\n")
    graph.ingest(".")
    os.rename("a.py", "a.bak")
    killed = python(
        "import loregraph, os; from loregraph.engine.ingest import syncing\n"
        "syncing.settle = lambda *a, **k: os._exit(9)\n"
        "loregraph.open().ingest('.')"
    )
    killed.communicate()
    assert killed.returncode == 9
    os.rename("a.bak", "a.py")  # so the facts are again those that the edges were made from
    with pytest.raises(KeyboardInterrupt):
        graph.ingest(".", progress=interrupt)
    assert graph.ingest(".").read == 0
    assert code_edges(graph) == {"b.py > f"}


def large_project():
    for n in range(80):
        padding = "".join(f"def pad_{k}():\n    '{'words ' * 50}'\n" for k in range(30))
        write(f"m{n}.py", f"from m{(n + 1) % 80} import f{(n + 1) % 80} as g\ndef f{n}(): g()\n{padding}")


def test_many_files_are_read_by_workers_that_run_none_of_the_code(graph):
    large_project()
    for name in ("pickle", "json", "tree_sitter", "loregraph", "sitecustomize"):
        write(f"{name}.py", "open('ran', 'w')\n")
    write("bad.py", b"\0\1\2" * 100)
    result = graph.ingest(".")
    assert [(skipped.path, skipped.reason) for skipped in result.skipped] == [("bad.py", "it is binary, not text")]
    assert len(graph.code.calls()) == 80
    assert not os.path.exists("ran")


def test_ingests_at_the_same_time_agree(graph):
    large_project()
    script = "import loregraph; loregraph.open().ingest('.')"
    processes = [python(script) for _ in range(2)]
    shutil.copy("m1.py", "extra.py")
    graph.ingest(".")
    assert [process.communicate()[1] for process in processes] == ["", ""]
    assert len(graph.code.calls()) == 81


def test_a_forgotten_class_stays_out_with_its_methods_until_it_is_restored(graph):
    code = "class A:\n    def m(self):\n        'Zanzibar'\nclass B:\n    def m(self):\n        'Other'\nA().m()\n"
    write("a.py", code)
    graph.ingest(".")
    graph.forget("a.py::A")
    write("a.py", code.replace("'Zanzibar'", "'Zanzibar'\n    def n(self):\n        def inner(): ..."))
    graph.ingest(".")
    assert [node.title for node in graph.nodes(["symbol"])] == ["B", "B.m"]
    assert graph.search("Zanzibar").hits == []
    graph.ingest(".", restore=True)
    assert code_edges(graph) == pairs("a.py > A A.m")


def test_forgetting_an_empty_file_leaves_the_other_empty_ones(graph):
    write("a/__init__.py", "")
    graph.ingest(".")
    graph.forget("a/__init__.py")
    write("b/__init__.py", "# nothing\n")
    graph.ingest(".")
    assert [node.title for node in graph.nodes(["file"])] == ["b/__init__.py"]


def test_a_forgotten_function_stays_out_when_its_file_is_renamed(graph):
    write("a.py", "def f(): return 'Zanzibar'\ndef g(): ...\n")
    graph.ingest(".")
    graph.forget("f")
    os.rename("a.py", "b.py")
    assert "left out as forgotten" in graph.ingest(".").warnings[0]
    assert [node.title for node in graph.nodes(["symbol"])] == ["g"]


def test_a_new_symbol_in_an_archived_file_is_archived(graph):
    write("a.py", "def f(): ...\n")
    graph.ingest(".")
    graph.update("a.py", lifecycle="archived")
    write("a.py", "def f(): ...\nclass A:\n    def m(self): ...\n")
    graph.ingest(".")
    assert [node.lifecycle for node in graph.nodes(["code"], archived=True)] == ["archived"] * 4
