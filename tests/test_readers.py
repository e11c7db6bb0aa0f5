"""However a file is damaged, its reader takes it or names the cause. TEST_MUTANTS sets how many are tried of each."""

import copy
import io
import json
import os
import random
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path

import pytest
from documents import docx, epub, pdf
from support import REPOSITORY, row, write

import loregraph

WHEN = "2026-03-14T10:00:00Z"
ODD_VALUES = [
    *(None, True, 0, -1, 1.5, 10**30, 10**400, 1e308, float("inf"), float("nan")),
    *("", " ", "x", "\0", "\ud800", "..", "~nobody/x", "x" * 5000, "9" * 5000),
    *("0001-01-01T00:00:00+23:00", "0001-01-01T00:00:00Z", "9999-12-31T23:59:59Z", "2026-02-30", "01/02/2024"),
    *([], {}, [None], [[]], [{}], ["x", 1], {"x": {}}, json.loads("[" * 99 + "]" * 99)),
]
ODD_BYTES = [
    *(b"\0", b"\xff", b"\n", b"\r", b"\\", b'"', b"[", b"{", b"<", b"&#x110000;", b"\\ud800", b"\\UFFFFFFFF"),
    *(b"[" * 2000, b"<div>" * 2000, b"9" * 5000, b"*a ", b"&a ", b"!!int ", b"!!bool ", b"!!omap ", b"? ", b"<<: "),
]

PAGE = (
    "---\ntitle: Café notes\nname: cafe\ndescription: How to brew\ndate: 2026-03-14\ntags: [ops, tea]\n"
    "aliases:\n  - Brewing\n---\n# Café\n\nSee [[Other]] and [that](b.md).\n\n## Steps\n\n- Boil `water`.\n"
)
HTML = (
    '<!doctype html><html><head><meta charset="utf-8"><title>Café</title><meta name="date" content="2026-03-14">'
    '</head><body><h1>Tea</h1><ol start="2"><li>Boil.</li></ol><table><tr><td colspan="2">A</td></tr></table></body>'
)
SAID = {"id": "1", "role": "user", "name": "Zoë", "timestamp": WHEN, "content": "We chose Redis yesterday."}
SHOWN = {"author": {"role": "user"}, "content": {"content_type": "text", "parts": ["Café?"]}, "create_time": 1.7e9}
CHATGPT = {"id": "c", "title": "T", "current_node": "a", "mapping": {"a": {"parent": None, "message": SHOWN}}}
ASKED = {"uuid": "1", "sender": "human", "created_at": WHEN, "content": [{"type": "text", "text": "Café?"}]}
POSTED = {"id": 1, "type": "message", "date": WHEN, "from": "Zoë", "text": ["Café", {"text": "?"}]}
EVENT = {"timestamp": WHEN, "type": "event_msg", "payload": {"type": "user_message", "message": "Café?"}}
TOOL = {"name": "brew", "description": "Brew.", "inputSchema": {"properties": {"cups": {"type": "integer"}}}}
SKILL = {
    "id": "s",
    "title": "Café",
    "body": "Boil.",
    "tags": ["tea"],
    "status": "unverified",
    "created_at": WHEN,
    "props": {"type": "procedure", "slug": "cafe", "summary": "Brewing"},
    "assets": [{"path": "run.sh", "content": "boil", "props": {}}],
    "feedback": [{"verdict": "works", "note": "Good.", "agent": "a", "at": WHEN}],
    "edges": [{"relation": "related_to", "to": "t", "confidence": 0.5, "at": WHEN}],
}
PACK = {"name": "tea", "mode": "additive", "kinds": ["leaf"], "relations": ["steeps"], "boosts": {"steeps": 1.5}}
THING = {"@id": "urn:x:a", "@type": "urn:x:Pump", "http://www.w3.org/2000/01/rdf-schema#label": {"@value": "Café"}}
RDF_XML = (
    '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:x="urn:x:">\n'
    '<x:Pump rdf:about="urn:x:a"><x:name>Café</x:name><x:feeds rdf:resource="urn:x:b"/></x:Pump>\n</rdf:RDF>\n'
)


