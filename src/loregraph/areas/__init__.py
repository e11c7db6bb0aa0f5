"""The subjects of the graph, one folder each. A new area is one more line here.

Readers are tried in this order, so that which takes any text comes last.
"""

from loregraph.areas import access, code, findings, library, memory, skills, tools

MANIFESTS = (
    access.MANIFEST,
    code.MANIFEST,
    memory.MANIFEST,
    skills.MANIFEST,
    findings.MANIFEST,
    tools.MANIFEST,
    library.MANIFEST,
)
