import random
from pathlib import Path

import numpy as np
import pytest
from texts import BREAD, BRIDGE, HAN, LIGHTHOUSE, TEA, draw, edited, jaccard, jsonl, prose, variant

import simindex
from simindex.match.jaccard import chance_floor

SCRIPTS = {
    "arabic": (
        "ذهب الصياد إلى البحر قبل الفجر وألقى شبكته في الماء ثم انتظر طويلا حتى امتلأت بالسمك فعاد إلى قريته سعيدا",
        "تفتح المكتبة أبوابها كل صباح للطلاب الذين يبحثون عن كتب التاريخ والعلوم وتغلق عند غروب الشمس في أيام الشتاء",
    ),
    "russian": (
        "Рыбак вышел в море до рассвета, забросил сеть и долго ждал, пока она наполнится рыбой, а потом вернулся домой",
        "Библиотека открывается каждое утро для студентов, которые ищут книги по истории, и закрывается вечером",
    ),
    "hindi": (
        "मछुआरा सुबह होने से पहले समुद्र में गया और जाल डालकर देर तक बैठा रहा फिर खुश होकर अपने गाँव लौट आया",
        "पुस्तकालय हर दिन उन छात्रों के लिए खुलता है जो इतिहास और विज्ञान की किताबें खोजते हैं और शाम को बंद होता है",
    ),
    "thai": (
        "ชาวประมงออกทะเลก่อนรุ่งสางแล้วหย่อนอวนลงในน้ำ เขารออยู่นานจนปลาเต็มอวนจึงกลับหมู่บ้านอย่างมีความสุขพร้อมกับลูกชาย",
        "ห้องสมุดเปิดทุกเช้าสำหรับนักเรียนที่มาหาหนังสือประวัติศาสตร์และวิทยาศาสตร์ และปิดตอนเย็น",
    ),
    "korean": (
        "어부는 뜨기 전에 바다로 나가 그물을 던지고 물고기가 가득 찰 때까지 오래 기다린 뒤 기쁘게 마을로 돌아왔다",
        "도서관은 역사와 과학 책을 찾는 학생들을 위해 매일 아침 문을 열고 겨울에는 해가 질 무렵 일찍 문을 닫는다",
    ),
    "japanese": (
        "漁師は夜明け前に海へ出て網を投げ、魚でいっぱいになるまで長く待ってから、うれしそうに村へ帰った",
        "図書館は歴史や科学の本を探す学生のために毎朝開き、冬には日が沈むころに早めに閉まります",
    ),
}


def ids(result):
    return [match.id for match in result]


