"""Texts cut into the sections that they were joined from."""

import numpy as np

from simindex.native.kernel import I64
from simindex.native.ragged import Ragged, bounds_of


def cut_sections(utf8: Ragged, section_ends: Ragged) -> tuple[Ragged, I64]:
    """The sections' bytes, and each text's first section. The end of a text's last one may be left out."""
    texts = np.repeat(np.arange(len(utf8)), section_ends.lengths)
    ends = section_ends.values[section_ends.bounds[0] : section_ends.bounds[-1]].astype(np.int64)
    inner = ends < utf8.lengths[texts]
    texts, ends = texts[inner], ends[inner]
    bounds = np.insert(utf8.bounds, texts + 1, utf8.bounds[texts] + ends + 1)
    return Ragged(utf8.values, bounds), bounds_of(np.bincount(texts, minlength=len(utf8)) + 1)
