"""A little work for each real host to do in the folder `shop`, and what must come of it."""

from hosts.script import Shell

CAUTION = "Nobody but Ada changes prices.py."
STEPS = [Shell("ls nope"), Shell("cat prices.py")]
"""The host's own way of writing new.py follows them."""


def prepare(graph):
    graph.ingest(".")
    graph.add(CAUTION)


def check(graph, run):
    """The model is told of the file when it reads it, and each call is stored once."""
    assert [request.text.count(CAUTION) for request in run.turns[:4]] == [0, 0, 1, 1]
    (episode,) = [episode for episode in graph.nodes(["episode"]) if "read" in episode.props]
    props = episode.props
    assert (props["branch"], props["read"], props["edited"]) == ("main", ["shop/prices.py"], ["shop/new.py"])
    failures = [call.body for call in graph.nodes(["tool_call"]) if call.status == "failed"]
    assert ["ls nope" in body and "No such file" in body for body in failures] == [True]
    assert len([call for call in graph.nodes(["tool_call"]) if "cat prices.py" in call.body]) == 1
