"""A static embedding table: a text's vector is the weighted sum of its tokens' vectors, with no model to run.

The rows are the input embeddings of a BERT model, read straight from its file. So there is nothing to build or to
keep, and every machine that has the same file has the same table, to the bit.
"""

import hashlib
import json
import string
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain
from pathlib import Path

import numpy as np

from loregraph.language.embeddings import Vectors, files, has_real_word
from loregraph.language.embeddings.tensors import read_matrix
from loregraph.language.terms import humps

_VERSION = b"1"  # raised when the same text would give another vector
_ROWS = "word_embeddings"
_SMOOTHING = 3e-4  # `a` of smooth inverse frequency: Arora et al., https://openreview.net/forum?id=SyK00v5xx
_CHARACTER_WEIGHT = 0.1  # of a token that is a single character
_TITLE_WEIGHT = 3
_LONGEST_WORD = 40  # a longer one is a hash or encoded data
_SPACED = bytes.maketrans(string.punctuation.encode(), b" " * len(string.punctuation))


class Table:
    def __init__(self, folder: Path) -> None:
        weights = files.weights(folder)
        try:
            self._rows = read_matrix(weights, _ROWS)
            self._vocabulary: dict[str, int] = json.loads((folder / files.TOKENIZER).read_bytes())["model"]["vocab"]
            if len(self._vocabulary) != len(self._rows):
                raise ValueError("its tokenizer does not fit its weights")
            first = self._vocabulary["the"]
        except (OSError, LookupError, TypeError, ValueError) as error:
            raise files.failure(folder, files.DAMAGED, error) from error
        # After single characters, BERT lists its tokens from the most common, so Zipf's law gives their frequencies.
        frequencies = 1 / np.arange(2, len(self._rows) - first + 2)
        self._weights = np.full(len(self._rows), _CHARACTER_WEIGHT, np.float32)
        self._weights[first:] = _SMOOTHING / (_SMOOTHING + frequencies / frequencies.sum())
        self._centre = self._rows[first::8].mean(axis=0, dtype=np.float64).astype(np.float32)
        self._tokens_of_name = lru_cache(maxsize=50_000)(self._split_name)
        digest = hashlib.sha256(_VERSION)
        digest.update(self._rows.data)
        digest.update(" ".join(sorted(self._vocabulary, key=self._vocabulary.__getitem__)).encode())
        self.id = digest.hexdigest()[:16]
        """A hash of what the table holds."""

    def embed(self, texts: Sequence[str]) -> Vectors:
        """A row for each text, however long. It is all zeros for a text with no word that the table has."""
        return self._sums([self.tokens(text) for text in texts])

    def embed_passages(self, passages: Iterable[tuple[str, str, str]]) -> Vectors:
        """Takes each one's path, title and text. How often a text repeats a token says little, so it counts once."""
        return self._sums(
            [
                [
                    *self.tokens(path.rpartition(".")[0] or path),
                    *self.tokens(title) * _TITLE_WEIGHT,
                    *set(self.tokens(text)),
                ]
                for path, title, text in passages
            ]
        )

    def tokens(self, text: str) -> list[int]:
        """Those of its words, with names split at underscores and capitals. Marks have none."""
        names = text.encode(errors="replace").translate(_SPACED).split()
        return list(chain.from_iterable(map(self._tokens_of_name, names)))

    def can_read(self, text: str) -> bool:
        return has_real_word(text, lambda word: len(self._tokens_of_name(word.encode())))

    def _sums(self, texts: Sequence[list[int]]) -> Vectors:
        sums = np.empty((len(texts), self._rows.shape[1]), np.float32)
        totals = np.empty((len(texts), 1), np.float32)
        for at, tokens in enumerate(texts):
            ids = np.array(tokens, np.intp)
            weights = self._weights[ids]
            # einsum, because BLAS starts threads that cost more than this little product
            np.einsum("i,ij->j", weights, self._rows[ids].astype(np.float32), out=sums[at])
            totals[at] = weights.sum()
        sums -= totals * self._centre
        return sums

    def _split_name(self, name: bytes) -> list[int]:
        return [token for hump in humps(name.decode()) for word in _words(hump) for token in self._word_pieces(word)]

    def _word_pieces(self, word: str) -> list[int]:
        """WordPiece, which takes the longest known piece each time. `tokenizers` would need 0.1 s to load."""
        pieces: list[int] = []
        while 0 < len(word) <= _LONGEST_WORD:
            mark = "##" if pieces else ""
            end = len(word)
            while end and mark + word[:end] not in self._vocabulary:
                end -= 1
            if not end:
                return []
            pieces.append(self._vocabulary[mark + word[:end]])
            word = word[end:]
        return pieces


def _words(text: str) -> list[str]:
    """As BERT has them: in lower case, without accents or marks, and each Chinese character on its own."""
    if text.isascii():
        return [text.lower()]
    plain = (letter for letter in unicodedata.normalize("NFD", text.lower()) if not unicodedata.combining(letter))
    return "".join(f" {c} " if "\u3400" <= c <= "\u9fff" else c if c.isalnum() else " " for c in plain).split()
