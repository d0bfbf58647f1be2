"""Cuts HTML into texts and tags, as the HTML standard's tokenizer does.

A filing repeats a few hundred distinct tags many thousand times. Each is parsed once and then
found by its text, which is several times quicker than a parser that reads every attribute.
"""

import re
from functools import lru_cache
from html import unescape
from typing import Final

from filingmill_builder.parse.html.nesting import END_RULE, INLINE_RULE, Tag, Token, rule_of
from filingmill_builder.parse.html.tree import Attributes, Element, Tree

_ATTRIBUTE_SYNTAX: Final = (
    r"""[\s/]*+([^\s/>][^\s/>=]*+)(?:\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s>]*+)))?"""
)
_ATTRIBUTE: Final = re.compile(_ATTRIBUTE_SYNTAX, re.A)
_TAG: Final = re.compile(rf"</?([a-zA-Z][^\s/>]*+)(?:{_ATTRIBUTE_SYNTAX})*+([\s/]*+)(>?)", re.A)
_BEFORE_VALUE: Final = re.compile(r"(?:<([a-z][\w:-]*))?\s+([\w:-]+)=", re.A)
_MARKUP_START: Final = re.compile(r"<[a-zA-Z/!?]")
_COMMENT_END: Final = re.compile(r"--!?>")
_REFERENCE: Final = re.compile(r"&#?\w{1,32};")
_LONG_NUMBER: Final = re.compile(r"^#0*(\d{1,8})\d*")
_STANDARDS_MODE: Final = re.compile(r'<!doctype\s+html\s*(?:>|[^>]*(?:xhtml|strict|\.dtd"))', re.I)
_XHTML: Final = re.compile(r"<\?xml\s|<(?:html|!doctype)\s[^>]*(?:xhtml|inlinexbrl)", re.I)
_PROLOG: Final = 4_000
_LONGEST_REFERENCE: Final = 34

# Elements whose content is not markup. Inline XBRL's resources are contexts and units, not text.
_SHOWN_AS_TYPED: Final = ("textarea", "xmp", "plaintext")
_NEVER_SHOWN: Final = ("title", "style", "script", "noscript", "template", "ix:resources")
_EMBEDDED: Final = ("iframe", "noembed", "noframes")
_RAW_ENDS: Final = {
    name: re.compile(rf"</{name}(?=[\s/>])[^>]*>?", re.I)
    for name in (*_SHOWN_AS_TYPED, *_NEVER_SHOWN, *_EMBEDDED)
}
_OF_THE_DOCUMENT: Final = frozenset(
    ["html", "body", "head", "meta", "link", "base", "basefont", "bgsound", "frameset", "frame"]
)
_DROP_NEWLINE: Final = ("pre", "listing")
_NUMERIC_FACT: Final = "ix:nonfraction"
_FACTS: Final = ("<ix:nonFraction ", "<ix:nonNumeric ")


