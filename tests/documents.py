"""Small files of each format, written by hand."""

import io
import tarfile
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

_RELATIONS = '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{}</Relationships>'
_RELATION = '<Relationship Id="{0}" Type="http://example.org/relationships/{0}" Target="{1}"/>'
_SPACES = 'xmlns:w="urn:w" xmlns:mc="urn:mc"'


def zip_of(files, method=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def tar_of(files, mode="w:gz"):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode=mode) as archive:
        for name, content in files.items():
            info = tarfile.TarInfo(name)
            if isinstance(content, tuple):
                info.type, info.linkname, content = *content, b""
            content = content.encode() if isinstance(content, str) else content
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return data.getvalue()


def parquet_of(records, kind=None, **options):
    data, table = io.BytesIO(), pa.Table.from_pylist(records)
    pq.write_table(table.cast(pa.schema(dict.fromkeys(table.column_names, kind))) if kind else table, data, **options)
    return data.getvalue()


def warc_record(url, block, kind="response", **headers):
    fields = {"WARC-Type": kind, "WARC-Target-URI": url, "Content-Length": len(block), **headers}
    lines = "".join(f"{name.replace('_', '-')}: {value}\r\n" for name, value in fields.items())
    return f"WARC/1.0\r\n{lines}\r\n".encode() + block + b"\r\n\r\n"


def paragraph(text):
    return f"<w:p><w:r><w:t>{text}</w:t></w:r></w:p>"


def docx_of(body, parts=None, **notes):
    """`parts` go by the kind of their relation, which is also its id."""
    parts = parts or {}
    return zip_of(
        {
            "_rels/.rels": _RELATIONS.format(_RELATION.format("officeDocument", "word/document.xml")),
            "word/_rels/document.xml.rels": _RELATIONS.format(
                "".join(_RELATION.format(k, f"{k}.xml") for k in (*notes, *parts))
            ),
            **{f"word/{kind}.xml": content for kind, content in parts.items()},
            "word/document.xml": f"<w:document {_SPACES}><w:body>{body}</w:body></w:document>",
            **{f"word/{kind}.xml": f"<w:{kind} {_SPACES}>{paragraph(text)}</w:{kind}>" for kind, text in notes.items()},
        }
    )


def pdf_lines(lines, left=40):
    return f"BT /F 9 Tf {left} 760 Td 11 TL " + " ".join(f"({line}) Tj T*" for line in lines) + " ET "


PDF_SCAN = "q 600 0 0 780 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 80> EI Q"


_UNMAPPED = "/Encoding<</Differences[33 " + "".join(f"/g{code}" for code in range(33, 127)) + "]>>"
_GRADIENT = (
    "<</PatternType 2/Shading<</ShadingType 2/ColorSpace/DeviceRGB/Coords[0 0 612 0]"
    "/Function<</FunctionType 2/Domain[0 1]/N 1/C0[0 0 0.4]/C1[0.4 0 0]>>>>>>"
)


def pdf_of(*pages, password=False, rotate=0):
    """The font G does not say which characters it draws, T and U are 20% and 87% opaque, P is a dark gradient."""
    helvetica = "/Type/Font/Subtype/Type1/BaseFont/Helvetica"
    paints = f"/ExtGState<</T<</ca 0.2>>/U<</ca 0.87>>>>/Pattern<</P{_GRADIENT}>>"
    font = f"<</Font<</F<<{helvetica}>>/G<<{helvetica}{_UNMAPPED}>>>>{paints}>>/Rotate {rotate}"
    kids = " ".join(f"{3 + 2 * at} 0 R" for at in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>"]
    for content in pages:
        objects.append(
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources{font}/Contents {len(objects) + 2} 0 R>>"
        )
        objects.append(f"<</Length {len(content)}>>stream\n{content}\nendstream")
    lock = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'1' * 64}>/U<{'2' * 64}>>>" if password else ""
    body = "".join(f"{number} 0 obj\n{each}\nendobj\n" for number, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R{lock}>>\n%%EOF".encode()


def page_of(title, text, site="Harbour Gazette", charset="utf-8"):
    menu = "".join(f'<li><a href="/{at}">{site} section number {at}</a></li>' for at in range(12))
    paragraphs = "".join(f"<p>{line}</p>" for line in text.splitlines() if line)
    return (
        f'<!DOCTYPE html><html><head><meta charset="{charset}"><title>{title} | {site}</title>'
        f"<script>var tracker = 1;</script></head><body><div><ul>{menu}</ul></div>"
        f"<article><h1>{title}</h1>{paragraphs}</article><footer>All rights: {site}.</footer></body></html>"
    )


def warc_of(pages, gzip=False):
    data = io.BytesIO()
    writer = WARCWriter(data, gzip=gzip)
    writer.write_record(writer.create_warcinfo_record("crawl", {"software": "tests"}))
    for url, page in pages.items():
        headers = StatusAndHeaders("200 OK", [("Content-Type", "text/html")], protocol="HTTP/1.1")
        body = page.encode()
        writer.write_record(
            writer.create_warc_record(url, "response", io.BytesIO(body), len(body), http_headers=headers)
        )
    return data.getvalue()
