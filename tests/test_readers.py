import bz2
import csv
import gzip
import io
import json
import lzma
import os
import re
import struct
import textwrap
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path

import brotli
import pyarrow as pa
import pytest
from documents import (
    PDF_SCAN,
    docx_of,
    page_of,
    paragraph,
    parquet_of,
    pdf_lines,
    pdf_of,
    tar_of,
    warc_of,
    warc_record,
    zip_of,
)
from texts import BREAD, BRIDGE, LIGHTHOUSE, SAMPLES, TEA, jsonl, prose

import simindex
from simindex.isolation import ProcessPool
from simindex.messages import MESSAGES
from simindex.sources import limits
from simindex.sources.compression import zstd
from simindex.sources.documents import Deferred, Document
from simindex.sources.formats import HTML
from simindex.sources.parsing import parsed

PACKAGE = Path(simindex.__file__).parent
TRADITIONAL = (SAMPLES / "zh" / "茶山_转载.txt").read_text("utf-8")
WESTERN = LIGHTHOUSE.replace("'", "’") + "A naïve café.\n"


@pytest.fixture
def extract(corpus):
    return lambda name, data, **options: simindex.extract(corpus({name: data}, "in") / name, **options)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((TEA, name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-32", "gbk", "gb18030")),
        (TRADITIONAL, "big5"),
        (WESTERN, "cp1252"),
        (BREAD + "café", "cp1252"),
        (BREAD, "utf-16-le"),
        (WESTERN, "utf-16-be"),
        (TEA + "2012, 2013, 2014, 2015", "utf-16-le"),
        (LIGHTHOUSE + "café", "utf-8"),
    ],
    ids=lambda value: value[:9],
)
def test_encodings_are_detected(extract, text, encoding):
    assert extract("a.txt", text.encode(encoding)) == {"a.txt": text}


def test_a_bad_byte_of_utf8_costs_only_itself(extract):
    for text in (TEA, WESTERN):
        data = text[:100].encode() + b"\xff" + text[100:].encode()
        assert extract("a.txt", data)["a.txt"].replace("\ufffd", "") == text


@pytest.mark.parametrize("harm", [b"", b"\xff", b"\xb0\xb0"], ids=["lost", "stray", "doubled"])
def test_damaged_gbk_is_refused_until_its_encoding_is_named(extract, harm):
    data = TEA.replace("\n", "").encode("gbk")
    data = data[:401] + harm + data[402:]
    with pytest.raises(simindex.InputError, match="--encoding"):
        extract("a.txt", data)
    assert extract("a.txt", data, encoding="gbk")["a.txt"].startswith(TEA.replace("\n", "")[:200])


def test_lines_of_one_file_may_differ_in_encoding(extract):
    records = [{"text": TEA}, {"text": BRIDGE}, {"text": WESTERN}]
    data = jsonl(records[:1]).encode() + jsonl(records[1:2]).encode("gbk") + jsonl(records[2:]).encode()
    assert list(extract("r.jsonl", data).values()) == [TEA, BRIDGE, WESTERN]


RECORDS = [{"id": "甲", "text": TEA}, {"id": "007", "text": 'He said "no"; twice,\tloudly'}]


def csv_of(delimiter=",", above="", names=("id", "text")):
    text = io.StringIO(above)
    text.seek(0, io.SEEK_END)
    csv.writer(text, delimiter=delimiter).writerows([names, *(record.values() for record in RECORDS), ["", ""]])
    return text.getvalue()


def zstd_with_a_long_window(data):
    compressor = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 31})
    return compressor.compress(data) + compressor.flush()


