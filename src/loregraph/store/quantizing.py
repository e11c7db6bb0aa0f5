"""Every store keeps a vector as whole numbers from -127 to 127, so that all rank alike and a copy loses nothing."""

import numpy as np
from numpy.typing import NDArray

from loregraph.language.embeddings import Vectors


def quantized(vectors: Vectors) -> NDArray[np.int8]:
    scale = np.maximum(np.abs(vectors).max(axis=1, keepdims=True), 1e-12)
    small: NDArray[np.int8] = np.rint(vectors / scale * 127).astype(np.int8)
    return small
