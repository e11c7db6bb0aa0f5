"""How a tool is quoted."""

from loregraph.engine.retrieval.quoter import Quoter, Weights
from loregraph.model.nodes import Node
from loregraph.store.values import Candidate

_MOST_QUOTED = 300


class ToolQuoter(Quoter):
    def quotation(self, node: Node, passage: Candidate, weights: Weights) -> str:
        """Returns its name and arguments, and the start of its description."""
        schema = node.props.get("schema", {})
        arguments, required = schema.get("properties"), schema.get("required") or ()
        names = [name if name in required else f"{name}?" for name in arguments] if isinstance(arguments, dict) else []
        call, about = f"{node.kind} {node.title}({', '.join(names)})", " ".join(node.body.split())
        about = about if len(about) <= _MOST_QUOTED else about[:_MOST_QUOTED].rsplit(" ", 1)[0] + "…"
        return f"{call}: {about}" if about else call
