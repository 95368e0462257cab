"""A mail's decoded body. A page that was saved as MHTML is one too."""

import contextlib
import email
import email.policy
from dataclasses import replace
from typing import cast

import webencodings

from simindex.messages import Note
from simindex.sources.decoding import decode
from simindex.sources.entries import ReadSettings
from simindex.sources.parsers.contract import Parsed


def parse(data: bytes, settings: ReadSettings) -> Parsed:
    message = email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf"), policy=email.policy.default)
    attached = [part.get_filename() or part.get_content_type() for part in message.walk() if part.is_attachment()]
    notes = (Note.of("attachments", (", ".join(attached)[:200],)),) if attached else ()
    if (body := message.get_body(("plain", "html"))) is None:
        return Parsed("", notes)
    text = _decoded(cast(bytes, body.get_payload(decode=True)), settings.encoding, body.get_content_charset())
    if body.get_content_subtype() != "html":
        return Parsed(text, notes)
    from simindex.sources.parsers.html import whole_text

    return replace(whole_text(text), notes=notes)


def _decoded(content: bytes, encoding: str | None, label: str | None) -> str:
    """A label means what it does in a browser: gb2312 is GBK."""
    if not encoding and (labelled := webencodings.lookup(label or "")) and label != "us-ascii":
        with contextlib.suppress(UnicodeError):
            return str(content.decode(labelled.codec_info.name))
    return decode(content, encoding)
