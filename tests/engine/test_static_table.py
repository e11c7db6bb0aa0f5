import subprocess
import sys

import pytest
from support import eventually, messages, run, write

import loregraph
from loregraph.engine.jobs.leases import is_held, leased
from loregraph.engine.jobs.runner import EMBED, Runner
from loregraph.engine.retrieval.ranking import ranking
from loregraph.engine.retrieval.request import request_for
from loregraph.graph import engine_of
from loregraph.language import embeddings
from loregraph.model.filters import Filter

CODE = "def f(x):\n    return x.washAutomobile()\ndef g(x):\n    return x.feed_puppy()\n"
MANUAL = "## Driving\n\nWash the automobile.\n\n" + "".join(f"## Recipe {n}\n\nBake bread.\n\n" for n in range(300))


@pytest.fixture
def folder(real_model, tmp_path):
    return tmp_path / "home/models/Xenova--all-MiniLM-L6-v2"


def closest(graph, question, kinds=None):
    """The text that is first by vector, from a search that lacks none."""
    result = graph.search(question, kinds, recipe="vector")
    assert result.warnings == []
    return result.hits[0].passage.text


def spaces(graph):
    """Whether the table or the model answers for each lane."""
    found = engine_of(graph).embedding.ready(0).spaces
    return {lane: "model" if space.probe else "table" for lane, space in found.items()}


def rewrite(file, change):
    """The file is a link to the one that all tests share."""
    content = change(file.read_bytes())
    file.unlink()
    file.write_bytes(content)


def swap_words(content):
    """Gives the tokenizer of another table, or of the first one again."""
    return content.replace(b'"bread"', b'"\0"').replace(b'"cake"', b'"bread"').replace(b'"\0"', b'"cake"')


