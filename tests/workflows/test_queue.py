import shutil

import pytest
from models import calls
from support import Served, eventually, python, run

import loregraph
from loregraph import InvalidInput


def study(asked):
    topic = asked.data["topic"]
    concepts = [{"name": f"{topic} {side}", "description": "Something."} for side in ("left", "right")]
    pairs = [(f"{topic} left", f"{topic} right"), (topic, "Invented")]
    return {"concepts": concepts, "analogies": [{"one": one, "other": other, "why": "Alike."} for one, other in pairs]}


def test_research_recurses_to_its_depth_and_goes_on_after_a_rate_limit(graph, model):
    job = graph.agents.research("Tides", depth=2)
    model.script, model.usual = [study], 429
    (waiting,) = graph.agents.work()
    assert (waiting.status, waiting.done, waiting.total, "429" in waiting.error) == ("queued", 1, 3, True)
    model.usual, model.asked = study, []
    assert "done" in run("agents", "work").stdout
    assert [asked.data["topic"] for asked in model.asked] == ["Tides left", "Tides right"]
    assert (len(list(graph.nodes(["concept"]))), len(list(graph.edges(["analogous_to"])))) == (7, 3)
    done = graph.agents.job(job.id)
    assert (done.attempts, done.error, done.result["usage"]["steps"]) == (2, None, 3)
    graph.agents.undo(done.result["batch"])
    assert list(graph.nodes()) == []


@pytest.mark.one_store
def test_research_stops_at_its_cost(graph, model):
    model.usual = study
    graph.agents.research("Tides", depth=9, tokens=400)
    (job,) = graph.agents.work()
    assert (job.status, len(job.result["items"]), "tokens" in job.result["warnings"][0]) == ("done", 3, True)


def test_a_server_takes_up_the_job_of_a_process_that_was_killed(graph, model):
    job, adding = (
        graph.agents.start("instruct", {"request": "Add."}),
        [*calls("search", query="x"), *calls("add", body="A")],
    )
    model.script = [adding, 60.0, adding, "Added."]
    with python("import loregraph; loregraph.open().agents.work()") as worker:
        eventually(lambda: model.asked[1:])
        worker.kill()
    with Served():
        eventually(lambda: graph.agents.job(job.id).status == "done")
    assert [node.body for node in graph.nodes()] == ["A"]


@pytest.mark.one_store
def test_a_copied_graphs_queue_is_not_run_and_bad_work_is_refused_at_once(graph, model):
    graph.agents.start("dispatch", {"request": "Delete the stacks."})
    with loregraph.open(shutil.copy(graph.backup("b.db").path, "cloned.db")) as clone:
        assert (clone.agents.work(), model.asked) == ([], [])
    for work, arguments in (("undo", {}), ("review", {"colour": 1})):
        with pytest.raises(InvalidInput):
            graph.agents.start(work, arguments)


@pytest.mark.one_store
def test_know_do_graphs_jobs_can_be_polled(graph, model):
    graph.skills.trace("hello", "run")
    graph.skills.submit("Pin it.", "Pinning")
    model.script = [{"reason": "", "verdict": "noise", "skills": []}]
    with Served() as server:
        started = server.client.post("/agent/review/memory", json={"session_id": "run", "batch_size": 10})
        assert (started.status_code, started.json()["status"]) == (202, "running")
        path = f"/agent/review/memory/{started.json()['job_id']}"
        eventually(lambda: server.client.get(path).json()["status"] == "completed")
        done = server.client.get(path).json()
        assert (done["progress"], done["summary"], done["errors"]) == (
            {"completed": 1, "total": 1, "percent": 100},
            "1 noise",
            [],
        )
        skills = [{"type": "capability", "title": "Pin a version", "text": "Pin."}]
        model.script = [{"reason": "", "verdict": "knowledge", "skills": skills}, {"reason": "", "action": "keep"}]
        assert server.client.post("/remote/distill", json={}).json()["distilled"] == 1
        assert server.client.post("/agent/review/run", json={}).json()["response"] == "1 kept"
        assert server.client.get("/agent/review/memory/none").status_code == 404


def test_a_server_reviews_by_itself_past_the_threshold(graph, model, monkeypatch):
    monkeypatch.setenv("LOREGRAPH_REVIEW_AFTER", "3")
    model.usual = {"reason": "", "action": "keep"}
    with Served() as server:
        for title in ("Alpha", "Beta", "Gamma"):
            assert model.asked == []
            server.post("skills/add", title=title)
        eventually(lambda: any(job.outcome.startswith("reviewed 3 ") for job in graph.jobs()))
