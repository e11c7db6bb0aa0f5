"""The files of an ONNX model: where they lie, and how they are fetched."""

import os
import re
from contextlib import suppress
from pathlib import Path

from loregraph.model.errors import ModelFailure, quoted

TOKENIZER = "tokenizer.json"
POOLING = "1_Pooling/config.json"
DAMAGED = "cannot be loaded; delete the folder to download it again"
_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")


def is_hub_name(model: str) -> bool:
    """`owner/name` is a model on Hugging Face. A folder is written as `/x`, `./x` or `~/x`."""
    return re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", model) is not None


def weights(folder: Path) -> Path:
    found = [folder / name for name in _WEIGHTS if (folder / name).is_file()]
    if not found or not (folder / TOKENIZER).is_file():
        raise ModelFailure(f"no embedding model in {quoted(folder)}: it needs model.onnx and {TOKENIZER}")
    return found[0]


def failure(folder: Path, what: str, error: Exception) -> ModelFailure:
    cause = str(error).strip().partition("\n")[0][:160]
    return ModelFailure(f"the embedding model in {quoted(folder)} {what} ({cause})")


def download(name: str, folder: Path) -> None:
    """Fetches a model from Hugging Face. The folder appears whole or not at all."""
    from tempfile import TemporaryDirectory

    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder.parent, prefix=".download-") as scratch:
            partial = Path(scratch, "model")
            _reach(name)
            _fetch(name, partial, TOKENIZER)
            if not any(_fetch_if_there(name, partial, file) for file in _WEIGHTS):
                raise FileNotFoundError("no ONNX weights could be fetched")
            _fetch_if_there(name, partial, POOLING)
            with suppress(OSError):  # another process may have finished first
                partial.rename(folder)
    except Exception as error:  # the hub's client raises errors of its own, of its HTTP library and of the OS
        cause = str(error.__cause__ or error).strip().partition("\n")[0][:160] or type(error).__name__
        raise ModelFailure(f"the embedding model {quoted(name)} could not be downloaded: {cause}") from error


def _reach(name: str) -> None:
    """Fails at once when there is no network, where a download would go on retrying for half a minute."""
    for variable in ("HF_HUB_DISABLE_TELEMETRY", "HF_HUB_DISABLE_PROGRESS_BARS"):
        os.environ.setdefault(variable, "1")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    get_hf_file_metadata(hf_hub_url(name, TOKENIZER), timeout=30)


def _fetch(name: str, folder: Path, file: str) -> None:
    from huggingface_hub import hf_hub_download

    hf_hub_download(name, file, local_dir=folder)


def _fetch_if_there(name: str, folder: Path, file: str) -> bool:
    from huggingface_hub.errors import EntryNotFoundError

    try:
        _fetch(name, folder, file)
    except EntryNotFoundError:
        return False
    return True
