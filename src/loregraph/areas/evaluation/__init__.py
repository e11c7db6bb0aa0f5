"""Keeps real queries with their results, and asks them again to see what a change has done."""

from typing import TYPE_CHECKING

from loregraph.engine.manifest import Manifest
from loregraph.model.lazy import lazy

if TYPE_CHECKING:
    from loregraph.areas.evaluation import capturing, forgetting

QUERIES = "captured queries"
FORGOTTEN_TERMS = "forgotten terms"
"""The records of hashed terms, from the commit of a `forget` until the captured queries have been searched for them."""

MANIFEST = Manifest(
    on_forget=lazy(lambda: forgetting.on_forget),
    after_forget=lazy(lambda: forgetting.after_forget),
    other_graphs=lazy(lambda: capturing.existing_files),
    text_records=(QUERIES,),
    local_records=(FORGOTTEN_TERMS,),
)
