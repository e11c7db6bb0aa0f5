"""By what standard a finding was closed, and the evidence that each standard needs."""

import json
from collections.abc import Mapping
from typing import Any, get_args

from loregraph.areas.findings import CLOSED, Closure
from loregraph.model import checks, limits
from loregraph.model.errors import InvalidInput
from loregraph.model.nodes import Node

_NEEDS = {"fix_verified": ("deployed", "observed"), "unobserved": ("window", "instrument_check")}
PROPS = ("closure", "evidence")


def is_closed(node: Node) -> bool:
    """One that was put away counts: a duplicate is archived as it is."""
    return node.status in CLOSED or node.lifecycle != "active"


def check(node: Node) -> None:
    closure, evidence = node.props.get("closure"), node.props.get("evidence", {})
    if not isinstance(evidence, Mapping):
        raise InvalidInput("evidence must be an object of short statements by name")
    if closure is None:
        if evidence:
            raise InvalidInput("evidence belongs to a closure class; give that too")
        return
    checks.one_of("closure", closure, get_args(Closure))
    if not is_closed(node):
        raise InvalidInput(f"a finding that is {node.status} takes no closure class; give a closing status with it")
    if (size := len(json.dumps(evidence, ensure_ascii=False, separators=(",", ":")).encode())) > limits.EVIDENCE_BYTES:
        raise InvalidInput(
            f"the evidence has {size:,} bytes; the limit is {limits.EVIDENCE_BYTES:,}, so put long material in notes"
        )
    if missing := [name for name in _NEEDS.get(closure, ()) if not _says_something(evidence.get(name))]:
        raise InvalidInput(f"the closure {closure} needs evidence with {' and '.join(missing)}")


def _says_something(value: Any) -> bool:
    return bool(value.strip() if isinstance(value, str) else value)
