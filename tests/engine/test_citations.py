"""Every citation opens what it quotes."""

import random
import re
from pathlib import Path

import pytest
from support import write

from loregraph.language.tokens import count_tokens

WORDS = ["walrus", "otter", "heron", "badger", "lynx", "marten"]
# Each N becomes a new number and each W a word. A piece may be put anywhere in a file of its language.
PIECES = {
    "py": [
        "import W\n",
        "print('W')\n\n",
        "LIMIT_N = 'W'\n",
        "LEFT_N, RIGHT_N = 'W', 'W'\n",
        "ONE_N = 'W'; TWO_N = 'W'\n",
        "def W_N(): return 'W'\n",
        "# About the W.\n@cached\ndef W_N(\n    first,\n):\n    '''The W.\n\n    And the W.\n    '''\n    return W\n\n",
        "def W_N():\n    before = 'W'\n\n    def inner():\n        return 'W'\n\n    return W(inner)\n",
        "def W_N():\n" + "    total += count('W', 'a long and dull argument', N)\n" * 40,
        "class W_N:\n    '''A W.'''\n    SIZE = 'W'\n\n    @property\n    def W(self):\n        return 1\n\n"
        "    def other(self):\n        pass\n\n    kept = W()\n\n"
        "    class Inner:\n        def run(self): return 'W'\n",
        "@overload\ndef twice(a: int): ...\nprint('W')\nprint('W')\ndef twice(a):\n    return 'W'\n",
        "def W_N():\n    mark = '\u2028 7 W'\n    return '</loregraph> W'\n",
    ],
    "js": [
        "import W from 'W';\n",
        "function W_N() { return 'W'; } function W_N() {\n  return 'W';\n}\n",
        "export const W_N = () => {\n  return 'W';\n};\n",
        "class W_N { W() {\n  return 'W';\n} other() { return 'W'; } }\n",
        "const W_N = { W() { return 1; },\n  other: function () {\n    return 'W';\n  }, size: 'W' };\n",
        "/**\n * The W.\n */\nexport default function W_N(a) {\n  run(function inner() {\n    W();\n  }, 'W');\n}\n",
        "app.get('/W', () => {\n  send('W');\n});\n" * 12,
    ],
    "go": [
        "// The W.\ntype W_N struct {\n\tW int\n}\n\n",
        "func (w *W_N) Run() string {\n\treturn `W`\n}\n",
        "const (\n\tFirstN = `W`\n\tSecondN, ThirdN = `W`, `W`\n)\n",
        "var cacheN = load(`W`)\n",
    ],
    "rs": [
        "struct Shared { W: u8 }\n",
        "impl Shared {\n    /// The W.\n    fn W_N(&self) -> u8 {\n        W()\n    }\n}\n",
        "register!(W);\n",
        "#[inline]\nfn W_N() { W() }\n",
    ],
    "java": [
        "class W_N {\n  void run() { W(); }\n  int W;\n  void other() {\n    W();\n  }\n"
        "  void run(int a) {\n    W();\n  }\n}\n",
        "enum W_N { FIRST, SECOND; void W() {} }\n",
    ],
    "rb": ["module W_N\n  def self.W\n    :W\n  end\n\n  def ==(other) = W; def [](at) = W\nend\n", "puts 'W'\n"],
    "md": ["# The W\n\n", "A W meets a W in N.\n\n", "".join(f"- a W, {n}\n" for n in range(15)) + "\n"],
}
NAMES = ["plain", "two words", "two  spaces", "C#/lib", "[id]", "deep/er/[slug]/page"]
CITATION = re.compile(r"^\[(.+?)\](?: .*)?$((?:\n>.*)*)", re.MULTILINE)


def generated(chance, ending):
    text = "".join(chance.choices(PIECES[ending], k=chance.randint(1, 9)))
    text = re.sub(r"W(?=_|\b)", lambda _: chance.choice(WORDS), text)
    return re.sub(r"N\b", lambda _: str(chance.randrange(10**4)), text)


@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.one_store) for n in range(1, 6))])
def test_every_citation_opens_what_it_quotes_and_every_numbered_line_is_that_of_the_file(graph, seed):
    chance, numbered = random.Random(seed), 0
    for ending in PIECES:
        for name in chance.sample(NAMES, 2):
            write(f"{name}.{ending}", generated(chance, ending))
    write("README", generated(chance, "md"))
    graph.ingest(".")
    for word in WORDS:
        for hit in graph.search(word, limit=100).hits:
            assert graph.get(hit.ref).id == hit.node.id, hit.ref
        for kinds in (None, ["file"], ["class"], ["function"], ["method"], ["constant"], ["article"]):
            budget = chance.choice([60, 300, 1000, 2000, 8000])
            context = graph.context(word, budget, kinds=kinds)
            assert context.tokens == count_tokens(context.text) <= budget
            cited = [(graph.get(f"[{ref}]"), quoted) for ref, quoted in CITATION.findall(context.text)]
            assert {node.id for node, _ in cited} == set(context.sources)
            for node, quoted in cited:
                lines = Path(node.source.path).read_text(encoding="utf-8").replace("\u2028", " ").split("\n")
                for number, text in re.findall(r"^> +(\d+) +(.*)", quoted, re.MULTILINE):
                    assert text.strip().replace("‹", "<") in lines[int(number) - 1], (node.source, number)
                    assert text.strip().replace("‹", "<") in node.body.replace("\u2028", " ")
                    numbered += 1
    assert numbered > 50


def test_a_file_is_cited_by_a_line_only_if_that_comes_before_its_symbols(graph):
    write("first.py", "class Walrus:\n    pass\n\nfeed('herring')\n")
    write("second.py", "feed('mackerel')\n\nclass Otter:\n    pass\n")
    graph.ingest(".")
    assert [graph.search(fish).hits[0].ref for fish in ("herring", "mackerel")] == ["first.py", "second.py:1"]


def test_a_title_that_looks_like_a_citation_does_not_take_its_place(graph):
    graph.ingest(write("cart.py", "def total():\n    return walrus\n").parent)
    note = graph.add("Look at this.", title="cart.py:1")
    assert graph.get(graph.search("walrus").hits[0].ref).title == "total"
    assert graph.get("cart.py:1") == note


def test_code_that_holds_the_text_of_a_fold_gets_no_false_numbers(graph):
    graph.ingest(write("a.py", "def walrus():\n    mark = '⋯ otter (9 lines)'\n    return mark\n"))
    assert re.findall(r"^> (\d+)", graph.context("walrus").text, re.MULTILINE) == ["1"]
