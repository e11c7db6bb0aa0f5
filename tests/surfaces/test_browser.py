"""The explorer, in a real Chromium against a real server."""

import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright
from support import REPOSITORY, Served, bearing, eventually, messages, run, write

from loregraph.surfaces.explorer import BUILT, SCRIPT

expect.set_options(timeout=20_000)

HOSTILE_TITLE = "<img src=x onerror=window.hit=1></title></script><!--<script>"
HOSTILE = """<script>window.hit=1</script></script><b onmouseover="window.hit=1">bold</b>

[one](javascript:window.hit=1) [two](JaVa&#x73;cript:window.hit=1) [three](data:text/html,x) <javascript:window.hit=1>
![picture](/picture.png) [[<i>wiki</i>]] [fine](https://example.com/)"""


@pytest.fixture(scope="module")  # while it lasts, its event loop keeps other tests from starting theirs
def browser():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not program or not (BUILT / SCRIPT).exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("it needs Chromium, and an install made with Node.js")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--enable-unsafe-swiftshader"])


@pytest.fixture
def page(browser):
    """Any uncaught error, breach of the page's policy or request to another place fails the test."""
    faults = []
    with browser.new_context(reduced_motion="reduce") as context:
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda said: "Content Security" in said.text and faults.append(said.text))
        context.route(re.compile(r"^https?://(?!127\.0\.0\.1:)"), lambda route: (faults.append(route), route.abort()))
        yield page
    assert faults == []


@pytest.fixture
def visit(graph, page):
    with Served("--no-open", command="ui") as server:
        page.goto(server.process.stdout.readline())
        yield lambda address: page.goto(f"{server.url}/ui#/{address}")
        page.close()


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def panel(page):
    return page.get_by_role("complementary")


def test_each_empty_page_says_what_to_do_and_fills_as_the_graph_does(graph, page, visit):
    for name in ("Review", "Conversations", "Findings", "Skills", "Impact", "Library", "Tools", "Profile", "Graph"):
        page.get_by_role("navigation").get_by_text(name).click()
        expect(page).to_have_title(f"{name} · project · Loregraph")
        expect(page.locator(".empty code").first).to_contain_text("loregraph ")
    graph.add("We deploy on Fridays.")
    stage = page.locator(".stage[aria-busy=false]")
    stage.hover()
    expect(page.get_by_role("tooltip")).to_contain_text("We deploy on Fridays.")
    stage.click()
    expect(panel(page).get_by_role("heading", level=2)).to_have_text("We deploy on Fridays.")
    assert "key" not in page.url


def test_a_large_graph_unfolds_filters_and_comes_back_from_its_address(graph, page, visit):
    for at in range(90):
        write(f"{'abc'[at % 3]}pp/m{at}.py", f"from .m{at % 3} import f{at % 3}\ndef f{at}(): f{at % 3}()\n")
    graph.ingest(".")
    graph.add("A note.")
    stage = page.get_by_role("application")
    expect(stage).to_have_accessible_name(re.compile("of 4 dots"))
    press(page, "List")
    page.get_by_role("button", name="app holds 60").click()
    press(page, "Labels")
    page.get_by_label("Size by").select_option("importance")
    page.reload()
    expect(stage).to_have_accessible_name(re.compile("of 33 dots"))
    expect(page.get_by_role("button", name="Labels")).to_have_attribute("aria-pressed", "false")
    press(page, "Only note")
    expect(stage).to_have_accessible_name(re.compile("of 1 dot"))


def test_a_search_by_keyboard_explains_its_hits_and_leads_along_links(graph, page, visit):
    graph.add("Never on **Fridays**:\n\n1. Read [[Rollback]].", title="Deploying")
    graph.add("Undo it.", title="Rollback")
    expect(page.get_by_role("combobox", name="Search")).to_be_visible()
    page.keyboard.press("/")
    page.keyboard.type("fridays")
    expect(page.get_by_role("listbox").get_by_role("option").first).to_contain_text(
        re.compile(r"Deploying.*keyword \+", re.DOTALL)
    )
    page.keyboard.press("Enter")
    expect(panel(page).locator(".prose strong")).to_have_text("Fridays")
    expect(panel(page).locator("ol")).to_have_js_property("start", 1)
    panel(page).locator(".prose").get_by_role("link", name="Rollback").click()
    expect(panel(page).get_by_role("region", name="Edges")).to_contain_text("← links toDeploying")
    page.keyboard.press("Escape")
    expect(panel(page)).to_have_count(0)


