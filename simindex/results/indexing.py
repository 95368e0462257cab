"""The results of building, describing and verifying an index."""

from dataclasses import dataclass

from simindex.recipe import Recipe
from simindex.results.records import Record
from simindex.results.skips import Skip


@dataclass(frozen=True)
class BuildSummary(Record):
    """What a build did. `added`, `changed`, `removed` and `unchanged` count files.

    `settings` has the fields and the recipe that were used, as options, whether they were given or remembered.
    """

    indexed: int
    added: int
    changed: int
    removed: int
    unchanged: int
    skipped: tuple[Skip, ...]
    documents: int
    seconds: float
    index_bytes: int
    settings: tuple[str, ...]


@dataclass(frozen=True)
class SourceInfo(Record):
    """A folder or file that the index was built from."""

    name: str
    path: str
    files: int
    include: tuple[str, ...]
    exclude: tuple[str, ...]
    text_fields: tuple[str, ...]
    id_field: str
    encoding: str | None
    ocr: bool


@dataclass(frozen=True)
class IndexInfo(Record):
    """What an index holds."""

    path: str
    format_version: int
    recipe: Recipe
    documents: int
    segments: int
    passages: bool
    text_bytes: int
    index_bytes: int
    sources: tuple[SourceInfo, ...]
    skipped: tuple[Skip, ...]


@dataclass(frozen=True)
class Damage(Record):
    """A damaged file of an index. `derived` files can be rebuilt from the Parquet."""

    file: str
    problem: str
    derived: bool
    repaired: bool = False
