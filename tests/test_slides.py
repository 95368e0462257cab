"""A slide is read without what its audience does not see."""

import io
import zipfile

import pytest
from documents import zip_of
from test_displayed import SEEN, read

OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
SPACES = (
    'xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main" '
    f'xmlns:p="http://schemas.openxmlformats.org/presentationml/2006/main" xmlns:r="{OFFICE}"'
)
THEME = (
    '<a:themeElements><a:clrScheme><a:dk1><a:sysClr val="windowText" lastClr="000000"/></a:dk1>'
    '<a:lt1><a:srgbClr val="FFFFFF"/></a:lt1><a:accent1><a:srgbClr val="000080"/></a:accent1></a:clrScheme>'
    '<a:fmtScheme><a:fillStyleLst><a:solidFill><a:schemeClr val="phClr"/></a:solidFill></a:fillStyleLst>'
    '<a:bgFillStyleLst><a:solidFill><a:schemeClr val="phClr"/></a:solidFill><a:gradFill/></a:bgFillStyleLst>'
    "</a:fmtScheme></a:themeElements>"
)
SECRET, MIDDLE, WHOLE_SLIDE = "secret words", (100, 300, 500, 100), (0, 0, 720, 540)


def fill(colour, changes=""):
    tag = "srgbClr" if len(colour) == 6 else "schemeClr"
    return f'<a:solidFill><a:{tag} val="{colour}">{changes}</a:{tag}></a:solidFill>'


def corner_and_size(box, corner="off", size="ext"):
    x, y, width, height = (12700 * points for points in box)
    return f'<a:{corner} x="{x}" y="{y}"/><a:{size} cx="{width}" cy="{height}"/>'


def paragraph(text, run="", size=""):
    return f"<a:p><a:r><a:rPr {size}>{run}</a:rPr><a:t>{text}</a:t></a:r></a:p>"


def shape(text="", run="", box=MIDDLE, *, own="", role="", style="", levels="", body="<a:bodyPr/>", label="", turn=0):
    transform = f'<a:xfrm rot="{60000 * turn}">{corner_and_size(box)}</a:xfrm>' if box else ""
    return (
        f'<p:sp><p:nvSpPr><p:cNvPr id="7" name="" {label}/><p:cNvSpPr/><p:nvPr>{role}</p:nvPr></p:nvSpPr>'
        f"<p:spPr>{transform}{own}</p:spPr>{style}"
        f"<p:txBody>{body}<a:lstStyle>{levels}</a:lstStyle>{paragraph(text, run)}</p:txBody></p:sp>"
    )


def group(members, outer, inner):
    transform = corner_and_size(outer) + corner_and_size(inner, "chOff", "chExt")
    return f"<p:grpSp><p:grpSpPr><a:xfrm>{transform}</a:xfrm></p:grpSpPr>{members}</p:grpSp>"


def table(text, run, cell):
    return (
        f"<p:graphicFrame><p:xfrm>{corner_and_size(MIDDLE)}</p:xfrm><a:graphic>"
        '<a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/table"><a:tbl><a:tr><a:tc>'
        f"<a:txBody>{paragraph(text, run)}</a:txBody><a:tcPr>{cell}</a:tcPr>"
        "</a:tc></a:tr></a:tbl></a:graphicData></a:graphic></p:graphicFrame>"
    )


def first_level(properties, size=""):
    return f"<a:lvl1pPr><a:defRPr {size}>{properties}</a:defRPr></a:lvl1pPr>"


