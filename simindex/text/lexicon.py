"""The few kinds of words that the copy rule knows by heart, as tables for kernels."""

import functools
from collections.abc import Iterable

import numpy as np

from simindex.native.hashing import GOLDEN
from simindex.native.kernel import U64, inlined, signed
from simindex.native.ragged import string_array
from simindex.text.tokens import tokenize
from simindex.text.traits import ALTERNATIVES_SHIFT, ARTICLE, COMMON, ENGLISH, FILLER, NEGATION, NUMBERS

# In these lists a hyphen joins the two tokens of a phrase.
_ARTICLES = "a an the"
_ENGLISH = """the of and to that with this it you from are have has which they their been would were its your
    our she his but what there"""
_COMMON = """a an in on at by for as is was be or if i he her so then these those when while however also we had
    的 了 是 在 和 也 就 都 而 及 与"""
_FILLERS = "nbsp"
_NEGATIONS = """not no never none nor neither nobody nothing nowhere cannot without non hardly barely scarcely unable
    dont doesnt didnt isnt wasnt arent wont cant
    不 没 未 无 非 勿 别
    nicht kein keine keinen pas jamais não nunca niet geen inte ikke nie değil tidak không 안 않 못"""
_NUMBERS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million billion
    trillion mln bln dozen half quarter twice first second third fourth fifth sixth seventh eighth ninth tenth
    〇 零 一 二 两 三 四 五 六 七 八 九 十 百 千 万 亿 半 壹 贰 叁 肆 伍 陆 柒 捌 玖 拾 佰 仟"""
_MONTHS = """january february march april june july august september october november december
    jan feb mar apr jun jul aug sep sept oct nov dec"""
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"

# One word of a set in place of another states another fact.
_ALTERNATIVES = (
    _NUMBERS,
    _MONTHS,
    _WEEKDAYS,
    "spring summer autumn winter 春 夏 秋 冬",
    "yesterday tomorrow tonight morning afternoon evening night am pm 昨 今 明 早 晚",
    "seconds minute minutes hour hours day days week weeks month months year years 秒 天 周 月 年",
    "hourly daily weekly monthly quarterly yearly annually",
    "mg g kg gram grams lb lbs oz ounces tons ml litres liters gallons teaspoon tablespoon 克 斤 吨",
    "mm cm km metres meters kilometres kilometers inches feet yards miles kb mb gb tb celsius fahrenheit",
    "dollars dlrs cents cts euros pounds yen yuan francs usd eur gbp cny",
    "north south east west northern southern eastern western left right 东 南 西 北 左 右",
    "red green blue yellow black white brown grey orange purple 红 绿 蓝 黑 白",
    "sunny cloudy rainy rain snow fog dry wet hot cold warm cool 晴 阴 雨 雪 雾 冷 热",
    """up down rise rises rose risen rising fall falls fell fallen falling gain gains gained drop drops dropped
    climbed declined grew shrank jumped slumped increase increases increased increasing decrease decreases decreased
    decreasing raise raises raised cut cuts lowered reduce reduced profit profits loss losses surplus deficit
    win wins won lose loses lost 涨 跌 升 降 增 减 盈 亏 赢 输 胜 负 败""",
    """more less fewer most least high higher highest low lower lowest above below over under max min maximum minimum
    large larger largest small smaller smallest big long longer longest short shorter shortest ascending descending
    高 低 多 少 大 小 长 短 上 下""",
    "before after early earlier late later last next previous 前 后",
    """good great excellent best better wonderful amazing perfect delicious bad poor terrible awful horrible worst
    worse love loved hate hated positive negative friendly rude clean dirty happy sad angry
    pleased satisfied disappointed 好 差 坏 烂 优 良 劣""",
    """fast quick quickly slow slowly cheap expensive easy hard difficult strong weak strengthened weakened
    快 慢 强 弱 难 易""",
    "true false yes correct wrong odd even 真 假 对 错",
    """accept accepts accepted approve approves approved granted reject rejects rejected denied refused passed failed
    allow allowed permitted forbidden prohibited support supports supported oppose opposes opposed guilty innocent
    convicted acquitted success failure""",
    "alive dead died survived born killed injured safe dangerous benign malignant present absent 生 死",
    "and or 和 或",
    "must shall may should can could might always sometimes rarely all some required optional",
    "open opens opened close closes closed start starts started stop stops stopped enable enabled disable disabled",
    "add added remove removed include includes included exclude excludes excluded import imports export exports",
    "buy buys bought sell sells sold buyer seller landlord tenant lender borrower employer employee 买 卖",
    "plaintiff defendant 甲 乙 丙",
    "he she his her him man woman men women male female husband wife son daughter father mother 他 她 男 女",
    "王 李 张 刘 陈 杨 黄 赵 吴 徐 孙 朱 胡 郭 何 罗 郑 梁 谢 宋 唐 韩 冯 邓 曹 彭",
)

LABEL, OFFICE, APPEAL, NOTICE, DATELINE, CALENDAR, ROLE, ATTRIBUTION = (1 << bit for bit in range(8))
_CUES = {
    # Opens a credit that is no sentence.
    LABEL: """by source sources editor edited author written writer reporter photo published posted updated
        last-updated last-modified related tags advertisement reuter reuters
        来源 编辑 责任 作者 发布 更新 标题 相关 分享 阅读 点击 浏览""",
    OFFICE: "writer reporter correspondent editor 记者 本报 通讯 责编 摄影",  # opens or closes one
    APPEAL: "copyright subscribe unsubscribe reprinted republished",  # opens a footer
    # Stands anywhere in one. Chinese needs two of these, which may overlap: 不得转载.
    NOTICE: """© rights-reserved our-newsletter to-unsubscribe follow-us read-more sign-up click-here share-this
        share-on originally-published originally-appeared first-published first-appeared reporting-by editing-by
        more-stories more-news for-reading our-website visit-us visit-our sent-from
        版权 权所 转载 得转 止转 载请 载自 免责 责声 扫码 公众 众号 迎关 多精 精彩""",
    DATELINE: "日电 日讯 网讯 报讯 社电 消息 报道",
    CALENDAR: f"""{_MONTHS} {_WEEKDAYS} may am pm gmt utc et est edt pt pst bst cet ago views comments
        年 月 日 时 分 点 阅读 点击 浏览""",
    ROLE: "user human question instruction 用户 问",
    ATTRIBUTION: "wrote writes schrieb écrit escribió original-message forwarded-message 写道 发件",
}
_SLOTS = 1 << 13


@functools.cache
def word_table() -> U64:
    """The traits of single tokens."""
    lists = [(_ARTICLES, ARTICLE), (_ENGLISH, ENGLISH | COMMON), (_COMMON, COMMON), (_NEGATIONS, NEGATION)]
    lists += [(words, number << ALTERNATIVES_SHIFT) for number, words in enumerate(_ALTERNATIVES, NUMBERS)]
    return _table([*lists, (_FILLERS, FILLER)])


@functools.cache
def cue_table() -> U64:
    """The words and two-token phrases that tell the parts of a text."""
    return _table((words, cue) for cue, words in _CUES.items())


@inlined
def look_up(table: U64, key: np.uint64) -> int:
    slot = signed(key >> np.uint64(32)) % _SLOTS
    while table[2 * slot] != key and table[2 * slot] != 0:
        slot = (slot + 1) % _SLOTS
    return signed(table[2 * slot + 1])


@inlined
def cues_at(table: U64, hashes: U64, at: int) -> int:
    """The cues of the word, and of the phrase, that starts here."""
    cues = look_up(table, hashes[at])
    if at + 1 < len(hashes):
        cues |= look_up(table, hashes[at] * GOLDEN + hashes[at + 1])
    return cues


def _table(lists: Iterable[tuple[str, int]]) -> U64:
    """Keys and their bits side by side, open-addressed."""
    table = np.zeros((_SLOTS, 2), np.uint64)
    for words, bits in lists:
        entries = tokenize(string_array(words.split()))
        for entry in range(len(entries)):
            key = functools.reduce(lambda key, token: (key * int(GOLDEN) + token) % 2**64, entries[entry].tolist(), 0)
            slot = (key >> 32) % _SLOTS
            while int(table[slot, 0]) not in (0, key):
                slot = (slot + 1) % _SLOTS
            table[slot] = key, int(table[slot, 1]) | int(bits)
    return table.reshape(-1)
