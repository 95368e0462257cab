"""`strip` writes each format back with nothing changed but the cuts."""

import gzip
import io
import json
import tarfile
import textwrap
import zipfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from documents import page_of, pdf_lines, pdf_of
from texts import BREAD, BRIDGE, LIGHTHOUSE, TEA, jsonl, prose

import simindex
from simindex.jobs.clean import job as cleaning

PLEA = "Sign up for our newsletter today, and read the day's best stories every morning."
FIRST = {"0.txt": f"An opening. {PLEA}"}


def cleaned(corpus, name, content, **options):
    folder = corpus(FIRST | {name: content})
    result = simindex.strip(folder, output="clean", min_tokens=10, **options)
    assert not result.uncleaned and Path("clean/0.txt").read_text() == FIRST["0.txt"]
    assert (folder / name).read_bytes() == (content.encode() if isinstance(content, str) else content)
    return Path("clean", name).read_bytes()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gb18030", "utf-16", "utf-16-be", "utf-32", "big5"])
def test_a_text_file_keeps_its_encoding_and_line_ends(corpus, encoding):
    own = "".join(each for each in TEA if each.encode(encoding, "ignore")).replace("\n", "\r\n").strip()
    mark = "\ufeff" if encoding == "utf-16-be" else ""
    before, after = (f"{mark}{own}\r\n{middle}End.\r\n".encode(encoding) for middle in (f"{PLEA}\r\n", ""))
    assert cleaned(corpus, "a.txt", before) == after


def test_a_text_file_keeps_its_bad_bytes(corpus):
    own = BRIDGE.encode() + b"Cut \xe6\x96 short \xff.\n"
    assert cleaned(corpus, "a.txt", own + PLEA.encode() + b"\nEnd \xe6\x96.") == own + b"End \xe6\x96."


@pytest.mark.parametrize("oddity", ["", ', "n": NaN'], ids=["plain", "read by itself"])
def test_json_lines_keep_every_other_byte(corpus, oddity):
    def lines(plea):
        return (
            f'{{"x": 1.50,  "text":"Caf\\u00e9 \\"é\\" \\ud83d\\ude00 a\\/bc.{plea} End.", "y": "\\u00e9"{oddity}}}\r\n'
            f'not JSON\n\n{{"text": "Stays \\u00e9 whole."}}\n'
        )

    written = cleaned(corpus, "a.jsonl", lines(f" {PLEA}") + jsonl([{"text": PLEA}])).decode()
    assert written == (
        lines("") if not oddity else lines("").replace("Caf\\u00e9", "Café").replace("\\ud83d\\ude00 a\\/", "😀 a/")
    )


@pytest.mark.parametrize("number", ["", "1"], ids=["plain", "read by itself"])
def test_only_the_section_that_repeats_is_cut(corpus, number):
    def chat(answer):
        turns = [
            {"content": None},
            {"content": "Hello 你好"},
            {"content": answer},
            {"content": int(number or 0) or "Bye"},
        ]
        return jsonl([{"messages": turns, "a.b": "Title"}])

    options = {"text_field": ["a.b", "messages.content"]}
    assert cleaned(corpus, "a.jsonl", chat(f"Yes. {PLEA}"), **options).decode() == chat("Yes.")


def test_a_stretch_does_not_run_from_one_field_into_the_next(corpus):
    folder = corpus({"a.jsonl": jsonl([{"q": prose(1, 6), "a": prose(2, 6)}] * 2)})
    assert [len(simindex.strip(folder, text_field=["q", "a"], min_tokens=size)) for size in (6, 7)] == [2, 0]


