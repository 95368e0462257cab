"""The few kinds of words that the copy rule knows by heart, as tables for kernels."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simindex.native.hashing import GOLDEN
from simindex.native.kernel import U64, Out, inlined, kernel, signed
from simindex.native.ragged import number_array, numbers_of, string_array
from simindex.text.jieba_files import jieba_file
from simindex.text.tokens import tokenize
from simindex.text.traits import ALTERNATIVES_SHIFT, COMMON, ENGLISH, FILLER, NEGATION, NUMBERS, bit

# In these lists a hyphen joins the two tokens of a phrase.
_ENGLISH = """the of and to that with this it you from are have has which they their been would were its your
    our she his but what there"""
_COMMON = """a an in on at by for as is was be or if i he her so then these those when while however also we had
    now yet still thus non will has said says about although because since during according meanwhile such note
    how can could please write create implement develop design construct build generate make provide given using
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

# Number words that are read as the one or two characters before the colon.
_SHORT_FORMS = """1:one:一 2:two:二 3:three:三 4:four:四 5:five:五 6:six:六 7:seven:七 8:eight:八 9:nine:九 10:ten
    11:eleven 12:twelve M:million:mln B:billion:bln"""
SHORT_FORM_SHIFT = 32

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
    pleased satisfied disappointed disappointing furious like liked enjoyed recommend avoid fantastic superb nice
    mediocre boring useful useless beautiful ugly fresh stale tasty disgusting 好 差 坏 烂 优 良 劣""",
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
)

LABEL, APPEAL, NOTICE, PUBLISHER, CALENDAR, PROMPT, ROLE, REQUEST, ASKING, ATTRIBUTION = map(bit, range(10))
SURNAME, DECISIVE, PROPER, ORDINARY, WORD, FREE = map(bit, range(10, 16))
_CUES = {
    # Opens or closes a byline; in Chinese it stands anywhere in one.
    LABEL: """by source sources editor edited author written writer reporter correspondent photo published posted
        updated last-updated last-modified related tags filed-under story-by words-by advertisement
        reuter reuters ap afp upi dpa xinhua bloomberg cnn
        来源 编辑 责编 作者 记者 讯员 摄影 撰稿 校对 文献 发布 更新 标题 阅读 点击 浏览
        日电 日讯 网讯 报讯 社电 消息 报道""",
    APPEAL: "© copyright subscribe unsubscribe reprinted republished",  # opens a footer
    # Stands anywhere in one.
    NOTICE: """rights-reserved our-newsletter to-unsubscribe your-inbox newsroom follow-us
        read-more sign-up click-here share-this share-on originally-published originally-appeared first-published
        first-appeared reporting-by editing-by contributed-to more-stories more-news for-reading our-website our-app
        visit-us visit-our contact-us support-our sent-from this-article this-story this-material courtesy-of
        privacy-policy
        权所 权声 权归 转载 免责 扫码 众号 迎关 多精 户端 原标 仅代 原载 本网 本站""",
    PUBLISHER: "news daily times post herald gazette tribune journal magazine media press radio edition",
    CALENDAR: f"""{_MONTHS} {_WEEKDAYS} may am pm gmt utc et est edt pt pst bst cet ago views comments page read
        min-read minutes-ago hours-ago days-ago 年 月 日 时 分 点 阅读 点击 浏览""",
    PROMPT: """you-are you-re you-will your-task your-role your-job act-as below-is following-is answer-the read-the
        given-the assistant-that helpful-assistant ai-assistant virtual-assistant chatbot language-model the-user
        你是 您是 你将 扮演 助手""",
    ROLE: "user human question instruction 用户 问",
    REQUEST: """please tell give explain summarize summarise rewrite list describe classify extract identify name find
        write create generate make calculate translate convert implement develop construct compute design
        请 帮 把 写 总结 概括 翻译 解释 分析 列出""",
    # What a request for code can say either way, without asking for anything else.
    FREE: """calculate calculates calculating compute computes find finds determine determines return returns output
        outputs print prints take takes accept accepts program function method script code snippet example simple short
        following input result equivalent into show give me need want help use uses called named
        请 帮 我 写 编 一 个 段 函 数 程 序 代 码 实 现 计 算 求 用 使 给 定 返 回 输 出 下 面 以""",
    ASKING: "what how why who which 什么 怎么 如何 何种 哪 谁 吗",  # opens a question, or is in it
    ATTRIBUTION: "wrote writes schrieb écrit escribió original-message forwarded-message 写道 发件",
    SURNAME: """王 李 张 刘 陈 杨 黄 赵 吴 周 徐 孙 马 朱 胡 郭 何 林 高 罗 郑 梁 谢 宋 唐 许 韩 冯 邓 曹 彭 曾 肖
        田 董 袁 潘 蒋 蔡 余 杜 叶 程 苏 魏 吕 丁 沈 姚 卢 姜 崔 钟 谭 陆 汪 范 金 石 廖 贾 夏 韦 傅 邹 孟 熊 秦
        邱 江 尹 薛 闫 段 雷 侯 龙 史 陶 黎 贺 顾 毛 郝 龚 邵 钱 严 武 戴 莫 孔 汤 欧 小 老 阿""",
    # Everyday words that have an opposite, so that no other can stand for them.
    DECISIVE: """支持 反对 同意 拒绝 接受 批准 通过 允许 禁止 承认 否认 肯定 否定 继续 停止 恢复 取消 开始 结束
        完成 放弃 成功 失败 胜利 喜欢 满意 失望 欢迎 批评 扩大 缩小 提高 加强 出口 进口 收入 支出 必须 可以 可能
        应该 应当 已经 即将 全部 部分 进入 离开 参加 退出 打开 关闭 开放 出生 死亡 进攻 合法""",
}
# Of jieba's dictionary: its tags, and how often it has seen a word.
_PROPER_TAGS = ("nr", "nrt", "nrfg", "ns", "nt", "nz", "j")
_ORDINARY_TAGS = ("n", "v", "vn", "d", "p", "c", "r")
_KNOWN_NAME, _KNOWN_WORD, _EVERYDAY_WORD = 30, 200, 2000
_LEAST_TABLE = 1 << 15  # every token is looked up, and each collision is a mispredicted branch


@functools.cache
def word_table() -> U64:
    """The traits of a token, and above them its short form."""
    lists = [(_ENGLISH, ENGLISH | COMMON), (_COMMON, COMMON), (_NEGATIONS, NEGATION), (_FILLERS, FILLER)]
    lists += [(words, number << ALTERNATIVES_SHIFT) for number, words in enumerate(_ALTERNATIVES, NUMBERS)]
    for entry in _SHORT_FORMS.split():
        form, *words = entry.split(":")
        lists.append((" ".join(words), int.from_bytes(form.encode()) << SHORT_FORM_SHIFT))
    return key_table([(string_array(words.split()), bits) for words, bits in lists])


@functools.cache
def cue_table(with_han_words: bool) -> U64:
    """The words and two-token phrases that tell the parts of a text; and Chinese names from everyday words."""
    lists = [(string_array(words.split()), cue) for cue, words in _CUES.items()]
    return key_table(lists + _han_words() if with_han_words else lists)


@inlined
def _slot(table: U64, key: np.uint64) -> int:
    mask = len(table) - 2
    slot = signed(key >> np.uint64(32)) & mask
    while min(table[np.uintp(slot)], table[np.uintp(slot)] ^ key) != 0:  # one branch, whether or not it is there
        slot = slot + 2 & mask
    return slot


@inlined
def look_up(table: U64, key: np.uint64) -> int:
    return signed(table[np.uintp(_slot(table, key) + 1)])


@inlined
def phrase_cues(table: U64, hashes: U64, at: int) -> int:
    return look_up(table, hashes[at] * GOLDEN + hashes[at + 1]) if at + 1 < len(hashes) else 0


@inlined
def cues_at(table: U64, hashes: U64, at: int) -> int:
    """The cues of the word, and of the phrase, that starts here."""
    return look_up(table, hashes[at]) | phrase_cues(table, hashes, at)


def _han_words() -> list[tuple[Any, int]]:
    """Words of jieba's dictionary, by the cue that they give."""
    import pyarrow.csv

    entries = pyarrow.csv.read_csv(
        jieba_file("dict.txt"),
        pyarrow.csv.ReadOptions(column_names=["word", "count", "tag"], use_threads=False),
        pyarrow.csv.ParseOptions(delimiter=" "),
    )
    known = entries.take(number_array(np.flatnonzero(numbers_of(entries["count"].combine_chunks()) >= _KNOWN_NAME)))
    words, counts = known["word"].combine_chunks().cast(pa.large_string()), numbers_of(known["count"].combine_chunks())
    sizes, tags = numbers_of(pc.utf8_length(words)), np.array(known["tag"].to_pylist())
    is_proper, is_ordinary = np.isin(tags, _PROPER_TAGS), (counts >= _EVERYDAY_WORD) & np.isin(tags, _ORDINARY_TAGS)
    kinds = {
        ORDINARY: is_ordinary & ((sizes == 2) | (sizes == 1) & (tags != "n")),
        PROPER: is_proper & (sizes == 2),
        WORD: (is_proper | (counts >= _KNOWN_WORD)) & (sizes == 2),
    }
    return [(words.take(number_array(np.flatnonzero(is_one))), cue) for cue, is_one in kinds.items()]


def key_table(lists: Sequence[tuple[Any, int]]) -> U64:
    """Keys and their bits side by side, open-addressed."""
    table = np.zeros(max(8 << sum(len(words) for words, _ in lists).bit_length(), _LEAST_TABLE), np.uint64)
    for words, bits in lists:
        tokens = tokenize(words)
        first, last = tokens.values[tokens.bounds[:-1]], tokens.values[tokens.bounds[1:] - 1]
        _enter(np.where(tokens.lengths == 1, first, first * GOLDEN + last), int(bits), table)
    return table


@kernel
def _enter(keys: U64, bits: int, table: Out[U64]) -> None:
    for key in keys:
        slot = _slot(table, key)
        table[slot], table[slot + 1] = key, table[slot + 1] | np.uint64(bits)
