"""In a repository, git says which files there are."""

import os
import random
import shutil
import subprocess
import threading
from pathlib import Path

import pytest
from support import git, hook, lines, row, run, said, write

import loregraph


@pytest.fixture(autouse=True)
def repository(project, tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(write(tmp_path / "gitconfig", "")))
    git("init", "-b", "main")


def paths(graph):
    return sorted(node.source.path for node in graph.nodes(["article"]))


def write_all(*names):
    for name in names:
        write(name, f"text of {name!a}")


def commit(*forced):
    git("add", ".")
    if forced:
        git("add", "-f", *forced)
    git("commit", "-m", "files")


def program(path, marker):
    write(path, f'#!/bin/sh\ntouch "{marker}"\n').chmod(0o755)
    return str(path)


@pytest.mark.parametrize("scope", ["--local", "--global"])
@pytest.mark.parametrize("target", [".", "notes"])
def test_what_the_persons_excludes_file_ignores_is_not_read(graph, tmp_path, scope, target):
    git("config", scope, "core.excludesFile", str(write(tmp_path / "ignored", "scratch/\n")))
    write_all("notes/a.md", "notes/scratch/private.md", "notes/scratch/nested/b.md")
    git("init", "notes/scratch/nested")
    assert graph.ingest(target).skipped == []
    assert paths(graph) == ["notes/a.md"]


def test_a_tracked_file_is_read_unless_a_loregraphignore_names_it(graph):
    write(".gitignore", "lib/\ndata/**\n!data/README.md\n*.txt\n")
    write(".loregraphignore", "hidden.md\n!loose.txt\n")
    write("docs/.gitignore", "!hidden.md\n")
    write("cache/CACHEDIR.TAG", "")
    tracked = ["cache/a.md", "data/README.md", "node_modules/kept/a.md", "web/lib/a.md"]
    write_all(*tracked, "docs/hidden.md", ".loregraph/note.md")
    commit(*tracked, ".loregraph/note.md")
    write_all("web/lib/b.md", "data/b.md", "loose.txt", "node_modules/other/a.md", "venv/pyvenv.cfg", "venv/a.md")
    skipped = {entry.path: entry.reason for entry in graph.ingest(".").skipped}
    assert paths(graph) == tracked
    assert skipped["venv"] == "a tool's folder is read only when it is tracked or named"
    git("rm", "--cached", "web/lib/a.md")
    assert (graph.ingest(".").removed, paths(graph)) == (1, tracked[:-1])


def test_an_ignored_path_that_was_named_stays(graph, tmp_path):
    git("config", "core.excludesFile", str(write(tmp_path / "ignored", "scratch/\nmine.md\n")))
    write_all("scratch/forced.md", "scratch/a.md", "scratch/deep/b.md", "mine.md")
    commit("scratch/forced.md")
    graph.ingest("scratch")
    graph.ingest("mine.md")
    assert graph.ingest(".").removed == 0
    assert paths(graph) == ["mine.md", "scratch/a.md", "scratch/deep/b.md", "scratch/forced.md"]


@pytest.mark.parametrize("folder", [":(top)x", "[ab]*", "-n", "größe", "two\nlines", 'a "b"'])
def test_a_folder_of_any_name_can_be_the_target(graph, folder):
    write(".gitignore", "private.md\n")
    write_all(f"{folder}/a.md", f"{folder}/private.md", "a/b.md")
    graph.ingest(f"./{folder}")
    assert paths(graph) == [f"{folder}/a.md"]


