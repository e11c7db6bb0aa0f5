import json
import os
import re
import shutil
from pathlib import Path

import pytest
from support import commit, eventually, git, hook, lines, row, run, run_json, said, write

import loregraph

CODE = '''
def rate():
    """The rate of tax, rounded down."""
    return 19


def gross(price):
    return price * rate()
'''
RELEASED_HOOK = {"type": "command", "command": "/old/bin/loregraph", "args": ["hook"], "timeout": 10}
RELEASED_SERVER = {"command": "/old/bin/loregraph", "args": ["mcp", "--refresh", "--toolsets", "memory,code"]}


@pytest.fixture(autouse=True)
def machine(project, tmp_path, monkeypatch):
    """One with git, and with Claude Code's record of this project and of another."""
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    git("init", "-q")
    commit("Begin", {"shop/tax.py": CODE})
    write(kept(project) / "a.jsonl", lines(row("1", "user", "The ledger closes on the third.", "a")))
    write(kept(project) / "memory/releases.md", "Releases are cut on Tuesdays.")
    write(kept(tmp_path / "x") / "b.jsonl", lines(row("2", "user", "Another project's.", "b", cwd=str(tmp_path / "x"))))


def kept(folder):
    return Path.home() / ".claude/projects" / re.sub("[^A-Za-z0-9]", "-", str(folder))


def files():
    found = (path for top in (Path(), Path.home()) for path in top.rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in found if not path.is_relative_to(".git") or path.name == "exclude"}


def state_of(host):
    check = next(check for check in run_json("doctor")["checks"] if check["name"] == host)
    return check["state"], check["detail"]


def test_setup_makes_a_useful_graph_changes_nothing_again_and_is_taken_back(project):
    for name in (".codex", ".gemini", ".cursor", ".copilot", "../config/opencode"):
        ((project if ".." in name else Path.home()) / name).mkdir(parents=True)
    before = files()
    shown = run("setup", "--yes", cwd="shop").stdout
    for words in ("1 conversation, 1 turn, 1 memory file", "the hook answers", "with 10 tools", "in Codex: trust"):
        assert words in shown
    assert "The rate of tax, rounded down." in shown.partition("<loregraph>")[2]
    assert git("status", "--porcelain") == ""
    with loregraph.open() as graph:
        assert said(graph) == ["The ledger closes on the third."]
        assert "Tuesdays" in graph.context("when are releases cut?").text
        installed, nodes = files(), list(graph.nodes())

        again = run_json("setup", "--yes")
        assert [(host["changes"], host["problems"]) for host in again["hosts"]] == [([], [])] * 6
        assert (files(), list(graph.nodes())) == (installed, nodes)

    run("uninstall")
    assert (files(), sorted(os.listdir())) == (before, [".git", "shop"])
    assert not list((project / "../config/opencode").iterdir())


def test_it_imports_only_when_the_person_agrees():
    assert "--yes" in run("setup", status=2).stderr
    assert (sorted(os.listdir()), os.path.exists(".git/loregraph")) == ([".git", "shop"], False)
    asked = run("setup", input=b"n\n").stderr
    assert "Claude Code has 1 past conversation and 1 memory file of this project" in asked
    hook("SessionEnd", transcript_path=str(write("talk.jsonl", lines(row("9", "user", "Bye.")))))
    with loregraph.open() as graph:
        assert eventually(lambda: said(graph)) == ["Bye."]
        assert not list(graph.nodes(["article"]))
        run("setup", input=b"y\n")
        assert len(said(graph)) == 2


@pytest.mark.parametrize("for_user", [False, True])
def test_what_the_last_release_installed_is_replaced_and_no_hook_runs_twice(for_user):
    hooks = {"hooks": {"Stop": [{"hooks": [RELEASED_HOOK]}]}}
    write(".claude/settings.json", hooks)
    write(".mcp.json", {"mcpServers": {"loregraph": RELEASED_SERVER}})
    if for_user:
        write(Path.home() / ".claude/settings.json", hooks)
        write(Path.home() / ".claude.json", {"mcpServers": {"loregraph": RELEASED_SERVER}})
    run("setup", "--yes")
    settings = [json.loads(text) for path, text in files().items() if path.name.startswith("settings")]
    assert [len(one["hooks"]["Stop"]) for one in settings] == [1]
    assert not [path for path, text in files().items() if b"/old/" in text or b"memory,code" in text]


@pytest.mark.parametrize("for_user", [False, True])
def test_the_graph_that_the_last_release_named_to_cursor_is_not_taken_for_another(for_user):
    arguments = ["--graph", "${workspaceFolder}/.loregraph/graph.db", *RELEASED_SERVER["args"]]
    server = RELEASED_SERVER | {"args": arguments}
    file = write((Path.home() if for_user else Path()) / ".cursor/mcp.json", {"mcpServers": {"loregraph": server}})
    run("init")
    assert "but not as" in state_of("cursor")[1]
    run("setup", "--yes", "--host", "cursor")
    installed = json.loads(file.read_text())["mcpServers"]["loregraph"]["args"]
    assert installed == ["--project", "${workspaceFolder}", "mcp", "--agent", "--refresh"]
    assert "but not as" not in state_of("cursor")[1]


