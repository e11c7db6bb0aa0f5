import pytest
from support import python, run, write

import loregraph
from loregraph import InvalidInput


def verdict(route):
    return route.needs_tools, route.tier, route.tools[0].title


@pytest.mark.one_store
def test_the_first_two_tiers_do_not_load_the_model(tiny_model, listed):
    script = """
import sys, loregraph
with loregraph.open() as graph:
    routes = [graph.tools.route(text) for text in ("thanks!", "Hello there :)", "/forecast Oslo", "get_logs of nginx")]
print(*((route.needs_tools, route.tier, len(route.tools)) for route in routes), "onnxruntime" in sys.modules)
"""
    expected = "(False, 'structural', 5) (False, 'structural', 5) (True, 'structural', 5) (True, 'lexical', 5) False\n"
    assert python(script).communicate() == (expected, "")


@pytest.mark.parametrize(
    ("request_", "tier", "tool"),
    [
        ("/forecast Oslo", "structural", "forecast"),
        ("restart the nginx container on Portainer", "lexical", "restart_container"),
        ("use the time tool", "lexical", "time"),
        ("search the web for pages on otters", "lexical", "search"),
        ("Please search for the best pizza in Rome", "lexical", "search"),
        ("Will I need an umbrella tomorrow?", "semantic", "forecast"),
        ("what time is it in Tokyo?", "semantic", "time"),
    ],
)
def test_a_request_is_decided_at_the_cheapest_tier_that_can(real_model, listed, request_, tier, tool):
    assert verdict(listed.route(request_)) == (True, tier, tool)


@pytest.mark.one_store
def test_a_name_that_is_also_a_word_captures_nothing(real_model, listed):
    for request in (
        "We had a good time at the party last weekend",
        "Long time no see, my friend",
        "His search for meaning is the theme of the novel",
        "I want to get there on time, so I wrote a poem about punctuality",
        "/etc/hosts is a strange name for a cat",
        "Why do cats purr?",
    ):
        route = listed.route(request)
        assert (route.needs_tools, len(route.tools)) == (False, 5), request
        assert "names" not in route.reason


def test_a_recorded_use_improves_later_routes_until_it_is_forgotten(real_model, graph, listed):
    request = "the shop is throwing 502s again"
    assert not listed.route(request).needs_tools
    with loregraph.open() as other:
        use = other.tools.record("the shop keeps throwing 502s", "portainer-agent/get_logs")
        assert other.tools.record("the shop keeps throwing 502s", "get_logs") == use
    assert verdict(listed.route(request)) == (True, "semantic", "get_logs")
    assert use.id not in graph.context("502s").sources
    graph.forget(use)
    assert not listed.route(request).needs_tools


def test_without_vectors_it_goes_by_words_and_says_so(listed):
    route = listed.route("how strong is the wind?")
    assert (verdict(route), "keyword" in route.warnings[0]) == ((True, "lexical", "forecast"), True)
    assert not listed.route("Write a poem about a brave knight").needs_tools


def test_the_router_follows_the_catalogue(graph, listed):
    assert listed.route("make_coffee now").tools[0].title != "make_coffee"
    write("web.json", {"server": "web", "tools": [{"name": "make_coffee"}]})
    run("ingest", ".")
    assert verdict(listed.route("make_coffee now")) == (True, "lexical", "make_coffee")
    graph.update("web", lifecycle="archived")
    assert "make_coffee" not in [tool.title for tool in listed.route("make_coffee now", 50).tools]
    graph.wipe(confirm=True)
    assert (listed.route("make_coffee now").reason, listed.route("make_coffee now").tools) == (
        "the catalogue is empty",
        [],
    )


def test_a_language_model_decides_what_is_unclear_and_may_fail(request, listed):
    third = listed.route("a matter of some doubt").tools[2].title
    model = request.getfixturevalue("model")
    model.script = [
        lambda asked: {"needs_tools": True, "best": asked.data["tools"][2]["ref"], "reason": "I say so"},
        401,
    ]
    with loregraph.open() as again:
        assert verdict(again.tools.route("a matter of some doubt")) == (True, "model", third)
        assert again.tools.route("thanks!").tier == "structural"
        assert "was not heard" in again.tools.route("a matter of some doubt").warnings[-1]


def test_skills_agents_and_prompts_are_in_the_same_catalogue(graph, listed):
    skills = [{"id": "t", "name": "Translate", "description": "Turns text into French.", "tags": ["language"]}]
    write(
        ".well-known/agent-card.json",
        {"name": "Polyglot", "url": "https://a.example", "version": "1.2", "skills": skills},
    )
    for text in ("Review the diff.", "Review the diff, and be brief."):
        write("prompts/review.md", f"---\ndescription: A code review\n---\n{text}")
        graph.ingest(".")
    graph.skills.add("Restore a backup", "Stop the server first.", type="workflow")
    spawned = listed.add_agent("Janitor", "Removes unused stacks.", tools=["delete_stack"])
    assert {(e.ref, e.kind, e.type, e.version) for e in listed.list(["skill", "agent", "prompt"])} == {
        ("Polyglot", "agent", "a2a", "1.2"),
        ("review", "prompt", None, "2"),
        ("restore-a-backup", "skill", "workflow", None),
        ("Janitor", "agent", "spawned", None),
    }
    assert [old.body for old in graph.history("review")] == ["Review the diff.", "Review the diff, and be brief."]
    assert graph.related(spawned).nodes[1].title == "delete_stack"
    requests = ("translate this text into French", "restore a backup please", "/review")
    assert [listed.route(text).tools[0].title for text in requests] == ["Polyglot", "Restore a backup", "review"]


def test_a_relevant_tool_is_in_the_context_under_its_ref(graph, listed):
    text = graph.context("fetch the open issues of an organization").text
    assert "[github-mcp/list_issues]" in text
    assert "> tool list_issues(owner, state?): Fetch the open issues" in text
    assert "forecast" not in text


def test_a_faulty_list_of_tools_is_named_and_other_json_is_left_alone(graph):
    write("a.json", {"server": "a", "tools": [{"description": "No name."}]})
    write("b.json", {"server": "b", "tools": [{"name": "x"}, {"name": "x"}, {"name": "y", "description": None}]})
    write("c.json", {"tools": ["hammer"]})
    result = graph.ingest(".")
    assert (result.skipped, graph.get("c.json").kind) == ([], "file")
    assert ["tool 1 is left out: its name" in result.warnings[0], "twice" in result.warnings[1]] == [True, True]
    assert [entry.ref for entry in graph.tools.list()] == ["b/x", "b/y"]
    with pytest.raises(InvalidInput, match="the request is blank"):
        graph.tools.route(" ")
