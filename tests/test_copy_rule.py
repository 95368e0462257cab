import random

import pytest
from texts import BREAD, HAN, LIGHTHOUSE, WORDS, is_a_copy

from simindex.match.copy_rule import judge
from simindex.match.reasons import Reason
from simindex.text import lexicon

STORY = """The harbour bridge reopened on Monday after repairs that took eleven months and cost 4.5 million dollars.
Engineers replaced the cables and painted the towers, and traffic rose by a fifth in the first hours. Mayor Alice \
Green said that the work was necessary and that the colour would stay.
Ferries will run until the end of the summer. It is legal to cycle on the new deck, and the buyer shall pay the seller \
for the old steel, which weighs 300 kg a piece. Tolls go from 3 to 5 dollars. Residents said they were pleased with \
the result and hoped for quieter streets."""
REPORT = """经过十一个月的维修，港口大桥于周一重新开放，工程共花费4.5亿元。工程师更换了钢缆，并重新粉刷了桥塔，\
开放后车流量明显上涨。
市长王建国表示，这次维修很有必要，大桥的颜色将保持原样。渡轮将继续运行到夏季结束，市民可以在新桥面上骑车。
这是北京第三次大修此类桥梁，甲方应向乙方支付旧钢材的费用。附近居民对结果表示满意，希望街道从此更加安静。"""
PROMPT = """You are a careful assistant that helps the customers of a small shop. Answer in the language of the \
question, and be brief unless you are asked for detail. When you are unsure, say so and explain what would help. \
Never invent sources or links, and end your answer when the matter has been dealt with."""
GERMAN = """Die Brücke am Hafen wurde am Montag nach langen Arbeiten wieder geöffnet. Die Anwohner sind mit dem \
Ergebnis zufrieden und hoffen auf ruhigere Straßen. Das Radfahren ist auf der neuen Fahrbahn erlaubt, und die Fähren \
verkehren noch bis zum Ende des Sommers."""
FRENCH = """Le pont du port a rouvert lundi après de longs travaux. Les habitants sont contents du résultat et \
espèrent des rues plus calmes. On peut rouler à vélo sur le nouveau tablier, et les bacs circulent jusqu'à la fin de \
la saison."""
RUSSIAN = """Мост в порту открыли в понедельник после долгого ремонта. Жители довольны результатом и надеются, что \
улицы станут тише. По новому настилу можно ездить на велосипеде, а паромы будут ходить до конца лета, сказал мэр \
города вчера вечером."""
JAPANESE = """港の橋は長い工事のあと、月曜日に再び開通した。住民は結果に満足しており、通りが静かになることを\
望んでいる。新しい橋では自転車に乗ることができる。"""
ARABIC = """أعيد افتتاح جسر الميناء يوم الاثنين بعد أعمال صيانة طويلة. قال السكان إنهم راضون عن النتيجة ويأملون في \
شوارع أهدأ. يمكن ركوب الدراجات على الجسر الجديد وستعمل العبارات حتى نهاية الصيف"""
CODE = """def total(prices, rate):
    # Add the tax to the sum of the prices, and round it to the nearest cent.
    amount = sum(price for price in prices if price > limit)
    return round(amount + amount * rate, digits) if amount <= ceiling else max(amount, floor)"""
REVIEW = "I ordered the chicken for dinner and it arrived within the hour, so thanks to the driver."


def changed(text, old, new):
    assert old in text
    return text.replace(old, new, 1)


def both_ways(one, other):
    return {judge(one, other).reason, judge(other, one).reason}


