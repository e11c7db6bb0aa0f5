"""What an agent is told of a file that it reads or edits."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from loregraph.areas.memory.turns import is_void
from loregraph.areas.memory.windows import Window, note_given, window_of
from loregraph.engine.core import Engine
from loregraph.engine.lookups import nodes_in, successions
from loregraph.engine.manifest import FileNote
from loregraph.engine.project import current_folder, project_folder
from loregraph.engine.retrieval.packer import Packer
from loregraph.engine.retrieval.quoter import quoter_for
from loregraph.engine.retrieval.reversals import likeliest_reversal, possible_reversals
from loregraph.engine.retrieval.statements import Related, Statements
from loregraph.engine.sources.roots import source_of
from loregraph.engine.write.anchors import anchor_edges, cautions_of
from loregraph.language.names import name_key
from loregraph.language.quoting import defused_line, quote_within
from loregraph.language.terms import query_terms
from loregraph.language.tokens import count_tokens
from loregraph.model.errors import Denied, Unavailable
from loregraph.model.filters import Filter
from loregraph.model.frozen import replace
from loregraph.model.ids import digest_of
from loregraph.model.nodes import INGESTED, Node, Source
from loregraph.model.results import Context
from loregraph.model.schema import Kind, Schema
from loregraph.store.protocol import Transaction
from loregraph.system.worktrees import in_main_worktree, linked_worktree_around

_MOST_NAMING = 500  # nodes that have the words of a file's name
_MOST_SYMBOLS = 2
_MOST_TOLD = 8  # notes; more than fit
_SHORTEST_QUOTATION = 25  # tokens; about a sentence
_LEAD = 100  # characters that are quoted before a file's name


def recall_file(engine: Engine, file: Path, budget: int, window: str | None = None, mark: str = "") -> Context:
    """Returns what is known of the file, apart from what that window has been given or pointed to.

    The window also gets the `mark`, by which the caller can tell next time that it need not ask.
    """
    path, notes = _notes_on(engine.seen_from(linked_worktree_around(file.parent)), file)
    if window is None or not (notes or mark):
        return _block(path, notes, budget)
    with suppress(Denied, Unavailable), engine.store.write() as tx:  # so that of parallel hooks, only one tells
        news = _without(notes, path, window, window_of(tx, window))
        found = _block(path, news, budget)
        if news or mark:
            passed_over = [digest_of(path, note.id) for note in news if note.id not in found.sources]
            note_given(tx, window, filter(None, [*found.sources, *passed_over, mark]))
        return found
    with engine.store.read() as tx:  # at worst, it is told again
        return _block(path, _without(notes, path, window, window_of(tx, window)), budget)


def told_kinds(schema: Schema) -> tuple[str, ...]:
    """Those that come into a context with the code that they are about. Nothing unreviewed does."""
    return tuple(kind.name for kind in schema.kinds.values() if kind.retrieval.accompanies)


def _without(notes: Sequence[FileNote], path: str, id: str, window: Window) -> list[FileNote]:
    """Until its first compaction, a conversation also knows what it has done itself."""
    given, is_whole = set(window.given), window.since == Window().since
    news = [note for note in notes if given.isdisjoint([note.id, digest_of(path, note.id)])]
    return [note for note in news if not (is_whole and note.conversation == id)]


def _notes_on(engine: Engine, file: Path) -> tuple[str, list[FileNote]]:
    """Returns the file's path in its project, and all that is known of it, the newest first."""
    with engine.store.read() as tx:
        source = source_of(engine, tx, file) or _unread_source(engine, file)
        if source is None:
            return "", []
        notes = list(_stated(tx, engine.schema, source, file))
    notes += [note for area in engine.manifests if area.file_notes for note in area.file_notes(engine, file)]
    return source.path, sorted(notes, key=lambda note: note.date, reverse=True)


def _unread_source(engine: Engine, file: Path) -> Source | None:
    """Notes can name the files of a project that has never been ingested."""
    project, in_main = project_folder(current_folder(), engine.settings.home), in_main_worktree(file)
    return Source("", in_main.relative_to(project).as_posix()) if in_main.is_relative_to(project) else None


