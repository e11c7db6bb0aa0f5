import os

import pytest
from support import git, ref_of, run, write

import loregraph

LIMITS = "MAX_HOPS = 20\nPORTS = [\n    80,\n]\nLONGEST = MAX_HOPS * 2\n\n\ndef hops():\n    return MAX_HOPS\n"
# A file that sets MAX_HOPS to 20 and LEAST to 1, and one whose `far` reads the first.
SAMPLES = {
    "python": (
        ("a.py", "MAX_HOPS: Final[int] = 20\nLEAST = 1\n"),
        ("b.py", "from a import MAX_HOPS as most\ndef far(n):\n    return n > most\n"),
    ),
    "python class": (
        ("a.py", "class A:\n    MAX_HOPS = (\n        20\n    )\n    LEAST = 1\n"),
        ("b.py", "import a\nclass B(a.A):\n    def far(self):\n        return self.MAX_HOPS.real\n"),
    ),
    "javascript": (
        ("a.js", "export const MAX_HOPS = 20;\nconst LEAST = 1;\n"),
        ("b.js", "import { MAX_HOPS } from './a.js';\nfunction far(n) { return n > MAX_HOPS }\n"),
    ),
    "typescript": (
        ("a.ts", "export class A {\n  static MAX_HOPS: number = 20;\n}\nconst LEAST = 1;\n"),
        ("b.ts", "import { A } from './a';\nfunction far(n) { return n > A.MAX_HOPS }\n"),
    ),
    "go": (
        ("a.go", "package a\n\nconst (\n\tMAX_HOPS int = 20\n\tLEAST = 1\n)\n"),
        ("b.go", "package a\nfunc far(n int) bool { return n > MAX_HOPS }\n"),
    ),
    "rust": (
        ("src/a.rs", "pub(crate) const MAX_HOPS: u32 = 20;\nstatic LEAST: u32 = 1;\n"),
        ("src/lib.rs", "mod a;\nuse a::MAX_HOPS;\nfn far(n: u32) -> bool { n > MAX_HOPS || n > a::MAX_HOPS }\n"),
    ),
    "java": (
        ("A.java", "class A {\n  static final int MAX_HOPS = 20;\n  static int LEAST = 1;\n}\n"),
        ("B.java", "class B {\n  boolean far(int n) { return n > A.MAX_HOPS; }\n}\n"),
    ),
    "csharp": (
        ("A.cs", "class A {\n  public const int MAX_HOPS = 20;\n  static readonly int LEAST = 1;\n}\n"),
        ("B.cs", "class B : A {\n  void far() { var n = MAX_HOPS; }\n}\n"),
    ),
    "c": (
        ("a.h", "#define MAX_HOPS 20\n#define LEAST 1\n"),
        ("b.c", '#include "a.h"\nint far(int n) { return n > MAX_HOPS; }\n'),
    ),
    "cpp": (
        ("a.hpp", "namespace a {\nconstexpr int MAX_HOPS = 20;\nconst char LEAST[] = {1};\n}\n"),
        ("b.cpp", '#include "a.hpp"\nint far(int n) { return n > a::MAX_HOPS; }\n'),
    ),
    "ruby": (
        ("a.rb", "module A\n  MAX_HOPS = 20\n  LEAST = 1\nend\n"),
        ("b.rb", "def far(n)\n  n > A::MAX_HOPS\nend\n"),
    ),
}


def ingested(graph, code, path="limits.py"):
    write(path, code)
    graph.ingest(".")


def states(graph, note):
    return sorted((ref_of(anchor.target), anchor.state) for anchor in graph.anchors(note))


def last_names(nodes):
    return sorted(node.title.rpartition(".")[2] for node in nodes)


@pytest.mark.one_store
@pytest.mark.parametrize("language", SAMPLES)
def test_a_constant_has_its_readers_and_a_note_on_it_goes_stale_with_its_value_alone(graph, language):
    (path, code), reader = SAMPLES[language]
    write(*reader)
    ingested(graph, code, path)
    assert last_names(graph.nodes(["constant"])) == ["LEAST", "MAX_HOPS"]
    assert last_names(call.caller for call in graph.code.callers("MAX_HOPS")) == ["far"]
    assert (graph.code.callers("LEAST"), list(graph.code.calls())) == ([], [])
    note = graph.add("We keep `MAX_HOPS` at twenty.")
    ingested(graph, code.replace("1", "2"), path)
    assert [anchor.state for anchor in graph.anchors(note)] == ["fresh"]
    ingested(graph, code.replace("1", "2").replace("20", "5"), path)
    (anchor,) = graph.stale()[0].anchors
    assert (anchor.change, [line[0] for line in anchor.diff.splitlines() if line[0] != " "]) == ("body", ["-", "+"])
    assert "MAX_HOPS, which has changed since" in graph.context("twenty").text


