"""The markup that OCR models write, brought to Markdown with HTML tables.

Models reason aloud before they answer, and write tables in LaTeX, OTSL or DocTags. Mistral puts
LaTeX between dollar signs in its cells.
"""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass

_THINKS = r"(?:think|thinking|thought|reasoning|analysis|scratchpad)"
_REASONING_END = re.compile(
    rf"</{_THINKS}>|\[/THINK\]|◁/think▷|<\|end_of_thought\|>|<\|channel\|>final<\|message\|>", re.I
)
_REASONING_START = re.compile(rf"\s*(?:<{_THINKS}>|\[THINK\]|◁think▷)", re.I)

_OTSL_TOKEN = re.compile(r"<(fcel|ecel|lcel|ucel|xcel|ched|rhed|srow|nl)/?>")
_OTSL = re.compile(
    r"(?:<otsl>|(?=<(?:fcel|ecel|ched|rhed|srow)/?>))(.*?)(?:</otsl>|(?<=<nl>)(?!\s*<)|\Z)", re.S
)
_LOCATION = re.compile(r"<loc_\d+>|</?doctag>|<end_of_utterance>|<\|end_of_text\|>")
_DOCTAG = re.compile(
    r"</?(?:text|paragraph|footnote|page_(?:header|footer|break)|picture|list_item|formula|code"
    r"|(?:un)?ordered_list|caption|(?:section_header_level_\d|title))>"
)

_TABULAR = r"(tabular[x*y]?|longtable|tblr|array)"
_ENVIRONMENT = re.compile(rf"\\(begin|end)\s*\{{{_TABULAR}\}}")
_IN_A_CELL = re.compile(r"(?:\||<t[dh])[^\n]*\Z")
_TOKEN = re.compile(r"\\\\\*?(?:\[[-\d. a-z]+\])?|\\[a-zA-Z]+\*?|\\.|\s+|.", re.S)
# Models forget to escape a percent sign, so one that a row's end follows starts no comment.
_COMMENT = re.compile(r"(?m)(?<![\\\d)])%(?:(?!\\\\).)*$|^[ \t]*%(?! *(?:of|[Cc]hange)).*$")
_MATH = re.compile(
    r"(?<![\\$])\$((?:\\.|[^$\\|<\n]){1,300})\$(?!\d)|\\\(((?:(?!\\[()])[^|<\n]){1,300})\\\)"
)
_LOOKS_LIKE_MATH = re.compile(r"\\\S|[\^_]\{|\{,\}|^\^|\^[\w*]$|^[-−+(]*[\d.,]*[\d)%-]+$")
_STYLES = frozendict(
    {
        **dict.fromkeys(("textbf", "mathbf", "boldsymbol", "bm", "bf", "bfseries"), "b"),
        **dict.fromkeys(("textit", "mathit", "emph", "it", "itshape"), "i"),
        **dict.fromkeys(("underline", "uline"), "u"),
        **dict.fromkeys(("textsuperscript", "tnote", "^"), "sup"),
        **dict.fromkeys(("textsubscript", "_"), "sub"),
    }
)
_SWITCHES = ("bf", "bfseries", "it", "itshape")
_SYMBOLS = frozendict(
    {
        **dict.fromkeys(("quad", "qquad", "enspace", "newline", "\\", ",", ";", ":", " "), " "),
        "textdollar": "$",
        "pounds": "£",
        "euro": "€",
        "texteuro": "€",
        "yen": "¥",
        "textemdash": "—",
        "textendash": "–",
        "textminus": "-",
        "times": "×",
        "pm": "±",
        "dag": "†",
        "dagger": "†",
        "ddag": "‡",
        "ddagger": "‡",
        "S": "§",
        "ast": "*",
        "textregistered": "®",
        "texttrademark": "™",
        "triangle": "△",
        "Delta": "Δ",
        "le": "≤",
        "leq": "≤",
        "ge": "≥",
        "geq": "≥",
        "textless": "<",
        "textgreater": ">",
        "ldots": "…",
        "dots": "…",
        "cdot": "·",
        "sim": "~",
        "textasciitilde": "~",
        **dict.fromkeys(("text", "mathrm", "textrm", "textsc", "texttt", "mbox", "left"), ""),
        **dict.fromkeys(("right", "makecell", "shortstack", "thead", "!", "(", ")", "-"), ""),
    }
)
# How many arguments of a command say how to draw, and hold no text.
_DRAWING_ARGUMENTS = frozendict(
    {
        **dict.fromkeys(("hspace", "vspace", "phantom", "hphantom", "cline", "cmidrule"), 1),
        **dict.fromkeys(("rowcolor", "cellcolor", "color", "textcolor", "parbox", "label"), 1),
        **dict.fromkeys(("noalign", "hhline", "end"), 1),
        "rule": 2,
        "begin": 2,
        "specialrule": 3,
    }
)
_DEEPEST = 40
_BARE_DOLLAR = "&#36;"
_MARKUP = str.maketrans({mark: f"&#{ord(mark)};" for mark in "&<>|*_^~`[\\"})


