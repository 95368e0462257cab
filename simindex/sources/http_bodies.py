"""An HTTP body as it was sent, to the bytes that it stands for."""

import io
import zlib

import brotli
from warcio.bufferedreaders import ChunkedDataReader

from simindex.sources import limits
from simindex.sources.formats import Role, format_of
from simindex.sources.refusals import RefusedError, check_size


def decoded_body(body: bytes, codings: str) -> bytes:
    """Undo the codings, the last one first. Crawlers often store a body undone, and leave its headers as they were."""
    for coding in reversed([name.strip() for name in codings.lower().split(",")]):
        if coding == "chunked":
            body = ChunkedDataReader(io.BytesIO(body)).read()
        elif coding in ("gzip", "x-gzip", "zstd") and (format := format_of("", body)).role is Role.COMPRESSION:
            body = format.code.decompressed_whole(body, limits.TEXT_BYTES)
        elif coding in ("br", "deflate") and not body.lstrip().startswith(b"<"):
            body, finished = _unbrotli(body) if coding == "br" else _inflate(body)
            check_size(len(body), limits.TEXT_BYTES)
            if not finished:
                raise RefusedError("broken", "the compressed page ends early")
    return body


def _unbrotli(body: bytes) -> tuple[bytes, bool]:
    decompressor = brotli.Decompressor()
    return decompressor.process(body, output_buffer_limit=limits.TEXT_BYTES + 1), decompressor.is_finished()


def _inflate(body: bytes) -> tuple[bytes, bool]:
    has_zlib_header = len(body) > 1 and body[0] & 0xF == 8 and int.from_bytes(body[:2]) % 31 == 0
    decompressor = zlib.decompressobj(zlib.MAX_WBITS if has_zlib_header else -zlib.MAX_WBITS)
    return decompressor.decompress(body, limits.TEXT_BYTES + 1), decompressor.eof
