import json
import os
import pty
import re
import signal
import subprocess
import sys

import pytest
from support import COMMAND, messages, run, run_json, write


def on_terminal(*arguments, typed=""):
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "100"}
    process = subprocess.Popen([*COMMAND, *arguments], stdin=theirs, stdout=theirs, stderr=theirs, env=environment)
    os.close(theirs)
    os.write(ours, typed.encode())
    shown = b""
    try:
        while chunk := os.read(ours, 4096):
            shown += chunk
    except OSError:  # how Linux says that the other side has closed
        pass
    os.close(ours)
    process.wait()
    return shown.decode()


def test_results_go_to_standard_output_and_the_rest_to_standard_error():
    write("a.md", "the pool leaks")
    write("bad.json", "{")
    done = run("ingest", ".", "--json")
    assert [skipped["path"] for skipped in json.loads(done.stdout)["skipped"]] == ["bad.json"]
    assert done.stderr.startswith("skipped bad.json: it is not valid JSON")
    done = run("search", "the", "pool", "--explain")
    assert re.fullmatch(r"a\.md:1\t[\d.]+\tarticle\t\ta: the pool leaks\t.*keyword \+\d.*\n", done.stdout)
    assert done.stderr.startswith("warning: keyword search only")


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["get", "missing"], 1, 'no node "missing"'),
        (["ingest", "nowhere"], 1, 'no file or folder "nowhere"'),
        (["ingest", "bad.json"], 1, "not valid JSON"),
        (["add", "text", "--props", "{"], 1, "JSON object"),
        (["search", "text", "--after", "soon"], 1, '"soon" is not a date'),
        (["backup", "bad.json/copy.db"], 1, "cannot write the backup"),
        (["mcp", "--toolsets", "nope"], 1, "must be one of"),
        (["serch"], 2, 'did you mean "search"'),
        (["search"], 2, "Missing argument"),
        (["search", "text", "--limit", "-1"], 2, "--limit"),
        (["search", "text", "--jsno"], 2, "--json"),
    ],
)
def test_an_error_is_one_line_that_names_the_cause(graph, arguments, status, cause):
    write("bad.json", "{")
    error = run(*arguments, status=status).stderr
    assert cause in error
    assert error.count("\n") == 1


@pytest.mark.parametrize("text", ["- buy milk", "/etc/hosts is wrong", "--force is risky", "->", "-1 from me"])
def test_text_that_looks_like_a_flag_or_a_path_is_text(text):
    assert run_json("add", text, "--title", text)["body"] == text
    assert run_json("search", text)["hits"][0]["node"]["title"] == text


def test_a_body_can_come_from_standard_input():
    id = run("add", "-", input="two\r\nlinés\r\n".encode("cp1252")).stdout.strip()
    assert run_json("get", id)["body"] == "two\nlinés"


@pytest.mark.parametrize(
    "environment",
    [{"PYTHONIOENCODING": "cp1252"}, {"LC_ALL": "C", "LANG": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}],
)
def test_a_poor_locale_gives_the_same_results(environment):
    write("mes données/été 🎉.md", "Le café est prêt 🎉 备份")
    location = ["--graph", "un dossier é/graph.db"]
    run(*location, "ingest", "mes données", **environment)
    run(*location, "add", "café 🎉", "--tag", "été", **environment)
    for command in (
        ["context", "café"],
        ["search", "备份", "--json"],
        ["nodes", "--tag", "été"],
        ["get", "été 🎉.md"],
        ["stats"],
    ):
        assert run(*location, *command, **environment).stdout == run(*location, *command).stdout != ""
    assert run_json(*location, "ingest", "mes données")["unchanged"] == 1


def test_a_terminal_gets_tables_and_stored_text_cannot_steer_it(graph):
    graph.add("pool [red]leak[/red] \x1b]0;owned\x07")
    for command in (["nodes"], ["search", "pool"], ["context", "pool"], ["get", next(graph.nodes()).id]):
        shown = on_terminal(*command)
        assert "[red]leak[/red]" in shown
        assert "\x1b]0" not in shown
    assert "───" in on_terminal("nodes")


def test_a_terminal_shows_progress_and_is_asked_before_forgetting(graph):
    write("chat.json", messages("hello"))
    assert "reading files" in on_terminal("ingest", ".")
    assert "for good?" in on_terminal("forget", "chat", typed="n\n")
    assert "forgot 2 nodes" in on_terminal("forget", "chat", typed="y\n")


@pytest.mark.parametrize(("typed", "meant"), [("impact", "code impact"), ("serch", "search")])
def test_an_unknown_command_is_answered_with_the_one_that_was_meant(typed, meant):
    assert f'did you mean "{meant}"?' in run(typed, status=2).stderr


def test_a_closed_pipe_ends_a_listing_quietly(graph):
    graph.ingest(write("chat.json", messages(*(f"turn {n}" for n in range(3000)))))
    with subprocess.Popen([*COMMAND, "nodes"], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.parametrize(
    ("line", "offered"), [("sea", "search"), ("search x --exp", "--explain"), ("add x --kind dec", "decision")]
)
def test_the_shell_completes_commands_flags_and_kinds(line, offered):
    assert "_LOREGRAPH_COMPLETE" in run("completion", "zsh").stdout
    words = {"COMP_WORDS": f"loregraph {line}", "COMP_CWORD": str(len(line.split()))}
    assert run(_LOREGRAPH_COMPLETE="bash_complete", **words).stdout == f"plain,{offered}\n"


@pytest.mark.parametrize("arguments", [["get", "text"], ["add", "more"], ["search", "text"], ["--help"]])
def test_a_short_command_starts_without_the_heavy_imports(graph, arguments):
    graph.add("text")
    log = subprocess.run([sys.executable, "-X", "importtime", *COMMAND[1:], *arguments], capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in log.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"numpy", "onnxruntime", "mcp", "pydantic", "rich", "markdown_it", "huggingface_hub"}


def test_get_follows_a_citation_to_its_line(graph):
    graph.ingest(write("long.md", "---\ntitle: Long\n---\n" + "\n".join(f"line {n}" for n in range(4, 200))))
    assert run("get", "long.md:100").stdout.split("\n\n")[1].split("\n")[:-1] == [f"line {n}" for n in range(100, 140)]
    assert "ends at line 199" in run("get", "long.md:200", status=1).stderr


def test_watching_prints_a_line_for_each_change_and_ends_well_when_interrupted():
    write("a.py", "def f(): ...\n")
    with subprocess.Popen([*COMMAND, "ingest", ".", "--watch", "--json"], stdout=subprocess.PIPE) as watching:
        assert json.loads(watching.stdout.readline())["read"] == 1
        write("a.py", "def f(x): ...\n")
        assert {"ref": "a.py::f", "change": "signature"} in json.loads(watching.stdout.readline())["changes"]
        watching.send_signal(signal.SIGINT)
        assert watching.wait(30) == 0


def test_only_what_has_a_date_of_its_own_is_shown_with_one():
    write("zoo.py", "def walrus(): ...\n")
    write("manual.md", "Feed the walrus.\n")
    write("2021-05-04-visit.md", "We saw a walrus.\n")
    run("ingest", ".", "--no-embed")
    for arguments in (["search", "walrus"], ["nodes"]):
        assert re.findall(r"\t(\d{4}-\d\d-\d\d)\t", run(*arguments).stdout) == ["2021-05-04"]
    dated = ["date " in run("get", ref).stdout for ref in ("zoo.py:1", "manual.md", "2021-05-04-visit.md")]
    assert dated == [False, False, True]