LINES = jsonl(RECORDS).encode()
RECORD_FILES = {
    "plain.jsonl": LINES,
    "windows.JSONL": jsonl(RECORDS).replace("\n", "\r\n").encode("utf-8-sig"),
    "wide.jsonl": jsonl(RECORDS).encode("utf-16"),
    "gbk.jsonl": jsonl(RECORDS).encode("gbk"),
    "lines.json": LINES,
    "array.json": json.dumps(RECORDS, indent=2).encode(),
    "array.jsonl": json.dumps(RECORDS).encode(),
    "r.jsonl.gz": gzip.compress(LINES),
    "r.jsonl.bz2": bz2.compress(LINES),
    "r.jsonl.xz": lzma.compress(LINES),
    "r.jsonl.zst": pa.compress(LINES, "zstd", asbytes=True),
    "r.parquet": parquet_of(RECORDS),
    "view.parquet": parquet_of(RECORDS, pa.string_view()),
    "binview.parquet": parquet_of(RECORDS, pa.binary_view()),
    "long.jsonl.zst": zstd_with_a_long_window(LINES),
    "unnamed gzip.jsonl": gzip.compress(LINES),
    "indented.jsonl": "".join(json.dumps(record, indent=2) + "\n" for record in RECORDS).encode(),
    "columns.json": json.dumps({name: [record[name] for record in RECORDS] for name in ("id", "text")}).encode(),
    "pandas.json": json.dumps({name: dict(enumerate(r[name] for r in RECORDS)) for name in ("id", "text")}).encode(),
    "comma.csv": csv_of().encode("utf-8-sig"),
    "excel.csv": csv_of(";", "sep=;\r\n").encode("gbk"),
    "titled.csv": csv_of(",", "Essays of the term\r\n\r\n", (" ID", "Text ")).encode(),
    "unicode.tsv": csv_of("\t").encode("utf-16"),
}


@pytest.mark.parametrize("name", RECORD_FILES)
def test_records_read_the_same_however_they_are_saved(extract, name):
    assert extract(name, RECORD_FILES[name]) == {f"{name}#{each['id']}": each["text"] for each in RECORDS}


@pytest.mark.parametrize("name", RECORD_FILES)
def test_output_drops_a_record_and_keeps_the_format(corpus, name):
    folder = corpus({name: RECORD_FILES[name], "longer.txt": TEA + "又一年。"})
    assert len(simindex.dedup(folder, output="clean")) == 1
    assert simindex.extract(f"clean/{name}") == {f"{name}#007": RECORDS[1]["text"]}


@pytest.mark.parametrize("name", ["chat.jsonl", "chat.parquet"])
def test_a_dotted_path_passes_through_lists(extract, name):
    records = [{"meta": {"key": 5}, "messages": [{"content": "hello"}, {"content": None}, {"content": "there"}]}]
    data = parquet_of(records) if name.endswith("parquet") else jsonl(records)
    assert extract(name, data, text_field="messages.content", id_field="meta.key") == {f"{name}#5": "hello\nthere"}
    assert extract(name, data, text_field="messages.2.content") == {f"{name}#1": "there"}


def test_a_row_with_too_many_cells_is_not_cut_short(corpus):
    index = simindex.build(corpus({"r.csv": "id,text\n1,one, two\n2,three\n"}))
    assert len(index) == 1 and str(index.last_build.skipped[0]).startswith("corpus/r.csv:2: bad record: 3 cells")


@pytest.mark.parametrize("extractor", ["quality", "fast"])
def test_pages_match_by_article_and_not_by_site(corpus, extractor):
    about = f'<div class="about"><p>{prose(5, 400)}</p></div><footer>'
    pages = {
        "one.html": page_of("Log", LIGHTHOUSE),
        "saved.txt": page_of("Log", LIGHTHOUSE, "Evening Post"),
        "two.HTM": page_of("Bread", BREAD),
        "short1.html": page_of("Ferry cancelled", "No boats will leave the harbour on Sunday.").replace(
            "<footer>", about
        ),
        "short2.html": page_of("Choir auditions", "Tenors are wanted for the winter concert.").replace(
            "<footer>", about
        ),
        **{f"empty{at}.html": page_of("", "") for at in range(2)},
    }
    result = simindex.dedup(corpus(pages), ".simindex", html=extractor)
    assert [{each.id, each.kept} for each in result] == [{"corpus/one.html", "corpus/saved.txt"}]
    text = simindex.open().text("corpus/one.html")
    assert "terns returned" in text and not any(word in text for word in ("section", "tracker", "rights"))


def test_a_page_that_declares_the_wrong_encoding_is_read_right(extract):
    assert "指腹轻轻提起" in extract("a.html", page_of("茶山", TEA, charset="gbk"))["a.html"]


def test_word_text_boxes_once_notes_and_no_deletions(extract):
    box = f"<w:txbxContent>{paragraph('box')}</w:txbxContent>"
    body = (
        "<w:p><w:r><w:t>sp</w:t></w:r><w:del><w:r><w:delText>gone</w:delText></w:r></w:del>"
        "<w:ins><w:r><w:t>lit</w:t></w:r></w:ins><w:moveFrom><w:r><w:t>moved</w:t></w:r></w:moveFrom>"
        f"<mc:AlternateContent><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback></mc:AlternateContent></w:p>"
        f"<w:tbl><w:tr><w:tc>{paragraph('left')}</w:tc><w:tc>{paragraph('right')}</w:tc></w:tr></w:tbl>"
    )
    text = extract("a.DOCX", docx_of(body, footnotes="foot", endnotes="end"))["a.DOCX"]
    assert text.split() == ["split", "box", "left", "right", "foot", "end"]


