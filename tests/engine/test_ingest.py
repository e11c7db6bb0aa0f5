import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import COMMAND, bodies, eventually, git, messages, python, write

import loregraph


def paths(graph):
    return sorted(node.source.path for node in graph.nodes(["article"]))


def counts(result):
    return result.read, result.unchanged, result.removed, result.nodes


def test_ingest_follows_edits_and_deletions_and_skips_the_rest(graph):
    for name in ("kept", "edited", "deleted"):
        write(f"{name}.md", f"{name} text")
    assert counts(graph.ingest(".")) == (3, 0, 0, 3)
    assert counts(graph.ingest(".")) == (0, 3, 0, 0)
    id = graph.get("edited.md").id
    write("edited.md", "better text")
    os.remove("deleted.md")
    assert counts(graph.ingest(".")) == (1, 1, 1, 1)
    assert sorted(bodies(graph.search("text"))) == ["better text", "kept text"]
    assert graph.get("edited.md").id == id


def test_an_edit_that_keeps_size_and_time_is_seen(graph):
    status = write("a.md", "aaaa").stat()
    graph.ingest(".")
    os.utime(write("a.md", "bbbb"), ns=(status.st_atime_ns, status.st_mtime_ns))
    graph.ingest(".")
    assert graph.get("a.md").body == "bbbb"


def test_ingesting_a_part_leaves_the_rest_alone(graph):
    for path in ("docs/a.md", "docs-old/b.md", "c.md"):
        write(path, "text")
    graph.ingest(".")
    for path in ("docs/a.md", "docs-old/b.md"):
        os.remove(path)
    graph.ingest("docs")
    graph.ingest("c.md")
    assert paths(graph) == ["c.md", "docs-old/b.md"]


def test_what_is_read_is_what_git_would_track(graph):
    git("init")
    write(".gitignore", "\ufeffbuild/\r\n*.txt\r\n!keep.txt\r\n/top.md\r\n\\\r\ndocs/**/draft*\r\n")
    write("docs/.gitignore", "!local.txt\nprivate.md\n")
    write(".git/info/exclude", "mine.md\n")
    names = ["a.md", "top.md", "docs/top.md", "build/x.md", "build/keep.txt", "b.txt", "keep.txt", "docs/local.txt"]
    for name in (*names, "docs/deep/private.md", "private.md", "mine.md", "docs/x/draft1.md"):
        write(name, "text")
    graph.ingest(".")
    tracked = [name for name in git("ls-files", "-co", "--exclude-standard").split() if not name.endswith("ignore")]
    assert paths(graph) == sorted(tracked) == ["a.md", "docs/local.txt", "docs/top.md", "keep.txt", "private.md"]


def test_an_ignored_file_is_read_when_named_and_then_stays(graph):
    git("init")
    write(".gitignore", "private/\nscratch.md\n")
    graph.ingest(write("private/a.md", "text").parent)
    graph.ingest(write("scratch.md", "text"))
    graph.ingest(".")
    assert paths(graph) == ["private/a.md", "scratch.md"]
    os.remove("scratch.md")
    graph.ingest(".")
    assert paths(graph) == ["private/a.md"]


def test_each_file_that_is_not_read_is_reported_every_time_and_the_rest_go_on(graph, tmp_path):
    write("good.md", "text")
    write("binary.txt", bytes(range(128)) * 4)
    write("cut.json", '[{"role": "user", "con')
    write("deep.json", "[" * 100_000)
    write("data.json", {"name": "x"})
    write("photo.png", b"png")
    write(".env", "KEY=value")
    write("venv/pyvenv.cfg", "")
    write("venv/README.md", "not ours")
    os.truncate(write("huge.md", ""), 16_000_001)
    os.mkfifo("pipe.md")
    os.symlink(write(tmp_path / "outside.md", "outside"), "link.md")
    os.symlink(".", "loop")
    for _ in range(2):
        assert {skipped.path: (skipped.reason, skipped.failed) for skipped in graph.ingest(".").skipped} == {
            "binary.txt": ("it is binary, not text", True),
            "cut.json": ("it is not valid JSON: Unterminated string starting at line 1, column 19", True),
            "deep.json": ("it is nested more than 100 levels deep", True),
            "huge.md": ("it has 16,000,001 bytes; the limit is 16,000,000", True),
            "pipe.md": ("it is not a regular file", True),
            "photo.png": ("it is binary, or a picture", False),
            ".env": ("files of this name hold secrets", False),
            "link.md": ("symbolic links are not followed", False),
            "loop": ("symbolic links are not followed", False),
        }
        assert (paths(graph), graph.get("data.json").kind) == (["good.md"], "file")


