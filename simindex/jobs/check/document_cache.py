"""The documents that were read last. Papers that share a template all ask for the same ones."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from simindex.native.kernel import I64, U64
from simindex.text.tokens import tokenize_in_chunks

_MOST_BYTES = 96 << 20
_BYTES_PER_DOCUMENT = 200  # besides its text and tokens


class _Document(NamedTuple):
    text: Any  # Arrow's, since few are ever needed as strings
    tokens: U64


class DocumentCache:
    """Threads may share it: a race only reads a text twice."""

    def __init__(self, texts: Callable[[I64], Any]) -> None:
        self._texts = texts
        self._known: dict[int, _Document] = {}
        self._bytes = 0

    def tokens(self, documents: I64) -> list[U64]:
        return [each.tokens for each in self._read(documents)]

    def text(self, document: int) -> str:
        return str(self._read(np.array([document]))[0].text.as_py())

    def _read(self, documents: I64) -> list[_Document]:
        if self._bytes > _MOST_BYTES:
            self._known, self._bytes = {}, 0
        known, wanted = self._known, documents.tolist()
        if missing := [at for at, document in enumerate(wanted) if document not in known]:
            texts = self._texts(documents[missing])
            rows = (chunk[row].copy() for chunk in tokenize_in_chunks(texts) for row in range(len(chunk)))
            for at, text, tokens in zip(missing, texts, rows, strict=True):
                known[wanted[at]] = _Document(text, tokens)
                self._bytes += tokens.nbytes + _BYTES_PER_DOCUMENT
            self._bytes += texts.nbytes
        return [known[document] for document in wanted]
