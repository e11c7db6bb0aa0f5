"""Lets each linked worktree see its own files in a graph whose stated knowledge is shared.

A worktree that has been read has a view in the store, which owns the roots that were read in it. For any other root it
follows the main view.
"""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import cast

from loregraph.engine.manifest import Manifest
from loregraph.model.schema import Schema
from loregraph.store.protocol import MAIN_VIEW, Store, Transaction
from loregraph.store.proxy import Proxy


def seen_from(store: Store, view: str, schema: Schema, manifests: Sequence[Manifest]) -> Store:
    """The store as one view reads it. Each write goes to the views that it concerns."""

    @contextmanager
    def read(*, wait: bool = True) -> Iterator[Transaction]:
        with store.read(wait=wait) as tx:
            yield tx.views.select(view) if view and tx.views else tx

    @contextmanager
    def write(*, wait: bool = True) -> Iterator[Transaction]:
        with store.write(wait=wait) as tx:
            if tx.views and tx.views.all():
                from loregraph.engine.worktrees.routing import Router

                yield Router(tx.views, schema, manifests).transaction(view)
            else:
                yield tx

    return cast(Store, Proxy(store, read=read, write=write))


def following_files(tx: Transaction) -> AbstractContextManager[None]:
    """Marks writes as the outcome of a change to files, which reach only the views that have those files."""
    marked: AbstractContextManager[None] = getattr(tx, "following_files", nullcontext)()
    return marked


def other_views(tx: Transaction) -> list[Transaction]:
    """The same write as each other view sees it. What is done in one is not repeated in the rest."""
    others: list[Transaction] = getattr(tx, "other_views", list)()
    return others


def main_view(tx: Transaction) -> Transaction:
    """For reading."""
    return tx.views.select(MAIN_VIEW) if tx.views else tx


def without_views(tx: Transaction) -> Transaction:
    """Deletes the view of every linked worktree, and returns the write to go on with."""
    if tx.views:
        for name in tx.views.all():
            tx.views.delete(name)
    return main_view(tx)
