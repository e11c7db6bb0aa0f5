"""What past work says of each file. Conversations age by their order, so that a holiday changes nothing."""

from collections.abc import Sequence

from loregraph.engine.retrieval.retriever import Features
from loregraph.model.work import FilesUsed

_ON_BRANCH = 5  # conversations; a branch that has had more is no longer about one thing
_SAME_CONVERSATION = 0.5  # a request is often carried out only after further prompts


def signals_by_path(work: Sequence[FilesUsed], branch: str) -> dict[str, Features]:
    """`work` has the newest first. `branch` is the asker's, or empty on the trunk. Each signal is from 0 to 1."""
    conversations: dict[str, list[FilesUsed]] = {}
    for used in work:
        conversations.setdefault(used.conversation, []).append(used)
    on_branch = [[used for used in own if used.branch == branch] for own in conversations.values()] if branch else []
    branch_work = [used for own in list(filter(None, on_branch))[:_ON_BRANCH] for used in own]
    signals = {
        "latest" if branch_work else "latest.alone": _latest(list(conversations.values())),
        "similar": _similar(list(conversations.values())),
        "branch": dict.fromkeys(_edited(branch_work), 1.0),
        "branch.read": {path: 1.0 for used in branch_work for path in (*used.read, *used.edited)},
    }
    by_path: dict[str, Features] = {}
    for name, values in signals.items():
        for path, value in values.items():
            by_path.setdefault(path, {})[name] = value
    return by_path


def _edited(work: Sequence[FilesUsed]) -> list[str]:
    return list(dict.fromkeys(path for used in work for path in used.edited))


def _latest(conversations: Sequence[Sequence[FilesUsed]]) -> dict[str, float]:
    """The last conversation that edited anything has a whole vote, the one before a half, the next a third."""
    votes: dict[str, float] = {}
    for place, paths in enumerate(filter(None, map(_edited, conversations)), 1):
        for path in paths:
            votes[path] = votes.get(path, 0.0) + 1 / place
    most = max(votes.values(), default=1.0)
    return {path: (vote / most) ** 0.5 for path, vote in votes.items()}


def _similar(conversations: Sequence[Sequence[FilesUsed]]) -> dict[str, float]:
    """Work on many files says less about each."""
    found: dict[str, float] = {}
    for own in conversations:
        groups = [(used.likeness, used.edited) for used in own]
        groups.append((_SAME_CONVERSATION * max(used.likeness for used in own), _edited(own)))
        for likeness, paths in groups:
            for path in paths if likeness else ():
                found[path] = max(found.get(path, 0.0), likeness / len(paths) ** 0.5)
    return found
