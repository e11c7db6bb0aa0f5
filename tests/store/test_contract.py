"""What every store must do."""

import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from loregraph.model.filters import Filter
from loregraph.model.nodes import Edge, Node, Passage, Source
from loregraph.store import open_store
from loregraph.store.address import address_of
from loregraph.store.values import Entry, IndexedPassage

NOW = datetime(2026, 3, 14, 9, 30, 0, 123456, tzinfo=UTC)


@pytest.fixture
def store(location, tmp_path):
    opened = open_store(address_of(location) if location else tmp_path / "store.db", read_only=False)
    yield opened
    assert opened.damage() == []
    opened.close()


def entry(id, *texts, lane="notes", **fields):
    passages = [IndexedPassage(Passage(text), text, len(text.split()), lane) for text in texts]
    return Entry(Node(id, fields.pop("kind", "note"), body="\n".join(texts), **fields), passages)


def found(tx, ids):
    nodes = {passage.id: passage.node_id for passage in tx.passages.get(ids)}
    return [nodes[id] for id in ids]


def test_a_node_reads_back_with_every_field(store):
    node = Node(
        *("a", "turn", "Tïtle", "bödy", ("t",), ("x",), {"n": [1, None]}, "open", "cold", "extracted", "Ann"),
        *(Source("root", "a/b.md"), "parent", 3, NOW.replace(year=1900), NOW, NOW, "Bob", 7, True, "digest"),
    )
    with store.write() as tx:
        tx.nodes.put([Entry(node)])
        tx.nodes.keep_revisions([replace(node, revision=6)])
    with store.read() as tx:
        assert tx.nodes.get(["a", "missing"]) == {"a": node}
        assert tx.nodes.revisions("a") == [replace(node, revision=6)]


def test_a_write_that_fails_leaves_nothing(store):
    def fail():
        with store.write() as tx:
            tx.nodes.put([entry("a", "word")])
            tx.records.put("space", {"key": 1})
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fail()
    with store.read() as tx:
        assert (tx.nodes.get(["a"]), tx.records.all("space"), tx.changes(0, 10)) == ({}, {}, [])
        assert tx.passages.frequencies(["word"], ["notes"])["notes"] == {"word": 0}


@pytest.mark.parametrize(
    "where",
    [
        Filter(kinds=("fact",)),
        Filter(tags=("RARE", "b")),
        Filter(authors=("émile",)),
        Filter(after=NOW),
        Filter(ids=("wanted",)),
        Filter(parents=("whole",)),
    ],
)
def test_a_filter_applies_before_the_limit(store, where):
    crowd = [entry(f"n{n}", "word word", tags=("b",), occurred_at=NOW) for n in range(1200)]
    late = NOW + timedelta(microseconds=1)
    wanted = entry(
        "wanted", "word a b c", kind="fact", tags=("rare", "b"), author="Émile", occurred_at=late, parent="whole"
    )
    query = np.ones(70, np.float32)
    with store.write() as tx:
        tx.nodes.put([*crowd, wanted])
        ids = sorted(tx.vectors.pending("m", ["notes"], None, 2000))
        tx.vectors.put("m", ids, np.stack([query] * 1200 + [-query]))
    with store.read() as tx:
        assert tx.nodes.ids(where, 1) == ["wanted"]
        assert found(tx, tx.passages.matching(["word"], where, 3, "notes")) == ["wanted"]
        assert found(tx, list(tx.vectors.nearest("m", query, where, 3, "notes"))) == ["wanted"]