def test_an_edit_shows_a_conflict_and_overwrites_nothing_until_asked(graph, page, visit):
    note = graph.add("Deploy on Monday.", title="Plan")
    visit(f"graph?node={note.id}")
    press(page, "Edit")
    page.get_by_label("Text").fill("Deploy on Tuesday.")
    graph.update(note, "Deploy on Sunday.", tags=["theirs"])
    press(page, "Save")
    expect(page.get_by_role("alert").locator("ins").first).to_contain_text("Sunday")
    assert graph.get(note).body == "Deploy on Sunday."
    press(page, "Save over their change")
    expect(page.get_by_role("region", name="History")).to_contain_text("Revision 3")
    assert (graph.get(note).body, graph.get(note).tags) == ("Deploy on Tuesday.", ("theirs",))
    press(page, "Forget")
    press(page, "Yes, erase it")
    expect(panel(page)).to_contain_text("Forgot 1 node")
    assert graph.stats().nodes == 0


def test_a_person_confirms_accepts_rejects_and_closes(graph, page, visit):
    graph.ingest(write("a.py", "def f(): return 1"))
    graph.add("Mind `f`.")
    graph.ingest(write("a.py", "def f(): return 2"))
    bad = graph.skills.submit("Bad advice.")
    graph.skills.submit("Good advice.")
    finding = graph.findings.store("The pool leaks.", "bug_found").node
    visit("review")
    expect(page.locator(".difference del")).to_have_text("-def f(): return 1")
    press(page, "It still holds")
    press(page.locator("article", has_text="Good"), "Accept")
    press(page.locator("article", has_text="Bad"), "Reject")
    expect(page.locator(".empty")).to_have_count(2)
    assert (graph.stale(), graph.get(bad).lifecycle) == ([], "cold")
    assert [skill.node.title for skill in graph.skills.list()] == ["Good advice."]
    visit("findings")
    page.get_by_text("The pool leaks.").click()
    press(page, "Close finding")
    page.get_by_label("Closure").select_option("fix_verified")
    press(page, "Close it")
    expect(page.get_by_role("alert")).to_contain_text("needs evidence with deployed and observed")
    page.get_by_label("Deployed").fill("1.2")
    page.get_by_label("Observed").fill("No leak for a week.")
    press(page, "Close it")
    expect(page.locator(".row")).to_contain_text("resolved")
    assert graph.get(finding).props["closure"] == "fix_verified"


def test_the_pages_show_what_the_graph_holds_on_a_narrow_dark_screen(graph, page, visit):
    graph.ingest(shutil.copytree(REPOSITORY / "examples", "examples"))
    skill = graph.skills.add("Restore a backup", "Load it.", "procedure").node
    graph.skills.feedback(skill, "works", "Took 18 minutes.")
    graph.profile.set("rule", "Never push on Fridays.")
    page.set_viewport_size({"width": 375, "height": 700})
    page.emulate_media(color_scheme="dark")
    for address, text in [
        ("conversations?talk=backup-planning", "Has anyone tried a restore yet?"),
        (f"skills?node={skill.id}", "Took 18 minutes."),
        ("impact?of=tax.py", "test_cart.py"),
        ("library", "Deploying the shop"),
        ("tools?q=use refund_order", "1. shop-mcp/refund_order"),
        ("profile", "Never push on Fridays."),
        ("context?q=restore", "It took 18 minutes."),
    ]:
        visit(address)
        expect(page.locator(".work")).to_contain_text(text)
        assert page.evaluate("[...document.querySelectorAll('html, main')].every(e => e.scrollWidth <= 375)"), address
    page.get_by_role("slider").fill("150")
    expect(page.locator(".block")).to_have_js_property("textContent", graph.context("restore", 150).text)
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")


def test_a_server_that_asks_for_a_token_gets_one_and_a_reader_is_offered_no_writes(graph, page):
    note, secret = graph.add("Private words."), graph.tokens.create("visitor", "reader").secret
    with Served("--anonymous", "none") as server:
        page.goto(f"{server.url}/ui#/profile?node={note.id}")
        for attempt in ("wrong", secret):
            page.get_by_label("Token").fill(attempt)
            press(page, "Sign in")
            expect(page.locator("body")).to_contain_text("unknown" if attempt == "wrong" else "Private words.")
        expect(page.get_by_role("main")).to_contain_text("shown only to its owner")
        expect(panel(page).get_by_role("button", name=re.compile("Edit|Forget"))).to_have_count(0)
        graph.tokens.revoke("visitor")
        expect(page.get_by_label("Token")).to_be_visible()


