"""How recorded episodes and their parts are cited and quoted: in a few lines, since `get` has the rest."""

from collections.abc import Sequence

from loregraph.areas.experience.action_logs import actions_in, logs_of
from loregraph.areas.experience.lookups import AFTER, listed_in, renamed_in
from loregraph.areas.experience.status import failures_in, standing_failure
from loregraph.engine.lookups import nodes_in
from loregraph.engine.retrieval.quoter import Quoter, Weights, worth
from loregraph.language.names import one_line, shortened
from loregraph.model.filters import Filter
from loregraph.model.nodes import BRANCH, RECORDED, Node
from loregraph.model.work import Action
from loregraph.store.protocol import Transaction
from loregraph.store.values import Candidate

_LINE, _REPLY = 160, 240  # characters
_MOST_FILES, _MOST_SYMBOLS = 3, 3


class WorkQuoter(Quoter):
    """What a program has written is quoted whole."""

    _actions: Sequence[Action] = ()
    _undoer: Node | None = None
    _reply = ""

    def for_node(self, node: Node) -> Quoter:
        return self if RECORDED in node.props else Quoter(self.kind)

    def prepare(self, tx: Transaction, node: Node) -> None:
        if node.kind == "episode":
            self._actions = actions_in(logs_of(tx, [node.id]).get(node.id, ()))
            others = [action.undone_by for action in self._actions if action.undone_by not in ("", node.id)]
            self._undoer = next(iter(tx.nodes.get(others[-1:]).values()), None)
            outcomes = tuple(edge.from_id for edge in tx.edges.of([node.id], "in", relations=["outcome_of"]))
            self._reply = "".join(outcome.body for outcome in nodes_in(tx, Filter(ids=outcomes), 1))

    def byline(self, node: Node) -> str:
        what = {"tool_call": "command that worked" if node.status == "succeeded" else "command", "outcome": "reply"}
        branch = f" ({node.props[BRANCH]})" if BRANCH in node.props else ""
        return f"{node.date.date()} {what.get(node.kind, node.kind)}{branch}"

    def quotation(self, node: Node, passage: Candidate, weights: Weights) -> str:
        if node.kind != "episode":
            return one_line(node.body, _REPLY) if node.kind == "outcome" else shortened(node.body, 2 * _REPLY)
        undone, commits = listed_in(node, "undone"), listed_in(node, "commits")
        lines = [one_line(node.body, _REPLY if AFTER in node.title else _LINE)]
        if edited := [path for path in listed_in(node, "edited") if path not in undone]:
            lines.append(f"Edited: {_files(node, edited, weights)}")
        if undone:
            lines.append(f"Edited, then undone: {_files(node, undone, weights)}")
        if self._undoer:
            lines.append(f"Undone on {self._undoer.date.date()} for: {self._undoer.title}")
        if failure := self._failure(weights):
            lines.append(failure)
        if commits:
            lines.append(f"Committed: {', '.join(commits)}")
        if self._reply:
            lines.append(f"Reply: {one_line(self._reply, _REPLY)}")
        return "\n".join(lines)

    def _failure(self, weights: Weights) -> str:
        """Returns the failure that the episode ended on, or else the one that bears most on the question."""
        standing = standing_failure(self._actions)
        failure = standing or max(
            failures_in(self._actions), key=lambda one: worth(f"{one.subject} {one.error}", weights), default=None
        )
        if not failure:
            return ""
        error = f" → {one_line(failure.error, _LINE)}" if failure.error else ""
        return f"{'Failed' if standing else 'Failed at first'}: {one_line(failure.subject, _LINE)}{error}"


def _files(episode: Node, paths: Sequence[str], weights: Weights) -> str:
    """Names those that bear most on the question, each with its symbols."""
    symbols = [ref.partition("::") for ref in listed_in(episode, "symbols")]
    named, renamed = [], renamed_in(episode)
    for path in sorted(paths, key=lambda path: (-worth(path, weights), len(path)))[:_MOST_FILES]:
        names = [name for file, _, name in symbols if file == path][:_MOST_SYMBOLS]
        shown = f"{path}, now {renamed[path]}" if path in renamed else path
        named.append(f"{shown} ({', '.join(names)})" if names else shown)
    return ", ".join(named) + (f" and {len(paths) - _MOST_FILES} more" if len(paths) > _MOST_FILES else "")
