"""Text into vectors, by a local ONNX model or an OpenAI-compatible endpoint."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, TypeAlias

from loregraph.language.embeddings import files
from loregraph.model.errors import ModelFailure
from loregraph.model.settings import Settings

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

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


def _folder(settings: Settings) -> Path:
    if files.is_hub_name(settings.embedding_model):
        return settings.home / "models" / settings.embedding_model.replace("/", "--")
    return Path(settings.embedding_model).expanduser()
