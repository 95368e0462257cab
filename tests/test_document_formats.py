"""Each format of documents gives its text, and nothing of its markup."""

import base64
import gzip
import json
import quopri
from pathlib import Path

import office_oxide
import pytest
from documents import docx_of, paragraph, zip_of
from test_displayed import odt_of, read

import simindex

SAMPLES = Path(__file__).parent / "samples"
TEXT = "Café 茶山 first. Second line."


def mail(body, encoding, kind="plain", charset="utf-8"):
    return (
        f"Subject: A\nContent-Type: text/{kind}; charset={charset}\nContent-Transfer-Encoding: {encoding}\n\n".encode()
        + body
    )


def multipart(kind, *parts):
    body = "".join(f"--{kind}\n{part}\n" for part in parts)
    return f"Content-Type: multipart/{kind}; boundary={kind}\n\n{body}--{kind}--\n"


def slides():
    writer = office_oxide.PptxWriter()
    for text in TEXT.split("first. "):
        writer.add_slide_text(writer.add_slide(), text.replace("茶山 ", "茶山 first."))
    return writer.to_bytes()


def book():
    items = '<item id="b" href="b%20c.xhtml"/><item id="a" href="a.xhtml"/>'
    items += '<item id="n" href="n.xhtml" properties="nav"/>'
    return zip_of(
        {
            "META-INF/container.xml": '<container><rootfile full-path="o/book.opf"/></container>',
            "o/book.opf": f'<package>{items}<itemref idref="n"/><itemref idref="a"/><itemref idref="b"/></package>',
            "o/a.xhtml": "<html><head><title/></head><p>Café <ruby>茶山<rt>chashan</rt></ruby> first.</p></html>",
            "o/b c.xhtml": "<html><body><p>Second line.</p></body></html>",
        }
    )


FILES = {
    "a.odt": odt_of(
        "<t:p>Café<t:s/>茶山<t:note><t:note-citation>1</t:note-citation>"
        "<t:note-body><t:p>Second line.</t:p></t:note-body></t:note>"
        " first.<o:annotation><t:p>a comment</t:p></o:annotation></t:p>"
    ),
    "a.rtf": r"{\rtf1\ansi{\fonttbl{\f0\fcharset0 A;}{\f1\fcharset134 B;}}{\header Frame\par}"
    r"\f0 Caf\'e9 {\f1\'b2\'e8}\u23665?"
    r'{\*\footnote Second line.} {\field{\*\fldinst{HYPERLINK "x"}}{\fldrslt{first}}}.{\pict\bin3 }{}}\par}',
    "a.pptx": slides(),
    "a.epub": book(),
    "a.ipynb": json.dumps(
        {"cells": [{"source": ["Café 茶山", " first."], "outputs": [{"text": "out"}]}, {"source": "Second line."}]}
    ),
    "a.tex": "\\documentclass{article}\n% \\begin{document}\n\\title{T}"
    "\\begin{document}\\maketitle\\section*{Caf\\'e 茶山}\\label{s}\n"
    "\\emph{first}\\cite[p. 3]{key}. % a comment\nSecond \\href{http://x}{line.}\n\\end{document} rest",
    "chapter.tex": "Café 茶山 \\textbf{first}.\n\nSecond line.",
    "plain.eml": mail(quopri.encodestring(TEXT.encode()), "quoted-printable"),
    "padded.eml": mail(quopri.encodestring(TEXT.encode()).replace(b"fir", b"fir= \n"), "quoted-printable ").replace(
        b"\n", b"\r"
    ),
    "utf8.rtf": rf"{{\rtf1\ansi\ansicpg1252 {TEXT}}}",
    "gbk.eml": mail(base64.encodebytes(TEXT.encode("gbk")), "base64", charset="gb2312"),
    "html.eml": mail(f"<p>{TEXT}</p>".encode(), "8bit", "html"),
    "exported.doc": b"MIME-Version: 1.0\n" + mail(f"<p>{TEXT}</p>".encode(), "8bit", "html"),
    "page.doc": f"<html><body><p>{TEXT}</p></body></html>",
    "a.srt": "1\r\n00:00:01,000 --> 00:00:02,000\r\nCafé 茶山 <i>first</i>.\r\n\r\n"
    "2\r\n00:00:03,000 --> 00:00:04,000\r\nSecond line.\r\n",
    "a.vtt": "WEBVTT\n\nNOTE an aside\n\nopening\n00:01.000 --> 00:02.000 align:start\n"
    "<v Ann>Café<00:00:01.500><c> 茶山</c> first.\n\n"
    "NOTE another\n\nclosing\n00:02.000 --> 00:03.000\nCafé 茶山 first.\nSecond line.\n",
    "chunk.docx": docx_of(
        f'{paragraph("Café 茶山 first.")}<w:altChunk w:id="chunk"/>', {"chunk": "<html><p>Second line.</p>"}
    ),
    "nested.docx": docx_of('<w:altChunk w:id="chunk"/>', {"chunk": docx_of(paragraph(TEXT))}),
    "ruby.html": "<html><article><p>Café <ruby>茶<rp>(</rp><rt>cha</rt><rp>)</rp></ruby>"
    "<ruby>山<rt>shan</rt></ruby> first. Second line.</p>",
}


