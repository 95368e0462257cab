"""Telling the words of an assignment from those of an answer."""

import re
from itertools import pairwise

from simindex.text.sentences import sentence_starts
from simindex.text.tokens import SectionTokens

_INSTRUCTS = re.compile(
    r"[?？]\W*$|\byour\b|\byou (?:should|must|may|will|need|submit)|"
    r"^\W*(?:(?:question|task|exercise|problem) ?\d|hint\b|delete|explain|describe|discuss|compare|calculate|write)|"
    r"请[^求]|[简试论][述析]|思考题|(?:实验|作业|格式)要求|不[少得超]|提交|删除[本此]|填写",
    re.IGNORECASE,
)
_LONGEST = 800  # characters
_SHORTEST_SENTENCE = 8  # characters; less is a number, or the marks to be had


def is_an_instruction(text: str) -> bool:
    """Whether most of its sentences ask for work, and the last one does, which an answer on the same line would not."""
    if len(text) > _LONGEST:
        return False
    judged = ((each, bool(_INSTRUCTS.search(each))) for each in _sentences(text))
    instructing = [instructs for each, instructs in judged if instructs or len(each) >= _SHORTEST_SENTENCE]
    return bool(instructing) and instructing[-1] and 2 * sum(instructing) > len(instructing)


def _sentences(text: str) -> list[str]:
    placed = SectionTokens.of_text(text)
    utf8, starts = placed.utf8.values.tobytes(), placed.spans[0::2][sentence_starts(placed)].tolist()
    return [utf8[start:stop].decode("utf-8", "replace").strip() for start, stop in pairwise([*starts, len(utf8)])]
