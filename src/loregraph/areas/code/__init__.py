"""Source code: its symbols, and how they call and depend on each other."""

from loregraph.engine.manifest import Manifest, Reader
from loregraph.model.schema import Kind, Relation

_HERE = "loregraph.areas.code"
VERSION = 1
"""Of the facts, and of the edges that follow from them."""
RESOLVED = "resolved"
"""The records of what each file's edges rest on."""
RESOLVED_RELATIONS = ("calls", "references", "imports", "inherits", "overrides")

LANGUAGES = {
    ending: language
    for language, endings in {
        "python:Python": ".py .pyi",
        "javascript:JavaScript": ".js .jsx .mjs .cjs",
        "javascript:TypeScript": ".ts .mts .cts",
        "javascript:Tsx": ".tsx",
        "go:Go": ".go",
        "rust:Rust": ".rs",
        "java:Java": ".java",
        "c:C": ".c",
        "c:Cpp": ".h .cc .cpp .cxx .hh .hpp .hxx",
        "csharp:CSharp": ".cs",
        "ruby:Ruby": ".rb .rake",
    }.items()
    for ending in endings.split()
}
"""The module and class in `languages` for each ending."""
_PART = "(?:function|method|class|module|code)"
_ASKED_FOR = rf"(?:which|what) {_PART}|{_PART} (?:that|which)|where (?:do we|is .* (?:defined|implemented|handled))"


def _kind(name: str, description: str, parent: str | None, aliases: str = "", aligned: str = "") -> Kind:
    kind = Kind(name, description, parent, markdown=False, plentiful=True, indexing=f"{_HERE}.indexing")
    return kind._replace(aliases=aliases, aligned=aligned, asked_for=_ASKED_FOR)


MANIFEST = Manifest(
    kinds=(
        _kind("code", "A source file, or a symbol in one.", None, aligned="schema:SoftwareSourceCode"),
        _kind("file", "A source file, whose body is the code outside its symbols.", "code", aliases="module script"),
        _kind("symbol", "Something that code defines.", "code"),
        _kind("function", "A function that belongs to no class.", "symbol", aliases="func fn"),
        _kind("method", "A function that belongs to a class or object.", "symbol"),
        _kind(
            "class",
            "A class, or a type like one: an interface, struct, trait, enum or Ruby module.",
            "symbol",
            aliases="struct interface",
        ),
    ),
    relations=(
        Relation("calls", "It may call the target.", managed=True, aliases="invokes"),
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
    ),
    readers=(
        Reader("source code", f"{_HERE}.reading:read", tuple(LANGUAGES), VERSION, alone=True),
        Reader(
            "a project's settings",
            f"{_HERE}.settings:read",
            (),
            VERSION,
            names=r"[tj]sconfig(\..+)?\.json|package\.json|go\.mod|Cargo\.toml",
        ),
    ),
    resolve=f"{_HERE}.resolving.run:resolve",
)
