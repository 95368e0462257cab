"""The JSON files that describe a folder from Hugging Face's `save_to_disk`. They hold no records, but it needs them."""

import json
from collections.abc import Iterator
from typing import IO

from simindex.sources.documents import Item
from simindex.sources.edits import WHOLE, Edits
from simindex.sources.entries import Entry

FINGERPRINT = "_fingerprint"  # caches go by it, so other rows need another


def read(entry: Entry) -> Iterator[Item]:
    return iter(())


def write(entry: Entry, target: IO[bytes], edits: Edits) -> None:
    description = json.load(entry.stream)
    if FINGERPRINT in description:
        description |= edits.changed.get(WHOLE, {})
    if description.get("features"):
        description["features"] |= {name: {"dtype": "string", "_type": "Value"} for name in edits.new_fields}
    target.write(json.dumps(description, indent=2).encode())
