"""Episodes that are recorded from what an agent did."""

import os
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from itertools import count

import pytest
from support import commit, git, hook, lines, messages, row, stored_anywhere, write

import loregraph
from loregraph.graph import engine_of
from loregraph.model.work import Action, Exchange

one_store = pytest.mark.one_store
BILLING = "def charge(order):\n    return order.total * 2\n\n\ndef refund(order):\n    return -order.total\n"
OLD, NEW = "    return order.total * 2", "    return order.total * 3"
_IDS = count()


def bash(command, output="ok", fails=False):
    return "Bash", {"command": command}, f"Exit code 1\n{output}" if fails else output, fails


def edit(path="src/billing.py", old=OLD, new=NEW):
    return "Edit", {"file_path": path, "old_string": old, "new_string": new}, "The file was updated.", False


def read(path):
    return "Read", {"file_path": path}, "text", False


FAILING = bash("pytest tests/unit", "E   AssertionError: walrus != 6", fails=True)
REJECTED = bash("git push", "error: failed to push some refs", fails=True)
UNDO = edit(old=NEW, new=OLD)


def talk(graph, *steps, name="talk", days_ago=1, **fields):
    """Imports a conversation of calls and texts. The texts are prompts and replies in turn. Returns the episodes."""
    rows, roles = [], ["user", "assistant"]
    for step in steps:
        if isinstance(step, str):
            rows.append((roles[0], step))
            roles.reverse()
            continue
        tool, arguments, output, fails = step
        id = f"toolu_{next(_IDS)}"
        rows.append(("assistant", [{"type": "tool_use", "id": id, "name": tool, "input": arguments}]))
        rows.append(("user", [{"type": "tool_result", "tool_use_id": id, "content": output, "is_error": fails}]))
    start = datetime.now(UTC) - timedelta(days=days_ago)
    stamped = [
        row(f"{name}-{n}", role, content, name, timestamp=(start + timedelta(seconds=n)).isoformat())
        | {"gitBranch": "main", **fields}
        for n, (role, content) in enumerate(rows)
    ]
    graph.memory.import_chats(write(f"../chats/{name}.jsonl", lines(*stamped)))
    return graph.experience.episodes()[::-1]


def import_again(graph, name="talk"):
    path = f"../chats/{name}.jsonl"
    with open(path) as file:
        graph.memory.import_chats(write(f"../again/{name}.jsonl", file.read()))


def targets(graph, episode, relation):
    found = graph.related(episode, relations=[relation])
    return sorted(node.title for node in found.nodes[1:])


@pytest.fixture
def code(graph):
    write("src/billing.py", BILLING)
    write("README.md", "# Shop\n")
    graph.ingest(".")


def test_an_episode_has_its_request_files_symbols_commands_commit_and_reply(graph, code):
    committed = bash("git commit -am Triple", "[tax 3f2a9c1] Triple\n 1 file changed")
    steps = read("README.md"), FAILING, edit(), bash("pytest tests/unit"), committed
    (episode,) = talk(graph, "Triple the charge", *steps, "It is tripled.", gitBranch="tax")
    run = graph.experience.run(episode)
    assert (episode.body, episode.status, run.outcome.body) == ("Triple the charge", "succeeded", "It is tripled.")
    shown = {name: episode.props[name] for name in ("branch", "edited", "read", "symbols", "commits")}
    assert shown == {
        "branch": "tax",
        "edited": ["src/billing.py"],
        "read": ["README.md"],
        "symbols": ["src/billing.py::charge"],
        "commits": ["3f2a9c1"],
    }
    assert [call.status for call in run.steps] == ["failed", "succeeded", "succeeded"]
    assert "walrus != 6" in run.steps[0].body
    assert run.steps[0].props["exit_code"] == 1
    assert targets(graph, episode, "edited") == ["charge", "src/billing.py"]
    assert targets(graph, episode, "read") == ["Shop"]


