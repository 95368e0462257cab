"""`build`: read what changed in the sources, and commit it."""

import os
import time
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from simindex.errors import InputError
from simindex.jobs.build.shards import Target, ingest_shard, ingest_shard_apart, plan_shards, shard_size
from simindex.jobs.build.sources import (
    SourceChanges,
    find_changes,
    name_sources,
    read_options,
    refuse_overlaps,
)
from simindex.jobs.runner import Runner, log
from simindex.recipe import settle_recipe
from simindex.results import BuildSummary, Skip
from simindex.sketch.keys import keys_of
from simindex.sources.documents import EMPTY, NO_FIELD, PARTIAL, UNREADABLE
from simindex.store.ledger import FileState, skips_in, write_ledger
from simindex.store.manifest import SourceEntry, encode_path
from simindex.store.pending import Receipt
from simindex.store.scratch import require_space
from simindex.store.writer import Writer, open_writer

LARGE_JOB_BYTES = 1 << 30


@dataclass(frozen=True)
class BuildRequest:
    """Options that are None leave the recipe, or a source's settings, as the index has them."""

    paths: list[Path]
    name: str | None
    recipe: Mapping[str, Any]
    settings: Mapping[str, Any]
    passages: bool
    strict: bool
    prune: bool


def build(folder: Path, request: BuildRequest, runner: Runner) -> BuildSummary:
    began = time.monotonic()
    named = name_sources(request.paths, request.name)
    with open_writer(folder, runner, create=True) as writer:
        stored = writer.stored
        writer.recipe = settle_recipe(stored.recipe if stored else None, **request.recipe)
        runner.require_shared(folder, *named.values())
        refuse_overlaps(writer, named)
        sources = [find_changes(writer, name, path, request.settings, request.prune) for name, path in named.items()]
        receipts = _read(writer, sources, request.passages, runner)
        counts = _apply(writer, sources, receipts)
        skipped = [skip for source in sources for skip in skips_in(source.ledger)]
        _refuse_if_unusable(sources, skipped, request.strict)
        for source in sources:
            _record(writer, source)
        manifest = writer.commit(request.passages)
    return BuildSummary(
        **{name: counts[name] for name in ("indexed", "added", "changed", "removed")},
        unchanged=sum(source.unchanged for source in sources),
        skipped=tuple(skipped),
        documents=manifest.documents,
        seconds=time.monotonic() - began,
        index_bytes=manifest.size,
    )


def _read(writer: Writer, sources: Sequence[SourceChanges], passages: bool, runner: Runner) -> list[Receipt]:
    total = sum(file.size for source in sources for file in source.to_read)
    if total >= LARGE_JOB_BYTES:
        needed = sum(_disk_estimate(file.path, file.size, passages) for source in sources for file in source.to_read)
        log.info(f"The index will grow by about {needed / 1e9:.1f} GB.")
        require_space(writer.folder, needed - writer.uncommitted_bytes(), "the build")
    target, size = Target(writer.folder, writer.recipe, passages), shard_size(total, runner)
    tasks = (
        (weight, (target, shard))
        for source in sources
        for weight, shard in plan_shards(
            source.to_read, read_options(source.settings, writer.recipe.html), size, runner
        )
    )
    with runner.progress("Indexing", total, "B") as show:
        apart = writer.recipe.features == "keywords" and runner.is_local and runner.workers > 1 and total > size
        return runner.run_weighted(ingest_shard_apart if apart else ingest_shard, tasks, show)


def _disk_estimate(path: str, size: int, passages: bool) -> int:
    """From the text that such a file usually holds for its size."""
    text = {".gz": 2.5, ".zst": 2.5, ".xz": 3, ".bz2": 3, ".parquet": 1.5}
    text |= dict.fromkeys((".pdf", ".docx", ".html", ".htm", ".warc", ".zip", ".tar"), 0.05)
    name = path.lower()
    ratio = 0.2 if ".warc." in name else text.get(os.path.splitext(name)[1], 1)
    return int(size * ratio * (1.5 if passages else 1))


def _apply(writer: Writer, sources: Sequence[SourceChanges], receipts: Sequence[Receipt]) -> Counter[str]:
    """Swap old documents for new ones, except where a file that was readable no longer is."""
    documents: Counter[str] = Counter()
    skipped = defaultdict(list)
    read = {file.id for source in sources for file in source.to_read}
    for receipt in receipts:
        documents.update(receipt.documents)
        for skip in receipt.skipped:
            skipped[_file_of(skip.file, read)].append(skip)
    counts: Counter[str] = Counter()
    outdated, rejected = [], []
    for source in sources:
        outdated += source.vanished
        counts["removed"] += sum(source.before[id].documents > 0 for id in source.vanished)
        for file in source.to_read:
            old, count, skips = source.before.get(file.id), documents[file.id], skipped.get(file.id, [])
            failures = [skip for skip in skips if skip.kind not in (EMPTY, PARTIAL)]
            broken = any(skip.file == file.id and skip.line is None for skip in failures)
            if old and old.documents and failures and (broken or not count):
                first = replace(failures[0], reason=f"{failures[0].reason} (its last good text stays in the index)")
                log.warning(str(first))
                source.ledger[file.id] = FileState(file.size, file.modified, old.documents, (first,), stale=True)
                rejected.append(file.id)
                continue
            retry = not count and any(skip.kind == UNREADABLE for skip in failures)
            source.ledger[file.id] = FileState(file.size, file.modified, count, tuple(skips), retry)
            counts["indexed"] += count
            if old and old.documents:
                outdated.append(file.id)
                counts["changed"] += 1
            else:
                counts["added"] += count > 0
    new = [segment for receipt in receipts for segment in receipt.segments]
    if outdated:
        writer.delete("file_keys", keys_of(outdated))
    writer.append(writer.without(new, "file_keys", keys_of(rejected)) if rejected else new)
    return counts


def _file_of(id: str, files: set[str]) -> str:
    """The file on disk that an id lies in."""
    while id not in files and (cut := max(id.rfind("/"), id.rfind("#"))) > 0:
        id = id[:cut]
    return id


def _refuse_if_unusable(sources: Sequence[SourceChanges], skipped: Sequence[Skip], strict: bool) -> None:
    if strict and skipped:
        more = f" ({len(skipped) - 1:,} more)" if len(skipped) > 1 else ""
        raise InputError(f"{skipped[0]}{more}; nothing was committed, because of --strict")
    for source in sources:
        if not any(state.documents and not state.stale for state in source.ledger.values()):
            for skip in skips_in(source.ledger):
                if skip.kind == NO_FIELD or (skip.file == source.name and skip.kind == UNREADABLE and source.before):
                    raise InputError(str(skip))


def _record(writer: Writer, source: SourceChanges) -> None:
    known = writer.sources.get(source.name)
    same = known and source.ledger == source.before
    try:
        relative = os.path.relpath(source.path, writer.folder)
    except ValueError:  # another drive
        relative = str(source.path)
    writer.sources[source.name] = SourceEntry(
        source.name,
        encode_path(source.path),
        encode_path(relative),
        source.settings,
        len(source.ledger),
        sum(skip.kind not in (EMPTY, PARTIAL) for state in source.ledger.values() for skip in state.skipped),
        known.ledger if known and same else write_ledger(writer.folder, source.ledger),
    )
