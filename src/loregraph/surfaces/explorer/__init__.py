"""The explorer's script and styles, which the wheel's build makes from `web/`, and the pages that hold them."""

import base64
import hashlib
import json
import re
from html import escape
from pathlib import Path

from loregraph.graph import Graph, engine_of
from loregraph.model.errors import Unavailable
from loregraph.model.nodes import Ref
from loregraph.model.plain import plain
from loregraph.store.layout import is_of_project, project_of

BUILT = Path(__file__).parent / "built"
SCRIPT, STYLES = "explorer.js", "explorer.css"
_POLICY = "default-src 'none'; img-src data:; worker-src blob:; base-uri 'none'; form-action 'none'"
SERVED_POLICY = f"{_POLICY}; script-src 'self'; style-src 'self'; connect-src 'self'; frame-ancestors 'none'"
_ICON = (
    "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 24 24' fill='%235b5bd6'%3E"
    "%3Cpath d='M6 17 11 6l8 9z' fill='none' stroke='%235b5bd6' stroke-width='1.5'/%3E"
    "%3Ccircle cx='6' cy='17' r='4'/%3E"
    "%3Ccircle cx='11' cy='6' r='3'/%3E%3Ccircle cx='19' cy='15' r='3'/%3E%3C/svg%3E"
)
_EXPORTED_CHARACTERS = 20_000


def asset(name: str) -> str:
    try:
        return (BUILT / name).read_text("utf-8")
    except FileNotFoundError:
        raise Unavailable(
            "this copy of Loregraph was installed without the explorer. Install Node.js 20.19 or later, and then "
            'Loregraph again with "pip install -v --force-reinstall --no-cache-dir", which shows the explorer\'s build'
        ) from None


def served_page() -> str:
    """Its addresses are relative, so that a proxy may put the server under a path."""
    asset(SCRIPT)
    return _page("Loregraph", f'<link rel="stylesheet" href="ui/{STYLES}">', f'<script src="ui/{SCRIPT}"></script>')


def exported_page(graph: Graph, ref: Ref, depth: int, limit: int) -> str:
    """One file with a node's surroundings. Its policy lets only our own script run, and nothing be fetched."""
    picture = graph.explorer.around(ref, depth, limit=limit)
    sheets = {dot.id: plain(graph.explorer.sheet(dot.id, 100)) for dot in picture.dots}
    for node in (sheet["node"] for sheet in sheets.values()):
        if len(node["body"]) > _EXPORTED_CHARACTERS:
            node["body"] = node["body"][:_EXPORTED_CHARACTERS] + "\n\n(The rest is not in this file.)"
    data = json.dumps({"picture": plain(picture), "sheets": sheets}).replace("<", "\\u003c")
    script, styles = re.sub(r"(?i)<(?=/script|!--)", r"\\x3c", asset(SCRIPT)), asset(STYLES)
    policy = f"{_POLICY}; script-src {_hashed(script)}; style-src {_hashed(styles)}"
    return _page(
        picture.dots[0].title,
        f'<meta http-equiv="Content-Security-Policy" content="{policy}"><style>{styles}</style>',
        f'<script type="application/json" id="exported">{data}</script><script>{script}</script>',
    )


def name_of(graph: Graph) -> str:
    """A project's graph goes by its folder."""
    engine = engine_of(graph)
    if engine.path is None:
        return engine.location.rpartition("graph=")[2] if "graph=" in engine.location else "graph"
    return project_of(engine.path).name if is_of_project(engine.path) else engine.path.stem


def _hashed(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _page(title: str, head: str, body: str) -> str:
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        '<meta name="referrer" content="no-referrer">'
        f'<title>{escape(title)}</title>{head}<link rel="icon" href="{_ICON}">'
        f'<body><noscript>The explorer needs JavaScript.</noscript><div id="app"></div>{body}</body></html>'
    )
