"""Documents, and the knowledge bases that are compiled from them."""

from typing import TYPE_CHECKING

from loregraph.engine.manifest import Chore, Handlers, Lane, Manifest, Reader
from loregraph.model.ids import digest_of
from loregraph.model.lazy import lazy
from loregraph.model.nodes import Source
from loregraph.model.schema import Kind, Relation, Retrieval

if TYPE_CHECKING:
    from loregraph.areas.library import articles, compiling, formats, quoting, retrieval, surveying

BASE, PROJECT = "knowledge_base", "project"
TEXT_ENDINGS = (".md", ".markdown", ".mdx", ".txt", ".text", ".rst", "readme", "changelog", "notes", "todo")
_ASKED_FOR = (
    r"(?:how do|can|should) (?:i|we)|(?:how|way) to|how (?:is|are) .* used|recommended"
    r"|(?:which|what) (?:version|release)"
)
_RETRIEVER = lazy(lambda: retrieval.DocumentRetriever)


def article_id(source: Source) -> str:
    return digest_of("article", source.root, source.path)


MANIFEST = Manifest(
    kinds=(
        Kind("document", "A longer piece of writing.", aliases="doc paper", aligned="bibo:Document foaf:Document"),
        Kind(
            "article",
            "A document that was read from a file or a URL.",
            parent="document",
            aligned="bibo:Article",
            quoter=lazy(lambda: quoting.ArticleQuoter),
            lane="manual",
            role_lanes=("test", "changelog", "template"),
            retrieval=Retrieval(asked_for=_ASKED_FOR),
        ),
        Kind("abstract", "The key sentences of an archived article.", parent="document"),
        Kind(BASE, "A named set of documents.", searchable=False, aligned="bibo:Collection"),
        Kind(
            "source",
            "Where an article comes from: its authors, date and DOI.",
            searchable=False,
            secondary=True,
            handlers=Handlers(derive=lazy(lambda: compiling.derive)),
        ),
        Kind(
            "claim",
            "Something that a document asserts.",
            secondary=True,
            handlers=Handlers(derive=lazy(lambda: compiling.derive)),
            cited=("type", "certainty"),
            aligned="schema:Claim",
        ),
        Kind("work", "A publication that a claim cites.", aligned="dcterms:BibliographicResource"),
    ),
    lanes=(
        Lane("manual", provisional=True, retriever=_RETRIEVER),
        Lane("changelog", static=True, retriever=_RETRIEVER),
        Lane("template", static=True, retriever=_RETRIEVER),
    ),
    relations=(
        Relation(
            "authored_by",
            "The target wrote it.",
            aliases="written_by created_by",
            aligned="dcterms:creator prov:wasAttributedTo",
        ),
        Relation("builds_on", "It rests on the target."),
        Relation("cites", "It cites the target.", aligned="bibo:cites"),
        Relation("compiled_from", "It was taken from the target source.", structural=True, aligned="dcterms:source"),
        Relation("exemplifies", "It is an example of the target.", aliases="example_of"),
    ),
    chores=(Chore("library", lazy(lambda: surveying.as_chore), "", 5),),
    file_id=article_id,
    readers=(
        Reader("article", "Markdown or plain text", lazy(lambda: articles.read), TEXT_ENDINGS),
        Reader("pdf", "a PDF", lazy(lambda: formats.read_pdf), (".pdf",), alone=True),
        Reader("docx", "a Word document", lazy(lambda: formats.read_docx), (".docx",), alone=True),
        Reader("epub", "an EPUB", lazy(lambda: formats.read_epub), (".epub",), alone=True),
        Reader(
            "html",
            "a web page with text of its own and no template tags",
            lazy(lambda: formats.read_html),
            (".html", ".htm", ".xhtml"),
            alone=True,
        ),
    ),
)
