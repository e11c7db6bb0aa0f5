import json
import queue
import re
import subprocess
import threading
from html import unescape
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from loopback import Loopback
from models import calls
from support import COMMAND, SERVERS, Served, write

import loregraph
from loregraph.surfaces.telegram.formatting import messages

PORTAINER = "Can you list the stacks I have running on portainer?"
GITHUB = (
    "Can you use the github mcp to fetch me the github open issues for my organization's repositories? "
    "Is there a way to get the issues that are open against all projects in the organization?"
)


class BotApi(Loopback):
    """It refuses what Telegram would, and `refusals` has answers to give to sendMessage first."""

    def __init__(self):
        super().__init__()
        self.updates, self.sent, self.refusals, self.news = [], queue.Queue(), [], threading.Event()

    def say(self, text, chat=7):
        self.report(chat, text=text)

    def report(self, chat, **fields):
        number = len(self.updates) + 1
        self.updates.append({"update_id": number, "message": {"message_id": number, "chat": {"id": chat}, **fields}})

    def heard(self):
        return self.sent.get(timeout=60)

    def answer(self, method, asked):
        if method == "getUpdates":
            self.news.wait(0.05)
            return 200, {"result": [one for one in self.updates if one["update_id"] >= asked["offset"]]}
        if method == "sendMessage" and self.refusals:
            return self.refusals.pop(0)
        if method == "sendMessage":
            self.sent.put(asked)
        return 200, {"result": {"username": "bot"}}

    def handle(self, request):
        asked = request.json
        status, said = self.answer(request.path.removeprefix("/bot1:zebra/"), asked)
        request.answer(status, json.dumps({"ok": status == 200} | said))


@pytest.fixture
def fleet(graph, fake):
    graph.tools.sync(write("mcp.json", {"mcpServers": {name: fake(name) for name in list(SERVERS)[:2]}}))
    return graph


@pytest.fixture
def bot(fleet, monkeypatch):
    with BotApi() as api:
        for name, value in (("URL", api.url), ("TOKEN", "1:zebra"), ("CHATS", "7, -8")):
            monkeypatch.setenv(f"LOREGRAPH_TELEGRAM_{name}", value)
        with subprocess.Popen([*COMMAND, "telegram"], stderr=subprocess.PIPE, text=True) as process:
            assert "answering" in process.stderr.readline()
            yield api
            process.terminate()
            said = process.communicate(timeout=60)[1]
    assert (process.returncode, "Traceback" in said, "zebra" in said) == (0, False, False)


@pytest.mark.one_store
def test_a_turn_that_used_tools_is_one_episode_which_can_be_improved_on(fleet, model):
    model.script = [
        calls("portainer-agent_list_stacks", fail=True),
        "It did not answer.",
        {"what_went_wrong": "It gave up.", "what_to_do_instead": "Ask again."},
    ]
    fleet.agents.chat("dispatcher").send(PORTAINER)
    (episode,) = fleet.experience.episodes()
    fleet.agents.improve()
    run = fleet.experience.run(episode)
    assert (episode.body, episode.status, run.outcome.body) == (PORTAINER, "failed", "It did not answer.")
    assert (len(run.steps), run.critiques[0].title) == (1, "It gave up.")
    assert "list_stacks(fail=true)" in model.asked[-1].last


@pytest.mark.one_store
def test_a_retry_names_its_request_and_a_turn_that_breaks_off_keeps_its_calls(fleet, model):
    model.script = ["Shall I look?", calls("portainer-agent_list_stacks", fail=True), 418]
    chat = fleet.agents.chat("dispatcher")
    chat.send(PORTAINER)
    with pytest.raises(loregraph.Unavailable):
        chat.send("try again")
    (episode,) = fleet.experience.episodes("failed")
    assert episode.title == f"try again · after: {PORTAINER}"
    model.script = [{"what_went_wrong": "", "what_to_do_instead": ""}]
    assert ([item.action for item in fleet.agents.improve().items], fleet.agents.improve().items) == (["kept"], [])


def test_the_portainer_and_github_requests_are_acknowledged_and_answered_from_real_tools(bot, model):
    acknowledged = threading.Event()
    model.script = [
        lambda _: acknowledged.wait(60) and calls("portainer-agent_list_stacks"),
        lambda asked: f"## Stacks\n\n- **web** & `db`\n- {asked.last}",
        {"steps": ["Fetch the open issues of the organization."]},
        calls("github-mcp_list_issues", owner="us"),
        lambda asked: f"[Issues](https://example.com/?a=1&b=2): {asked.last}",
    ]
    bot.say("Let me in.", chat=9)
    bot.say(PORTAINER)
    assert bot.heard().items() >= {"chat_id": 7, "text": "On it…"}.items()
    acknowledged.set()
    answer = bot.heard()
    assert answer["text"] == "<b>Stacks</b>\n\n• <b>web</b> &amp; <code>db</code>\n• ran list_stacks"
    assert (answer["parse_mode"], answer["reply_parameters"]["message_id"]) == ("HTML", 2)
    assert all(name.startswith("portainer") for name in model.asked[0].tools)
    bot.say(GITHUB)
    assert [bot.heard()["text"] for _ in range(2)] == [
        "On it…",
        '<a href="https://example.com/?a=1&amp;b=2">Issues</a>: ran list_issues',
    ]
    assert "> 1. Fetch the open issues" in model.asked[3].last