@pytest.mark.parametrize(
    ("text", "old", "new", "reason"),
    [
        (STORY, "4.5", "9.5", Reason.FIGURE),
        (STORY, "4.5", "45", Reason.FIGURE),
        (STORY, "4.5", "4,5", Reason.FIGURE),
        (STORY, "4.5", "-4.5", Reason.FIGURE),
        (STORY, "300", ".300", Reason.FIGURE),
        (STORY, "300", "300 thousand", Reason.FIGURE),
        (STORY, "million", "billion", Reason.FIGURE),
        (STORY, "eleven", "twelve", Reason.FIGURE),
        (STORY, "fifth", "third", Reason.FIGURE),
        (STORY, "from 3 to 5", "from 5 to 3", Reason.FIGURE),
        (STORY.replace("\n", " "), "4.5", "4.6", Reason.FIGURE),
        (STORY.replace("\n", " ") + " It is 12 years old.", "12", "13", Reason.FIGURE),
        ("Invoice 1041 for the repairs\n" + STORY, "1041", "1042", Reason.FIGURE),
        ("[Record] 1041\n" + STORY, "1041", "2977", Reason.FIGURE),
        ("Due date: 2024-05-03\n" + STORY, "05-03", "06-03", Reason.FIGURE),
        (STORY + "\nUpdated balance: 500", "500", "600", Reason.FIGURE),
        (STORY + "\nAmount payable 2010", "2010", "2011", Reason.FIGURE),
        (STORY, "Alice", "Carol", Reason.NAME),
        (STORY, "Monday", "Friday", Reason.NAME),
        (STORY, "Engineers", "Soldiers", Reason.NAME),
        (STORY + " Paul signed it.", "Paul", "Paula", Reason.NAME),
        (STORY + " They chose plan B for it.", "plan B", "plan C", Reason.NAME),
        ("Dear John Smith,\n" + STORY, "John Smith", "Mary Jones", Reason.NAME),
        ("John Smith\n" + STORY, "John Smith", "Mary Jones", Reason.NAME),
        ("Certificate of Merit for John Smith\n" + STORY, "John Smith", "Mary Jones", Reason.NAME),
        (STORY + "\nThe copyright was sold to John Smith.", "John", "Peter", Reason.NAME),
        ("By the time that John Smith came to the\nold town, it was late. " + STORY, "John", "Peter", Reason.NAME),
        ("合同编号：1041\n" + REPORT, "1041", "1042", Reason.FIGURE),
        (REPORT + "\n评分 5分", "5分", "1分", Reason.FIGURE),
        (STORY + "\nRelated invoice 1041", "1041", "1042", Reason.FIGURE),
        (STORY + "\n555-123-4567", "4567", "9876", Reason.FIGURE),
        (STORY + "\n3 days", "3 days", "9 days", Reason.FIGURE),
        ("王海涛\n" + REPORT, "王海涛", "李卫东", Reason.NAME),
        (
            "What we need for it\nSome plain white flour\nThree Brown Eggs\n" + STORY,
            "Three Brown Eggs",
            "Half A Lemon",
            Reason.FIGURE,
        ),
        ("陈东升因虚假报道被批评。" + REPORT, "东升", "海涛", Reason.NAME),
        (STORY + "\nSigned, John Smith", "John", "Peter", Reason.NAME),
        (STORY, "was necessary", "was not necessary", Reason.NEGATION),
        (STORY, "was necessary", "wasn't necessary", Reason.NEGATION),
        (STORY, "was necessary", "was unnecessary", Reason.NEGATION),
        (STORY, "legal", "illegal", Reason.NEGATION),
        (STORY, "Ferries will", "No ferries will", Reason.NEGATION),
        (STORY, "Ferries will", "It is not true that ferries will", Reason.NEGATION),
        (STORY, "rose", "fell", Reason.ALTERNATIVE),
        (STORY, "kg", "lb", Reason.ALTERNATIVE),
        (STORY, "months", "weeks", Reason.ALTERNATIVE),
        (STORY, "buyer shall pay the seller", "seller shall pay the buyer", Reason.ORDER),
        (STORY, "cables and painted the towers", "towers and painted the cables", Reason.ORDER),
        ("A dog bit man and ran off in the dark. " + STORY, "dog bit man", "man bit dog", Reason.ORDER),
        (STORY, "pleased", "furious", Reason.ALTERNATIVE),
        (STORY, "hoped for quieter streets", "asked when tolls would end", Reason.PASSAGE),
        (STORY + "\nStatus: paid\n" + STORY, "paid", "overdue", Reason.WORDING),
        (REVIEW, "chicken", "lamb", Reason.WORDING),
        (CODE, "amount + amount", "amount - amount", Reason.WORDING),
        (CODE, "price > limit", "price < limit", Reason.ALTERNATIVE),
        (CODE, "<=", "<", Reason.WORDING),
        (CODE, "amount * rate", "amount * rate + 1", Reason.FIGURE),
        (CODE, "max", "min", Reason.ALTERNATIVE),
        (REPORT, "4.5", "5.4", Reason.FIGURE),
        (REPORT, "第三", "第四", Reason.FIGURE),
        (REPORT, "十一", "十", Reason.FIGURE),
        (REPORT, "周一", "周五", Reason.FIGURE),
        (REPORT, "王建国", "李卫东", Reason.NAME),
        (REPORT, "王建国", "王海涛", Reason.NAME),
        (REPORT, "北京", "武汉", Reason.NAME),
        (REPORT, "上涨", "下跌", Reason.ALTERNATIVE),
        (REPORT, "继续", "停止", Reason.NAME),
        (REPORT, "可以", "不可以", Reason.NEGATION),
        (REPORT, "很有", "没有", Reason.NEGATION),
        (REPORT, "甲方应向乙方", "乙方应向甲方", Reason.ORDER),
        ("推荐大家购买这款耳机", "推荐", "不推荐", Reason.NEGATION),
        ("这家店的牛肉面很好吃，下次还会再来点一份", "牛", "羊", Reason.NAME),
        (GERMAN, "erlaubt", "nicht erlaubt", Reason.NEGATION),
        (GERMAN, "erlaubt", "verboten", Reason.WORDING),
        (GERMAN, "zufrieden", "kaum zufrieden", Reason.WORDING),
        (FRENCH, "On peut", "On ne peut pas", Reason.WORDING),
        (RUSSIAN, "довольны", "не довольны", Reason.WORDING),
        (JAPANESE, "できる", "できない", Reason.WORDING),
        (ARABIC, "يمكن", "لا يمكن", Reason.WORDING),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_another_fact_keeps_both(text, old, new, reason):
    reasons = both_ways(text, changed(text, old, new))
    assert reason in reasons
    assert Reason.NONE not in reasons


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Harbour bridge reopens after repairs\n" + STORY, "Traffic flows again as city ends long wait\n" + STORY),
        ("City Ends Long Wait For Crossing\n" + STORY, "Harbour Bridge Reopens After Repairs\n" + STORY),
        ("Bridge reopens after repairs\n" + STORY, "Bridge reopens after works\n" + STORY),
        ("Bridge reopens after repairs\n" + STORY, STORY),
        ("2024-05-03\n" + STORY + "\n3/5/2024", "2024-05-04\n" + STORY + "\n4/5/2024"),
        ("By Jane Doe\n" + STORY, "Richard Roe, Staff Writer\n" + STORY),
        ("2024-05-03 10:32\n" + STORY, "Updated 4 May 2024, 08:15 GMT\n" + STORY),
        ("Bridge reopens at last\nBy Jane Doe\nMay 3, 2024\n" + STORY, "Published 2024-05-04\n" + STORY),
        (STORY + "\nCopyright 2024 Daily Planet. All rights reserved.", STORY + "\nFollow us on Mastodon for more."),
        (STORY + " Read more at example.com.", STORY + "\n(Reporting by Jane Doe; editing by Richard Roe)"),
        (STORY + "\nSource: Daily Planet", STORY + "\nSubscribe to our newsletter!"),
        (STORY, changed(STORY, "colour", "color")),
        (STORY, changed(STORY, "necessary", "neccessary")),
        (STORY, changed(STORY, "replaced", "renewed")),
        (STORY, changed(STORY, "said that", "said")),
        (changed(STORY, "will run", "do not run"), changed(STORY, "will run", "don't run")),
        (STORY, STORY.upper().replace("\n", "\n\n")),
        (STORY, STORY.replace(", ", ",\n").replace("\nF", "\n&nbsp;F")),
        (REVIEW, changed(REVIEW, "arrived", "arived")),
        (GERMAN, changed(GERMAN, "zufrieden", "zufreiden")),
        ("港口大桥重新开放\n" + REPORT, "历时近一年，市民盼来通车\n" + REPORT),
        ("中新网5月3日电 " + REPORT + "（记者 张三）", "本报讯（记者李四）" + REPORT + "\n责任编辑：赵六"),
        ("2024年5月3日 10:32 来源：人民网\n" + REPORT, "发布时间：2024-05-04\n" + REPORT + "（孙七 周八）"),
        (REPORT, changed(REPORT, "粉刷", "粉涮").replace("4.5", "４．５").replace("桥", "橋")),
        ("【文献号】1-435\n" + REPORT, "【文献号】2-81\n" + REPORT),
        (REPORT + "\n版权所有，未经许可不得转载。", REPORT + "\n欢迎关注我们的公众号！"),
        ("汤很好喝！", "汤很好喝～"),
        (
            "Memory training after brain injury\nShum, D. and Gill, H. Brain 2011 43 216-23",
            "Memory Training After Brain Injury\nShum, David and Gill, Hannah Brain Research 2011 43 3 216-223",
        ),
    ],
    ids=lambda text: f"{text[:12]}…{text[-12:]}",
)
def test_another_frame_or_spelling_is_a_copy(one, other):
    assert both_ways(one, other) == {Reason.NONE}


