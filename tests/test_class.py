"""A class: its authors, its template, and what of a paper is its body."""

import csv
import random
import shutil
from pathlib import Path

import pytest
from documents import docx_of, paragraph
from texts import BREAD, BRIDGE, HAN, TEA, draw, prose

import simindex

QUESTIONS = [prose(f"question {at}", 60) for at in range(3)]


def paper(name, copied=(), asked=QUESTIONS):
    """Three answers of 100 words, each under its question. Those in `copied` are the same for all."""
    answers = [prose(f"answer {at} {'' if at in copied else name}", 100) for at in range(3)]
    return "\n\n".join(part for each in zip(asked, answers, strict=True) for part in each if part)


def chinese(seed, count):
    return "".join(draw(seed, count, HAN)) + "。"


def shares(batch):
    return {each.author: round(each.copied, 2) for each in batch.authors if each.papers}


def reasons(result):
    return {part.reason for part in result.left_out}


def test_the_template_leaves_both_sides_of_the_share(corpus):
    papers = {f"s{at}/paper.txt": paper(at, [1] if at < 2 else []) for at in range(8)}
    papers["s7/paper.txt"] = paper(7, asked=[QUESTIONS[0], "", QUESTIONS[2][:200]])
    batch = simindex.check(corpus(papers), author="folder")
    assert shares(batch) == {f"s{at}": 0.33 if at < 2 else 0 for at in range(8)}
    assert (batch[0].tokens, batch[0].template, batch[0].raw) == (300, 180 / 480, pytest.approx(280 / 480))
    assert " ".join(block.text for block in batch.blocks) == " ".join(QUESTIONS)
    assert [(pair.author, pair.other, pair.tokens) for pair in batch.pairs] == [("s0", "s1", 100)]


def test_a_block_can_be_counted_after_all(run, corpus):
    corpus({f"s{at}.txt": paper(at) for at in range(5)})
    assert {row["copied"] for row in run("check corpus --format jsonl").rows} == {0}
    assert {row["copied"] for row in run("check corpus --count-block 2 --format jsonl").rows} == {60 / 360}
    assert "are 3" in run("check corpus --count-block 4", 2).stderr


def test_a_part_of_the_template_that_most_deleted_is_no_ring(corpus):
    hint = prose("hint", 40)
    asked = [f"{QUESTIONS[0]}\n{hint}\n{QUESTIONS[1]}", f"{QUESTIONS[0]}\n{QUESTIONS[1]}"]
    papers = {f"s{at}.txt": f"{asked[at >= 4]}\n{prose(at, 200)}" for at in range(10)}
    assert set(shares(simindex.check(corpus(papers))).values()) == {0}


def test_a_question_that_repeats_phrases_of_another_is_template(corpus):
    first, last = QUESTIONS[0].split(), QUESTIONS[2].split()
    echoing = " ".join([*last[:20], *first[10:15], *last[20:40], *first[30:35], *last[40:]])
    papers = {f"s{at}.txt": paper(at, asked=[*QUESTIONS[:2], echoing * (at < 6)]) for at in range(8)}
    assert set(shares(simindex.check(corpus(papers))).values()) == {0}


def test_the_rest_of_a_shortened_question_is_template_though_it_repeats_a_phrase(corpus):
    rest = f" {prose('so', 6)} {' '.join(QUESTIONS[2].split()[10:15])} {prose('rest', 40)}"
    papers = {f"s{at}.txt": paper(at, asked=[QUESTIONS[0] + rest * (at < 4), *QUESTIONS[1:]]) for at in range(8)}
    assert set(shares(simindex.check(corpus(papers))).values()) == {0}


def test_a_ring_is_not_excused_because_one_of_it_deleted_the_question(corpus):
    papers = {f"s{at}.txt": paper(at, [0] * (at < 4)) for at in range(8)}
    papers["s0.txt"] = paper(0, [0], ["", *QUESTIONS[1:]])
    assert [result.copied > 0.3 for result in simindex.check(corpus(papers))] == [True] * 4 + [False] * 4


