"""Every passage is in the lane of its kind or of its file's role, also in a graph from before there were lanes."""

from pathlib import Path

import pytest
from support import messages, write

import loregraph
from loregraph.engine import upgrading
from loregraph.engine.write.entries import entry_for
from loregraph.graph import engine_of
from loregraph.language.roles import FILE_ROLE
from loregraph.model.filters import Filter
from loregraph.model.frozen import replace

RUST = """
pub fn rate() -> u8 { 1 }

#[tokio::test(flavor = "multi_thread")]
async fn alone() {}

#[cfg(not(test))]
fn live() {}

#[cfg(test)]
#[allow(dead_code)]
mod checks {
    struct Fake;
    impl Fake { fn make() {} }
}
"""
FILES = {
    "shop.py": "def total(): ...",
    "tests/helpers.py": "def basket(): ...",
    "examples/hello.py": "def hello(): ...",
    "tax.rs": RUST,
    "guide.md": "# Guide",
    "CHANGELOG.md": "# Changes",
    "tests/notes.md": "# Notes",
    "PULL_REQUEST_TEMPLATE.md": "# Checklist",
}
LANES = {
    "code": {"shop.py", "total", "tax.rs", "rate", "live"},
    "test": {"tests/helpers.py", "basket", "Notes", "alone", "checks.Fake", "checks.Fake.make"},
    "example": {"examples/hello.py", "hello"},
    "manual": {"Guide"},
    "changelog": {"Changes"},
    "template": {"Checklist"},
    "notes": {"We deploy on Fridays."},
    "conversation": {"The pool leaks."},
}


@pytest.fixture
def filled(tiny_model, graph):
    for path, text in FILES.items():
        write(path, text)
    graph.ingest(".")
    graph.add("We deploy on Fridays.")
    graph.memory.record(messages("The pool leaks."), "talk")
    graph.embed()
    return graph


def lanes_of(graph):
    nodes, found = {node.id: node for node in graph.nodes()}, {}
    with engine_of(graph).store.read() as tx:
        for passage in tx.passages.opening(nodes, Filter()):
            node = nodes[passage.node_id]
            found.setdefault(passage.lane, set()).add(node.title or node.body)
        assert found.keys() == tx.passages.lanes().keys()
    return found


def roles_of(graph):
    return {node.title: node.props[FILE_ROLE] for node in graph.nodes() if FILE_ROLE in node.props}


def as_after_the_migration(graph):
    """Takes away the lanes, the roles and the note of the upgrade, and keeps the vectors."""
    nodes = [replace(node, props={k: v for k, v in node.props.items() if k != FILE_ROLE}) for node in graph.nodes()]
    engine = engine_of(graph)
    with engine.store.write() as tx:
        tx.nodes.move_to_lane([node.id for node in nodes], "notes")
        entries = [entry_for(engine.schema, node) for node in nodes]
        tx.nodes.put([e._replace(passages=[p._replace(lane="notes") for p in e.passages]) for e in entries])
        tx.records.delete("upgrades", tx.records.all("upgrades"))


def test_a_passage_is_in_the_lane_of_its_kind_or_of_its_files_role(filled):
    assert lanes_of(filled) == LANES
    roles = ("test", "example", "changelog", "template")
    assert roles_of(filled) == {title: role for role in roles for title in LANES[role]}


def test_a_file_that_moves_into_the_tests_and_out_again_changes_lane(graph):
    file = write("src/basket.py", "def basket(): return 1")
    for folder, lane, roles in (("src", "code", set()), ("tests", "test", {"test"}), ("src", "code", set())):
        Path(folder).mkdir(exist_ok=True)
        file = file.rename(Path(folder, file.name))
        graph.ingest(".")
        assert (lanes_of(graph), set(roles_of(graph).values())) == ({lane: {"basket", f"{folder}/basket.py"}}, roles)


def test_an_added_kind_has_the_lane_of_its_parent(graph):
    added = {"howto": {"parent": "recipe"}, "recipe": {"parent": "article"}, "a": {"parent": "b"}, "b": {"parent": "a"}}
    kinds = engine_of(graph).schema.with_terms(added).kinds
    assert [kinds[name].lane for name in added] == ["manual", "manual", "notes", "notes"]


def test_impact_lists_a_rust_file_whose_own_test_is_reached(graph):
    write("tax.rs", "pub fn rate() {}\n\n#[test]\nfn is_flat() { rate(); }\n")
    graph.ingest(".")
    assert graph.code.impact("rate").tests == ["tax.rs"]


@pytest.mark.parametrize("way", ["copy", "export"])
def test_lanes_outlast_a_copy_and_an_export(filled, way, tmp_path):
    if way == "copy":
        filled.copy(tmp_path / "other.db")
    with loregraph.open(tmp_path / "other.db") as other:
        if way == "export":
            other.sharing.load(filled.sharing.export(tmp_path / "all.jsonl").path)
        assert lanes_of(other) == LANES


def test_repair_keeps_each_term_in_its_lane(filled):
    assert filled.doctor(repair=True).ok
    with engine_of(filled).store.read() as tx:
        assert tx.passages.frequencies(["hello"], ["notes", "example"]) == {
            "notes": {"hello": 0},
            "example": {"hello": 2},
        }


def test_an_interrupted_upgrade_answers_and_is_finished_without_losing_a_vector(filled, monkeypatch):
    roles, move = roles_of(filled), upgrading.move_to_lane
    as_after_the_migration(filled)

    def move_once(*arguments):
        move(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(upgrading, "move_to_lane", move_once)
        with pytest.raises(KeyboardInterrupt):
            upgrading.upgrade(engine_of(filled))
    assert len(lanes_of(filled)) == 2
    for title in ("total", "basket", "Guide"):
        assert filled.search(title, recipe="keyword").hits[0].node.title == title
    with loregraph.open() as upgraded:
        assert (lanes_of(upgraded), roles_of(upgraded), upgraded.stats().pending_vectors) == (LANES, roles, 0)
        assert upgraded.doctor().ok
