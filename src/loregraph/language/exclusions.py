"""Tells the files that nobody in a project writes or reads: by their paths, and by how their text begins."""

import re

LOCK_FILE, MINIFIED, VENDORED, GENERATED = "it is a lock file", "it is minified", "it is vendored", "it is generated"
DATA, TRANSLATION = "it is data", "it is a translation"
HIDDEN, UNKNOWN = "it is hidden, and git does not track it", "its format is unknown, and it is in no repository"
BINARY, SECRETS = "it is binary, or a picture", "files of this name hold secrets"
LABELS = {
    BINARY: "binary",
    SECRETS: "secrets",
    LOCK_FILE: "lock files",
    MINIFIED: "minified",
    VENDORED: "vendored",
    GENERATED: "generated",
    DATA: "data",
    TRANSLATION: "translations",
    HIDDEN: "hidden",
    UNKNOWN: "unknown formats",
}
"""Each reason to leave a file out, with a word for it in a summary."""

_LOCK_FILES = (
    r"[.-]lock(?:\.(?:json|ya?ml|hcl|toml))?$|\.lock(?:b|file)$|/(?:go(?:\.work)?\.sum|npm-shrinkwrap\.json)$"
    r"|/(?:Package\.resolved|Cartfile\.resolved|pylock\.(?:[\w-]+\.)?toml|shrinkwrap\.yaml)$"
)
_MINIFIED = r"\.min\.\w+$|-min\.(?:js|css)$|\.(?:[cm]?js|css|ts)\.map$"
_GENERATED = (
    r"\.pb(?:\.gw|\.validate)?\.(?:go|cc|h|swift|dart|rs)$|_pb2(?:_grpc)?\.pyi?$|_pb\.(?:[jt]s|d\.ts|rb)$"
    r"|\.(?:generated|gen)\.\w+$|\.(?:g|freezed)\.dart$|\.(?:[Dd]esigner|g)\.cs$|/zz_generated[^/]*$|/__generated__/"
    r"|\.(?:snap|pbxproj|xcscheme|xcworkspacedata|tsbuildinfo|iml)$|/\.idea/|/\.pnp\.[^/]*$|/(?:gradlew|mvnw)(?:\.\w+)?$"
    r"|/PKG-INFO$"
)
_VENDORED = (
    r"(?i)/(?:_vendor|vendored|bower_components|jspm_packages|site-packages|(?-i:Pods|Godeps)|\.yarn)/"
    r"|^/(?:(?:lib/)?vendor|(?:(?:src|lib)/)?(?:third|3rd)[_-]?party)/"
    r"|/(?:static|assets|public|js|javascripts?|css|scss|stylesheets|libs?|wwwroot)/(?:vendors?|third[_-]?party)/"
    r"|/vendor/(?:bundle|composer|[\w-]+\.(?:com|org|io|in|net|dev))/|/vendor/modules\.txt$|/wwwroot/lib/"
    r"|/(?:jquery(?:[.-]ui|\.slim)?|modernizr|bootstrap\.bundle|underscore(?=-))(?:-\d[\d.]*)?\.js$"
    r"|/bootstrap(?:-[\d.]+)?/(?:dist|js|css)/|/(?:bootstrap|normalize|font-?awesome|jquery-ui)(?:-\d[\d.]*)?\.css$"
)
_NOTICE = (
    r"(?im)^[ \t]*(?://+|#+|/?\*+|--|;+|%+|<!--|\.\\\"|\"\"\")[ \t!*]*(?:"
    r"@generated\b|<auto-?generated"
    r"|(?:code |file )?(?:auto-?|automatically )?generated\b.{0,200}\bdo not (?:edit|modify)"
    r"|(?:warning:? |note:? )?(?:do not (?:edit|modify)\W+)?this (?:file|code) (?:is|was|has been) "
    r"(?:auto-?|automatically |@)generated\b(?! from the current state of the database)"  # the schema of Rails
    r"|do not (?:edit|modify)\b.{0,60}\bgenerated\b"
    r"|this (?:file|code) (?:is|was) generated\b.{0,200}\bdo not (?:edit|modify))"
)
_COMMENTS = r'(?:\s+|/\*(?s:.*?)(?:\*/|\Z)|<!--(?s:.*?)-->|(?://|#|--|;|%|\.\\"|<\?).*|"""(?s:.*?)""")*+'
_HEAD = 3000  # characters, which leave room for a licence above the notice
_LONGEST_MEAN_LINE = 300


def is_vendored(path: str) -> bool:
    """Whether the path is where projects keep copies of other people's code.

    An `app/vendor` may be about vendors, and a `src/vendor` is built, changed and called with the rest of `src`.
    """
    return re.search(_VENDORED, f"/{path}") is not None


def made_by_tool(path: str) -> str:
    """Returns the reason to leave out a file whose name shows that a tool wrote it, or nothing."""
    path = f"/{path}"
    for pattern, reason in ((_LOCK_FILES, LOCK_FILE), (_MINIFIED, MINIFIED), (_GENERATED, GENERATED)):
        if re.search(pattern, path):
            return reason
    return ""


def is_minified(text: str) -> bool:
    return len(text) > max(_HEAD, _LONGEST_MEAN_LINE * (text.count("\n") + 1))


def says_it_is_generated(text: str) -> bool:
    """Only the comments before the first code count, since a generator has its notice in a string."""
    head = re.match(_COMMENTS, text[:_HEAD])
    return head is not None and re.search(_NOTICE, head[0]) is not None
