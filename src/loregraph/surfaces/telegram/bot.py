"""Long-polls the Bot API, and answers each listed chat's messages in their order."""

import re
import signal
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from typing import Any

import httpx2

from loregraph.graph import Graph, engine_of
from loregraph.language.names import title_from
from loregraph.model.errors import Denied, InvalidInput, LoregraphError, Unavailable
from loregraph.model.settings import Settings
from loregraph.surfaces.telegram.formatting import messages
from loregraph.workflows.results import Answer, Step

_POLL_SECONDS, _TRIES, _LONGEST_WAIT = 25, 5, 60
Tell = Callable[[str], object]


class _Api:
    """No error repeats the URL, which has the token."""

    def __init__(self, settings: Settings, client: httpx2.Client) -> None:
        self._url, self._client = f"{settings.telegram_url.rstrip('/')}/bot{settings.telegram_token}", client

    def __call__(self, method: str, **arguments: Any) -> Any:
        for attempt in range(_TRIES):
            try:
                answer = self._client.post(f"{self._url}/{method}", json=arguments)
                status, said = answer.status_code, dict(answer.json())
            except (httpx2.HTTPError, ValueError, TypeError) as error:
                status, said = 503, {"description": type(error).__name__}
            if said.get("ok"):
                return said["result"]
            cause = f"Telegram answered {method} with {status}: {said.get('description')}"
            if status < 500 and status != 429:
                raise (InvalidInput if status == 400 else Denied)(cause)
            time.sleep(min(_LONGEST_WAIT, said.get("parameters", {}).get("retry_after", 2**attempt / 2)))
        raise Unavailable(cause)

    def reply(self, to: Any, markdown: str) -> None:
        """A preview would make Telegram fetch whatever URL the model has written."""
        where = {"chat_id": to["chat"]["id"], "link_preview_options": {"is_disabled": True}}
        where |= {"reply_parameters": {"message_id": to["message_id"], "allow_sending_without_reply": True}}
        for message in messages(markdown) or messages("The answer is empty."):
            try:
                self("sendMessage", **where, text=message.html, parse_mode="HTML")
            except InvalidInput:
                self("sendMessage", **where, text=message.plain)


def serve(graph: Graph, tell: Tell) -> None:
    """On SIGINT or SIGTERM it finishes the messages that it has taken."""
    settings = engine_of(graph).settings
    graph.agents.chat("dispatcher")  # or there is no model
    if not re.fullmatch(r"\d+:[\w-]+", settings.telegram_token):
        raise InvalidInput("set LOREGRAPH_TELEGRAM_TOKEN to the token that @BotFather gave")
    listed = settings.telegram_chats.replace(",", " ").split()
    if not all(re.fullmatch(r"-?\d+", chat) for chat in listed):
        raise InvalidInput("the setting telegram_chats must be the ids of chats, with commas")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), httpx2.Client(timeout=_POLL_SECONDS + 15) as client, ExitStack() as stack:
        api, offset = _Api(settings, client), 0
        lanes = {int(chat): stack.enter_context(ThreadPoolExecutor(1)) for chat in listed}
        name = str(api("getMe").get("username"))
        tell(f"answering as @{name} in {', '.join(listed) or 'no chat yet'}")
        while True:
            try:
                updates = api("getUpdates", offset=offset, timeout=_POLL_SECONDS, allowed_updates=["message"])
            except Unavailable as error:
                updates = []
                tell(f"warning: {error}")
            for update in updates:
                offset, message = update["update_id"] + 1, update.get("message")
                if message and (chat := message["chat"]["id"]) in lanes:
                    if moved := message.get("migrate_to_chat_id"):  # a group that becomes a supergroup
                        lanes.setdefault(moved, lanes[chat])
                        tell(f"warning: the chat {chat} is now {moved}; change it in the setting telegram_chats")
                    elif _is_for(name, message):
                        lanes[chat].submit(_answer, graph, api, message, tell)
                elif message:
                    tell(f"ignored the chat {chat}, which the setting telegram_chats does not list")


def _answer(graph: Graph, api: _Api, message: Any, tell: Tell) -> None:
    def acknowledge(step: Step) -> None:
        if step.type == "acknowledged":
            with suppress(LoregraphError):
                api.reply(message, step.text)

    text, conversation = message.get("text", ""), f"telegram {message['chat']['id']}"
    try:
        if re.fullmatch(r"/(start|reset)(@\w+)?( .*)?", text):
            graph.agents.reset(conversation)
            reply = "We begin afresh. What do you need?"
        elif text.strip():
            answer = graph.agents.dispatch(text, conversation=conversation, on_step=acknowledge)
            tell(f"answered in {conversation}, with {', '.join(answer.tools) or 'no tool'}; used {answer.usage}")
            reply = "\n\n".join(
                [_with_titles(graph, answer), *(f"({one})" for one in answer.warnings if "cut off" in one)]
            )
        else:
            reply = "I can read only text."
    except Exception as error:  # noqa: BLE001 (the person waits for a word, and other chats go on)
        tell(f"error: {error!r}")
        reply = f"I could not finish: {error if isinstance(error, LoregraphError) else 'something went wrong'}."
    try:
        api.reply(message, reply)
    except LoregraphError as error:
        tell(f"error: an answer in {conversation} was not delivered: {error}")


def _is_for(bot: str, message: Any) -> bool:
    """In a group, only text is, unless it is another bot's command."""
    addressed = re.match(r"/\w+@(\w+)", message.get("text", ""))
    return addressed[1].lower() == bot.lower() if addressed else "text" in message or message["chat"]["id"] > 0


def _with_titles(graph: Graph, answer: Answer) -> str:
    """Nobody can open an id in a chat."""
    text = answer.text
    for node in map(graph.get, answer.sources):
        text = text.replace(node.id, re.sub(r"[\\`*_~\[\]<&|]", r"\\\g<0>", title_from(node.title or node.body)))
    return text
