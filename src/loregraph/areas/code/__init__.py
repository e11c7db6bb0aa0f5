"""Source code: its symbols, and how they call and depend on each other."""

from typing import TYPE_CHECKING

from loregraph.engine.manifest import Handlers, Lane, Manifest, Reader
from loregraph.model.frozen import replace
from loregraph.model.lazy import lazy
from loregraph.model.schema import Kind, Relation, Retrieval, Voice

if TYPE_CHECKING:
    import loregraph.areas.code.history.indexing
    import loregraph.areas.code.history.reading
    import loregraph.areas.code.history.retrieval
    import loregraph.areas.code.resolving.run
    import loregraph.areas.code.texts.selection
    from loregraph.areas.code import forgetting, identity, indexing, quoting, reading, retrieval, settings, upgrading

VERSION = 3
"""Of the facts, and of the edges that follow from them."""
RESOLVED = "resolved"
"""The records of what each file's edges rest on."""
RESOLVED_RELATIONS = ("calls", "references", "imports", "inherits", "overrides")
CONFIG = "config"
"""The role and the lane of the project's text files that are not source code."""
LANES = ("code", "test", "example", CONFIG)
"""Those of files and symbols."""
FORMAT = "format"
"""The prop that a text file has, and a file with symbols has not."""
COMMIT = "commit"
HISTORY = "history"
"""The lane of commits."""
TOUCHES = "touches"
"""The relation from a commit to a file that it changed, as that is named today."""
REVERTS = "reverts"
LOGS = "commit log"
"""The records of what has been read of each root's history."""
FILE_KINDS = ("file", "article", "skill")
"""The kinds whose nodes stand for a whole file."""

LANGUAGES = {
    ending: language
    for language, endings in {
        "Python": ".py .pyi",
        "JavaScript": ".js .jsx .mjs .cjs",
        "TypeScript": ".ts .mts .cts",
        "Tsx": ".tsx",
        "Go": ".go",
        "Rust": ".rs",
        "Java": ".java",
        "C": ".c",
        "Cpp": ".h .cc .cpp .cxx .hh .hpp .hxx",
        "CSharp": ".cs",
        "Ruby": ".rb .rake",
        "Shell": ".sh .bash .ksh",
        "Zsh": ".zsh",
        "Bats": ".bats",
        "Kotlin": ".kt .kts",
        "Php": ".php .phtml",
        "Swift": ".swift",
        "Scala": ".scala .sc .sbt",
        "Vue": ".vue",
        "Svelte": ".svelte",
    }.items()
    for ending in endings.split()
}
"""The name of each ending's class in `languages`."""
_PART = "(?:function|method|class|module|code)"
_ASKED_FOR = (
    rf"(?:which|what) {_PART}|{_PART} (?:that|which)|in the code|implement(?:ation|ed)|source code"
    r"|where (?:do we|does|the|an?|(?:is|are) .* (?:\w+ed|built|made|set))"
    r"|what (?!is |was |does |has |happens )\w+s (?:the|an?|if|whether|which|how)"  # as in "what decides whether"
)
_OF_A_VALUE = r"constants?|value of|where (?:is|are) .* (?:set|defined)"
_STAGE = "(?:dev|tests?|docs?|prod|ci|lint|base)"
_RETRIEVER = lazy(lambda: retrieval.CodeRetriever)
_QUOTER = lazy(lambda: quoting.CodeQuoter)
_HANDLERS = Handlers(indexing=lazy(lambda: indexing))


def _kind(name: str, description: str, parent: str | None, aliases: str = "", aligned: str = "") -> Kind:
    kind = Kind(name, description, parent, markdown=False, handlers=_HANDLERS, quoter=_QUOTER)
    kind = replace(kind, lane="code", role_lanes=("test", "example", CONFIG))
    return replace(kind, aliases=aliases, aligned=aligned, retrieval=Retrieval(asked_for=_ASKED_FOR))


MANIFEST = Manifest(
    kinds=(
        _kind("code", "A source file, or a symbol in one.", None, aligned="schema:SoftwareSourceCode"),
        _kind(
            "file",
            "A source or text file, whose body is all but its symbols.",
            "code",
            aliases="module script",
        ),
        _kind("symbol", "Something that code defines.", "code"),
        _kind("function", "A function that belongs to no class.", "symbol", aliases="func fn"),
        _kind("method", "A function that belongs to a class or object.", "symbol"),
        replace(
            _kind("constant", "A named value that a file or class sets.", "symbol"),
            known_by_name=True,
            retrieval=Retrieval(asked_for=_OF_A_VALUE),
        ),
        replace(
            _kind(
                "class",
                "A class, or a type like one: an interface, struct, trait, enum or Ruby module.",
                "symbol",
                aliases="struct interface",
            ),
            has_unread_parts=True,
        ),
        Kind(
            COMMIT,
            "A commit of a git repository, with its message.",
            markdown=False,
            lane=HISTORY,
            background=True,
            voices=(Voice(0.8),),
            handlers=Handlers(indexing=lazy(lambda: loregraph.areas.code.history.indexing)),
            aligned="prov:Activity",
        ),
    ),
    file_id=lazy(lambda: identity.file_id),
    lanes=(
        *(Lane(name, static=True, gist=lazy(lambda: indexing.gist), retriever=_RETRIEVER) for name in LANES),
        Lane(
            HISTORY,
            static=True,
            retriever=lazy(lambda: loregraph.areas.code.history.retrieval.HistoryRetriever),
            is_passive=True,
        ),
    ),
    relations=(
        Relation(
            "calls",
            "It may call the target.",
            managed=True,
            aliases="invokes",
        ),
        Relation(
            "references",
            "It names the target without calling it, or reads it as a property.",
            managed=True,
            aliases="refers_to",
        ),
        Relation("imports", "The file imports the target.", managed=True, aliases="includes"),
        Relation(
            "inherits",
            "The class extends, implements, embeds or includes the target.",
            managed=True,
            aliases="extends inherits_from",
        ),
        Relation("overrides", "The method replaces the target in a subclass.", managed=True),
        Relation(
            TOUCHES,
            "The commit changed the file, perhaps under an earlier name.",
            managed=True,
            domain=COMMIT,
            structural=True,
        ),
        Relation(REVERTS, "The commit undoes the target.", managed=True, domain=COMMIT),
    ),
    readers=(
        Reader(
            "code", "source code", lazy(lambda: reading.read), tuple(LANGUAGES), VERSION, alone=True, for_projects=True
        ),
        Reader(
            "project-settings",
            "a project's settings",
            lazy(lambda: settings.read),
            (),
            VERSION,
            names=r"[tj]sconfig(\..+)?\.json|package\.json|go\.mod|Cargo\.toml",
            for_projects=True,
        ),
        Reader(
            "text",
            "a text file",
            lazy(lambda: reading.read),
            (".json", ".html", ".htm", ".xhtml"),
            VERSION,
            alone=True,
            names=rf"(?:CMakeLists|robots|(?:{_STAGE}[_-])?(?:requirements|constraints)(?:[_.-]{_STAGE})?)\.txt",
            fallback=True,
            declines=lazy(lambda: loregraph.areas.code.texts.selection.declines),
            for_projects=True,
        ),
    ),
    worktree_records=(RESOLVED,),
    root_records=(LOGS,),
    read_repository=lazy(lambda: loregraph.areas.code.history.reading.read),
    resolve=lazy(lambda: loregraph.areas.code.resolving.run.resolve),
    upgrade=lazy(lambda: upgrading.mark_inline_tests),
    redact=lazy(lambda: forgetting.redact),
    on_forget=lazy(lambda: forgetting.on_forget),
)