def test_pdf_columns_and_hyphens(extract):
    page = pdf_lines(["the left column has a hyphen-", "ated word"]) + pdf_lines(["the right", "comes after"], left=320)
    assert (
        " ".join(extract("a.pdf", pdf_of(page))["a.pdf"].split())
        == "the left column has a hyphenated word the right comes after"
    )


def test_passages_carry_page_numbers_and_scanned_pages_are_named(corpus):
    copied = pdf_lines(textwrap.wrap(BREAD))
    index = simindex.build(corpus({"a.pdf": pdf_of(pdf_lines(["Cover"]), copied)}))
    result = index.check(corpus({"p.pdf": pdf_of(PDF_SCAN, PDF_SCAN, copied)}, ".") / "p.pdf")
    (passage,) = result.sources[0].passages
    assert (passage.page, passage.source_page) == (3, 2) and "(1-2)" in result.notes[0]


def test_one_text_in_four_formats_is_one_cluster(corpus):
    title, _, body = LIGHTHOUSE.partition("\n")
    files = {"a.txt": LIGHTHOUSE, "a.html": page_of(title, body), "a.pdf": pdf_of(pdf_lines(textwrap.wrap(LIGHTHOUSE)))}
    result = simindex.dedup(corpus(files | {"a.docx": docx_of("".join(map(paragraph, LIGHTHOUSE.splitlines())))}))
    assert (result.clusters, result.dropped) == (1, 3)


OLD_OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600)
REFUSED = {
    "scan.pdf": (pdf_of(PDF_SCAN), "--ocr"),
    "locked.pdf": (pdf_of(pdf_lines(["secret"]), password=True), "password"),
    "locked.docx": (OLD_OFFICE + "EncryptedPackage".encode("utf-16-le"), "password"),
    "other.wps": (OLD_OFFICE, "other than Word's"),
    "logo.dat": (b"\x89PNG\r\n\x1a\n" + b"abc " * 2000, "is a picture"),
    "logo.bmp": (b"BM" + bytes(12) + b"\x28\0\0\0" + b"abc " * 2000, "is a picture"),
    "thesis.caj": (b"CAJ\0" + bytes(99), "CAJViewer"),
    "data.db": (b"SQLite format 3\0" + b"abc " * 2000, "file, not text"),
    "cut.rtf": (b"{\\rtf1 text", "broken"),
    "list.ipynb": (b"[1]", "no cells"),
    "class.rar": (b"Rar!\x1a\x07\x01\x00", "RAR"),
    "cut.docx": (docx_of(paragraph("text"))[:200], "broken"),
    "cut.pdf": (b"%PDF-1.4 and no more", "broken"),
    "cut.txt.gz": (gzip.compress(prose(1, 3000).encode())[:-500], "damaged"),
    "slides.key": (zip_of({"ppt/presentation.xml": "<a/>"}), "not a Word document"),
    "deep.zip": (
        zip_of({"a.zip": zip_of({"b.zip": zip_of({"c.zip": zip_of({"d.zip": zip_of({"e.txt": "x"})})})})}),
        "levels deep",
    ),
}


@pytest.mark.parametrize("name", REFUSED)
def test_what_cannot_be_read_is_refused_with_its_reason(run, corpus, name):
    data, reason = REFUSED[name]
    corpus({name: data, "good.txt": TEA})
    assert reason in run("build corpus").stdout
    result = run(f"check corpus/{name}", 1)
    assert reason in result.stderr and result.stdout == ""


def test_an_unpacking_bomb_is_refused(corpus, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1000)
    bomb = b"a " * 3_000_000
    index = simindex.build(corpus({"a.zip": zip_of({"a.txt": bomb}), "b.txt.gz": gzip.compress(bomb)}))
    assert len(index) == 0 and [skip.kind for skip in index.last_build.skipped] == ["too large"] * 2