def test_a_rule_with_an_accent_holds_in_an_ascii_locale(graph):
    write(".loregraphignore", "privé.md\n")
    write_all("privé.md", "café.md")
    run("ingest", ".", LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0")
    assert paths(graph) == ["café.md"]


def test_only_what_is_on_the_disk_is_read_of_a_sparse_checkout_in_conflict(graph, tmp_path):
    write_all("in/both.md", "in/deleted.md", "in/link/a.md", "out/a.md")
    commit()
    git("switch", "-c", "other")
    write("in/both.md", "theirs")
    commit()
    git("switch", "main")
    write("in/both.md", "ours")
    commit()
    git("sparse-checkout", "set", "in")
    with pytest.raises(subprocess.CalledProcessError):
        git("merge", "other")
    os.remove("in/deleted.md")
    shutil.rmtree("in/link")
    os.symlink(write(tmp_path / "outside" / "a.md", "outside").parent, "in/link")
    result = graph.ingest(".")
    assert (result.read, [entry.path for entry in result.skipped]) == (1, ["in/link"])
    assert paths(graph) == ["in/both.md"]


def test_submodules_and_nested_repositories_answer_for_their_own_files(graph, tmp_path):
    write(".gitignore", "*.md\nmodule\n")
    for folder in (tmp_path / "module", Path("nested")):
        write(folder / ".gitignore", "*.txt\n")
        write_all(folder / "a.md", folder / "forced.txt", folder / "private.txt")
        git("init", str(folder))
        git("-C", str(folder), "add", "-f", ".gitignore", "a.md", "forced.txt")
        git("-C", str(folder), "commit", "-m", "files")
    git("-c", "protocol.file.allow=always", "submodule", "add", "-f", str(tmp_path / "module"))
    git("commit", "-m", "module")
    git("worktree", "add", "linked")
    assert [entry.path for entry in graph.ingest(".").skipped] == ["linked"]
    assert sorted(str(node.source) for node in graph.nodes(["article"])) == [
        f"{root}:{path}" for root in ("module", "nested") for path in ("a.md", "forced.txt")
    ]


@pytest.mark.parametrize("fault", ["missing", "dubious", "damaged"])
def test_without_git_the_ignore_files_hold_and_no_tracked_file_goes(graph, tmp_path, monkeypatch, fault):
    git("config", "core.excludesFile", str(write(tmp_path / "ignored", "scratch/\n")))
    write(".gitignore", "lib/\n")
    write_all("a.md", "lib/forced.md")
    commit("lib/forced.md")
    graph.ingest(".")
    write_all("b.md", "lib/private.md", "scratch/private.md")
    write("lib/forced.md", "edited")
    if fault == "missing":
        monkeypatch.setenv("PATH", str(tmp_path))
    elif fault == "dubious":
        monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    else:
        write(".git/index", "not an index")
    result = graph.ingest(".")
    assert (result.removed, paths(graph)) == (0, ["a.md", "b.md", "lib/forced.md"])
    assert graph.get("lib/forced.md").body == "edited"
    assert result.warnings[0].startswith("ignore files alone decide what is read in")
    write(".gitignore", "lib/\n*.md\n")
    assert (graph.ingest(".").removed, paths(graph)) == (1, ["a.md", "lib/forced.md"])


def test_a_hook_starts_no_git_to_read_a_transcript_in_a_repository(graph, tmp_path, monkeypatch):
    transcript = write("logs/talk.jsonl", lines(row("1", "user", "Hello there.")))
    program(tmp_path / "bin" / "git", tmp_path / "started")
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    hook("Stop", transcript_path=str(transcript.resolve()))
    assert (said(graph), (tmp_path / "started").exists()) == (["Hello there."], False)


def test_a_repositorys_settings_start_no_program_and_name_no_other_folder(graph, tmp_path):
    write(".gitattributes", "* filter=x diff=x\n")
    write("chat.json", [{"role": "user", "content": "words"}])
    write_all("a.md")
    commit()
    started = program(tmp_path / "program", tmp_path / "started")
    settings = "core.fsmonitor core.pager filter.x.clean filter.x.smudge diff.x.textconv diff.external gpg.program"
    for name in settings.split():
        git("config", name, started)
    git("config", "log.showSignature", "true")
    git("config", "core.worktree", str(write(tmp_path / "elsewhere" / "c.md", "text").parent))
    write_all("b.md")
    graph.ingest(".")
    os.remove("chat.json")
    graph.ingest(".")
    assert paths(graph) == ["a.md", "b.md"]
    assert not (tmp_path / "started").exists()


def test_a_partial_clone_fetches_nothing(graph, tmp_path):
    write("out/.gitignore", "*.txt\n")
    write_all("a.md")
    commit()
    git("config", "uploadpack.allowFilter", "true")
    clone = tmp_path / "clone"
    git("clone", "--filter=blob:none", "--sparse", Path.cwd().as_uri(), str(clone))
    git("-C", str(clone), "config", "remote.origin.uploadpack", program(tmp_path / "program", tmp_path / "started"))
    write_all(clone / "out" / "new.md")  # git wants the rules of this folder, which were never fetched
    graph.ingest(clone)
    assert "a.md" in paths(graph)
    assert not (tmp_path / "started").exists()


@pytest.mark.one_store
@pytest.mark.parametrize("target", [".", "web"])
def test_watching_notices_a_file_that_is_added_by_force_and_follows_it(graph, target):
    write("web/.gitignore", "lib/\n")
    write_all("web/a.md", "web/lib/b.md")
    stop = threading.Event()
    give_up = threading.Timer(60, stop.set)
    give_up.start()
    results = graph.watch(target, stop=stop)
    assert next(results).read == 1
    git("add", "-f", "web/lib/b.md")
    assert next(results).read == 1
    write("web/lib/b.md", "edited")
    assert (next(results).read, graph.get("web/lib/b.md").body) == (1, "edited")
    write(".git/info/exclude", "a.md\n")
    assert (next(results).removed, paths(graph)) == (1, ["web/lib/b.md"])
    give_up.cancel()
    results.close()


def test_the_impact_of_a_diff_includes_a_tracked_file_that_is_ignored(graph):
    write(".gitignore", "lib/\n")
    write("lib/text.py", "def slug():\n    return 1\n")
    commit("lib/text.py")
    write("lib/text.py", "def slug():\n    return 2\n")
    graph.ingest(".")
    assert [change.ref for change in graph.code.impact().changes] == ["lib/text.py::slug"]


PATTERNS = "data data/ data/* data/** data/**/ /data /* * */ *.md a.md /a.md **/x x/ x/** data/*/ **/x/a.md ** **/"


@pytest.mark.one_store
def test_outside_a_repository_the_ignore_files_mean_what_they_mean_to_git(tmp_path):
    write_all("a.md", "b.txt", "data/a.md", "data/b.txt", "data/x/a.md", "data/x/b.txt", "x/a.md", "x/data/a.md")
    plain = shutil.copytree(".", tmp_path / "plain", ignore=shutil.ignore_patterns(".git"))
    chance = random.Random(1)
    with loregraph.open(":memory:") as graph:
        for _ in range(150):
            rules = {
                name: "\n".join(chance.choice(["", "!"]) + one for one in chance.sample(PATTERNS.split(), count))
                for name, count in ((".gitignore", 4), ("data/.gitignore", 1))
            }
            for name, text in rules.items():
                write(name, text), write(plain / name, text)
            graph.ingest(plain)
            listed = git("ls-files", "--others", "--exclude-standard").split()
            assert paths(graph) == sorted(name for name in listed if not name.endswith("ignore")), rules