@pytest.mark.parametrize(
    ("layout", "field"),
    [
        (lambda texts: [{"text": text, "n": 1} for text in texts], "text"),
        (lambda texts: texts, "text"),
        (lambda texts: {"data": [{"id": len(text) > 9, "text": text} for text in texts]}, "data.text"),
        (lambda texts: {"text": texts, "n": [1] * len(texts)}, "text"),
    ],
    ids=["array", "strings", "wrapped", "columns"],
)
def test_a_json_text_keeps_its_layout(corpus, layout, field):
    before, after = layout([f"Own café words. {PLEA}", "Other.", PLEA]), layout(["Own café words.", "Other."])
    dumped = [json.dumps(each, indent=2, ensure_ascii=False) for each in (before, after)]
    assert cleaned(corpus, "a.json", dumped[0], text_field=field).decode() == dumped[1]


@pytest.mark.parametrize(
    ("name", "row"),
    [
        ("a.csv", '"7", "a ""b""","Own, ""quoted"".{}\nEnd.",plain'),
        ("a.csv", '7;"x";Own words.{};"é"'),
        ("a.tsv", '7\t"x\t"Own" words.{}\ty"'),
    ],
)
def test_csv_cells_keep_their_bytes(corpus, name, row):
    header = "id,note,text,more\r\n".replace(",", next(sign for sign in "\t;," if sign in row))
    assert cleaned(corpus, name, f"{header}{row.format(' ' + PLEA)}\r\n").decode() == f"{header}{row.format('')}\r\n"


@pytest.mark.parametrize(
    "kind",
    [pa.string(), pa.large_string(), pa.string_view(), pa.binary(), pa.dictionary(pa.int32(), pa.string())],
    ids=str,
)
def test_parquet_keeps_its_types(corpus, kind):
    def table(texts):
        chats = [[{"content": text}] for text in texts]
        return pa.table(
            {"text": pa.array(texts, kind), "chat": chats, "at": pa.array(range(len(texts)), pa.timestamp("ns"))}
        )

    pq.write_table(table([f"Own é. {PLEA}", None, "Other.", PLEA]), stream := io.BytesIO())
    written = pq.read_table(
        io.BytesIO(cleaned(corpus, "a.parquet", stream.getvalue(), text_field=["text", "chat.content"]))
    )
    expected = table(["Own é.", None, "Other."])
    assert written.schema == pq.read_schema(stream) and written["at"].equals(expected["at"])
    assert written.drop_columns("at").to_pylist() == expected.drop_columns("at").to_pylist()


def warc_record(kind, block, content_type="text/plain"):
    head = f"WARC/1.0\r\nWARC-Type: {kind}\r\nContent-Type: {content_type}\r\n"
    return f"{head}Content-Length: {len(block.encode())}\r\n\r\n{block}\r\n\r\n"


def test_a_crawls_plain_text_is_cut_and_its_responses_are_not(corpus):
    response = warc_record(
        "response", f"HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\n\r\nMine. {PLEA}", "application/http"
    )
    before, after = (response + warc_record("conversion", f"Own é.{plea}") for plea in (f" {PLEA}", ""))
    assert gzip.decompress(cleaned(corpus, "a.warc.gz", gzip.compress(before.encode()))).decode() == after


