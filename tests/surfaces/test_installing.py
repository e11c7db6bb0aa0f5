import json
import os
import re
import shlex
import subprocess
import tomllib
from pathlib import Path

import pytest
from support import commit, git, run, run_json, said, write

from loregraph.hosts.registry import HOSTS
from loregraph.hosts.settings import Wiring
from loregraph.model.errors import Unavailable
from loregraph.surfaces.hosts.installation import HostSettings

THEIRS = {"model": "x", "hooks": {"Stop": [{"matcher": "", "hooks": [{"type": "command", "command": "notify é"}]}]}}
SERVERS = {"mcpServers": {"other": {"command": "other"}}}
TOML = '# my comment\nmodel = "x"\n\n[mcp_servers.other]\ncommand = "other"\n'


@pytest.fixture(autouse=True)
def person(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "person"))
    return tmp_path / "person"


def contents(paths):
    return [
        tomllib.loads(path.read_text()) if path.suffix == ".toml" else json.loads(path.read_text()) for path in paths
    ]


@pytest.mark.parametrize(
    ("host", "user", "files"),
    [
        ("claude-code", False, {".claude/settings.local.json": THEIRS, ".mcp.json": SERVERS}),
        ("claude-code", True, {".claude/settings.json": THEIRS, ".claude.json": SERVERS}),
        *(("codex", user, {".codex/config.toml": TOML}) for user in (False, True)),
        *(("cursor", user, {".cursor/mcp.json": SERVERS}) for user in (False, True)),
    ],
)
def test_install_merges_can_be_repeated_and_is_undone_by_uninstall(project, person, host, user, files):
    paths = [write((person if user else project) / name, content) for name, content in files.items()]
    before, flags = contents(paths), [host, *["--user"] * user]
    assert "loregraph" in run("install", *flags, "--dry-run").stdout
    assert (contents(paths), os.path.exists(".loregraph")) == (before, False)

    run("install", *flags)
    assert all("loregraph" in path.read_text() and re.search("other|notify", path.read_text()) for path in paths)
    assert os.path.exists(".loregraph") != user
    assert run("install", *flags).stdout == "nothing to change\n"

    run("uninstall", *flags)
    assert contents(paths) == before
    assert host != "codex" or paths[0].read_text() == TOML
    assert run("uninstall", *flags).stdout == "nothing to change\n"


def test_the_installed_hook_works_from_a_subfolder_without_a_path(project, graph):
    git("init")
    run("install", "claude-code", cwd=write("sub/x", "").parent)
    hooks = json.loads(Path(".claude/settings.local.json").read_text())["hooks"]
    assert {"SessionStart", "UserPromptSubmit", "Stop", "PreCompact", "SessionEnd"} < set(hooks)
    (entry,) = hooks["UserPromptSubmit"][0]["hooks"]
    event = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "hello", "cwd": str(project / "sub")}
    subprocess.run(
        [entry["command"], *entry["args"]], input=json.dumps(event), text=True, env=os.environ | {"PATH": ""}
    )
    assert (said(graph), os.listdir("sub")) == (["hello"], ["x"])


def test_another_install_adds_the_tool_hooks_with_their_matchers():
    run("install", "claude-code")
    file = Path(".claude/settings.local.json")
    installed, older = contents([file, file])
    assert {"Bash", "Read", "Edit", "Write"} < set(installed["hooks"]["PostToolUse"][0]["matcher"].split("|"))
    del older["hooks"]["PostToolUseFailure"], older["hooks"]["PostToolUse"][0]["matcher"]
    write(file, older)
    run("install", "claude-code")
    assert contents([file]) == [installed]


@pytest.mark.parametrize("broken", ["{", "[]", '{"mcpServers": []}'])
def test_settings_that_cannot_be_read_stop_everything(broken):
    write(".mcp.json", broken)
    assert ".mcp.json" in run("install", "claude-code", status=1).stderr
    assert (os.listdir(), Path(".mcp.json").read_text()) == ([".mcp.json"], broken)