def test_archives_with_gbk_names_and_clutter(extract):
    inner = {"__MACOSX/._a.txt": "junk", "w/~$a.docx": "lock", "w/a.docx": docx_of(paragraph("essay"))}
    data = zip_of({"NAME.txt": TEA, "more.zip": zip_of(inner), "t.tgz": tar_of({"./r.jsonl": '{"text": "x"}'})})
    assert extract("c.zip", data.replace(b"NAME", "张三".encode("gbk"))) == {
        "c.zip/张三.txt": TEA,
        "c.zip/more.zip/w/a.docx": "essay",
        "c.zip/t.tgz/r.jsonl#1": "x",
    }


def test_output_rewrites_archives_and_crawls(corpus):
    pages = {"http://a.example/1": page_of(*BREAD.split("\n", 1)), "http://a.example/2": page_of("Bridge", BRIDGE)}
    files = {
        "c.zip": zip_of({"tea.txt": TEA, "logo.png": bytes(99), "r.jsonl": jsonl([{"text": TEA}, {"text": "own"}])}),
        "t.tar.gz": tar_of({"tea.txt": TEA, "log.txt": LIGHTHOUSE}),
        "w.warc.gz": warc_of(pages, gzip=True),
    }
    result = simindex.dedup(corpus(files | {"a.txt": TEA, "b.txt": BREAD}), ".simindex", keep="first", output="clean")
    assert result.dropped == 4
    assert simindex.open().query(BRIDGE)[0].url == "http://a.example/2"
    cleaned = simindex.build("clean", "again")
    assert {id for id, _ in cleaned.minhashes()} == {
        f"clean/{id}"
        for id in ("a.txt", "b.txt", "c.zip/r.jsonl#1", "t.tar.gz/log.txt", "w.warc.gz#http://a.example/2")
    }
    assert [skip.file for skip in cleaned.last_build.skipped] == ["clean/c.zip/logo.png"]


def test_links_loops_and_special_files_cause_no_trouble(corpus):
    folder = corpus({"sub/a.txt": TEA, ".git/config": "hidden", "~$a.docx": "lock"})
    (folder / "sub" / "loop").symlink_to(folder)
    (folder / "alias").symlink_to(folder / "sub")
    (folder / "dangling").symlink_to("nowhere")
    os.mkfifo(folder / "pipe")
    index = simindex.build(folder)
    assert [id for id, _ in index.minhashes()] == ["corpus/sub/a.txt"]
    assert [skip.file for skip in index.last_build.skipped] == ["corpus/dangling", "corpus/pipe"]


def test_a_parser_that_crashes_or_hangs_costs_one_file():
    parsers = [
        ("walk:os._exit", (3,)),
        ("parsers.contract:Parsed", ("first",)),
        ("parsing:time.sleep", (60,)),
        ("parsers.contract:Parsed", ("second",)),
    ]
    processes = ProcessPool(1)
    formats = [(replace(HTML, reader=parser, seconds=1.0), b"", arguments) for parser, arguments in parsers]
    items = list(parsed((Deferred(Document("f", "", "f", "f"), *each) for each in formats), processes))
    processes.close()
    assert [items[1].text, items[3].text] == ["first", "second"]
    assert "crashed" in items[0].reason and "more than 1 seconds" in items[2].reason


@pytest.mark.parametrize("body", ["<ul>{links}</ul>", "<textarea>{text}</textarea>", '<div id="app"></div>'])
def test_pages_with_nothing_but_a_frame_do_not_match(corpus, body):
    def page(text):
        links = "".join(f'<li><a href="/{len(line)}">{line}</a></li>' for line in text.split("."))
        return f"<html><title>{text[:16]}</title><div><p>{prose(1, 60)}</p></div>{body.format(links=links, text=text)}"

    assert len(simindex.dedup(corpus({"a.html": page(BREAD), "b.html": page(LIGHTHOUSE)}))) == 0


def test_a_row_of_data_is_not_taken_for_the_header(extract):
    with pytest.raises(simindex.InputError, match=r"\(id, kind, body\)"):
        extract("m.csv", "id,kind,body\n1,image,a\n2,text,b\n3,image,c\n")


def test_tsv_may_be_quoted_or_not(extract):
    texts = ['"Hello" he said', '"Never closed', "third", 'five is 12"']
    data = "id\ttext\n" + "".join(f"{at}\t{text}\n" for at, text in enumerate([*texts, '"two\nlines"']))
    assert list(extract("a.tsv", data).values()) == [*texts, "two\nlines"]


def test_output_changes_no_byte_of_a_kept_row(corpus, tmp_path):
    simindex.dedup(corpus({"r.csv": b"id,text\n1,caf\xe9 one\n2,two\n3,two\n"}), encoding="utf-8", output="clean")
    assert (tmp_path / "clean/r.csv").read_bytes() == b"id,text\n1,caf\xe9 one\n2,two\n"


