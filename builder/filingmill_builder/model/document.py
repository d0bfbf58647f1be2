"""One document of a filing, as it was laid out and written."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from filingmill_builder.model.blocks import Block


@dataclass(frozen=True, slots=True)
class Document:
    """A report, an exhibit or an attachment, which is `markdown[start:end]` of its filing."""

    type: str
    file_name: str
    source_format: str
    start: int
    end: int
    blocks: Sequence[Block] = field(default=(), repr=False, compare=False)
    xbrl_resources: str = field(default="", repr=False, compare=False)
