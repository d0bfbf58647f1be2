"""Parse XML as a stream, mending it where it is ill-formed.

Expat resolves no external entity and refuses entities that expand out of all proportion.
"""

from collections.abc import Iterable
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, XMLParser

from filingmill_builder.base.body import Body
from filingmill_builder.base.errors import InputError
from filingmill_builder.parse.xml.catalog import form_for
from filingmill_builder.parse.xml.harvest import Harvest, Parsed
from filingmill_builder.parse.xml.pieces import PIECE, pieces
from filingmill_builder.parse.xml.stencils import split_records
from filingmill_builder.parse.xml.tree import SERIES, Record

SPOOLED_FROM = 32 << 20


def parse(body: Body, described: bool = True) -> Parsed:
    """Parse `body`, mending it only as far as it needs. If not `described`, it is of no form."""
    spooled = len(body) >= SPOOLED_FROM
    try:
        return _parse(pieces(body), described, spooled)
    except ParseError:
        from filingmill_builder.parse.xml.repair import TagMender, mend_characters
    try:
        return _parse(map(mend_characters, pieces(body)), described, spooled)
    except ParseError:
        mender = TagMender()
    try:
        parsed = _parse(mender.mend(map(mend_characters, pieces(body))), described, spooled)
    except ParseError as error:
        raise InputError(f"is XML too damaged to read: {error}") from None
    parsed.cut_short = mender.cut_short
    return parsed


def _parse(text: Iterable[str], described: bool, spooled: bool) -> Parsed:
    comments: list[str] = []
    builder = TreeBuilder(comment_factory=comments.append)  # type: ignore[arg-type]
    holder = builder.start("holder", {})  # It shows the root before the parser has finished.
    parser = XMLParser(target=builder)
    series: dict[Element, list[Record]] = {}
    harvest = None
    bulk: list[str] = []
    size = 0
    for piece in text:
        if described and not bulk and len(holder):
            bulk = form_for(holder[0]).bulk
        for stretch in split_records(piece, bulk):
            if isinstance(stretch, str):
                parser.feed(stretch)
            else:
                series[builder.start(SERIES, {})] = stretch
                builder.end(SERIES)
        size += len(piece)
        if size > PIECE and len(holder):
            harvest = harvest or Harvest(holder[0], series, described, spooled)
            harvest.take_finished()
    parser.close()
    if len(holder) > 1:
        raise ParseError("records follow the end of the document")
    return (harvest or Harvest(holder[0], series, described, spooled)).finish(comments)
