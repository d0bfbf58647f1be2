"""Lines of prose to paragraphs."""

from collections import Counter
from itertools import pairwise

from filingmill_builder.geometry.lines import Line, Phrase, add_run, add_space
from filingmill_builder.geometry.shapes import Area
from filingmill_builder.geometry.wording import (
    Usage,
    ends_sentence,
    is_marker,
    is_unfinished,
    is_wide,
    starts_with_bullet,
    starts_with_number,
)
from filingmill_builder.model.blocks import (
    BOLD,
    CENTER,
    LEFT,
    RIGHT,
    Block,
    Heading,
    Paragraph,
    Run,
    text_of,
)


def find_paragraphs(lines: list[Line], area: Area) -> list[Block]:
    paragraphs: list[Block] = []
    for group in group_lines(lines, area):
        offset, align = _placement(group, area)
        size = round(group[0].size * 2) / 2
        if group[0].boxes[0].in_chart:
            paragraphs.append(Paragraph([Run("\n".join([line.text for line in group]))]))
        elif (level := group[0].boxes[0].level) and not area.in_cell:
            paragraphs.append(Heading(level, wrapped_runs(group, area.usage)))
        else:
            paragraphs.append(Paragraph(wrapped_runs(group, area.usage), offset, align, size))
        area.place(paragraphs[-1], group[0].top + size / 3, group[-1].bottom - size / 3)
    return paragraphs


def group_lines(lines: list[Line], area: Area) -> list[list[Phrase]]:
    """The lines of each paragraph."""
    texts = [line.whole() for line in lines]
    pitch = _usual_pitch(texts, area)
    groups: list[list[Phrase]] = []
    for line, text in zip(lines, texts, strict=True):
        hangs = len(line.phrases) > 1 and is_marker(line.phrases[0].text)
        if groups and not area.plain and _continues(groups[-1], text, hangs, pitch, area):
            groups[-1].append(text)
        else:
            groups.append([text])
    return groups


def wrapped_runs(lines: list[Phrase], usage: Usage) -> list[Run]:
    """The text of `lines` as it was before it was wrapped."""
    runs = list(lines[0].runs)
    for before, line in pairwise(lines):
        run_on(runs, line.runs, before.spaced, usage)
    return runs


def run_on(runs: list[Run], following: list[Run], spaced: bool, usage: Usage) -> None:
    """Append the next line to `runs`. `spaced` says that a space was drawn at the break."""
    last = runs[-1]
    before, after = text_of(runs[-2:])[-30:], text_of(following[:2])[:30]
    if last.text.endswith("-") and usage.is_hyphenated(before, after):
        runs[-1] = Run(last.text[:-1], last.style, last.link)
    elif before and after and _broke_at_space(before, after, spaced, usage):
        add_space(runs, following[0])
    for run in following:
        add_run(runs, run)


def is_full(line: Phrase, following: Phrase, margin: float) -> bool:
    """Whether the first word of `following` would not have fitted on `line`."""
    word = following.text.split(" ", 1)[0]
    each = (following.right - following.left) / len(following.text)
    if is_wide(word[0]):
        each = following.size
    return line.right + 1.15 * each * len(word) + 0.6 * line.size > margin


def same_weight(line: Phrase, following: Phrase) -> bool:
    """False where a line that is all bold meets one that does not start so, or the reverse."""
    if line.runs[-1].style & BOLD == following.runs[0].style & BOLD:
        return True
    return _has_both_weights(line) or _has_both_weights(following)


def _has_both_weights(line: Phrase) -> bool:
    return len({run.style & BOLD for run in line.runs if len(run.text.strip()) > 1}) > 1


def _broke_at_space(before: str, after: str, spaced: bool, usage: Usage) -> bool:
    last = before[-1]
    if last in "-–—/" and before[-2:-1].isalnum():
        return after.startswith(("and ", "or "))  # As in `short- and long-term`.
    if spaced or not is_wide(after[0]) or not (is_wide(last) or last in "·ㆍ‧(「"):
        return True
    return is_wide(last) and usage.parts_words(before, after)


def _usual_pitch(lines: list[Phrase], area: Area) -> float:
    """The distance in ems from a line that is cut in mid-sentence to the next, or 0."""
    pitches = Counter(
        round((line.bottom - before.bottom) / line.size, 1)
        for before, line in pairwise(lines)
        if not ends_sentence(before.text) and is_full(before, line, area.right)
    )
    return pitches.most_common(1)[0][0] if pitches else 0.0