@pytest.mark.parametrize("bits", [64, 128])
def test_a_distance_returns_exactly_the_documents_within_it(index_of, bits):
    texts = [variant(prose(seed % 9, 60), 0.04 * (seed // 9), seed) for seed in range(120)]
    index, codes = index_of(texts, bits=bits), simindex.fingerprint(texts, bits).reshape(120, -1)
    distances = np.bitwise_count(codes ^ codes[0]).sum(axis=1)
    for radius in range(0, bits + 1, 4):
        found = index.query(texts[0], distance=radius)
        expected = {
            str(at): (distances[at], jaccard(texts[0], texts[at])) for at in np.flatnonzero(distances <= radius)
        }
        assert {match.id: (match.distance, match.jaccard) for match in found} == expected
        assert [match.jaccard for match in found] == sorted((each[1] for each in expected.values()), reverse=True)


def test_the_default_finds_edited_copies_and_nothing_unrelated(index_of):
    index = index_of([prose(seed) for seed in range(200)])
    found = [ids(index.query(variant(prose(seed), 0.1, seed))) for seed in range(200)]
    assert found == [[str(seed)] for seed in range(200)]


def test_top_and_min_jaccard_cut_the_list(index_of):
    index = index_of([variant(prose(1), share) for share in (0, 0.03, 0.15)])
    assert ids(index.query(prose(1))) == ["0", "1", "2"]
    assert ids(index.query(prose(1), top=1)) == ["0"]
    assert ids(index.query(prose(1), min_jaccard=0.7)) == ["0", "1"]
    assert index.query(prose(1)).to_arrow()["id"].to_pylist() == ["0", "1", "2"]


def test_a_short_comment_with_a_changed_end_is_found(index_of):
    comment = "这家店的牛肉面分量很足汤头也特别鲜美服务员态度热情下次还会带朋友一起过来吃一顿饭"
    assert ids(index_of([comment, TEA]).query(comment[:-3] + "个够啊")) == ["0"]


@pytest.mark.parametrize("script", SCRIPTS)
def test_other_scripts_match_only_their_copy(index_of, script):
    one, other = SCRIPTS[script]
    assert ids(index_of([one, other]).query(one[:30] + one[33:])) == ["0"]


def test_a_padded_table_makes_no_match(index_of):
    for rows in (300, 70_000):
        texts = [text + "\n| 0.00 | none | 0.00 |" * rows for text in (LIGHTHOUSE, BREAD)]
        assert ids(index_of(texts).query(texts[0])) == ["0"]


def thai_words():
    chance = random.Random(0)
    syllables = [a + b + c for a in "กขคงจชดตทนบปพมยรลวสห" for b in ("า", "ี", "ู", "ั", "่า", "้อ") for c in "นมงกดย"]
    return ["".join(chance.sample(syllables, chance.randint(1, 2))) for _ in range(3000)]


@pytest.mark.parametrize("vocabulary", [HAN[:900], thai_words()], ids=["chinese", "thai"])
def test_unrelated_books_do_not_match(index_of, vocabulary):
    books = [draw(seed, 600_000, vocabulary) for seed in (1, 2)]
    index = index_of(["".join(book) for book in books])
    assert ids(index.query("".join(edited(books[0], 0.02, 0, vocabulary)))) == ["0"]
    assert len(index.dedup()) == len(index.dedup(distance=128)) == 0


def test_no_match_is_said_in_words_and_points_to_check(run, corpus):
    corpus({"a.txt": LIGHTHOUSE, "b.txt": BRIDGE})
    corpus({"new.txt": prose(1), "mixed.txt": prose(2, 2000) + LIGHTHOUSE[:300]}, ".")
    run("build corpus")
    nearest = min(match.distance for match in simindex.open().query(prose(1), distance=128))
    assert f"no match. The nearest document is at distance {nearest}" in run("query new.txt").stdout
    assert "check" not in run("query new.txt").stdout and "simindex check" in run("query mixed.txt").stdout


def test_papers_come_from_folders_records_and_standard_input(run, corpus):
    corpus({"a.txt": LIGHTHOUSE, "empty.txt": "", "r.jsonl": '{"id": 7, "text": "a record"}\n'})
    run("build corpus")
    result = run("query corpus - --format jsonl", input=LIGHTHOUSE)
    assert [(row["query"], row["matches"][0]["id"]) for row in result.rows] == [
        ("corpus/a.txt", "corpus/a.txt"),
        ("corpus/r.jsonl#7", "corpus/r.jsonl#7"),
        ("-", "corpus/a.txt"),
    ]
    assert "corpus/empty.txt: has no text" in result.stderr
    assert result.rows[0]["simhash"] == simindex.fingerprint([LIGHTHOUSE]).astype(">u8").tobytes().hex()


@pytest.fixture
def three_band_tables(index_of, monkeypatch):
    monkeypatch.setattr("simindex.store.merging._SMALL_BYTES", 0)
    index = index_of({seed: prose(seed) for seed in range(5)})
    for seeds in (range(5, 12), range(12, 15)):
        index.add({seed: prose(seed) for seed in seeds})
    assert len(index._snapshot.tables) == 3
    return index


def test_every_band_table_answers_with_its_own_documents(three_band_tables):
    three_band_tables.remove(["1", "7"])
    found = [ids(three_band_tables.query(prose(seed))) for seed in range(15)]
    assert found == [[] if seed in (1, 7) else [str(seed)] for seed in range(15)]


def test_the_nearest_document_is_a_live_one_in_any_band_table(three_band_tables):
    three_band_tables.remove(["1", "7"])
    for text in map(prose, (1, 7)):
        nearest = min(match.distance for match in three_band_tables.query(text, distance=128))
        assert three_band_tables.query(text, explain=True).nearest == nearest > 0


def test_the_floor_of_chance_rises_with_the_size_of_books():
    assert chance_floor(np.array([1, 50_000, 500_000, 5_000_000])) == pytest.approx([0.2, 0.2, 0.3, 0.4])


@pytest.mark.parametrize("scanned_rows", [0, 10_000], ids=["looked up", "scanned"])
@pytest.mark.parametrize("size", [30, 400])
@pytest.mark.parametrize("least", [None, 0.15, 0.05])
def test_documents_just_above_the_least_jaccard_are_found(index_of, monkeypatch, scanned_rows, size, least):
    monkeypatch.setattr("simindex.store.merging._MOST_SCANNED_ROWS", scanned_rows)
    shared = 2 * (least or 0.2) / (1 + (least or 0.2))
    texts = [prose(seed, size) for seed in range(600)]
    papers = [
        " ".join([*text.split()[: int(shared * size) + 3], *prose(-seed - 1, size).split()][:size])
        for seed, text in enumerate(texts)
    ]
    assert min(map(jaccard, texts, papers)) >= (least or 0.2) * 0.95
    index = index_of(texts)
    index.remove(["0"])
    Path("papers.jsonl").write_text(jsonl({"text": paper} for paper in papers))
    results = index.query_files("papers.jsonl", min_jaccard=least)
    due = [at for at in range(1, 600) if jaccard(texts[at], papers[at]) >= (least or 0.2)]
    assert len(due) > 500 and "0" not in ids(results[0])
    assert sum(str(at) in ids(results[at]) for at in due) >= 0.98 * len(due)
    assert all(match.jaccard >= (least or 0.2) for result in results for match in result)


@pytest.mark.parametrize("distance", [None, 128])
@pytest.mark.parametrize("top", [1, 7])
def test_top_cuts_the_whole_list_though_few_pairs_are_held(index_of, monkeypatch, top, distance):
    index = index_of({f"{at * 37 % 200}": variant(prose(at % 2), 0.02 * (at % 5), at % 20) for at in range(200)})
    Path("papers.jsonl").write_text(jsonl({"text": prose(seed)} for seed in range(3)))
    whole = index.query_files("papers.jsonl", distance)
    monkeypatch.setattr("simindex.jobs.query._PAIRS_AT_ONCE", 16)
    cut = index.query_files("papers.jsonl", distance, top=top, jobs=1)
    assert [each.matches for each in cut] == [each.matches[:top] for each in whole] and len(whole[0]) >= 100
