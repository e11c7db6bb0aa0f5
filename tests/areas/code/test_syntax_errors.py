"""A stretch that cannot be parsed costs only itself, and valid code that a grammar rejects costs nothing."""

import random
import re

import pytest
from support import code_edges, write

BRACED = 'if (x) {{\n\t{call}(x, "a");\n}}\nwhile (x) {{\n\t{call}([x]);\n}}\nreturn ({call}(x));'
C_LIKE = BRACED.replace("[x]", "x[0]")
# What starts a file, a function, a class and a method in it, and a body. A name stands for %.
SHAPES = {
    "py": ("import os", "def %(x):", "class %:", "def %(self, x):", 'if x:\n\t{call}(x, "a")\nreturn [{call}(x)]'),
    "js": ("import a from 'a';", "function %(x) {", "class % {", "%(x) {", BRACED),
    "ts": ("import a from 'a'", "export const % = (x: X) => {", "class % {", "%(x: X): X {", BRACED.replace(";", "")),
    "tsx": ("import a from 'a';", "function %(x: X) {", "class % {", "%(x: X) {", BRACED),
    "go": ("package p", "func %(x X) X {", "", "", 'if x {{\n\t{call}(x, "a")\n}}\nreturn {call}(x[0])'),
    "rs": ("use a::b;", "fn %(x: X) {", "mod % {", "fn %(x: X) {", 'if x {{\n\t{call}(x, "a");\n}}\n{call}([x])'),
    "java": ("package p;", "", "class % {", "X %(X x) {", C_LIKE),
    "c": ("#include <a.h>", "int %(int x)\n{", "", "", C_LIKE),
    "cpp": ("#include <a.h>", "int %(int x) {", "struct % {", "int %(int x) {", C_LIKE),
    "cs": ("using A;", "", "class %\n{", "X %(X x)\n{", C_LIKE),
    "kt": ("package p", "fun %(x: X): X {", "class % {", "fun %(x: X): X {", C_LIKE.replace(";", "")),
    "swift": ("import A", "func %(x: X) -> X {", "class % {", "func %(x: X) -> X {", C_LIKE.replace(";", "")),
    "scala": ("package p", "def %(x: X): X = {", "class % {", "def %(x: X): X = {", BRACED.replace("[x]", "x")),
    "php": ("<?php", "function %($x) {", "class % {", "function %($x) {", BRACED.replace("x", "$x")),
    "sh": ("set -e", "%() {", "", "", 'if [ -n "$x" ]; then\n\t{call} "$(x)"\nfi\n{call} "a"'),
    "rb": ("require 'a'", "def %(x)", "class %", "def %(x)", 'if x\n\t{call}(x, "a")\nend\n{call}([x])'),
}


def indented(text):
    return "".join(f"\t{line}" if line.strip() else line for line in text.splitlines(keepends=True))


def sample(ending):
    """A file, and the text of each function in it by its name."""
    start, function, holder, method, body = SHAPES[ending]
    end = {"py": "", "rb": "end\n"}.get(ending, "}\n")
    parts, texts = [f"{start}\n"], {}
    for group in "abc":
        if function:
            texts[f"f{group}"] = f"{function.replace('%', f'f{group}')}\n{indented(body.format(call='fa'))}\n{end}"
            parts.append(texts[f"f{group}"])
        if holder:
            names = [f"m{group}{number}" for number in range(3)]
            for name in names:
                texts[name] = indented(f"{method.replace('%', name)}\n{indented(body.format(call='fa'))}\n{end}")
            closing = "};\n" if ending == "cpp" else end
            parts.append(f"{holder.replace('%', f'K{group}')}\n" + "\n".join(map(texts.get, names)) + closing)
    return "\n".join(parts), texts


def damaged(text, chance):
    """Without a bracket or a quote, with one too many or with rubbish, or cut short."""
    marks = [found.start() for found in re.finditer(r'[(){}\[\]"]|\bend\b', text)]
    at = chance.choice(marks)
    match chance.randrange(4):
        case 0:
            return text[:at] + text[at + (3 if text[at] == "e" else 1) :]
        case 1:
            return text[:at] + chance.choice("({[)}]") + text[at:]
        case 2:
            return text[:at] + chance.choice([" = = ", " ?? , ", " . . "]) + text[at:]
    return text[: at + 1] + "\n"


def symbols(graph, path):
    nodes = graph.code.outline(path)
    titles = {node.id: node.title for node in nodes}
    return {
        node.title: (node.kind, titles.get(node.parent), node.body if node.kind != "class" else "") for node in nodes
    }


