"""A line of Markdown read back as styled runs, by markdown-it with rules for `^` and `~`."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache

lazy from markdown_it import MarkdownIt
lazy from markdown_it.common.utils import unescapeAll
lazy from markdown_it.rules_inline import StateInline
lazy from markdown_it.token import Token

from filingmill_builder.model.blocks import (
    BOLD,
    IMAGE,
    ITALIC,
    LOWERED,
    RAISED,
    STRUCK,
    UNDERLINE,
    Run,
)

_TAG_STYLES = frozendict(
    {
        **dict.fromkeys(("b", "strong"), BOLD),
        **dict.fromkeys(("i", "em"), ITALIC),
        **dict.fromkeys(("u", "ins"), UNDERLINE),
        **dict.fromkeys(("s", "del", "strike"), STRUCK),
        "sup": RAISED,
        "sub": LOWERED,
        **dict.fromkeys(("br", "span", "div", "p", "font", "a", "small", "code", "center"), 0),
    }
)
_TAG = re.compile(rf"<(/?)({'|'.join(_TAG_STYLES)})(?:\s[^<>]*+|/)?>", re.IGNORECASE)
_SCRIPT = re.compile(r"\^((?:\\.|[^\s^\\])++)\^|~((?:\\.|[^\s~\\])++)~")
# Nearly every cell is plain or wholly bold, perhaps indented, and needs no parser.
_PLAIN = r"(?:[^\\&<*_~^`\]]++|& )"
_ONE_STYLE = re.compile(rf"((?:&emsp;)*+)(?:({_PLAIN}*+)|\*\*(?=\S)({_PLAIN}++)(?<=\S)\*\*)")


def read_inline(text: str) -> list[Run]:
    """The fewest runs that `text` shows. `<br>` is a newline, and unknown tags stay text.

    >>> [(run.text, run.style == RAISED) for run in read_inline("Sales^(1)^")]
    [('Sales', False), ('(1)', True)]
    """
    if simple := _ONE_STYLE.fullmatch(text):
        indent = "\u2003" * simple[1].count("&")
        if simple[3]:
            return [Run(indent), Run(simple[3], BOLD)] if indent else [Run(simple[3], BOLD)]
        return [Run(indent + simple[2])] if text else []
    runs: list[Run] = []
    for run in _runs(_parser().parseInline(text)[0].children or []):
        last = runs[-1] if runs else None
        if last and (last.style, last.link) == (run.style, run.link) and not run.style & IMAGE:
            last.text += run.text
        elif run.text or run.style & IMAGE:
            runs.append(run)
    return runs


def _runs(tokens: list[Token]) -> Iterator[Run]:
    depths: Counter[int] = Counter()
    style, link = 0, ""
    for token in tokens:
        if token.type == "image":
            label = "".join(run.text for run in _runs(token.children or []))
            yield Run(label, style | IMAGE, str(token.attrs["src"]))
        elif token.tag == "br":
            yield Run("\n", style, link)
        elif token.type in ("link_open", "link_close"):
            link = "" if token.markup == "autolink" else str(token.attrs.get("href", ""))
        elif step := token.nesting or token.meta.get("step"):
            flag = _TAG_STYLES[token.tag]
            depths[flag] = max(0, depths[flag] + step)
            style = style | flag if depths[flag] else style & ~flag
        else:
            yield Run(token.content, style | token.meta.get("style", 0), link)


@cache
def _parser() -> MarkdownIt:
    class Parser(MarkdownIt):
        """Links are only read, never followed, so they stay as written."""

        def normalizeLink(self, url: str) -> str:  # noqa: N802
            return url

        def validateLink(self, url: str) -> bool:  # noqa: N802
            return True

    parser = Parser("commonmark", {"html": False}).enable("strikethrough")
    parser.inline.ruler.after("emphasis", "script", _script_rule)
    parser.inline.ruler.before("autolink", "style_tag", _style_tag_rule)
    return parser


def _script_rule(state: StateInline, silent: bool) -> bool:
    """`^raised^` and `~lowered~`, which hold no space."""
    found = _SCRIPT.match(state.src, state.pos, state.posMax)
    if found and not silent:
        token = state.push("script", "", 0)
        token.content = unescapeAll((found[1] or found[2]).replace("\\ ", " "))
        token.meta["style"] = RAISED if found[1] else LOWERED
    return _passes(state, found)


def _style_tag_rule(state: StateInline, silent: bool) -> bool:
    """Tags such as `<u>`. They need not pair up, so they do not nest as markdown-it's own do."""
    found = _TAG.match(state.src, state.pos, state.posMax)
    if found and not silent:
        state.push("style_tag", found[2].lower(), 0).meta["step"] = -1 if found[1] else 1
    return _passes(state, found)


def _passes(state: StateInline, found: re.Match[str] | None) -> bool:
    if found:
        state.pos = found.end()
    return found is not None
