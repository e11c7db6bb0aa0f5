"""What a server says on standard error: a few lines for a person, or JSON for a collector."""

import json
import logging
from datetime import UTC, datetime

from loregraph.language.secrets import mask

LOG = logging.getLogger("loregraph")


class _AsJson(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": logging.getLevelName(max(record.levelno, logging.INFO)).lower(),
            "message": mask(record.getMessage()),
            **getattr(record, "fields", {}),
        }
        return json.dumps(
            entry | ({"traceback": mask(self.formatException(record.exc_info))} if record.exc_info else {})
        )


class _AsText(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return f"{record.levelname.lower()}: " * (record.levelno > logging.INFO) + mask(super().format(record))


def start_logging(*, as_json: bool) -> None:
    """The libraries' warnings take the same form. Only JSON has an entry for each request."""
    handler = logging.StreamHandler()
    handler.setFormatter(_AsJson() if as_json else _AsText())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    LOG.setLevel(logging.DEBUG if as_json else logging.INFO)
