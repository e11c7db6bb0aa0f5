"""An embedding model behind an OpenAI-compatible `/embeddings` route."""

import json
import re
import time
from collections.abc import Sequence
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import numpy as np

from loregraph.language.embeddings import Vectors
from loregraph.language.secrets import MASK, mask
from loregraph.model.batches import batches
from loregraph.model.errors import ModelFailure, quoted

_BATCH = 32  # the default limit of Text Embeddings Inference
_TIMEOUT_SECONDS = 30
_TRIES = 3
_SHORTEST_CUT = 64  # characters, which any model can read
# Servers share no code for this, and llama.cpp even gives it the status 500.
_TOO_MUCH = re.compile(r"(?i)too (large|long)|context.(size|length|window)|batch.size|(less than|maximum).*tokens")


class Endpoint:
    def __init__(self, url: str, model: str, key: str) -> None:
        self._url = url.rstrip("/").removesuffix("/embeddings") + "/embeddings"
        self._model = model
        self._key = key

    def embed(self, texts: Sequence[str]) -> Vectors:
        try:
            return np.concatenate([self._fitted(batch) for batch in batches(texts, _BATCH)])
        except _Refused as error:
            raise self._failure(f"answered {error.status} {quoted(error.said)}") from None
        except (OSError, HTTPException) as error:
            raise self._failure(f"cannot be reached: {getattr(error, 'reason', error)}") from None
        except (ValueError, KeyError, TypeError):
            raise self._failure("did not answer with one vector for each text") from None

    def can_read(self, text: str) -> bool:
        return True

    def _fitted(self, texts: Sequence[str]) -> Vectors:
        """A batch that is too much for the server is halved, and a single text loses its end."""
        try:
            return self._batch(texts)
        except _Refused as error:
            if not error.too_much or (len(texts) == 1 and len(texts[0]) <= _SHORTEST_CUT):
                raise
        if half := len(texts) // 2:
            return np.concatenate([self._fitted(texts[:half]), self._fitted(texts[half:])])
        return self._fitted([texts[0][: len(texts[0]) * 3 // 4]])

    def _batch(self, texts: Sequence[str]) -> Vectors:
        body = json.dumps({"model": self._model, "input": list(texts), "encoding_format": "float"}).encode()
        request = Request(self._url, body, {"Content-Type": "application/json"})
        if self._key:  # unredirected, so that the key goes to no other host
            request.add_unredirected_header("Authorization", f"Bearer {self._key}")
        # Gemini leaves out an index of 0, and some servers give none at all.
        rows = sorted(json.loads(_send(request))["data"], key=lambda row: int(dict(row).get("index") or 0))
        vectors = np.array([row["embedding"] for row in rows], np.float32)
        if vectors.ndim != 2 or len(vectors) != len(texts):
            raise ValueError
        return vectors

    def _failure(self, what: str) -> ModelFailure:
        message = mask(f"the embedding endpoint {self._url} {what}")
        return ModelFailure(message.replace(self._key, MASK) if self._key else message)


class _Refused(Exception):
    def __init__(self, status: int, said: str) -> None:
        self.status, self.said = status, said
        self.too_much = status == 413 or (status in (400, 422, 500) and bool(_TOO_MUCH.search(said)))


def _send(request: Request, attempt: int = 1) -> bytes:
    try:
        with urlopen(request, timeout=_TIMEOUT_SECONDS) as response:
            answer: bytes = response.read()
            return answer
    except HTTPError as error:
        with error:
            refused = _Refused(error.code, error.read(500).decode(errors="replace"))
        if attempt == _TRIES or refused.too_much or error.code not in (429, 500, 502, 503, 504):
            raise refused from None
        asked = error.headers.get("Retry-After", "")
        time.sleep(min(int(asked), 10) if asked.isdecimal() else attempt / 2)
        return _send(request, attempt + 1)
