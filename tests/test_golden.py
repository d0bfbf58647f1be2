"""Outputs stay as they were last read. `python -m scripts.golden` shows what moved."""

import pytest

from scripts import golden

SHARES = 8


@pytest.mark.parametrize("path", golden.own_files(), ids=lambda path: path.name)
def test_examples_and_fixtures(path):
    assert golden.output_of(path) == golden.own_files()[path].read_bytes().decode()


@pytest.mark.parametrize("share", range(SHARES))
def test_corpus(corpus, share):
    stored = golden.stored_hashes()
    names = [name for name in sorted(stored)[share::SHARES] if (corpus / name).exists()]
    hashes = {name: golden.hash_of(golden.output_of(corpus / name)) for name in names}
    assert hashes == {name: stored[name] for name in names}