@dataclass(slots=True)
class _Cell:
    html: str
    colspan: int = 1
    rowspan: int = 1


def plain_reply(text: str) -> str:
    r"""A model's answer as Markdown with HTML tables.

    >>> plain_reply(r"<think>12?</think>|Sales $^{(1)}$|$\$ 1,204$|")
    '|Sales <sup>(1)</sup>|$ 1,204|'
    """
    text = _from_tabulars(without_reasoning(text))
    if "<loc_" in text or "<doctag>" in text or _OTSL_TOKEN.search(text):
        text = _DOCTAG.sub("\n\n", _OTSL.sub(_from_otsl, _LOCATION.sub("", text)))
    return _MATH.sub(_from_math, text)


def without_reasoning(text: str) -> str:
    """What follows a model's reasoning, which is nothing if that never ends."""
    answer = _REASONING_END.split(text)[-1]
    return "" if _REASONING_START.match(answer) else answer.strip()


def _table(rows: list[list[_Cell]], header_rows: int) -> str:
    lines = [
        "".join(f'<td colspan="{c.colspan}" rowspan="{c.rowspan}">{c.html}</td>' for c in row)
        for row in rows
    ]
    marked = [f"<tr>{line}</tr>" for line in lines]
    # No cell may span out of a <thead>, so a header that has one is left for layout to find.
    if any(top + c.rowspan > header_rows for top, r in enumerate(rows[:header_rows]) for c in r):
        header_rows = 0
    head, body = "".join(marked[:header_rows]), "".join(marked[header_rows:])
    return f"\n\n<table>{head and f'<thead>{head}</thead>'}<tbody>{body}</tbody></table>\n\n"


def _from_otsl(match: re.Match[str]) -> str:
    """`lcel` continues the cell to its left, `ucel` the one above, and `xcel` both."""
    inside, _, caption = match[1].partition("<caption>")
    before, *parts = _OTSL_TOKEN.split(inside)
    rows: list[list[_Cell]] = [[]]
    above: list[_Cell] = []
    here: list[_Cell] = []
    header_rows = 0
    for token, text in zip(parts[::2], parts[1::2], strict=True):
        if token == "nl":
            rows.append([])
            above, here = here, []
        elif token == "lcel" and rows[-1] and rows[-1][-1] is here[-1]:
            here[-1].colspan += 1
            here.append(here[-1])
        elif token in ("ucel", "xcel") and len(here) < len(above):
            cell = above[len(here)]
            cell.rowspan += not here or here[-1] is not cell
            here.append(cell)
        else:
            here.append(_Cell(html.escape(html.unescape(text.strip()), quote=False)))
            rows[-1].append(here[-1])
            if token == "ched" and header_rows == len(rows) - 1:
                header_rows += 1
    return f"{before}\n\n{caption}{_table(rows if here else rows[:-1], header_rows)}"


def _from_math(match: re.Match[str]) -> str:
    """Text that was set as mathematics. A real formula stays, and so does `$5 to $10`."""
    inside = match[1] or match[2]
    commands = re.findall(r"\\([a-zA-Z]+)", inside)
    known = (c in _STYLES or c in _SYMBOLS or c in _DRAWING_ARGUMENTS for c in commands)
    if not all(known) or not _LOOKS_LIKE_MATH.search(inside.strip()):
        return match[0]
    return _Latex(inside).text().strip()


def _from_tabulars(text: str) -> str:
    pieces = []
    position = 0
    for start, end in _outermost(text):
        pieces += [text[position:start], _from_tabular(_COMMENT.sub("", text[start:end]))]
        position = end
    return "".join([*pieces, text[position:]])


def _outermost(text: str) -> Iterator[tuple[int, int]]:
    """Each tabular that is in no other, nor in a cell. One that was cut off runs to the end."""
    depth = start = 0
    for mark in _ENVIRONMENT.finditer(text):
        if mark[1] == "end":
            if depth == 1:
                yield start, mark.end()
            depth = max(0, depth - 1)
        elif depth:
            depth += 1
        elif not _IN_A_CELL.search(text, max(0, mark.start() - 200), mark.start()):
            depth, start = 1, mark.start()
    if depth:
        yield start, len(text)