def test_files_symbols_and_commits_that_are_ingested_later_are_joined_to_the_episode(graph):
    git("init", "-q")
    hash = commit("Triple", {"src/billing.py": BILLING.replace(OLD, NEW)})[:7]
    (episode,) = talk(graph, "Triple the charge", edit(), bash("git commit -am x", f"[main {hash}] Triple"), "Done.")
    graph.ingest(".")
    assert targets(graph, episode, "edited") == ["charge", "src/billing.py"]
    assert targets(graph, episode, "committed") == ["Triple"]


@one_store
def test_a_file_that_is_new_in_a_worktree_is_joined_to_its_episode_there_and_after_the_merge(project, monkeypatch):
    git("init", "-q")
    commit("Begin", {"README.md": "# Shop"})
    git("worktree", "add", "-q", "../linked")
    with loregraph.open() as main:
        main.ingest(".")
        monkeypatch.chdir("../linked")
        commit("Bill", {"src/billing.py": BILLING.replace(OLD, NEW)})
        with loregraph.open() as linked:
            (episode,) = talk(linked, "Triple the charge", edit(), "Done.")
            linked.ingest(".")
            assert (targets(linked, episode, "edited"), targets(main, episode, "edited")) == (
                ["charge", "src/billing.py"],
                [],
            )
        monkeypatch.chdir(project)
        git("merge", "-q", "linked")
        main.ingest(".")
        assert targets(main, episode, "edited") == ["charge", "src/billing.py"]


@one_store
def test_a_hooks_edit_of_part_of_a_line_finds_its_symbol(graph, code):
    graph.memory.record(messages("Triple the charge"), "talk")
    write("src/billing.py", BILLING.replace(OLD, NEW))
    hook("PostToolUse", tool_name="Edit", tool_input=edit(old="* 2", new="* 3")[1])
    hook("Stop", last_assistant_message="Done.")
    assert graph.experience.episodes()[0].props["symbols"] == ["src/billing.py::charge"]


@one_store
def test_a_line_that_another_function_had_first_names_no_symbol(graph, code):
    steps = "Negate it", edit(old="def charge(order):", new="def charge(order):\n    return -order.total"), "Done."
    assert "symbols" not in talk(graph, *steps, days_ago=-1)[0].props


@one_store
def test_a_bare_yes_is_known_by_what_it_answered(graph, code):
    steps = "Why is checkout slow?", "It scans. Shall I add an index on the ledger?", "yes, do it", edit(), "Added."
    (episode,) = talk(graph, *steps)
    assert episode.title == "yes, do it · after: Shall I add an index on the ledger?"
    assert graph.search("slow checkout", kinds=["episode"]).hits[0].node.id == episode.id


@one_store
@pytest.mark.parametrize(
    ("steps", "status"),
    [
        ([FAILING], "failed"),
        ([FAILING, bash("ruff check ."), bash("git status")], "failed"),
        ([FAILING, edit(), bash("python -m pytest")], "succeeded"),
        ([bash("mise run tst", "no task tst found", fails=True), bash("mise run test")], "succeeded"),
        ([edit(), bash("cd src && grep -rn walrus . | head", "", fails=True)], "succeeded"),
        ([FAILING, bash("./scripts/seed.sh"), bash("git commit -am x", "[main 3f2a9c1] x")], "failed"),
        ([FAILING, edit(), bash("pytest tests/api")], "failed"),
        ([FAILING, edit(), bash("pytest tests/unit/test_billing.py -k charge")], "succeeded"),
        ([bash("npm run deploy", "error: forbidden", fails=True), bash("npm run docs"), bash("npm test")], "failed"),
        ([REJECTED, bash("git fetch"), bash("pytest")], "failed"),
        ([REJECTED, bash("git pull --rebase && git push origin main")], "succeeded"),
        ([bash("gh api pulls/1", "gh: Not Found (HTTP 404)", fails=True), edit(), bash("pytest")], "succeeded"),
        ([edit(), UNDO, bash("pytest")], "failed"),
        ([edit(), FAILING, UNDO, edit(new="    return 6"), bash("pytest")], "succeeded"),
    ],
)
def test_an_episode_has_failed_if_it_ended_on_a_failure_or_was_undone(graph, steps, status):
    assert talk(graph, "Triple the charge", *steps, "So.")[0].status == status


