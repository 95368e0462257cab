"""Thesis-like documents from real text, saved by LibreOffice."""

import re
import subprocess
from xml.sax.saxutils import escape

FORMATS = ("docx", "doc", "odt", "rtf", "pdf")

_DOCUMENT = """<?xml version="1.0" encoding="UTF-8"?>
<office:document office:version="1.3" office:mimetype="application/vnd.oasis.opendocument.text" {spaces}>
<office:styles>
<style:style style:name="Standard" style:family="paragraph"><style:paragraph-properties fo:line-height="130%"
 fo:margin-bottom="0.2cm"/><style:text-properties fo:font-size="12pt" style:font-size-asian="12pt"
 style:font-family-asian="Noto Serif CJK SC"/></style:style>
<style:style style:name="Footnote" style:family="paragraph" style:parent-style-name="Standard">
<style:text-properties fo:font-size="9pt" style:font-size-asian="9pt"/></style:style>
</office:styles>
<office:automatic-styles><style:page-layout style:name="page"><style:page-layout-properties fo:page-width="21cm"
 fo:page-height="29.7cm" fo:margin="2cm"/>
<style:header-style><style:header-footer-properties fo:margin-bottom="0.5cm"/></style:header-style>
<style:footer-style><style:header-footer-properties fo:margin-top="0.5cm"/></style:footer-style>
</style:page-layout></office:automatic-styles>
<office:master-styles><style:master-page style:name="Standard" style:page-layout-name="page">
<style:header><text:p text:style-name="Standard">{header}</text:p></style:header>
<style:footer><text:p text:style-name="Standard">- <text:page-number>1</text:page-number> -</text:p></style:footer>
</style:master-page></office:master-styles>
<office:body><office:text>{body}</office:text></office:body></office:document>"""
_SPACES = " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for prefix, name in {
        "fo": "xsl-fo-compatible",
        **{each: each for each in ("office", "style", "text", "table")},
    }.items()
)
_HEADERS = {"en": "Faculty of Arts and Sciences, a thesis for the degree of master", "zh": "文理学院硕士学位论文"}


def sentences_of(texts):
    for text in texts:
        text = re.sub(r"[\x00-\x1f\s]+", " ", text)
        yield from (each.strip() for each in re.findall(r"[^.。]{20,300}[.。]", text))


def saved_thesis(sentences, language, folder, formats=FORMATS):
    """Six chapters of twelve paragraphs, with a footnote in every third and a table in each chapter."""

    def text(count):
        return escape(("" if language == "zh" else " ").join(next(sentences) for _ in range(count)))

    def paragraph(content, style="Standard"):
        return f'<text:p text:style-name="{style}">{content}</text:p>'

    def footnote():
        body = f"<text:note-body>{paragraph(text(1), 'Footnote')}</text:note-body>"
        return f'<text:note text:note-class="footnote"><text:note-citation/>{body}</text:note>'

    def table(chapter):
        rows = [[f"{chapter}.{row}", text(1)[:12], "12.5", "yes"] for row in range(6)]
        cells = (
            "".join(f"<table:table-cell>{paragraph(each.replace('&', ''))}</table:table-cell>" for each in row)
            for row in rows
        )
        columns = '<table:table-column table:number-columns-repeated="4"/>'
        lines = "".join(f"<table:table-row>{each}</table:table-row>" for each in cells)
        return f"<table:table>{columns}{lines}</table:table>"

    body = []
    for chapter in range(1, 7):
        body.append(paragraph(f"第{chapter}章" if language == "zh" else f"Chapter {chapter}"))
        body += [paragraph(f"{text(2)}{footnote() if at % 3 == 0 else ''} {text(2)}") for at in range(12)]
        body.append(table(chapter))
    folder.mkdir(parents=True)
    source = folder / "thesis.fodt"
    source.write_text(_DOCUMENT.format(spaces=_SPACES, header=_HEADERS[language], body="".join(body)), "utf-8")
    for format in formats:
        subprocess.run(
            ["soffice", "--headless", "--convert-to", format, "--outdir", folder, source],
            check=True,
            capture_output=True,
        )
    source.unlink()
    return folder
