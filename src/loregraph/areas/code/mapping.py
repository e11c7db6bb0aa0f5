"""An overview of the code. It is worked out when asked for, so that an ingest after an edit need not."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import networkx
import numpy as np

from loregraph.areas.code import FORMAT, RESOLVED_RELATIONS
from loregraph.areas.code.results import Central, CodeMap, Community, Cycle
from loregraph.areas.code.texts.syntax import SYNTAXES
from loregraph.engine.core import Engine
from loregraph.engine.sources.roots import registered
from loregraph.language.roles import FILE_ROLE, TEST
from loregraph.model import checks
from loregraph.model.filters import Filter
from loregraph.model.nodes import Edge
from loregraph.system.graph_algorithms import Network, communities, network_of, pagerank

_STARTS_TRIED = 20


def code_map(engine: Engine, root: str | None, limit: int) -> CodeMap:
    with engine.store.read() as tx:
        if root is not None:
            checks.one_of("root", root, [known.name for known in registered(engine, tx)])
        labels = tx.nodes.labels(Filter(kinds=engine.schema.with_subkinds(["code"])))
        texts = set(tx.nodes.ids(Filter(origin="extracted", props=((FORMAT, tuple(SYNTAXES)),))))
        labels = [label for label in labels if label.id not in texts]
        sources = {label.id: label.source for label in labels if label.source and root in (None, label.source.root)}
        several = len({source.root for source in sources.values()}) > 1
        files = {id: str(source) if several else source.path for id, source in sources.items()}
        edges = [edge for edge in tx.edges.having(RESOLVED_RELATIONS) if edge.from_id in files and edge.to_id in files]
        edges.sort(key=lambda edge: edge.id)  # so that the same code gives the same map
        tests = set(tx.nodes.ids(Filter(origin="extracted", props=((FILE_ROLE, (TEST,)),))))
        constants = {label.id for label in labels if label.kind == "constant"}
        uses = [e for e in edges if e.relation != "imports" and e.from_id != e.to_id and e.from_id not in tests]
        uses = [edge for edge in uses if edge.to_id not in constants]
        scores = dict(zip(ids := sorted(files), pagerank(_network(ids, uses)).tolist(), strict=True))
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


def _network(ids: Sequence[str], edges: Sequence[Edge]) -> Network:
    return network_of(ids, ((e.from_id, e.relation, e.to_id, e.origin, e.confidence) for e in edges))


def _communities(
    edges: Sequence[Edge], files: Mapping[str, str], weights: Mapping[str, float], limit: int
) -> list[Community]:
    names = sorted(weights)
    places = {name: at for at, name in enumerate(names)}
    owners = np.array([places[file] for file in files.values()], dtype=np.int64)
    groups = communities(_network(list(files), edges).merged(owners, len(names)))
    ordered = [sorted((names[at] for at in group), key=lambda file: (-weights[file], file)) for group in groups]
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
