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