@one_store
@pytest.mark.parametrize(
    ("later", "is_undone"),
    [
        ([UNDO], True),
        ([edit(old=NEW, new="    return 6"), edit(old="    return 6", new=OLD)], True),
        ([bash("git checkout -- src/billing.py")], True),
        ([bash("cd src && git restore billing.py")], True),
        ([bash("git restore src")], True),
        ([bash("git reset --hard")], True),
        ([bash("git commit -am x", "[main 3f2a9c1] x"), bash("git revert --no-edit 3f2a9c1")], True),
        ([bash("git commit -am x", "[main 3f2a9c1] x"), bash("git reset --hard HEAD~1")], True),
        ([bash("git commit -am x", "[main 3f2a9c1] x"), bash("git checkout .")], False),
        ([bash("git stash"), bash("pytest"), bash("git stash drop")], True),
        ([bash("git stash push -m try -- src/billing.py && git stash clear")], True),
        ([bash("git stash"), bash("git stash -u"), bash("git stash drop stash@{1}")], True),
        ([bash("git stash"), bash("git stash -u"), bash("git stash drop")], False),
        ([bash("git stash push README.md"), bash("git stash drop")], False),
        ([bash("git stash"), bash("git reset --hard"), bash("git stash apply && git stash drop")], False),
        ([bash("git stash"), bash("git stash pop", "CONFLICT (content)", fails=True), bash("git stash drop")], False),
        ([UNDO, FAILING, edit()], False),
        ([bash("git restore --staged src/billing.py"), bash("git checkout src")], False),
        ([bash("cd /elsewhere && git reset --hard")], False),
        ([bash("git checkout -- src/billing.py", "error: pathspec did not match", fails=True)], False),
    ],
)
def test_an_edit_is_marked_when_a_later_conversation_takes_it_back(graph, later, is_undone):
    talk(graph, "Triple the charge", edit(), "Tripled.", days_ago=2)
    first, _ = talk(graph, "Customers complain", *later, "So.", name="later")
    assert (first.props.get("undone"), first.status) == (
        (["src/billing.py"], "failed") if is_undone else (None, "succeeded")
    )


@one_store
def test_work_that_stands_but_for_a_detail_is_no_undone_attempt(graph):
    others = [edit(f"src/part{number}.py") for number in range(5)]
    first, _ = talk(graph, "Triple all charges", *others, edit(), "Done.", "Not that one", UNDO, "Undone.")
    assert (first.status, first.props.get("undone")) == ("succeeded", None)


@one_store
def test_an_undone_attempt_is_told_with_its_own_error_and_the_reason_and_a_slip_is_not(graph, code):
    slip = edit(), UNDO, edit(old="    return -order.total", new="    return 0"), FAILING
    talk(graph, "Round refunds", *slip, "Rounded.", days_ago=3)
    assert graph.memory.recall_file("src/billing.py").text == ""
    attempt = edit(new="    return 7"), FAILING, "A flat fee of seven is charged now."
    undoing = "No, the auditors forbid that", bash("git checkout ."), REJECTED, "Gone."
    talk(graph, "Charge a flat fee", *attempt, *undoing, name="later")
    assert (
        "> Charge a flat fee — then failed: AssertionError: walrus != 6 — undone for: No, the auditors forbid that"
        " — reply: A flat fee of seven is charged now.\n"
    ) in graph.memory.recall_file("src/billing.py").text


def test_a_file_keeps_its_episodes_when_it_is_renamed(graph):
    git("init", "-q")
    commit("Begin", {"src/billing.py": BILLING})
    graph.ingest(".")
    (episode,) = talk(graph, "Triple the charge", edit(), UNDO, "It was wrong.")
    git("mv", "src/billing.py", "src/bills.py")
    git("commit", "-qm", "Rename")
    graph.ingest(".")
    git("mv", "src/bills.py", "src/invoices.py")
    graph.ingest(".")
    assert "src/billing.py, now src/invoices.py (charge)" in graph.context("What happened to invoices.py?").text
    assert targets(graph, episode, "edited") == ["charge", "src/invoices.py"]
    told = hook("PostToolUse", "new", tool_name="Read", tool_input={"file_path": os.path.abspath("src/invoices.py")})
    assert "earlier attempt, undone (about charge)" in told
    graph.forget("src/invoices.py")
    assert "invoices" not in str(graph.get(episode.id).props)


