import os
import random
import re
from pathlib import Path

import pytest
from code_samples import OTHERS, PYTHON
from support import code_edges, stored_anywhere, write, write_files

import loregraph
from loregraph.areas.code import LANGUAGES
from loregraph.model import limits


def test_a_symbol_has_its_place_signature_summary_and_source(graph):
    write_files('''
        --- shop/cart.py
        import os

        class Cart:
            """A basket."""

            # Rounds down.
            @cached(60)
            async def total(
                self, country: str,  # such as DE
            ) -> float:
                """The amount
                to pay.

                More."""
                def inner(): ...

            limit = "zebra"
        ''')
    graph.ingest(".")
    total = graph.get("shop/cart.py::Cart.total")
    assert (total.kind, total.origin, total.parent) == ("method", "extracted", graph.get("Cart").id)
    assert dict(total.props) | {"signature_digest": None} == {
        "root": "project",
        "path": "shop/cart.py",
        "qualname": "Cart.total",
        "language": "python",
        "first_line": 6,
        "line": 8,
        "end_line": 15,
        "signature": "async def total(self, country: str) -> float",
        "signature_digest": None,
        "summary": "The amount to pay.",
        "decorators": ["cached"],
    }
    assert graph.get("Cart.total.inner").kind == "function"
    assert graph.get("Cart").body == 'class Cart:\n    """A basket."""\n\n    ⋯ total (10 lines)\n\n    limit = "zebra"'
    assert [graph.get(f"shop/cart.py:{line}").title for line in (1, 4, 6, 15)] == [
        *("shop/cart.py", "Cart", "Cart.total", "Cart.total.inner")
    ]


def test_a_passage_after_folded_symbols_cites_its_true_line(graph):
    methods = "".join(f"def function_number_{n}():\n    pass\n\n" for n in range(100))
    write("a.py", f"{methods}zebra = 1\n")
    graph.ingest(".")
    (hit,) = graph.search("zebra").hits
    assert hit.passage.line + 2 * hit.passage.text.count("⋯") + hit.passage.text.count("\n") // 2 == 301


def test_a_file_with_a_syntax_error_gives_what_can_be_parsed(graph):
    write("a.py", "def good(): other()\n\ndef other(): ...\n\ndef bad(:\n")
    assert graph.ingest(".").warnings == ["a.py: a syntax error at line 5; what follows it may be misread"]
    assert code_edges(graph) == {"good > other"}


