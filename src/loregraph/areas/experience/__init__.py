"""What agents did and how it went, and the prompts, policies and procedures that they go by."""

from typing import TYPE_CHECKING

from loregraph.engine.manifest import Chore, Manifest
from loregraph.model.lazy import lazy
from loregraph.model.schema import Kind, Relation, Retrieval

if TYPE_CHECKING:
    from loregraph.areas.experience import consolidating, recording

ACTIONS = "actions"
"""The records of what was done in each recorded episode, in order."""

MANIFEST = Manifest(
    kinds=(
        Kind(
            "episode",
            "A run of an agent at one task.",
            markdown=False,
            retrieval=Retrieval(general=True, brings=("outcome_of", "critique_of", "reflects_on")),
            cautions=("failed",),
            fades=True,
            has_branch=True,
            aliases="run",
            aligned="bfo:0000015 prov:Activity",
        ),
        Kind(
            "step",
            "A step of an episode's reasoning.",
            markdown=False,
            secondary=True,
            aligned="bfo:0000015 prov:Activity",
        ),
        Kind(
            "tool_call",
            "A call that an episode made.",
            markdown=False,
            secondary=True,
            cautions=("failed",),
            aliases="action",
            aligned="bfo:0000015 prov:Activity",
        ),
        Kind("outcome", "How an episode ended, with its reward.", markdown=False, secondary=True, cited=("reward",)),
        Kind(
            "critique",
            "What went wrong in an episode, and what to do instead.",
            retrieval=Retrieval(brings=("critique_of",)),
        ),
        Kind("reflection", "A lesson from several episodes.", aliases="lesson"),
        Kind(
            "goal",
            "Something to work towards, with the status open, reached or dropped.",
            statuses=("open", "reached", "dropped"),
            cautions=("reached", "dropped"),
            aliases="objective",
        ),
        Kind(
            "policy",
            "A rule for agents.",
            retrieval=Retrieval(accompanies=("conditional",), standing=("always",), general=True),
            aliases="guardrail",
        ),
        Kind(
            "procedure",
            "Steps to follow in order.",
            retrieval=Retrieval(general=True),
            aliases="sop runbook",
            aligned="schema:HowTo prov:Plan",
        ),
    ),
    relations=(
        *(
            Relation(
                f"{part}_of",
                f"It is {words} of the target episode, and is forgotten with it.",
                forgotten_with_target=True,
            )
            for part, words in (
                ("step", "a step"),
                ("call", "a call"),
                ("outcome", "the outcome"),
                ("critique", "a critique"),
            )
        ),
        Relation("reflects_on", "It draws on the target episode."),
        Relation("pursues", "It serves the target goal."),
    ),
    chores=(Chore("episodes", lazy(lambda: consolidating.consolidate), "episodes covered by a summary", 1),),
    record_work=lazy(lambda: recording.record),
    text_records=(ACTIONS,),
)
