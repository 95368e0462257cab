"""Users' text in a terminal, which it must not steer."""

import re

# Controls, line separators and the marks that reorder text.
_STEERING = "\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff"
_IN_A_LINE = re.compile(f"[\t\n{_STEERING}]")
_IN_A_TEXT = re.compile(f"(?!\r\n|\f)[{_STEERING}]")
_LOGIN = re.compile(r"://[^/\s:@]+:[^/\s@]+@")


def without_passwords(message: str) -> str:
    """For one that quotes an argument, which may be an address."""
    return _LOGIN.sub("://", message)


def harmless(text: str, lines: bool = False) -> str:
    """With escapes such as \\x1b for whatever a terminal would obey. `lines` lets line breaks stand."""
    return (_IN_A_TEXT if lines else _IN_A_LINE).sub(lambda match: ascii(match[0])[1:-1], text)