def test_a_wrapped_list_is_records_but_the_parts_of_one_document_are_not(extract):
    wrapped = json.dumps({"version": 1, "result": {"data": RECORDS}})
    assert extract("w.json", wrapped, text_field="result.data.text") == {
        f"w.json#{record['id']}": record["text"] for record in RECORDS
    }
    chat = {"messages": [{"id": 1, "role": "user", "text": "hello"}, {"id": 2, "role": "assistant", "text": "there"}]}
    assert extract("c.json", json.dumps(chat), text_field="messages.text") == {"c.json#1": "hello\nthere"}
    article = {"id": "a", "parts": [{"text": "hello"}, {"text": "there"}]}
    assert extract("a.json", json.dumps(article), text_field="parts.text") == {"a.json#a": "hello\nthere"}


def test_an_array_on_one_line_is_not_held_to_the_limit_of_a_line(extract, monkeypatch):
    monkeypatch.setattr(limits, "TEXT_BYTES", 2000)
    assert len(extract("a.json", json.dumps([{"text": prose(at)} for at in range(9)]))) == 9


def test_a_parquet_value_past_the_limit_costs_only_itself(corpus, monkeypatch):
    monkeypatch.setattr(limits, "TEXT_BYTES", 2000)
    index = simindex.build(corpus({"r.parquet": parquet_of([{"text": text} for text in (TEA, TEA * 3, BREAD)])}))
    assert len(index) == 2 and [(skip.line, skip.code) for skip in index.last_build.skipped] == [(2, "too_large")]


def test_zip_names_in_cp437_or_an_extra_field(extract):
    assert list(extract("a.zip", zip_of({"M_ller.txt": TEA}).replace(b"M_ller", "Müller".encode("cp437")))) == [
        "a.zip/Müller.txt"
    ]
    info, big5, name = zipfile.ZipInfo("NAME.txt"), "張三.txt".encode("big5"), "張三.txt".encode()
    info.extra = struct.pack("<HHBI", 0x7075, 5 + len(name), 1, zlib.crc32(big5)) + name
    assert list(extract("b.zip", zip_of({info: TEA}).replace(b"NAME.txt", big5))) == ["b.zip/張三.txt"]


def test_deflate64_is_refused_as_what_it_is(corpus):
    data = bytearray(zip_of({"a.txt": TEA, "b.txt": BREAD}))
    data[8] = data[data.index(b"PK\x01\x02") + 10] = 9
    index = simindex.build(corpus({"c.zip": bytes(data)}))
    assert len(index) == 1 and "Deflate64" in index.last_build.skipped[0].reason


def test_filters_apply_inside_archives(corpus):
    archive = zip_of({"a.docx": docx_of(paragraph("one")), "b.txt": "two", "old/c.docx": docx_of(paragraph("three"))})
    folder = corpus({"c.zip": archive, "d.txt": "four"})

    def ids(source, index, **filters):
        return sorted(id.rpartition("/")[2] for id, _ in simindex.build(source, index, **filters).minhashes())

    assert ids(folder / "c.zip", "one", include="*.docx") == ["a.docx", "c.docx"]
    assert ids(folder, "two", include="*.docx", exclude="old") == ["a.docx"]
    assert ids(folder, "two", include="*.zip") == ["a.docx", "b.txt"]


def test_a_crawl_gives_one_text_however_it_was_sent(corpus):
    page = page_of("Bread", BREAD).encode()

    def chunked(body):
        return b"".join(b"%x\r\n%s\r\n" % (len(body[at:][:50]), body[at:][:50]) for at in range(0, len(body) + 50, 50))

    sent = {
        "X-Plain: yes": page,
        "Content-Encoding: br": brotli.compress(page),
        "Content-Encoding: zstd": zstd.compress(page),
        "Content-Encoding: deflate": zlib.compress(page),
        "Content-Encoding: GZIP": page,
        "Transfer-Encoding: Chunked": chunked(page),
        "Content-Encoding: gzip\r\nTransfer-Encoding: chunked": chunked(gzip.compress(page)),
    }

    def response(url, header, body, **more):
        return warc_record(
            url, f"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n{header}\r\n\r\n".encode() + body, **more
        )

    records = [response(f"http://a.example/{at}", *pair) for at, pair in enumerate(sent.items())]
    records += [
        warc_record("metadata://gnu.org/wget.log", b"--warc-file", "resource", Content_Type="text/plain"),
        response("http://a.example/long", "X: y", page_of("Log", LIGHTHOUSE).encode(), WARC_Truncated="length"),
        response("http://a.example/cut", "Content-Encoding: br", brotli.compress(page)[:-30]),
    ]
    index = simindex.build(corpus({"w.warc": b"".join(records)}))
    assert len(index) == len(sent) + 1
    assert len({index.text(f"corpus/w.warc#http://a.example/{at}") for at in range(len(sent))}) == 1
    assert [(skip.line, skip.code) for skip in index.last_build.skipped] == [(10, "broken"), (9, "truncated_page")]


