"""A mail's decoded body, and those of the mails that it forwards. A page that was saved as MHTML is one too."""

import contextlib
import email
import email.policy
import re
from collections.abc import Iterator
from typing import Any

import webencodings

from simindex.messages import Note
from simindex.sources.decoding import decode
from simindex.sources.entries import ReadSettings
from simindex.sources.parsers.contract import Parsed

_TEXTS = ("text/plain", "text/html")  # the preferred first
_PADDING = re.compile(rb"(?<=\S)[ \t]+(?=\r?\n)")


def parse(data: bytes, settings: ReadSettings) -> Parsed:
    message = email.message_from_bytes(_mended(data), policy=email.policy.default)
    attached = list(_attachments(message))
    forwarded = [part.get_payload(0) for part in message.walk() if part.get_content_type() == "message/rfc822"]
    bodies = [_text_of(part, settings) for each in (message, *forwarded) for part in _body_parts(each)]
    notes = (Note.of("attachments", (", ".join(attached)[:200],)),) if attached else ()
    return Parsed("\n".join(body.text for body in bodies), notes, sum(body.hidden for body in bodies))


def _mended(data: bytes) -> bytes:
    """Python misreads quoted-printable if lines end in CR, or if blanks follow a soft break or the encoding's name."""
    data = data.removeprefix(b"\xef\xbb\xbf")
    return _PADDING.sub(b"", data if b"\n" in data else data.replace(b"\r", b"\n"))


def _attachments(message: Any) -> Iterator[str]:
    """Their names. A file between the parts of the text is one too, but not a picture that the page refers to."""
    mixed = (part for part in message.walk() if part.get_content_type() == "multipart/mixed")
    between = {id(part) for outer in mixed for part in outer.iter_parts() if part.get_content_type() not in _TEXTS}
    for part in message.walk():
        if not part.is_multipart() and (part.is_attachment() or (id(part) in between and part.get_filename())):
            yield part.get_filename() or part.get_content_type()


def _body_parts(part: Any) -> list[Any]:
    """All that are shown, since a mailer may split the text around an attachment."""
    if part.is_attachment():
        return []
    if part.get_content_type() in _TEXTS:
        return [part] if part.get_payload(decode=True).strip() else []
    if part.get_content_maintype() != "multipart":
        return []
    inner = [parts for parts in map(_body_parts, part.iter_parts()) if parts]
    if part.get_content_subtype() == "alternative":
        return min(inner, key=lambda parts: _TEXTS.index(parts[0].get_content_type()), default=[])
    if part.get_content_subtype() == "related":  # a page, and then what it refers to
        inner = inner[:1]
    return [each for parts in inner for each in parts]


def _text_of(body: Any, settings: ReadSettings) -> Parsed:
    text = _decoded(body.get_payload(decode=True), settings.encoding, body.get_content_charset())
    if body.get_content_subtype() != "html":
        return Parsed(text)
    from simindex.sources.parsers.html import whole_text

    return whole_text(text)


def _decoded(content: bytes, encoding: str | None, label: str | None) -> str:
    """A label means what it does in a browser: gb2312 is GBK."""
    if not encoding and (labelled := webencodings.lookup(label or "")) and label != "us-ascii":
        with contextlib.suppress(UnicodeError):
            return str(content.decode(labelled.codec_info.name))
    return decode(content, encoding)
