"""The routes of know-do-graph 0.1.8, so that its clients work unchanged. They only translate."""

from starlette.routing import Route

from loregraph.surfaces.http.know_do_graph import agents, entries, network, retrieval, syncing, traces


def routes() -> list[Route]:
    return [route for module in (agents, entries, network, retrieval, syncing, traces) for route in module.route.all]