def test_what_cannot_be_opened_for_now_is_reported_and_kept():
    script = """
import os, pathlib, tempfile, loregraph
with tempfile.TemporaryDirectory() as top, loregraph.open(":memory:") as graph:
    os.chmod(top, 0o755)
    for name in ("a.md", "sub/b.md"):
        pathlib.Path(top, name).parent.mkdir(exist_ok=True)
        pathlib.Path(top, name).write_text("text")
    graph.ingest(top)
    for name in ("a.md", "sub"):
        os.chmod(f"{top}/{name}", 0)
    me = os.geteuid()
    os.seteuid(me or 65534)  # root may read anything
    skipped = graph.ingest(top).skipped
    os.seteuid(me)
    print([(s.path, s.reason) for s in skipped], len(list(graph.nodes())))
"""
    assert python(script).communicate() == ("[('a.md', 'Permission denied'), ('sub/', 'Permission denied')] 2\n", "")


def test_a_missing_path_is_an_error(graph):
    with pytest.raises(loregraph.NotFound, match='no file or folder "nowhere"'):
        graph.ingest("nowhere")


def test_the_graphs_own_file_is_never_opened_as_a_source():
    with loregraph.open("graph.json") as graph:
        assert graph.ingest(".").skipped == []


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_ingest_goes_on_where_it_stopped(sent):
    for file in range(30):
        write(f"{file}.json", messages(*(f"file{file} turn{n}" for n in range(500))))
    with loregraph.open() as graph:
        process = subprocess.Popen([*COMMAND, "ingest", "."], stderr=subprocess.PIPE, text=True)
        eventually(lambda: graph.stats().nodes or process.poll() is not None)
        process.send_signal(sent)
        assert "Traceback" not in process.communicate()[1]
        result = graph.ingest(".")
        assert 0 < result.unchanged == 30 - result.read < 30
        assert [turn.position for turn in graph.nodes(["turn"])] == list(range(500)) * 30
        assert graph.doctor().ok


def test_progress_is_reported_for_reading_and_embedding(tiny_model, graph):
    write("a.md", "car")
    reports = []
    graph.ingest(".", progress=reports.append)
    assert {(report.stage, report.total) for report in reports} == {("reading", 3), ("embedding", 1)}


def extracted(graph):
    nodes = {node.id: node for node in graph.nodes(["article"])}
    edges = {
        edge for id in nodes for edge in graph.related(id).edges if edge.origin != "stated" and edge.from_id in nodes
    }
    hits = {(hit.node.id, hit.passage) for word in ("alpha", "beta") for hit in graph.search(word, ["article"]).hits}
    return {id: (n.title, n.body, n.tags, n.aliases, n.props, n.source) for id, n in nodes.items()}, edges, hits


FILES = st.sampled_from(["a.md", "b.md", "x/a.md", "x/b.txt", "x/y/c.md", "größe.md"])
PARTS = [
    "# Alpha\n",
    "# B\n",
    "beta\n",
    "[[a]] ",
    "[[x/a]] ",
    "[[Alpha]] ",
    "[[c|see]] ",
    "[b](../b.md) ",
    "```\n",
    "\0" * 9,
]
TEXTS = st.builds(
    lambda header, parts: header + "".join(parts),
    st.sampled_from(["", "---\naliases: [c]\ntags: t\n---\n"]),
    st.lists(st.sampled_from(PARTS), max_size=5),
)
STEPS = st.one_of(
    st.tuples(st.just("write"), FILES, TEXTS),
    st.tuples(st.just("write"), FILES, TEXTS),
    st.tuples(st.just("write"), st.just(".gitignore"), st.sampled_from(["", "x/", "a.md", "*.txt"])),
    st.tuples(st.just("move"), FILES, FILES),
    st.tuples(st.sampled_from(["remove", "anchor"]), FILES, st.none()),
    st.tuples(st.just("ingest"), st.sampled_from([".", "x"]), st.none()),
)


@given(st.lists(STEPS, min_size=6, max_size=25))
def test_after_any_edits_what_is_extracted_equals_a_fresh_ingest(steps):
    top = Path(tempfile.mkdtemp(dir="."))
    (top / "x" / "y").mkdir(parents=True)
    with loregraph.open(":memory:") as graph, loregraph.open(":memory:") as fresh:
        for step, name, more in steps:
            if step == "write":
                write(top / name, more)
            elif step == "ingest" and not (name == "x" and (top / ".gitignore").exists()):
                graph.ingest(top / name)
            elif step == "anchor" and name in paths(graph):
                graph.add("note", about=[next(n for n in graph.nodes(["article"]) if n.source.path == name)])
            elif step in ("move", "remove") and (top / name).exists():
                shutil.move(top / name, top / more) if more else os.remove(top / name)
        graph.ingest(top)
        fresh.ingest(top)
        assert extracted(graph) == extracted(fresh)
        assert graph.doctor().ok


def test_an_ignore_rule_may_name_a_class_of_characters(graph):
    write(".gitignore", "[[:digit:][:upper:]].md\n")
    for name in ("1", "B", "c"):
        write(f"{name}.md", "text")
    graph.ingest(".")
    assert [node.title for node in graph.nodes()] == ["c"]