@pytest.mark.parametrize(
    ("text", "longer"),
    [
        (STORY, STORY + "\nThe mayor did not say what 2 other bridges would cost."),
        (STORY, changed(STORY, "Tolls go", "Tolls did not change for years. Tolls go")),
        (STORY, changed(STORY, "Tolls go", "Lorries may not cross it, not even in one piece. Tolls go")),
        (REPORT, changed(REPORT, "渡轮", "他没有透露其他两座桥的维修计划。渡轮")),
        (GERMAN, GERMAN + " Der Bürgermeister war nicht dabei."),
    ],
    ids=lambda text: text[-12:],
)
def test_a_shorter_version_is_a_copy_of_the_longer_only(text, longer):
    assert is_a_copy(text, longer)
    assert not is_a_copy(longer, text)


def test_no_word_is_in_two_sets_of_alternatives():
    words = " ".join(lexicon._ALTERNATIVES).split()
    assert len(words) == len(set(words))


def test_a_chinese_word_is_no_copy_of_several_others():
    assert not is_a_copy(changed(LONG_REPORT, "公布", "用英文公布"), changed(LONG_REPORT, "公布", "用俄文、法文公布"))


def test_swapped_paragraphs_are_no_copy():
    first, second, third = STORY.split("\n")
    assert Reason.NONE not in both_ways(STORY, f"{first}\n{third}\n{second}")


