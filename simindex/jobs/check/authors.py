"""Whose a paper is. Nobody copies from their own files."""

import posixpath
import re
import statistics
from collections import Counter
from collections.abc import Iterable, Sequence

from simindex.jobs.papers import Paper
from simindex.messages import Note
from simindex.results import Skip

BY_FOLDER = "folder"

_FILES_OF_A_STUDENT = 3
_STRAY_FILES = 2


class Authors:
    """`names` has each paper's author. Without a rule, that is its id; for one work in several formats, the first's."""

    def __init__(
        self, papers: Sequence[Paper], indexed_ids: Sequence[list[str]], skipped: Sequence[Skip], rule: str | None
    ) -> None:
        self._rule, self._papers = rule, papers
        self._pattern = None if rule in (None, BY_FOLDER) else re.compile(rule or "")
        self._depth = _depth_of_authors([*(paper.id for paper in papers), *(skip.file for skip in skipped)])
        works: dict[str, str] = {}
        self.names = [self._by_rule(paper.id) or works.setdefault(_work_of(paper), paper.id) for paper in papers]
        self._by_stem = {_stem(id): name for name, ids in zip(self.names, indexed_ids, strict=True) for id in ids}
        self._by_stem_in_batch = {_stem(paper.id): name for name, paper in zip(self.names, papers, strict=True)}

    def of_unread(self, skip: Skip) -> str:
        return self._by_rule(skip.file) or self._by_stem_in_batch.get(_stem(skip.file), skip.place)

    def of_folders(self, ids: Iterable[str]) -> set[str]:
        """A student's may be empty. One that stands beside the folder with all the students is nobody's."""
        if self._rule != BY_FOLDER:
            return set()
        classes = {tuple(paper.id.split("/")[: self._depth]) for paper in self._papers}
        in_class = (id for id in ids if tuple(id.split("/")[: self._depth]) in classes)
        return {name for id in in_class if (name := self._folder_of(f"{id}/"))}

    def owns(self, author: str, indexed_id: str) -> bool:
        if self._by_stem.get(_stem(indexed_id)) == author:
            return True
        if self._rule == BY_FOLDER:
            folders = indexed_id.partition("#")[0].split("/")[:-1]
            if len(author.encode()) <= 2:  # so short a name may be that of any folder
                folders = folders[self._depth :][:1]
            return author in map(_without_archive_ending, folders)
        return self._by_rule(indexed_id) == author

    def notes(self) -> list[Note]:
        """Where the rule, or the lack of one, may not be what was meant."""
        ids = [paper.id for paper in self._papers]
        if self._rule is None:
            return [Note.of("folders_of_authors")] if self._folders() else []
        if unknown := [id for id in ids if self._by_rule(id) is None]:
            return [Note.of("without_author", (f"{len(unknown):,}", unknown[0]))]
        return [Note.of("one_author", (self.names[0],))] if len(ids) > 1 and len(set(self.names)) == 1 else []

    def likely_names(self) -> list[str]:
        """To infer a template by, or the drafts of two students would make a majority."""
        folders = self._folders() if self._rule is None else None
        if not folders or statistics.median(folders.values()) > _FILES_OF_A_STUDENT:
            return self.names
        return [self._folder_of(paper.id) or name for paper, name in zip(self._papers, self.names, strict=True)]

    def _folders(self) -> Counter[str]:
        """With how many papers each has, if most papers are in one of several."""
        folders = Counter(folder for paper in self._papers if (folder := self._folder_of(paper.id)))
        return folders if len(folders) > 1 and 2 * folders.total() > len(self._papers) else Counter()

    def _by_rule(self, id: str) -> str | None:
        if self._pattern:
            found = self._pattern.search(id)
            return found and (next(filter(None, found.groups()), None) or found[0] or None)
        return self._folder_of(id) if self._rule else None

    def _folder_of(self, id: str) -> str | None:
        parts = id.split("/")
        is_an_archive = len(parts) == self._depth + 1 and _without_archive_ending(parts[-1]) != parts[-1]
        return _without_archive_ending(parts[self._depth]) if len(parts) > self._depth + 1 or is_an_archive else None


def _depth_of_authors(ids: Sequence[str]) -> int:
    """Below what was named, and below any folder that only wraps the others, also with a stray file beside it."""
    paths = [id.split("/") for id in ids]
    if len({path[0] for path in paths}) > 1:
        return 0
    depth = 1
    while True:
        inner = [path for path in paths if len(path) > depth + 1]
        has_folders = any(len(path) > depth + 2 for path in inner)
        strays = sum(len(path) == depth + 1 for path in paths)
        if len({path[depth] for path in inner}) != 1 or not has_folders or strays > min(_STRAY_FILES, len(inner) - 1):
            return depth
        depth += 1


def _without_archive_ending(name: str) -> str:
    return re.sub(r"\.(zip|rar|7z|tgz|tar(\.\w+)?)$", "", name, flags=re.IGNORECASE)


def _work_of(paper: Paper) -> str:
    """By its real place, since papers from two folders may have ids without those."""
    if paper.file is None or (paper.document and paper.document.row):
        return f"\0{paper.id}"
    return _stem(paper.file.content.path + paper.id[len(paper.file.id) :])


def _stem(id: str) -> str:
    """Without the ending of a format. Another, as in part.1, tells two works apart."""
    stem, ending = posixpath.splitext(id)
    return stem if ending[1:2].isalpha() and ending[1:].isalnum() and len(ending) <= 6 else id
