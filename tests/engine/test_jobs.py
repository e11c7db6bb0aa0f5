import threading
import time

import pytest
from support import eventually, python

import loregraph
from loregraph.engine.jobs import leases, runner
from loregraph.engine.manifest import Job
from loregraph.graph import engine_of


@pytest.fixture
def start(monkeypatch):
    """Starts a runner, on a graph of its own, whose one job is the given function."""
    started = []
    monkeypatch.setattr(leases, "SECONDS", 2.4)  # a stall of two thirds of this loses a lease
    monkeypatch.setattr(runner, "_SECONDS_BETWEEN_LOOKS", 0.02)

    def one(function, every=3600, warnings=None):
        monkeypatch.setattr(runner, "_jobs", lambda _: [Job("work", function, every)])
        graph = loregraph.open()
        started.append((graph, runner.Runner(engine_of(graph), (warnings if warnings is not None else []).append)))
        started[-1][1].start()
        return started[-1][1]

    yield one
    for graph, one_runner in started:
        one_runner.stop(30)
        graph.close()


def test_one_of_several_servers_runs_a_job_and_its_schedule_outlasts_them(graph, start):
    runs = []

    def slow(engine, go_on):
        runs.append(1)
        time.sleep(3)  # longer than a lease
        return "done"

    for one_runner in [start(slow) for _ in range(3)]:
        eventually(lambda: graph.jobs()[0].outcome == "done" and not graph.jobs()[0].running)
        one_runner.stop(30)
    start(slow)
    time.sleep(0.3)
    assert (runs, graph.jobs()[0].running) == ([1], False)


@pytest.mark.parametrize("lease", ["leases.SECONDS = 999", "leases.SECONDS, leases._machine = 1, lambda: 'elsewhere'"])
def test_a_job_is_taken_over_when_its_server_dies(graph, start, lease):
    script = (
        "import os, time, loregraph; from loregraph.engine.jobs import leases, runner\n"
        f"from loregraph.graph import engine_of; {lease}\n"
        "runner._jobs = lambda _: [runner.Job('work', lambda *_: os._exit(9), 0)]\n"
        "runner.Runner(engine_of(loregraph.open()), print).start(); time.sleep(60)"
    )
    dying = python(script)
    dying.communicate()
    assert dying.returncode == 9
    start(lambda engine, go_on: "taken over")
    eventually(lambda: graph.jobs()[0].outcome == "taken over")


def test_a_server_that_stops_leaves_its_job_free_and_undone(graph, start):
    begun = threading.Event()

    def endless(engine, go_on):
        begun.set()
        while True:
            go_on()
            time.sleep(0.01)

    one_runner = start(endless)
    assert begun.wait(30)
    one_runner.stop(30)
    assert (graph.jobs()[0].running, graph.jobs()[0].finished_at) == (False, None)


def test_a_failure_is_reported_and_not_tried_again_at_once(graph, start):
    warnings = []
    start(lambda engine, go_on: 1 / 0, every=0, warnings=warnings)
    eventually(lambda: graph.jobs()[0].failures)
    time.sleep(0.2)
    assert (graph.jobs()[0].failures, len(warnings), "ZeroDivisionError" in warnings[0]) == (1, 1, True)