def test_the_nearest_vectors_are_those_of_an_exact_search(store):
    chance = np.random.default_rng(1)
    centres = chance.normal(size=(50, 384))
    vectors = (centres[chance.integers(50, size=5000)] + chance.normal(size=(5000, 384))).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    with store.write() as tx:
        tx.nodes.put([entry(f"n{n}", "word") for n in range(5000)])
        ids = sorted(tx.vectors.pending("m", ["notes"], None, 5000))
        tx.vectors.put("m", ids, vectors)
    with store.read() as tx:
        for query in vectors[:20]:
            exact = {ids[at] for at in np.argsort(-(vectors @ query))[:10]}
            assert len(exact & tx.vectors.nearest("m", query, Filter(), 10, "notes").keys()) >= 9
        assert tx.vectors.nearest("another", vectors[0], Filter(), 10, "notes") == {}


def test_an_unchanged_passage_keeps_its_vector(store):
    with store.write() as tx:
        tx.nodes.put([entry("a", "kept", "dropped")])
        old = tx.vectors.pending("m", ["notes"], None, 10)
        tx.vectors.put("m", old, np.ones((2, 8), np.float32))
        tx.nodes.put([entry("a", "added", "kept")])
        tx.vectors.put("m", old[:1], np.ones((1, 8), np.float32))  # too late for the dropped one
        assert [passage.text for passage in tx.passages.get(tx.vectors.pending("m", ["notes"], None, 10))] == ["added"]
        assert (tx.vectors.counts(), tx.passages.lanes()) == ({("m", "notes"): 1}, {"notes": (2, 2)})
        assert tx.passages.frequencies(["kept", "dropped"], ["notes"])["notes"] == {"kept": 1, "dropped": 0}


def test_a_lane_is_counted_and_searched_on_its_own(store):
    with store.write() as tx:
        tx.nodes.put([entry(f"s{n}", "pool pool size", lane="code") for n in range(2100)])
        tx.nodes.put([entry("note", "the pool leaks !"), entry("turn", "pools !", lane="talk")])
    lanes = ["code", "notes", "talk", "absent"]
    for notes in (1, 2):  # the count of the common term is kept, and that of the rare one is not
        with store.read() as tx:
            counts = tx.passages.frequencies(["pool", "!"], lanes)
        assert [tuple(counts[lane].values()) for lane in lanes] == [(2100, 0), (notes, 1), (0, 1), (0, 0)]
        with store.write() as tx:
            tx.nodes.put([entry("other", "pool")])
    with store.read() as tx:
        assert tx.passages.lanes() == {"code": (2100, 6300), "notes": (2, 5), "talk": (1, 2)}
        for how in ({}, {"every": True}, {"newest": True}):
            matches = {lane: tx.passages.matching(["pool", "leaks"], Filter(), 5, lane, **how) for lane in lanes}
            assert "note" in found(tx, matches["notes"])
            assert {passage.lane for passage in tx.passages.get(matches["notes"])} == {"notes"}
            assert (len(matches["code"]), matches["talk"], matches["absent"]) == (0 if "every" in how else 5, [], [])


def test_passages_move_to_another_lane_with_their_vectors(store):
    with store.write() as tx:
        tx.nodes.put([entry("a", "word", props={"n": "\u00e9"}), entry("b", "word")])
        tx.vectors.put("m", tx.vectors.pending("m", ["notes"], None, 9), np.ones((2, 8), np.float32))
        for role in ("first", "second"):
            tx.nodes.move_to_lane(["a", "b"], "code")
            tx.nodes.add_prop(["a", "b"], "role", role)
    with store.write() as tx:
        assert (tx.passages.lanes(), tx.vectors.counts()) == ({"code": (2, 2)}, {("m", "code"): 2})
        assert tx.passages.frequencies(["word"], ["notes", "code"]) == {"notes": {"word": 0}, "code": {"word": 2}}
        props = {id: node.props for id, node in tx.nodes.get(["a", "b"]).items()}
        assert props == {"a": {"n": "\u00e9", "role": "first"}, "b": {"role": "first"}}
        tx.nodes.put([entry("a", "word", lane="test")])
        tx.nodes.delete(["b"])
        assert tx.passages.lanes() == {"test": (1, 1)}
        assert tx.passages.frequencies(["word"], ["code", "test"]) == {"code": {"word": 0}, "test": {"word": 1}}