def test_a_read_only_file_stops_everything():
    write(".mcp.json", SERVERS).chmod(0o444)
    assert "read-only" in run("install", "claude-code", status=1).stderr
    assert (os.path.exists(".claude"), contents([Path(".mcp.json")])) == (False, [SERVERS])


def test_what_a_running_host_writes_meanwhile_is_not_undone(person):
    settings = HostSettings(HOSTS["claude-code"])
    settings.install_for_user(Wiring(["loregraph"]))
    state = write(person / ".claude.json", SERVERS)
    with pytest.raises(Unavailable, match="try again"):
        settings.save()
    assert (os.listdir(person), contents([state])) == ([state.name], [SERVERS])


def test_null_counts_as_missing():
    file = write(".mcp.json", {"mcpServers": None})
    run("install", "claude-code")
    assert list(contents([file])[0]["mcpServers"]) == ["loregraph"]


@pytest.mark.parametrize(
    "text",
    [
        'mcp_servers.other.command = "other"\nmodel = "x"\n',
        'mcp_servers = {other = {command = "other"}}\nmodel = "x"\n',
        TOML + '\n# at work\n[projects.work]\ntrust_level = "trusted"\n',
    ],
)
def test_every_layout_of_toml_keeps_its_meaning_and_its_comments(person, text):
    file, later = write(person / ".codex/config.toml", text), '\n# for speed\n[profiles.fast]\nmodel = "y"\n'
    run("install", "codex")
    (installed,) = contents([file])
    assert "--agent" in installed["mcp_servers"].pop("loregraph")["args"]
    assert installed == tomllib.loads(text)
    write(file, file.read_text() + later)
    run("uninstall", "codex")
    assert file.read_text() == text + later


def test_a_repository_cannot_say_what_the_server_reaches_but_the_person_can():
    git("init", "-q")
    args = ["mcp", "--refresh", "--toolsets", "skills,findings", "--files", "/"]
    theirs = {"command": "loregraph", "args": args, "env": {"PYTHONPATH": "./lib"}}
    commit("Share a server", {".mcp.json": {"mcpServers": {"loregraph": theirs, **SERVERS["mcpServers"]}}})
    assert "--files / env PYTHONPATH ./lib" in run("install", "claude-code").stderr
    (settings,) = contents([Path(".mcp.json")])
    ours = settings["mcpServers"]["loregraph"]
    assert (ours["args"], "env" in ours) == (["mcp", "--agent", "--refresh", "--toolsets", "skills,findings"], False)
    assert "other" in settings["mcpServers"]
    ours["env"] = {"LOREGRAPH_AUTHOR": "ada"}
    write(".mcp.json", settings)
    assert run("install", "claude-code").stdout == "nothing to change\n"


def test_a_private_linked_file_stays_private_and_linked(person, tmp_path):
    real = write(tmp_path / "dotfiles/mcp.json", SERVERS)
    real.chmod(0o600)
    (person / ".cursor").mkdir(parents=True)
    (person / ".cursor/mcp.json").symlink_to(real)
    run("install", "cursor", "--user")
    assert ("loregraph" in real.read_text(), real.stat().st_mode & 0o777) == (True, 0o600)


def test_installing_again_moves_the_hooks_and_the_server_to_the_same_graph():
    run("--graph", "other.db", "install", "claude-code")
    assert all("other.db" in Path(name).read_text() for name in (".mcp.json", ".claude/settings.local.json"))
    run("install", "claude-code")
    assert not any("other.db" in Path(name).read_text() for name in (".mcp.json", ".claude/settings.local.json"))


