"""Each case gives every edge of its relations, so a false one fails it as a missing one does."""

import pytest
from code_samples import OTHERS
from support import code_edges, pairs, write, write_files

# A file with one function, and the same with other comments and layout.
RESTYLED = {
    "a.py": (
        "def f(a):\n    return g('x y', a)\n",
        'def f(\n  a,\n):\n  """Doc."""\n  return (\n    g("x y", a)  # so\n  )\n',
    ),
    "a.ts": (
        "function f(a) { return g('x y', b => a); }",
        '/** Doc. */\nfunction f(a,) {\n  return g("x y", (b) => a) // so\n}',
    ),
    "a.go": (
        'package p\nfunc f(a int) int { return g("x y", a) }',
        'package p\n// Doc.\nfunc f(\na int,\n) int {\nreturn g("x y", a)\n}',
    ),
    "a.rs": ('fn f(a: u8) { g("x y", a) }', '/// Doc.\nfn f(a: u8,) {\n    g("x y", a) /* so */\n}'),
    "a.java": (
        'class A { int f(int a) { return g("x y", a); } }',
        'class A {\n/** Doc. */\nint f(int a)\n{ return g("x y", a); }\n}',
    ),
    "a.c": ('int f(int a) { return g("x y", a); }', '/* Doc. */\nint\nf(int a)\n{\n\treturn g("x y", a);\n}'),
    "a.cs": (
        'class A { int f(int a) { return g("x y", a); } }',
        'class A {\n/// <summary>Doc.</summary>\nint f(int a)\n{ return g("x y", a); }\n}',
    ),
    "a.sh": ('f() { g "x y" $a; }', '# Doc.\nf()\n{\n  g "x y" \\\n    $a # so\n}'),
    "a.kt": ('fun f(a: Int) { g("x y", a) }', '/** Doc. */\nfun f(\n  a: Int,\n) {\n  g("x y", a); // so\n}'),
    "a.swift": ('func f(a: Int) { g("x y", a) }', '/// Doc.\nfunc f(\n  a: Int\n) {\n  g("x y", a); // so\n}'),
    "a.scala": ('def f(a: Int) = { g("x y", a) }', '/** Doc. */\ndef f(\n  a: Int,\n) = {\n  g("x y", a); // so\n}'),
    "a.php": (
        '<?php\nfunction f(int $a) { g("x y", $a); }',
        "<?php\n/** Doc. */\nfunction f(int $a)\n{\n  g('x y', $a); # so\n}",
    ),
    "a.rb": ("def f(a)\n  g('x y', a)\nend", '# Doc.\ndef f(a)\n  g(\n    "x y",\n    a,\n  ) # so\nend'),
}


@pytest.mark.parametrize("name", OTHERS)
def test_edges_reach_their_definitions_and_nothing_else(graph, name):
    listing, expected = OTHERS[name]
    write_files(listing)
    result = graph.ingest(".")
    assert (result.warnings, result.skipped) == ([], [])
    for relation, edges in expected.items():
        assert code_edges(graph, relation) == pairs(edges), relation


@pytest.mark.one_store
@pytest.mark.parametrize("path", RESTYLED)
def test_comments_and_layout_are_cosmetic_and_the_inside_of_a_string_is_not(graph, path):
    def change_to(code):
        write(path, code)
        return [change.change for change in graph.ingest(".").changes if change.ref.endswith(("::f", ".f"))]

    plain, restyled = RESTYLED[path]
    assert change_to(plain) == []
    assert change_to(restyled) == ["cosmetic"]
    assert graph.get("f").props["summary"] == "Doc."
    assert change_to(plain.replace("x y", "x  y")) == ["body"]
    if path == "a.sh":  # which has no parameters, and where a space parts two words
        assert change_to(plain.replace('x y" $a', 'x  y"$a')) == ["body"]
        return
    assert change_to(plain.replace("f(a", "f(b").replace("int a", "int b").replace("int $a", "int $b")) == ["signature"]


def test_a_kotlin_scope_function_on_a_librarys_type_does_not_call_the_enclosing_classs_namesake(graph):
    write_files("""
        --- Cart.kt
        class Item {
          fun price() = 1
        }
        class Cart {
          fun clear() {}
          fun audit() {}
          fun applied(list: MutableList<Item>) = list.apply { clear() }
          fun within(text: StringBuilder) = with(text) { clear() }
          fun nested() = java.util.Stack<Int>().run { repeat(2) { clear() } }
          fun helped(list: MutableList<Item>) = list.apply { audit() }
          fun own(item: Item) = item.apply { clear() }
          fun passed(list: MutableList<Item>) = list.also { clear() }
        }
        """)
    graph.ingest(".")
    expected = "Cart.helped > Cart.audit; Cart.own > Cart.clear; Cart.passed > Cart.clear"
    assert code_edges(graph, "calls") == pairs(expected)


# The second function of each starts at line 3.
TRACES = {
    "src/shop/Cart.kt": ("fun a() {}\n\nfun total() {}", "Exception: no\n\tat shop.CartKt.total(Cart.kt:3)"),
    "src/Cart.scala": ("def a = 1\n\ndef total = 2", "Exception: no\n\tat shop.Cart$.$anonfun$total$1(Cart.scala:3)"),
    "Shop/Cart.swift": ("func a() {}\n\nfunc total() {}", "Shop/Cart.swift:3: Fatal error: no"),
    "src/Cart.php": ("<?php\nfunction a() {}\nfunction total() {}", "Error: no\n#0 /app/src/Cart.php(3): intdiv()"),
    "bin/cart.sh": ("a() { :; }\n\ntotal() { jq; }", "./bin/cart.sh: line 3: jq: command not found"),
    "src/Cart.vue": (
        "<template><p/></template>\n<script>function a() {}\nfunction total() {}</script>",
        "TypeError: no\n    at Proxy.total (webpack:///src/Cart.vue:3:5)",
    ),
}


@pytest.mark.parametrize("path", TRACES)
def test_a_stack_trace_leads_to_the_function_at_its_line(graph, path):
    code, trace = TRACES[path]
    write(path, code)
    graph.ingest(".")
    hit = graph.search(trace).hits[0].node
    assert (hit.title, hit.props["line"]) == ("total", 3)


@pytest.mark.parametrize(
    ("path", "code", "name"),
    [
        ("CartTest.kt", "class CartTest {\n  @Test fun `adds tax`() {}\n}", "CartTest.adds_tax"),
        ("CartSpec.scala", 'class CartSpec {\n  "A cart" should "add tax" in { 1 }\n}', "CartSpec.in_add_tax"),
        ("CartSuite.scala", 'class CartSuite {\n  test("adds tax") { 1 }\n}', "CartSuite.test_adds_tax"),
        ("ShopTests/Cart.swift", "class Cart {\n  func testTax() {}\n}", "Cart.testTax"),
        ("CartTest.php", "<?php\nit('adds tax', function () {});", "it_adds_tax"),
        ("cart.bats", '@test "adds tax" {\n  true\n}', "test_adds_tax"),
    ],
)
def test_a_test_is_a_symbol_with_the_role(graph, path, code, name):
    write(path, code)
    graph.ingest(".")
    assert graph.get(f"{path}::{name}").props["file_role"] == "test"


def test_the_markup_of_a_component_is_searched(graph):
    write("Cart.vue", "<template><p>Your basket is empty</p></template>\n<script>function f() {}</script>")
    graph.ingest(".")
    assert graph.search("basket is empty").hits[0].node.title == "Cart.vue"
