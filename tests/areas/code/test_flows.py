"""The path of calls in a context."""

import re

import pytest
from support import hook, run, write_files

SERVICE = """
    --- go.mod
    module shop
    --- api/api.go
    package api
    func Serve(mux *http.ServeMux, h *handler) {
        mux.HandleFunc("GET /v1/orders", h.getOrders)
        mux.HandleFunc("POST /v1/orders", h.place)
    }
    --- api/orders.go
    package api
    import "shop/storage"
    type handler struct{ store *storage.Store }
    func (h *handler) getOrders() {
        h.findOrders()
    }
    func (h *handler) findOrders() {
        h.store.ShopExists()
        h.store.FetchOrders()
    }
    func (h *handler) place() {
        h.store.FetchOrders()
        h.store.Keep()
    }
    --- storage/store.go
    package storage
    type Store struct{ db *sql.DB }
    func (s *Store) ShopExists() {
        s.db.QueryRow("SELECT 1 FROM shops")
    }
    func (s *Store) FetchOrders() {
        query := "SELECT * FROM orders"
        s.db.Query(query)
    }
    func (s *Store) Keep() {
        s.db.Exec("INSERT INTO orders VALUES (1)")
    }
    --- jobs.py
    def nightly():
        refresh_prices()
    def refresh_prices():
        tidy()
        download_prices()
    def download_prices():
        parse_rows()
    def parse_rows(): ...
    def tidy(): ...
    def print_report(): ...
    --- test_jobs.py
    from jobs import print_report
    def check_all():
        run_report()
    def run_report():
        print_report()
    """
TO_THE_DATABASE = "How does GET /v1/orders get from the route to the database?"


@pytest.fixture
def shop(graph):
    write_files(SERVICE)
    graph.ingest(".")
    return graph


def steps(graph, question, **options):
    return re.findall(r"(?m)^\d+\. \[(\S+)\]", graph.context(question, **options).text)


def test_a_route_is_followed_from_its_line_to_the_query(shop):
    found = shop.context(TO_THE_DATABASE)
    assert (
        "Path:\n"
        '1. [api/api.go:3] Serve > mux.HandleFunc("GET /v1/orders", h.getOrders)\n'
        "2. [api/orders.go:5] handler.getOrders > h.findOrders()\n"
        "3. [api/orders.go:9] handler.findOrders > h.store.FetchOrders()\n"
        "4. [storage/store.go:8] Store.FetchOrders > s.db.Query(query)\n"
    ) in found.text
    assert [shop.get(ref).id for ref in steps(shop, TO_THE_DATABASE)] == found.sources[:4]


def test_a_request_that_writes_is_followed_to_the_write(shop):
    assert steps(shop, "what happens on POST /v1/orders?") == [
        "api/api.go:4",
        "api/orders.go:13",
        "storage/store.go:11",
    ]


def test_a_path_is_whole_or_absent_at_any_budget(shop):
    found = {budget: shop.context(TO_THE_DATABASE, budget=budget) for budget in range(30, 200, 10)}
    assert all(context.tokens <= budget for budget, context in found.items())
    assert {len(re.findall(r"(?m)^\d\. \[", context.text)) for context in found.values()} == {0, 4}


@pytest.mark.parametrize(
    "question",
    [
        "how does refresh_prices reach parse_rows?",
        "parse_rows refresh_prices",
        "path from `parse_rows` to `refresh_prices`",
    ],
)
def test_two_symbols_get_the_calls_between_them(shop, question):
    assert steps(shop, question) == ["jobs.py:5", "jobs.py:7", "jobs.py:8"]


def test_plain_words_name_the_ends_of_a_path_that_is_asked_for(shop):
    assert steps(shop, "how does nightly reach tidy?") == ["jobs.py:2", "jobs.py:4", "jobs.py:9"]


def test_a_flow_starts_at_its_entry_and_follows_the_questions_words(shop):
    assert steps(shop, "how are prices refreshed?") == ["jobs.py:2", "jobs.py:5", "jobs.py:6"]


