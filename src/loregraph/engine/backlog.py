"""Works through the passages that lack a vector, beside any other process that does the same."""

from collections.abc import Callable, Collection

from loregraph.engine.spaces import Encoder, Space
from loregraph.language.embeddings import Vectors
from loregraph.store.protocol import Store


def fill_lanes(
    store: Store,
    encoder: Encoder,
    space: Space,
    lanes: Collection[str],
    per_write: int,
    advance: Callable[[int], None],
    *,
    wait: bool,
) -> None:
    """Embeds the lanes' passages, newest first, and tells `advance` how many each batch had.

    When another process turns out to be at the same passages, it leaps ahead of that one.
    """
    before, leapt = None, False
    while True:
        with store.read() as tx:
            sizes, counts = tx.passages.lanes(), tx.vectors.counts()
            missing = sum(sizes[lane][0] - counts.get((space.id, lane), 0) for lane in lanes if lane in sizes)
            ids = tx.vectors.pending(space.id, lanes, before, min(missing, per_write)) if missing > 0 else []
        if not ids:
            if not leapt:
                return
            before, leapt = None, False
            continue
        batches: list[tuple[list[int], Vectors]] = []
        for start in range(0, len(ids), encoder.batch):
            with store.read() as tx:
                passages = sorted(tx.passages.get(ids[start : start + encoder.batch]), key=lambda found: -found.id)
            if passages:
                batches.append(([passage.id for passage in passages], encoder.of_passages(passages, space)))
                advance(len(passages))
        before = ids[-1]
        if batches:
            with store.write(wait=wait) as tx:
                overtaken = bool(tx.vectors.similarity(space.id, batches[0][1][0], ids[:1]))
                for batch in batches:
                    tx.vectors.put(space.id, *batch)
            if overtaken:
                before, leapt = max(1, before - (missing - len(ids)) // 2), True