@pytest.mark.usefixtures("small_shards")
@pytest.mark.parametrize("lacking_first", [True, False])
def test_records_without_the_field_cost_only_themselves_whatever_the_jobs(corpus, lacking_first):
    parts = [jsonl([{"other": 1}] * 12_000), jsonl({"text": prose(at, 20)} for at in range(50))]
    folder = corpus({"r.jsonl": "".join(parts if lacking_first else parts[::-1])})
    one, four = (simindex.build(folder, f"index{jobs}", jobs=jobs).last_build for jobs in (1, 4))
    assert one.indexed == four.indexed == 50 and one.skipped == four.skipped and len(one.skipped) == 12_000


def test_every_message_has_the_same_blanks_in_each_language():
    for message in MESSAGES.values():
        assert sorted(re.findall(r"{\d}", message.en)) == sorted(re.findall(r"{\d}", message.zh))
    used = re.findall(
        r'(?:RefusedError|Note\.of)\(\s*"(\w+)"', "".join(path.read_text("utf-8") for path in PACKAGE.rglob("*.py"))
    )
    assert len(used) > 40 and set(used) <= MESSAGES.keys()


@pytest.mark.parametrize("text", ["café", "it’s", "A naïve idea."])
def test_a_short_text_with_one_accent_is_western(extract, text):
    assert extract("a.txt", text.encode("cp1252")) == {"a.txt": text}


def test_one_zero_byte_does_not_make_utf16(extract):
    for text in ("short text here\0 and more café", "short text here\0 and more cafés"):
        assert extract("a.txt", text.encode()) == {"a.txt": text}


def test_an_encoding_is_told_after_a_megabyte_of_ascii(extract):
    text = "plain words\n" * 100_000 + TEA
    assert extract("a.txt", text.encode("gbk"))["a.txt"].endswith(TEA)


@pytest.mark.parametrize(("name", "encoding"), [("r.csv", "utf-8"), ("r.csv", "gbk"), ("r.jsonl", "gbk")])
def test_a_damaged_line_costs_only_its_record(corpus, name, encoding):
    texts = [*TEA.split()[1:], "茶山", *BRIDGE.split()[1:]]
    lines = "\n".join(["text", *texts]) if name == "r.csv" else jsonl({"text": text} for text in texts)
    head, word, tail = lines.encode(encoding).rpartition("茶山".encode(encoding))
    index = simindex.build(corpus({name: head + word[:-1] + tail}))
    assert [index.text(id) for id, _ in index.minhashes()] == [text for text in texts if text != "茶山"]
    assert [skip.code for skip in index.last_build.skipped] == ["unknown_encoding"]


@pytest.mark.parametrize("header", ['"Question\n(long)",text,more', 'more,text,"Question\n(long)"'])
def test_a_heading_may_have_several_lines(corpus, header):
    simindex.dedup(corpus({"r.csv": f"{header}\na,same words,b\nc,same words,d\n"}), output="clean")
    assert Path("clean/r.csv").read_text() == f"{header}\na,same words,b\n"


def test_an_array_whose_first_line_ends_in_a_bracket_is_one_value(extract):
    assert extract("r.json", '[{"tags": ["a"]\n, "text": "hello"}]') == {"r.json#1": "hello"}


def test_members_of_one_name_and_of_joined_archives_are_all_read(extract):
    data = tar_of({"a.txt": TEA}, "w") + tar_of({"a.txt": BREAD}, "w")
    assert extract("t.tar", data) == {"t.tar/a.txt": TEA, "t.tar/a.txt~2": BREAD}


@pytest.mark.parametrize("encoding", ["idna", "rot13", "hex"])
def test_a_codec_that_cannot_read_files_is_no_encoding(extract, encoding):
    with pytest.raises(simindex.OptionError, match="unknown encoding"):
        extract("a.txt", TEA, encoding=encoding)