@pytest.mark.parametrize(
    "question",
    [
        "how does refresh_prices reach print_report?",
        "how does check_all reach print_report?",
        "where are prices refreshed?",
        "how do I refresh prices?",
        "how is an invoice printed?",
    ],
)
def test_no_path_is_given_where_there_is_none_or_none_is_asked_for(shop, question):
    assert steps(shop, question) == []


def test_tests_are_on_a_path_when_they_are_asked_for(shop):
    assert len(steps(shop, "how does check_all reach print_report in the tests?")) == 3


def test_a_hook_gives_a_path_only_between_two_named_ends(shop):
    assert "Path:" in hook("UserPromptSubmit", prompt="make refresh_prices pass a limit to parse_rows")
    assert "Path:" not in hook("UserPromptSubmit", session="other", prompt=TO_THE_DATABASE)


def test_the_paths_command_prints_names(shop):
    printed = run("paths", "jobs.py::nightly", "jobs.py::tidy").stdout
    assert printed == "jobs.py::nightly -calls-> jobs.py::refresh_prices -calls-> jobs.py::tidy\n"


def test_a_go_function_is_named_by_its_package(graph):
    write_files("""
        --- go.mod
        module shop
        --- date/read.go
        package date
        func Parse() {}
        --- feed/read.go
        package feed
        import "shop/date"
        func Parse() { date.Parse() }
        """)
    graph.ingest(".")
    assert steps(graph, "feed.Parse date.Parse") == ["feed/read.go:3", "date/read.go:2"]


def test_a_decorator_is_no_caller(graph):
    write_files("--- app.py\n@app.task\ndef export_posts():\n    db.session.commit()\n")
    graph.ingest(".")
    assert steps(graph, "how are posts exported?") == []


def test_a_filter_that_leaves_out_code_leaves_out_the_path(shop):
    assert steps(shop, TO_THE_DATABASE, kinds=["note"]) == []


@pytest.mark.parametrize("overrides", [2, 7])
@pytest.mark.parametrize("others", ["", "def a(): write_disk()\ndef b(): write_disk()"])
def test_a_path_leads_through_an_override(graph, overrides, others):
    siblings = "".join(f"class S{n}(Sink):\n    def put(self): ...\n" for n in range(overrides - 1))
    write_files(
        "--- sinks.py\nclass Sink:\n    def put(self): ...\nclass Disk(Sink):\n    def put(self): write_disk()\n"
        f"def write_disk(): ...\ndef export_all(sink: Sink): sink.put()\n{siblings}{others}\n"
    )
    graph.ingest(".")
    text = graph.context("how does export_all reach write_disk?").text
    assert "2. [sinks.py:4] Disk.put (one of several) >" in text


def test_only_an_inline_handlers_own_calls_are_followed(graph):
    write_files("""
        --- app.js
        function listTags() {
          return db.query('SELECT * FROM tags');
        }
        function lookUp() {
          return db.query('SELECT * FROM tags LIMIT 1');
        }
        app.get('/tags', (req, res) => listTags());
        app.get('/tags/:id', (req, res) => {
          lookUp();
        });
        """)
    graph.ingest(".")
    assert steps(graph, "how does GET /tags/7 reach the database?") == ["app.js:8", "app.js:9", "app.js:5"]


def test_a_flow_is_found_by_the_codes_shorter_word_for_its_subject(graph):
    write_files("""
        --- icons.py
        def find_icon(site):
            return download_icon(site + "/favicon.ico")
        def download_icon(url):
            return resize_icon(fetch(url))
        def resize_icon(data): ...
        """)
    graph.ingest(".")
    assert steps(graph, "how is a favicon downloaded?") == ["icons.py:2", "icons.py:4", "icons.py:5"]
    assert steps(graph, "how is a lexicon downloaded?") == []


def test_a_query_of_a_php_model_ends_a_path(graph):
    write_files("--- a.php\n<?php\nfunction show_user() { one(); }\nfunction one() {\n  User::where('id', 1);\n}\n")
    graph.ingest(".")
    assert steps(graph, "how does show_user reach the database?") == ["a.php:2", "a.php:4"]