def _continues(group: list[Phrase], line: Phrase, hangs: bool, usual: float, area: Area) -> bool:
    before = group[-1]
    if before.boxes[0].in_chart or line.boxes[0].in_chart:
        return before.boxes[0].in_chart and line.boxes[0].in_chart
    part, next_part = before.boxes[-1].part, line.boxes[0].part
    # Some writers declare each line a paragraph, so a sentence that runs on is still joined.
    if part != next_part and (before.boxes[-1].level or not line.text[0].islower()):
        return False
    if part and line.boxes[0].level:
        return True
    size = max(before.size, line.size)
    pitch = (line.bottom - before.bottom) / size
    if len(group) > 1:
        usual = (before.bottom - group[-2].bottom) / before.size
    ended = ends_sentence(before.text)
    if pitch > 2.6 or line.left > before.right or starts_with_bullet(line.text):
        return False
    if line.text[0].islower() and not (ended or hangs or starts_with_number(line.text)):
        in_line = abs(line.left - before.left) < 6 * size or line.left < before.left
        is_double_spaced = len(group) == 1 and is_full(before, line, area.right)
        is_close = pitch < max(usual, 1.3) + 0.3 or is_double_spaced
        return is_close and (in_line or _wraps(group, line, area))
    if pitch > (usual or 1.3) + (0.2 if ended or len(group) > 1 else 0.45):
        return False
    if min(before.size, line.size) < 0.9 * size and not _mixed(before) and not _mixed(line):
        return False
    if (hangs or starts_with_number(line.text)) and (ended or not _is_running_on(group, line)):
        return False
    return _wraps(group, line, area) and (not ended or _in_line(group, line))


def _wraps(group: list[Phrase], line: Phrase, area: Area) -> bool:
    """Whether the last line of `group` ends only for want of room."""
    before = group[-1]
    if not same_weight(before, line):
        return False
    if is_full(before, line, _margin(group, line, area)):
        return True
    if area.in_cell or ends_sentence(before.text) or is_wide(before.text[-1]):
        return False
    # A stray wide line makes the margin seem further out than it is.
    long = before.right - before.left > 0.8 * (area.right - area.left)
    return (long and line.left < before.left + 1) or (
        not before.text.endswith((",", ")")) and is_unfinished(before.text.replace("(", ""))
    )


def _mixed(line: Phrase) -> bool:
    return any(box.size < 0.9 * line.size for box in line.boxes)


def _is_running_on(group: list[Phrase], line: Phrase) -> bool:
    """Whether `(2) the lender` falls at the start of a line by chance, inside a sentence."""
    first = group[0]
    if starts_with_number(first.text) and line.left < first.left + line.size:
        return False
    return not is_wide(group[-1].text[-1]) and abs(line.left - group[-1].left) < line.size


def _margin(group: list[Phrase], line: Phrase, area: Area) -> float:
    """The right margin, which for a quotation or a centred title lies inside the area's."""
    inset = min(group[-1].left, line.left) - area.left
    widest = max(line.right, group[0].right, group[-1].right)
    if area.in_cell:
        return area.right - (group[-1].left - area.left if _is_centred(group[-1], area) else 0.0)
    if widest - group[-1].left > 0.6 * (area.right - area.left):
        return max(widest, area.right - inset - 2 * line.size)
    return area.right


def _in_line(group: list[Phrase], line: Phrase) -> bool:
    """Whether `line` starts where a further line of this paragraph would."""
    shift = line.left - group[-1].left
    if len(group) > 1:
        return abs(shift) < 0.5 * line.size
    hanging = starts_with_bullet(group[0].text) or starts_with_number(group[0].text)
    return shift > 0.3 * line.size if hanging else shift < 0.5 * line.size


def _is_centred(line: Phrase, area: Area) -> bool:
    middle = (line.left + line.right) / 2
    miss = min(abs(middle - area.axis), abs(middle - (area.left + area.right) / 2))
    return miss < 0.75 * line.size


def _placement(group: list[Phrase], area: Area) -> tuple[float, int]:
    """A paragraph's offset and alignment."""
    first = group[0]
    offset = first.left - area.left
    inset = max([line.left for line in group]) - area.left
    if inset > (0.3 if area.in_cell else 3) * first.size and all(
        _is_centred(line, area) for line in group
    ):
        return 0.0, CENTER
    if offset > 0.5 * (area.right - area.left) and area.right - first.right < first.size:
        return 0.0, RIGHT
    return (0.0 if offset < 0.4 * first.size else float(round(offset))), LEFT