def test_a_long_query_finds_its_best_match_however_old_and_turns_to_common_terms_last(store):
    common, rare = [f"c{n}" for n in range(5)], [f"r{n}" for n in range(3000)]
    with store.write() as tx:
        tx.nodes.put([entry("best", " ".join(rare[:9]), lane="code"), entry("fact", "c4", kind="fact", lane="code")])
        tx.nodes.put([entry(f"n{n}", " ".join([*common, rare[n % 3000]]), lane="code") for n in range(5500)])
    with store.read() as tx:
        assert sum(tx.passages.frequencies(common + rare, ["code"])["code"].values()) == 6 * 5500 + 10
        assert found(tx, tx.passages.matching(common + rare, Filter(), 3, "code"))[0] == "best"
        assert found(tx, tx.passages.matching(common + rare, Filter(kinds=("fact",)), 3, "code")) == ["fact"]


def test_the_count_of_a_common_term_stays_close_and_that_of_a_rare_one_exact(store):
    held = 0
    for step, added in enumerate((2500, 1, 5, 15, 300)):
        with store.write() as tx:
            tx.nodes.put([entry(f"n{step}", *(f"common w{n}" for n in range(added)))])
        with store.read() as tx:
            counts = tx.passages.frequencies(["common", "w0"], ["notes"])["notes"]
        assert counts == {"common": pytest.approx(held := held + added, rel=0.01), "w0": step + 1}
    with store.write() as tx:
        tx.nodes.put([entry("n0", *(f"other w{n}" for n in range(2500)))])
    with store.read() as tx:
        assert tx.passages.frequencies(["common"], ["notes"])["notes"] == {"common": held - 2500}


def test_the_change_log_has_every_change_in_order_and_no_content(store):
    with store.write() as tx:
        tx.nodes.put([entry("a", "secret"), entry("b", "secret")])
        tx.edges.put([Edge("e", "a", "uses", "b")])
        tx.nodes.delete(["b"])
    with store.read() as tx:
        changes = tx.changes(0, 10)
        assert tx.changes(changes[-2].sequence, 10) == changes[-1:]
        assert tx.edges.of(["a"]) == []
    assert [change.start for change in changes] == [None, None, "a", "a", None]
    expected = [("put_node", "a"), ("put_node", "b"), ("put_edge", "e"), ("delete_edge", "e"), ("delete_node", "b")]
    assert [(change.operation, change.id) for change in changes] == expected


def test_records_have_versions_and_expire(store):
    with store.write() as tx:
        tx.records.put("space", {"a/1": 1, "b/1": 1})
        tx.records.put("space", {"a/1": {"two": 2}})
        tx.records.put("space", {"a/old": 1}, expires_at=NOW.replace(year=2000))
        assert list(tx.records.all("space", "a/").values()) == [("a/1", {"two": 2}, 2)]
        assert tx.records.all("other") == {}


def test_tags_are_counted_among_the_nodes_that_pass(store):
    with store.write() as tx:
        tx.nodes.put([entry("a", tags=("x", "Y")), entry("b", tags=("y",)), entry("c", kind="fact", tags=("x", "z"))])
        assert list(tx.nodes.tags(Filter(kinds=("note",))).items()) == [("y", 2), ("x", 1)]


def test_of_nodes_with_one_date_the_later_stored_is_the_newer(store):
    with store.write() as tx:
        tx.nodes.put([entry(id, "word") for id in "cab"])
        assert found(tx, tx.passages.newest(Filter(), 2)) == ["b", "a"]


def test_the_better_match_comes_first_and_one_node_does_not_crowd_out_others(store):
    filler = [entry(f"n{n}", "common filler" if n < 30 else "other") for n in range(200)]
    with store.write() as tx:
        tx.nodes.put([entry("long", *["rare rare common"] * 50), entry("once", "rare else"), *filler])
        assert found(tx, tx.passages.matching(["rare", "common"], Filter(), 2, "notes")) == [
            "long",
            "once",
            "long",
            "long",
        ]
        assert set(found(tx, tx.passages.matching(["rare", "else"], Filter(), 9, "notes", every=True))) == {"once"}


