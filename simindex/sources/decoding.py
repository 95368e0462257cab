"""Bytes to text."""

import codecs

from simindex.errors import OptionError

# Programs write the Windows superset under these names. DOS and Mac guesses are misread cp1252.
_READ_AS = {"big5": "cp950", "shift_jis": "cp932", "euc_kr": "cp949"}
_READ_AS |= dict.fromkeys((None, "ascii", "iso8859-1", "cp850", "cp852", "cp865", "mac-latin2"), "cp1252")  # type: ignore[arg-type]


def decode(data: bytes, encoding: str | None = None) -> str:
    """The text of `data`, in the given encoding or the detected one, without a byte order mark."""
    try:
        # Valid UTF-8 is never put to the detector, which takes English with one "é" for cp1250.
        text = data.decode(encoding or "utf-8")
    except UnicodeError:
        text = data.decode(encoding or detect(data), "replace")
    return text.removeprefix("\ufeff")


def detect(data: bytes) -> str:
    """The encoding of bytes that are not valid UTF-8."""
    from resiliparse.parse.encoding import detect_encoding

    name: str = detect_encoding(data, max_len=1 << 20, html5_compatible=False)
    return _READ_AS.get(name, name)


def check_encoding(name: str | None) -> None:
    try:
        codecs.decode(b"", name or "utf-8").encode()
    except (LookupError, AttributeError, TypeError):
        raise OptionError(f"unknown encoding {name!r}: try utf-8, gb18030, big5, cp1252 or utf-16") from None
