"""An overview of the code. It is worked out when asked for, so that an ingest after an edit need not."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import networkx
import numpy as np

from loregraph.areas.code import RESOLVED_RELATIONS
from loregraph.areas.code.impact import is_test
from loregraph.areas.code.results import Central, CodeMap, Community, Cycle
from loregraph.engine.core import Engine
from loregraph.engine.ingest.roots import registered
from loregraph.model import checks
from loregraph.model.filters import Filter
from loregraph.model.nodes import Edge

_DAMPING = 0.85
_ROUNDS = 60
_STARTS_TRIED = 20


def code_map(engine: Engine, root: str | None, limit: int) -> CodeMap:
    with engine.store.read() as tx:
        if root is not None:
            checks.one_of("root", root, [known.name for known in registered(engine, tx)])
        labels = tx.nodes.labels(Filter(kinds=engine.schema.with_subkinds(["code"])))
        sources = {label.id: label.source for label in labels if label.source and root in (None, label.source.root)}
        several = len({source.root for source in sources.values()}) > 1
        files = {id: str(source) if several else source.path for id, source in sources.items()}
        edges = [edge for edge in tx.edges.having(RESOLVED_RELATIONS) if edge.from_id in files and edge.to_id in files]
        edges.sort(key=lambda edge: edge.id)  # so that the same code gives the same map
        tests = {file for file in set(files.values()) if is_test(file)}
        uses = [e for e in edges if e.relation != "imports" and e.from_id != e.to_id and files[e.from_id] not in tests]
        scores = pagerank(sorted(files), uses)
        symbols = {label.id for label in labels if label.parent and label.id in files}
        used = {edge.to_id for edge in uses} & symbols
        best = sorted(used, key=lambda id: (-scores[id], id))[:limit]
        nodes = tx.nodes.get(best)
    weights = defaultdict[str, float](float)
    for id, file in files.items():
        weights[file] += scores[id]
    return CodeMap(
        files=len(weights),
        symbols=len(symbols),
        communities=_communities(edges, files, weights, limit),
        central=[Central(nodes[id], scores[id]) for id in best],
        cycles=_cycles(edges, files)[:limit],
    )


def pagerank(ids: Sequence[str], edges: Sequence[Edge]) -> dict[str, float]:
    """With each edge weighed by its confidence. The scores have a mean of 1."""
    place, count = {id: at for at, id in enumerate(ids)}, len(ids)
    starts = np.array([place[edge.from_id] for edge in edges], dtype=int)
    ends = np.array([place[edge.to_id] for edge in edges], dtype=int)
    weights = np.array([edge.confidence for edge in edges])
    shares = weights / np.bincount(starts, weights, count)[starts]
    scores = np.ones(count)
    for _ in range(_ROUNDS if count else 0):
        passed = _DAMPING * np.bincount(ends, scores[starts] * shares, count)
        scores = passed + (count - passed.sum()) / count
    return dict(zip(ids, scores.tolist(), strict=True))


def _communities(
    edges: Sequence[Edge], files: Mapping[str, str], weights: Mapping[str, float], limit: int
) -> list[Community]:
    ties = Counter(tuple(sorted((files[edge.from_id], files[edge.to_id]))) for edge in edges)
    network = networkx.Graph()
    # The root keeps a pair of files with hundreds of edges from outweighing all else.
    network.add_weighted_edges_from((a, b, count**0.5) for (a, b), count in sorted(ties.items()) if a != b)
    groups = networkx.community.louvain_communities(network, seed=0) if network else []
    ordered = [sorted(group, key=lambda file: (-weights[file], file)) for group in groups]
    ordered.sort(key=lambda group: (-len(group), group))
    return [Community(_name(group), len(group), group[:limit]) for group in ordered[:limit]]


def _name(files: Sequence[str]) -> str:
    """The deepest folder that holds most of the files, with its largest subfolders if they are not all in it."""
    folders = Counter(
        "/".join(parts[:depth]) for parts in (f.split("/") for f in files) for depth in range(1, len(parts))
    )
    main = max((folder for folder, count in folders.items() if 2 * count > len(files)), key=len, default="")
    inside = [
        folder
        for folder, count in folders.most_common()
        if posixpath.dirname(folder) == main and 6 * count > len(files)
    ]
    return (main or ".") + f" ({', '.join(map(posixpath.basename, inside[:3]))})" * bool(inside)


def _cycles(edges: Sequence[Edge], files: Mapping[str, str]) -> list[Cycle]:
    """Of the imports that run when a file is loaded."""
    at_once = (edge for edge in edges if edge.relation == "imports" and not edge.props.get("deferred"))
    network = networkx.DiGraph(sorted((files[edge.from_id], files[edge.to_id]) for edge in at_once))
    cycles = []
    for tangle in (sorted(group) for group in networkx.strongly_connected_components(network) if len(group) > 1):
        rounds = (
            [start, *networkx.shortest_path(network, following, start)[:-1]]
            for start in tangle[:_STARTS_TRIED]
            for following in sorted(set(network[start]).intersection(tangle))
        )
        cycles.append(Cycle(min(rounds, key=len), len(tangle)))
    return sorted(cycles, key=lambda cycle: (-cycle.size, cycle.files))
