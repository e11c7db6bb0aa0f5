import json
import os

import pytest
from support import lines, python, row, write

pytestmark = pytest.mark.one_store

CHUNKS = "let's store replay chunks in S3 instead of postgres"
ROLES = ("user", "assistant")


def talk(graph, conversation, *exchanges):
    """Each exchange is a prompt, or a prompt and its replies."""
    for exchange in exchanges:
        said = [exchange] if isinstance(exchange, str) else exchange
        graph.memory.record([{"role": ROLES[at > 0], "content": text} for at, text in enumerate(said)], conversation)


def given(graph, prompt, conversation="now"):
    """As the hook does, it stores the prompt first."""
    talk(graph, conversation, prompt)
    return graph.memory.recall(prompt, conversation).text


def work(graph, conversation, prompt, tool, path):
    """Stores an exchange in which the agent used a file."""
    call = {"type": "tool_use", "id": "1", "name": tool, "input": {"file_path": os.path.abspath(path)}}
    result = {"type": "tool_result", "tool_use_id": "1", "content": json.dumps("…")}
    rows = row("a", "user", prompt), row("b", "assistant", [call]), row("c", "user", [result])
    graph.memory.catch_up(write(f"../{conversation}.jsonl", lines(*rows, row("d", "assistant", "I have."))))


@pytest.fixture
def shop(graph):
    write(
        "billing/invoices.py", "def render_invoice(order):\n    '''Prints the invoice total.'''\n" + "    x = 1\n" * 40
    )
    write("billing/taxes.py", "def vat_rate(country):\n    return 0.2\n")
    write("mail.py", "def send(): ...\n")
    graph.ingest(".")
    return graph


@pytest.mark.parametrize(
    "prompt", ["yes, do that", "why does it still fail?", "now store it in the database too", "2 and 3", "!ls replay"]
)
def test_a_follow_up_that_names_nothing_gets_nothing(graph, prompt):
    graph.add("We store all in the database. If it still fails, do 2 and 3, and then ls the replay.")
    talk(graph, "now", "Tidy up the importer")
    assert given(graph, prompt) == ""


def test_a_prompt_that_names_nothing_loads_no_retrieval(graph):
    script = (
        "import sys, loregraph; loregraph.open().memory.recall('open a PR', 'now');"
        "print('loregraph.engine.retrieval.ranking' in sys.modules)"
    )
    assert python(script).communicate()[0] == "False\n"


@pytest.mark.parametrize(
    ("said", "prompt"),
    [
        (CHUNKS, "where do we store replay chunks?"),
        (CHUNKS, "what did we decide about replay chunks?"),
        (CHUNKS, "write the uploader for replay chunks, with a progress bar"),
        ("We keep backups for 30 days.", "how long are backups kept?"),
        ("The retry limit is 5.", "what's the retry limit?"),
        ("Never use Redis here.", "Add a Redis cache for the sessions"),
        ("The retry limit is 5.", "whats the retry limit"),
        ("our staging server listens on port 8443", "curl the healthcheck on the staging server"),
        ("we can't use cgo because the arm builds are cross compiled", "enable cgo in the makefile"),
        ("I tried a worker pool of 64 and postgres ran out of connections", "raise the worker pool to 64"),
        ("We use pnpm here, not npm.", "should I use npm or pnpm?"),
        ("We use pnpm here, not npm.", "install lodash with npm"),
        ("the orders table is sharded by tenant", "is the orders table sharded by tenant?"),
        ("the orders table is sharded by tenant", "write a migration that adds a column to the orders table"),
        ("Feature flags are kept in Flipt.", "can you tell me where feature flags are kept?"),
        ("Feature flags are in Flipt, and we delete them after a year.", "add a feature flag for the checkout"),
        (CHUNKS, "Where do replay chunks live? I need a cleanup job for them."),
        ("Die Sicherung läuft nachts um drei.", "Wann läuft die Sicherung?"),
    ],
)
def test_what_the_person_stated_comes_whole_also_for_a_follow_up(graph, said, prompt):
    talk(graph, "earlier", (said, "Understood, I will do so."))
    talk(graph, "now", "Tidy up the importer")
    assert f"> {said}\n</loregraph>" in given(graph, prompt)


def test_a_statement_on_another_thing_is_no_answer(graph):
    talk(graph, "earlier", CHUNKS, "The rate limit is 100.")
    assert given(graph, "where do we store avatars?") == given(graph, "what's the retry limit?") == ""


def test_an_agents_finding_comes_without_its_narration_and_its_verdict(graph):
    finding = "The webhook test is flaky because two workers share a port."
    steps = ("The flaky webhook test may fail because of DNS.", f"Let me sum up the webhook. {finding} All tests pass.")
    talk(graph, "earlier", ("Look into CI", *steps))
    text = given(graph, "Fix the flaky webhook test")
    assert [line for line in text.split("\n") if line.startswith(">")] == [f"> {finding}"]


