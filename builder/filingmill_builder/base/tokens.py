"""Exact token counts: cl100k_base with no download, or any Hugging Face tokenizer."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

from filingmill_builder.base.errors import SetupError, require
from filingmill_builder.base.files import file_sha256

DEFAULT = "cl100k_base"
SHIPPED = (DEFAULT, "o200k_base")


@dataclass(frozen=True, slots=True)
class Tokenizer:
    """`count(text)` takes all of the text as ordinary text, and adds no special token.

    `name` holds no path, and `sha256` is that of the tokenizer's file, unless it is shipped.
    """

    name: str
    sha256: str | None
    count: Callable[[str], int]

    def count_spans(self, text: str, spans: Sequence[tuple[int, int]]) -> tuple[int, list[int]]:
        """The tokens of `text` and of each of its ordered spans, in one pass if that is exact."""
        counts = [self.count(text[start:end]) for start, end in spans]
        edges = [0, *(edge for span in spans for edge in span), len(text)]
        if not all(self._parts_cleanly(text, edge) for edge in edges):
            return self.count(text), counts
        gaps = zip(edges[::2], edges[1::2], strict=True)
        return sum(counts) + sum(self.count(text[a:b]) for a, b in gaps if a < b), counts

    def _parts_cleanly(self, text: str, at: int) -> bool:
        """No token of cl100k_base runs from a line's end into a visible character."""
        if at in (0, len(text)):
            return True
        return self.name == DEFAULT and text[at - 1] == "\n" and not text[at].isspace()


@cache
def load_tokenizer(name: str = DEFAULT) -> Tokenizer:
    """A shipped vocabulary by name, a `tokenizer.json` or its folder, or a model on the Hub."""
    if name in SHIPPED:
        return Tokenizer(name, None, _shipped_counter(name))
    require("tokenizers", "tokenizers")
    import tokenizers

    local = os.path.exists(name)
    try:
        path = _local_file(name) if local else _hub_file(name)
        compiled = tokenizers.Tokenizer.from_file(path).compile()
    except Exception as error:
        raise SetupError(
            f"the tokenizer {name} cannot be loaded: {error}. "
            f"Name {' or '.join(SHIPPED)}, a tokenizer.json, or a model on the Hub"
        ) from None

    def count(text: str) -> int:
        special = {"add_special_tokens": False, "encode_special_tokens": True}
        return len(compiled.encode(text, padding=None, truncation=None, **special))

    label = os.path.basename(os.path.abspath(name)) if local else name
    return Tokenizer(label, file_sha256(path), count)


def _shipped_counter(name: str) -> Callable[[str], int]:
    """The vocabulary takes a tenth of a second to load, and so waits for the first text.

    toktok documents `_encoding`; its `batch_count` costs more to call than a short text to count.
    """
    from toktok import _encoding

    return lambda text: _encoding(name).count(text)


def _local_file(name: str) -> str:
    return os.path.join(name, "tokenizer.json") if os.path.isdir(name) else name


def _hub_file(name: str) -> str:
    if name.endswith(".json"):
        raise FileNotFoundError("there is no such file")
    from huggingface_hub import hf_hub_download

    return hf_hub_download(name, "tokenizer.json")