def test_a_lean_turn_is_answered_directly_and_a_refused_message_goes_again_as_plain_text(bot, model):
    model.script = ["**Hello** <you>.", "word " * 1000, 401]
    bot.refusals = [(429, {"parameters": {"retry_after": 0}}), (400, {"description": "can't parse entities"})]
    bot.say("hi there!", chat=-8)
    first = bot.heard()
    assert (first["text"], "parse_mode" in first, model.asked[0].tools) == ("Hello <you>.", False, [])
    bot.say("thanks")
    assert [len(bot.heard()["text"].split()) for _ in range(2)] == [819, 181]
    bot.say("ok")
    assert "could not finish" in bot.heard()["text"]


@pytest.mark.one_store
def test_a_listed_group_is_still_answered_once_it_is_a_supergroup(bot, model):
    model.usual = "Hello."
    bot.report(-9, migrate_to_chat_id=-1009)
    bot.report(-8, migrate_to_chat_id=-1008)
    bot.say("hi there!", chat=-1009)
    bot.say("hi there!", chat=-1008)
    assert (bot.heard()["chat_id"], len(model.asked)) == (-1008, 1)


def test_a_follow_up_keeps_its_tools_and_thanks_do_not(fleet, model):
    chat, model.script = fleet.agents.chat("dispatcher"), ["Which environment?", "Two stacks.", "Gladly."]
    for message in (PORTAINER, "production", "thanks!"):
        chat.send(message)
    assert [bool(asked.tools) for asked in model.asked] == [True, True, False]


def test_a_tool_needs_its_approval_and_ends_with_the_time_budget(fleet, model):
    model.script = [calls("portainer-agent_delete_stack"), lambda asked: asked.last]
    assert "tools allow" in fleet.agents.dispatch("delete the stack web on portainer").text
    model.script = [calls("portainer-agent_list_stacks", sleep=60)]
    with pytest.raises(loregraph.Unavailable, match="limit of 2 seconds"):
        fleet.agents.dispatch(PORTAINER, limits={"seconds": 2})


@pytest.mark.filterwarnings("ignore:Legacy A2A tracing")
def test_a_peer_is_asked_only_if_the_person_has_fetched_its_card(graph, model, tmp_path):
    graph.add("We deploy on Fridays.")
    asking = [lambda asked: calls(asked.tools[0], message="when do we deploy?"), lambda asked: asked.last]
    with Served() as peer, loregraph.open(tmp_path / "ours.db") as ours:
        ours.tools.fetch_card(peer.url)
        model.script = list(asking)
        assert "Fridays" in ours.agents.dispatch("ask @Loregraph about deploys").text
        with loregraph.open(ours.backup(tmp_path / "clone.db").path) as clone:
            model.script = list(asking)
            assert "not been fetched" in clone.agents.dispatch("ask @Loregraph about deploys").text


PIECES = [
    "**",
    "*",
    "`",
    "\n```\n",
    "\n> ",
    "\n- ",
    "\n1. ",
    "\n\n",
    "# ",
    "<b>",
    "&",
    '[a](https://x.y/"<)',
    "|a|b|\n|-|-|\n",
    "~~",
    "😀" * 700,
    "word " * 300,
]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_markdown_gives_whole_html_within_telegrams_limit(markdown):
    found = messages(markdown)
    for html, plain in found:
        tree = ElementTree.fromstring(f"<p>{html}</p>")
        assert {one.tag for one in tree.iter()} <= {"p", "b", "i", "s", "a", "code", "pre", "blockquote"}
        assert unescape(re.sub("<[^>]*>", "", html)) == plain
        assert 0 < len(plain.encode("utf-16-le")) <= 2 * 4096
    if "|" not in markdown and "```" not in markdown:  # which may drop a cell, or name a language
        assert sum(one.plain.count("😀") for one in found) == markdown.count("😀")


def test_no_message_has_more_links_than_telegram_keeps():
    found = messages("\n".join(f"- [issue {n}](https://example.com/{n})" for n in range(250)))
    assert [one.html.count("<a ") for one in found] == [100, 100, 50]