@pytest.mark.one_store
def test_a_graph_of_code_is_embedded_and_searched_for_a_word_without_the_transformer(real_model):
    write("a.py", CODE)
    script = (
        "import loregraph, sys; graph = loregraph.open(); graph.ingest('.');"
        "print(graph.search('car', recipe='vector').hits[0].node.title, {'onnxruntime', 'tokenizers'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "f set()\n"


def test_the_model_reads_the_best_code_for_a_question_but_not_for_a_name_or_a_report(real_model, graph):
    write("a.py", "def retry_upload(file):\n    pass\ndef upload_retry_count(file):\n    pass\n")
    graph.ingest(".")

    def reranked(query):
        request = request_for(engine_of(graph), query, Filter(), 10)
        with ranking(engine_of(graph), request) as found:
            return sum("vector.model" in ranked.features for ranked in found.passages)

    report = "Uploads are not retried\n\n" + " ".join(f"detail{n}" for n in range(60))
    assert reranked("how many times is an upload tried again?") >= 2
    assert (reranked("upload"), reranked(report)) == (0, 0)


def test_code_is_still_found_by_the_table_when_the_model_fails(real_model, graph, monkeypatch):
    write("a.py", "def retry_upload(file):\n    pass\ndef upload_retry_count(file):\n    pass\n")
    graph.ingest(".")
    monkeypatch.setattr("onnxruntime.InferenceSession", None)
    result = graph.search("how many times is an upload tried again?")
    assert result.hits[0].why["vector"] > 0
    assert [warning.partition(":")[0] for warning in result.warnings] == ["the best hits were not reranked"]


def test_each_lane_is_searched_in_its_own_space(real_model, graph):
    write("a.py", CODE), write("chat.json", messages("I baked a loaf of bread."))
    graph.ingest(".")
    assert spaces(graph) == {"code": "table", "conversation": "model"}
    assert "feed_puppy" in closest(graph, "walkTheDog")
    assert "bread" in closest(graph, "bakery")


def test_the_end_of_a_long_question_counts(real_model, graph):
    graph.ingest(write("a.py", CODE))
    assert "feed_puppy" in closest(graph, "the " * 600 + "dog puppy " * 10)


@pytest.mark.parametrize("setting", ["EMBEDDING_MODEL", "QUERY_PREFIX"])
def test_a_configured_model_embeds_code_too(folder, monkeypatch, setting):
    monkeypatch.setenv(f"LOREGRAPH_{setting}", str(folder) if setting == "EMBEDDING_MODEL" else "query: ")
    with loregraph.open() as graph:
        graph.ingest(write("a.py", CODE))
        assert spaces(graph) == {"code": "model"}


def test_code_with_the_transformers_vectors_answers_until_an_ingest_has_replaced_them(real_model, monkeypatch):
    monkeypatch.setattr("loregraph.engine.spaces.TableEncoder.batch", 100)
    monkeypatch.setattr("loregraph.engine.spaces.TableEncoder.speed", 1)  # or a search would replace so few by itself
    write("a.py", CODE + "".join(f"def n{n}(): ...\n" for n in range(210)))
    with monkeypatch.context() as earlier:
        earlier.setattr(embeddings, "has_table", lambda settings: False)
        with loregraph.open() as graph:
            passages = graph.ingest(".").embedded
    with loregraph.open() as graph, loregraph.open(read_only=True) as reader:
        assert ("washAutomobile" in closest(graph, "car"), spaces(graph)) == (True, {"code": "model"})
        meanwhile = []
        result = graph.ingest(".", progress=lambda _: meanwhile.append(closest(reader, "car")))
        assert len(meanwhile) > 3
        assert all("washAutomobile" in text for text in meanwhile)
        assert (result.embedded, spaces(reader)) == (passages, {"code": "table"})
        assert graph.doctor().ok


def test_vectors_of_two_tables_are_never_compared(folder, graph):
    passages = graph.ingest(write("a.py", CODE)).embedded
    rewrite(folder / "tokenizer.json", swap_words)
    with loregraph.open(read_only=True) as other:
        result = other.search("automobile")
        assert not any("vector" in hit.why for hit in result.hits)
        assert result.warnings[0].startswith("keyword search only")
    with loregraph.open() as other:
        assert other.ingest(".").embedded == passages
    assert graph.search("automobile").hits


@pytest.mark.one_store
def test_two_machines_with_different_tables_do_not_take_turns_at_a_shared_graph(folder, url):
    write("a.py", CODE)
    with loregraph.open(url) as first, loregraph.open(url) as second:
        passages = first.ingest(".").embedded
        rewrite(folder / "tokenizer.json", swap_words)
        assert second.ingest(".").embedded == passages
        first.add("fresh bread")
        result = first.ingest(".")
        assert (result.embedded, result.pending_vectors) == (1, passages)
        assert "another machine" in result.warnings[0]
        assert first.search("automobile").warnings[0].startswith("some results rest on keywords only")
        assert second.ingest(".").embedded == 0
        first.doctor(repair=True)
        assert "washAutomobile" in closest(first, "car", ["code"])


@pytest.mark.one_store
@pytest.mark.parametrize("length", [0, 7, 5_000_000])
def test_a_damaged_model_costs_code_only_its_vectors(folder, graph, length):
    rewrite(folder / "onnx/model_quantized.onnx", lambda content: content[:length])
    assert "cannot be loaded; delete the folder" in graph.ingest(write("a.py", CODE)).warnings[0]
    assert graph.search("automobile").hits[0].node.title == "f"


def test_the_command_gives_a_manual_the_tables_vectors_and_the_models_follow_by_themselves(real_model, graph):
    def has_finished():
        due = engine_of(graph).embedding.due()  # first, since the lease is also free before the work has begun
        with engine_of(graph).store.read() as tx:
            return not due and not is_held(tx, EMBED)

    write("manual.md", MANUAL)
    with leased(engine_of(graph), EMBED):  # as a server would, so that nothing follows yet
        assert "301 passages embedded\n" in run("ingest", ".").stdout
        assert ("automobile" in closest(graph, "car"), spaces(graph)) == (True, {"manual": "table"})
    assert " 0 passages embedded\n" in run("ingest", ".").stdout
    eventually(has_finished)
    assert ("automobile" in closest(graph, "car"), spaces(graph)) == (True, {"manual": "model"})


@pytest.mark.one_store
def test_an_ingest_leaves_a_manual_to_its_servers_job_and_otherwise_waits(real_model, graph):
    runner = Runner(engine_of(graph), print)
    with leased(engine_of(graph), EMBED):
        runner.start()
        graph.ingest(write("manual.md", MANUAL))
        assert spaces(graph) == {"manual": "table"}
        runner.stop(30)
    assert (graph.ingest(".").embedded, spaces(graph)) == (301, {"manual": "model"})


@pytest.mark.one_store
def test_a_manuals_backlog_does_not_keep_a_search_from_embedding_a_new_note(real_model, graph):
    graph.ingest(write("manual.md", MANUAL), embed=False)
    graph.add("Feed the puppy.")
    assert closest(graph, "dog") == "Feed the puppy."
    assert spaces(graph) == {"manual": "table", "notes": "model"}
