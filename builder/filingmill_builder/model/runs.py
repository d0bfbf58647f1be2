"""Small edits and questions on a paragraph's runs."""

from filingmill_builder.model.blocks import IMAGE, LOWERED, RAISED, Run


def shared_style(runs: list[Run]) -> int:
    """The styles that all words on the baseline have."""
    style = -1
    for run in runs:
        if not run.style & (IMAGE | RAISED | LOWERED) and (style < 0 or _has_word(run.text)):
            style = run.style if style < 0 else style & run.style
    return max(style, 0)


def _has_word(text: str) -> bool:
    return len(text) > 3 or any(character.isalnum() for character in text)


def baseline_text(runs: list[Run]) -> str:
    """The text without its footnote marks."""
    if len(runs) == 1:
        return "" if runs[0].style & (IMAGE | RAISED) else runs[0].text
    return "".join([run.text for run in runs if not run.style & (IMAGE | RAISED)]).strip()


def joined(first: list[Run], gap: str, second: list[Run]) -> list[Run]:
    """One after the other, in as few runs as their styles allow."""
    if not first or not second:
        return first or second
    last, following = first[-1], second[0]
    if last.style & IMAGE:
        return [*first, Run(gap), *second]
    text = last.text.rstrip() + gap
    if last.style == following.style and last.link == following.link:
        return [*first[:-1], Run(text + following.text, last.style, last.link), *second[1:]]
    return [*first[:-1], Run(text, last.style, last.link), *second]


def without_start(runs: list[Run], count: int) -> list[Run]:
    """`runs` without their first `count` characters. Pictures stay."""
    kept: list[Run] = []
    for run in runs:
        if count <= 0 or run.style & IMAGE:
            kept.append(run)
        else:
            if len(run.text) > count:
                kept.append(Run(run.text[count:], run.style, run.link))
            count -= len(run.text)
    return kept


def on_one_line(runs: list[Run]) -> list[Run]:
    return [
        Run(run.text.replace("\n", " "), run.style, run.link) if "\n" in run.text else run
        for run in runs
    ]


def split_lines(runs: list[Run]) -> list[list[Run]]:
    """The runs of each line. A blank line has none."""
    lines: list[list[Run]] = [[]]
    for run in runs:
        if run.style & IMAGE or "\n" not in run.text:
            lines[-1].append(run)
            continue
        for number, text in enumerate(run.text.split("\n")):
            if number:
                lines.append([])
            if text:
                lines[-1].append(Run(text, run.style, run.link))
    return lines


def text_lines(lines: list[list[Run]]) -> list[Run]:
    """The reverse of `split_lines`, without the blank lines."""
    runs: list[Run] = []
    for line in lines:
        runs = joined(runs, "\n", line)
    return runs
