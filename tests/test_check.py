import random
import shutil
from pathlib import Path

import pytest
from documents import docx_of, paragraph
from texts import BREAD, BRIDGE, HAN, LIGHTHOUSE, TEA, WORDS, draw, edited, jsonl, prose, variant

import simindex
from simindex.text.citations import quotations, reference_lists


def sources(result):
    return [source.id for source in result.sources]


def test_a_paragraph_from_each_of_ten_sources(index_of):
    originals = [draw(seed, 900) for seed in range(30)]
    paper = " ".join(word for at in range(10) for word in originals[at][300 : 350 + 10 * at] + draw(100 + at, 60))
    result = index_of([" ".join(each) for each in originals]).check(paper)
    assert sources(result) == [str(at) for at in range(9, -1, -1)]
    assert result.copied == pytest.approx(950 / 1550, abs=0.01) == sum(source.copied for source in result.sources)
    assert result.largest_source == result.sources[0].overlap


def every_fifth(tokens, vocabulary):
    return [vocabulary[-at] if at % 5 == 4 else token for at, token in enumerate(tokens)]


def shuffled(tokens, _):
    chance, tokens = random.Random(0), list(tokens)
    for start in range(0, len(tokens), 12):
        tokens[start : start + 6] = chance.sample(tokens[start : start + 6], len(tokens[start : start + 6]))
    return tokens


@pytest.mark.parametrize("disguise", [every_fifth, shuffled, lambda tokens, words: edited(tokens, 0.2, 1, words)])
@pytest.mark.parametrize(("vocabulary", "space"), [(WORDS, " "), (HAN, "")], ids=["words", "characters"])
def test_an_edited_passage_is_found_and_placed(index_of, disguise, vocabulary, space):
    originals = [draw(seed, 2000, vocabulary) for seed in range(60)]
    before, passage = (
        space.join(each) for each in (draw("own", 3000, vocabulary), disguise(originals[7][900:1050], vocabulary))
    )
    result = index_of([space.join(each) for each in originals]).check(space.join([before, passage, before[::-1]]))
    assert sources(result) == ["7"]
    (found,) = result.sources[0].passages
    assert (
        abs(found.start - len(before)) < len(passage) / 12
        and abs(found.end - found.start - len(passage)) < len(passage) / 10
    )


def test_any_run_of_13_tokens_is_found(index_of):
    originals = [draw(seed, 400) for seed in range(100)]
    index = index_of([" ".join(each) for each in originals])
    for at, original in enumerate(originals):
        assert sources(
            index.check(" ".join([prose(1000 + at, 50), *original[3 * at : 3 * at + 13], prose(2000 + at, at)]))
        ) == [str(at)]


def test_common_phrases_make_no_passage(index_of):
    phrases = ["on the other hand", "as a result of the", "it is important to note that", "at the same time"]

    def essay(seed):
        chance = random.Random(seed)
        return " ".join(f"{chance.choice(phrases)} {prose(chance.random(), 12)}" for _ in range(60))

    assert index_of([essay(seed) for seed in range(20)]).check(essay(99)).copied == 0


def test_offsets_slice_the_extracted_text(run, corpus):
    passage = LIGHTHOUSE.split("\n\n")[1][:-1]
    corpus({"corpus/a.txt": f"前言😀\r\n{passage}", "paper.txt": f"\ufeff中文🎉 ﬁ\r\n\r\n{passage}\r\n尾"}, ".")
    run("build corpus")
    (found,) = run("check paper.txt --format jsonl").rows[0]["sources"][0]["passages"]
    paper, source = (run(f"extract {name}").stdout_bytes.decode() for name in ("paper.txt", "corpus/a.txt"))
    assert paper[found["start"] : found["end"]] == passage == source[found["source_start"] : found["source_end"]]


def test_a_paragraph_in_twenty_pages_is_found_in_both_directions(index_of):
    long = f"{prose(1, 6000)} {BREAD} {prose(2, 4000)}"
    assert index_of([long]).check(BREAD).copied == 1
    (found,) = index_of([BREAD]).check(long).sources[0].passages
    assert long[found.start : found.end] == BREAD.rstrip(".\n")


def test_a_passage_of_1000_documents_is_boilerplate_with_alternatives(index_of):
    index = index_of([BRIDGE + prose(at, 30) for at in range(1000)] + [TEA])
    result = index.check(BRIDGE + prose("own", 900) + TEA[:80])
    common, own = result.sources
    assert common.passages[0].boilerplate and len(common.alternatives) >= 199 and result.notes
    assert own.id == "1000" and not own.passages[0].boilerplate
    assert result.boilerplate == pytest.approx(common.copied, abs=0.005)


