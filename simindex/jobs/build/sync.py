"""`build`: read what changed in the sources, and commit it."""

import functools
import math
import operator
import os
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from simindex.errors import InputError
from simindex.jobs.build.changes import SourceChanges, find_changes
from simindex.jobs.build.ingest import Target, ingest_shard
from simindex.jobs.build.naming import refuse_clashes
from simindex.jobs.build.shards import Sharding, plan_shards
from simindex.jobs.runner import Runner, in_a_process, log
from simindex.messages import BAD_RECORD, NO_FIELD, UNREADABLE, Note
from simindex.options import BuildOptions
from simindex.recipe import Recipe
from simindex.results import BuildSummary, Skip
from simindex.sketch.keys import keys_of
from simindex.sources.files import SourceFile
from simindex.sources.formats import layers_of
from simindex.sources.locations import Location
from simindex.sources.pipes import is_spool
from simindex.sources.places import is_quick_to_read
from simindex.store.files import NO_FILE
from simindex.store.ledger import FileState, Version, failures_among
from simindex.store.locking import open_writer
from simindex.store.manifest import Manifest, SourceEntry, encode_path
from simindex.store.pending import Receipt
from simindex.store.scratch import require_space
from simindex.store.snapshot import Snapshot
from simindex.store.writer import Writer

LARGE_JOB_BYTES = 1 << 30
_FILE_BYTES = 1 << 16  # opening a file holds the GIL as long as reading so much does


@dataclass
class _Outcome:
    """`outdated` files lose the documents that they had, and `rejected` ones those that were just read."""

    indexed: int = 0
    added: int = 0
    changed: int = 0
    removed: int = 0
    outdated: list[str] = field(default_factory=list)
    rejected: list[str] = field(default_factory=list)


def build(
    folder: Path,
    named: Mapping[str, Location],
    options: BuildOptions,
    runner: Runner,
    passages: bool,
    default_recipe: Recipe | None = None,
) -> BuildSummary:
    with open_writer(folder, runner, create=True) as writer:
        writer.recipe = options.recipe(writer.stored.recipe if writer.stored else None, default_recipe)
        return _update(writer, Target(folder, writer.recipe, passages), named, options, runner)[0]


def read_in_passing(
    folder: Path, named: Mapping[str, Location], options: BuildOptions, runner: Runner, default_recipe: Recipe | None
) -> tuple[BuildSummary, Snapshot]:
    """A build that is never committed, and holds only what a dedup by Jaccard needs. `folder` must be new."""
    with open_writer(folder, runner, create=True) as writer:
        writer.recipe = options.recipe(None, default_recipe)
        target = Target(folder, writer.recipe, passages=False, passing=True)
        summary, manifest = _update(writer, target, named, options, runner)
    return summary, Snapshot(folder, folder, manifest)


def _update(
    writer: Writer, target: Target, named: Mapping[str, Location], options: BuildOptions, runner: Runner
) -> tuple[BuildSummary, Manifest]:
    began = time.monotonic()
    runner.require_shared(writer.folder, *(path for path in named.values() if isinstance(path, Path)))
    refuse_clashes(writer, named)
    sources = [find_changes(writer, name, path, options) for name, path in named.items()]
    receipts = _read(writer, target, sources, runner)
    outcome = _enter_in_ledgers(sources, receipts)
    skipped = [skip for source in sources for skip in source.ledger.skips()]
    _refuse_if_unusable(sources, skipped, options.strict)
    _swap_documents(writer, outcome, receipts)
    for source in sources:
        _record(writer, source)
    manifest = writer.draft() if target.passing else writer.commit(target.passages)
    summary = BuildSummary(
        outcome.indexed,
        outcome.added,
        outcome.changed,
        outcome.removed,
        unchanged=sum(source.unchanged for source in sources),
        skipped=tuple(skipped),
        documents=manifest.documents,
        seconds=time.monotonic() - began,
        index_bytes=manifest.size,
        settings=manifest.settings(named),
    )
    return summary, manifest


def _read(writer: Writer, target: Target, sources: Sequence[SourceChanges], runner: Runner) -> list[Receipt]:
    files = [file for source in sources for file in source.to_read]
    total = sum(file.size for file in files)
    stored = [file for file in files if not is_quick_to_read(file)] if target.passing else files
    if sum(file.size for file in stored) >= LARGE_JOB_BYTES:
        needed = int(sum(map(_likely_text_bytes, stored)) * (1.5 if target.passages else 1))
        log.info(Note.of("index_growth", (f"{needed / 1e9:.1f}",)))
        require_space(writer.folder, needed - writer.uncommitted_bytes(), "the build")
    sharding = Sharding.of(total, runner, target.passing)
    ingest_files = runner.spread(ingest_shard, total + _FILE_BYTES * len(files))
    ingest_items: Callable[..., Receipt] = ingest_shard  # their text would have to be sent to a process
    cuts_keywords = writer.recipe.features == "keywords" and bool(stored)  # which holds the GIL
    if cuts_keywords and runner.is_local and runner.workers > 1 and total > sharding.size:
        ingest_files = ingest_items = functools.partial(in_a_process, ingest_shard)
    shards = (shard for source in sources for shard in plan_shards(source, sharding, runner))
    tasks = (
        (weight, (ingest_files if shard.items is None else ingest_items, target, shard)) for weight, shard in shards
    )
    with runner.progress("Reading" if target.passing else "Indexing", total, "B") as show:
        return runner.run_weighted(operator.call, tasks, show)


