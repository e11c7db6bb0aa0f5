"""What language models have done to the graph, what they may do, and what they have yet to. `workflows` runs them."""

from loregraph.engine.manifest import Chore, Job, Manifest
from loregraph.model.schema import Kind, Relation

_WORKFLOWS = "loregraph.workflows"
PROPOSAL = "proposal"
CHATS, QUEUE, POLICY = "chats", "queue", "model policy"

MANIFEST = Manifest(
    kinds=(
        Kind(PROPOSAL, "A model's fix, prompt or skill, which waits for approval.", markdown=False, secondary=True),
    ),
    relations=(Relation("analogous_to", "The two work alike, in different settings.", symmetric=True),),
    jobs=(
        Job(QUEUE, f"{_WORKFLOWS}.queue:as_job", every=0, needed=f"{__name__}.waiting:has_work", lane=QUEUE),
        Job(
            "review", f"{_WORKFLOWS}.reviewing:as_job", every=10, needed=f"{__name__}.waiting:is_review_due", lane=QUEUE
        ),
    ),
    chores=(Chore("enrichment", f"{_WORKFLOWS}.enriching:as_chore", "nodes bettered by the language model", 3),),
    enrich=f"{_WORKFLOWS}.enriching:after_rules",
    on_forget=f"{__name__}.waiting:forget_texts",
    text_records=(CHATS, QUEUE),
    lasting_records=(POLICY,),
    local_records=(CHATS, QUEUE),
)
