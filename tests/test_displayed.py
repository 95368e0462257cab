"""A document is read as its reader sees it: without what is hidden or only frames it, and never silently in part."""

import io
import textwrap
from itertools import chain
from pathlib import Path

import pytest
from documents import PDF_SCAN, docx_of, paragraph, pdf_lines, pdf_of, zip_of
from PIL import Image, ImageDraw, ImageFont
from texts import BREAD, LIGHTHOUSE, draw, prose

import simindex

SEEN = "The ferry leaves at nine and it is back by noon"


def read(name, content, **options):
    """Its words, and the notes of a check."""
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    notes = simindex.compare("nothing", Path(name), **options).check.notes
    return " ".join(simindex.extract(name, **options)[name].split()), " ".join(
        note.removeprefix(f"{name}: ") for note in notes
    )


def span(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def styles(*each, defaults=""):
    listed = "".join(f'<w:style w:styleId="{name}">{content}</w:style>' for name, content in each)
    defaults = f"<w:docDefaults><w:rPrDefault><w:rPr>{defaults}</w:rPr></w:rPrDefault></w:docDefaults>"
    return {"styles": f'<w:styles xmlns:w="urn:w">{defaults}{listed}</w:styles>'}


def odt_of(body, text_properties="", other_styles=""):
    spaces = 'xmlns:o="urn:o" xmlns:t="urn:t" xmlns:s="urn:s" xmlns:svg="urn:xmlns:svg-compatible:1.0"'
    style = f'<s:style s:name="base"><s:text-properties {text_properties}/></s:style>'
    style += '<s:style s:name="x" s:parent-style-name="base"/>' + other_styles
    return zip_of({"content.xml": f"<o:document {spaces}>{style}<o:body>{body}</o:body></o:document>"})


def text_at(text, left, bottom, size=9, before=""):
    return f"q {before} BT /F {size} Tf {left} {bottom} Td ({text}) Tj ET Q "


def text_box(content, fill):
    box = f"<w:txbxContent><w:p>{content}</w:p></w:txbxContent>"
    return f"<w:p><w:wsp><w:spPr>{fill}</w:spPr>{box}</w:wsp></w:p>"


def solid(colour):
    return f'<w:solidFill><w:srgbClr val="{colour}"/></w:solidFill>'


WHITE, AUTOMATIC, VANISH = '<w:color w:val="FFFFFE"/>', '<w:color w:val="auto"/>', "<w:vanish/>"
BODY = text_at(SEEN, 40, 700)
BEHIND = '<w:p><w:anchor behindDoc="1"><w:extent cx="7000000" cy="4000000"/></w:anchor></w:p>'
RUN_THROUGH = '<s:style s:name="g"><s:graphic-properties s:wrap="run-through"/></s:style>'
RTF_WHITE = r"{\rtf1{\colortbl;\red255\green255\blue255;}"
RTF_SHAPE = r"{\shp{\*\shpinst\shpwr3{\sp{\sn fillColor}{\sv 8388608}}}}"
HIDDEN = {
    "after-cover.docx": docx_of(f'{BEHIND}<w:p>{span(SEEN)}<w:br w:type="page"/>{span("secret words", WHITE)}</w:p>'),
    "after-cover.rtf": rf"{RTF_WHITE}{RTF_SHAPE}{SEEN}\page{{\cf1 secret words}}}}",
    "white-box.docx": docx_of(BEHIND + paragraph(SEEN) + text_box(span("secret words", WHITE), solid("FFFFFF"))),
    "clear-box.docx": docx_of(paragraph(SEEN) + text_box(span("secret words", WHITE), "<w:noFill/>")),
    "old-box.docx": docx_of(
        f"{paragraph(SEEN)}<w:shape><w:txbxContent><w:p>{span('secret words', WHITE)}</w:p></w:txbxContent></w:shape>"
    ),
    "covered.pdf": pdf_of(f"{BODY}{text_at('secret words', 40, 600)} 1 g 30 590 200 30 re f"),
    "font.html": f"<html><p>{SEEN}<font color=ffffff> secret words</font></p>",
    **{
        f"{name}.docx": docx_of(f"<w:p>{span(SEEN)}{span(' secret words', how)}</w:p>")
        for name, how in {
            "vanish": VANISH,
            "white": WHITE,
            "tiny": '<w:sz w:val="2"/>',
            "narrow": '<w:w w:val="1"/>',
            "black": '<w:color w:val="000000"/><w:shd w:fill="000000"/>',
        }.items()
    },
    "style.docx": docx_of(
        f"""<w:p>{span(SEEN)}{span("secret words", '<w:rStyle w:val="b"/>')}</w:p>""",
        styles(("a", f"<w:rPr>{VANISH}</w:rPr>"), ("b", '<w:basedOn w:val="a"/>')),
    ),
    "paragraph.docx": docx_of(
        f"""<w:p><w:pPr><w:pStyle w:val="a"/></w:pPr>{span(SEEN, AUTOMATIC)}{span("secret words")}</w:p>""",
        styles(("a", f'<w:basedOn w:val="a"/><w:rPr>{WHITE}</w:rPr>')),
    ),
    "defaults.docx": docx_of(
        f"""<w:p>{span(SEEN, '<w:vanish w:val="0"/>')}{span("secret words")}</w:p>""", styles(defaults=VANISH)
    ),
    "away.docx": docx_of(
        f"{paragraph(SEEN)}<w:anchor><w:positionH><w:posOffset>-30000000</w:posOffset></w:positionH>"
        f"{paragraph('secret words')}</w:anchor>"
    ),
    **{
        f"{name}.pdf": pdf_of(BODY + text_at("secret words", *how))
        for name, how in {
            "white": (40, 600, 9, "1 g"),
            "unpainted": (40, 600, 9, "3 Tr"),
            "tiny": (40, 600, 1),
            "scaled": (400, 6000, 10, "0.1 0 0 0.1 0 0 cm"),
            "away": (700, 600),
            "white-page": (40, 600, 9, "1 g 0 500 612 150 re f"),
            "black-on-black": (40, 600, 9, "30 590 200 30 re f"),
            "ruled": (40, 600, 9, "0 602 m 612 602 l S 1 g"),
            "over-text": (40, 700, 9, "1 g"),
            "framed": (40, 600, 9, "30 590 200 30 re S 1 g"),
        }.items()
    },
    **{
        f"{at}.odt": odt_of(f'<t:p>{SEEN}<t:span t:style-name="x"> secret words</t:span></t:p>', how)
        for at, how in enumerate(['t:display="none"', 's:color="#ffffff"', 's:font-size="1pt"'])
    },
    **{
        f"{at}.rtf": rf"{{\rtf1{{\colortbl;\red255\green255\blue255;}}{SEEN}{{{how}  secret words}}\par}}"
        for at, how in enumerate([r"\v", r"\cf1", r"\fs2"])
    },
    **{
        f"{at}.html": f'<html><style>p .x, #y {{ {how} }}</style><p>{SEEN}<i class="x"> <b>secret</b> words</i></p>'
        for at, how in enumerate(
            [
                "display: none",
                "color: white",
                "color: rgb(255 255 255)",
                "color: rgb(0 0 0 / 0%)",
                "color: hsl(0deg 0% 100%)",
                "color: #fff; background: hwb(0 100% 0%)",
                "font-size: 1px",
                "font: 400 1px/2 serif",
                "font-size: 0.1mm",
                "color: white; background: rgba(0, 0, 0, .02)",
                "opacity: 0",
                "visibility: hidden",
                "position: absolute; left: -9999px",
            ]
        )
    },
    "site.html": f'<html><script>1</script><p>{SEEN}<span style="COLOR:#FFF"> secret words</span></p>',
    "block.html": f"<html><p>{SEEN}</p><div hidden><p>secret words</p></div>",
}


@pytest.mark.parametrize("name", HIDDEN)
def test_hidden_text_is_left_out_and_counted(name):
    assert read(name, HIDDEN[name]) == (SEEN, "11 characters that a reader cannot see were left out")


SHADED = '<w:shd w:val="clear" w:fill="000080"/>'
GRADIENT = "/Pattern cs /P scn "
LIGHT_ON_DARK = {
    "cover.docx": docx_of(f"<w:p>{span(SEEN, WHITE)}</w:p>{BEHIND}"),
    "template.docx": docx_of(f"<w:p>{span(SEEN, WHITE)}</w:p>", {"header": f'<w:hdr xmlns:w="urn:w">{BEHIND}</w:hdr>'}),
    "landscape.docx": docx_of(
        '<w:pgSz w:w="11906" w:h="16838"/><w:anchor><w:positionH><w:posOffset>8000000</w:posOffset></w:positionH>'
        f'{paragraph(SEEN)}</w:anchor><w:pgSz w:w="16838" w:h="11906"/>'
    ),
    "cover.odt": odt_of(
        f'<t:p><o:rect t:style-name="g"/></t:p><t:p t:style-name="x">{SEEN}</t:p>', 's:color="#ffffff"', RUN_THROUGH
    ),
    "page.odt": odt_of(
        f'<t:p t:style-name="x">{SEEN}</t:p>',
        's:color="#ffffff"',
        '<s:page-layout-properties s:background-color="#000080"/>',
    ),
    "cover.rtf": rf"{RTF_WHITE}{RTF_SHAPE}\par\cf1 {SEEN}}}",
    "page.rtf": rf"{RTF_WHITE}{{\*\background{{\sp{{\sn fillColor}}{{\sv 8388608}}}}}}\cf1 {SEEN}}}",
    "deleted.rtf": rf"{{\rtf1 {SEEN}{{\deleted  an earlier wording}}}}",
    "gradient.pdf": pdf_of(f"{GRADIENT} 30 690 400 30 re f " + text_at(SEEN, 40, 700, 9, "1 g")),
    "gradient-letters.pdf": pdf_of(text_at(SEEN, 40, 700, 12, GRADIENT)),
    "turned.pdf": pdf_of("0 g 30 690 400 30 re f " + text_at(SEEN, 40, 700, 9, "1 g"), rotate=90),
    "translucent.pdf": pdf_of("0 0 0.5 rg 0 600 612 190 re f " + text_at(SEEN, 0, 700, 36, "/U gs 1 g 60 Tz")),
    "grey-heading.pdf": pdf_of(text_at(SEEN, 0, 700, 40, "0.7 g 60 Tz")),
    "tinted.html": f'<html><p style="color: black; background: rgba(0, 0, 0, .05)">{SEEN}</p>',
    "attributes.html": f"<html><body bgcolor=000000 text=ffffff><p>{SEEN}</p>",
    "phone.html": f'<html style="font-size: 100px"><p style="font-size: .14rem">{SEEN}</p>',
    **{
        f"dark-{at}.html": f'<html style="color: black"><body style="background: #000; color: {colour}"><p>{SEEN}</p>'
        for at, colour in enumerate(["var(--fg)", "rgb(240 240 240)", "oklch(0.9 0 0)", "rgb(none 300 0)", "color()"])
    },
    "cell.docx": docx_of(f"<w:tbl><w:tc><w:tcPr>{SHADED}</w:tcPr><w:p>{span(SEEN, WHITE)}</w:p></w:tc></w:tbl>"),
    "table.docx": docx_of(
        f'<w:tbl><w:tblPr><w:tblStyle w:val="a"/></w:tblPr><w:tc><w:p>{span(SEEN, WHITE)}</w:p></w:tc></w:tbl>',
        styles(("a", f"<w:tblStylePr>{SHADED}</w:tblStylePr>")),
    ),
    "band.docx": docx_of(f"<w:p><w:pPr>{SHADED}</w:pPr>{span(SEEN, WHITE)}</w:p>"),
    "box.docx": docx_of(f"<w:txbxContent><w:p>{span(SEEN, WHITE)}</w:p></w:txbxContent>"),
    "odd-box.docx": docx_of(
        text_box(span(SEEN, WHITE), solid("000080").replace("/>", '><w:lumMod val="7.0"/></w:srgbClr>'))
    ),
    **{
        f"old-box-{name}.docx": docx_of(
            f"<w:p><w:r><w:pict>{opening}<w:txbxContent><w:p>{span(SEEN, WHITE)}</w:p></w:txbxContent>"
            "</w:shape></w:pict></w:r></w:p>"
        )
        for name, opening in {
            "fill": '<w:shape><w:fill color="#000080"/>',
            "type": '<w:shapetype id="t" fillcolor="#000080"/><w:shape type="#t">',
        }.items()
    },
    "dark-box.docx": docx_of(text_box(span(SEEN, WHITE), solid("000080"))),
    "box-on-letterhead.docx": docx_of(
        text_box(span(SEEN, WHITE), "<w:noFill/>"), {"footer": '<w:ftr xmlns:w="urn:w"><w:pic/></w:ftr>'}
    ),
    "old-box.docx": docx_of(
        f'<w:pic/><w:shape><w:fill on="f"/><w:txbxContent><w:p>{span(SEEN, WHITE)}</w:p></w:txbxContent></w:shape>'
    ),
    "word-art.docx": docx_of(
        text_box(span(SEEN, f"{WHITE}<w:textOutline>{solid('000080')}</w:textOutline>"), "<w:noFill/>")
    ),
    **{
        f"box-on-{name}.docx": docx_of(ground + text_box(span(SEEN, WHITE), "<w:noFill/>"))
        for name, ground in {
            "picture": "<w:pic/>",
            "shape": text_box("", solid("000080")),
            "band": f"<w:p><w:pPr>{SHADED}</w:pPr></w:p>",
        }.items()
    },
    "marked.pdf": pdf_of(f"{BODY} /T gs 1 1 0 rg 30 690 400 30 re f"),
    "framed.pdf": pdf_of(f"{BODY} 30 690 400 30 re 32 692 396 26 re f*"),
    "half-covered.pdf": pdf_of(f"{BODY} 1 g 30 690 100 30 re f"),
    "stencil.pdf": pdf_of(f"BT 7 Tr /F 9 Tf 40 700 Td ({SEEN}) Tj ET 30 690 400 30 re f"),
    "under-a-scan.pdf": pdf_of(f"{pdf_lines([SEEN])} 1 g 0 0 612 792 re f q 1 0 0 0.04 0 750 cm {PDF_SCAN} Q"),
    "band.pdf": pdf_of("0 0 0.5 rg 30 690 400 30 re f " + text_at(SEEN, 40, 700, 9, "1 g")),
    "band.odt": odt_of(f'<t:p t:style-name="x">{SEEN}</t:p>', 's:color="#ffffff" s:background-color="#000080"'),
    "band.rtf": rf"{{\rtf1{{\colortbl;\red255\green255\blue255;\red0\green0\blue0;}}\cbpat2\cf1 {SEEN}\par}}",
    "dark.html": f'<html><style>body {{ background: #111 }}</style><p style="color: white">{SEEN}</p>',
    "script.html": f"<html><style>p {{ opacity: 0 }}</style><script>show()</script><p>{SEEN}</p>",
    **{
        f"shown-{at}.html": f'<html><p style="{how}">{SEEN}</p>'
        for at, how in enumerate(["visibility: inherit", "visibility: initial", "visibility: var(--v)", "opacity:"])
    },
    "reset.html": f'<html><div style="font-size: 0"><p style="font-size: 14px">{SEEN}</p></div>',
}


@pytest.mark.parametrize("name", LIGHT_ON_DARK)
def test_what_only_seems_hidden_stays(name):
    assert read(name, LIGHT_ON_DARK[name]) == (SEEN, "")


def test_the_ocr_layer_of_a_scan_is_its_text():
    lines = textwrap.wrap(prose(1, 400))
    assert read("a.pdf", pdf_of(f"{PDF_SCAN} 3 Tr {pdf_lines(lines)}")) == (" ".join(" ".join(lines).split()), "")


@pytest.mark.parametrize("inside", [True, False])
def test_white_letters_may_be_inside_words_or_stand_for_the_spaces(inside):
    pieces = [
        f"{span(word[:1])}{span('q', WHITE)}{span(word[1:] + ' ')}" if inside else span(word) + span("q", WHITE)
        for word in BREAD.split()
    ]
    assert read("a.docx", docx_of(f"<w:p>{''.join(pieces)}</w:p>"))[0] == " ".join(BREAD.split())


def lines_of(page, count=20):
    return [" ".join(draw(1000 * page + at, 12)) for at in range(count)]


def page_of_lines(lines, top=700):
    return "".join(text_at(line, 72, top - 14 * at) for at, line in enumerate(lines))


FRAMES = {
    "header": lambda page: (
        text_at("A thesis for the degree of master", 72, 750) + text_at(f"Page {page + 3} of 11", 280, 40)
    ),
    "chapters": lambda page: text_at(["One", "One", "One", "Two", "Six", "Six", "Six", "Six"][page], 72, 750),
    "facing": lambda page: (
        text_at(f"{page} The author" if page % 2 else f"The title {page}", 72, 750) + text_at("Journal", 72, 738)
    ),
    "roman": lambda page: text_at(["i", "ii", "iii", "iv", "v", "vi", "vii", "viii"][page], 300, 60),
    "slanted": lambda page: text_at("DRAFT COPY", 300, 0, 60, "0.7 0.7 -0.7 0.7 0 0 cm"),
    "translucent": lambda page: text_at("For review only", 200, 300, 14, "/T gs"),
    "upright": lambda page: text_at("DRAFT", 100, 500, 60, "0.8 g") * (page == 2),
    "tiles": lambda page: "".join(
        text_at("Do not copy", 200 + 90 * at, 0, 12, "0.7 0.7 -0.7 0.7 0 0 cm") for at in range(4)
    ),
    "margin": lambda page: text_at("Downloaded from the library", 200, -20, 8, "0 1 -1 0 0 0 cm"),
    "line numbers": lambda page: "".join(text_at(20 * page + at + 1, 45, 700 - 14 * at) for at in range(20)),
    "every fifth": lambda page: "".join(text_at(at + 1, 45, 700 - 14 * at) for at in range(4, 20, 5)),
}


@pytest.mark.parametrize("frame", FRAMES)
def test_the_frame_of_a_pdf_is_no_part_of_its_text(frame):
    content = pdf_of(*(page_of_lines(lines_of(page)) + FRAMES[frame](page) for page in range(8)))
    assert read("a.pdf", content) == (" ".join(line for page in range(8) for line in lines_of(page)), "")


@pytest.mark.parametrize("repeated", ["Name Height Weight", "and the river runs on", "12 5 40"])
def test_a_heading_row_or_a_refrain_is_no_header(repeated):
    pages = [[repeated, *lines_of(page, 48), repeated] for page in range(6)]
    assert read("a.pdf", pdf_of(*(page_of_lines(each, 740) for each in pages)))[0] == " ".join(
        line for each in pages for line in each
    )


def test_the_words_of_a_grey_header_stay_in_the_body():
    pages = [[*lines_of(page), "the Harbour Report says so"] for page in range(4)]
    header = text_at("Harbour Report", 72, 750, 9, "0.7 g")
    assert read("a.pdf", pdf_of(*(header + page_of_lines(each) for each in pages)))[0] == " ".join(chain(*pages))


@pytest.mark.parametrize(
    ("titles", "size"),
    [
        ([f"Chapter {at}" for at in range(1, 6)], 9),
        ([f"Question {at} [10 marks]" for at in range(3, 8)], 9),
        (["Aims", "Method", "Method", "Results", "Results"], 20),
    ],
)
def test_a_heading_at_the_top_of_each_page_stays(titles, size):
    pages = [text_at(title, 72, 740, size) + page_of_lines(lines_of(at)) for at, title in enumerate(titles)]
    expected = " ".join(line for at, title in enumerate(titles) for line in [title, *lines_of(at)])
    assert read("a.pdf", pdf_of(*pages))[0] == expected


def test_a_heading_row_that_is_set_apart_stays_once():
    def row(cells, bottom):
        return "".join(text_at(cell, 72 + 150 * at, bottom) for at, cell in enumerate(cells))

    heading = ["Name", "Place of birth", "Trade"]
    tables = [[draw(100 * page + at, 3) for at in range(30)] for page in range(4)]
    pages = [row(heading, 740) + "".join(row(cells, 720 - 12 * at) for at, cells in enumerate(rows)) for rows in tables]
    assert read("a.pdf", pdf_of(*pages))[0] == " ".join(chain(heading, *chain(*tables)))


def test_years_are_no_line_numbers():
    lines = [f"{year} {line}" for year, line in enumerate(lines_of(0), 2001)]
    assert read("a.pdf", pdf_of(page_of_lines(lines)))[0] == " ".join(lines)


def test_a_year_is_not_the_number_of_a_footnote():
    marked = f"BT /F 9 Tf 72 714 Td (In m) Tj /F 6 Tf 3 Ts (2) Tj 0 Ts ET {page_of_lines(lines_of(0))}"
    assert read("a.pdf", pdf_of(marked + text_at("2019 was dry.", 72, 100, 7)))[0].endswith(" 2019 was dry.")


def test_the_numbers_of_a_list_stay():
    lines = [f"{at} {line.capitalize()}." for at, line in enumerate(lines_of(0), 1)]
    assert read("a.pdf", pdf_of(page_of_lines(lines)))[0] == " ".join(lines)


def test_a_sentence_runs_on_past_footnotes_and_a_page_break():
    first, second = lines_of(0), lines_of(1)
    marked = f"BT /F 9 Tf 72 714 Td (It begins.) Tj /F 6 Tf 3 Ts (1) Tj 0 Ts ET {page_of_lines([*first, 'the light-'])}"
    pages = [
        marked + text_at("1 A note, which goes", 72, 100, 7) + text_at("on for two lines, and", 72, 91, 7),
        page_of_lines(["house stands", *second]) + text_at("on the next page.", 72, 100, 7),
    ]
    body = ["It begins.", *first, "the lighthouse stands", *second]
    assert read("a.pdf", pdf_of(*pages))[0] == " ".join(
        [*body, "A note, which goes on for two lines, and on the next page."]
    )


@pytest.mark.parametrize("rotate", [90, 180, 270])
def test_a_turned_page_keeps_its_order(rotate):
    words = "".join(text_at(word, 72 + 40 * (at % 4), 700 - 14 * (at // 4)) for at, word in enumerate(SEEN.split()))
    assert read("a.pdf", pdf_of(words, rotate=rotate))[0] == SEEN


def test_an_accent_that_is_drawn_by_itself_joins_its_letter():
    accented = r"BT /F 9 Tf 72 700 Td [(caf\302) 440 (e and it\302s `code`)] TJ ET"
    assert read("a.pdf", pdf_of(accented))[0] == "café and it´s ‘code‘"


STAMP = text_at(
    "Downloaded from the university library for private study only, and not to be passed on. " * 2, 10, 20, 6
)
UNREAD = {
    "garbled": pdf_lines(textwrap.wrap(LIGHTHOUSE.upper())).replace("/F", "/G"),
    "scanned": PDF_SCAN + " " + STAMP,
    "outlined": "".join(f"{40 + at % 40 * 12} {700 - at // 40 * 14} 8 10 re f " for at in range(200)),
}


@pytest.mark.parametrize("kind", UNREAD)
def test_a_page_that_cannot_be_read_is_named_or_the_file_refused(kind):
    text, notes = read("a.pdf", pdf_of(BODY, UNREAD[kind]))
    assert text.startswith(SEEN) and kind in notes and "(2): --ocr" in notes
    with pytest.raises(simindex.InputError, match="--ocr reads it"):
        read("b.pdf", pdf_of(UNREAD[kind]))


def picture_of(text, kind="PNG", turn=0, **options):
    image = Image.new("RGB", (900, 260), "white")
    ImageDraw.Draw(image).multiline_text(
        (30, 30), textwrap.fill(text, 52), "black", ImageFont.load_default(30), spacing=14
    )
    image.rotate(turn).save(data := io.BytesIO(), kind, **options)
    return data.getvalue()


PRINTED = "The keeper wrote down the weather every morning before he climbed the long stairs to trim the lamp"
DRAWING = '<w:p><w:inline><w:extent cx="5400000" cy="1560000"/><w:blip w:embed="image"/></w:inline></w:p>'


def test_a_large_picture_in_word_is_noted_and_may_keep_its_document(corpus):
    def with_picture(text, shown):
        return docx_of(f'{paragraph(text)}<w:br w:type="page"/>{DRAWING}', {"image": picture_of(shown)})

    assert "large pictures were not read (near page 2)" in read("a.docx", with_picture(prose(1, 2000), "one"))[1]
    assert "much of it is pictures" in read("a.docx", with_picture(SEEN, "one"))[1]
    assert not simindex.dedup(corpus({"a.docx": with_picture(SEEN, "one"), "b.docx": with_picture(SEEN, "two")}))


def test_ocr_reads_pictures_scans_and_pictures_in_word(corpus, caplog):
    files = {
        "photo.jpg": picture_of(PRINTED, "JPEG"),
        "turned.png": picture_of(PRINTED, turn=180),
        "scan.pdf": picture_of(PRINTED, "PDF", resolution=200),
        "pasted.docx": docx_of(DRAWING, {"image": picture_of(PRINTED)}),
        "blank.png": picture_of(""),
        "plain.txt": BREAD,
    }
    assert len(simindex.build(corpus(files))) == 1
    with caplog.at_level("INFO", "simindex"):
        index = simindex.build("corpus", ocr=True)
    assert "OCR of corpus/scan.pdf" in caplog.text and index.last_build.unchanged == 1
    assert {match.id for match in index.query(PRINTED, min_jaccard=0.8)} == {
        f"corpus/{name}" for name in list(files)[:4]
    }
    assert [skip.code for skip in index.last_build.skipped] == ["no_words_found"]
    assert simindex.build("corpus").last_build.unchanged == len(files)


def test_ocr_reads_chinese():
    text = "山脚下的水库建于一个多雨的年份，当时村里的人用扁担把石料一担一担挑上坝顶。此后几十年，库区的泥沙不断淤积。"
    assert simindex.compare(text, Path(__file__).parent / "samples" / "reservoir.png", ocr=True).copied > 0.95


def test_without_the_extra_the_message_has_the_command(run, corpus, monkeypatch):
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    corpus({"a.txt": BREAD})
    assert 'pip install "simindex[ocr]"' in run("build corpus --ocr", 2).stderr
