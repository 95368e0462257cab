"""Bytes to text: UTF-8, or else what chardet makes of them."""

import re

from simindex.errors import OptionError
from simindex.sources.refusals import RefusedError

_LEAST_CONFIDENCE = 0.02  # sound text gets more, however short; damaged text under 0.01
_SURE_OF_ACCENTS = 0.05  # below it, a few accents fit a dozen code pages alike
_SAMPLE_BYTES = 1 << 20
_BEYOND_ASCII, _NOT_WESTERN = re.compile(rb"[\x80-\xff]"), re.compile(rb"[\x80-\xff]{2}|[\0\x81\x8d\x8f\x90\x9d]")


def decode(data: bytes, encoding: str | None = None) -> str:
    """The text of `data`, without a byte order mark. In UTF-8 or a given encoding, a bad byte costs only itself."""
    text = data.decode(encoding, "replace") if encoding else _as_utf8(data)
    if text is None:
        try:
            text = data.decode(_guess(data))
        except UnicodeError:  # in other encodings one bad byte can garble all that follows
            raise RefusedError("unknown_encoding") from None
    return text.removeprefix("\ufeff")


def detect(data: bytes) -> str:
    return _guess(data) if _as_utf8(data) is None else "utf-8"


def names_encoding(names: bytes) -> str:
    """The encoding of an archive's names, which are too short to tell more than China from the West."""
    if _as_utf8(names) is not None:
        return "utf-8"
    import chardet

    return chardet.detect(names, include_encodings=("gb18030", "cp437"), compat_names=False)["encoding"] or "cp437"


def with_surrogates_paired(text: str) -> str:
    """For a text that came as UTF-16 code units. Half of a pair becomes a replacement character."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def check_encoding(name: str | None) -> None:
    try:
        b"abcd".decode(name or "utf-8", "replace")
    except (LookupError, AttributeError, TypeError, ValueError):
        raise OptionError(f"unknown encoding {name!r}: try utf-8, gb18030, big5, cp1252 or utf-16") from None


def _as_utf8(data: bytes) -> str | None:
    """None if zero bytes speak of UTF-16, or over a third of what is not ASCII is not UTF-8 either."""
    if b"\0" in data and data.count(0) > 1:
        return None
    text = data.decode("utf-8", "replace")
    bad = text.count("\ufffd") - data.count("\ufffd".encode()) if "\ufffd" in text else 0
    return None if bad and 3 * bad > len(text) - len(text.encode("ascii", "ignore")) else text


def _guess(data: bytes) -> str:
    import chardet

    eras = chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_ISO
    guess = chardet.detect(
        _telling_part(data),
        encoding_era=eras,
        max_bytes=_SAMPLE_BYTES,
        prefer_superset=True,
        compat_names=False,
        no_match_encoding=None,
        empty_input_encoding=None,
    )
    if guess["encoding"] is None:
        raise RefusedError("binary")
    if guess["confidence"] < _SURE_OF_ACCENTS and not _NOT_WESTERN.search(data):
        return "cp1252"
    if guess["confidence"] < _LEAST_CONFIDENCE:
        raise RefusedError("unknown_encoding")
    return guess["encoding"]


def _telling_part(data: bytes) -> bytes:
    """Neither padding nor a long start in ASCII says anything."""
    if b"\0" in data:
        return data.rstrip(b"\0") if data.endswith(bytes(4)) else data
    first = _BEYOND_ASCII.search(data)
    return data[first.start() - 100 :] if first and first.start() > _SAMPLE_BYTES // 2 else data
