"""Presents edges and anchors."""

from loregraph.model.nodes import Edge, is_concluded
from loregraph.model.results import Anchor, Anchored, Related
from loregraph.surfaces.text import Output
from loregraph.surfaces.text.wording import anchored, label, state


def edge(output: Output, found: Edge) -> None:
    output.say(f"{found.from_id} {found.relation} {found.to_id}{' (ended)' if found.valid_to else ''}")


def anchors(output: Output, found: list[Anchor]) -> None:
    rows = ((state(anchor), anchor.target.id, label(anchor.target)) for anchor in found)
    output.table(("state", "id", "target"), rows, empty="no anchors")


def diffs(output: Output, found: list[Anchor]) -> None:
    for anchor in found:
        if anchor.diff:
            output.say(f"\n{label(anchor.target)}\n{anchor.diff}")


def dropped(output: Output, confirmed: list[Anchor]) -> None:
    gone = [label(anchor.target) for anchor in confirmed if anchor.state == "gone"]
    if gone:
        output.tell(f"it is no longer about {', '.join(gone)}; to anchor it anew, update what it is about")


def related(output: Output, found: Related) -> None:
    """A row for each edge, read from the end that is nearer to the start."""
    nodes = {node.id: (place, node) for place, node in enumerate(found.nodes)}
    rows = []
    for edge in found.edges:
        near, far = sorted((edge.from_id, edge.to_id), key=lambda id: nodes[id][0])
        arrow = f"{edge.relation} ->" if near == edge.from_id else f"<- {edge.relation}"
        rows.append((near, arrow + " (concluded)" * is_concluded(edge), far, label(nodes[far][1])))
    output.table(("node", "edge", "other", "title"), rows, empty="no edges")


def stale(output: Output, found: list[Anchored]) -> None:
    output.table(("id", "title", "about"), map(anchored, found), empty="nothing is stale, as of the last ingest")