@pytest.mark.parametrize(
    "reply",
    [
        "I doubt it.\n" + "".join(f"> {line}\n" for line in STORY.split("\n")),
        "".join(f"Doug> {line}\n" for line in STORY.split("\n")),
        "".join(f">> {line}\n" for line in STORY.split("\n")),
        f"I doubt it.\n\nOn Friday, Jane Doe wrote:\n{STORY}",
        f"I doubt it.\n-----Original Message-----\n{STORY}",
    ],
    ids=lambda text: text[:24],
)
def test_a_post_is_no_copy_of_a_reply_that_quotes_it(reply):
    assert judge(STORY, reply).reason is Reason.QUOTED
    assert is_a_copy(reply, reply + "\nThanks for reading.")


@pytest.mark.parametrize(
    ("turns", "other_turns"),
    [
        (["How long do I boil an egg?", "About seven minutes."], ["What is the capital of Peru?", "Lima."]),
        (["Is a whale a mammal?", "Yes."], ["Is a bat a mammal?", "Yes."]),
        (["Is it open?", "Yes."], ["Is it open on holidays?", "Yes."]),
        (["tell me a short story about a cat", ""], ["tell me a short story about a fox", ""]),
        (["source code to sort a list of words", ""], ["source code to reverse the lines of a file", ""]),
        (["分享一个关于猫的故事", ""], ["分享几道家常菜的做法", ""]),
        (
            ["Give a function that finds the average of a list of floats, and returns it as one float.", ""],
            ["Give a function that finds the sum of a list of integers, and returns it as one integer.", ""],
        ),
        (["给老板写一条请假的消息", ""], ["给朋友写一条祝贺的消息", ""]),
        (["版权保护期有多长", ""], ["版权登记要花多少钱", ""]),
        (["Name a fruit.", "Apple."], ["Name a fruit.", "Pear."]),
        (["translate cat into french", "chat"], ["translate the dog into french", "le chien"]),
        (["Who owns the copyright?", "The author."], ["Who owns the copyright?", "The shop."]),
        (["鸡蛋要煮多久？", "七分钟。"], ["鸭蛋要煮多久？", "七分钟。"]),
    ],
)
@pytest.mark.parametrize("layout", ["sections", "{}\n{}\n{}", "{} {} {}", "System: {} User: {} Assistant: {}"])
def test_chats_under_one_prompt_are_kept_unless_their_turns_repeat(turns, other_turns, layout):
    one, other = (
        [PROMPT, *each] if layout == "sections" else layout.format(PROMPT, *each) for each in (turns, other_turns)
    )
    assert Reason.NONE not in both_ways(one, other)
    assert is_a_copy(one, one)


