"""`info`: what an index holds. It needs only the manifest and ledgers, and so starts without numba."""

import os
from collections.abc import Callable
from pathlib import Path

from simindex.errors import IndexDamagedError
from simindex.results import IndexInfo, SourceInfo
from simindex.sources.walk import printable
from simindex.store.files import damaged
from simindex.store.ledger import Ledger, read_ledger, skips_in
from simindex.store.manifest import FORMAT_VERSION, Manifest, SourceEntry, read_manifest


def index_folder(index: str | os.PathLike[str] | None) -> Path:
    return Path(index or os.environ.get("SIMINDEX_INDEX") or ".simindex").resolve()


def read_info(folder: Path) -> IndexInfo:
    while True:
        manifest = read_manifest(folder)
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
        format_version=FORMAT_VERSION,
        recipe=manifest.recipe,
        documents=manifest.documents,
        segments=len(manifest.segments),
        passages=manifest.passages,
        text_bytes=sum(segment.live_bytes for segment in manifest.segments),
        index_bytes=manifest.size,
        sources=tuple(
            SourceInfo(
                each.name,
                printable(each.location(folder)),
                each.files,
                each.settings.include,
                each.settings.exclude,
            )
            for each in manifest.sources
        ),
        skipped=tuple(skip for source in manifest.sources for skip in skips_in(ledger_of(source))),
    )
