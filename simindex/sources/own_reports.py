"""Telling simindex's reports from users' files: only the former are replaced, and they are no part of a corpus."""

import re
from typing import IO

from simindex.sources.files import Content
from simindex.sources.formats import HEAD_BYTES

HTML_TAG = '<meta name="generator" content="simindex">'
PARQUET_TAG = "simindex.output"

_FOOTER_BYTES = 1 << 16
_STRING = rb'"(?:[^"\\]|\\.)*"'
_REPORT_START = re.compile(
    rb'<!doctype html>\n<html lang="\w+"><head><meta charset="utf-8">%(tag)s'
    rb"|(\xef\xbb\xbf)?(id,kept,jaccard,distance(,contained[a-z_,]*|,archived)?\r?\n|id,start,end,kept,editable\r?\n"
    rb"|query,copied,largest_source,without_quotations,"
    rb"|author,papers,unread,paper,copied,reworded,without_quotations,raw,tokens,closest,shared,group\r?\n"
    rb"|copied,jaccard,distance,shared_shingles,)"
    rb'|\{"id":%(string)s,"kept":%(string)s,"jaccard":[\d.e-]+,"distance":\d+(\}|,"contained":[\d.e-]+[,}]|,"archived":)'
    rb'|\{"id":%(string)s,"start":\d+,"end":\d+,"kept":(%(string)s|null),"editable":(true|false)\}'
    rb'|\{"query":%(string)s,"copied":[\d.e-]+,"(reworded|largest_source)":'
    rb'|\{"copied":[\d.e-]+,"jaccard":[\d.e-]+,"distance":' % {b"tag": HTML_TAG.encode(), b"string": _STRING}
)


def is_report(head: bytes, stream: IO[bytes]) -> bool:
    """Whether a stream that begins with `head` is a report. It is left at its start."""
    if head.startswith(b"PAR1") and stream.seekable():
        stream.seek(max(0, stream.seek(0, 2) - _FOOTER_BYTES))
        tagged = PARQUET_TAG.encode() + b"\x18\x011" in stream.read()  # as a key of the footer, with the value 1
        stream.seek(0)
        return tagged
    return bool(_REPORT_START.match(head))


def holds_report(content: Content) -> bool:
    try:
        with content.open() as stream:
            return is_report(stream.read(HEAD_BYTES), stream)
    except OSError:
        return False