def test_a_ring_is_not_excused_by_a_phrase_of_its_answer_with_which_others_end_a_line(corpus):
    def text(at):
        phrase = prose("phrase", 7)
        first = f"{prose(f'first {at}', 100)} {phrase * (at in (3, 4))} {prose(f'end {at}', 2)}"
        second = f"{prose('so', 3)} {phrase} {prose('ring', 90)}" if at < 3 else prose(f"second {at}", 100)
        return "\n\n".join([QUESTIONS[0], first, QUESTIONS[1], second])

    batch = simindex.check(corpus({f"s{at}.txt": text(at) for at in range(8)}))
    assert [result.copied > 0.4 for result in batch] == [True] * 3 + [False] * 5


@pytest.mark.parametrize("own_words_before", [0, 30, 100])
def test_a_ring_that_writes_around_its_paragraph_is_a_group(corpus, own_words_before):
    def text(at):
        answer = [prose(f"before {at}", own_words_before), prose("ring", 60) * (at < 4), prose(f"after {at}", 100)]
        return "\n\n".join([*filter(None, answer), paper(at, asked=[QUESTIONS[0] * (at != 5), *QUESTIONS[1:]])])

    batch = simindex.check(corpus({f"s{at}/a.txt": text(at) for at in range(8)}), author="folder")
    assert [group.authors for group in batch.groups] == [("s0", "s1", "s2", "s3")]


@pytest.mark.parametrize("answer", range(3))
@pytest.mark.parametrize(("size", "ring"), [(8, 3), (8, 6), (30, 11)])
def test_a_ring_is_a_group_and_never_the_template(corpus, size, ring, answer):
    batch = simindex.check(
        corpus({f"s{at:02}/a.txt": paper(at, [answer] * (at < ring)) for at in range(size)}), author="folder"
    )
    assert shares(batch) == pytest.approx({f"s{at:02}": (at < ring) / 3 for at in range(size)}, abs=0.02)
    assert [group.authors for group in batch.groups] == [tuple(f"s{at:02}" for at in range(ring))]
    assert not any(result.boilerplate for result in batch)


@pytest.mark.parametrize(("opens", "copied"), [(True, 0), (False, 0.5)])
def test_in_a_class_of_three_only_what_opens_the_papers_is_a_template(corpus, opens, copied):
    parts = [(prose("shared", 100), prose(at, 100)) for at in range(3)]
    papers = {f"s{at}.txt": "\n".join(each if opens else each[::-1]) for at, each in enumerate(parts)}
    assert set(shares(simindex.check(corpus(papers))).values()) == {copied}


def test_nobody_copies_from_their_own_files(run, corpus):
    final = f"{prose('a', 200)} {prose('b', 100)}"
    corpus(
        {"1001/final.txt": final, "1001/draft.txt": final[:-50], "1002/final.txt": f"{prose('b', 100)} {TEA}"}, "new"
    )
    corpus({"term paper 1001.txt": prose("a", 200)}, "old")
    run("build old")
    row = run(r"check new --author '\d{4}' --format jsonl").rows[1]
    assert (row["query"], row["author"], row["copied"]) == ("new/1001/final.txt", "1001", pytest.approx(1 / 3))
    assert row["raw"] == 1 and [source["id"] for source in row["sources"]] == ["new/1002/final.txt"]
    assert "--author folder" in run("check new").output


def test_one_work_in_two_formats_is_one_work(corpus):
    folder = corpus({"thesis.txt": BREAD, "thesis.docx": docx_of(paragraph(BREAD)), "other.txt": TEA})
    assert [result.copied for result in simindex.check(folder)] == [0, 0, 0]


def test_padding_counts_once(index_of):
    row = f"| {prose('row', 14)} |\n"
    result = index_of([row * 300]).check(f"{prose(1, 500)}\n{row * 300}")
    assert result.copied < 0.06 and result.raw > 0.85 and reasons(result) == {"repeated"}


def test_the_shortest_exact_match_can_be_set(index_of):
    original = draw(1, 300)
    index, text = index_of([" ".join(original)]), " ".join([prose(2), *original[100:108], prose(3)])
    assert index.check(text).copied == 0 and index.check(text, min_run=8).copied == 8 / 408