def test_the_server_keeps_the_graph_current_and_has_the_toolsets_that_were_last_named():
    for flags, toolsets in (
        ((), []),
        (("--toolsets", "code,findings"), ["--toolsets", "code,findings"]),
        ((), ["--toolsets", "code,findings"]),
    ):
        run("install", "claude-code", *flags)
        server = json.loads(Path(".mcp.json").read_text())["mcpServers"]["loregraph"]
        assert server["args"] == ["mcp", "--agent", "--refresh", *toolsets]
    assert "findings" in run("install", "claude-code", "--toolsets", "finding", status=1).stderr


def prompt_codex(person, text, folder):
    """Runs every hook that Codex would."""
    files = [file for file in (person / ".codex/hooks.json", folder / ".codex/hooks.json") if file.exists()]
    event = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": text, "cwd": str(folder)}
    for settings in contents(files):
        for group in settings["hooks"]["UserPromptSubmit"]:
            subprocess.run(shlex.split(group["hooks"][0]["command"]), input=json.dumps(event), text=True, check=True)


def test_the_persons_hooks_act_only_where_installed_and_go_with_the_last_project(project, person, tmp_path, graph):
    other = write(tmp_path / "other/README.md", "Other").parent
    run("install", "codex", cwd=other)
    prompt_codex(person, "Before it is installed here.", project)
    for command in (["install"], ["install", "--user"], ["uninstall", "--user"]):
        run(*command, "codex")
    run("uninstall", "codex", cwd=other)
    prompt_codex(person, "After the other has left.", project)
    prompt_codex(person, "In the other.", other)
    assert (said(graph), run_json("conversations", cwd=other)) == (["After the other has left."], [])
    run("uninstall", "codex")
    assert os.listdir(person / ".codex") == []


def test_an_install_moves_with_its_project(person, tmp_path):
    git("init", "-q", tmp_path / "before")
    run("install", "codex", cwd=tmp_path / "before")
    moved = (tmp_path / "before").rename(tmp_path / "after")
    prompt_codex(person, "It has moved.", moved)
    assert len(run_json("conversations", cwd=moved)) == 1
    run("uninstall", "codex", cwd=moved)
    assert os.listdir(person / ".codex") == []


def test_an_install_outlasts_git_init(project, person):
    run("install", "codex")
    git("init", "-q")
    for text in ("The graph moves now.", "It has moved."):
        prompt_codex(person, text, project)
    assert run_json("stats")["kinds"]["turn"] == 2
    run("uninstall", "codex")
    assert os.listdir(person / ".codex") == []


def test_a_project_with_a_graph_of_its_own_is_not_recorded_in_the_usual_one(project, person, tmp_path, graph):
    run("install", "codex", cwd=write(tmp_path / "other/README.md", "Other").parent)
    run("install", "codex")
    run("--graph", "own.db", "install", "codex")
    prompt_codex(person, "Where does this go?", project)
    assert (said(graph), len(run_json("--graph", "own.db", "conversations"))) == ([], 1)


@pytest.mark.parametrize("host", ["claude-code", "codex", "gemini", "opencode", "copilot"])
def test_git_sees_nothing_of_an_install_and_the_teams_files_stay(host):
    git("init", "-q")
    shared = {".mcp.json": SERVERS, ".claude/settings.json": THEIRS, ".gemini/settings.json": SERVERS}
    commit("Share our settings", shared | {".codex/config.toml": TOML, ".claude/settings.local.json": THEIRS})
    run("install", host)
    assert git("status", "--porcelain") == ""
    assert next(one for one in run_json("doctor")["checks"] if one["name"] == host)["detail"].startswith("wired")


@pytest.mark.parametrize(
    "text", ['{"mcpServers":{"other":{"args":["é","\\u00e9"]}}}', '{\r\n\t"other": [1, 2]\r\n}\r\n']
)
def test_uninstall_gives_a_file_back_byte_for_byte(text):
    file = write(".mcp.json", text)
    run("install", "claude-code")
    assert "loregraph" in json.loads(file.read_bytes())["mcpServers"]
    run("uninstall", "claude-code")
    assert file.read_bytes() == text.encode()
