"""Runs the server until it is told to stop."""

import signal
import socket
from collections.abc import Mapping
from contextlib import suppress

import uvicorn

from loregraph.graph import Graph
from loregraph.model.errors import Unavailable, cause_of, quoted
from loregraph.surfaces.background import working
from loregraph.surfaces.http.app import app_for
from loregraph.surfaces.http.guard import Access
from loregraph.surfaces.http.logs import LOG
from loregraph.surfaces.mcp.agent_tools import Tool

_SECONDS_TO_FINISH = 10


def listen(host: str, port: int) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address, family=family, backlog=1024)
    except (OSError, UnicodeError) as error:
        cause = cause_of(error).partition(" (while")[0]
        raise Unavailable(f"cannot listen on {quoted(host)}, port {port}: {cause}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or a kept connection waits 40 ms for each body
    return listener


def serve(
    graph: Graph,
    listener: socket.socket,
    access: Access,
    tools: Mapping[str, Tool],
    *,
    watch: str | None,
) -> None:
    """On SIGINT or SIGTERM it finishes the requests that it has begun, and gives up its job's lease."""
    host, port = listener.getsockname()[:2]
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # uvicorn raises the signal again when it is done
    with (
        suppress(KeyboardInterrupt),
        listener,
        working(graph, read_only=False, watch=watch, warn=LOG.warning, patience=_SECONDS_TO_FINISH) as on_write,
    ):
        app = app_for(graph, access, tools, on_write, lambda: server.should_exit)
        config = uvicorn.Config(
            app,
            log_config=None,
            access_log=False,
            server_header=False,
            proxy_headers=False,
            ws="none",
            timeout_graceful_shutdown=_SECONDS_TO_FINISH,
        )
        server: uvicorn.Server = uvicorn.Server(config)
        LOG.info("serving on http://%s:%s", f"[{host}]" if ":" in host else host, port)
        server.run([listener])
