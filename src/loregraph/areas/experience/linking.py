"""Joins recorded episodes to their files, symbols and commits, whichever the graph gets first."""

from collections.abc import Mapping

from loregraph.areas.experience.action_logs import Log
from loregraph.areas.experience.paths import ProjectPaths
from loregraph.engine.lookups import with_living_ends
from loregraph.engine.write.wikilinks import inferred_edge
from loregraph.engine.write.writer import replace_derived
from loregraph.language.names import exact_key
from loregraph.model.filters import Filter
from loregraph.model.nodes import LIVING
from loregraph.store.protocol import Transaction


def link(tx: Transaction, paths: ProjectPaths, logs: Mapping[str, Log]) -> None:
    """It removes no edge to a file, since another worktree may have what this one lacks."""
    actions = [(id, one.action) for id, log in logs.items() for one in log]
    on_files = [(id, action) for id, action in actions if action.sort in ("read", "edit")]
    on_files += [(id, action._replace(subject=action.renamed_to)) for id, action in on_files if action.renamed_to]
    files = paths.files(tx, {action.subject for _, action in on_files})
    symbols = {
        (path, label.title): label.id
        for path in files.keys() & {action.subject for _, action in on_files if action.symbols}
        for label in tx.nodes.labels(Filter(origin="extracted", source=files[path].source, lifecycles=LIVING))
    }
    wanted = {(id, "undone_by", action.undone_by) for id, action in on_files if action.undone_by not in ("", id)}
    for id, action in on_files:
        if action.subject in files:
            ends = [files[action.subject].id, *(symbols.get((action.subject, name)) for name in action.symbols)]
            wanted |= {(id, "edited" if action.sort == "edit" else "read", end) for end in ends if end}
    wanted -= {(id, "read", end) for id, relation, end in wanted if relation == "edited"}
    for id, action in actions:
        keys = tx.nodes.keys_from(exact_key(action.commit), 2) if action.commit else []
        labels = [label for labels in tx.nodes.named(keys).values() for label in labels] if len(keys) == 1 else []
        wanted |= {(id, "committed", label.id) for label in labels if label.kind == "commit"}
    present = tx.edges.of(logs, "out", relations=["edited", "read", "committed", "undone_by"], origin="inferred")
    old = [
        edge
        for edge in present
        if edge.relation == "undone_by"
        or any((edge.from_id, r, edge.to_id) in wanted for r in (edge.relation, "edited"))
    ]
    replace_derived(tx, old, with_living_ends(tx, [inferred_edge(*ends) for ends in sorted(wanted)]))
