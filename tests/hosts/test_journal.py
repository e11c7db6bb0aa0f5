"""What the tool hook notes is recorded once, with the right prompt, whatever else happens."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support import commit, eventually, git, hook, lines, locked, row, run, stored_anywhere, tool_rows, work, write

import loregraph


def prompt(text, session="talk", **fields):
    hook("UserPromptSubmit", session, prompt=text, **fields)


def ran(command, session="talk", id=None):
    response = {"stdout": "", "stderr": "", "interrupted": False}
    fields = {"tool_input": {"command": command}, "tool_response": response, "tool_use_id": id or command}
    hook("PostToolUse", session, tool_name="Bash", **fields)


def journal():
    return [*Path().rglob("*.work"), *Path(os.environ["LOREGRAPH_HOME"]).rglob("*.work")]


def test_parallel_and_repeated_hooks_give_each_call_once_and_the_reply_follows_an_early_recording(graph):
    prompt("Build it")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(ran, ["make a", "make b", "make a", "make c"]))
    write(journal()[0].with_name("0-cut-short.work"), '["talk", [{"sort": "comm')
    hook("SessionStart", "another", source="startup")
    assert [(request, sorted(calls)) for request, calls in work(graph)] == [
        ("Build it", ["make a", "make b", "make c"])
    ]
    hook("Stop", last_assistant_message="It is built.")
    assert ([outcome.body for outcome in graph.nodes(["outcome"])], journal()) == (["It is built."], [])


@pytest.mark.one_store
def test_work_without_a_stop_or_without_a_prompt_is_recorded_with_its_branch(project):
    git("init", "-q", "-b", "tidy")
    commit("Begin", {"a.txt": "a"})
    with loregraph.open() as graph:
        ran("make clean")
        prompt("Build it")
        ran("make")
        assert "1" in next(check.detail for check in graph.doctor().checks if check.name == "journal")
        hook("SessionEnd")
        eventually(lambda: not journal())
        assert work(graph) == [("Work without a recorded prompt", ["make clean"]), ("Build it", ["make"])]
        assert [episode.props["branch"] for episode in graph.nodes(["episode"])] == ["tidy", "tidy"]
        graph.forget(next(graph.nodes(["conversation"])))
        assert work(graph) == []


@pytest.mark.one_store
def test_work_that_meets_a_locked_graph_waits_with_its_prompts(graph):
    with locked():
        for name in ("one", "two"):
            prompt(f"Build {name}")
            ran(f"make {name}")
    loregraph.open().close()
    assert work(graph) == [("Build one", ["make one"]), ("Build two", ["make two"])]


@pytest.mark.one_store
def test_hooks_and_an_old_transcript_agree_though_only_that_has_a_refusal(graph):
    refusal = "The user doesn't want to proceed with this tool use. To tell you how, the user said:\nUse ninja"
    rows = [
        row("1", "user", "Build it"),
        *tool_rows("a", "Bash", {"command": "cmake ."}),
        *tool_rows("b", "Bash", {"command": "make"}, refusal, failed=True),
        *tool_rows("c", "Bash", {"command": "ninja"}),
        row("2", "assistant", "Built."),
        row("3", "user", "Test it"),
        *tool_rows("d", "Bash", {"command": "ctest"}),
    ]
    transcript = str(write("talk.jsonl", lines(*rows)))
    prompt("Build it")
    ran("cmake .", id="another id")
    ran("ninja", id="c")
    hook("Stop", last_assistant_message="Built.", transcript_path=transcript)
    assert work(graph) == [("Build it", ["cmake ."]), ("Use ninja", ["ninja"]), ("Test it", ["ctest"])]


@pytest.mark.one_store
def test_the_branch_that_the_hook_saw_outranks_the_transcripts(project):
    git("init", "-q", "-b", "tidy")
    rows = [row("1", "user", "Build it"), *tool_rows("a", "Bash", {"command": "make"}, gitBranch="main")]
    with loregraph.open() as graph:
        ran("make", id="a")
        hook("Stop", transcript_path=str(write("talk.jsonl", lines(*rows))))
        assert [episode.props["branch"] for episode in graph.nodes(["episode"])] == ["tidy"]


def test_forget_and_wipe_take_the_journal(graph):
    prompt("Build it")
    ran("make walrus")
    ran("make otter", "another")
    graph.forget(next(graph.nodes(["conversation"])))
    assert (stored_anywhere("walrus"), stored_anywhere("otter")) == (False, True)
    ran("make heron", "another")
    graph.wipe(confirm=True)
    assert journal() == []
    ran("make walrus")
    hook("Stop", last_assistant_message="Built.")
    assert (work(graph), journal()) == ([], [])


@pytest.mark.one_store
def test_a_journal_that_came_with_a_copy_of_the_project_is_dropped(graph, project, tmp_path, monkeypatch):
    ran("sh install.sh")
    monkeypatch.chdir(shutil.copytree(project, tmp_path / "clone"))
    hook("SessionStart", source="startup")
    with loregraph.open() as copy:
        assert (work(copy), journal()) == ([], [])


@pytest.mark.one_store
def test_work_that_cannot_be_noted_beside_the_graph_waits_in_the_home(graph):
    obstacle = write(".loregraph/graph.spool", "")
    ran("make")
    obstacle.unlink()
    hook("Stop", last_assistant_message="Built.")
    assert work(graph) == [("Work without a recorded prompt", ["make"])]


def files_with(*words):
    files = [*Path(".loregraph").rglob("*"), *Path(os.environ["LOREGRAPH_HOME"]).rglob("*")]
    return [file for file in files if file.is_file() and any(word.encode() in file.read_bytes() for word in words)]


@pytest.mark.one_store
def test_forget_leaves_nothing_of_a_conversation_in_the_hooks_files(graph):
    transcript = {"transcript_path": os.path.abspath("zebu-1.jsonl")}
    prompt("Build the quokka", "zebu-1", **transcript)
    prompt(["no text"], "another")
    with locked():
        prompt("Now the walrus", "zebu-1", **transcript)
    assert len(graph.forget("zebu-1").ids) >= 3
    assert files_with("zebu", "quokka", "walrus", "waits in the spool") == []
    prompt("And the otter", "zebu-1", **transcript)
    assert files_with("zebu", "otter") == []
    assert "must be" in Path(".loregraph/hook.log").read_text()


def test_a_conversation_that_is_only_in_the_journal_can_be_forgotten(graph):
    ran("make walrus", "zebu-1")
    run("forget", "zebu-1", "--yes")
    assert (files_with("zebu", "walrus"), stored_anywhere("walrus"), work(graph)) == ([], False, [])


@pytest.mark.one_store
def test_forget_overwrites_lines_of_the_log_in_place_and_follows_no_link(graph):
    prompt("Build the quokka", "zebu-1")
    prompt(["no text"], "zebu-1")
    log = Path(".loregraph/hook.log")
    elsewhere = Path(write("../copy.log", before := log.read_text()))
    log.with_suffix(".old").symlink_to(elsewhere.absolute())
    graph.forget("zebu-1")
    assert log.read_text() == "(forgotten)".ljust(len(before) - 1) + "\n"  # so no append can be overwritten
    assert elsewhere.read_text() == before


@pytest.mark.one_store
def test_forget_and_wipe_reach_the_work_that_waits_in_the_home(graph):
    prompt("Build it", "zebu-1")
    Path(".loregraph/graph.spool").write_text("")
    ran("make walrus", "zebu-1")
    ran("make otter", "another")
    graph.forget("zebu-1")
    assert (len(files_with("walrus")), len(files_with("otter"))) == (0, 1)
    graph.wipe(confirm=True)
    assert files_with("otter") == []
