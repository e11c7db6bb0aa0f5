"""Reads and writes the formats of RDF."""

import os
import re
from collections.abc import Iterable
from itertools import count
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from loregraph.areas.ontology.vocabulary import PREFIXES, shortened
from loregraph.engine.project import new_file
from loregraph.language.decoding import read_text
from loregraph.model import limits
from loregraph.model.errors import InvalidInput, NotFound, cause_of, needs_extra, quoted
from loregraph.model.ids import digest_of

try:
    import pyoxigraph as ox
except ImportError:
    raise needs_extra("RDF", "ontology") from None

_FORMATS = {
    ".ttl": ox.RdfFormat.TURTLE,
    ".nt": ox.RdfFormat.N_TRIPLES,
    ".rdf": ox.RdfFormat.RDF_XML,
    ".owl": ox.RdfFormat.RDF_XML,
    ".jsonld": ox.RdfFormat.JSON_LD,
}

_ADDRESSES = ("foaf:mbox", "foaf:homepage", "foaf:depiction", "rdfs:seeAlso", "schema:url", "schema:image")
"""Their values are places to look, and no things."""


class Text(NamedTuple):
    value: str
    form: str
    """`@language`, a datatype, or nothing."""


Statements = dict[str, dict[str, list[str | Text]]]
"""The values by predicate, by subject. IRIs have their usual prefixes, and a blank node starts with `_:`."""


def read(path: Path) -> Statements:
    if not os.path.isfile(path):
        raise NotFound(f"no file {quoted(path)}")
    try:
        text = read_text(path, limits.RDF_BYTES)
        format = _format_of(path)
        is_turtle = format == ox.RdfFormat.RDF_XML and re.match(r"(?i)\s*(?:[@#]|prefix\b)", text)  # as many an .owl is
        if format == ox.RdfFormat.RDF_XML and not is_turtle:
            _check_xml(text)
        base = f"urn:loregraph:file:{digest_of(str(path))}/"
        if not (found := parsed(text, ox.RdfFormat.TURTLE if is_turtle else format, base)):
            raise InvalidInput("it states nothing")
        return found
    except (OSError, InvalidInput) as error:
        raise InvalidInput(f"cannot read {quoted(path)}: {cause_of(error)}") from None


def _check_xml(text: str) -> None:
    """The parser of RDF takes a file that is cut off for a whole one."""
    try:
        root = ElementTree.fromstring(text)
    except ElementTree.ParseError as error:
        raise InvalidInput(str(error)) from None
    if root.tag.endswith("owl#}Ontology") and "ontologyIRI" in root.attrib:
        raise InvalidInput("it is OWL/XML; save it as Turtle or RDF/XML")


def parsed(text: str, format: ox.RdfFormat = ox.RdfFormat.TURTLE, base: str | None = None) -> Statements:
    """A blank node is named by the file and its place there, so that reading twice stores once."""
    found: Statements = {}
    names: dict[object, str] = {}
    blanks = (f"_:b{digest_of(base or '')}x{number}" for number in count())

    def name(term: object) -> str:
        if term not in names:
            if not isinstance(term, ox.NamedNode | ox.BlankNode):
                raise InvalidInput("it has a statement about a statement, which is not read")
            names[term] = shortened(term.value) if isinstance(term, ox.NamedNode) else next(blanks)
        return names[term]

    try:
        for subject, predicate, value, _ in ox.parse(text, format, base_iri=base):
            said = _text(value) if isinstance(value, ox.Literal) else name(value)
            if isinstance(value, ox.NamedNode) and name(predicate) in _ADDRESSES:
                said = Text(value.value, "xsd:anyURI")
            found.setdefault(name(subject), {}).setdefault(name(predicate), []).append(said)
    except SyntaxError as error:
        place = f"line {error.lineno}, column {error.offset}: " if error.lineno else ""
        cause = re.sub(r"^Parser error (?:at|between) line \d+[^:]*: ", "", error.msg)
        raise InvalidInput(place + " ".join(cause.split())[:300]) from None
    return found


def _text(value: ox.Literal) -> Text:
    form = f"@{value.language}" if value.language else shortened(value.datatype.value)
    return Text(value.value, "" if form == "xsd:string" else form)


def written(lines: Iterable[str], format: ox.RdfFormat = ox.RdfFormat.TURTLE) -> bytes:
    triples = ox.parse("".join(lines), ox.RdfFormat.N_TRIPLES, lenient=True)
    return ox.serialize(triples, format=format, prefixes=PREFIXES) or b""


def write(path: Path, lines: Iterable[str]) -> None:
    content = written(lines, _format_of(path))
    with new_file(path, "export") as partial:
        partial.write_bytes(content)


def _format_of(path: Path) -> ox.RdfFormat:
    if path.suffix.lower() not in _FORMATS:
        raise InvalidInput(f"the name of an RDF file must end in one of {', '.join(_FORMATS)}")
    return _FORMATS[path.suffix.lower()]
