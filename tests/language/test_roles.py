import pytest

from loregraph.language.roles import file_role

PATHS = {
    "test": """
        tests/test_cart.py tests/helpers.py sympy/core/tests/data.py shop/test_cart.py shop/cart_test.py shop/tests.py
        conftest.py src/shop/conftest.py test/support.py testing/python/collect.py numpy/testing/tests/test_utils.py
        t/unit/app.py mux_test.go internal/testdata/a.go internal/mocks/store.go src/cart.spec.ts src/main/cart.test.js
        src/__tests__/cart.js src/__mocks__/fs.js packages/core/test/setup.ts js_tests/admin/core.js spec/helper.rb
        lib/cart_spec.rb src/test/java/com/example/Carts.java app/src/androidTest/java/Runner.java src/CartTest.java
        Shop.Tests/Helper.cs Shop.UnitTests/Carts/Helper.cs src/CartTests.cs src/routing/tests.rs benches/parse.rs
        base/strings_unittest.cc benchmarks/run.py asv_bench/benchmarks/io.py examples/app/tests/test_app.py
        tests/README.md tests/roots/basic/docs/index.rst tests/data/CHANGELOG.md testing/data/a.txt src/fixtures/a.html
    """,
    "example": """
        examples/hello.py _examples/rest/main.go crates/core/examples/echo.rs samples/Web/Program.cs demo/app.js
        doc/conf.py docs/_ext/roles.py doc/gallery/plot.py galleries/plot_types/bar.py tutorials/intro.py docs_src/a.py
    """,
    "changelog": """
        CHANGELOG.md CHANGES.rst HISTORY.md History.md NEWS.txt changelog packages/core/CHANGELOG.md docs/news.rst
        changelog/1234.bugfix.rst changelog.d/a.md .changeset/odd-cats.md docs/releases/4.1.txt docs/releases/index.txt
        doc/whats-new.rst docs/whatsnew/5.0.rst doc/api/prev_api_changes/a.rst doc/en/announce/release-5.4.0.rst
        docs/release-notes.md https://example.org/project/changelog.html
    """,
    "template": """
        .github/ISSUE_TEMPLATE/bug.md .github/ISSUE_TEMPLATE.md .github/pull_request_template.md
        PULL_REQUEST_TEMPLATE.md .gitlab/merge_request_templates/default.md
    """,
    None: """
        django/test/client.py django/core/management/commands/test.py src/flask/testing.py numpy/testing/utils.py
        sympy/testing/runtests.py sympy/ntheory/primetest.py starlette/testclient.py src/_pytest/fixtures.py
        src/_pytest/unittest.py django/template/base.py matplotlib/gridspec.py shop/history.py shop/changes/log.py
        src/main/java/com/example/demo/App.java src/com/example/App.java src/main/java/org/junit/RepeatedTest.java
        src/Contest.java src/latest.ts src/api/spec.ts testing/fake.go lib/rack/mock.rb lib/mock/agent.js
        README.md docs/testing.rst docs/topics/testing/index.txt docs/test/usage.md docs/tutorial/tests.rst
        docs/examples/quotes.rst examples/README.md docs/wcs/history.rst spec/protocol.md HOW_TO_RELEASE.md
        docs/ref/templates/api.txt https://example.org/tests/intro
    """,
}


@pytest.mark.parametrize("role", PATHS)
def test_a_path_shows_the_role_of_its_file(role):
    assert {path: file_role(path) for path in PATHS[role].split() if file_role(path) != role} == {}