@pytest.mark.parametrize("name", FILES)
def test_only_the_text_is_read(name):
    assert read(name, FILES[name]) == (TEXT, "")


@pytest.mark.parametrize(
    ("source", "text"),
    [
        (r"\texttt{a} \textsf{b} \textup{c} \textmd{d} un\mbox{e}ven", "a b c d uneven"),
        (r"\verb|50% {\x| and \lstinline{a_b} end", r"50% {\x and a_b end"),
        ("\\begin{verbatim}\n\\end{document} $x\n\\end{verbatim} end", r"\end{document} $x end"),
        ("\\begin{lstlisting}[language=C]\na % b--;\n\\end{lstlisting} end", "a % b--; end"),
        (r"\url{http://x/a%20b} and \href{http://x/a%20b}{a link} end", "http://x/a%20b and a link end"),
        ("50\\% of it % \\begin{verbatim}\nend", "50% of it end"),
        (r"a\parencite[p. 3]{k} b\autocite{k} c\textcite{k} d\upcite{k} e\nocite{*}", "a b c d e"),
        (r"a \iffalse b \ifx c \else d \fi e \else f \fi g", "a f g"),
        (r"\begin{tabular}{ll}\multicolumn{2}{|c|}{a} \\ \multirow{2}{*}{b} & c\end{tabular}", "a b c"),
    ],
)
def test_latex_gives_what_it_prints(source, text):
    assert read("a.tex", rf"\begin{{document}}{source}\end{{document}}")[0] == text


@pytest.mark.parametrize("name", ["a.srt", "a.vtt"])
def test_speech_may_look_like_markup_or_times(name):
    speech = ["List<String> and {a, b}", "from 00:01:02.000 to 00:01:03.000", "if a <b and c> d", "in\n1984"]
    cues = "".join(f"{at}\n00:00:0{at}.000 --> 00:00:0{at}.900\n{{\\an8}}{cue}\n\n" for at, cue in enumerate(speech))
    assert read(name, "WEBVTT\n\n" * (name == "a.vtt") + cues)[0].split() == " ".join(speech).split()


def test_a_rolling_line_counts_once_whatever_its_spaces():
    cues = "00:01.000 --> 00:02.000\nthe ferry\n\n00:02.000 --> 00:03.000\nthe&nbsp;ferry\nleaves\n"
    assert read("a.vtt", f"WEBVTT\n\n{cues}")[0] == "the ferry leaves"


def test_a_mail_goes_on_after_an_inline_attachment():
    attached = "Content-Type: application/pdf\nContent-Disposition: inline; filename=a.pdf\n\n%PDF"
    mixed = multipart("mixed", "Content-Type: text/html\n\n<p>Before", attached, "Content-Type: text/html\n\n<p>after")
    text, notes = read("a.eml", multipart("alternative", "Content-Type: text/plain\n\n", mixed))
    assert text == "Before after" and "a.pdf" in notes


def test_the_title_field_and_the_shapes_of_odt():
    shape = "<o:rect><svg:title>Shape 1</svg:title><t:p>inside</t:p></o:rect>"
    assert (
        read("a.odt", odt_of(f"<t:p><t:title>Title</t:title> before{shape}after</t:p>"))[0]
        == "Title before inside after"
    )


def test_rtf_may_hold_the_bytes_of_its_code_page():
    text = "茶山 淺 亄亇 end"  # three of them end in the byte of a backslash or a brace
    assert read("a.rtf", rb"{\rtf1\ansi\ansicpg936 " + text.encode("gbk") + rb"\par}")[0] == text


@pytest.mark.parametrize("name", ["a.doc", "a.wps", "a.dat"])
def test_word_97_without_its_header_comment_and_hidden_text(name):
    """The samples were saved by LibreOffice."""
    assert read(name, gzip.decompress((SAMPLES / "paper.doc.gz").read_bytes()))[0] == TEXT


def test_powerpoint_97():
    assert read("a.ppt", gzip.decompress((SAMPLES / "slides.ppt.gz").read_bytes()))[0] == TEXT


def test_symbols_and_tabs_of_word():
    body = '<w:p><w:r><w:t>a</w:t><w:ptab/><w:sym w:font="Symbol" w:char="F061"/><w:symEx w:char="1F60A"/></w:r></w:p>'
    assert read("a.docx", docx_of(body))[0] == "a α😊"


def test_mails_that_differ_in_their_attachments_are_no_duplicates(corpus):
    def with_attachment(content):
        parts = [mail(TEXT.encode(), "8bit").decode(), f"Content-Disposition: attachment; filename=a.txt\n\n{content}"]
        return multipart("mixed", *parts)

    result = simindex.dedup(corpus({"a.eml": with_attachment("one"), "b.eml": with_attachment("two")}))
    assert result.dropped == 0 and "a.txt" in result.skipped[0].reason


@pytest.mark.parametrize("name", FILES)
def test_a_file_that_is_cut_short_gives_no_traceback(name):
    content = FILES[name].encode() if isinstance(FILES[name], str) else FILES[name]
    Path("corpus").mkdir()
    for share in range(1, 8):
        Path("corpus", f"{share}{name}").write_bytes(content[: len(content) * share // 8])
    summary = simindex.build("corpus").last_build
    assert summary.indexed + len(summary.skipped) >= 7 and "parser_lost" not in {skip.code for skip in summary.skipped}