@one_store
def test_a_checkout_on_another_machine_undoes_an_edit_there(graph, code):
    talk(graph, "Triple the charge", edit(), "Tripled.", days_ago=2, cwd="/Users/ana/shop")
    steps = "Drop that", bash("git checkout billing.py"), "Dropped."
    first, later = talk(graph, *steps, name="later", cwd="/Users/ana/shop/src")
    assert targets(graph, first, "undone_by") == [later.title]


@one_store
def test_an_edit_that_the_person_has_committed_is_not_undone_by_a_checkout(graph, monkeypatch):
    git("init", "-q")
    talk(graph, "Triple the charge", edit(), "Tripled.", days_ago=2)
    monkeypatch.setenv("GIT_COMMITTER_DATE", (datetime.now(UTC) - timedelta(days=1.5)).isoformat(timespec="seconds"))
    commit("Triple", {"src/billing.py": BILLING})
    assert talk(graph, "Clean up", bash("git checkout ."), "Clean.", name="later")[0].status == "succeeded"


@one_store
@pytest.mark.parametrize(
    ("folder", "path"),
    [
        ("{top}/src", "billing.py"),
        ("{top}/src", "{top}/../link/src/billing.py"),
        ("{top}/../linked", "{top}/../linked/src/billing.py"),
        ("{top}/.claude/worktrees/gone", "{top}/.claude/worktrees/gone/src/billing.py"),
        ("{top}", "{top}/.trees/gone/src/billing.py"),
        ("/Users/ana/shop/src", "/Users/ana/shop/src/billing.py"),
        ("C:\\code\\shop", "c:\\Code\\shop\\src\\billing.py"),
    ],
)
def test_a_path_is_the_projects_wherever_the_work_was_done(project, folder, path):
    git("init", "-q")
    commit("Begin", {"src/billing.py": BILLING})
    git("worktree", "add", "-q", "../linked")
    os.symlink(project, "../link")
    with loregraph.open() as graph:
        steps = edit(path.format(top=project)), edit("/etc/hosts"), read("~/.ssh/config")
        (episode,) = talk(graph, "Triple the charge", *steps, "Done.", cwd=folder.format(top=project))
    assert (episode.props["edited"], episode.props.get("read")) == (["src/billing.py"], None)


@one_store
def test_the_files_of_another_project_are_left_out_and_those_of_another_root_are_told_apart(graph, code, tmp_path):
    write("../other/src/billing.py", BILLING)
    assert talk(graph, "Triple the charge", edit(), "Done.", cwd=str(tmp_path / "other")) == []
    graph.ingest("../other")
    (episode,) = talk(graph, "Triple it there", edit(), "Done.", name="later", cwd=str(tmp_path / "other"))
    assert episode.props["edited"] == ["other:src/billing.py"]
    assert {node.source.root for node in graph.related(episode, relations=["edited"]).nodes[1:]} == {"other"}


def test_ignored_and_forgotten_files_are_left_out(graph):
    for path in ("plans/takeover.md", "src/layoffs.py", "src/merger.py"):
        write(path, f"# {len(path)}\nSIZE = {len(path)}\n")
    write(".loregraphignore", "plans/\n")
    graph.ingest(".")
    graph.forget("src/layoffs.py")
    steps = [edit(path) for path in ("plans/takeover.md", "src/layoffs.py", "src/merger.py", "src/kept.py")]
    (episode,) = talk(graph, "Tidy up", *steps, bash("lint plans/takeover.md src/merger.py"), "Done.")
    assert episode.props["edited"] == ["src/merger.py", "src/kept.py"]
    graph.forget("src/merger.py")
    run = graph.experience.run(episode)
    assert (run.episode.props["edited"], run.steps[0].body) == (["src/kept.py"], "lint [ignored] [ignored]")
    assert not stored_anywhere("takeover")


WORDS = {"request": "quokka", "call": "walrus", "reply": "narwhal"}