def test_a_note_follows_its_constant_through_a_comment_a_rename_and_a_move_until_it_is_gone(graph):
    ingested(graph, "")
    note = graph.add("We will keep `PORTS = [80]`.")
    ingested(graph, LIMITS)
    ingested(graph, LIMITS.replace("80,", "80,  # web").replace("20", "5"))
    assert states(graph, note) == [("limits.py::PORTS", "fresh")]
    ingested(graph, LIMITS.replace("PORTS", "OPEN"))
    assert states(graph, note) == [("limits.py::OPEN", "moved")]
    write("limits.py", "")
    ingested(graph, "OPEN = [80]\n", "net.py")
    assert states(graph, note) == [("net.py::OPEN", "moved")]
    os.remove("net.py")
    graph.ingest(".")
    assert ([anchor.state for anchor in graph.confirm(note)], graph.anchors(note)) == (["gone"], [])


def test_an_anchor_to_a_file_is_apart_from_one_to_its_constant(graph):
    ingested(graph, LIMITS)
    note = graph.add("`MAX_HOPS` and the rest are agreed.", about=["limits.py"])
    ingested(graph, LIMITS.replace("80", "443"))
    assert states(graph, note) == [("limits.py", "changed"), ("limits.py::MAX_HOPS", "fresh")]
    assert graph.stale()[0].anchors[0].diff.count("443") == 1
    graph.update(note, about=["PORTS"])
    assert states(graph, note) == [("limits.py::MAX_HOPS", "fresh"), ("limits.py::PORTS", "fresh")]


@pytest.mark.one_store
def test_what_is_local_or_a_function_is_no_constant_and_a_value_is_not_its_name(graph):
    write("a.js", "const RUN = () => 1;\nconst API = { get() { return RUN() } };\nfunction f() { const OWN = API; }\n")
    ingested(graph, "NAME = 'a'\ndef shout(s):\n    LOUD = 1\n    return s.upper()\ndef main():\n    shout(NAME)\n")
    assert last_names(graph.nodes(["constant"])) == ["API", "NAME"]
    assert last_names(call.caller for call in graph.code.callers("NAME")) == ["main"]
    assert last_names(call.caller for call in graph.code.callers("RUN")) == ["get"]


@pytest.mark.one_store
def test_a_changed_constant_affects_what_reads_it_and_not_all_of_its_file(graph):
    write("test_far.py", "import limits\ndef test_far():\n    assert limits.LONGEST\n")
    write("limits.py", code := LIMITS + "\n\ndef ports():\n    return PORTS\n")
    git("init"), git("add", "."), git("commit", "-m", "First")
    ingested(graph, code.replace("20", "5"))
    impact = graph.code.impact()
    assert [(change.ref, change.change) for change in impact.changes] == [("limits.py::MAX_HOPS", "body")]
    assert (last_names(one.node for one in impact.affected), impact.tests) == (
        ["LONGEST", "hops", "test_far"],
        ["test_far.py"],
    )


def test_a_question_about_a_constant_gets_its_value_its_readers_and_its_notes_alone(graph):
    ingested(graph, LIMITS)
    graph.add("Finance has signed this off.", about=["PORTS"])
    graph.add("Legal has signed this off.", about=["MAX_HOPS"])
    text = graph.context("where is MAX_HOPS used?").text
    assert ["MAX_HOPS = 20" in text, "def hops" in text, "Legal" in text, "Finance" in text] == [True] * 3 + [False]
    assert graph.get(graph.context("what is the value of PORTS?").sources[0]).title == "PORTS"


