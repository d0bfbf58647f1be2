import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from filingmill_builder.base.errors import SetupError
from filingmill_builder.base.tokens import load_tokenizer

PIECES = st.sampled_from(
    ["\n", "\n\n", " ", "\r", "\u00a0", "\x1c", "\x85", "word", "'s", "1234", "|", "#", "한글"]
)


def test_counts_are_those_of_cl100k_base():
    count = load_tokenizer().count
    assert count("tiktoken is great!") == 6
    assert count("<|endoftext|>") == 7
    assert count(" rope" * 300_000) == 300_000


@given(st.lists(st.lists(PIECES).map("".join), min_size=5, max_size=5), st.booleans())
def test_counting_by_spans_is_exact(stretches, at_lines):
    if at_lines:
        stretches = [f"#{stretch}\n" for stretch in stretches]
    text, edges = "".join(stretches), [len("".join(stretches[:n])) for n in range(1, 5)]
    tokenizer = load_tokenizer()
    expected = tokenizer.count(text), [tokenizer.count(stretches[n]) for n in (1, 3)]
    assert tokenizer.count_spans(text, [edges[:2], edges[2:]]) == expected


def test_a_file_is_used_without_its_truncation_or_its_path(tmp_path):
    tokenizers = pytest.importorskip("tokenizers")
    made = tokenizers.Tokenizer(tokenizers.models.WordLevel({"?": 0, "rope": 1}, "?"))
    made.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
    made.truncation = tokenizers.Truncation(max_length=2)
    made.save(tmp_path / "tokenizer.json")
    tokenizer = load_tokenizer(str(tmp_path / "tokenizer.json"))
    assert (tokenizer.name, tokenizer.count("rope and more rope")) == ("tokenizer.json", 4)
    assert load_tokenizer(str(tmp_path)).sha256 == tokenizer.sha256


def test_a_bad_tokenizer_is_never_replaced_by_an_estimate(tmp_path):
    (tmp_path / "bad.json").write_text(json.dumps({}), encoding="utf-8")
    for name in ("bad.json", "absent.json"):
        with pytest.raises(SetupError):
            load_tokenizer(str(tmp_path / name))
