"""Keeps the garbage collector out of bulk work."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_OBJECTS_BETWEEN_COLLECTIONS = 2_000_000


@contextmanager
def seldom_collecting() -> Iterator[None]:
    """Such work makes many objects and no cycles, and the collector would walk each batch again and again."""
    usual = gc.get_threshold()
    if not 0 < usual[0] < _OBJECTS_BETWEEN_COLLECTIONS:  # the program has chosen, or other such work is running
        yield
        return
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*usual)