def test_members_of_archives_are_cut(corpus):
    page = page_of("Bread", f"{BREAD} {PLEA}")
    members = {"a.txt": f"Own. {PLEA}", "b.txt": PLEA, "page.txt": page, "r.jsonl": jsonl([{"text": f"{PLEA} Mine."}])}
    with zipfile.ZipFile(inner := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    with tarfile.open(fileobj=(outer := io.BytesIO()), mode="w:gz") as archive:
        (info := tarfile.TarInfo("inner.zip")).size = len(inner.getvalue())
        archive.addfile(info, io.BytesIO(inner.getvalue()))
    with tarfile.open(fileobj=io.BytesIO(cleaned(corpus, "a.tgz", outer.getvalue()))) as archive:
        written = zipfile.ZipFile(io.BytesIO(archive.extractfile("inner.zip").read()))
    left = {name: written.read(name) for name in written.namelist()}
    assert left == {
        "a.txt": b"Own.",
        "page.txt": page.encode(),
        "r.jsonl": b'{"text": "Mine."}\n',
    }


def test_what_cannot_be_edited_is_reported_and_carried_over(run, corpus):
    folder = corpus(
        {
            "a.txt": BREAD,
            "b.pdf": pdf_of(pdf_lines(textwrap.wrap(BREAD))),
            "c.html": page_of("Bread", BREAD),
            "d.txt": BREAD,
        }
    )
    result = run("strip corpus --output clean --report page.html --format jsonl")
    assert {(row["id"], row["editable"]) for row in result.rows} == {
        ("corpus/b.pdf", False),
        ("corpus/c.html", False),
        ("corpus/d.txt", True),
    }
    assert (
        "2 documents with repeats can only be carried over unchanged" in result.stderr
        and "1 of them dropped" in result.stderr
    )
    assert sorted(path.name for path in Path("clean").iterdir()) == ["a.txt", "b.pdf", "c.html"]
    assert all(path.read_bytes() == (folder / path.name).read_bytes() for path in Path("clean").iterdir())
    assert "corpus/b.pdf" in Path("page.html").read_text("utf-8")


def test_a_damaged_file_is_carried_over_and_counted(run, corpus):
    damaged = gzip.compress(jsonl({"text": f"{prose(at)}. {PLEA}"} for at in range(3000)).encode())[:-500]
    corpus(FIRST | {"a.jsonl.gz": damaged})
    assert "could not be cleaned" in run("strip corpus --min-tokens 10 --output clean", 1).stdout
    assert Path("clean/a.jsonl.gz").read_bytes() == damaged


def test_an_interrupted_run_resumes_only_with_the_same_cuts(corpus, monkeypatch):
    folder, write = corpus({f"{at}.txt": f"{prose(at)}. {LIGHTHOUSE}" for at in range(6)}), cleaning._write

    def interrupted(copies, *others):
        write(copies[:3], *others)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(cleaning, "_write", interrupted)
        simindex.strip(folder, output="clean")
    with pytest.raises(simindex.OutputError, match="other options"):
        simindex.strip(folder, output="clean", exact=True)
    simindex.strip(folder, output="clean")
    assert [path.read_text("utf-8").strip() for path in sorted(Path("clean").iterdir())][1:] == [
        f"{prose(at)}." for at in range(1, 6)
    ]


@pytest.mark.parametrize("ending", ["jsonl", "csv", "parquet", "html"])
def test_a_report_is_replaced_and_is_no_part_of_the_corpus(run, corpus, ending):
    corpus({"a.txt": BREAD, "=b.txt": f"Own. {BREAD}"})
    for _ in range(2):
        assert run(f"strip corpus --report corpus/cuts.{ending}").stdout.startswith("2 documents, 1 cut,")
    assert sorted(path.name for path in Path().iterdir()) == ["corpus"]


def test_nothing_to_cut_is_said(run, corpus):
    corpus({"a.txt": BREAD, "b.txt": TEA})
    assert "0 cuts" in run("strip corpus --report r.html --report r.csv --report r.parquet --output clean").stdout
    assert "No repeated passage" in Path("r.html").read_text("utf-8") and len(pq.read_table("r.parquet")) == 0


def test_a_table_of_one_column_keeps_its_commas(corpus):
    assert cleaned(corpus, "a.csv", f"text\nRed, green, blue. {PLEA}\n") == b"text\nRed, green, blue.\n"


def test_a_parquet_string_may_begin_with_a_byte_order_mark(corpus):
    pq.write_table(pa.table({"text": [f"\ufeffOwn. {PLEA}"]}), stream := io.BytesIO())
    assert pq.read_table(io.BytesIO(cleaned(corpus, "a.parquet", stream.getvalue())))["text"].to_pylist() == [
        "\ufeffOwn."
    ]


def test_an_object_among_the_fields_is_not_cut(corpus):
    folder = corpus({"a.jsonl": jsonl([{"q": "", "tools": {"about": PLEA}}] * 2)})
    assert simindex.strip(folder, text_field=["q", "tools"], min_tokens=10).cuts == 0
