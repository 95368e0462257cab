"""What could not be read."""

from dataclasses import dataclass, field, replace

from simindex.messages import MESSAGES, worded
from simindex.results.records import SHOWN_ONLY, Record


@dataclass(frozen=True)
class Skip(Record):
    """A file or record that was not read.

    Attributes:
        file: Its id.
        line: The record's line or row; None for a whole file.
        kind: The reason in a word or two, to count by. "partial" marks a file that was read in part.
        reason: The reason, and what to do about it.
        code: The exact reason, for programs. Unlike `reason`, it stays the same between releases.
    """

    file: str
    line: int | None
    kind: str
    reason: str
    code: str = ""
    details: tuple[str, ...] = field(default=(), repr=False, metadata=SHOWN_ONLY)
    earlier_text_stays: bool = field(default=False, repr=False, metadata=SHOWN_ONLY)

    @classmethod
    def of(cls, file: str, line: int | None, code: str, details: tuple[str, ...] = ()) -> "Skip":
        return cls(file, line, MESSAGES[code].kind, worded(code, details), code, details)

    def with_earlier_text(self) -> "Skip":
        """For a file that was readable before."""
        skip = replace(self, earlier_text_stays=True)
        return replace(skip, reason=skip.reason_in("en"))

    def reason_in(self, language: str) -> str:
        note = f" ({worded('earlier_text_stays', (), language)})" if self.earlier_text_stays else ""
        return worded(self.code, self.details, language) + note

    @property
    def place(self) -> str:
        return self.file if self.line is None else f"{self.file}:{self.line}"

    def in_language(self, language: str) -> str:
        return f"{self.place}: {self.reason_in(language)}"

    def __str__(self) -> str:
        return f"{self.place}: {self.reason}"