def test_each_section_must_be_a_copy_by_itself():
    assert not is_a_copy([STORY, "name the mayor"], [STORY, "name the bridge"])
    assert not is_a_copy([STORY, "", "Yes"], [STORY, "Yes", ""])
    assert judge([STORY, "Why?", "Rust."], [STORY, "Why?"]).reason is Reason.PASSAGE
    assert is_a_copy([STORY, "Why?"], [changed(STORY, "colour", "color"), "why", "Rust."])


def test_the_judgement_names_the_difference_that_decided():
    text, kept = ["标题", changed(REPORT, "粉刷", "粉涮")], ["标题", changed(REPORT, "第三", "第十二")]
    difference = judge(text, kept).difference
    assert "\n".join(text)[difference.start : difference.end] == "三"
    assert "\n".join(kept)[difference.other_start : difference.other_end] == "十二"
    assert judge(STORY, STORY).difference is None


@pytest.mark.parametrize(
    ("text", "vocabulary", "space"), [(STORY, WORDS, " "), (REPORT, HAN[::40], "")], ids=["en", "zh"]
)
def test_a_few_random_slips_leave_a_copy(text, vocabulary, space):
    tokens, chance = text.split(" ") if space else list(text), random.Random(0)
    places = [
        at for at, token in enumerate(tokens) if (token.islower() and token.isalpha()) or token in "维修大桥工程表示"
    ]
    copies = 0
    for _ in range(200):
        edited = tokens.copy()
        for at in chance.sample(places, len(tokens) // 50):
            edited[at] = chance.choice(["", chance.choice(vocabulary), tokens[at] + space + chance.choice(vocabulary)])
        copies += is_a_copy(space.join(edited), text)
    assert copies >= 180


ARTICLE = f"""{STORY}
The crossing was built for trams, and it has carried every kind of traffic since. Its deck had begun to sag, and \
inspectors found rust deep inside the anchors, so the council closed it at once and sent all traffic round the bay."""
LONG_REPORT = f"""{REPORT}
有关部门表示，今后将根据监测数据安排养护工作，并及时向社会公布有关情况。大桥建成以来一直是两岸往来的要道，\
桥面出现锈蚀以后，交通部门随即安排车辆绕行，并组织专家研究维修的办法，杭州的施工企业承担了主要工程。"""
REQUEST = f"Write a function that adds the tax to a given list of prices.\n{CODE}"


@pytest.mark.parametrize(
    ("text", "layout", "other_layout"),
    [
        (ARTICLE, "{}\nThe Daily Planet is an independent newsroom.", "{}\nGet the Gazette in your inbox every day."),
        (ARTICLE, "{}\nJane Doe contributed to this report.", "{}\nThis story was produced with Coast Radio."),
        (ARTICLE, "{}\nDaily Planet | Metropolis Edition", "{}\nCoast Gazette Media Group Ltd"),
        (ARTICLE, "{}\nCopyright 2024 Daily Planet\n12 Main Street", "{}\nCourtesy of Coast Radio"),
        (
            ARTICLE,
            "Bridge open at last\nJane Doe, Daily Planet\n{}",
            "City ends long wait\nRichard Roe, Coast Radio\n{}",
        ),
        (ARTICLE, "Steel bridge opens at last\n{}", "Harbour bridge opens at last\n{}"),
        (ARTICLE, "LONDON, May 3 (Reuters) - {}", "NEW YORK (AP) — {}"),
        (LONG_REPORT, "{}\n本文仅代表作者观点，与平台立场无关。", "{}\n下载客户端，随时看新闻。"),
        (LONG_REPORT, "{}\n编辑：赵六 已有135\n人阅读。", "{}\n编辑：赵六 已有2087\n人阅读。"),
    ],
    ids=lambda text: text[-16:],
)
def test_an_article_has_a_frame_on_weaker_signs(text, layout, other_layout):
    assert both_ways(layout.format(text), other_layout.format(text)) == {Reason.NONE}


@pytest.mark.parametrize(
    ("text", "ending", "other_ending"),
    [
        (ARTICLE, "The mayor will visit the site with his family.", "A union has called a strike over the new rota."),
        (ARTICLE, "Summarize this article for a child.", "Translate this article into plain words."),
        (ARTICLE, "Who built it?\nJohn Adam Smith of Leeds", "Who built it?\nMary Ann Jones of York"),
        (ARTICLE, "Plan My Trip To Rome", "Write A Poem About Cats"),
        (LONG_REPORT, "本文的主旨是什么", "本文作者持何种态度"),
        (ARTICLE, "is there more news on the tolls", "share this with the whole team"),
        (ARTICLE, "Cancel the newsletter from today.", "Donate the rest to a charity."),
        (f"Harbor is a helpful assistant. {ARTICLE}", "Copyright law in France", "Subscribe Jane Doe"),
        (ARTICLE, "42", "43"),
        (ARTICLE, "Members who sign up pay 20 dollars.", "Members who sign up pay 35 dollars."),
        (LONG_REPORT, "这篇报道被转载了300次。", "这篇报道被转载了500次。"),
        (ARTICLE, "When did it open?\n2024-05-03", "When did it open?\n2024-06-07"),
        (ARTICLE, "Signed by John Adam Smith", "Signed by Mary Ann Jones"),
        (ARTICLE, "Paul signed it for the city.", "Mark signed it for the city."),
        (ARTICLE, "Source: Daily Planet\nName the mayor", "Source: Daily Planet\nList the costs"),
        (f"{PROMPT} {ARTICLE}", "Copyright law in France", "Subscribe me to the newsletter"),
        (f"{PROMPT} {ARTICLE}", "Posted 2024-05-03", "Posted 2024-06-07"),
        (f"你是一位耐心的助手。{LONG_REPORT}", "摄影入门技巧", "记者的职责"),
        (f"Dear customer,\n{ARTICLE}", "John Adam Smith, Leeds", "Mary Ann Jones, York"),
    ],
    ids=lambda text: text[-16:],
)
def test_a_last_line_of_its_own_is_no_footer(text, ending, other_ending):
    assert Reason.NONE not in both_ways(f"{text}\n{ending}", f"{text}\n{other_ending}")


@pytest.mark.parametrize(
    ("text", "old", "new", "is_copy"),
    [
        (STORY, "eleven", "11", True),
        (STORY, "million", "mln", True),
        (STORY.replace("300", "3,000"), "3,000", "3000", True),
        (STORY.replace("300", "3,000"), "3,000", "3.000", False),
        (STORY.replace("300", "10²"), "10²", "102", False),
        (STORY.replace("Monday", "3 October"), "October", "Oct.", True),
        (STORY.replace("Monday", "3 June"), "June", "July", False),
        (STORY.replace("Engineers", "Contractors"), "Contractors", "Contracters", True),
        (STORY, "legal", "non-legal", False),
        (REPORT.replace("4.5", "1－3"), "1－3", "１～３", True),
        (REPORT.replace("4.5", "1954"), "1954", "19\n54", True),
        (LONG_REPORT, "数据", "资料", True),
        (LONG_REPORT, "部门表示", "部门告诉记者", True),
        (LONG_REPORT, "杭州", "呼和浩特", False),
        (LONG_REPORT, "杭州", "苏州", False),
        (LONG_REPORT, "建国", "建军", False),
        (LONG_REPORT, "建国", "发展", False),
        (LONG_REPORT, "继续", "停止", False),
        (REQUEST, "Write a function that adds", "Implement a short program to add", True),
        (REQUEST, "Write a function that adds", "Explain why this code fails to add", False),
        (LONG_REPORT, "主要", "次要", False),
        (f"Summarize the text below\n{ARTICLE}", "Summarize", "Translate", False),
        (REQUEST, "ceiling", "ceiling + rate", False),
        (STORY.replace("Green", "Smith"), "Smith", "Smithson", False),
        (STORY.replace("Mayor", "U.S. envoy"), "U.S.", "United States", True),
        (STORY.replace("Mayor", "U.S. envoy"), "U.S.", "U.K.", False),
        (STORY.replace("deck", "road deck"), "road deck", "roaddeck", True),
        (
            STORY.replace("Tolls go", "Leeds beats West Ham United and tolls go"),
            "Leeds beats West Ham United",
            "West Ham United beats Leeds",
            False,
        ),
        (REPORT, "王建国", "王建", False),
        (f"{PROMPT} is a bat alive", "bat", "boat", False),
    ],
    ids=lambda value: str(value)[-12:],
)
def test_the_form_of_a_fact_may_change_but_not_the_fact(text, old, new, is_copy):
    other = changed(text, old, new)
    assert is_a_copy(text, other) == is_a_copy(other, text) == is_copy


def test_an_article_may_lose_a_few_words_but_no_sentence():
    assert is_a_copy(ARTICLE, changed(ARTICLE, "replaced the cables and painted the towers", "replaced the cables"))
    assert is_a_copy(LONG_REPORT, changed(LONG_REPORT, "，并重新粉刷了桥塔", ""))
    assert not is_a_copy(ARTICLE, changed(ARTICLE, "Ferries will run until the end of the summer. ", ""))


def test_among_many_slips_an_opposite_is_one_more_but_a_figure_is_not():
    noisy = ARTICLE
    for word in ("painted", "necessary", "cycle", "steel"):
        noisy = changed(noisy, word, "bole")
    assert is_a_copy(changed(noisy, "rose", "fell"), ARTICLE)
    assert judge(changed(noisy, "300", "400"), ARTICLE).reason is Reason.FIGURE


SNIPPET = "\nstd::vector<int> numbers = {1, 2, 3, 4, 5}; int n = numbers.size(); print(numbers[n - 1]);"


@pytest.mark.parametrize(
    ("text", "kept", "is_copy"),
    [
        (f"Create a function that returns the sum.{SNIPPET}", f"Write a function to compute the sum.{SNIPPET}", True),
        (
            f"Create a function that returns the sum.{SNIPPET}",
            f"Create a function that returns the product.{SNIPPET}",
            False,
        ),
        (f"What is the time complexity of this?{SNIPPET}", f"What is the space complexity of this?{SNIPPET}", False),
        (f"Fix the size that this code prints.{SNIPPET}", f"Fix the total that this code prints.{SNIPPET}", False),
        (f"Translate this to Java.{SNIPPET}", f"Translate this to JavaScript.{SNIPPET}", False),
        (f"{BREAD} It is all in C today.", f"{BREAD} It is all in C++ today.", False),
        ([BREAD, "Yes."], [BREAD, f"Some would answer so. Yes. {LIGHTHOUSE}"], False),
    ],
    ids=range(7),
)
def test_a_request_may_be_reworded_but_not_ask_for_another_thing(text, kept, is_copy):
    assert is_a_copy(text, kept) == is_copy


@pytest.mark.parametrize(
    ("text", "old", "new"), [(ARTICLE, "deck", "ramp"), (ARTICLE, "traffic", "freight"), (LONG_REPORT, "部门", "企业")]
)
def test_a_word_that_is_replaced_each_time_is_another_subject(text, old, new):
    assert text.count(old) > 1
    assert both_ways(text, changed(text, old, new)) == {Reason.NONE}
    assert both_ways(text, text.replace(old, new)) == {Reason.NAME}


@pytest.mark.parametrize(("word", "variant"), [("tyres", "tires"), ("cheque", "check"), ("finish", "nish")])
def test_another_spelling_throughout_is_the_same_subject(word, variant):
    assert both_ways(ARTICLE.replace("deck", word), ARTICLE.replace("deck", variant)) == {Reason.NONE}


def test_every_word_of_code_counts():
    program = f"{REQUEST}\n{CODE.replace('total', 'subtotal')}"
    assert both_ways(program, changed(program, "round(", "abs(")) == {Reason.WORDING}


def test_a_reply_is_no_code_for_all_its_quoting_signs():
    words = STORY.split()
    reply = "\n".join(
        ["you wrote", *("|> |> " + " ".join(words[at : at + 6]) for at in range(0, len(words), 6)), BREAD]
    )
    assert both_ways(reply, changed(reply, "painted", "cleaned")) == {Reason.NONE}
