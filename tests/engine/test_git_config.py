"""The person's excludes file holds wherever git's settings name it, also where git is missing or refuses."""

import pytest
from support import git, write

import loregraph

pytestmark = pytest.mark.one_store


@pytest.mark.parametrize("state", ["missing", "refusing"])
@pytest.mark.parametrize(
    ("section", "holds"),
    [
        ("include", True),
        ('includeIf "gitdir:project/"', True),
        ('includeIf "gitdir/i:**/PROJECT/.git"', True),
        ('includeIf "gitdir:elsewhere/"', False),
        ('includeIf "onbranch:main"', True),
        ('includeIf "onbranch:other"', False),
        ('includeIf "hasconfig:remote.*.url:https://example.com/**"', True),
    ],
)
def test_an_excludes_file_that_an_included_file_names_is_honoured(tmp_path, monkeypatch, state, section, holds):
    ignored = write(tmp_path / "my #ignored", "private.md\n")
    write(tmp_path / "settings/inner", f'[Core] excludesFile = "{ignored}" ; mine\n[other]\nexcludesFile = none\n')
    write(tmp_path / "settings/outer", "[include]\n\tpath = inner\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(write(tmp_path / "gitconfig", f"[{section}]\npath = settings/outer")))
    git("init", "-b", "main")
    git("remote", "add", "origin", "https://example.com/team/app")
    write("a.md", "text")
    write("private.md", "private")
    assert ("private.md" not in git("status", "--short")) == holds
    if state == "missing":
        monkeypatch.setenv("PATH", str(tmp_path))
    else:
        monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    with loregraph.open() as graph:
        assert "ignore files alone" in graph.ingest(".").warnings[0]
        read = sorted(node.source.path for node in graph.nodes(["article"]))
    assert read == (["a.md"] if holds else ["a.md", "private.md"])
