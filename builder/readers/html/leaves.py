"""Elements that are read whole: pictures, form fields, links and preformatted text."""

import re
from typing import Final

from builder.audit.html_claims import Claims
from builder.html_tree import Attributes, Tree
from builder.model import Fixed, PageBreak
from builder.readers.html.css import BLOCK, NONE, ROW_OF_BLOCKS, points
from builder.readers.html.flow import Flow
from builder.readers.html.look import Look
from builder.readers.html.tags import BREAK, CELL, Tag

_SCHEME: Final = re.compile(r"([^/?#:]*):")
_SAFE_SCHEMES: Final = ("http", "https", "ftp", "mailto")
_FILE_NAME: Final = re.compile(r"\S+\.(?:jpe?g|gif|png)|\(?(?:logo|graphic|image|picture)\)?", re.I)
_SPACER_POINTS: Final = 3.0
_LONGEST_DESCRIPTION: Final = 120


def link_of(attributes: Attributes) -> str:
    """Where a link leads, if that is another document. A script is no document."""
    url = (attributes.get("href") or "").strip()
    if url.startswith("#"):
        return ""
    scheme = _SCHEME.match(url)
    return url if scheme is None or scheme.group(1).lower() in _SAFE_SCHEMES else ""


def add_picture(flow: Flow, attributes: Attributes, look: Look) -> None:
    """A short placeholder, unless the picture is so thin that it is a spacer or a rule."""
    for side in ("width", "height"):
        if 0.0 < points(attributes.get(side) or "") <= _SPACER_POINTS:
            return
    source = attributes.get("src") or ""
    # The bare name, so that showing our text fetches nothing and a saved page reads the same.
    name = "" if source.startswith("data:") else re.split(r"[/\\]", source.split("?")[0])[-1]
    description = (attributes.get("alt") or "").strip()
    if _FILE_NAME.fullmatch(description):
        description = ""
    flow.add_picture(description[:_LONGEST_DESCRIPTION], name.replace(":", "_"), look)


def add_input(flow: Flow, attributes: Attributes, look: Look) -> None:
    kind = (attributes.get("type") or "text").lower()
    if kind in ("checkbox", "radio"):
        flow.add_text(" ☒ " if "checked" in attributes else " ☐ ", look)
    elif kind == "text":
        flow.add_text(f" {attributes.get('value') or ''} ", look)


def add_preformatted(flow: Flow, tree: Tree, tags: list[Tag], start: int, claims: Claims) -> None:
    """The text of the `<pre>` at `start`, to the column, with a block for each page."""
    pieces: list[str] = []
    open_tags: list[Tag] = []
    index, end = start + 1, tree.end_of(start)
    while index < end:
        node = tree.nodes[index]
        if node is None:
            _add_edge(pieces, open_tags.pop(), True)
        elif isinstance(node, str):
            pieces.append(node)
        elif tags[node.number].style.display == NONE:
            claims.hidden.append(index)
            index = tree.end_of(index)
        else:
            if tags[node.number].breaks_before or tags[node.number].breaks_after:
                _add_fixed(flow, pieces)
                claims.page_breaks.append(index)
                flow.add_block(PageBreak())
                pieces = []
            open_tags.append(tags[node.number])
            _add_edge(pieces, open_tags[-1], False)
        index += 1
    _add_fixed(flow, pieces)


def _add_edge(pieces: list[str], tag: Tag, is_end: bool) -> None:
    """What the start or the end of an element puts between two texts."""
    if tag.kind == CELL or tag.kind == BREAK:
        if is_end:
            pieces.append(" " if tag.kind == CELL else "\n")
    elif tag.style.display in (BLOCK, ROW_OF_BLOCKS) and pieces and not pieces[-1].endswith("\n"):
        pieces.append("\n")


def _add_fixed(flow: Flow, pieces: list[str]) -> None:
    lines = "".join(pieces).replace("\xa0", " ").replace("\u200b", "").expandtabs().splitlines()
    text = re.sub(r"\n{3,}", "\n\n", "\n".join([line.rstrip() for line in lines])).strip("\n")
    if text:
        flow.add_block(Fixed(text))
