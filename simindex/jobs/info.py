"""`info`: what an index holds. It needs only the manifest and ledgers, and so starts without NumPy or Arrow."""

from collections.abc import Callable
from pathlib import Path

from simindex.errors import IndexDamagedError
from simindex.results import IndexInfo, SourceInfo
from simindex.sources.locations import printable
from simindex.store.files import damaged
from simindex.store.ledger import Ledger, read_ledger
from simindex.store.manifest import Manifest, SourceEntry, read_manifest


def read_info(folder: Path) -> IndexInfo:
    while True:
        manifest = read_manifest(folder)
        if not manifest.is_current:
            from simindex.jobs.opening import open_snapshot

            snapshot = open_snapshot(folder)
            return describe(folder, snapshot.manifest, snapshot.ledger)
        try:
            for file in manifest.files():
                if not (path := folder / file.name).exists() or path.stat().st_size != file.size:
                    raise damaged(folder, file, "is missing or cut short")
            return describe(folder, manifest, lambda source: read_ledger(folder, source.ledger))
        except (IndexDamagedError, FileNotFoundError):
            if read_manifest(folder) == manifest:  # otherwise a writer has just replaced the file
                raise


def describe(folder: Path, manifest: Manifest, ledger_of: Callable[[SourceEntry], Ledger]) -> IndexInfo:
    return IndexInfo(
        path=printable(folder),
        format_version=manifest.format_version,
        recipe=manifest.recipe,
        documents=manifest.documents,
        segments=len(manifest.segments),
        passages=manifest.passages,
        text_bytes=sum(segment.live_bytes for segment in manifest.segments),
        index_bytes=manifest.size,
        sources=tuple(
            SourceInfo(
                source.name,
                source.shown_location(folder),
                source.files,
                source.settings.include,
                source.settings.exclude,
                source.settings.text_fields,
                source.settings.id_field,
                source.settings.encoding,
                source.settings.ocr,
            )
            for source in manifest.sources
        ),
        skipped=tuple(skip for source in manifest.sources for skip in ledger_of(source).skips()),
    )