def test_long_and_odd_names_terms_and_keys_are_kept_apart(store):
    noise = "".join(map(chr, np.random.default_rng(1).integers(0x4E00, 0x9FFF, 3000)))
    odd = [noise + "a", noise + "b", "%s", "$graph", "'\"\\{},", "NULL"]
    with store.write() as tx:
        for n, text in enumerate(odd):
            node = entry(f"n{n}", text[-64:], tags=(text,), origin="extracted", source=Source("root", text))
            tx.nodes.put([node._replace(names=[text])])
            tx.records.put("space", {text: n})
    with store.read() as tx:
        for n, text in enumerate(odd):
            assert [label.id for label in tx.nodes.named([text])[text]] == [f"n{n}"]
            assert tx.nodes.ids(Filter(tags=(text,), origin="extracted", source=Source("root", text))) == [f"n{n}"]
            assert found(tx, tx.passages.matching([text[-64:]], Filter(), 9, "notes")) == [f"n{n}"]
            assert [record.value for record in tx.records.all("space", text).values()] == [n]
        assert sorted(tx.nodes.keys_from(noise, 9)) == odd[:2]


def test_a_reader_of_the_change_log_misses_no_commit(store):
    def write(name):
        for n in range(25):
            with store.write() as tx:
                tx.nodes.put([entry(f"{name}{n}")])
                time.sleep(0.001 * (n % 3))

    seen, last = [], 0
    with ThreadPoolExecutor(4) as writers:
        work = [writers.submit(write, name) for name in "abcd"]
        while True:
            ended = all(one.done() for one in work)
            with store.read() as tx:
                changes = tx.changes(last, 1000)
            seen, last = seen + [change.id for change in changes], changes[-1].sequence if changes else last
            if ended:
                break
    assert sorted(seen) == sorted(f"{name}{n}" for name in "abcd" for n in range(25))


def test_a_read_keeps_its_view_and_waits_for_no_writer(store):
    with store.read() as before:
        assert before.nodes.ids(Filter()) == []
        with store.write() as tx:
            tx.nodes.put([entry("a")])
            with store.read() as meanwhile:
                assert meanwhile.nodes.ids(Filter()) == []
        assert before.nodes.ids(Filter()) == []


@pytest.mark.parametrize("crowd", [20, 2100])
def test_each_lane_has_its_own_nearest_vectors_which_move_with_their_passages(store, crowd):
    query, chance = np.ones(16, np.float32), np.random.default_rng(1)
    with store.write() as tx:
        tx.nodes.put([entry("far", "word", lane="code"), *(entry(f"n{n}", "word", lane="test") for n in range(crowd))])
        tx.vectors.put("m", tx.vectors.pending("m", ["code"], None, 10), -query[None])
        near = (query + chance.normal(size=(crowd, 16))).astype(np.float32)
        tx.vectors.put("m", tx.vectors.pending("m", ["test"], None, crowd), near)
    with store.read() as tx:
        assert found(tx, list(tx.vectors.nearest("m", query, Filter(), 3, "code"))) == ["far"]
        best = found(tx, list(tx.vectors.nearest("m", query, Filter(), 1, "test")))
    with store.write() as tx:
        tx.nodes.move_to_lane(best, "code")
    with store.read() as tx:
        assert found(tx, list(tx.vectors.nearest("m", query, Filter(), 3, "code"))) == [*best, "far"]
        assert best[0] not in found(tx, list(tx.vectors.nearest("m", query, Filter(), 3, "test")))
        assert tx.vectors.counts() == {("m", "code"): 2, ("m", "test"): crowd - 1}
