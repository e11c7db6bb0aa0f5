"""Vue and Svelte files. Their scripts are parsed where they stand, and the markup is reduced to the names in it."""

import re
from collections.abc import Iterator
from typing import ClassVar

from tree_sitter import Node

from loregraph.areas.code import facts
from loregraph.areas.code.facts import ANY, CALL, FILE, OUTER, THIS
from loregraph.areas.code.languages.javascript import Tsx, TypeScript
from loregraph.areas.code.parsing.bindings import Bindings
from loregraph.areas.code.parsing.matching import Matches, nodes
from loregraph.areas.code.parsing.rules import parts, text
from loregraph.areas.code.parsing.scopes import Scopes

_BLOCK = re.compile(
    rb"""(?s)<!--.*?(?:-->|\Z)|<(?P<tag>script|style)(?P<attributes>\s(?:[^>"']|"[^"]*+"|'[^']*+'){0,500}+)?(?<!/)>"""
    rb"(?P<inside>.*?)(?:</(?P=tag)\s*>|\Z)"
)
_DATA = re.compile(rb"""\btype=["']?(?!module|\w+/(?:javascript|typescript|babel))\w|\blang=["']?coffee""")
_COMPONENT = re.compile(rb"<([A-Z][\w.]*|[a-z]\w*(?:-\w+)+)(?=[\s/>])")
_STRING = rb"""'[^'\n]*'|"[^"\n]*"|(?:`|\})(?:[^`${}]|\$(?!\{))*(?:`|\$\{)"""
_KEY = rb"[{,]\s*[\w$]+\s*:"
_NAME = re.compile(rb"%s|%s|(?<![\w$.#@])(?P<name>[A-Za-z_$][\w$]*(?:\.[A-Za-z_$][\w$]*)*)" % (_STRING, _KEY))
_WORD = re.compile(rb"[\w$]+")
_ARROW = re.compile(rb"(\([^()]{0,200}\)|(?<![\w$])[\w$]+)\s*=>")
_RESERVED = b"""
    abstract as async await break case catch class const continue debugger declare default delete do else enum export
    extends false finally for function if import in instanceof interface let module namespace new null of return static
    super switch this throw true try type typeof undefined using var void while with yield
"""


class _Component(TypeScript):
    expressions: ClassVar[re.Pattern[bytes]]
    """Finds the code in markup, as whichever of its groups has matched."""
    declarations: ClassVar[re.Pattern[bytes]]
    """Finds the variables that markup declares, likewise."""

    def code(self, source: bytes) -> bytes:
        scripts, markup = [], bytearray(source)
        for block in _BLOCK.finditer(source):
            markup[block.start() : block.end()] = b" " * len(block[0])
            if block["tag"] == b"script" and not _DATA.search(block["attributes"] or b""):
                scripts.append(block.span("inside"))
        code = bytearray(re.sub(rb"[^\n]", b" ", source))
        known = {word for start, end in scripts for word in _WORD.findall(source, start, end)}
        for start, name in self._names(bytes(markup), known.difference(_RESERVED.split())):
            code[start : start + len(name) + 1] = name + b";"
        edges = [0, *(edge for script in scripts for edge in script), len(source)]
        for start, end in zip(edges[::2], edges[1::2], strict=True):
            opening = b";{" if start else b"{"
            if code[start:end].strip():
                code[start : start + len(opening)], code[end - 1 : end] = opening, b"}"
            elif 0 < start < end:
                code[start : start + 1] = b";"
        for start, end in scripts:
            code[start:end] = source[start:end]
        return bytes(code)

    def _names(self, markup: bytes, known: set[bytes]) -> Iterator[tuple[int, bytes]]:
        """Each name that the markup takes from the scripts, with its place."""
        declared = [found for pattern in (self.declarations, _ARROW) for found in pattern.finditer(markup)]
        known = known.difference(word for found in declared for word in _WORD.findall(found[found.lastindex or 0]))
        for tag in _COMPONENT.finditer(markup):
            name = b"".join(word[:1].upper() + word[1:] for word in tag[1].split(b"-"))
            if name.partition(b".")[0] in known:
                yield tag.start(1), name.rstrip(b".")
        for expression in self.expressions.finditer(markup):
            for found in _NAME.finditer(markup, *expression.span(expression.lastindex or 0)):
                if found["name"] and found["name"].partition(b".")[0] in known:
                    yield found.start(), found["name"]

    def finish(self, scopes: Scopes, bindings: Bindings, found: Matches) -> None:
        super().finish(scopes, bindings, found)
        bindings.bind(FILE, OUTER + "default", [facts.definition("class", FILE)])  # the component is its file


class Vue(_Component):
    title = "vue"
    grammar = staticmethod(Tsx.grammar)
    queries = (*Tsx.queries, "components")
    expressions = re.compile(rb"""(?s)\{\{(.{0,2000}?)\}\}|\s(?:[@:]|v-(?!slot))[\w:.\[\]-]+=(?:"([^"]*)"|'([^']*)')""")
    declarations = re.compile(rb'\sv-for="([^"]*?)\s(?:in|of)\s|\s(?:#|v-slot|slot-scope)[\w:.-]*="([^"]*)"')

    def finish(self, scopes: Scopes, bindings: Bindings, found: Matches) -> None:
        super().finish(scopes, bindings, found)
        for options in nodes(found, "options"):
            offered = _join_options(scopes, bindings, options) if options.id in scopes.opened else []
            for template in nodes(found, "template"):
                bindings.bind(scopes.at(template.start_byte), ANY, offered)


class Svelte(_Component):
    title = "svelte"
    queries = (*TypeScript.queries, "components")
    expressions = re.compile(
        rb"\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+)\}|\s(?:use|transition|in|out|animate):([\w.]+)(?=[\s=|/>])"
    )
    declarations = re.compile(
        rb"\{#each\s[^\n]*?\sas\s([^(\n]*?)[(}]|\slet:(\w+)|\{@const\s([^=]*)=|\{#snippet\s([^)]*)\)"
        rb"|\{:(?:then|catch)\s([^}]*)"
    )


def _join_options(scopes: Scopes, bindings: Bindings, options: Node) -> list[str]:
    """Makes one `this` of a component's hooks, methods and computed values. Returns what its template can name."""
    component = scopes.chain(scopes.opened[options.id])
    offered = [f"{component} setup {CALL}"]
    for option in parts(options):
        name, value = text(option.child_by_field_name("key")), option.child_by_field_name("value")
        if value and name in ("methods", "computed") and value.id in scopes.opened:
            bindings.bind(key := scopes.opened[value.id], facts.EXTENDS, [component])
            offered.insert(0, scopes.chain(key))
        elif value and name == "watch":
            for definition in scopes.definitions:
                if definition.kind == "method" and value.start_byte < definition.node.start_byte < value.end_byte:
                    bindings.bind(definition.key, THIS, [component])
    return offered
