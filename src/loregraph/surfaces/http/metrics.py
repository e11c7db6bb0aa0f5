"""`/metrics`, for Prometheus, and a log entry for each request. Neither holds any of a caller's text."""

import logging
import time
from collections.abc import Iterator
from http import HTTPMethod

import prometheus_client as prometheus
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from loregraph.engine.jobs import runner
from loregraph.graph import Graph, engine_of
from loregraph.model.errors import Unavailable
from loregraph.surfaces.http.logs import LOG
from loregraph.surfaces.http.messages import HEADERS


class Metrics(Collector):
    def __init__(self, graph: Graph) -> None:
        self._engine = engine_of(graph)
        self._registry = registry = prometheus.CollectorRegistry()
        self._requests = prometheus.Counter(
            "loregraph_requests", "Requests answered.", ["route", "method", "status"], registry=registry
        )
        self._seconds = prometheus.Histogram("loregraph_request_seconds", "Their time.", ["route"], registry=registry)
        self._open = prometheus.Gauge("loregraph_requests_open", "Requests and streams under way.", registry=registry)
        prometheus.ProcessCollector(registry=registry)
        registry.register(self)

    def page(self, _: Request) -> Response:
        return Response(prometheus.generate_latest(self._registry), 200, HEADERS, prometheus.CONTENT_TYPE_LATEST)

    def collect(self) -> Iterator[GaugeMetricFamily]:
        """What is true of the graph, and so the same at each of its servers."""
        try:
            figures = list(self._of_the_graph())
        except Unavailable:
            figures = []
        yield GaugeMetricFamily("loregraph_graph_up", "Whether the graph can be read.", bool(figures))
        yield from figures

    def _of_the_graph(self) -> Iterator[GaugeMetricFamily]:
        with self._engine.store.read(wait=False) as tx:
            changes, passages = tx.last_change(), tx.passages.count()
        pending = self._engine.embedding.pending() if self._engine.embedding.enabled else 0
        yield GaugeMetricFamily("loregraph_changes", "The length of the change log.", changes)
        yield GaugeMetricFamily("loregraph_passages", "Passages that a search can find.", passages)
        yield GaugeMetricFamily("loregraph_pending_vectors", "Passages that wait for a vector.", pending)
        failures = GaugeMetricFamily("loregraph_job_failures", "A job's failed runs in a row.", labels=["name"])
        for job in runner.states(self._engine):
            failures.add_metric([job.name], job.failures)
        yield failures

    def around(self, app: ASGIApp) -> ASGIApp:
        async def observed(scope: Scope, receive: Receive, send: Send) -> None:
            if scope["type"] != "http":
                return await app(scope, receive, send)
            status, start = 500, time.perf_counter()

            async def sending(message: Message) -> None:
                nonlocal status
                status = message.get("status", status)
                await send(message)

            try:
                with self._open.track_inprogress():
                    return await app(scope, receive, sending)
            finally:
                self._note(scope, status, time.perf_counter() - start)

        return observed

    def _note(self, scope: Scope, status: int, seconds: float) -> None:
        """A request that was refused before it reached a route, or that has none, counts under `other`."""
        route = getattr(scope.get("route"), "path", "other")
        method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "other"
        self._requests.labels(route, method, status).inc()
        self._seconds.labels(route).observe(seconds)
        if LOG.isEnabledFor(logging.DEBUG):
            fields = {"method": method, "route": route, "status": status, "seconds": round(seconds, 4)}
            LOG.debug("request", extra={"fields": fields | {"caller": getattr(scope.get("caller"), "name", None)}})
