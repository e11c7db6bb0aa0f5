"""An embedding model behind an OpenAI-compatible `/embeddings` route."""

import json
import time
from collections.abc import Sequence
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import numpy as np

from loregraph.language.embeddings import Vectors
from loregraph.language.secrets import MASK, mask
from loregraph.model.errors import Unavailable, quoted

_BATCH = 32  # the smallest default among the common servers
_TIMEOUT_SECONDS = 30
_TRIES = 3


class Endpoint:
    def __init__(self, url: str, model: str, key: str) -> None:
        self._url = url.rstrip("/").removesuffix("/embeddings") + "/embeddings"
        self._model = model
        self._key = key

    def embed(self, texts: Sequence[str]) -> Vectors:
        try:
            batches = [self._batch(texts[at : at + _BATCH]) for at in range(0, len(texts), _BATCH)]
            return np.concatenate(batches)
        except HTTPError as error:
            with error:
                raise self._failure(
                    f"answered {error.code} {quoted(error.read(500).decode(errors='replace'))}"
                ) from None
        except (OSError, HTTPException) as error:
            raise self._failure(f"cannot be reached: {getattr(error, 'reason', error)}") from None
        except (ValueError, KeyError, TypeError):
            raise self._failure("did not answer with one vector for each text") from None

    def can_read(self, text: str) -> bool:
        return True

    def _batch(self, texts: Sequence[str]) -> Vectors:
        body = json.dumps({"model": self._model, "input": list(texts), "encoding_format": "float"}).encode()
        request = Request(self._url, body, {"Content-Type": "application/json"})
        if self._key:  # unredirected, so that the key goes to no other host
            request.add_unredirected_header("Authorization", f"Bearer {self._key}")
        rows = sorted(json.loads(_send(request))["data"], key=lambda row: int(row["index"]))
        vectors = np.array([row["embedding"] for row in rows], np.float32)
        if vectors.ndim != 2 or len(vectors) != len(texts):
            raise ValueError
        return vectors

    def _failure(self, what: str) -> Unavailable:
        message = mask(f"the embedding endpoint {self._url} {what}")
        return Unavailable(message.replace(self._key, MASK) if self._key else message)


def _send(request: Request, attempt: int = 1) -> bytes:
    try:
        with urlopen(request, timeout=_TIMEOUT_SECONDS) as response:
            answer: bytes = response.read()
            return answer
    except HTTPError as error:
        if attempt == _TRIES or error.code not in (429, 502, 503, 504):
            raise
        asked = error.headers.get("Retry-After", "")
        error.close()
        time.sleep(min(int(asked), 10) if asked.isdecimal() else attempt / 2)
        return _send(request, attempt + 1)
