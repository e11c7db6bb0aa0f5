"""Who may write what."""

from loregraph.engine.caller import ANONYMOUS
from loregraph.engine.core import Engine
from loregraph.model.errors import Denied, IdentityRequired, quoted
from loregraph.model.nodes import Node

OPEN_TO_OTHERS = ("resolved", "closed", "wont_fix")


def require_proof(engine: Engine, what: str) -> None:
    if not engine.caller.proved:
        raise IdentityRequired(
            f'{what} needs a token, sent as "Authorization: Bearer TOKEN"; "loregraph token create NAME" makes one'
        )


def admit(engine: Engine) -> None:
    if engine.settings.identity == "strict":
        require_proof(engine, "this server is strict, so every write to a finding")


def belongs_to_another(engine: Engine, node: Node) -> bool:
    """Only a high or critical finding is owned, and only by an author who was proved."""
    owner = (node.author or ANONYMOUS).casefold()
    return node.props.get("severity") in ("high", "critical") and owner not in (
        ANONYMOUS,
        engine.caller.credited.casefold(),
    )


def not_yours(node: Node) -> Denied:
    return Denied(
        f"{node.id} is a {node.props['severity']} finding of {quoted(node.author)}; you may reply to it, "
        f"or close it as {', '.join(OPEN_TO_OTHERS[:-1])} or {OPEN_TO_OTHERS[-1]}, with notes and a closure class"
    )