def test_reprints_are_not_boilerplate_and_boilerplate_makes_no_alternative(index_of):
    theses = {f"t{at}": f"{BRIDGE} {prose(at, 300)}" for at in range(9)}
    result = index_of(theses | {f"reprint{at}": TEA for at in range(9)}).check(
        f"{BRIDGE} {prose('own', 1500)} {TEA} {prose(4, 100)}"
    )
    thesis, reprint = result.sources
    assert (thesis.id, thesis.alternatives, len(reprint.alternatives)) == ("t4", (), 8)
    assert [each.boilerplate for each in (*thesis.passages, *reprint.passages)] == [True, False, False]


def test_a_template_leaves_both_sides_of_the_ratio(index_of):
    cover, copied = prose("cover", 100), prose("copied", 50)
    index = index_of({**{f"t{at}": f"{cover} {prose(at, 300)}" for at in range(20)}, "source": copied})
    paper = f"{cover} {prose('own', 150)} {copied}"
    assert index.check(paper).copied == pytest.approx(150 / 300, abs=0.005)
    ignored = index.check(paper, ignore=cover)
    assert (ignored.copied, ignored.tokens, sources(ignored)) == (0.25, 200, ["source"])


def test_a_draft_is_shown_apart_or_excluded(index_of):
    paper = prose(1, 400) + " " + BREAD
    index = index_of({"drafts/v1.txt": paper, "bread": BREAD})
    result = index.check(paper)
    assert sources(result) == ["drafts/v1.txt"] and result.sources[0].alternatives == ("bread",)
    assert result.remainder.left_out == ("drafts/v1.txt",) and sources(result.remainder) == ["bread"]
    assert index.check(paper, exclude_source="drafts/*").copied == result.remainder.copied < 0.3
    assert sources(index.check(paper, exclude_source="v1.*", min_shared=200)) == []


REFERENCES = (
    "[1] 石拱桥的受力与养护[J]. 桥梁学报, 2019, 12(3): 45-52.\n[2] 山区茶叶加工技术[M]. 北京: 农业出版社, 2008.\n"
)


@pytest.mark.parametrize("heading", ["参考文献\n", "## 参 考 文 献\n\n", ""], ids=["plain", "spaced", "endnotes"])
def test_the_reference_list_is_found_past_the_contents_and_before_the_appendix(heading):
    text = f"目录\n第一章 绪论 1\n参考文献\n附录 31\n{BRIDGE}{heading}{REFERENCES}附录\n2020年的记录。{TEA}"
    assert [text[start:end] for start, end in reference_lists(text)] == [heading + REFERENCES]


def test_quotations_and_references_come_off_the_share(index_of):
    quoted, taken = prose(1, 40), prose(2, 60)
    result = index_of([quoted, taken, REFERENCES]).check(
        f"“{quoted}” {prose(3, 100)} {taken}\nReferences\n{REFERENCES}"
    )
    assert (result.tokens, result.copied, result.without_quotations) == (200, 0.5, 0.3) and result.raw > 0.55


def test_disguises_are_seen_through_and_counted(index_of):
    result = index_of([BREAD]).check(BREAD.replace("yeasts", "yеаsts").replace("dough", "do\u200bugh"))
    assert (result.copied, result.look_alikes, result.invisible_characters) == (1, 2, 2)


def test_a_class_is_checked_against_the_index_and_itself(run, corpus):
    corpus({"old.txt": TEA})
    corpus({"a.txt": BREAD, "twin.txt": BREAD, "b.txt": TEA, "own.txt": BRIDGE, "broken.pdf": "?"}, "class")
    run("build corpus")
    expected = {
        "class/a.txt": ["class/twin.txt"],
        "class/twin.txt": ["class/a.txt"],
        "class/b.txt": ["corpus/old.txt"],
        "class/own.txt": [],
    }

    def found(line):
        rows = run(f"{line} --format jsonl").rows
        assert all(source["alternatives"] == [] for row in rows for source in row["sources"])
        return {row["query"]: [source["id"] for source in row["sources"]] for row in rows}

    assert found("check class") == expected
    assert found("check class --index-only")["class/a.txt"] == []
    assert "1 indexed document and 3 other papers; 0 sources and 1 paper could not" in run("check class").stdout
    assert len(simindex.open()) == 1
    run("build class")
    assert found("check class") == found("check class --index-only") == expected
    assert found("check class/../class/own.txt") == {"own.txt": []}
    run("check class --fail-above 0.5", 3)
    run("check class/own.txt --fail-above 0")


def test_an_index_without_marks_gains_them(run, corpus):
    corpus({"corpus/a.txt": TEA, "paper.txt": TEA}, ".")
    for index, gaining in (("one", "check paper.txt"), ("two", "build corpus")):
        run(f"build corpus --no-passages --index {index}")
        assert not simindex.open(index).info().passages
        assert ("adding them" in run(f"{gaining} --index {index}").stderr) == (index == "one")
        assert simindex.open(index).info().passages and simindex.open(index).check(TEA).copied == 1


