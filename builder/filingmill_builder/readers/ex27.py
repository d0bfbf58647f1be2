"""Financial data schedules (Exhibit 27): tagged lines of figures, a column for each period."""

import re
from collections.abc import Iterator

from filingmill_builder.base.errors import InputError
from filingmill_builder.model.blocks import Block, Paragraph, Records, Run
from filingmill_builder.model.reading import Reading
from filingmill_builder.parse.xml.description import read_description

_LAYOUT = re.compile(r"</?(?:TABLE|CAPTION|S|C|FN|SERIES)>|<PAGE>", re.IGNORECASE)
_TAGGED = re.compile(r"\s*<(/?[A-Z][A-Z0-9&/.-]*)>(.*)", re.IGNORECASE)
_NOTE = re.compile(r"F\d+", re.IGNORECASE)
_MARK = re.compile(r"\s*<(F\d+)>", re.IGNORECASE)
_FIGURE = re.compile(r"\S+(?: \([Ff]\d+\))*")
_ABOUT = frozenset({"ARTICLE", "RESTATED", "CIK", "NAME", "NUMBER", "MULTIPLIER", "CURRENCY"})
_HEADERS = ["Tag", "Item"]


def read_schedule(text: str) -> Reading:
    """Raises InputError where a figure's column is in doubt; such a text is kept as it lies."""
    return Reading(list(_blocks(_entries(text))), laid_out=True)


def _entries(text: str) -> list[tuple[str, str]]:
    """Each tag with what follows it, over however many lines. Prose has the tag ''."""
    entries: list[tuple[str, list[str]]] = [("", [])]
    for line in text.replace("</LEGEND>", "\n</LEGEND>").splitlines():
        bare = _LAYOUT.sub(" ", line)
        if match := _TAGGED.match(bare):
            tag, bare = match.groups()
            if _NOTE.fullmatch(tag):
                entries.append(("", [f"({tag})"]))
            else:
                entries.append(("" if tag.upper().lstrip("/") == "LEGEND" else tag, []))
        elif bare != line or not line.strip():
            entries.append(("", []))
        entries[-1][1].append(_MARK.sub(r" (\1)", bare))
    joined = [(tag, " ".join(" ".join(lines).split())) for tag, lines in entries]
    return [entry for entry in joined if any(entry)]


def _blocks(entries: list[tuple[str, str]]) -> Iterator[Block]:
    meanings = read_description("ex-27")["tags"]
    rows: list[list[str]] = []
    stated: dict[str, str] = {}
    for tag, text in entries:
        about = tag.upper() in _ABOUT
        if rows and (not tag or about != (rows[0][0].upper() in _ABOUT)):
            yield _table(rows, stated)
            rows = []
        if tag:
            values = [text] if about else _FIGURE.findall(text)
            rows.append([tag, meanings.get(tag.upper(), ""), *values])
        else:
            yield Paragraph([Run(text)])
    if rows:
        yield _table(rows, stated)


def _table(rows: list[list[str]], stated: dict[str, str]) -> Records:
    """Rows about the schedule add to what is `stated`, which gives later figures their unit."""
    counts = {len(row) - len(_HEADERS) for row in rows} - {0}
    if len(counts) > 1:
        raise InputError("is a financial data schedule whose lines differ in their columns")
    count = max(counts, default=1)
    headers = [f"Period {n}" for n in range(1, count + 1)] if count > 1 else ["Value"]
    if rows[0][0].upper() in _ABOUT:
        stated.update({row[0].upper(): row[2] for row in rows})
    else:
        scale = f"{stated.get('ARTICLE')} {stated.get('MULTIPLIER', '').replace(',', '')}"
        if unit := read_description("ex-27")["units"].get(scale):
            headers = [f"{header} ({unit})" for header in headers]
    width = len(_HEADERS) + count
    return Records([*_HEADERS, *headers], [row + [""] * (width - len(row)) for row in rows])
