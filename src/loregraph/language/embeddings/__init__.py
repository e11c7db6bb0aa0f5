"""Text into vectors, by a local ONNX model, its static table or an OpenAI-compatible endpoint."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, TypeAlias

from loregraph.language.embeddings import files
from loregraph.model.errors import ModelFailure
from loregraph.model.settings import DEFAULT_MODEL, Settings

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from loregraph.language.embeddings.static import Table

Vectors: TypeAlias = "NDArray[np.float32]"

NOT_DOWNLOADED = 'the embedding model is not downloaded; run "loregraph init"'


class Embedder(Protocol):
    def embed(self, texts: Sequence[str]) -> Vectors:
        """A row for each text, or `ModelFailure`."""

    def can_read(self, text: str) -> bool:
        """False when the model can tell that the text holds no word that it knows."""


def needs_download(settings: Settings) -> bool:
    return not settings.embedding_url and files.is_hub_name(settings.embedding_model) and not _folder(settings).is_dir()


def download(settings: Settings) -> None:
    files.download(settings.embedding_model, _folder(settings))


def load(settings: Settings) -> Embedder:
    if settings.embedding_url:
        from loregraph.language.embeddings.endpoint import Endpoint

        return Endpoint(settings.embedding_url, settings.embedding_model, settings.embedding_key)
    if needs_download(settings):
        raise ModelFailure(NOT_DOWNLOADED)
    from loregraph.language.embeddings.local import LocalModel

    return LocalModel(_folder(settings))


def has_table(settings: Settings) -> bool:
    """Only the default model has one. What a person has configured is used for everything."""
    configured = settings.embedding_url or settings.query_prefix or settings.passage_prefix
    return settings.embedding_model == DEFAULT_MODEL and not configured


def load_table(settings: Settings) -> "Table":
    from loregraph.language.embeddings.static import Table

    return Table(_folder(settings))


def has_real_word(text: str, count_tokens: Callable[[str], int]) -> bool:
    """A real word is one token, or a few long ones; nonsense falls apart into single letters and pairs."""
    for word in re.findall(r"[^\W\d_]{3,}", text)[:50]:
        tokens = count_tokens(word)
        if tokens == 1 or len(word) > 3 * tokens or not word.isascii():
            return True
    return False


def _folder(settings: Settings) -> Path:
    if files.is_hub_name(settings.embedding_model):
        return settings.home / "models" / settings.embedding_model.replace("/", "--")
    return Path(settings.embedding_model).expanduser()
