"""Keeps real queries with their results, and asks them again to see what a change has done."""

from loregraph.engine.manifest import Manifest

QUERIES = "captured queries"
FORGOTTEN_TERMS = "forgotten terms"
"""The records of hashed terms, from the commit of a `forget` until the captured queries have been searched for them."""

MANIFEST = Manifest(
    on_forget=f"{__name__}.forgetting:on_forget",
    after_forget=f"{__name__}.forgetting:after_forget",
    other_graphs=f"{__name__}.capturing:existing_files",
    text_records=(QUERIES,),
    local_records=(FORGOTTEN_TERMS,),
)
