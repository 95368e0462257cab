"""An index of each released format must keep opening whole, and giving the answers that it gave."""

import hashlib
import json
import shutil
from pathlib import Path

import pytest

import simindex
from simindex.store.manifest import FORMAT_VERSION
from simindex.text.folding import folding_table

HERE = Path(__file__).parent


def answers(index, questions):
    """The part of each result that the format decides."""
    return {
        "documents": len(index),
        "skipped": [[each.file, each.line, each.kind] for each in index.info().skipped],
        "query": [
            [[each.id, each.distance, each.jaccard] for each in index.query(text, distance)]
            for text in questions
            for distance in (None, 7)
        ],
        "check": [[each.id for each in index.check(text).sources] for text in questions],
        "dedup": [[each.id, each.kept, each.jaccard, each.distance] for each in index.dedup(rule="jaccard")],
        "keywords": simindex.fingerprint(questions, features="keywords").tolist(),
        "folding": hashlib.sha256(folding_table()).hexdigest(),
    }


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def stored(request):
    folder = HERE / f"format{request.param}"
    expected = json.loads((folder / "answers.json").read_text("utf-8"))
    return simindex.open(shutil.copytree(folder / "index", "index")), expected.pop("questions"), expected


def test_it_opens_and_gives_the_same_answers(stored):
    index, questions, expected = stored
    assert index.verify() == [] and answers(index, questions) == expected


def test_todays_code_derives_the_same_sketches_from_its_parquet(stored):
    index, questions, expected = stored
    before = sorted(path.read_bytes() for path in Path("index/lookup").iterdir())
    shutil.rmtree("index/lookup")
    assert all(each.repaired for each in simindex.open("index").verify(repair=True))
    assert sorted(path.read_bytes() for path in Path("index/lookup").iterdir()) == before
    index.refresh()
    index.compact()
    assert answers(index, questions) == expected