COVER = (
    "东湖大学\n本科毕业论文\n题目：{0}\n学院：土木工程学院\n专业：桥梁工程\n学生姓名：{1}\n学号：{2}\n指导教师：某某\n"
)
DECLARATION = (
    "原创性声明\n本人郑重声明：所呈交的论文是本人在导师指导下独立进行研究所取得的成果。除文中已经注明引用的内容外，"
    "本论文不包含任何其他个人或集体已经发表或撰写过的作品成果。本声明的法律结果由本人承担。\n"
)
CHAPTERS = ["绪论", "文献综述", "研究方法", "结论与展望"]
CONTENTS = "目录\n" + "".join(f"第{at}章 {title} ........ {7 * at}\n" for at, title in enumerate(CHAPTERS, 1))
REFERENCES = """参考文献
[1] 石拱桥的受力与养护[J]. 桥梁学报, 2019, 12(3): 45-52.
[2] 山区茶叶加工技术[M]. 北京: 农业出版社, 2008.
"""


def thesis(name, number, body):
    return f"{COVER.format(chinese(name, 8), name, number)}{DECLARATION}{CONTENTS}第一章 绪论\n{body}\n{REFERENCES}"


def test_the_frame_of_a_thesis_does_not_count(index_of):
    result = index_of([thesis("甲", 1001, TEA)]).check(thesis("乙", 1002, chinese(2, 900)))
    assert result.copied == 0 and result.raw > 0.15
    assert reasons(result) == {"cover", "declaration", "contents", "references"}


@pytest.mark.parametrize("heading", ["参考文献", "目录", "原创性声明", "致谢", "References"])
def test_a_heading_alone_hides_no_chapter(index_of, heading):
    index, text = index_of([BRIDGE + TEA]), f"{chinese(1, 900)}\n{{}}\n{BRIDGE}{TEA}"
    assert index.check(text.format(heading)).copied == pytest.approx(index.check(text.format("")).copied, abs=0.01)


def test_common_words_of_another_script_make_no_passage(index_of):
    def abstract(seed):
        words = draw(seed, 400)
        return " ".join(f"{word} {('of the', 'and', 'in the')[at % 3]}" for at, word in enumerate(words[:60]))

    assert not index_of([chinese(1, 9000) + abstract(1)]).check(chinese(2, 9000) + abstract(2)).sources


def test_the_sheet_does_not_replace_a_report(run, corpus):
    corpus({"a.txt": BRIDGE, "b.txt": TEA})
    assert "name one file" in run("check corpus --report out.csv --sheet corpus/../out.csv", 2).stderr
    assert not Path("out.csv").exists()


