"""Every store keeps a vector as whole numbers from -127 to 127, so that all rank alike and a copy loses nothing."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from loregraph.language.embeddings import Vectors


def quantized(vectors: Vectors) -> NDArray[np.int8]:
    scale = np.maximum(np.abs(vectors).max(axis=1, keepdims=True), 1e-12)
    small: NDArray[np.int8] = np.rint(vectors / scale * 127).astype(np.int8)
    return small


def by_node(rows: Sequence[tuple[str, bytes | None]], form: str) -> dict[str, Vectors]:
    """Takes each passage's node and stored vector. `form` is numpy's name for the numbers in that."""
    lacking = {id for id, stored in rows if stored is None}
    kept = [(id, stored) for id, stored in rows if stored is not None and id not in lacking]
    if not kept:
        return {}
    matrix = np.frombuffer(b"".join(stored for _, stored in kept), form).reshape(len(kept), -1).astype(np.float32)
    matrix /= np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1e-12)
    ends = {id: end for end, (id, _) in enumerate(kept, 1)}
    return {id: matrix[start:end] for (id, end), start in zip(ends.items(), [0, *ends.values()], strict=False)}
