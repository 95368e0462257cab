"""The tokens of the documents that were read last. Papers that share a template all ask for the same ones."""

from collections.abc import Callable
from typing import Any

from simindex.native.kernel import I64, U64
from simindex.text.tokens import tokenize_in_chunks

_MOST_BYTES = 1 << 26
_BYTES_PER_DOCUMENT = 200  # besides its tokens


class TokenCache:
    """Threads may share it: a race only reads a text twice."""

    def __init__(self, texts: Callable[[I64], Any]) -> None:
        self._texts = texts
        self._known: dict[int, U64] = {}
        self._bytes = 0

    def __call__(self, documents: I64) -> list[U64]:
        if self._bytes > _MOST_BYTES:
            self._known, self._bytes = {}, 0
        known, wanted = self._known, documents.tolist()
        if missing := [at for at, document in enumerate(wanted) if document not in known]:
            chunks = tokenize_in_chunks(self._texts(documents[missing]))
            rows = (chunk[row].copy() for chunk in chunks for row in range(len(chunk)))
            for at, tokens in zip(missing, rows, strict=True):
                known[wanted[at]] = tokens
                self._bytes += tokens.nbytes + _BYTES_PER_DOCUMENT
        return [known[document] for document in wanted]
