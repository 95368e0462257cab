import re
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simindex.native.ragged import string_array
from simindex.text.folding import CODE_POINTS, fold_letters
from simindex.text.tokens import place_tokens, tokenize


def tokens(text):
    return place_tokens(text).tokens.tolist()


def pieces(text):
    placed = place_tokens(text)
    return [text[start:end] for start, end in zip(placed.starts, placed.ends, strict=True)]


@pytest.mark.parametrize(
    ("disguised", "plain"),
    [
        ("臺灣的學生們在圖書館裡看著書，為什麼", "台湾的学生们在图书馆里看着书，为什么"),
        ("２０１２－１３ ＡＢＣ", "2012-13 abc"),
        ("⻘山⼈", "青山人"),
        ("ﬁne Straße", "FINE STRASSE"),
        (unicodedata.normalize("NFD", "Việt café 한국어 がぎ"), "Việt café 한국어 がぎ"),
        ("ｶﾞｷﾞ", "ガギ"),
        ("plag\u200bia\u00adrism de\ufefftec\u2060ted", "plagiarism detected"),
        ("抄 袭\n检\r\n测\u200b系\u3000统", "抄袭检测系统"),
        ("а rеsеаrсh рареr ВY", "a research paper by"),
        ("hοme Νew ΗΟUSΕ", "home new house"),
        ("# A **bold** claim\n* one\n> quoted, well-known!", "a bold claim one quoted well known"),
        ("“quoted” — text…", "quoted text"),
    ],
)
def test_folding_sees_through(disguised, plain):
    assert tokens(disguised) == tokens(plain)


@pytest.mark.parametrize(
    "texts",
    [
        ["3 + 4", "3 - 4", "3 * 4", "3 / 4", "3 4", "3 % 4", "34"],
        ["x > 0", "x < 0", "x = 0", "x != 0", "x ≠ 0", "x == 0"],
        ["a ** b", "a * b", "a - b", "a / b", "(x**y)", "(x-y)", "if (!ok)", "if (ok)"],
        ["10²", "102", "10₂", "10³"],
        ["1½", "11/2"],
        ["a - b", "a b"],
        ["$5", "€5", "5"],
        ["α + β", "a + b", "ρ", "p"],
        ["😀", "😢", "!!!", "???", "..."],
        ["cafe", "café", "か", "が", "ab", "ba"],
    ],
)
def test_these_stay_apart(texts):
    assert len({tuple(tokens(text)) for text in texts}) == len(texts)


@pytest.mark.parametrize(
    "text",
    [
        "汤很好喝～", "汤很好喝~~~下次再来", "好喝 ～ 推荐", "好喝！～", "好喝～😀", "好喝～。", "おいしいですが〜",
        "맛있어요~", "อร่อย~", "thanks~~ see you", "café~", "so good!~",
    ],
)  # fmt: skip
def test_a_tilde_that_closes_a_phrase_is_punctuation(text):
    assert tokens(text) == tokens(re.sub("[~～〜]", "！", text))


@pytest.mark.parametrize(
    "text",
    [
        "3～5", "3 ~ 5", "1月～\n3月", "三～五天", "30%～", "A～D", "5℃～-3℃", "约～5", "cd ~", "~/bin", "y ~ x",
        "a = ~b", "name =~ /x/", "Fig.~A", "price~weight",
    ],
)  # fmt: skip
def test_any_other_tilde_is_a_token(text):
    assert tokens("~ x")[0] in tokens(text)


@pytest.mark.parametrize(
    ("typeset", "plain"),
    [
        ("10²", "10^2"), ("2¹⁰", "2^10"), ("10⁻³", "10^-3"), ("2ⁿ", "2^n"), ("１０\u200b²", "10^2"), ("101₂", "101_2"),
        ("1½", "1 1/2"), ("2⅓", "2 1/3"), ("5 m²", "5 m2"), ("H₂O", "H2O"), ("as shown¹²", "as shown12"), ("½", "1/2"),
    ],
)  # fmt: skip
def test_only_a_digit_is_kept_apart_from_a_raised_or_lowered_one(typeset, plain):
    assert tokens(typeset) == tokens(plain)