def pptx_of(shapes, layout="", master="", background=1001, roles='bg1="lt1" tx1="dk1"', after=""):
    def relations(**targets):
        each = (
            f'<Relationship Id="{kind}" Type="{OFFICE}/{kind}" Target="/{part}"/>' for kind, part in targets.items()
        )
        space = "http://schemas.openxmlformats.org/package/2006/relationships"
        return f'<Relationships xmlns="{space}">{"".join(each)}</Relationships>'

    def sheet(tag, shapes, after="", ground=""):
        return f"<p:{tag} {SPACES}><p:cSld>{ground}<p:spTree>{shapes}</p:spTree></p:cSld>{after}</p:{tag}>"

    ground = f'<p:bg><p:bgRef idx="{background}"><a:schemeClr val="bg1"/></p:bgRef></p:bg>'
    styles = f"<p:clrMap {roles}/><p:txStyles><p:bodyStyle>{first_level(fill('tx1'))}</p:bodyStyle></p:txStyles>"
    return zip_of(
        {
            "[Content_Types].xml": '<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types"/>',
            "_rels/.rels": relations(officeDocument="ppt/presentation.xml"),
            "ppt/presentation.xml": f'<p:presentation {SPACES}><p:sldIdLst><p:sldId id="256" r:id="slide"/>'
            '</p:sldIdLst><p:sldSz cx="9144000" cy="6858000"/>'
            f"<p:defaultTextStyle>{first_level(fill('tx1'))}</p:defaultTextStyle></p:presentation>",
            "ppt/_rels/presentation.xml.rels": relations(slide="ppt/slide.xml"),
            "ppt/slide.xml": sheet("sld", shapes, after),
            "ppt/_rels/slide.xml.rels": relations(slideLayout="ppt/layout.xml"),
            "ppt/layout.xml": sheet("sldLayout", layout),
            "ppt/_rels/layout.xml.rels": relations(slideMaster="ppt/master.xml"),
            "ppt/master.xml": sheet("sldMaster", master, styles, ground),
            "ppt/_rels/master.xml.rels": relations(theme="ppt/theme.xml"),
            "ppt/theme.xml": f"<a:theme {SPACES}>{THEME}</a:theme>",
        }
    )


WHITE, NAVY, DARK_SCHEME = fill("FFFFFF"), fill("accent1"), 'bg1="dk1" tx1="lt1"'
BODY, TITLE = '<p:ph idx="1"/>', shape(SEEN, box=(20, 20, 680, 60))
PICTURE = f"<p:pic><p:spPr><a:xfrm>{corner_and_size(MIDDLE)}</a:xfrm></p:spPr></p:pic>"
STYLE = (
    '<p:style><a:fillRef idx="1"><a:schemeClr val="accent1"/></a:fillRef>'
    '<a:fontRef idx="minor"><a:schemeClr val="lt1"/></a:fontRef></p:style>'
)
HIDDEN = {
    "white": pptx_of(TITLE + shape(SECRET, WHITE)),
    "theme": pptx_of(TITLE + shape(SECRET, fill("bg1", '<a:lumMod val="95000"/>'))),
    "dark": pptx_of(TITLE + shape(SECRET, fill("000000")), roles=DARK_SCHEME),
    "transparent": pptx_of(TITLE + PICTURE + shape(SECRET, fill("tx1", '<a:alpha val="0"/>'))),
    "unfilled": pptx_of(TITLE + shape(SECRET, "<a:noFill/>")),
    "own fill": pptx_of(TITLE + PICTURE + shape(SECRET, NAVY, style=STYLE)),
    "on a card": pptx_of(TITLE + shape(box=(50, 250, 600, 200), own=NAVY) + shape(SECRET, NAVY)),
    "beside a band": pptx_of(TITLE + shape(SECRET, WHITE), master=shape(box=(0, 500, 720, 40), own=NAVY)),
    "by the layout": pptx_of(
        TITLE + shape(SECRET, box=None, role=BODY), layout=shape(role=BODY, levels=first_level(WHITE))
    ),
    "tiny by the master": pptx_of(
        TITLE + shape(SECRET, role=BODY), master=shape(role=BODY, levels=first_level("", 'sz="100"'))
    ),
    "shrunk": pptx_of(TITLE + shape(SECRET, body='<a:bodyPr><a:normAutofit fontScale="5000"/></a:bodyPr>')),
    "cell": pptx_of(TITLE + table(SECRET, NAVY, NAVY)),
    "below": pptx_of(TITLE + shape(SECRET, box=(100, 550, 500, 10))),
    "moved by its group": pptx_of(TITLE + group(shape(SECRET), (800, 300, 500, 100), MIDDLE)),
    "marked": pptx_of(TITLE + shape(SECRET, label='hidden="1"')),
}


