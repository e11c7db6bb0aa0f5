"""Sends a message to an A2A agent, and waits for its answer."""

import json
from typing import Any
from urllib.parse import urlsplit

import anyio
from anyio.from_thread import start_blocking_portal

from loregraph.areas.tools.grants import Grants
from loregraph.engine.core import Engine
from loregraph.model.errors import Denied, Unavailable, needs_extra, quoted
from loregraph.model.nodes import Node


def send(engine: Engine, agent: Node, text: str, timeout: float) -> str:
    """Its address is that from which the person fetched its card, and never one that the graph holds."""
    if not (grant := Grants(engine).all().get(str(agent.source))):
        raise Denied(f"the card of {quoted(agent.title)} has not been fetched here, so it is not called")
    try:
        import httpx
        from a2a.utils.errors import A2AError
    except ImportError:
        raise needs_extra("calling an A2A agent", "a2a") from None
    try:
        with start_blocking_portal() as portal:
            return portal.call(_send, grant.file, text, timeout)
    except (A2AError, httpx.HTTPError, TimeoutError, ValueError) as error:
        raise Unavailable(f"the agent {quoted(agent.title)} failed: {str(error)[:300] or 'it took too long'}") from None


async def _send(card_url: str, text: str, timeout: float) -> str:
    import httpx
    from a2a import types
    from a2a.client import A2ACardResolver, ClientConfig, ClientFactory
    from a2a.helpers import get_data_parts, get_text_parts, new_text_message

    url, working = urlsplit(card_url), (types.TaskState.TASK_STATE_SUBMITTED, types.TaskState.TASK_STATE_WORKING)
    with anyio.fail_after(timeout):
        async with httpx.AsyncClient(timeout=None) as http:
            path = url._replace(scheme="", netloc="").geturl()
            card = await A2ACardResolver(http, f"{url.scheme}://{url.netloc}", path).get_agent_card()
            client = ClientFactory(ClientConfig(streaming=False, httpx_client=http)).create(card)
            request = types.SendMessageRequest(message=new_text_message(text, role=types.Role.ROLE_USER))
            last = [answer async for answer in client.send_message(request)][-1]
            task = last.task
            while task.status.state in working:
                await anyio.sleep(0.5)
                task = await client.get_task(types.GetTaskRequest(id=task.id))
    parts: list[Any] = [part for one in (last.message, *task.artifacts, task.status.message) for part in one.parts]
    unfinished = last.HasField("task") and task.status.state != types.TaskState.TASK_STATE_COMPLETED
    state = [f"Its task is in the state {types.TaskState.Name(task.status.state)}."] * unfinished
    return "\n".join([*state, *get_text_parts(parts), *map(json.dumps, get_data_parts(parts))])