def _from_tabular(source: str) -> str:
    """LaTeX keeps an empty cell under each `\\multirow`, where HTML has none."""
    rows: list[list[_Cell]] = []
    taken_until: dict[int, int] = {}
    for cells in _Latex(source).rows():
        rows.append([])
        column = 0
        for cell in cells:
            if cell.html or taken_until.get(column, 0) < len(rows):
                rows[-1].append(cell)
                for covered in range(column, column + cell.colspan):
                    taken_until[covered] = len(rows) + cell.rowspan - 1
            column += cell.colspan
    return _table(rows, 0)


class _Latex:
    """Reads LaTeX as HTML. A `$` before a figure that no other `$` closes is a dollar sign."""

    def __init__(self, source: str) -> None:
        self._tokens = _TOKEN.findall(source)[::-1]
        self._cell = _Cell("")
        self._depth = self._environments = 0

    def rows(self) -> Iterator[list[_Cell]]:
        self._tokens.pop()
        if self._skip_argument() in ("tabularx", "tabular*", "tabulary"):
            self._skip_argument()
        self._skip_argument()
        row: list[_Cell] = []
        while self._tokens:
            self._cell = _Cell("")
            text = self.text(in_row=True)
            dollars = text.count(_BARE_DOLLAR) % 2
            text = text.replace(_BARE_DOLLAR, "$", dollars).replace(_BARE_DOLLAR, "")
            self._cell.html = text.replace("---", "—").replace("--", "–").strip()
            row.append(self._cell)
            if not self._tokens or self._tokens.pop() != "&":
                if any(cell.html for cell in row):
                    yield row
                row = []

    def text(self, in_row: bool = False) -> str:
        """The text up to the end of its group or, `in_row`, of its cell."""
        pieces, closers = [], []
        while self._tokens:
            token = self._tokens[-1]
            ends_cell = token == "&" or token.startswith(("\\\\", "\\tabularnewline"))
            if in_row and ends_cell and not self._environments:
                break
            self._tokens.pop()
            if token == "}" and not in_row:
                break
            if token[1:] in _SWITCHES:
                pieces.append(f"<{_STYLES[token[1:]]}>")
                closers.append(f"</{_STYLES[token[1:]]}>")
            else:
                pieces.append(self._piece(token))
        return "".join(pieces + closers[::-1])

    def _piece(self, token: str) -> str:
        if self._depth >= _DEEPEST:
            return ""
        self._depth += 1
        piece = self._command(token) if token[0] in "\\^_" else self._character(token)
        self._depth -= 1
        return piece

    def _character(self, token: str) -> str:
        if token == "{":
            return self.text()
        if token == "~" or token.isspace():
            return " "
        return {"}": "", "$": _BARE_DOLLAR}.get(token, token.translate(_MARKUP))

    def _command(self, token: str) -> str:
        name = "\\" if token.startswith("\\\\") else token.removeprefix("\\").rstrip("*")
        if token in ("\\_", "\\^"):
            return name.translate(_MARKUP)
        if name in _STYLES:
            return f"<{_STYLES[name]}>{self._argument()}</{_STYLES[name]}>"
        if name in ("multicolumn", "multirow"):
            count = self._skip_argument()
            self._skip_argument()
            span = min(int(count), 100) if count.isdecimal() and len(count) < 4 else 1
            setattr(self._cell, "colspan" if name == "multicolumn" else "rowspan", max(1, span))
            return ""
        if name in ("begin", "end"):
            self._environments = max(0, self._environments + (1 if name == "begin" else -1))
        for _ in range(_DRAWING_ARGUMENTS.get(name, 0)):
            self._skip_argument()
        if name in ("makecell", "shortstack", "addlinespace", "toprule", "midrule", "bottomrule"):
            self._skip_options()
        return _SYMBOLS.get(name, "" if name.isalpha() else name).translate(_MARKUP)

    def _argument(self) -> str:
        while self._tokens and self._tokens[-1].isspace():
            self._tokens.pop()
        return self._piece(self._tokens.pop()) if self._tokens else ""

    def _skip_argument(self) -> str:
        """Pass over one argument and the options before it, and return it as it was typed."""
        self._skip_options(brackets="[(")
        typed, depth = [], 0
        while self._tokens:
            typed.append(self._tokens.pop())
            depth += (typed[-1] == "{") - (typed[-1] == "}")
            if depth <= 0 and not typed[-1].isspace():
                break
        return "".join(typed).strip("{} ")

    def _skip_options(self, brackets: str = "[") -> None:
        while self._tokens and self._tokens[-1] in brackets:
            while self._tokens and self._tokens.pop() not in "])":
                pass