def test_one_worktree_sets_up_and_another_takes_it_all_back(tmp_path):
    git("worktree", "add", "-q", str(tmp_path / "linked"))
    before = files()
    run("setup", "--yes", "--host", "claude-code", "--host", "codex", cwd=tmp_path / "linked")
    assert [state_of(host)[1][:6] for host in ("claude-code", "codex")] == ["wired;"] * 2
    run("uninstall")
    assert (files(), sorted(os.listdir(tmp_path / "linked"))) == (before, [".git", "shop"])


def test_a_host_that_fails_is_named_and_holds_up_no_other():
    write(Path.home() / ".gemini/settings.json", "{")
    run("--graph", "team.db", "install", "cursor")
    done = run_json("setup", "--yes", "--host", "gemini", "--host", "cursor", "--host", "codex", status=1)
    problems = {host["host"]: " ".join(host["problems"]) for host in done["hosts"]}
    assert ("settings.json" in problems["gemini"], "another graph" in problems["cursor"]) == (True, True)
    assert (problems["codex"], state_of("codex")[1][:6]) == ("", "wired;")
    assert "team.db" in Path(".cursor/mcp.json").read_text()


def test_a_hook_or_a_server_that_does_not_answer_fails_it(tmp_path):
    breaking = "import os, sys\nif {'hook', 'mcp'} & set(sys.argv): print('no luck', file=sys.stderr); os._exit(1)"
    write(tmp_path / "broken/sitecustomize.py", breaking)
    checks = run_json("setup", "--yes", status=1, PYTHONPATH=str(tmp_path / "broken"))["checks"]
    assert [(check["state"], "no luck" in check["detail"]) for check in checks] == [("failed", True)] * 2


def test_what_is_to_be_approved_is_said_until_the_hook_has_run():
    run("install", "claude-code")
    assert "in Claude Code: trust" in run("setup", "--yes").stdout
    hook("SessionStart")
    assert "in Claude Code: trust" not in run("setup", "--yes").stdout


def test_doctor_does_not_miss_old_transcripts_and_says_how_to_get_the_model(project, monkeypatch):
    run("setup", "--yes")
    shutil.rmtree(kept(project))
    monkeypatch.delenv("LOREGRAPH_EMBEDDING_MODEL")
    checks = {check["name"]: check["detail"] for check in run_json("doctor")["checks"]}
    assert [name for name in checks if name.startswith("root")] == ["root project"]
    assert checks["model"].endswith('run "loregraph init"')


def test_it_refuses_the_home_folder():
    assert "in a project's folder" in run("setup", "--yes", cwd=Path.home(), status=1).stderr
    assert os.listdir(Path.home()) == [".claude"]


def test_doctor_says_whether_a_host_is_wired_and_when_its_hook_last_ran():
    run("init")
    assert state_of("claude-code") == ("ok", 'not wired; "loregraph install claude-code" does that')
    write(".claude/settings.json", {"hooks": {"Stop": [{"hooks": [RELEASED_HOOK]}]}})
    assert "would do it now: the hook after its tools is missing" in state_of("claude-code")[1]
    run("setup", "--yes")
    state, detail = state_of("claude-code")
    assert (state, "never run here; in Claude Code, trust" in detail) == ("warning", True)
    hook("SessionStart")
    state, detail = state_of("claude-code")
    assert (state, bool(re.fullmatch(r"wired; its hook last ran at 20[\d: -]+ UTC", detail))) == ("ok", True)
    assert state_of("codex") == ("ok", "not wired, and not on this machine")


@pytest.mark.parametrize("has_dotfiles", [False, True])
def test_the_hosts_notes_are_followed_once_they_are_imported(project, has_dotfiles):
    if has_dotfiles:
        git("init", "-q", Path.home())
        write(Path.home() / ".gitignore", "*\n")
    gone = write(kept(project) / "memory/port.md", "The port is 8443.")
    run("setup", "--yes")
    gone.unlink()
    write(kept(project) / "memory/releases.md", "Releases are cut on Fridays.")
    hook("SessionEnd", transcript_path=str(kept(project) / "a.jsonl"))
    with loregraph.open() as graph:
        eventually(lambda: [node.body for node in graph.nodes(["article"])] == ["Releases are cut on Fridays."])


def test_vectors_follow_in_the_background(tiny_model):
    assert "vectors follow" in run("setup", "--yes").stderr
    eventually(lambda: run_json("stats")["pending_vectors"] == 0)
