"""Tells from a file's path whether it is a test, an example, a changelog or a template."""

import re
from functools import lru_cache

FILE_ROLE = "file_role"
"""The prop that holds the role of a file, on its node and on its symbols. Ordinary source and manuals have none."""
TEST, EXAMPLE, CHANGELOG, TEMPLATE = "test", "example", "changelog", "template"

_DOCUMENT = r"(?i)://|\.(?:md|markdown|mdx|te?xt|rst|pdf|docx|epub|x?html?)$|/[^/.]*$"
_MANUAL = r"/(?:docs?|documentation|website)/"
# Below these, folders name a package, as in com/example or org/springframework/test.
_PACKAGE = r"(?<=/src/main/java/).*|(?<=[mM]ain/kotlin/|/main/scala/).*|(?<=/com/)example/|(?<=/org/)example/"

_Table = tuple[tuple[str, str], ...]
"""Patterns with their roles. A pattern sees the path with "/" before it, and the first that matches decides."""
_CODE: _Table = (
    (r"(?i)/(?:tests|__tests__|__mocks__|test[_-]?(?:data|suite|helpers|examples))/", TEST),
    (r"(?i)/(?:unit|integration|functional|e2e|js)[_-]?tests?/|^/t/", TEST),
    (r"/(?:test_[^/]*|tests\.(?:py|rs)|conftest\.py|[^/]+_tests?\.py|[^/]+_spec\.rb|[^/]+\.bats)$", TEST),
    (r"[_.-](?:test|unittest)\.(?!py)\w+$|[.-](?:spec|test-d|e2e|cy|bench)\.[cm]?[jt]sx?$", TEST),
    (r"[a-z0-9](?:Tests?\.(?:kt|scala|swift|php)|(?:Spec|Suite)\.scala)$|(?<!/Sources)/\w+Tests/.*\.swift$", TEST),
    (r"[a-z0-9]Tests?\.(?:java|cs)$|\.(?:\w*Tests?|Specs|Benchmarks?)/|/src/(?:test|\w+Test)[A-Za-z]*/", TEST),
    # In a Python package, "test" and "testing" hold the helpers that it offers to its users, as django.test does.
    (r"(?i)^/test/|/test/.*\.(?!pyi?$)\w+$|^/testing/.*\.(?!go$)\w+$|^/specs?/.*\.(?:rb|[jt]sx?)$|/spec/.*\.rb$", TEST),
    (r"(?i)/(?:_*fixtures_*|mocks|benchmarks|benches|asv_bench)/|^/(?:bench|benchmark|e2e|cypress|fuzz)/", TEST),
    (r"(?i)/_?(?:examples?|samples|demos?|tutorials|docs_src)/|^/(?:sample|tutorial|galler(?:y|ies))/", EXAMPLE),
    (r"(?i)^/(?:docs?|documentation)/|/docs?/(?:source/)?conf\.py$|\.(?:samples?|examples?)/", EXAMPLE),
)
_DOCUMENTS: _Table = (
    (r"(?i)/(?:issue|pull_request|merge_request|discussion)_templates?(?:/|\.\w+$|$)", TEMPLATE),
    # A manual's chapter on testing is no test, nor is a page of a site.
    (rf"(?i)^(?:(?!{_MANUAL}|://).)*/(?:tests?|__tests__|test[_-]?data|_*fixtures_*|\w+\.tests)/|^/testing/", TEST),
    (r"(?i)/(?:change[_-]?logs?|changes|release[_-]?notes|what-?s[_-]?new)(?:[_.-]v?[\d.x]+)?(?:\.\w+)?$", CHANGELOG),
    (
        rf"(?i)(?:^/|{_MANUAL})(?:history|news|releases)(?:\.\w+)?$|/(?-i:HISTORY|History|NEWS|RELEASES)\b[^/]*$",
        CHANGELOG,
    ),
    (r"(?i)/(?:change[_-]?logs?(?:\.d)?|\.changesets?|news(?:\.d|fragments)|upcoming_changes)/|^/changes/", CHANGELOG),
    (r"(?i)/(?:release[_-]?notes|what-?s[_-]?new)/|/(?:releases?|changes|news)/(?:v?\d|index\.)[^/]*$", CHANGELOG),
    (rf"(?i){_MANUAL}(?:[^/]+/)?(?:releases|(?:\w+_)?(?:changes|whats_new))/|/release-v?\d[^/]*$", CHANGELOG),
)


@lru_cache(maxsize=4096)
def file_role(path: str) -> str | None:
    """Returns the role of the file at a path within its project, or None for ordinary source and manuals."""
    path = f"/{path}"
    if re.search(_DOCUMENT, path):
        table = _DOCUMENTS
    else:
        table, path = _CODE, re.sub(_PACKAGE, "", path)
    return next((role for pattern, role in table if re.search(pattern, path)), None)


def role_props(path: str) -> dict[str, str]:
    """Returns the props that give a file's node its role."""
    role = file_role(path)
    return {FILE_ROLE: role} if role else {}