def _stated(tx: Transaction, schema: Schema, source: Source, file: Path) -> Iterator[FileNote]:
    where = Filter(kinds=told_kinds(schema), origin="stated", without_prop=INGESTED)
    parts = {part.id: part for part in tx.nodes.labels(Filter(origin="extracted", source=source, lifecycles=None))}
    symbols: dict[str, list[str]] = {}
    for edge in anchor_edges(tx, parts, "in"):
        part = parts[edge.to_id]
        symbols.setdefault(edge.from_id, []).extend([part.title] if part.parent else [])
    named_at = _naming(tx, schema, where, source, file)
    nodes, replaced = _latest(tx, schema, nodes_in(tx, replace(where, ids=(*symbols, *named_at))))
    cautions = cautions_of(tx, schema, nodes)
    reversals = _reversals(tx, schema, nodes, file)
    yield from _later_notes(tx, schema, reversals.values(), {node.id for node in nodes})
    for node in nodes:
        ties = [f"caution: {caution}" for caution in cautions[node.id]]
        if symbols.get(node.id) and not ties:
            ties.append(f"about {', '.join(sorted(symbols[node.id])[:_MOST_SYMBOLS])}")
        if node.id in replaced:
            ties.append(f"supersedes {replaced[node.id]}")
        if node.id in reversals:
            ties.append(f"see the later {reversals[node.id].passage.node_id}")
        citation = " ".join([quoter_for(schema, node).byline(node), *(f"({tie})" for tie in ties)])
        yield FileNote(node.id, node.date, citation, _from(_text(node), named_at.get(node.id, 0)))


def _reversals(tx: Transaction, schema: Schema, nodes: list[Node], file: Path) -> dict[str, Related]:
    """Returns, for the newest nodes, the likeliest reversal. The file's own name is no common subject."""
    if not nodes:
        return {}
    statements = Statements(tx, schema, Filter(archived_kinds=("turn",)), {})
    newest = sorted((node for node in nodes if node.kind in statements.kinds), key=lambda node: node.date)[-_MOST_TOLD:]
    found = {}
    for passage in tx.passages.opening([node.id for node in newest], Filter(archived_kinds=("turn",))):
        if later := likeliest_reversal(possible_reversals(statements, passage, without=_terms_of(file))):
            found[passage.node_id] = later
    return found


def _terms_of(file: Path) -> list[str]:
    """Those of every end of its path, as a text may name it by any."""
    return query_terms(" ".join("/".join(file.parts[start:]) for start in range(len(file.parts))))


def _later_notes(tx: Transaction, schema: Schema, later: Iterable[Related], told: set[str]) -> Iterator[FileNote]:
    untold = {one.passage.node_id: one for one in later if one.passage.node_id not in told}
    for id, node in tx.nodes.get(untold).items():
        citation = f"{quoter_for(schema, node).byline(node)} ({untold[id].tie})"
        yield FileNote(id, node.date, citation, " ".join(untold[id].overlap.text.split()))


def _latest(tx: Transaction, schema: Schema, nodes: list[Node]) -> tuple[list[Node], dict[str, str]]:
    """Puts successors in the place of what they supersede. Also returns, by id, a node that each has replaced."""
    edges = successions(tx, [node.id for node in nodes])
    later = Filter(ids=tuple(edge.from_id for edge in edges), lifecycles=("active", "archived"), without_prop=INGESTED)
    successors = [node for node in nodes_in(tx, replace(later, origin="stated")) if _may_speak(schema, node)]
    ids = {node.id for node in successors}
    superseded = {edge.to_id for edge in edges if edge.from_id in ids}
    current = {node.id: node for node in (*nodes, *successors) if node.id not in superseded}
    holding = [node for node in current.values() if _holds(schema.kinds[node.kind], node)]
    return holding, {edge.from_id: edge.to_id for edge in edges}


def _may_speak(schema: Schema, node: Node) -> bool:
    return schema.kinds[node.kind].retrieval.authority >= 0 and not is_void(node)


def _holds(kind: Kind, node: Node) -> bool:
    """A successor may be of any kind, such as a turn."""
    if node.lifecycle != "active" and not kind.found_when_archived:
        return False
    return (
        not kind.retrieval.accompanies or kind.accompanies_code(node.status) or node.status in kind.retrieval.standing
    )


