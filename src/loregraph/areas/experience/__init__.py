"""What agents did and how it went, and the prompts, policies and procedures that they go by."""

from typing import TYPE_CHECKING

from loregraph.engine.manifest import Chore, Lane, Manifest
from loregraph.model.lazy import lazy
from loregraph.model.schema import Kind, Recorded, Relation, Retrieval, Voice
from loregraph.model.work import ERRORS

if TYPE_CHECKING:
    from loregraph.areas.experience import (
        attempts,
        consolidating,
        file_use,
        forgetting,
        indexing,
        known_errors,
        last_work,
        lesson_retrieval,
        quoting,
        recording,
        retrieval,
    )

ACTIONS = "actions"
"""The records of what was done in each recorded episode, in order."""
WORK = "work"
"""The lane of recorded episodes and their parts. Those that a program has written are among the notes."""
ERRORS_MET = "errors met"
"""The records of the keys of each conversation's errors."""
KNOWN_ERROR, LESSONS = "known_error", "lessons"
"""The kind of an error's lesson, and its lane."""
_QUOTER = lazy(lambda: quoting.WorkQuoter)
_RECORDED = Recorded(WORK, lazy(lambda: indexing.entry))

MANIFEST = Manifest(
    kinds=(
        Kind(
            "episode",
            "A run of an agent at one task.",
            markdown=False,
            retrieval=Retrieval(general=True, brings=("outcome_of", "critique_of", "reflects_on")),
            cautions=("failed",),
            recorded=_RECORDED,
            voices=(Voice(0.0),),
            quoter=_QUOTER,
            fades=True,
            lasting=("failed", "failures", "undone"),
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
            recorded=_RECORDED,
            quoter=_QUOTER,
            cautions=("failed",),
            has_branch=True,
            aliases="action",
            aligned="bfo:0000015 prov:Activity",
        ),
        Kind(
            "outcome",
            "How an episode ended, with its reward.",
            markdown=False,
            secondary=True,
            recorded=_RECORDED,
            voices=(Voice(0.0),),
            quoter=_QUOTER,
            has_branch=True,
            cited=("reward",),
        ),
        Kind(
            "critique",
            "What went wrong in an episode, and what to do instead.",
            retrieval=Retrieval(brings=("critique_of",)),
        ),
        Kind("reflection", "A lesson from several episodes.", aliases="lesson"),
        Kind(
            KNOWN_ERROR,
            "An error that commands have met, with what got past it.",
            parent="reflection",
            markdown=False,
            lane=LESSONS,
            append_only=True,
        ),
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
        Relation("edited", "The episode changed the file or symbol.", managed=True, structural=True),
        Relation("read", "The episode read the file or symbol.", managed=True, structural=True),
        Relation("committed", "The episode made the commit.", managed=True, structural=True),
        Relation("undone_by", "The target episode took back edits of this one.", managed=True),
        Relation("reflects_on", "It draws on the target episode."),
        Relation("pursues", "It serves the target goal."),
    ),
    lanes=(
        Lane(LESSONS, static=True, is_passive=True, retriever=lazy(lambda: lesson_retrieval.LessonRetriever)),
        Lane(
            WORK, static=True, retriever=lazy(lambda: retrieval.WorkRetriever), is_passive=True, also_for=("episode",)
        ),
    ),
    brief=(lazy(lambda: last_work.brief_section), lazy(lambda: known_errors.recurring)),
    chores=(Chore("episodes", lazy(lambda: consolidating.consolidate), "episodes covered by a summary", 1),),
    file_notes=lazy(lambda: attempts.on_file),
    files_used=lazy(lambda: file_use.files_used),
    record_work=lazy(lambda: recording.record),
    after_ingest=lazy(lambda: recording.follow_files),
    on_forget=lazy(lambda: forgetting.forget_actions),
    text_records=(ACTIONS, ERRORS),
    node_records=(ACTIONS, ERRORS, ERRORS_MET),
)
