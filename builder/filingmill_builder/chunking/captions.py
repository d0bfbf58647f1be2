"""The lines over a table that say what its numbers are: its titles and its unit."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from filingmill_builder.chunking.passages import Passage
from filingmill_builder.model.blocks import IMAGE, RAISED, Fixed, Heading, Paragraph, Table
from filingmill_builder.model.numbers import VALUE, kind_of
from filingmill_builder.model.wording import YEAR_IN_TEXT, states_unit

_BRACKETED = re.compile(r"\([^()]{1,120}\)")
_NOTE = re.compile(r"\(?\*|※|\(?주\d*[):]|자료 ?:|Source:|\(F\d+\)")
_ENDING = re.compile(r"(?:(:|같(?:습니다|다|음)\.?)|[.!?])\Z")
_LONGEST_LINE = 300
_LONGEST_TITLE = 120
_REACH = 5


class Caption(NamedTuple):
    """What a table is read with. It stands over the table from the passage `top` on.

    `titles` is all of it as Markdown. Of that, `carried` comes from further up, and `unit` is the
    one line that must never be left out.
    """

    top: Passage
    titles: str = ""
    carried: str = ""
    unit: str = ""


class _Line(NamedTuple):
    """A passage over a table: its Markdown, the words that it shows, and whether it is a note."""

    markdown: str
    words: str
    is_note: bool


def captioned(
    markdown: str, passages: Iterable[Passage], fits: Callable[[str, Passage], bool]
) -> Iterator[tuple[Passage, Caption]]:
    """Each passage but those that a caption takes in: as many as `fits` allows over its table."""
    above: list[Passage] = []
    last: Caption | None = None
    for passage in passages:
        if above and above[-1].fence != passage.fence:
            yield from ((each, Caption(each)) for each in above)
            above, last = [], None
        is_text = not passage.is_table and not isinstance(passage.block, Heading)
        if is_text or _is_unit_in_a_row(passage):
            above.append(passage)
            if len(above) > _REACH:
                yield above[0], Caption(above.pop(0))
            continue
        last = _caption(markdown, above, passage, last, fits) if passage.is_table else None
        caption = last or Caption(passage)
        yield from ((each, Caption(each)) for each in above if each.start < caption.top.start)
        yield passage, caption
        above.clear()
    yield from ((each, Caption(each)) for each in above)


def _is_unit_in_a_row(passage: Passage) -> bool:
    table = passage.block
    if not isinstance(table, Table) or len(table.rows) != 1:
        return False
    if passage.end - passage.start > _LONGEST_LINE or not states_unit(passage.words()):
        return False
    return not any(kind_of(cell.text) == VALUE for cell in table.rows[0])


def _caption(
    markdown: str,
    above: list[Passage],
    table: Passage,
    last: Caption | None,
    fits: Callable[[str, Passage], bool],
) -> Caption:
    lines = [_line(markdown, passage) for passage in above]
    unit = _unit(lines)
    inherited = ""
    if last and last.top.fence == table.fence and [n.markdown for n in lines] in ([], [unit]):
        # One title stands over both halves of a table, and so does a unit that is not said again.
        inherited = last.titles.replace(last.unit, "") if lines else last.titles
        inherited, unit = _without_other_years(inherited, table), unit or last.unit
    for count in range(len(lines) - _count_titles(lines), len(lines) + 1):
        taken = "".join([line.markdown for line in lines[count:]])
        for titles in (inherited, ""):
            carried = titles if unit.strip() in titles + taken else titles + unit
            if carried + taken == unit or fits(carried + taken, table):
                return Caption(above[count] if taken else table, carried + taken, carried, unit)
    return Caption(table, unit, unit, unit)


def _line(markdown: str, passage: Passage) -> _Line:
    block, words = passage.block, passage.words()
    is_marked = isinstance(block, Paragraph) and any(
        run.style & (RAISED | IMAGE) for run in block.runs[:1]
    )
    is_note = is_marked or _NOTE.match(words) is not None
    return _Line(markdown[passage.first : passage.last], words, is_note)


def _without_other_years(titles: str, table: Passage) -> str:
    """A title that names a year is not handed on to a table that names a different one."""
    block = table.block
    model = block.table if isinstance(block, Fixed) else block
    if not isinstance(model, Table):
        return titles
    top = " ".join([cell.text for row in model.rows[: model.header_rows + 1] for cell in row])
    years = set(YEAR_IN_TEXT.findall(top))
    lines = titles.split("\n\n")
    named = [set(YEAR_IN_TEXT.findall(line)) for line in lines]
    kept = [line for line, own in zip(lines, named, strict=True) if not own or years <= own]
    return "\n\n".join(kept)


def _unit(lines: list[_Line]) -> str:
    """The nearest unit caption. Of a sentence that has it in brackets, only they count."""
    for line in reversed(lines):
        words = line.words
        if line.is_note and not re.search(r"단\s*위", words):
            continue
        if len(words) <= _LONGEST_TITLE and not _ENDING.search(words):
            if states_unit(words):
                return line.markdown
        elif units := [*filter(states_unit, _BRACKETED.findall(line.markdown[-_LONGEST_LINE:]))]:
            return " ".join(units[-1].split()) + "\n\n"
        elif len(words) > _LONGEST_LINE:
            break
        elif line is lines[-1] and states_unit(words):
            return line.markdown
    return ""


def _count_titles(lines: list[_Line]) -> int:
    """How many of the last lines are titles, up to a sentence that leads to the table."""
    for count, line in enumerate(reversed(lines)):
        if len(line.words) > _LONGEST_LINE or (line.is_note and not states_unit(line.words)):
            return count
        if ending := _ENDING.search(line.words):
            return count + bool(ending[1])
        if len(line.words) > _LONGEST_TITLE:
            return count
    return len(lines)
