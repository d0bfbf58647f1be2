"""Elements that are read whole: pictures, form fields and links."""

import re
from typing import Final

from filingmill_builder.parse.html import Attributes
from filingmill_builder.readers.html.css import points
from filingmill_builder.readers.html.flow import Flow
from filingmill_builder.readers.html.look import Look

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
