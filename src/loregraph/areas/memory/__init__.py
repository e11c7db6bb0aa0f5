"""Conversations, and the profile of the person who has them."""

from typing import TYPE_CHECKING

from loregraph.engine.manifest import Chore, Handlers, Lane, Manifest, Reader
from loregraph.model.lazy import lazy
from loregraph.model.schema import OUR_PAST, Kind, Relation, Retrieval, Voice

if TYPE_CHECKING:
    import loregraph.areas.memory.formats.json_files
    import loregraph.areas.memory.formats.jsonl_files
    import loregraph.areas.memory.formats.logs
    from loregraph.areas.memory import (
        compaction,
        derivation,
        forgetting,
        neighbours,
        profile_files,
        quoting,
        retrieval,
        upgrading,
    )

OCCURRENCES = "occurrences"
"""The records of how often the same words have come live, and how often by transcript."""
MESSAGES = "messages"
"""The records of which turn each row of a transcript is."""
NAMESAKES = "namesakes"
"""The records of the conversations that have each name."""
GRAPH_ID = "graph_id"
"""The record of the id by which traits know the graph that they came from."""
UNLEARNING = "unlearning"
"""The records of when each erased turn was said, until the profiles have been searched for what it taught."""
PRESUMED = "presumed ingested"
"""The records of the turns and conversations of format 1 that count as ingested, but may have been imported."""
CANCELLATIONS = "cancellations"
"""The records of the cancelled prompts, and of whether the profile has unlearned each."""
LIVE_PROMPTS = "live prompts"
"""The records of when each conversation's latest prompts came to the hook, and of their turns."""
CALLS = "placed calls"
"""The records of the prompt that each call of a tool belongs to. Their keys start with the conversation's id."""
COUNTS, REPLIES = "memory", "replies since compaction"
"""The namespace and key of the record by which a compaction falls due."""
LANE = "conversation"

MANIFEST = Manifest(
    kinds=(
        Kind(
            "conversation",
            "A sequence of turns.",
            searchable=False,
            aliases="chat thread",
            aligned="bfo:0000015 schema:Conversation",
        ),
        Kind(
            "turn",
            "One message in a conversation.",
            markdown=False,
            lane=LANE,
            found_when_archived=True,
            handlers=Handlers(derive=lazy(lambda: derivation.derive)),
            quoter=lazy(lambda: quoting.TurnQuoter),
            cautions=("cancelled",),
            has_branch=True,
            aliases="message",
            retrieval=Retrieval(asked_for=OUR_PAST),
            voices=(
                Voice(1.0, (("role", ("user",)),), "cancelled", correction=(("intent", ("correction",)),)),
                Voice(
                    0.5,
                    (("role", ("assistant",)),),
                    is_commentary=True,
                    is_narration=lazy(lambda: neighbours.is_mid_exchange),
                ),
            ),
            aligned="schema:Message",
        ),
        Kind("topic", "Something that turns talk about."),
        Kind(
            "task",
            "Something to be done, with the status open, done or cancelled.",
            markdown=False,
            secondary=True,
            statuses=("open", "done", "cancelled"),
            aliases="todo",
            retrieval=Retrieval(listed_by="tasks|to-?dos|(?:left|remains) to do"),
        ),
        Kind(
            "summary",
            "The key sentences of some older turns, or a list of older episodes.",
            markdown=False,
            secondary=True,
        ),
        Kind("trait", "An item of a person's profile, which is a graph of its own.", markdown=False),
    ),
    lanes=(Lane("conversation", retriever=lazy(lambda: retrieval.ConversationRetriever)),),
    relations=(Relation("resolves", "It says that the target, a task, is done.", managed=True),),
    readers=(
        Reader(
            "conversation", "a conversation", lazy(lambda: loregraph.areas.memory.formats.json_files.read), (".json",)
        ),
        Reader(
            "transcript",
            "a transcript",
            lazy(lambda: loregraph.areas.memory.formats.jsonl_files.read),
            (".jsonl", ".ndjson", ".zst"),
            version=3,
        ),
        Reader(
            "conversation-export",
            "an export of conversations",
            lazy(lambda: loregraph.areas.memory.formats.json_files.read_zip),
            (".zip",),
        ),
        Reader("log", "a log", lazy(lambda: loregraph.areas.memory.formats.logs.read), (".log", ".txt")),
    ),
    chores=(Chore("conversations", lazy(lambda: compaction.as_chore), "turns covered by a summary", 1),),
    other_graphs=lazy(lambda: profile_files.reachable),
    lasting_records=(GRAPH_ID, OCCURRENCES, MESSAGES, NAMESAKES),
    upgrade=lazy(lambda: upgrading.upgrade),
    belonging=lazy(lambda: forgetting.belonging),
    on_forget=lazy(lambda: forgetting.forget_traces),
    after_forget=lazy(lambda: forgetting.erase_outside),
    local_records=(
        GRAPH_ID,
        UNLEARNING,
        CANCELLATIONS,
        LIVE_PROMPTS,
        CALLS,
    ),
)
