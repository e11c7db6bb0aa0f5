"""Copies of the graph in other databases, and Cypher over one of them."""

from typing import TYPE_CHECKING

from loregraph.engine.manifest import Job, Manifest
from loregraph.model.lazy import lazy

if TYPE_CHECKING:
    from loregraph.areas.mirrors import standing

MIRRORS = "mirrors"
"""The records of the mirrors, and the job and lease of feeding them."""

MANIFEST = Manifest(
    jobs=(Job(MIRRORS, lazy(lambda: standing.feed_all), every=1, needed=lazy(lambda: standing.is_due), lane=MIRRORS),),
    after_forget=lazy(lambda: standing.name_copies),
    lasting_records=(MIRRORS,),
    local_records=(MIRRORS,),
)
