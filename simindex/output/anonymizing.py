"""A check's results with nothing of the sources but what the papers themselves have."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from simindex.messages import Anonymous
from simindex.results import CheckBatch, CheckResult, Evidence, Passage, Searched, Source

ANONYMIZED = "--anonymize"

_NAMING_OPTIONS = ("--include", "--exclude")
_BLOT = "▒"


def anonymized(batch: CheckBatch) -> CheckBatch:
    """Pairs and groups would tell who a source is."""
    authors = tuple(replace(author, closest=None, group=None) for author in batch.authors)
    return replace(batch, results=tuple(map(_of_paper, batch.results)), authors=authors, pairs=(), groups=())


def _of_paper(result: CheckResult) -> CheckResult:
    numbers: dict[str, str] = {}

    def hidden(ids: Iterable[str]) -> tuple[str, ...]:
        return tuple(numbers.setdefault(id, Anonymous.numbered(len(numbers) + 1)) for id in ids)

    def hide(sources: Sequence[Source]) -> tuple[Source, ...]:
        names = hidden(source.id for source in sources)  # first, so that the sources are numbered by their rank
        return tuple(
            replace(
                source, id=name, url=None, alternatives=hidden(source.alternatives), passages=_blotted_passages(source)
            )
            for source, name in zip(sources, names, strict=True)
        )

    sources, rest = hide(result.sources), result.remainder
    if rest:
        rest = replace(rest, left_out=hidden(rest.left_out), sources=hide(rest.sources))
    return replace(result, sources=sources, remainder=rest, searched=_without_names(result.searched))


def _without_names(searched: Searched) -> Searched:
    settings = tuple(option for option in searched.settings if not option.startswith(_NAMING_OPTIONS))
    options = (f"{each.split()[0]} …" if each.startswith(_NAMING_OPTIONS) else each for each in searched.options)
    return replace(searched, index="index" if searched.index else "", settings=settings, options=(*options, ANONYMIZED))


def _blotted_passages(source: Source) -> tuple[Passage, ...]:
    return tuple(replace(passage, evidence=tuple(map(_blotted, passage.evidence))) for passage in source.passages)


def _blotted(part: Evidence) -> Evidence:
    """The words that only the source has, at the same offsets."""
    letters, offset = list(part.source_text), part.source_span[0]
    for start, end in part.source_only:
        letters[start - offset : end - offset] = _BLOT * (end - start)
    return replace(part, source_text="".join(letters))