@pytest.mark.one_store
@pytest.mark.parametrize("ending", SHAPES)
def test_a_damaged_definition_costs_no_other(graph, ending):
    whole, texts = sample(ending)
    chance, cases = random.Random(ending), {}
    write(f"whole.{ending}", whole)
    for number in range(25):
        name = chance.choice(list(texts))
        cases[f"d{number}/a.{ending}"] = name, damaged(texts[name], chance)
        write(f"d{number}/a.{ending}", whole.replace(texts[name], cases[f"d{number}/a.{ending}"][1]))
    graph.ingest(".", embed=False)
    expected = symbols(graph, f"whole.{ending}")
    assert {title.rpartition(".")[2] for title in expected} >= texts.keys()
    for path, (name, text) in cases.items():
        others, found = (
            {title: symbol for title, symbol in side.items() if title.rpartition(".")[2][: len(name)] != name}
            for side in (expected, symbols(graph, path))
        )
        assert found == others, text


def test_a_function_with_a_damaged_statement_or_no_end_keeps_its_other_calls(graph):
    write("a.ts", "function f() {\n  g(1, {\n  h()\n}\n\nfunction g() {\n  h()\n\nfunction h() {}\n")
    assert len(graph.ingest(".").warnings) == 1
    assert code_edges(graph) == {"f > h", "g > h"}


def test_a_method_that_has_lost_its_head_leaves_no_functions_behind(graph):
    write("a.ts", "class A {\n  a() {}\n    if (x) {\n      y()\n    }\n    g(x);\n  }\n  catch(e) {}\n}\n")
    graph.ingest(".")
    assert list(symbols(graph, "a.ts")) == ["A", "A.a", "A.catch"]


@pytest.mark.parametrize("ending", ["ts", "tsx"])
def test_valid_typescript_that_the_grammar_rejects_is_read_whole(graph, ending):
    write("types.ts", "export function helper() {}\n")
    write(
        f"a.{ending}",
        """\
export type * from './types'
export type * as all from './types'
interface Get<in K, out V, in out W = V> {
  <T extends K>(key: T): V[T] // by key
  /** By number. */
  <
    T,
  >(key: T): Box<T>
  <const T>(key: T): void
  size(): number
}
export const make = <T,>(x: T) => {
  if (x) { return use('a, in B, c') }
}
function use(x: string) {}
""",
    )
    assert graph.ingest(".").warnings == []
    assert list(symbols(graph, f"a.{ending}")) == ["Get", "Get.size", "make", "use"]
    assert graph.get("Get").props["signature"] == "interface Get<in K, out V, in out W = V>"
    assert code_edges(graph) == {"make > use"}
    assert code_edges(graph, "imports") == {f"a.{ending} > types.ts"}


def test_go_may_pass_a_value_to_new(graph):
    write("a.go", 'package p\nfunc name() string { return "" }\nfunc f() { use(new("a"), new(name()), new(1)) }\n')
    assert graph.ingest(".").warnings == []
    assert code_edges(graph) == {"f > name"}


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.sh", "g() { :; }\nf() {\n  for i do\n    g\n  done\n}\n"),
        ("a.sh", 'g() { :; }\nf() {\n  if [ "$a" = ~ -o "$b" = ~ ]; then\n    :\n  fi\n  g\n}\n'),
        ("a.kt", 'fun g() {}\nfun f() {\n  val a = $$"{\\"$b\\": 1}"\n  g()\n}\n'),
        ("a.kt", "class A(val n: Int) { fun h() = n }\nfun g() {}\nfun f() { g() }\n"),
    ],
)
def test_valid_code_that_a_grammar_rejects_gives_no_warning(graph, path, text):
    write(path, text)
    assert graph.ingest(".").warnings == []
    assert code_edges(graph) == {"f > g"}


def test_recovery_puts_no_class_inside_a_function(graph):
    write(
        "a.hpp",
        """\
    class Bag
    {
#if NEW
      holds(const Key& key) const
      { return tree.find(key) != tree.end(); }
\t{ return tree.near(key) != tree.end(); }
      Place
      find(const Key& key)
    { return !(b < a); }
    operator>=(const Bag<Key, Order, Pool>& a,
\t       const Bag<Key, Order, Pool>& b)
    { return !(a < b); }
    { a.swap(b); }
""",
    )
    graph.ingest(".")
    assert "Bag" in symbols(graph, "a.hpp")


@pytest.mark.one_store
@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("A.java", "class Good { void first() {} }\nclass A {\n" + "  x(\n}\n" * 8000),
        ("a.vue", "<script>function first() {}</script>\n" + '<script "\n' * 20000),
    ],
    ids=["brackets", "tags"],
)
def test_a_file_with_thousands_of_errors_is_read(graph, path, text):
    write(path, text)
    graph.ingest(".", embed=False)
    assert graph.get("first").props["line"] == 1