def test_binary_minified_and_huge_files_and_link_loops_are_skipped_and_reported(graph):
    write("binary.py", b"\0\1\2" * 100)
    write("bundle.js", "function f(){};" * 1000)
    write("small.min.js", "f()")
    write("huge.c", "int x;\n" * (limits.CODE_BYTES // 7 + 1))
    write("tsconfig.json", "{oops")
    write("good.py", "def f(): ...")
    os.symlink(".", "loop")
    result = graph.ingest(".")
    assert {skipped.path: skipped.reason.split(":")[0].split(";")[-1] for skipped in result.skipped} == {
        "binary.py": "it is binary, not text",
        "bundle.js": "it is minified",
        "small.min.js": "it is minified",
        "huge.c": " the limit is 2,000,000",
        "tsconfig.json": "it is malformed",
        "loop": "symbolic links are not followed",
    }
    assert result.read == 1


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings_and_line_ends_give_the_same_symbols(graph, encoding):
    code = "def größe():\n    'Café.'\n\ngröße()\n"
    write("a.py", code)
    graph.ingest(".")
    write("a.py", code.replace("\n", "\r\n").encode(encoding))
    assert graph.ingest(".").nodes == 0
    assert code_edges(graph) == {"a.py > größe"}


def test_secrets_in_code_are_masked_everywhere(graph):
    write("a.py", "def f(password='hunter2hunter2'):\n    'Uses sk-abcdefghij0123456789ABCD.'\n")
    write("b.py", 'password: str = "hunter2Xy9q"')
    write("c.go", 'package c\nfunc f() { password := "hunter2Xy9q" }')
    write("d.ts", 'import x from "https://bob:hunter2Xy9q@example.com/m.ts";\nx()')
    write("e.js", "const owners = { ghp_abcdefghij0123456789ABCD: x }")
    write("package.json", {"name": "p", "main": "https://bob:hunter2Xy9q@example.com/m.js"})
    assert graph.ingest(".").read == 6
    graph.close()
    assert not any(map(stored_anywhere, ["hunter2", "abcdefghij0123456789"]))


def test_code_of_absurd_depth_or_length_is_read(graph):
    write("deep.py", "x = " + "(\n" * 2000 + "f" + ")\n" * 2000 + "y = a" + ".b(\n)" * 2000)
    write("deep.js", "".join(f"function f{n}() {{\n" for n in range(1500)) + "}\n" * 1500)
    write("aliases.py", "def a0(): ...\n" + "".join(f"a{n + 1} = a{n}\n" for n in range(2000)) + "a2000(), a3()")
    write("bases.py", "class C0: ...\n" + "".join(f"class C{n + 1}(C{n}): ...\n" for n in range(1200)))
    write("spaces.cpp", "namespace n {\n" * 1500 + "void f() { g(); }\n" + "}\n" * 1500)
    write("long.py", f"def {'x' * 2000}(): ...\n" + "\n" * 50)
    assert graph.ingest(".").skipped == []
    assert [call.callee.title for call in graph.code.callees("aliases.py")][-1] == "a0"


def test_code_cannot_be_added_or_edited_by_hand(graph):
    write("a.py", "def f(): ...")
    graph.ingest(".")
    with pytest.raises(loregraph.Denied, match=r"a\.py"):
        graph.update("f", body="def f(): 1")
    with pytest.raises(loregraph.InvalidInput, match="read from its file"):
        graph.add("def g(): ...", kind="function")


@pytest.mark.one_store
@pytest.mark.parametrize("name", [*OTHERS, "annotations", "attributes and return values", "a re-export"])
def test_half_typed_code_is_never_a_failure(graph, name):
    write_files((PYTHON | OTHERS)[name][0])
    chance = random.Random(name)
    for path in [path for path in Path().rglob("*") if path.suffix in LANGUAGES]:
        for n in range(30):
            tokens = re.findall(r"\w+|.", path.read_text(), re.DOTALL)
            for _ in range(chance.randint(1, 5)):
                at = chance.randrange(len(tokens))
                tokens[at : at + chance.randint(0, 2)] = chance.choice(
                    [[], [chance.choice(tokens)], [chance.choice("(.+-*\t\n")]]
                )
            write(path.with_name(f"{n}{path.name}"), "".join(tokens))
    write("self.py", "class A:\n def m(self):\n  self.()\n")
    write("operator.rb", "class A < B\n def +(x)\n  super\n  self.-(1)\n  self.*(2)\n end\nend")
    result = graph.ingest(".")
    assert (result.skipped, [warning for warning in result.warnings if "fault" in warning]) == ([], [])


def test_an_open_bracket_in_python_does_not_swallow_the_definitions_after_it(graph):
    write("a.py", "RATES = {'(': 1\ndef f():\n    return g(1,\ndef g(): ...\nclass A:\n    def m(self): f()\n")
    assert len(graph.ingest(".").warnings) == 1
    assert [node.title for node in graph.code.outline("a.py")] == ["RATES", "f", "g", "A", "A.m"]


def test_only_the_first_statement_is_a_docstring(graph):
    write(
        "a.py",
        "x = 1\n'Of x.'\nclass A:\n    # Hm.\n    'Of A.'\n    y = 1\n    'Of y.'\nclass B:\n    z = 1\n    'Of z.'",
    )
    graph.ingest(".")
    assert [node.props.get("summary") for node in graph.nodes(["code"])] == [None, "Of A.", None]


def test_an_absolute_path_is_a_ref_inside_its_root_alone(graph):
    path = write("shop/a.py", "def f(): ...\n").resolve()
    graph.ingest(".")
    assert [graph.get(f"{path}{end}").title for end in ("", ":1", "::f")] == ["shop/a.py", "f", "f"]
    for ref, cause in (("/elsewhere/shop/a.py", "no node"), ("shop/a.py:99", "ends at line 1")):
        with pytest.raises(loregraph.NotFound, match=cause):
            graph.get(ref)
