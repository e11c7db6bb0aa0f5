import os
import queue
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import apsw
import pytest
from support import FakeEndpoint, bodies, build_model, messages, run, write

import loregraph
from loregraph.engine.jobs.leases import leased
from loregraph.engine.jobs.runner import EMBED
from loregraph.graph import engine_of

MANY = messages("my automobile is slow", *(f"puppy number {n}" for n in range(300)))


def test_a_search_embeds_a_few_new_notes_and_leaves_a_backlog_to_ingest(tiny_model, graph):
    graph.add("fresh bread")
    assert bodies(graph.search("loaf")) == ["fresh bread"]
    assert graph.ingest(write("chat.json", MANY), embed=False).pending_vectors == 301
    result = graph.search("car")
    assert (result.hits, result.warnings[0].count("301 passages have no vector")) == ([], 1)
    assert bodies(graph.search("automobile"))[0] == "my automobile is slow"
    result = graph.ingest(".")
    assert (result.embedded, result.pending_vectors) == (301, 0)
    assert bodies(graph.search("car"))[0] == "my automobile is slow"


def test_a_short_write_of_anothers_does_not_keep_a_search_from_embedding(tiny_model):
    with loregraph.open("own.db") as graph, closing(apsw.Connection("own.db")) as other:
        graph.add("fresh bread")
        graph.embed()
        graph.add("my automobile is slow")
        other.execute("BEGIN IMMEDIATE")
        (ending := threading.Timer(0.05, other.execute, ["ROLLBACK"])).start()
        found = graph.search("car")
        ending.join()
    assert bodies(found) == ["my automobile is slow"]


def test_only_changed_passages_are_embedded_again(tiny_model, graph):
    assert graph.ingest(write("a.md", "## One\n\ncar\n\n## Two\n\ndog")).embedded == 2
    assert graph.ingest(write("a.md", "\n\n## One\n\ncar\n\n## Two\n\nbread")).embedded == 1


def test_a_local_model_finds_code_by_the_words_within_its_names(tiny_model, graph):
    graph.ingest(write("a.py", "def f(x):\n    return x.washAutomobile()\ndef g(x):\n    return x.feed_puppy()\n"))
    assert [graph.search(word, recipe="vector").hits[0].node.title for word in ("car", "dog")] == ["f", "g"]


def test_an_endpoint_gets_code_as_it_is_written(endpoint, graph):
    graph.ingest(write("a.py", "def f(x):\n    return x.washAutomobile()\n"))
    assert "f\ndef f(x):\n    return x.washAutomobile()" in endpoint.requests[-1][2]["input"]


def test_vectors_written_by_another_process_are_seen(tiny_model, graph):
    graph.add("fresh bread")
    assert graph.search("car").hits == []
    run("ingest", write("chat.json", MANY))
    assert bodies(graph.search("car"))[0] == "my automobile is slow"


def test_two_ingests_that_embed_at_once_share_the_work(endpoint, graph):
    graph.ingest(write("chat.json", messages(*(f"puppy number {n}" for n in range(6000)))), embed=False)
    with loregraph.open() as other, ThreadPoolExecutor() as pool:
        for work in [pool.submit(graph.ingest, "."), pool.submit(other.ingest, ".")]:
            work.result()
    assert graph.stats().pending_vectors == 0
    assert 6000 < sum(len(asked["input"]) for *_, asked in endpoint.requests) < 9000


def test_embed_waits_for_the_background_and_makes_only_what_that_has_left(tiny_model, graph):
    graph.ingest(write("chat.json", MANY), embed=False)
    stages = queue.SimpleQueue()
    with loregraph.open() as background, ThreadPoolExecutor() as pool:
        with leased(engine_of(background), EMBED):
            work = pool.submit(graph.embed, progress=stages.put)
            assert stages.get(timeout=60).stage == "waiting"
            assert engine_of(background).embed() == 301
            background.add("fresh bread")
        assert (work.result().embedded, graph.stats().pending_vectors) == (1, 0)


@pytest.mark.one_store
def test_a_long_embedding_says_that_it_need_not_be_waited_for(tiny_model):
    assert "already" not in run("ingest", write("chat.json", MANY)).stderr
    many = messages(*(f"loaf number {n}" for n in range(5001)))
    assert run("ingest", write("long.json", many)).stderr.count("can already be found by keyword") == 1


@pytest.mark.parametrize("change", ["another folder", "the same folder", "the same endpoint"])
def test_vectors_of_two_models_are_never_compared(request, tiny_model, tmp_path, monkeypatch, change):
    endpoint = request.getfixturevalue("endpoint") if change == "the same endpoint" else None
    with loregraph.open() as graph:
        graph.ingest(write("chat.json", MANY))
    if endpoint:
        endpoint.seed = 2
    else:
        folder = tiny_model if change == "the same folder" else tmp_path / "other"
        monkeypatch.setenv("LOREGRAPH_EMBEDDING_MODEL", str(build_model(folder, seed=2)))
    with loregraph.open() as graph:
        result = graph.search("automobile")
        assert bodies(result)[0] == "my automobile is slow"
        assert not any("vector" in hit.why for hit in result.hits)
        assert result.warnings[0].startswith("keyword search only")
    with loregraph.open() as graph:
        assert graph.ingest(".").embedded == 301
        result = graph.search("car")
        assert (bodies(result)[0], result.warnings) == ("my automobile is slow", [])