@pytest.mark.parametrize(
    ("what", "gone"),
    [
        ("conversation", WORDS),
        ("prompt", ["request", "call"]),
        ("episode", ["call"]),
        ("call", ["call"]),
        ("reply", ["reply"]),
    ],
)
def test_forget_leaves_no_trace_and_an_import_brings_nothing_back(graph, code, what, gone, monkeypatch):
    (episode,) = talk(graph, "Charge the quokka", edit(), FAILING, "A narwhal is in the way.")
    later = datetime.now(UTC) + timedelta(days=8)
    monkeypatch.setattr("loregraph.areas.experience.consolidating.now", lambda: later)
    graph.upkeep.run()
    assert "narwhal" in next(graph.nodes(kinds=["summary"])).body
    prompt, reply = graph.memory.turns(episode.props["conversation"])
    call = graph.experience.run(episode).steps[0]
    graph.forget(
        {"conversation": prompt.parent, "prompt": prompt, "episode": episode, "call": call, "reply": reply}[what]
    )
    import_again(graph)
    assert [part for part, word in WORDS.items() if not stored_anywhere(word)] == list(gone)
    assert len(graph.experience.episodes()) == (what in ("call", "reply"))


def test_what_a_person_has_edited_survives_when_the_episode_changes(graph, code):
    (episode,) = talk(graph, "Triple the charge", edit(), "Done.", days_ago=2)
    graph.update(episode, "Try a higher price", status="running", props={**episode.props, "branch": "mine"})
    episode, _ = talk(graph, "Take it back", UNDO, "Undone.", name="later")
    assert (episode.body, episode.status, episode.props["branch"]) == ("Try a higher price", "running", "mine")
    assert episode.props["undone"] == ["src/billing.py"]


def test_writers_that_record_one_episode_at_once_lose_nothing(graph):
    turn = graph.memory.record(messages("Run everything"), "talk").turns[0]

    def record(number):
        with loregraph.open() as own:
            action = Action("command", f"make part{number}", str(number))
            engine_of(own).record_work([Exchange(turn.body, [action], "live", "", turn.parent, turn.id)])

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(record, range(8)))
    record(0)
    assert len(graph.experience.run(graph.experience.episodes()[0]).steps) == 8


@pytest.mark.parametrize("way", ["merge", "export"])
def test_an_episode_that_is_moved_to_another_graph_can_still_be_undone(graph, code, tmp_path, way):
    talk(graph, "Triple the charge", edit(), "Done.", days_ago=2)
    with loregraph.open(tmp_path / "other.db") as other:
        if way == "merge":
            other.ingest(".")
            other.sharing.merge(os.environ.get("LOREGRAPH_GRAPH") or ".loregraph/graph.db")
        else:
            graph.sharing.export(tmp_path / "all.jsonl")
            other.sharing.load(tmp_path / "all.jsonl")
        assert targets(other, other.experience.episodes()[0], "edited") == ["charge", "src/billing.py"]
        assert talk(other, "Take it back", UNDO, "Undone.", name="later")[0].status == "failed"


@one_store
def test_recorded_work_names_and_anchors_nothing(graph, code):
    talk(graph, "README", edit(), "Changed `charge`.", "Now fix `refund` as well", bash("make"), "Fixed.")
    write("src/billing.py", "SIZE = 1\n")
    graph.ingest(".")
    assert graph.stale() == []
    assert graph.get("README").kind == "article"


@pytest.fixture
def history(graph, code):
    talk(graph, "Cache the prices in redis", edit(), FAILING, UNDO, "Stale prices.", days_ago=400, gitBranch="cache")
    wrong, right = bash("make test-it", "make: *** No rule to make target", fails=True), bash("tox -e slow -- tests/it")
    talk(graph, "Run the integration tests", wrong, right, bash("git status"), "They pass.", name="b", days_ago=30)
    talk(
        graph,
        "Round refunds down",
        edit(old="    return -order.total", new="    return 0"),
        "Rounded.",
        name="c",
        days_ago=7,
    )
    talk(graph, "Reword the title", edit("README.md"), bash("mkdocs build"), "Reworded.", name="d", days_ago=7)


