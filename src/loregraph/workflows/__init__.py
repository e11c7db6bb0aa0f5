"""All the work of language models: what they may do, what they have done, and what they have yet to do."""

from typing import TYPE_CHECKING

from loregraph.engine.manifest import Chore, Job, Manifest
from loregraph.model.lazy import lazy
from loregraph.model.schema import Kind, Relation

if TYPE_CHECKING:
    from loregraph.workflows import backlog, enriching, queue, reviewing

PROPOSAL = "proposal"
CHATS, QUEUE, POLICY = "chats", "queue", "model policy"

MANIFEST = Manifest(
    kinds=(
        Kind(PROPOSAL, "A model's fix, prompt or skill, which waits for approval.", markdown=False, secondary=True),
    ),
    relations=(Relation("analogous_to", "The two work alike, in different settings.", symmetric=True),),
    jobs=(
        Job(QUEUE, lazy(lambda: queue.as_job), every=0, needed=lazy(lambda: backlog.has_work), lane=QUEUE),
        Job("review", lazy(lambda: reviewing.as_job), every=10, needed=lazy(lambda: backlog.is_review_due), lane=QUEUE),
    ),
    chores=(Chore("enrichment", lazy(lambda: enriching.as_chore), "nodes bettered by the language model", 3),),
    enrich=lazy(lambda: enriching.after_rules),
    on_forget=lazy(lambda: backlog.forget_texts),
    text_records=(CHATS, QUEUE),
    lasting_records=(POLICY,),
    local_records=(CHATS, QUEUE),
)
