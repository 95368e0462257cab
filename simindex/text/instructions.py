"""Telling the words of an assignment from those of an answer."""

import re

_SENTENCE = re.compile(r".{8,}?(?:[。？！]|[.?!](?=\s)|$)", re.DOTALL)
_INSTRUCTS = re.compile(
    r"[?？]\s*$|\byour\b|\byou (?:should|must|may|will|need|submit)|"
    r"^\W*(?:(?:question|task|exercise|problem) ?\d|hint\b|delete|explain|describe|discuss|compare|calculate|write)|"
    r"请[^求]|[简试论][述析]|思考题|(?:实验|作业|格式)要求|不[少得超]|提交|删除[本此]|填写",
    re.IGNORECASE,
)
_LONGEST = 800  # characters


def is_an_instruction(text: str) -> bool:
    """Whether most of its sentences ask for work, and the last one does, which an answer on the same line would not."""
    if len(text) > _LONGEST:
        return False
    instructing = [bool(_INSTRUCTS.search(each)) for each in _SENTENCE.findall(text.strip())]
    return bool(instructing) and instructing[-1] and 2 * sum(instructing) > len(instructing)
