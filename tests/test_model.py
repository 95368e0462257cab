"""Random operations on an index, against a dictionary."""

import os
import shutil
import tempfile
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule
from texts import jaccard, keep_rule, prose, shingles, variant

import simindex

TEXTS = st.builds(lambda family, edit: variant(prose(family, 120), 0.01, edit), st.integers(0, 4), st.integers(0, 2))
NAMES = st.sampled_from("abcdefgh")


class IndexAndModel(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.root = Path(tempfile.mkdtemp())
        (self.root / "files").mkdir()
        self.index = simindex.create(self.root / "index")
        self.model, self.unbuilt, self.clock = {}, {}, 0

    def teardown(self):
        shutil.rmtree(self.root)

    @rule(texts=st.dictionaries(NAMES, TEXTS, max_size=3))
    def add(self, texts):
        self.index.add(texts)
        self.model |= texts

    @rule(name=NAMES, text=st.none() | TEXTS)
    def change_a_file(self, name, text):
        path, self.clock = self.root / "files" / name, self.clock + 1
        if text is None:
            path.unlink(missing_ok=True)
        else:
            text += " " * self.clock  # a removal outlasts writing the same bytes again
            path.write_text(text)
            os.utime(path, (self.clock, self.clock))
        self.unbuilt[f"files/{name}"] = text

    @rule(passages=st.booleans())
    def build(self, passages):
        self.index = simindex.build(self.root / "files", self.index.path, prune=True, passages=passages)
        self.model = {id: text for id, text in (self.model | self.unbuilt).items() if text}
        self.unbuilt = {}

    @precondition(lambda self: self.model)
    @rule(data=st.data())
    def remove(self, data):
        id = data.draw(st.sampled_from(sorted(self.model)))
        assert self.index.remove(id) == 1
        del self.model[id]

    @rule()
    def compact(self):
        self.index.compact()

    @rule()
    def reopen(self):
        self.index = simindex.open(self.index.path)
        assert self.index.verify() == []

    @rule()
    def dedup(self):
        present = {id: text for id, text in self.model.items() if self.unbuilt.get(id, text) == text}
        expected = keep_rule(present, lambda one, other: jaccard(self.model[one], self.model[other]) >= 0.7)
        assert {each.id: each.kept for each in self.index.dedup(rule="jaccard")} == expected

    @rule(text=TEXTS)
    def check(self, text):
        found = {id for source in self.index.check(text).sources for id in (source.id, *source.alternatives)}
        assert found == {id for id, own in self.model.items() if shingles(own, 13) & shingles(text, 13)}

    @invariant()
    def a_query_sees_the_model(self):
        found = {match.id: match.jaccard for match in self.index.query(prose(0, 120), distance=128)}
        assert found == {id: jaccard(prose(0, 120), text) for id, text in self.model.items()}


TestIndexAndModel = IndexAndModel.TestCase
TestIndexAndModel.settings = settings(max_examples=25, stateful_step_count=40)