@pytest.mark.parametrize("name", HIDDEN)
def test_hidden_text_is_left_out_and_counted(name):
    assert read("a.pptx", HIDDEN[name]) == (SEEN, "11 characters that a reader cannot see were left out")


AWAY, THICK = (2000, 2000, 500, 100), f'<a:ln w="1270000">{NAVY}</a:ln>'
SHOWN = {
    "dark": pptx_of(shape(SEEN, WHITE), roles=DARK_SCHEME),
    "gradient": pptx_of(shape(SEEN, WHITE), background=1002),
    "picture": pptx_of(PICTURE + shape(SEEN, WHITE)),
    "picture in the layout": pptx_of(shape(SEEN, WHITE), layout=PICTURE),
    "shape in the master": pptx_of(shape(SEEN, WHITE), master=shape(box=WHOLE_SLIDE, own=NAVY)),
    "styled shape": pptx_of(shape(SEEN, style=STYLE)),
    "black shape": pptx_of(shape(SEEN, style=STYLE, own=fill("tx1"))),
    "filled by the layout": pptx_of(shape(SEEN, WHITE, role=BODY), layout=shape(role=BODY, own=NAVY)),
    "darkened": pptx_of(shape(SEEN, fill("bg1", '<a:lumMod val="50000"/>'))),
    "highlighted": pptx_of(shape(SEEN, f'{WHITE}<a:highlight><a:srgbClr val="000000"/></a:highlight>')),
    "outlined": pptx_of(shape(SEEN, f"<a:ln>{NAVY}</a:ln>{WHITE}")),
    "shadowed": pptx_of(shape(SEEN, f"{WHITE}<a:effectLst><a:outerShdw/></a:effectLst>")),
    "cell": pptx_of(table(SEEN, WHITE, NAVY)),
    "styled cell": pptx_of(table(SEEN, WHITE, "")),
    "running out of its card": pptx_of(shape(SEEN, NAVY, (100, 100, 90, 20), own=NAVY)),
    "running onto the slide": pptx_of(shape(SEEN, box=(100, -40, 90, 20))),
    "turned onto the slide": pptx_of(shape(SEEN, box=(100, -60, 600, 40), turn=90)),
    "brought by its group": pptx_of(group(shape(SEEN, box=AWAY), MIDDLE, AWAY)),
    "flying in": pptx_of(shape(SEEN, box=AWAY), after='<p:timing><p:spTgt spid="7"/></p:timing>'),
    "damaged layout": pptx_of(shape(SEEN), layout="<p:sp>"),
    "shadowed by its style": pptx_of(shape(SEEN, WHITE, style='<p:style><a:effectRef idx="2"/></p:style>')),
    "units": pptx_of(shape(SEEN).replace('x="1270000"', 'x="2cm"')),
    "on a connector": pptx_of(
        f"<p:cxnSp><p:spPr><a:xfrm>{corner_and_size((100, 350, 500, 0))}</a:xfrm>{THICK}</p:spPr></p:cxnSp>"
        + shape(SEEN, WHITE)
    ),
    "on an outline": pptx_of(shape(box=(100, 330, 500, 40), own=THICK) + shape(SEEN, WHITE)),
    "bevelled": pptx_of(shape(SEEN, WHITE, body="<a:bodyPr><a:sp3d><a:bevelT/></a:sp3d></a:bodyPr>")),
    "percent": pptx_of(shape(SEEN, fill("bg1", '<a:lumMod val="50%"/>'))),
}


@pytest.mark.parametrize("name", SHOWN)
def test_what_only_seems_hidden_stays(name):
    assert read("a.pptx", SHOWN[name]) == (SEEN, "")


@pytest.mark.parametrize(("part", "is_seen_through"), [("ppt/media/film.mp4", True), ("ppt/media/chart.bin", False)])
def test_a_damaged_part_without_text_does_not_cost_the_deck(part, is_seen_through):
    with zipfile.ZipFile(file := io.BytesIO(HIDDEN["white"]), "a") as archive:
        archive.writestr(part, b"QQQQQQQQ")
    text, _ = read("a.pptx", file.getvalue().replace(b"QQQQQQQQ", b"QQQQQQQR"))
    assert SEEN in text and (SECRET not in text) == is_seen_through
