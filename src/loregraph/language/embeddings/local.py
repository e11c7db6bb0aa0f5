"""An ONNX sentence model, run on this machine."""

import json
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from loregraph.language.embeddings import Vectors, files, has_real_word

_MOST_TOKENS = 256


class LocalModel:
    """Runs one text at a time on each core.

    A quantised model scales its activations by batch, so a batched text's vector would depend on its
    companions. One run a text is about as fast, and gives the same vector every time.
    """

    def __init__(self, folder: Path) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        weights, pooling = files.weights(folder), folder / files.POOLING
        self._folder = folder
        self._truncation = Truncation(_MOST_TOKENS)
        try:
            with ThreadPoolExecutor(1) as pool:  # both loads are slow, and they overlap
                tokenizer = pool.submit(lambda: Tokenizer.from_file(folder / files.TOKENIZER).compile())
                self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
                self._tokenizer = tokenizer.result()
            self._first_token = pooling.exists() and json.loads(pooling.read_bytes())["pooling_mode_cls_token"]
        except Exception as error:  # neither library has a base class for its errors
            raise files.failure(folder, files.DAMAGED, error) from error
        self._inputs = [entry.name for entry in self._session.get_inputs()]

    def embed(self, texts: Sequence[str]) -> Vectors:
        try:
            if len(texts) == 1:
                return np.stack([self._embed_one(texts[0])])
            with ThreadPoolExecutor(_cores()) as pool:
                return np.stack(list(pool.map(self._embed_one, texts)))
        except Exception as error:
            raise files.failure(self._folder, "failed", error) from error

    def can_read(self, text: str) -> bool:
        return has_real_word(
            text, lambda word: len(self._tokenizer.tokenize(word, add_special_tokens=False, padding=None))
        )

    def _embed_one(self, text: str) -> Vectors:
        ids = np.array([self._tokenizer.encode(text, padding=None, truncation=self._truncation).ids], np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        output: Vectors = self._session.run(None, {name: given[name] for name in self._inputs})[0][0]
        if output.ndim == 2:  # a vector a token
            output = output[0] if self._first_token else output.mean(axis=0)
        return output.astype(np.float32)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