def ingest(graph, path):
    graph.ingest(path.parent)


def load_skills(graph, path):
    graph.skills.load(path)
    graph.skills.list()


def load_rdf(graph, path):
    graph.ontology.load(path)


def receive(graph, path):
    graph.sharing.receive(path.read_text(errors="replace"))


def sync(graph, path):
    with pytest.MonkeyPatch.context() as patch, suppress(loregraph.Unavailable):
        patch.setenv("PATH", str(path.parent))  # without git, since a damaged URL could name any host
        graph.workspace.sync(path)


def configure(graph, path):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LOREGRAPH_HOME", str(path.parent))
        loregraph.open(":memory:").close()


def shared(path):
    """The lines of an export or a bundle."""
    with loregraph.open(":memory:") as graph:
        graph.link(note := graph.update(graph.add("Tea", tags=["a"]), body="Café"), "related_to", graph.add("Pot"))
        bundled = path.stem == "bundle"
        text = graph.sharing.bundle([note]).text if bundled else Path(graph.sharing.export("a.jsonl").path).read_text()
    return [{name: value for name, value in json.loads(line).items() if name != "check"} for line in text.splitlines()]


def packed(make):
    def members(path):
        make(path)
        with zipfile.ZipFile(path) as package:
            return {name: package.read(name) for name in package.namelist() if "styles" not in name}

    return members


READERS = {
    "page.md": (PAGE, ingest),
    "chat.log": ("[2026-03-14 10:00] Zoë: Which port?\n[2026-03-14 10:01] bot: It is 8443.\n", ingest),
    "messages.json": ({"id": "talk", "title": "T", "messages": [SAID, SAID | {"id": "2"}]}, ingest),
    "messages.jsonl": ([SAID, SAID | {"id": "2"}], ingest),
    "chatgpt.json": ([CHATGPT], ingest),
    "claude.json": ([{"uuid": "c", "name": "T", "chat_messages": [ASKED]}], ingest),
    "telegram.json": ({"id": 7, "name": "T", "messages": [POSTED]}, ingest),
    "slack.json": ([{"type": "message", "ts": "1700000000.1", "user": "U", "text": "Café, <@U>?"}], ingest),
    "chats.zip": ({"conversations.json": json.dumps([CHATGPT]).encode()}, ingest),
    "claude-code.jsonl": (
        [row("1", "user", "Café?", cwd=""), row("2", "assistant", [{"text": "Yes."}], cwd="")],
        ingest,
    ),
    "codex.jsonl": ([{"type": "session_meta", "payload": {"id": "s"}}, EVENT], ingest),
    "tools.json": ({"server": "tea", "tools": [TOOL]}, ingest),
    "cart.py": ((REPOSITORY / "examples/shop/cart.py").read_text(), ingest),
    "tsconfig.json": ({"extends": "./b", "compilerOptions": {"baseUrl": ".", "paths": {"@/*": ["./*"]}}}, ingest),
    "package.json": ({"name": "tea", "main": "a.js", "exports": {".": {"import": "./a.js"}}}, ingest),
    ".gitignore": ("# Café\n*.log\n!keep.log\n/build/\n**/[a-c]?.md\n", ingest),
    "page.html": (HTML, ingest),
    "paper.pdf": (lambda path: pdf(path, ["#Otters", "Otters", "They swim."], title="T").read_bytes(), ingest),
    "notes.docx": (packed(docx), ingest),
    "book.epub": (packed(epub), ingest),
    "SKILL.md": (PAGE, load_skills),
    "skill.yaml": (SKILL, load_skills),
    "written.yaml": ("title: Café\ntags: [tea]\ncreated_at: 2026-03-14\nprops:\n  type: procedure\n", load_skills),
    "CLAUDE.md": (PAGE, lambda graph, path: graph.findings.load(path)),
    "plants.ttl": ((REPOSITORY / "examples/plants.ttl").read_text(), load_rdf),
    "plants.rdf": (RDF_XML, load_rdf),
    "plants.jsonld": (THING, load_rdf),
    "export.lore": (shared, lambda graph, path: graph.sharing.load(path)),
    "bundle.lore": (shared, receive),
    "pack.json": (PACK, lambda graph, path: graph.packs.load(path)),
    "workspace.yml": (
        "path: all\nrepositories:\n  - url: ./none\n    name: one\nsubdirectories:\n  more:\n    repositories: []\n",
        sync,
    ),
    "config.toml": ('author = "Zoë"\nrun_steps = 5\nidentity = "strict"\n', configure),
}


