"""A mail's decoded body, and those of the mails that it forwards. A page that was saved as MHTML is one too."""

import contextlib
import email
import email.policy
from typing import Any

import webencodings

from simindex.messages import Note
from simindex.sources.decoding import decode
from simindex.sources.entries import ReadSettings
from simindex.sources.parsers.contract import Parsed


def parse(data: bytes, settings: ReadSettings) -> Parsed:
    message = email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf"), policy=email.policy.default)
    leaves = (part for part in message.walk() if part.get_content_maintype() not in ("multipart", "message"))
    attached = [part.get_filename() or part.get_content_type() for part in leaves if part.is_attachment()]
    forwarded = [part.get_payload(0) for part in message.walk() if part.get_content_type() == "message/rfc822"]
    bodies = [_body_of(each, settings) for each in (message, *forwarded)]
    notes = (Note.of("attachments", (", ".join(attached)[:200],)),) if attached else ()
    return Parsed("\n".join(body.text for body in bodies), notes, sum(body.hidden for body in bodies))


def _body_of(message: Any, settings: ReadSettings) -> Parsed:
    if (body := message.get_body(("plain", "html"))) is None:
        return Parsed("")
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