def test_an_endpoint_gets_the_key_the_model_and_the_prefixes(endpoint, monkeypatch):
    for name, value in {"EMBEDDING_KEY": "k3y", "QUERY_PREFIX": "query: ", "PASSAGE_PREFIX": "passage: "}.items():
        monkeypatch.setenv(f"LOREGRAPH_{name}", value)
    endpoint.script = [(429, "slow down")]
    with loregraph.open() as graph:
        graph.ingest(write("chat.json", messages("my automobile", "my puppy")))
        assert bodies(graph.search("car", recipe="vector")) == ["my automobile"]
    assert {(path, key, body["model"]) for path, key, body in endpoint.requests} == {
        ("/v1/embeddings", "Bearer k3y", "fake")
    }
    assert [body["input"] for *_, body in endpoint.requests[-2:]] == [
        ["passage: my puppy", "passage: my automobile"],
        ["query: car"],
    ]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ((401, "bad key k3y"), 'answered 401 "bad key [masked]"'),
        ((200, "<html>"), "did not answer with one vector"),
        ((200, '{"data": []}'), "did not answer with one vector"),
    ],
)
def test_a_model_that_fails_half_way_loses_no_text_and_is_resumed(endpoint, monkeypatch, answer, cause):
    monkeypatch.setenv("LOREGRAPH_EMBEDDING_KEY", "k3y")
    endpoint.script = [None] * 10 + [answer] * 2
    with loregraph.open() as graph:
        result = graph.ingest(write("chat.json", MANY))
        assert (result.embedded, result.pending_vectors) == (256, 45)
        assert cause in result.warnings[0]
        endpoint.script = [answer] * 5
        graph.add("written while it is down")
        found = graph.search("written")
        assert bodies(found) == ["written while it is down"]
        assert cause in found.warnings[0]
        endpoint.script = []
        assert graph.embed().embedded == 46


@pytest.mark.one_store
@pytest.mark.parametrize(
    "answer",
    [
        (413, "Input validation error"),
        (422, "`inputs` must have less than 512 tokens. Given: 534"),
        (500, "input (992 tokens) is too large to process. increase the physical batch size"),
        (400, "This model's maximum context length is 512 tokens."),
        (400, "batch size is invalid, it should not be larger than 10"),
    ],
)
def test_an_endpoints_limits_on_batches_and_texts_leave_no_passage_without_a_vector(endpoint, answer):
    endpoint.refusal = lambda texts: answer if len(texts) > 10 or max(map(len, texts)) > 300 else None
    long = "my automobile " + "1 " * 400
    with loregraph.open() as graph:
        result = graph.ingest(write("chat.json", messages(long.strip(), *(f"puppy {n}" for n in range(40)))))
        assert (result.embedded, result.warnings) == (41, [])
        found = graph.search("car " * 200, recipe="vector")
        assert (bodies(found), found.warnings) == ([long.strip()], [])
        endpoint.refusal = lambda _: answer
        assert f"answered {answer[0]}" in graph.search("car " * 100).warnings[0]


@pytest.mark.one_store
def test_an_endpoint_may_fail_for_a_moment_and_leave_out_an_index_of_zero(endpoint):
    whole, endpoint.script = endpoint.answer, [(500, "The server had an error.")]
    endpoint.answer = lambda request: whole(request).replace('"index": 0, ', "")
    with loregraph.open() as graph:
        assert graph.ingest(write("chat.json", messages("my automobile", "my puppy"))).warnings == []
        assert bodies(graph.search("car", recipe="vector")) == ["my automobile"]


def test_without_the_model_search_uses_keywords_and_says_so(monkeypatch, tmp_path):
    monkeypatch.delenv("LOREGRAPH_EMBEDDING_MODEL")
    write("a.md", "the pool leaks")
    offline = {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "hub")}
    assert "could not be downloaded" in run("ingest", ".", **offline).stderr
    found = run("search", "pool", **offline)
    assert "the pool leaks" in found.stdout
    assert found.stderr == 'warning: keyword search only: the embedding model is not downloaded; run "loregraph init"\n'
    assert os.listdir(tmp_path / "home/models") == []


def test_a_hub_that_fails_costs_only_the_vectors(monkeypatch, tmp_path):
    monkeypatch.delenv("LOREGRAPH_EMBEDDING_MODEL")
    with FakeEndpoint() as hub:  # it answers 501 to what a download asks
        done = run("ingest", write("a.md", "text"), HF_ENDPOINT=hub.url, HF_HOME=str(tmp_path / "hub"))
    assert ("1 file read" in done.stdout, "could not be downloaded" in done.stderr) == (True, True)


def test_a_damaged_model_is_named(tiny_model, graph):
    write(tiny_model / "model.onnx", b"cut off")
    graph.add("the pool leaks")
    result = graph.search("pool")
    assert bodies(result) == ["the pool leaks"]
    assert 'tiny-model" cannot be loaded' in result.warnings[0]
    with pytest.raises(loregraph.Unavailable, match=r"needs vectors.*cannot be loaded"):
        graph.search("pool", recipe="vector")


@pytest.mark.one_store
def test_init_does_not_wait_for_a_large_backlog(tiny_model, graph):
    graph.ingest(write("chat.json", messages(*map(str, range(1001)))), embed=False)
    assert '1,001 passages have no vector yet; run "loregraph embed"' in run("init").stderr