def as_bytes(name, sample):
    if isinstance(sample, str | bytes):
        return sample.encode() if isinstance(sample, str) else sample
    if name.endswith((".zip", ".docx", ".epub")):
        with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as package:
            for member, content in sample.items():
                package.writestr(zipfile.ZipInfo(member), content, zipfile.ZIP_DEFLATED)
        return stream.getvalue()
    if name.endswith(".lore"):  # with true checks, so that what lies behind them is reached
        data, check = b"", 0
        for start in (json.dumps(line).encode()[:-1] for line in sample):
            data += b'%s,"check":"%08x"}\n' % (start, check := zlib.crc32(start, check))
        return data
    return "".join(json.dumps(line) + "\n" for line in (sample if name.endswith(".jsonl") else [sample])).encode()


def with_other_bytes(data, chance):
    at = chance.randrange(len(data))
    cut, lost, flipped = b"", data[at + chance.randint(1, 20) :], bytes([chance.randrange(256)]) + data[at + 1 :]
    return data[:at] + chance.choice(
        [cut, lost, flipped, flipped, *(o + data[at:] for o in chance.sample(ODD_BYTES, 4))]
    )


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


def mutant(name, sample, chance):
    if isinstance(sample, str | bytes) or chance.random() < 0.25:
        return with_other_bytes(as_bytes(name, sample), chance)
    holder, key = chance.choice(list(places(changed := copy.deepcopy(sample))))
    if chance.random() < 0.1:
        del holder[key]
    else:
        is_member = isinstance(holder[key], bytes)
        holder[key] = with_other_bytes(holder[key], chance) if is_member else chance.choice(ODD_VALUES)
    return as_bytes(name, changed)


def read_and_use(name, content):
    with loregraph.open(":memory:") as graph:
        with suppress(loregraph.InvalidInput, loregraph.NotFound):
            READERS[name][1](graph, write(f"files/{name}", content).absolute())
        graph.context("café tea yesterday")
        for node in graph.nodes():
            graph.history(node)
        assert graph.doctor().ok


@pytest.mark.parametrize("name", READERS)
def test_a_damaged_file_is_read_or_refused_and_leaves_a_graph_that_works(name):
    sample = READERS[name][0]
    sample = sample(Path(name)) if callable(sample) else sample
    for seed in range(int(os.environ.get("TEST_MUTANTS", 12))):
        read_and_use(name, mutant(name, sample, random.Random(f"{name} {seed}")))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("title: !!omap [a, b", "not valid YAML"),
        ("title: !!bool tea", "not valid YAML"),
        ("title: " + "[" * 101 + "]" * 101, "more than 100 levels"),
        ("a0: &a0 tea\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60)), "aliases expand"),
    ],
    ids=["cut off", "mistyped", "deep", "aliases"],
)
def test_yaml_that_cannot_be_used_costs_only_its_file(graph, text, cause):
    write("pages/good.yaml", "title: Tea")
    write("pages/bad.yaml", text)
    loaded = graph.skills.load("pages")
    assert (loaded.added, cause in loaded.skipped[0].reason) == (1, True)