@pytest.mark.parametrize(
    "prompt",
    ["open a PR for the webhook branch", "Implement the webhook plan", "is the webhook plan implemented?"],
)
def test_the_same_order_and_another_jobs_verdict_are_left_out(graph, prompt):
    talk(graph, "earlier", ("open a PR for the webhook branch", "Done. The webhook PR is ready."))
    talk(graph, "earlier", ("Implement the webhook plan", "The webhook plan is implemented, and all tests pass."))
    assert given(graph, prompt) == ""


@pytest.mark.parametrize("prompt", ["did we fix the webhook signature?", "where did we leave off?"])
def test_a_question_about_the_past_gets_the_reason_but_no_narration_and_no_bare_verdict(graph, prompt):
    reason = "The webhook signature was hashed twice."
    steps = ("Now checking the webhook signature.", f"{reason} The webhook signature is fixed. All tests pass.")
    talk(graph, "earlier", ("Fix the webhook signature", *steps))
    quoted = [line for line in given(graph, prompt).split("\n") if line.startswith(">")]
    assert quoted == ["> Fix the webhook signature", f"> {reason}"]


def test_a_verdict_that_gives_its_reason_answers_a_question_about_that_job(graph):
    talk(graph, "earlier", ("Fix the webhook signature", "The webhook signature is fixed: it was hashed twice."))
    assert "hashed twice" in given(graph, "did we fix the webhook signature?")


def test_a_follow_up_that_asks_whether_this_was_done_gets_no_other_jobs_reply(graph):
    link = "https://example.com/shop/pull/112#discussion"
    talk(graph, "earlier", (f"reply to the review comment {link}_1", "Replied to the review comment with the fix."))
    talk(graph, "now", "Tidy up the importer")
    assert given(graph, f"did we answer this review comment? {link}_2") == ""


def test_a_report_that_led_to_edits_is_not_quoted_as_a_fact(shop):
    work(shop, "talk", "the webhook queue drops large payloads", "Edit", "mail.py")
    talk(shop, "earlier", "the webhook queue lives in Frankfurt")
    text = given(shop, "drain the webhook queue")
    assert ("Frankfurt" in text, "payloads" in text) == (True, False)


def test_a_fact_comes_without_the_next_prompt_on_another_thing(graph):
    talk(graph, "earlier", ("our staging server listens on port 8443", "Noted."), CHUNKS)
    text = given(graph, "curl the staging server")
    assert ("8443" in text, "S3" in text) == (True, False)


@pytest.mark.parametrize("before", ["hello", "Tidy up the importer"])
def test_a_note_on_deploying_comes_for_a_bare_order_to_deploy(graph, before):
    graph.add("We deploy on Tuesdays")
    talk(graph, "now", before)
    assert "Tuesdays" in given(graph, "deploy this now")


@pytest.mark.parametrize(
    ("said", "reply", "prompt"),
    [
        ("why does telegram time out?", "It rejects over 4096 characters.", "telegram is timing out again"),
        ("add rate limiting to the login", "I added a token bucket.", "how does the login rate limiting work?"),
        ("which library for thumbnails?", "I recommend bimg.", "add thumbnails with the library you suggested"),
    ],
)
def test_an_agents_answer_comes_when_the_prompt_needs_it_again(graph, said, reply, prompt):
    talk(graph, "earlier", (said, reply))
    assert reply in given(graph, prompt)


def test_a_short_note_comes_for_a_name_that_few_notes_have(graph):
    graph.add("A webhook is retried three times, and the receiver dedupes on the event id.")
    talk(graph, "now", "Tidy up the importer")
    assert given(graph, "the event banner is being shown twice, look into it") == ""
    assert "dedupes" in given(graph, "the webhook is being delivered twice, look into it")


def test_a_long_note_is_cut_to_the_sentences_that_bear_on_the_prompt(graph):
    graph.add(f"{'The office has a blue door. ' * 25}Only Ana may do this. Rotate the signing keys with keyctl.")
    found = graph.memory.recall("Rotate the signing keys", "now")
    assert "Only Ana may do this. Rotate the signing keys with keyctl." in found.text
    assert found.tokens < 180


def test_a_first_prompt_is_pointed_to_likely_code_and_a_follow_up_only_to_what_it_names(shop):
    pointer = "[billing/invoices.py:1] > def render_invoice(order)"
    talk(shop, "now", "hello")
    assert given(shop, "the invoice total is printed wrong").split("\n")[2:] == [pointer, "</loregraph>"]
    talk(shop, "other", "Tidy up the mail")
    assert given(shop, "the invoice total is printed wrong", "other") == ""
    assert pointer in given(shop, "call render_invoice there", "other")