def _likely_text_bytes(file: SourceFile) -> float:
    return file.size * math.prod(format.text_ratio for format in layers_of(file.below))


def _enter_in_ledgers(sources: Sequence[SourceChanges], receipts: Sequence[Receipt]) -> _Outcome:
    outcome, states = _Outcome(), _states_as_read([file for source in sources for file in source.to_read], receipts)
    for source in sources:
        outcome.outdated += source.vanished
        outcome.removed += sum(source.before.files[id].documents > 0 for id in source.vanished)
        for file in source.to_read:
            old = source.before.files.get(file.id)
            source.ledger.files[file.id] = _next_state(file, states[file.id], old, outcome)
    return outcome


def _states_as_read(files: Sequence[SourceFile], receipts: Sequence[Receipt]) -> dict[str, FileState]:
    ids = {file.id for file in files}
    documents: Counter[str] = Counter()
    digests: dict[str, str] = {}
    skipped: defaultdict[str, list[Skip]] = defaultdict(list)
    readers: dict[str, str] = {}
    for receipt in receipts:
        documents.update(receipt.documents)
        digests |= receipt.digests
        readers |= receipt.readers  # a file's last shard knows them all
        for skip in receipt.skipped:
            skipped[_file_of(skip.file, ids)].append(skip)
    return {
        file.id: FileState(
            Version(file.stamp, digests[file.id]),
            readers[file.id],
            documents[file.id],
            _in_order(skipped[file.id]) if file.id in skipped else (),
        )
        for file in files
    }


def _in_order(skipped: list[Skip]) -> tuple[Skip, ...]:
    """The same, however the file was split."""
    return tuple(sorted(skipped, key=lambda skip: (skip.file, skip.line or 0)))


def _file_of(id: str, files: set[str]) -> str:
    """The source's file that an id lies in."""
    while id not in files and (cut := max(id.rfind("/"), id.rfind("#"))) > 0:
        id = id[:cut]
    return id


def _next_state(file: SourceFile, state: FileState, old: FileState | None, outcome: _Outcome) -> FileState:
    """New documents replace old ones, except where a file that was readable no longer is."""
    id, failures, documents_before = file.id, failures_among(state.skipped), old.documents if old else 0
    if state.documents and any(skip.kind == NO_FIELD and skip.file == id for skip in failures):
        outcome.rejected.append(id)  # they have only some of the text fields
        state.documents = 0
    failed_whole = any(skip.file == id and skip.line is None for skip in failures)
    if failed_whole and old and not (old.stale or state.met_a_system_error) and old.version.has_the_content_of(file):
        failed_whole = False  # it was as damaged before, so its earlier text is no better
    if documents_before and failures and (failed_whole or not state.documents):
        reason = failures[0].with_earlier_text()
        log.warning(reason)
        outcome.rejected.append(id)
        return FileState(state.version, state.readers, documents_before, (reason,), stale=True)
    state.stale = not state.documents and any(skip.kind == UNREADABLE for skip in failures)
    outcome.indexed += state.documents
    if documents_before:
        outcome.outdated.append(id)
        outcome.changed += 1
    else:
        outcome.added += state.documents > 0
    return state


def _refuse_if_unusable(sources: Sequence[SourceChanges], skipped: Sequence[Skip], strict: bool) -> None:
    if strict and skipped:
        more = f" ({len(skipped) - 1:,} more)" if len(skipped) > 1 else ""
        raise InputError(f"{skipped[0]}{more}; nothing was committed, because of --strict")
    for source in sources:
        if any(state.documents and not state.stale for state in source.ledger.files.values()):
            continue
        for skip in source.ledger.skips():
            is_the_source = skip.file == source.name and bool(source.before.files)
            if skip.kind == BAD_RECORD and isinstance(source.path, Path) and is_spool(source.path):
                raise InputError(f"{skip}; a pipe must hold JSON Lines")
            if skip.kind == NO_FIELD or (skip.kind == UNREADABLE and is_the_source):
                raise InputError(str(skip))


def _swap_documents(writer: Writer, outcome: _Outcome, receipts: Sequence[Receipt]) -> None:
    new = [segment for receipt in receipts for segment in receipt.segments]
    if outcome.outdated:
        writer.delete("file_keys", keys_of(outcome.outdated))
    if outcome.rejected:
        new = writer.without(new, "file_keys", keys_of(outcome.rejected))
    writer.append_from_files(new)


def _record(writer: Writer, source: SourceChanges) -> None:
    try:
        relative = os.path.relpath(source.path, writer.folder) if isinstance(source.path, Path) else ""
    except ValueError:  # another drive
        relative = str(source.path)
    known = writer.sources.get(source.name)
    ledger_info = (known.ledger, known.files, known.unreadable) if known else (NO_FILE, 0, 0)
    entry = SourceEntry(
        source.name, encode_path(source.path), encode_path(relative), source.settings, *ledger_info, source.has_links
    )
    if known and source.ledger == source.before:
        writer.sources[source.name] = entry
    else:
        writer.put_source(entry, source.ledger)
