"""Finding again, in the source, what a failed audit says is missing."""

import re
from html import escape

from selectolax.lexbor import LexborHTMLParser, LexborNode

from filingmill_builder.model.audit import Audit
from filingmill_builder.readback.plain import plain_text

_NOT_TEXT = re.compile(r"[^\w()]+")
_ROW = re.compile(r'the row "(.*)"')
_XML_TAG = re.compile(r"(<[^<>]*>)")
_UNSHOWN = {"style", "title"}
_NEARBY = 20_000
_MOST_SEARCHES = 1000
_STYLE = "background:#ffb3b3!important;outline:1px solid #c00"


class Losses:
    """Tells whether a piece of the source's text is in the Markdown. Ask in the source's order."""

    def __init__(self, markdown: str, audit: Audit) -> None:
        excused = "".join([omission.text for omission in audit.omissions])
        self._text = "" if audit.passed else _key(plain_text(markdown) + excused)
        self._searches = 0 if audit.passed else _MOST_SEARCHES
        self._position = 0
        quotes = (_ROW.search(loss) for loss in audit.missing)
        self._rows = tuple(_key(quote[1]) for quote in quotes if quote)

    def lacks(self, text: str) -> bool:
        key = _key(text) if self._searches else ""
        if not key:
            return False
        found = self._text.find(key, self._position, self._position + _NEARBY + len(key))
        if found < 0:
            self._searches -= 1
            found = self._text.find(key)
        if found >= 0 and len(key) > 20:
            self._position = found
        return found < 0

    def mark_text(self, text: str, xml: bool = False) -> str:
        """`text` as HTML, with each line or XML value that is missing marked."""
        if not self._searches:
            return escape(text)
        pieces = _XML_TAG.split(text) if xml else text.splitlines(keepends=True)
        lost = (self.lacks(_XML_TAG.sub("", piece)) for piece in pieces)
        return "".join(
            f'<mark style="{_STYLE}">{escape(piece)}</mark>' if gone else escape(piece)
            for piece, gone in zip(pieces, lost, strict=True)
        )

    def mark_page(self, tree: LexborHTMLParser) -> None:
        if not self._searches or tree.body is None:
            return
        for node in tree.body.traverse(include_text=True):
            if node.is_text_node and node.parent and node.parent.tag not in _UNSHOWN:
                if self.lacks(node.text_content or ""):
                    _mark(node.parent)
            elif self._rows and node.tag == "tr" and _key(node.text()).startswith(self._rows):
                _mark(node)


def _mark(node: LexborNode) -> None:
    node.attrs["style"] = f"{node.attrs.get('style') or ''};{_STYLE}"
    node.attrs["data-lost"] = ""


def _key(text: str) -> str:
    return _NOT_TEXT.sub("", text)