@pytest.mark.parametrize(
    "text",
    [
        "a - b", "b - a", "1 - p", "2x - y", "x² - y²", "α - β", "f(x) - g(x)", "v[i] - w[i]", "a - (b + c)", "a−b",
        "a - b - c", "n - i + 1", "求 a － b 的值", "x = a-b", "若a-b=3", "(x-y)", "f(x)-g(x)", "so x - y is odd",
    ],
)  # fmt: skip
def test_a_minus_between_terms_is_a_token(text):
    assert tokens(text).count(tokens("-1")[0]) == len(re.findall("[-－−]", text))
    assert tokens(text + " " * 99) == tokens(text)


@pytest.mark.parametrize(
    "text",
    [
        "LONDON - The bank", "well-known", "- a\n- b", "x\n  - y", "Plan B - a new start", "in 2003 - I think",
        "the U.S. - x", "May 3 - U.S. stocks", "it's - x", "B - I'm in", "2 - e-mail", "(AP) - X said", "A-Z",
        "the x-y plane", "f-f-further", "3-D", "(L-R)", "ls a -l", "a -- b",
    ],
)  # fmt: skip
def test_a_dash_in_prose_is_not(text):
    assert tokens(text) == tokens(text.replace("-", " "))


def test_a_token_knows_its_place():
    assert pieces("中文😀 ﬁne\r\nwor\u200bd, x>1") == ["中", "文", "😀", "ﬁne", "wor\u200bd", "x", ">", "1"]


def test_marks_stay_in_their_word():
    assert pieces("हिन्दी भाषा مُحَمَّد") == ["हिन्दी", "भाषा", "مُحَمَّد"]


def test_blanks_and_invisibles_are_no_text():
    assert tokens(" \t\r\n\u3000\u200b\ufeff") == []


@given(st.text("abcXYZ019 ,.\n\"'_中文字"))
def test_words_agree_with_a_regular_expression(text):
    expected = re.findall(r"[a-zA-Z0-9]+|[中文字]", text)
    if expected:
        assert pieces(text) == expected
        assert len(set(tokens(text))) == len({each.lower() for each in expected})


@given(st.text(st.characters(max_codepoint=0x30FF, categories=["L", "Mn", "N", "Zs"])))
def test_canonical_forms_have_the_same_tokens(text):
    assert tokens(unicodedata.normalize("NFC", "a" + text)) == tokens(unicodedata.normalize("NFD", "a" + text))


@given(st.lists(st.text(), max_size=6))
def test_texts_of_a_batch_do_not_affect_each_other(texts):
    batch = tokenize(string_array(["before", *texts]).slice(1))
    assert [batch[row].tolist() for row in range(len(texts))] == [tokens(text) for text in texts]


@given(
    st.lists(
        st.text("aZ9", max_size=70)
        | st.characters(max_codepoint=127)
        | st.sampled_from("****===>\n -!~～²()x中，é\u0301か\u3099"),
        max_size=60,
    )
)
@settings(max_examples=500)
def test_the_fast_loops_agree_with_the_plain_one(parts):
    # A text near the end of its buffer is cut without them.
    text = "".join(parts)
    assert tokenize(string_array([text, "x" * 99]))[0].tolist() == tokens(text)
    assert pieces(text + " " * 99) == pieces(text) or len(tokens(text)) == 1


def test_every_ascii_character_is_the_same_to_the_fast_loop():
    for code in range(128):
        text = f"ab{chr(code)}1 {chr(code)}= c"
        assert tokens(text + " " * 99) == tokens(text)


def test_long_words_are_told_apart_by_any_letter():
    words = [
        "x" * at + letter + "x" * (length - at - 1)
        for length in range(1, 80)
        for at in range(length)
        for letter in "y1é"
    ]
    assert len(set(tokens(" ".join(words)))) == len(words)
    assert tokens(" ".join(words)) == tokens(" ".join("\u200b".join(word) + "\u200b" for word in words))


def test_no_character_makes_more_tokens_than_there_is_room_for():
    characters = [chr(code) for code in (*range(0xD800), *range(0xE000, 0x20000), CODE_POINTS - 1)]
    counts = tokenize(string_array(characters)).lengths
    assert all(count <= 2 * len(each.encode()) for each, count in zip(characters, counts, strict=True))


def test_folded_letters_stay_with_their_text():
    assert fold_letters(["ﬁ\u200bNE, 臺", "", "㈱ﬃ", "x"]) == ["fine\n 台", "", "\n株\nffi", "x"]