def test_the_sheet_has_a_row_for_each_author_and_unread_files_take_a_line_a_kind(run, corpus):
    pictures = {f"c/{at}.png": b"\x89PNG\r\n\x1a\n" + bytes(99) for at in range(40)}
    corpus({"a/1.txt": f"{BREAD} {prose(1)}", "a/2.txt": TEA, "=b/1.txt": BREAD} | pictures)
    shown = run("check corpus --author folder --sheet grades.csv").output
    assert shown.count(".png") <= 3 and "40" in shown
    with Path("grades.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = {row["author"]: row for row in csv.DictReader(file)}
    assert [(name, row["papers"], row["unread"]) for name, row in rows.items()] == [
        ("'=b", "1", "0"),
        ("a", "2", "0"),
        ("c", "0", "40"),
    ]
    assert float(rows["'=b"]["copied"]) == 1 and rows["a"]["closest"] == "'=b"


@pytest.mark.parametrize(
    "papers", ["corpus", "corpus.zip", "corpus.tar.gz", "corpus/in/a corpus/in/b corpus/in/c corpus/in/d"]
)
def test_a_student_with_an_empty_folder_handed_in_nothing(run, corpus, papers):
    folder = corpus({"in/a/1.txt": BREAD, "in/b/1.txt": TEA, "in/c/.DS_Store": ""})
    for empty in ("in/a/pictures", "in/d/week 1", "in/.trash", "notes/old"):
        (folder / empty).mkdir(parents=True)
    for format in ("zip", "gztar"):
        shutil.make_archive("corpus", format, folder)
    assert "c, d" in run(f"check {papers} --author folder").output
    authors = simindex.check(papers.split(), author="folder").authors
    assert [(each.author, each.papers, each.unread) for each in authors] == [
        ("a", 1, 0),
        ("b", 1, 0),
        ("c", 0, 0),
        ("d", 0, 0),
    ]
    assert len(simindex.check(papers.split()).authors) == 2


def test_the_terminal_speaks_chinese(run, corpus):
    corpus({f"{name}/论文.txt": thesis(name, 1, chinese(name, 500) + TEA * (name < "乙")) for name in "甲乙丙丁"}, "班")
    corpus({"戊/空.txt": ""}, "班")
    shown = run("check 班 --author folder --lang zh").output
    for name in (".txt", "--count-block", "--report"):
        shown = shown.replace(name, "")
    assert "丙" in shown and not any(letter.islower() for letter in shown)


def test_copies_of_one_paper_under_other_names_are_no_template(corpus):
    papers = {
        f"{at}.txt": f"姓名：{HAN[at]}{HAN[at + 9]} 学号：20{at} 班级：{at}班\n{TEA if at < 3 else chinese(at, 300)}"
        for at in range(5)
    }
    assert [result.copied > 0.9 for result in simindex.check(corpus(papers))] == [True] * 3 + [False] * 2


@pytest.mark.parametrize(
    "body",
    [
        "\n".join(f"{chinese(at, 15)[:-1]},{chinese(-at, 15)[:-1]}." for at in range(1, 9)),
        "Отмена крепостного права стала важнейшей реформой и изменила жизнь миллионов крестьян.",
        "def rank(students, name: str):\n    ordered = sorted(students)\n    return [x for x in ordered if x > name]",
        f"{BREAD}\nIntroduction\n",
    ],
    ids=["zh", "ru", "code", "summary"],
)
def test_prose_between_a_name_and_a_date_is_no_cover(corpus, body):
    papers = {
        f"{at}.txt": f"Name: x{at}\n{body if at < 4 else prose(-at)}\nDate: 3 May 2024\n{prose(at, 40)}"
        for at in range(12)
    }
    result = simindex.check(corpus(papers))[0]
    assert result.copied > 0.2 and all(part.tokens < 20 for part in result.left_out if part.reason == "cover")


def test_many_short_answers_of_a_ring_are_no_set_phrases(corpus):
    def answers(at):
        return (prose(f"{question} {at if at >= 4 or question % 2 else ''}", 16) for question in range(10))

    papers = {
        f"s{at:02}.txt": "\n".join(f"{prose(f'q{n}', 30)}\n{each}" for n, each in enumerate(answers(at)))
        for at in range(12)
    }
    assert [len(group.authors) for group in simindex.check(corpus(papers)).groups] == [4]


@pytest.mark.parametrize(
    "instruction",
    [
        "Delete this paragraph before you submit. Number all figures, and keep your report under four pages.",
        "Explain how Dr. Smith of St. Louis measured the height of the tide at the mouth of the "
        "river in the spring of that year, as shown in Fig. 2 above.",
    ],
)
def test_an_instruction_that_a_few_kept_is_template(corpus, instruction):
    kept = f"\n{instruction}"
    assert not simindex.check(corpus({f"{at}.txt": paper(at) + kept * (at < 4) for at in range(20)})).pairs


def test_a_stray_file_does_not_make_the_class_one_author(corpus):
    folder = corpus({"task.txt": TEA, "in/a/1.txt": BREAD, "in/b/1.txt": BREAD})
    assert [(pair.author, pair.other) for pair in simindex.check(folder, author="folder").pairs] == [("a", "b")]


def test_answers_after_a_reference_list_count(index_of):
    answers = "".join(f"{at}. 19{at}8年，{chinese(at, 30)}\n" for at in range(1, 5))
    assert index_of([answers]).check(f"{chinese(0, 140)}\n{REFERENCES}{answers}").copied > 0.45


def test_a_table_counts_only_if_its_readings_are_the_same(index_of):
    def table(seed):
        noise = random.Random(seed)
        return "\n".join(f"{at} {at * 50} {at * 37 + noise.randrange(2)}" for at in range(1, 40))

    index = index_of([table(0)])
    assert [index.check(f"{prose(1)}\n{table(seed)}").copied > 0 for seed in range(2)] == [True, False]


def test_anonymized_results_are_written_as_json(run, corpus):
    corpus({"a.txt": TEA, "b.txt": TEA})
    assert run("check corpus --anonymize --format jsonl").rows[0]["sources"][0]["id"] == "source 1"