def _naming(tx: Transaction, schema: Schema, where: Filter, source: Source, file: Path) -> dict[str, int]:
    """Returns the nodes whose texts plainly name the file, each with the place where it does."""
    terms = query_terms(re.sub(r"\W", " ", file.name))
    lanes = {schema.kinds[kind].lane for kind in where.kinds or ()} if terms else set()
    ids = [
        id for lane in lanes for id in tx.passages.matching(terms, where, _MOST_NAMING, lane, every=True, newest=True)
    ]
    nodes = tx.nodes.get({passage.node_id for passage in tx.passages.get(ids)})
    if not nodes:
        return {}
    names = "|".join(map(re.escape, [file.as_posix(), str(source), *_names_of(tx, source)]))
    pattern = re.compile(rf"(?<![\w./\\@+-])(?:\./)?(?:{names})(?![\w/-]|\.\w)")
    return {id: found.start() for id, node in nodes.items() if (found := pattern.search(_text(node)))}


def _names_of(tx: Transaction, source: Source) -> Iterator[str]:
    """Yields its path, and each end of that which no other file shares. A word such as `build` is no name."""
    parts = source.path.split("/")
    key = name_key(parts[-1])
    namesakes = {label.source for label in tx.nodes.named([key]).get(key, ()) if label.lifecycle != "gone"}
    others = [f"/{other.path}" for other in namesakes if other and other != source]
    for start in range(len(parts)):
        name = "/".join(parts[start:])
        is_word = name.isalpha() and name.islower()
        if not is_word and (start == 0 or not any(other.endswith(f"/{name}") for other in others)):
            yield name


def _text(node: Node) -> str:
    """Most titles only repeat the start of the body."""
    body, title = " ".join(node.body.split()), node.title.removesuffix("…")
    return body if title in body else f"{node.title}: {body}".removesuffix(": ")


def _from(text: str, place: int) -> str:
    """Returns a long text from the sentence around a place, or from a few words before it."""
    if place <= _LEAD:
        return text
    sentence = text.rfind(". ", place - _LEAD, place)
    return "…" + text[sentence + 2 if sentence >= 0 else text.find(" ", place - _LEAD, place) + 1 or place :]


def _block(path: str, notes: Sequence[FileNote], budget: int) -> Context:
    """Gives as many as there is room for, each with an equal share of what the shorter ones leave."""
    packer, heading = Packer(budget), defused_line(f"[{path}] What is known of this file")
    room = packer.left - count_tokens(heading) - 1
    notes = notes if room > 0 else ()
    chosen, left = _chosen(notes, room)
    if len(chosen) < len(notes):
        chosen, left = _chosen(notes, room - count_tokens(_pointer(path, len(notes))) - 1)
    if not chosen:
        return Context("", 0, [], [])
    quotations = {}
    for done, note in enumerate(sorted(chosen, key=lambda note: len(note.text))):
        least = _least(note)
        quotations[note.id] = quote_within(note.text, least + left // (len(chosen) - done))
        left -= count_tokens(quotations[note.id]) - least
    packer.put("", heading)
    for note in chosen:
        packer.put("", f"{_citation(note)}\n{quotations[note.id]}")
    if len(chosen) < len(notes):
        packer.put("", _pointer(path, len(notes) - len(chosen)))
    text = packer.text()
    return Context(text, count_tokens(text), [note.id for note in chosen], [])


def _chosen(notes: Sequence[FileNote], room: int) -> tuple[list[FileNote], int]:
    """Returns those that fit with their shortest quotations, in their order, and the room that is left.

    What was last done to the file gets its place first, so that newer notes cannot crowd it out.
    """
    ids = set()
    for note in dict.fromkeys([*[note for note in notes if note.conversation][:1], *notes]):
        cost = count_tokens(_citation(note)) + _least(note) + 2
        if cost > room:
            break
        ids.add(note.id)
        room -= cost
    return [note for note in notes if note.id in ids], room


def _least(note: FileNote) -> int:
    return count_tokens(quote_within(note.text, _SHORTEST_QUOTATION))


def _citation(note: FileNote) -> str:
    return defused_line(f"[{note.id}] {note.citation}")


def _pointer(path: str, count: int) -> str:
    return defused_line(f"[note] {count} more; ask context about {path}")
