"""The docs' examples run, and their tables are complete."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import REPOSITORY, run

import loregraph
from loregraph.engine.manifest import schema_of
from loregraph.engine.retrieval.scorer import WEIGHTS
from loregraph.graph import MANIFESTS
from loregraph.model import limits
from loregraph.model.recipes import RECIPES
from loregraph.model.settings import Settings
from loregraph.surfaces.catalogue import OPERATIONS
from loregraph.surfaces.cli.app import root

PAGES = [REPOSITORY / "README.md", REPOSITORY / "CHANGELOG.md", *sorted((REPOSITORY / "docs").glob("*.md"))]
COMMANDS = {name: root.get_command(None, name) for name in root.list_commands(None)}
FITTED = json.loads(WEIGHTS.read_text())["hybrid"]["weights"]
SIGNALS = sorted({feature.partition(".")[0] for weights in FITTED.values() for feature in weights})


def examples(page):
    blocks = re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
    return [(language, code) for language, code in blocks if not code.startswith(("pip install", "python bench"))]


@pytest.fixture
def checkout(project, monkeypatch):
    for folder in ("docs", "examples"):
        shutil.copytree(REPOSITORY / folder, project / folder)
    shutil.copy(REPOSITORY / "README.md", project)
    monkeypatch.setenv("HOME", str(project.parent))
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_a_pages_examples_run_in_order_and_find_something(checkout, page):
    for language, code in examples(page):
        command = ["bash", "-e", "-o", "pipefail", "-c"] if language == "sh" else [sys.executable, "-c"]
        done = subprocess.run([*command, code], capture_output=True, text=True, stdin=subprocess.DEVNULL)
        assert done.returncode == 0, done.stderr
        assert not re.search("no hits|nothing relevant", done.stderr), code


def test_the_examples_in_the_help_run(checkout):
    lines = {name: re.findall(r"^\s*loregraph (.*)", command.help, re.MULTILINE) for name, command in COMMANDS.items()}
    lines["code"] += re.findall(r"loregraph (.*)", "\n".join(part.help for part in COMMANDS["code"].commands.values()))
    assert all("Example" in command.help for command in COMMANDS.values())
    for name in sorted(
        lines.keys()
        - {"ask", "chat", "telegram", "mcp", "serve", "ui", "turns", "workspace", "completion", "onboard", "hook"},
        key=lambda name: (name != "ingest", name not in ("add", "import"), name == "wipe", name == "forget", name),
    ):
        for line in lines[name]:
            may_find_nothing = line.startswith(("search", "context", "nodes", "profile", "stale", "code history"))
            assert run(*shlex.split(line)).stdout or may_find_nothing


def test_the_readmes_question_is_answered_from_the_docs(real_model, checkout, graph):
    graph.ingest(".")
    first = graph.context("how is a search ranked?").text.split("\n")[3]
    assert re.fullmatch(r"\[docs/search\.md:\d+\] .* Search › How a search is ranked", first)


def test_the_context_page_shows_real_output(real_model, checkout, graph):
    graph.ingest("examples")
    shown = re.search(r"```text\n(.*?)\n```", Path("docs/context.md").read_text(), re.DOTALL)[1]
    assert re.sub(r"\[\w{16}\]", "", graph.context("has anyone tried a restore?", 200).text) == re.sub(
        r"\[\w{16}\]", "", shown
    )


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("cli", COMMANDS),
        ("python", [name for name in vars(loregraph.Graph) if name[0] != "_"]),
        ("mcp", OPERATIONS),
        ("graph", [*schema_of(MANIFESTS).kinds, *schema_of(MANIFESTS).relations, *loregraph.Node.__annotations__]),
        ("search", [*RECIPES, *(view for area in MANIFESTS for view in area.views), *SIGNALS]),
        ("settings", [f"LOREGRAPH_{name.upper()}" for name in Settings._fields if name != "timeout"]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_everything_is_documented(page, names):
    text = (REPOSITORY / "docs" / f"{page}.md").read_text()
    assert [name for name in names if not re.search(f"`{name}[` ]", text)] == []


def test_the_limits_page_has_the_limits():
    stated = re.findall(r"\| ([\d,]+)", (REPOSITORY / "docs/limits.md").read_text())
    assert sorted(number.rstrip(",") for number in stated) == sorted(
        f"{value:,}" for name, value in vars(limits).items() if name.isupper()
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, fragment in re.findall(r"\]\((?!http)([^)#]+)#?([^)]*)\)", page.read_text()):
        headings = re.findall(r"^#+ (.*)", (page.parent / path).read_text(errors="ignore"), re.MULTILINE)
        assert not fragment or fragment in [
            re.sub("[',]", "", heading).lower().replace(" ", "-") for heading in headings
        ]
