import re
import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from filingmill_dedup.words import Index, excerpt, ngrams, words_and_figures, words_of


def hashed(text):
    return words_of([text]).hashes.tolist()


@pytest.mark.parametrize(
    ("marked", "plain"),
    [
        ("## **Net** *sales* <u>rose</u> <s>fell</s>", "net SALES rose, fell."),
        ("|&emsp;Other<br>income||\n|-|-|\n|^^|$(1,204.5)|", "Other income 1,204.5"),
        ("the 1^st^ H~2~O re**state**d x<sup>2</sup>", "the 1st H2O restated x2"),
        (r"AT&amp;T \*see\* [our site](https://a.example/b)", "AT&T *see* our site"),
        ("the Company’s “ﬁnal” café—co\xadop\xa0ＡＢＣ", "the company's final cafe coop abc"),
        (unicodedata.normalize("NFD", "**매출액**은 증가"), "매출액은 증가"),
        ("```\n  Total .......   12\n```", "total 12"),
    ],
)
def test_markup_case_and_punctuation_do_not_count(marked, plain):
    assert hashed(marked) == hashed(plain)


@given(st.lists(st.text("ab1., \n", max_size=40), max_size=5))
def test_words_are_those_that_a_regular_expression_finds(texts):
    words = words_of(texts)
    expected = [re.findall(r"(?:[ab1]|(?<=1)[.,](?=1))+", text) for text in texts]

    assert np.diff(words.bounds).tolist() == list(map(len, expected))
    flat = [word for text in expected for word in text]
    assert len(set(zip(flat, words.hashes.tolist(), strict=True))) == len(set(flat))
    assert len(set(words.hashes.tolist())) == len(set(flat))


@given(st.text(st.characters()))
def test_any_text_can_be_read(text):
    assert hashed(f"{text}\n end")[-1] == hashed("end")[0]


@pytest.mark.parametrize("n", [5, 13])
def test_every_order_of_two_words_has_its_own_hash(n):
    two = words_of(["yes no"]).hashes
    orders = two[(np.arange(2**n)[:, None] >> np.arange(n)) & 1]

    assert len(set(ngrams(orders.ravel(), n)[::n].tolist())) == 2**n
    assert len(ngrams(orders[0][:-1], n)) == 0


def test_a_figure_keeps_its_sign_and_its_point():
    texts = ["lost (1,204) in May", "$1,204", "-1,204", "1.204", "none"]
    figures = words_and_figures(texts)[1]

    assert figures[0].tolist() == figures[2].tolist() != figures[1].tolist() != figures[3].tolist()
    assert len(figures[4]) == 0


def test_the_index_finds_its_keys_and_no_others():
    hashes = np.random.default_rng(0).integers(0, 2**64, 200_000, np.uint64)
    index = Index.of(np.repeat(hashes[::2], 2))

    positions, numbers = index.find(hashes)

    assert positions.tolist() == list(range(0, len(hashes), 2))
    assert (index.keys[numbers] == hashes[::2]).all()
    assert len(Index.of(hashes[:0]).find(hashes)[0]) == 0


def test_an_excerpt_is_as_it_was_written():
    assert excerpt("— One, **Two**\nthree-four; five six", 1, 4) == "**Two** three-four; five"
