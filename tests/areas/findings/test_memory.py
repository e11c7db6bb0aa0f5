import pytest
from support import git, hook, write

from loregraph import Denied, InvalidInput, NotFound

RULES = "# Rules\n\n## Tests\n\nRun pytest before a commit.\n\n## Deploys\n\nNever deploy on Fridays.\n"
REASONS = {"basis": "The CI file agrees.", "standard": "One source that is not memory."}


def imported(graph):
    return {node.title: node for node in graph.nodes(["imported_context"])}


def test_memory_files_become_unreviewed_context_and_follow_their_edits(graph, findings):
    write("CLAUDE.md", RULES)
    write("api/AGENTS.md", "Routes are versioned.")
    write(".claude/memory/port.md", "---\nname: port\ndescription: The dev server's port\n---\nIt is 8123.")
    write("README.md", "Not memory.")
    assert (findings.load(".").added, findings.load(".").unchanged) == (4, 4)
    pieces = imported(graph)
    assert {title: node.tags for title, node in pieces.items()} == {
        "CLAUDE.md: Rules › Tests": ("source-claude-memory",),
        "CLAUDE.md: Rules › Deploys": ("source-claude-memory",),
        "AGENTS.md": ("source-agents-memory",),
        "The dev server's port": ("source-claude-memory",),
    }
    assert "(caution: unreviewed)" in graph.context("deploy on Fridays").text
    assert hook("UserPromptSubmit", prompt="Can we deploy on Fridays?") == ""

    findings.update(tests := pieces["CLAUDE.md: Rules › Tests"], "disputed", "CI does that.")
    write("CLAUDE.md", RULES.replace("pytest", "tox").partition("## Deploys")[0])
    write("api/AGENTS.md", "").unlink()
    loaded, now = findings.load("."), graph.get(tests)
    assert (loaded.updated, loaded.archived, loaded.unchanged) == (1, 2, 1)
    assert ("Run tox" in now.body, now.body.endswith("CI does that."), now.status) == (True, True, "disputed")
    assert now.created_at == tests.created_at


def test_a_file_that_cannot_be_read_is_named_and_a_forgotten_piece_stays_away(graph, findings):
    with pytest.raises(NotFound, match=r"has no CLAUDE\.md"):
        findings.load(".")
    write("CLAUDE.md", RULES)
    write("AGENTS.md", b"\0\1\2\xff" * 20)
    assert [entry.path for entry in findings.load(".").skipped] == ["AGENTS.md"]
    graph.forget("CLAUDE.md: Rules › Tests")
    findings.load("CLAUDE.md")
    assert list(imported(graph)) == ["CLAUDE.md: Rules › Deploys"]


@pytest.fixture
def memory(findings):
    return findings.store("Tests run with pytest.", tags=["source-claude-memory", "testing"]).node


def test_a_promotion_makes_a_claim_with_a_receipt_and_leaves_the_memory(graph, findings, memory):
    evidence = findings.store("The CI script calls pytest -q.", "observation").node
    claim = findings.promote(memory, [evidence], "Tests run with pytest, in CI too.", **REASONS).node
    assert (claim.kind, claim.tags, graph.get(memory)) == ("governed_claim", ("testing",), memory)
    receipt = findings.details(claim).finding.receipt
    assert receipt.items() >= {"source": memory.id, "evidence": [evidence.id], "by": "tester", **REASONS}.items()
    assert {node.id for node in graph.related(claim).nodes} == {claim.id, memory.id, evidence.id}
    assert findings.search("how do tests run?").findings[0].id == claim.id
    for change in (
        lambda: findings.update(claim, summary="Tests are optional."),
        lambda: graph.update(claim, props={"receipt": None}),
        lambda: graph.unlink(evidence, "supports", claim),
    ):
        with pytest.raises(Denied):
            change()


def test_evidence_must_be_independent(graph, findings, memory):
    write("AGENTS.md", "Use pytest here.")
    graph.ingest(".")
    untagged = findings.update(findings.store("Use it.", tags=["source-codex-memory"]).node, tags=[]).node
    for evidence, cause in [
        ([], "needs evidence"),
        ([memory], "cannot vouch for itself"),
        ([untagged], "it is imported memory"),
        (["AGENTS.md"], "it is a memory file"),
        ([findings.store("tests run with  pytest!").node], "only repeats"),
    ]:
        with pytest.raises(InvalidInput, match=cause):
            findings.promote(memory, evidence, "Claim.", **REASONS)
    with pytest.raises(InvalidInput, match="only imported memory"):
        findings.promote(findings.note("Native.").node, [memory], "Claim.", **REASONS)
    assert list(graph.nodes(["governed_claim"])) == []


def test_no_ordinary_write_forges_a_receipt(graph, findings, memory):
    for forgery in (
        lambda: graph.add("Claim.", "governed_claim"),
        lambda: graph.add("Claim.", "finding", props={"receipt": {"source": memory.id}}),
        lambda: graph.update(memory, props={"receipt": {}}),
    ):
        with pytest.raises(Denied):
            forgery()
    assert findings.store("Claim.", tags=["governed-claim", "receipt"]).node.kind == "finding"


def test_a_claim_says_so_when_its_evidence_falls(findings, memory):
    evidence = findings.store("The CI script calls pytest -q.").node
    claim = findings.promote(memory, [evidence], "Claim.", **REASONS).node
    findings.update(evidence, "closed", closure="not_reproducible")
    assert findings.details(claim).finding.cautions == (f"its evidence {evidence.id} is closed as not_reproducible",)
    with pytest.raises(InvalidInput, match="closed as not_reproducible"):
        findings.promote(memory, [evidence], "Another claim.", **REASONS)


def test_repositories_of_one_name_keep_their_own_memory_and_what_git_ignores_is_only_named(graph, findings):
    for owner in "xy":
        git("init", str(write(f"{owner}/app/CLAUDE.md", f"Use {owner}.").parent))
        write(f"{owner}/app/.gitignore", "CLAUDE.local.md")
        write(f"{owner}/app/CLAUDE.local.md", "Private.")
        write(f"{owner}/app/src/memory/README.md", "The allocator.")
        loaded = findings.load(f"{owner}/app")
        assert (loaded.added, [entry.path for entry in loaded.skipped]) == (1, ["CLAUDE.local.md"])
    assert len(list(graph.nodes(["imported_context"]))) == 2


def test_notes_stay_with_their_text_which_is_edited_in_its_file(graph, findings):
    findings.load(write("CLAUDE.md", "## Note\n\nUse tabs.\n\n## Note\n\nDeploy on Fridays.\n"))
    tabs, _ = graph.nodes(["imported_context"])
    findings.update(tabs, "disputed", "Wrong.")
    with pytest.raises(Denied, match="is edited in"):
        findings.update(tabs, details="Use spaces.")
    findings.load(write("CLAUDE.md", "## Note\n\nDeploy on Fridays.\n"))
    assert [node.status for node in graph.nodes(["imported_context"])] == ["open"]
