"""A Jupyter notebook's cells, without their outputs."""

import json
import re

from simindex.sources.entries import ReadSettings
from simindex.sources.parsers.contract import Parsed
from simindex.sources.refusals import RefusedError

_EMBEDDED_DATA = re.compile(r"data:[\w/+.-]{1,50};base64,[\w+/=]*")


def parse(text: str, settings: ReadSettings) -> Parsed:
    notebook = json.loads(text, strict=False)
    if not isinstance(notebook, dict) or not notebook.keys() & {"cells", "worksheets"}:
        raise RefusedError("broken", "it has no cells")
    cells = [cell for sheet in notebook.get("worksheets", [notebook]) for cell in sheet["cells"]]
    sources = ("".join(cell.get("source") or cell.get("input") or "") for cell in cells)
    return Parsed(_EMBEDDED_DATA.sub("", "\n\n".join(sources)))
