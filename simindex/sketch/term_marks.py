"""Term marks: a sample of a text's words and pairs of characters, which survive any change of order.

There is room for few, so the sample prefers what is rare. The lists are part of the index format.
"""

import functools

import numpy as np

from simindex.native.hashing import GOLDEN, mix
from simindex.native.kernel import I64, U8, U32, U64, Out, kernel, signed
from simindex.native.ragged import Ragged, string_array
from simindex.text.lexicon import key_table, look_up

_FUNCTION_WORDS = """the of and to a in is that for it on was with as be by at are this have from not or an has but he
    i they will s 的 了 是 在 和 一 有 不 这 与 及 等 也 就 都 而 对 以 为 之 我 他 们 个 于"""
# The commonest others, by the counts of jieba's dictionary.
_COMMON_CHARACTERS = (
    "人中大国上年地来会到要时出说生道民学后家成行下发自得可过子主你长作着方用分能天部多全市业经工本政公里"
    "那面进代去法高门日动还其定事区同产前北然开现种起所如军表小好心么当理体只外实又力机从重两新没此建关将"
    "最看但月内各些制员已间明她文平南名手想见由东城西正者化度位水常院相山安三通头加使口战因合次样物向被点"
    "把无并武治意场问第立省原级身任委知资情应入务湖教元海江路量或展期数比汉系很回石美总老设性利提世先己十"
    "二社万品统特声科领给首共至更形少别直今处称电司义目议决果女计太话活便命气导再才权它题基米解府程变术族"
    "队报走规什放王书金改打接州结儿反京保清流几听华做却师受达管交组条技张济式四指运取选色强记职党论完件据"
    "真县马何信号类增河即界每边布认历带广农必传质集光研住专叫兵白举眼备五难皇近考较众具步始革干该黄联神持"
    "风让争史求古官游阳空际商候非笑收则造感究百属台土调连团往亲准积快朝死段思转英校型约花根功言价吃林极字"
    "单车士许育参线深周像构随怎示划告装李算需办图况帝且令格象观群器投影料整鱼势股容精望复觉早值境远确速源"
    "企包律半越断编除般甚纪项息未均曾推支红派虽响火织请引列副证察网显施德标初跟热占消千服站创亚洲另居满低"
)
_KANA = range(ord("ぁ"), ord("ー") + 1)
_COMMON, _FUNCTION = 1, 2
_WORDS, _RARE_PAIRS, _COMMON_PAIRS = 160, 190, 24  # how many of 256 are sampled
_ROOM = 54  # pairs that an index has room for, of 256 characters


def term_marks(tokens: Ragged, to_store: bool) -> tuple[U64, U32]:
    """Their hashes, and their positions among the tokens of all the texts. Those `to_store` are some of the others."""
    hashes, positions = np.empty(len(tokens.values) + 1, np.uint64), np.empty(len(tokens.values) + 1, np.uint32)
    rates = np.empty(len(tokens.values), np.uint8)
    _rate_terms(tokens.values, tokens.bounds, _commonness(), rates)
    count = _sample_terms(tokens.values, tokens.bounds, rates, _ROOM if to_store else 256, hashes, positions)
    return hashes[:count], positions[:count]


@functools.cache
def _commonness() -> U64:
    common = [*_COMMON_CHARACTERS, *filter(str.isalpha, map(chr, _KANA))]
    return key_table([(string_array(common), _COMMON), (string_array(_FUNCTION_WORDS.split()), _FUNCTION)])


@kernel
def _rate_terms(tokens: U64, bounds: I64, table: U64, rates: Out[U8]) -> None:
    """Of each word, and of the pair that each character ends."""
    for text in range(len(bounds) - 1):
        before = _FUNCTION
        for position in range(bounds[text], bounds[text + 1]):
            at = np.uintp(position)
            is_character, commonness = tokens[at] & np.uint64(1), look_up(table, tokens[at])
            of_pair = (before < _FUNCTION) * (_COMMON_PAIRS if before & commonness else _RARE_PAIRS)
            rates[at] = (commonness < _FUNCTION) * (of_pair if is_character else _WORDS)
            before = commonness if is_character else _FUNCTION


@kernel
def _sample_terms(tokens: U64, bounds: I64, rates: U8, room: int, hashes: Out[U64], positions: Out[U32]) -> int:
    """A text with more rare pairs than there is room for has all its pairs sampled less."""
    count = 0
    for text in range(len(bounds) - 1):
        characters, wanted, last = 0, 0, np.uint64(0)
        for position in range(bounds[text], bounds[text + 1]):
            is_character = signed(tokens[np.uintp(position)]) & 1
            characters, wanted = characters + is_character, wanted + is_character * rates[np.uintp(position)]
        granted = min(256, 256 * room * characters // max(1, wanted))
        for position in range(bounds[text], bounds[text + 1]):
            token, rate = tokens[np.uintp(position)], signed(rates[np.uintp(position)])
            term = mix(last * (token & np.uint64(1)) * GOLDEN + token)
            hashes[np.uintp(count)], positions[np.uintp(count)], last = term, position, token
            count += signed(term) & 255 < (rate * granted >> 8 if token & np.uint64(1) else rate)
    return count
