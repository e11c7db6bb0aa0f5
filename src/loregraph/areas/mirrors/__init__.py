"""Copies of the graph in other databases, and Cypher over one of them."""

from loregraph.engine.manifest import Job, Manifest

MIRRORS = "mirrors"
"""The records of the mirrors, and the job and lease of feeding them."""
_HERE = "loregraph.areas.mirrors"

MANIFEST = Manifest(
    jobs=(Job(MIRRORS, f"{_HERE}.standing:feed_all", every=1, needed=f"{_HERE}.standing:is_due", lane=MIRRORS),),
    after_forget=f"{_HERE}.standing:name_copies",
    lasting_records=(MIRRORS,),
    local_records=(MIRRORS,),
)
