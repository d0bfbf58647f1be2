"""What a reader is given, and what it gives back, whatever the format."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from typing import Literal, NamedTuple

from filingmill_builder.base.body import Body
from filingmill_builder.model.blocks import Block
from filingmill_builder.model.metadata import Metadata
from filingmill_builder.model.omissions import Omission

Dialect = Literal["mmd", "gfm"]


@dataclass(frozen=True, slots=True)
class Options:
    """The settings of a conversion.

    `ocr` names an engine for PDF pages with no text layer, or for every page with `ocr_all`.
    `ocr_budget` caps the pages sent for one document, and `ocr_cache` is where replies are kept.
    `filed` is the day in a submission's header, on which the units of some forms depend.
    """

    dialect: Dialect = "mmd"
    ocr: str | None = None
    ocr_all: bool = False
    ocr_budget: int | None = None
    ocr_cache: str | None = None
    filed: date | None = None


class Attachment(NamedTuple):
    """A file inside a document, to be converted as a further document of the same filing."""

    name: str
    body: Body
    type: str = ""


@dataclass(slots=True)
class Reading:
    """A document as its reader finds it, before any layout.

    `blocks` may be a stream, and then the other fields are whole only once it has run out.
    `unread` gives the cause of each part that stands in the text only as a Notice. A form's
    blocks are `laid_out` already, by its description. `declares_sections` says that its headings
    are the outermost ones, as DART's are.
    """

    blocks: Iterable[Block]
    omissions: list[Omission] = field(default_factory=list)
    metadata: Metadata = field(default_factory=Metadata)
    attachments: list[Attachment] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)
    laid_out: bool = False
    declares_sections: bool = False
    xbrl_resources: str = ""
    """The markup of inline XBRL's contexts and units."""