@pytest.mark.one_store
@pytest.mark.parametrize(
    ("path", "code", "readers"),
    [
        ("a.py", "class E:\n    MAX, MIN = 1, 2\ndef f(x):\n    match x:\n        case E.MAX: ...\n", ["f"]),
        ("a.c", "#define MAX 1\n#define TWICE (MAX * 2)\n", ["TWICE"]),
        ("a.cpp", "namespace n { struct C { static constexpr int MAX = 1; }; }\nint f() { return n::C::MAX; }", ["f"]),
        ("a.go", "package a\nconst MIN, MAX = 1, 2\nfunc f() { _ = map[int]int{MAX: 1} }\n", ["f"]),
        ("a.rs", 'const MAX: u8 = 1;\nfn f() { println!("{MAX}") }\nfn g() { println!("MAX") }\n', ["f"]),
        ("a.ts", "const MAX = [1];\ntype Limit = typeof MAX;\n", ["Limit"]),
        ("A.cs", "class A { const int MAX = 1; int f() => -MAX; long g() { return (long)MAX; } }", ["f", "g"]),
    ],
)
def test_a_constant_is_read_in_patterns_macros_keys_and_types(graph, path, code, readers):
    ingested(graph, code, path)
    assert last_names(call.caller for call in graph.code.callers("MAX")) == readers


@pytest.mark.one_store
@pytest.mark.parametrize(
    ("path", "code", "edit", "changed"),
    [
        ("a.go", "package a\nconst (\nAA = iota\nBB\nCC\n)\n", ("CC", "NEW\nCC"), ["CC"]),
        ("a.go", "package a\nconst (\nAA = iota\nBB\nCC = 7\n)\n", ("iota", "1 << iota"), ["AA", "BB"]),
        ("A.java", "class A { static final int AA = 3, BB = 1, CC = 2; }", ("3", "4"), ["AA"]),
        ("a.js", "const AA = { go() { return 1 } }, BB = 2;\nconst CC = 3;", ("1", "4"), ["AA"]),
    ],
)
def test_a_constant_changes_with_all_that_its_value_rests_on_and_no_more(graph, path, code, edit, changed):
    ingested(graph, code, path)
    note = graph.add("`AA`, `BB` and `CC` are agreed.")
    ingested(graph, code.replace(*edit), path)
    assert last_names(anchor.target for anchor in graph.anchors(note) if anchor.state != "fresh") == changed


def test_a_common_value_is_no_sign_of_a_rename_and_a_name_is_followed_with_a_new_one(graph):
    ingested(graph, "DEBUG = False\nTIMEOUT = 30\n")
    note = graph.add("Mind `DEBUG` and `TIMEOUT`.")
    write("limits.py", "from net import TIMEOUT\nPINNED = False\n")
    ingested(graph, "TIMEOUT = 60\n", "net.py")
    ingested(graph, "DEBUG = False\n", "other.py")
    assert states(graph, note) == [("limits.py::DEBUG", "gone"), ("net.py::TIMEOUT", "changed")]
    graph.confirm(note)
    assert states(graph, note) == [("net.py::TIMEOUT", "fresh"), ("other.py::DEBUG", "fresh")]


@pytest.mark.one_store
def test_a_constant_depends_on_what_it_is_made_by_though_its_file_is_the_caller(graph):
    ingested(graph, "def load(): ...\nSETTINGS = load()\ndef use(): return SETTINGS\n")
    assert [call.caller.kind for call in graph.code.calls()] == ["file"]
    assert last_names(one.node for one in graph.code.impact("load").affected if one.node.parent) == ["SETTINGS", "use"]


@pytest.mark.parametrize("ref", ["HOST", "API.get"])
def test_what_is_forgotten_is_not_kept_by_the_code_around_it(graph, ref):
    words = {"HOST": "zebra", "API.get": "okapi"}
    ingested(graph, 'const HOST = "zebra"; // a zebra\nconst API = { get() { return "okapi" } };\n', "a.js")
    graph.forget(ref)
    assert [word in repr(list(graph.nodes())) for word in words.values()] == [name != ref for name in words]


@pytest.mark.one_store
def test_a_name_that_makes_no_anchor_is_told_what_to_write(graph):
    write("other.py", "MAX_HOPS = 3\nclass Jar:\n    salt = 'a'\n")
    ingested(graph, LIMITS)
    with pytest.raises(loregraph.InvalidInput, match="ambiguous"):
        graph.add("It is agreed.", about=["MAX_HOPS"])
    advised = run("add", "`MAX_HOPS` is agreed.").stderr.split()[-1]
    assert run("add", f"`{advised}` is agreed.").stderr.startswith(f"about: {advised}\n")
    assert "is no symbol; to be told when other.py::Jar changes" in run("add", "`Jar.salt` is secret.").stderr