@pytest.mark.parametrize("prompt", ["merge origin/main and resolve the conflicts", "can you recommend something else?"])
def test_a_chore_is_pointed_to_no_code_that_has_its_words(graph, prompt):
    write("conflicts.py", "def resolve_merge_conflicts(origin, main): ...\n")
    write("recommend.py", "def recommend(something, or_else): ...\n")
    graph.ingest(".")
    assert given(graph, prompt) == ""


def test_past_work_decides_among_files_that_match_alike(graph):
    for name in "abcdefgh":
        write(f"{name}.py", f"def export_{name}(orders):\n    '''Exports the orders to {name}.'''\n")
    graph.ingest(".")
    work(graph, "talk", "Speed up the export of orders", "Edit", "g.py")
    assert given(graph, "speed up the order export some more").split("\n")[2].startswith("[g.py:1]")


def test_requests_are_not_alike_for_linking_to_one_tracker(shop):
    link = "https://github.com/example/webshop/actions/runs"
    work(shop, "old", f"look at {link}/1", "Edit", "mail.py")
    block = given(shop, f"fix the invoice total {link}/2")
    assert ("billing/invoices.py" in block, "mail.py" in block) == (True, False)


def test_a_file_with_the_prompts_subject_in_its_name_and_text_needs_no_past_work(graph):
    write("ops/backup.yml", "name: backup\njobs:\n  rsync:\n    steps:\n      - run: rsync backup\n")
    for name in "abc":
        write(f"{name}.py", f"def run_{name}():\n    '''Is in no rsync backup.'''\n")
    graph.ingest(".")
    assert "backup.yml" in given(graph, "the rsync backup hangs, give it a deadline")


def test_a_follow_up_is_told_where_a_name_is_unless_the_prompt_or_the_agent_has_said_so(shop):
    talk(shop, "now", ("Tidy up the mail", "I could call `render_invoice` from there."))
    assert given(shop, "why render_invoice?") == given(shop, "round in billing/taxes.py") == ""
    assert "[billing/taxes.py" in given(shop, "round in taxes.py")


def test_no_file_is_pointed_to_that_the_agent_holds_but_its_notes_come(shop):
    work(shop, "talk", "Look around", "Read", "billing/taxes.py")
    shop.add("Finance signs off every change.", about=["vat_rate"])
    text = given(shop, "Make render_invoice use vat_rate", "talk")
    assert ("[billing/invoices.py" in text, "[billing/taxes.py" in text, "Finance" in text) == (True, False, True)
    shop.memory.brief("talk", compacted=True)
    assert "[billing/taxes.py" in given(shop, "Round in vat_rate", "talk")


def test_the_first_prompt_after_an_agents_own_work_is_a_follow_up(shop):
    prompt = "the invoice total prints wrongly"
    assert "billing/invoices.py" in given(shop, prompt, "fresh")
    shop.memory.record([{"role": "assistant", "content": "I have carried out the plan."}], "planned")
    assert "billing/invoices.py" not in given(shop, prompt, "planned")


def test_a_follow_up_gets_no_old_order_however_it_was_worded(shop):
    work(shop, "old", "task a colleague with researching the grafana alerts", "Read", "mail.py")
    question = "do the grafana alerts page?"
    assert "task a colleague" in given(shop, question, "fresh")
    talk(shop, "now", "Tidy up the importer")
    assert "task a colleague" not in given(shop, question)


def test_a_follow_up_gets_a_fact_that_it_asks_for_and_a_rule(shop):
    work(shop, "port", "The staging server listens on 8443.", "Read", "mail.py")
    work(shop, "rule", "Never use Redis here. Read the mailer.", "Read", "mail.py")
    talk(shop, "now", "Tidy up the importer")
    assert "8443" in given(shop, "where does the staging server listen?")
    assert "Never use Redis" in given(shop, "Add a Redis cache for the sessions")


def test_a_follow_up_gets_a_cause_but_no_other_words_of_an_agent(graph):
    talk(graph, "old", ["Look at the crawler", "The crawler stops at a broken sitemap and drops the queue."])
    talk(graph, "older", ["Look at the hooks", "The Stripe webhook fails because the signature is hashed twice."])
    question = "does the crawler drop the queue at a broken sitemap?"
    assert "crawler stops" in given(graph, question, "fresh")
    talk(graph, "now", "Tidy up the importer")
    assert "crawler stops" not in given(graph, question)
    assert "hashed twice" in given(graph, "why does the Stripe webhook fail?")


def test_a_follow_up_gets_a_skills_file_only_if_it_is_about_it(graph):
    head = "---\nname: deploy-plan\ndescription: Plans a deployment.\n---\n"
    write("skills/deploy-plan/SKILL.md", head + "List the services, in order, each with its rollback strategy.\n" * 6)
    graph.ingest(".")
    talk(graph, "now", "Tidy up the importer")
    assert given(graph, "which rollback is quicker?") == ""
    assert "SKILL.md" in given(graph, "how do I plan a deployment?")