QUESTIONS = {
    "What did we try that failed?": (
        ["Cache the prices", "walrus != 6", "on branch cache", "Stale prices", "make test-it"],
        "Round",
    ),
    "which approaches didn't work?": (["Cache the prices"], "Reword"),
    "have we already tried redis?": (["Edited, then undone: src/billing.py (charge)"], "make test-it"),
    "cache prices in redis": (["Edited, then undone"], "make test-it"),
    "how do we run the integration tests here?": (
        ["command that worked (main)", "tox -e slow -- tests/it"],
        "git status",
    ),
    "what's the command for building with mkdocs?": (["mkdocs build"], "tox"),
    "what happened to src/billing.py last week?": (["Round refunds down", "src/billing.py (refund)"], "Cache"),
    "what did we change in billing.py recently?": (["Round refunds down", "Cache the prices"], "Reword"),
    "what happened to README.md yesterday?": (["Reword the title", "not of that time"], "Round"),
    "what happened to `refund`?": (["Round refunds down"], "Cache"),
    "what happened to this file last week?": (["Round refunds down", "Reword the title"], "Cache"),
}


def test_questions_about_past_work_are_answered_from_episodes(graph, history):
    for question, (wanted, unwanted) in QUESTIONS.items():
        text = graph.context(question).text
        assert [words for words in wanted if words not in text] == [], f"{question}\n{text}"
        assert unwanted not in text, f"{question}\n{text}"


@one_store
def test_this_file_is_the_one_that_the_conversation_has_used_last(graph, history):
    talk(graph, "Look around", read("src/billing.py"), read("README.md"), "Seen.", name="now", days_ago=0.01)
    text = graph.memory.recall("what happened to this file last week?", "now").text
    assert ("Reword the title" in text, "Round refunds" in text) == (True, False)


@one_store
def test_interrupted_work_does_not_crowd_out_an_attempt_that_was_given_up(graph, history):
    talk(graph, *(step for number in range(7) for step in (f"Mend part {number}", FAILING, "Not yet.")), name="e")
    assert "Cache the prices" in graph.context("What did we try that failed?").text


@one_store
def test_improve_is_told_an_early_failure_and_why_the_work_was_undone(model, graph):
    looks = [bash(f"ls part{number}") for number in range(31)]
    talk(graph, "Triple the charge", edit(), FAILING, *looks, "Done.", "The auditors object", UNDO, "Undone.")
    model.usual = {"what_went_wrong": "It was not asked.", "what_to_do_instead": "Ask."}
    graph.agents.improve()
    told = model.asked[0].data
    assert ("walrus" in str(told["steps"]), told["undone_for"]) == (True, ["The auditors object"])


@one_store
def test_an_episodes_own_reply_is_not_quoted_again_as_a_later_word(graph):
    talk(graph, "Lower the pool timeout", FAILING, "A short timeout breaks the handshake, so I reverted it.")
    assert graph.context("What did we try that failed?").text.count("handshake") == 1


@one_store
def test_a_question_about_code_gets_no_episode_that_went_well(graph, history):
    sources = graph.context("how are refunds computed?").sources
    assert "episode" not in {graph.get(id).kind for id in sources}


def test_the_causal_view_leads_from_an_error_to_its_episode_and_critique(graph, history):
    (failed,) = graph.experience.episodes("failed")
    critique = graph.experience.critique(failed, "Expire them.")
    assert {failed.id, critique.id} <= {hit.node.id for hit in graph.search("walrus", recipe="causal").hits}


@one_store
def test_a_failure_that_a_program_has_written_is_listed_too(graph):
    graph.experience.finish(graph.experience.begin("Upgrade the driver"), 0.1, "It deadlocked.")
    assert "It deadlocked." in graph.context("What did we try that failed?").text


def test_a_failed_attempt_never_fades(graph, history, monkeypatch):
    later = datetime.now(UTC) + timedelta(days=1000)
    for module in ("areas.upkeep.fading", "engine.importance"):
        monkeypatch.setattr(f"loregraph.{module}.now", lambda: later)
    graph.upkeep.run(delete=True)
    assert [one.title for one in graph.experience.episodes()] == [
        "Run the integration tests",
        "Cache the prices in redis",
    ]
    assert "walrus" in graph.context("cache prices in redis").text
