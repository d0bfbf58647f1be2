"""Outputs stay as they were last read. `python -m scripts.golden` shows what moved."""

import pytest

from scripts import golden

SHARES = 8
QUICK_SHARES = 2
"""The tests convert a quarter of the corpus, without its slow PDFs. The script converts it all."""


@pytest.mark.parametrize("path", golden.own_files(), ids=lambda path: path.name)
def test_examples_and_fixtures(path):
    assert golden.output_of(path) == golden.own_files()[path].read_bytes().decode()


@pytest.mark.parametrize("share", range(QUICK_SHARES))
def test_corpus(corpus, share):
    stored = golden.stored_hashes()
    quick = sorted(name for name in stored if "pdf" not in name)
    names = [name for name in quick[share::SHARES] if (corpus / name).exists()]
    hashes = {name: golden.hash_of(golden.output_of(corpus / name)) for name in names}
    assert hashes == {name: stored[name] for name in names}
