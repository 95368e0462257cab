"""The answer file of `compare`: the copied share with two decimals, as coursework graders read it."""

import re
from collections.abc import Iterable
from pathlib import Path

from simindex.drafts import replacing
from simindex.errors import OutputError
from simindex.output.targets import check_place
from simindex.sources.locations import Location, printable

_ANSWERS = re.compile(rb"(\xef\xbb\xbf)?\s*([01]\.\d\d(\s+|$))*")


def check_answer_file(path: Path, papers: Iterable[Location]) -> None:
    if path.exists() and not _holds_answers(path):
        raise OutputError(
            f"{printable(path)} holds something other than an answer, and is left as it is: "
            "compare takes two papers, and `check` takes more"
        )
    check_place(path, papers)


def write_answer(path: Path, copied: float) -> None:
    with replacing(path) as file:
        file.write(f"{copied:.2f}".encode())


def _holds_answers(path: Path) -> bool:
    return path.is_file() and path.stat().st_size < 1 << 20 and bool(_ANSWERS.fullmatch(path.read_bytes()))