@pytest.mark.parametrize(
    ("original", "copy", "low", "high"),
    [
        (BREAD * 10, BREAD * 10, 1, 1),
        (BREAD, BREAD * 10, 1, 1),
        ("a b " * 200_000, "a b " * 300_000, 1, 1),
        (prose(1) * 300, variant(prose(1) * 300, 0.2), 0.8, 0.9),
        ("cat", "cat", 1, 1),
        ("cat", "dog", 0, 0),
        ("今天早上下大雨，路很滑，我决定坐地铁去上班。", "今天早上下暴雨，路特别滑，我就坐地铁去上班。", 0.65, 0.85),
        (TEA, BRIDGE, 0, 0),
        (BREAD, LIGHTHOUSE, 0, 0),
    ],
    ids=range(9),
)
def test_compare_measures_the_copied_share(original, copy, low, high):
    assert low <= simindex.compare(original, copy).copied <= high


def test_compare_prints_figures_and_a_verdict(run, corpus):
    corpus({"a.txt": prose(1, 100), "b.txt": f"{prose(1, 100)} {prose(2, 100)}"}, ".")
    (row,) = run("compare a.txt b.txt answer.txt --format jsonl").rows
    assert (row["copied"], row["shared_shingles"], row["jaccard"], row["similar"]) == (0.5, 98, 98 / 198, True)
    assert Path("answer.txt").read_text() == "0.50"
    verdicts = ["--threshold 0.6", "--min-shared 99", "--min-shared 98 --bits 64 --features keywords"]
    assert [run(f"compare a.txt b.txt {each} --format jsonl").rows[0]["similar"] for each in verdicts] == [
        False,
        False,
        True,
    ]
    run("compare b.txt a.txt answer.txt")
    assert Path("answer.txt").read_text() == "1.00"


@pytest.mark.parametrize(
    "line",
    [
        "a.txt b.txt c.docx",
        "a.txt b.txt a.txt",
        "a.txt missing.txt answer.txt",
        "empty.txt a.txt answer.txt",
        "a.txt few.txt answer.txt --features keywords",
        "a.txt b.txt --report page.html --report a.html",
    ],
)
def test_compare_leaves_every_file_alone_when_it_fails(run, corpus, tmp_path, line):
    files = {
        "a.txt": TEA,
        "b.txt": BRIDGE,
        "c.docx": docx_of(paragraph("third")),
        "empty.txt": "",
        "few.txt": "的",
        "answer.txt": "0.12",
    }
    corpus(files, ".")
    Path("a.html").symlink_to("a.txt")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert len(run(f"compare {line}", 1).stderr.splitlines()) == 1
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_paper_is_not_its_own_source_under_a_repeated_id_or_in_a_copied_project(corpus):
    records = jsonl({"id": 7, "text": text} for text in (TEA, BREAD))
    simindex.build(corpus({"r.jsonl": records}, "project/corpus"), "project/index")
    shutil.copytree("project", "copy")
    for folder in ("project", "copy"):
        batch = simindex.open(f"{folder}/index").check_files(f"{folder}/corpus", index_only=True)
        assert [result.copied for result in batch] == [0, 0]


def test_compare_reads_no_file_for_an_id_that_the_index_has(run, corpus, monkeypatch):
    corpus({"r.jsonl": jsonl([{"id": "a", "text": BREAD}]), "copy.txt": BREAD})
    run("build corpus --index i")
    monkeypatch.setattr("simindex.jobs.by_id.FileReading", lambda *_: pytest.fail("the file was read"))
    assert simindex.compare(Path("corpus/r.jsonl#a"), Path("corpus/copy.txt"), index="i").copied == 1


def test_shared_padding_does_not_make_two_texts_similar():
    assert not simindex.compare(*(text + "| 0 | none | pending |\n" * 300 for text in (BREAD, LIGHTHOUSE))).similar


@pytest.mark.parametrize(
    ("text", "cited"),
    [
        ("1. 2019年，教育出版社对三十所中学做了调查。\n2. 2020年，该出版社又组织了回访。\n", []),
        ("Notes\nTerns come earlier (Author, 2010, p. 4).\nBread keeps (Author, 2011, p. 9).\n", []),
        ("他说：“这句没有结束。\n这一段是抄的。\n又说：后来”", []),
        ("She wrote ‘it’s late’ there.", ["‘it’s late’"]),
    ],
)
def test_prose_is_not_excused_as_a_citation(text, cited):
    assert [text[start:end] for start, end in (*quotations(text), *reference_lists(text))] == cited