def assert_inert(page):
    expect(panel(page).get_by_role("heading", level=2)).to_have_text(HOSTILE_TITLE)
    expect(panel(page).locator(".prose")).to_contain_text("<script>window.hit=1</script>")
    assert panel(page).locator(".prose a").evaluate_all("links => links.map(a => a.href)") == ["https://example.com/"]
    assert (page.locator("#app :is(img, script, i, [onmouseover])").count(), page.evaluate("window.hit")) == (0, None)


def test_stored_text_stays_text_in_the_page_and_in_an_exported_file(graph, page, visit):
    note = graph.add(HOSTILE, title=HOSTILE_TITLE, tags=["<i>tag</i>"], props={"<i>": "<i>"})
    graph.link(note, "uses", graph.add("Plain words.", title="Other"))
    graph.findings.store(HOSTILE_TITLE)
    graph.skills.submit(HOSTILE, HOSTILE_TITLE)
    graph.memory.record(messages(HOSTILE), "talk")
    for name in ("graph?", "review?", "findings?", "conversations?talk=talk&", "context?q=bold&"):
        visit(f"{name}node={note.id}")
        expect(page.get_by_role("main")).to_contain_text("nodes" if name == "graph?" else "<")
        assert_inert(page)
    run("viz", note.id, "--html", "out.html")
    page.context.set_offline(True)
    page.goto(f"{Path('out.html').resolve().as_uri()}#/graph?node={note.id}")
    expect(page.locator(".stage[aria-busy=false]")).to_have_accessible_name(re.compile("of 2 dots"))
    assert_inert(page)
    panel(page).get_by_role("link", name="Other").click()
    expect(panel(page)).to_contain_text("Plain words.")


def test_only_the_key_that_ui_prints_opens_the_profile(browser, graph):
    secret = graph.tokens.create("boss", "admin").secret
    with Served("--no-open", command="ui") as server:
        key = server.process.stdout.readline().strip().partition("#key=")[2]
        assert [server.post("profile/show", token).status_code for token in (key, secret, None)] == [200, 403, 403]
        assert server.client.get("/whoami", headers=bearing(key)).json()["name"] == "tester"


def test_without_node_the_wheel_is_built_and_the_explorer_says_what_to_do(graph, tmp_path, monkeypatch):
    source = tmp_path / "source"
    for name in ("src", "scripts"):
        shutil.copytree(REPOSITORY / name, source / name, ignore=shutil.ignore_patterns("built", "__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(REPOSITORY / name, source)
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel"]
    subprocess.run(build, cwd=source, env=os.environ | {"PATH": ""}, check=True, capture_output=True)
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as wheel:
        wheel.extractall(tmp_path / "installed")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "installed"))
    assert "Install Node.js" in run("ui", "--no-open", status=1).stderr
    with Served() as server:
        answer = server.client.get("/ui")
    assert (answer.status_code, "Install Node.js" in answer.text) == (503, True)


def test_an_unsaved_edit_waits_and_a_rejection_can_be_undone(graph, page, visit):
    note, offer = graph.add("First words.", title="Plan"), graph.skills.submit("Advice.")
    visit(f"review?node={note.id}")
    press(page, "Edit")
    page.get_by_label("Text").fill("Second thoughts.")
    page.keyboard.press("Escape")
    press(page, "Reject")
    press(page, "Undo")
    expect(page.get_by_role("button", name="Reject")).to_be_visible()
    page.go_back()
    expect(page.get_by_label("Text")).to_have_value("Second thoughts.")
    press(page, "Save")
    expect(panel(page).locator(".prose")).to_have_text("Second thoughts.")
    assert graph.get(offer).lifecycle == "pending"


def test_a_citation_opens_a_manual_at_its_line_and_a_task_can_be_finished(graph, page, visit):
    graph.ingest(write("a.rst", "".join(f"Part {n}\n~~~~~~~~\n\n.. note:: Word{n} here.\n\n" for n in range(100, 300))))
    visit("context?q=word250")
    page.locator(".block a").first.click()
    expect(panel(page).locator("pre")).to_have_text(re.compile(r"^\.\. note:: Word250"))
    graph.memory.record(messages("Remind me to renew the certificate."), "talk")
    visit(f"graph?node={graph.memory.tasks()[0].id}")
    press(page, "Done")
    eventually(lambda: not graph.memory.tasks())