class Tokenizer:
    """Reads one document, and notes its title, style sheets and mode in `tree`."""

    def __init__(self, html: str, tree: Tree) -> None:
        if "\r" in html:
            html = html.replace("\r\n", "\n").replace("\r", "\n")
        self._html = html.replace("\0", "") if "\0" in html else html
        self._tree = tree
        self._tokens: list[Token] = []
        self._known: dict[str, Tag] = {}
        self._facts: dict[str, Element] = {}
        self._references: dict[str, str] = {}
        self._never_closed: set[str] = set()
        self._is_xhtml = _XHTML.search(html, 0, _PROLOG) is not None
        tree.quirks = _STANDARDS_MODE.search(html, 0, _PROLOG) is None
        tree.new_element("html", {})
        tree.new_element("body", {})

    def read(self) -> list[Token]:
        html, tokens, known = self._html, self._tokens, self._known
        size = len(html)
        at = 0
        while at < size:
            if ord(html[at]) != ord("<"):
                start = html.find("<", at)
                if start < 0:
                    start = size
                self._add_text(self._unescaped(html[at:start]))
                at = start
                continue
            end = html.find(">", at) + 1
            source = html[at:end]
            tag = known.get(source)
            if tag is None:
                tag = self._fact(source) or self._plain_tag(source)
            if tag is None:
                at = self._read_markup(at, end)
            else:
                tokens.append(tag)
                at = end
        return tokens

    def _add_text(self, text: str) -> None:
        if text:
            self._tokens.append(text)

    def _fact(self, source: str) -> Tag | None:
        """Read a fact of inline XBRL, but not its attributes, unless it has a style or is `dei`."""
        if not source.startswith(_FACTS) or not source.endswith('">'):
            return None
        if "dei:" in source or "style=" in source or "class=" in source:
            return None
        name = _NUMERIC_FACT if source.startswith(_FACTS[0]) else "ix:nonnumeric"
        shared = self._facts.get(name)
        if shared is None:
            shared = self._facts[name] = self._tree.new_element(name, {})
        element = Element(shared.number, name, shared.attributes)
        if name == _NUMERIC_FACT:
            element.fact = source
        return Tag(name, INLINE_RULE, element)

    def _plain_tag(self, source: str) -> Tag | None:
        """Read a start tag whose values are all in double quotes, as nearly all are."""
        parts = source.split('"')
        if len(parts) % 2 == 0 or parts[-1] not in (">", "/>"):
            return None
        name = ""
        attributes: Attributes = {}
        for at in range(0, len(parts) - 1, 2):
            names = _names_before_value(parts[at])
            if names is None or (names[0] == "") == (at == 0) or "&" in parts[at + 1]:
                return None
            name = name or names[0]
            if names[1] not in attributes:
                attributes[names[1]] = parts[at + 1]
        if not name or name in _OF_THE_DOCUMENT or name in _RAW_ENDS or name in _DROP_NEWLINE:
            return None
        tag = self._known[source] = self._start_tag(name, attributes, source, parts[-1] == "/>")
        return tag

    def _read_markup(self, at: int, first_end: int) -> int:
        """Read what starts with `<` and is not a known tag. Return where it ends."""
        html = self._html
        match = _TAG.match(html, at)
        if match is None:
            return self._read_other(at, first_end)
        if not match.group(7):
            return len(html)
        name: str = match.group(1).lower()
        end: int = match.end()
        if ord(html[at + 1]) == ord("/"):
            if name in _OF_THE_DOCUMENT or (name == "br" and self._is_xhtml):
                return end
            tag = Tag(name, END_RULE, None)
        else:
            attributes = _attributes(html[at + 1 + len(name) : end - 1])
            closes_itself: bool = match.group(6).endswith("/")
            if name in _OF_THE_DOCUMENT:
                self._note(name, attributes)
                return end
            if name in _RAW_ENDS:
                return end if closes_itself else self._read_raw(name, attributes, end)
            tag = self._start_tag(name, attributes, html[at:end], closes_itself)
            if name in _DROP_NEWLINE:
                self._tokens.append(tag)
                return end + 1 if html[end : end + 1] == "\n" else end
        if end == first_end:
            self._known[html[at:end]] = tag
        self._tokens.append(tag)
        return end

    def _start_tag(
        self, name: str, attributes: Attributes, source: str, closes_itself: bool
    ) -> Tag:
        element = self._tree.new_element(name, attributes)
        if name == _NUMERIC_FACT:
            element.fact = source
        tag = Tag(name, rule_of(name, self._tree.quirks), element)
        tag.has_slash = closes_itself
        tag.is_empty = tag.is_empty or (closes_itself and self._is_xhtml)
        return tag

    def _read_other(self, at: int, first_end: int) -> int:
        """Read a comment, a declaration, or a `<` that is only text."""
        html = self._html
        opening = html[at : at + 9]
        if opening.startswith("<!--"):
            closing = _COMMENT_END.search(html, at + 2)
            return len(html) if closing is None else closing.end()
        if opening == "<![CDATA[" and self._is_xhtml:
            end = html.find("]]>", at)
            end = len(html) if end < 0 else end
            self._add_text(html[at + 9 : end])
            return end + 3
        if opening.startswith(("<!", "<?", "</")):
            return first_end or len(html)
        # No `<` before the next tag needs another search for `>`.
        following = _MARKUP_START.search(html, at + 1)
        end = len(html) if following is None else following.start()
        self._add_text(self._unescaped(html[at:end]))
        return end

    def _read_raw(self, name: str, attributes: Attributes, start: int) -> int:
        """Read an element whose content is not markup. If it never ends, it hides no other tag."""
        html = self._html
        closing = None if name in self._never_closed else _RAW_ENDS[name].search(html, start)
        if closing is None:
            self._never_closed.add(name)
            stop = -1 if name in _SHOWN_AS_TYPED else html.find("<", start)
            stop = end = len(html) if stop < 0 else stop
        else:
            stop, end = closing.span()
        if name in _SHOWN_AS_TYPED:
            text = html[start:stop]
            self._tokens.append(self._start_tag(name, attributes, "", False))
            self._add_text(self._unescaped(text) if name == "textarea" else text)
            self._tokens.append(Tag(name, END_RULE, None))
        elif name == "style":
            sheet, media = html[start:stop], attributes.get("media")
            self._tree.sheets.append(f"@media {media}{{{sheet}}}" if media else sheet)
        elif name == "ix:resources":
            self._tree.xbrl_resources.append(html[start:stop])
        elif name == "title" and not self._tree.title:
            self._tree.title = self._unescaped(html[start:stop])
        return end

    def _note(self, name: str, attributes: Attributes) -> None:
        if name == "html" or name == "body":
            element = self._tree.elements[0 if name == "html" else 1]
            for key, value in attributes.items():
                element.attributes.setdefault(key, value)
        elif name == "link" and "stylesheet" in attributes.get("rel", "").lower():
            self._tree.links_to_sheet = True

    def _unescaped(self, text: str) -> str:
        """Replace character references: `a&amp;b` becomes `a&b`."""
        if "&" not in text:
            return text
        if text == "&#160;" or text == "&nbsp;":
            return "\xa0"
        pieces = text.split("&")
        for index in range(1, len(pieces)):
            piece = pieces[index]
            end = piece.find(";") + 1
            if 0 < end <= _LONGEST_REFERENCE:
                name = piece[:end]
                character = self._references.get(name)
                if character is None:
                    character = self._references[name] = unescape("&" + name)
                pieces[index] = character + piece[end:]
            else:
                pieces[index] = unescape("&" + _LONG_NUMBER.sub(r"#\1", piece))
        return "".join(pieces)


@lru_cache(maxsize=1024)
def _names_before_value(markup: str) -> tuple[str, str] | None:
    """Return `("td", "style")` for `<TD style=`, and `("", "id")` for ` id=`."""
    match = _BEFORE_VALUE.fullmatch(markup.lower())
    return None if match is None else (match.group(1) or "", match.group(2))


def _attributes(source: str) -> Attributes:
    attributes: Attributes = {}
    found: list[tuple[str, str, str, str]] = _ATTRIBUTE.findall(source)
    for name, double_quoted, single_quoted, bare in found:
        value = double_quoted or single_quoted or bare
        if "&" in value:
            value = _REFERENCE.sub(_character, value)
        attributes.setdefault(name.lower(), value)
    return attributes


def _character(reference: re.Match[str]) -> str:
    return unescape(reference.group())
